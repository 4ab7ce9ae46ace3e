//! Reads the node counts of an AKS node pool: at creation, at its maximum and during an upgrade.

use crate::descriptors::constraints::aks;
use crate::model::aks::UpgradeSettings;
use crate::model::{CountLimit, ScalingConfig, Symbolic};
use crate::providers::reader::BlockReader;

const MAX_NODE_COUNT: i64 = 1000;

/// Returns the `upgrade_settings` of the node pool in `block`.
pub(super) fn read_upgrade_settings(block: &BlockReader) -> UpgradeSettings {
    let settings = block.get_block("upgrade_settings");
    UpgradeSettings {
        max_surge: settings.get_non_empty_string("max_surge"),
        max_unavailable: settings.get_non_empty_string("max_unavailable"),
    }
}

/// Returns the node counts of the node pool in `block`. `is_default` tells whether it is a `default_node_pool`.
///
/// `upgrade_settings` gives the number of surge nodes, except where `is_spot` is true: a Spot node pool has none.
pub(super) fn read_scaling_config(
    block: &BlockReader,
    is_autoscaling: Symbolic<bool>,
    is_spot: &Symbolic<bool>,
    upgrade_settings: &UpgradeSettings,
    is_default: bool,
) -> ScalingConfig {
    let min_count = block.get_integer("min_count");
    let max_count = block.get_integer("max_count");
    let node_count = block.get_integer("node_count");
    // This is both the lowest value that azurerm accepts for each count, and the default of `node_count`.
    let lowest_count = if is_default { 1 } else { 0 };
    let fixed_count = node_count.unwrap_or(lowest_count);
    // An autoscaled node pool starts at `min_count` if `node_count` is unset or 0.
    let positive_node_count = node_count.map(|count| count.filter(|count| *count > 0));
    let autoscaled_initial_count = positive_node_count.unwrap_or_symbolic(&min_count.unwrap_or(0));
    let max_node_count = is_autoscaling.if_else(&max_count.unwrap_or(0), &fixed_count);
    let surge_node_count = compute_surge_node_count(upgrade_settings, &max_node_count);
    let build_limit = |fingerprint_prefix, argument, value: &Symbolic<Option<i64>>| CountLimit {
        constraint: &aks::NODE_COUNT_RANGE,
        fingerprint_prefix,
        argument: Some(argument),
        value: value.clone(),
        allowed_range: lowest_count..=MAX_NODE_COUNT,
    };
    ScalingConfig {
        limits: vec![
            build_limit("minimum", "min_count", &min_count),
            build_limit("maximum", "max_count", &max_count),
            build_limit("node count", "node_count", &node_count),
        ],
        initial_node_count: is_autoscaling.if_else(&autoscaled_initial_count, &fixed_count),
        surge_node_count: is_spot.if_else(&Symbolic::known_without_origin(0), &surge_node_count),
        zone_count_origins: Vec::new(),
        min_count_argument: Some("min_count"),
        max_count_argument: Some("max_count"),
        desired_count_argument: Some("node_count"),
        desired_count_constraint: None,
        desired_count: node_count,
        is_autoscaling,
        min_count,
        max_count,
        max_node_count,
    }
}

/// Returns the number of nodes that an upgrade adds to a node pool of `node_count` nodes.
fn compute_surge_node_count(settings: &UpgradeSettings, node_count: &Symbolic<i64>) -> Symbolic<i64> {
    let surge_node_count =
        settings.max_surge.zip_with(node_count, |max_surge, count| resolve_max_surge(max_surge.as_deref(), *count));
    // With a positive `max_unavailable`, AKS drains existing nodes and adds none.
    let upgrades_in_place = settings.max_unavailable.is_some_and(|value| !matches!(value.as_str(), "0" | "0%"));
    upgrades_in_place.if_else(&Symbolic::known_without_origin(0), &surge_node_count)
}

/// Converts `max_surge`, a number of nodes or a percentage of `node_count`, to a number of nodes.
///
/// A percentage is rounded up. If `max_surge` is unset, AKS adds at least one node.
fn resolve_max_surge(max_surge: Option<&str>, node_count: i64) -> i64 {
    if node_count == 0 {
        return 0;
    }
    let Some(max_surge) = max_surge else { return 1 };
    match max_surge.strip_suffix('%') {
        Some(percentage) => node_count.saturating_mul(percentage.parse().unwrap_or(0)).saturating_add(99) / 100,
        None => max_surge.parse().unwrap_or(0).min(node_count),
    }
}
