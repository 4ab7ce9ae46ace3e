//! The constraints on Spot node pools, and on the arguments that only they may set.

use super::arguments::{ConflictingArgument, add_argument_conflict, format_argument};
use super::check_inputs::NodePoolCheckInput;
use crate::descriptors::constraints::aks::NODE_POOL_RESOURCE_URL;
use crate::model::Symbolic;
use crate::model::aks::SPOT_PRIORITY_KEY;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const SPOT_LABEL: &str = "Spot priority";
/// The default of `spot_max_price`, which means the on-demand price. azurerm accepts it on every node pool.
const DEFAULT_SPOT_MAX_PRICE: i64 = -1;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    SPOT_SYSTEM_POOL {
        id: "aks-spot-system-pool",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool with `priority = \"Spot\"` has `mode = \"User\"`.",
        sources: [
            "https://learn.microsoft.com/azure/aks/spot-node-pool",
            "https://learn.microsoft.com/azure/aks/use-system-pools",
        ],
        verified_on: "2027-01-08",
        check: check_system_mode,
    }
    SPOT_UPGRADE_SETTINGS {
        id: "aks-spot-upgrade-settings",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool with `priority = \"Spot\"` sets neither `max_surge` nor `max_unavailable`.",
        sources: [NODE_POOL_RESOURCE_URL, "https://github.com/XenitAB/terraform-modules/pull/755"],
        verified_on: "2027-01-08",
        check: check_upgrade_settings,
    }
    SPOT_SETTINGS_WITHOUT_SPOT {
        id: "aks-spot-settings-without-spot",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`eviction_policy` and `spot_max_price` require `priority = \"Spot\"`.",
        sources: [NODE_POOL_RESOURCE_URL],
        verified_on: "2027-01-08",
        check: check_spot_only_arguments,
    }
    SPOT_TAINT_UNDECLARED {
        id: "aks-spot-taint-undeclared",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "A Spot node pool lists `kubernetes.azure.com/scalesetpriority=spot:NoSchedule` in `node_taints`.",
        sources: [NODE_POOL_RESOURCE_URL, "https://github.com/hashicorp/terraform-provider-azurerm/issues/25615"],
        verified_on: "2027-01-08",
        check: check_spot_taint,
    }
    SPOT_EVICTION_POLICY_UNSET {
        id: "aks-spot-eviction-policy-unset",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "A Spot node pool sets `eviction_policy`.",
        sources: [NODE_POOL_RESOURCE_URL, "https://github.com/hashicorp/terraform-provider-azurerm/issues/25615"],
        verified_on: "2027-01-08",
        check: check_eviction_policy,
    }
}

fn check_system_mode(input: &NodePoolCheckInput, violations: &mut Violations) {
    violations.add_if(
        &SPOT_SYSTEM_POOL,
        &[(&input.pool.is_spot, SPOT_LABEL), input.get_system_pool_condition()],
        format_args!("sets `priority = \"Spot\"`, which AKS rejects on {}", input.describe_system_pool()),
        "set `mode = \"User\"` or `priority = \"Regular\"`",
    );
}

fn check_upgrade_settings(input: &NodePoolCheckInput, violations: &mut Violations) {
    let settings = &input.node_pool.upgrade_settings;
    add_argument_conflict(
        violations,
        &SPOT_UPGRADE_SETTINGS,
        &[
            ConflictingArgument {
                name: "max_surge",
                is_set: &settings.max_surge.is_set(),
                text: &format_argument("max_surge", &settings.max_surge),
            },
            ConflictingArgument {
                name: "max_unavailable",
                is_set: &settings.max_unavailable.is_set(),
                text: &format_argument("max_unavailable", &settings.max_unavailable),
            },
        ],
        &[(&input.pool.is_spot, SPOT_LABEL)],
        |arguments| format!("sets {arguments}, which AKS rejects with `priority = \"Spot\"`"),
        "remove `upgrade_settings` from the Spot node pool",
    );
}

fn check_spot_only_arguments(input: &NodePoolCheckInput, violations: &mut Violations) {
    if !input.uses_azurerm() {
        return;
    }
    let node_pool = input.node_pool;
    let has_custom_price = node_pool
        .spot_max_price
        .map(|price| price.as_ref().map(|price| price.to_i64() != Some(DEFAULT_SPOT_MAX_PRICE)))
        .unwrap_or(false);
    add_argument_conflict(
        violations,
        &SPOT_SETTINGS_WITHOUT_SPOT,
        &[
            ConflictingArgument {
                name: "eviction_policy",
                is_set: &node_pool.eviction_policy.is_set(),
                text: &format_argument("eviction_policy", &node_pool.eviction_policy),
            },
            ConflictingArgument {
                name: "spot_max_price",
                is_set: &has_custom_price,
                text: &format_argument("spot_max_price", &node_pool.spot_max_price),
            },
        ],
        &[(&input.pool.is_spot.logical_not(), "the priority is not Spot")],
        |arguments| format!("sets {arguments}, which azurerm rejects without `priority = \"Spot\"`"),
        "set `priority = \"Spot\"`, or set `eviction_policy` and `spot_max_price` to `null`",
    );
}

fn check_spot_taint(input: &NodePoolCheckInput, violations: &mut Violations) {
    let pool = input.pool;
    if !input.uses_azurerm() || input.node_pool.ignored_changes.node_taints || pool.is_spot.as_known() == Some(&false) {
        return;
    }
    let mut declares_spot_taint = Symbolic::known_without_origin(false);
    for taint in pool.iter_explicit_taints() {
        let is_spot_taint = taint.is_present.logical_and(&taint.key.map(|key| key == SPOT_PRIORITY_KEY));
        declares_spot_taint = declares_spot_taint.logical_or(&is_spot_taint);
    }
    violations.add_if(
        &SPOT_TAINT_UNDECLARED,
        // With an empty label, a condition is only listed as a related location.
        &[(&pool.is_spot, SPOT_LABEL), (&declares_spot_taint.logical_not(), "")],
        "sets `priority = \"Spot\"`, but `node_taints` omits the taint that AKS adds, so every plan shows a diff",
        format_args!("add \"{SPOT_PRIORITY_KEY}=spot:NoSchedule\" to `node_taints`"),
    );
}

fn check_eviction_policy(input: &NodePoolCheckInput, violations: &mut Violations) {
    let node_pool = input.node_pool;
    if !input.uses_azurerm() || node_pool.ignored_changes.eviction_policy {
        return;
    }
    violations.add_if(
        &SPOT_EVICTION_POLICY_UNSET,
        // With an empty label, a condition is only listed as a related location.
        &[(&input.pool.is_spot, SPOT_LABEL), (&node_pool.eviction_policy.is_set().logical_not(), "")],
        "sets `priority = \"Spot\"` without `eviction_policy`, so every apply replaces it",
        "set `eviction_policy = \"Delete\"`",
    );
}
