//! Reads a default, inline or standalone GKE node pool into the cloud-independent `Pool`.

use std::sync::Arc;

use super::arguments::read_nonzero_integer;
use super::clouds::GKE;
use super::cluster_context::ClusterWithBlocks;
use super::locations::NodeZones;
use super::network::GoogleNetworks;
use super::{machine, names, pool_settings, taints};
use crate::descriptors::constraints::gke;
use crate::model::gke::GkePoolKind;
use crate::model::{
    ConstrainedName, CountLimit, Label, NodeSize, Os, Pool, ResourceInfo, ScalingConfig, Symbolic, VersionSetting,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::node_settings;
use crate::providers::reader::BlockReader;
use crate::source::Str;
use crate::workspace::VersionRange;

/// The word that precedes the name of a node pool in messages.
pub(super) const KIND_NAME: &str = "node pool";

const DEFAULT_MACHINE_TYPE: &str = "e2-medium";
const AUTOSCALING_ARGUMENTS: [&str; 5] =
    ["min_node_count", "max_node_count", "total_min_node_count", "total_max_node_count", "location_policy"];

/// The block that declares a node pool, and the identity of that node pool.
pub(super) struct PoolDeclaration<'b, 'e, 'w> {
    /// The block that contains `node_config`. For the default node pool it is the cluster.
    pub block: &'b BlockReader<'e, 'w>,
    pub kind: GkePoolKind,
    pub resource: Arc<ResourceInfo>,
    pub name: Symbolic<Option<Str>>,
    pub provider_versions: VersionRange,
    /// `remove_default_node_pool` deletes the node pool after the cluster is created.
    pub is_temporary: bool,
}

/// Adds the node pool of `declaration` to the model of `builder` and to `cluster_with_blocks`.
///
/// Its subnet is looked up in `networks`.
pub(super) fn add_pool<'e, 'w>(
    builder: &mut ModelBuilder,
    networks: &GoogleNetworks,
    cluster_with_blocks: &mut ClusterWithBlocks<'e, 'w>,
    declaration: PoolDeclaration<'_, 'e, 'w>,
) {
    let PoolDeclaration { block, kind, resource, name, provider_versions, is_temporary } = declaration;
    let cluster = &cluster_with_blocks.cluster;
    let is_default_pool = kind == GkePoolKind::Default;
    // The `block` of a default node pool is the cluster, whose arguments such as `node_locations` are not those of the
    // node pool. So `pool_block` is then an absent block, in which every argument is null.
    let pool_block = if is_default_pool { block.build_empty_block_reader() } else { block.clone() };
    let node_config = block.get_block("node_config");
    let network_config = pool_block.get_block("network_config");

    let machine_type_name = node_config.get_non_empty_string("machine_type").unwrap_or(DEFAULT_MACHINE_TYPE.into());
    let machine_type = NodeSize::new(machine_type_name, &GKE);
    let accelerators = machine::read_accelerators(&node_config);
    let zones = NodeZones::from_pool(&pool_block, &cluster_with_blocks.default_zones);
    let image_type = node_config.get_non_empty_string("image_type");
    let is_windows = image_type.is_some_and(|image_type| image_type.to_uppercase().starts_with("WINDOWS"));
    let mut constrained_names =
        names::build_pool_names(name.clone(), pool_block.get_non_empty_string("name_prefix"), provider_versions);
    constrained_names.extend(names::read_network_tags(&node_config));
    let version_argument = if is_default_pool { "node_version" } else { "version" };
    let version = block.get_non_empty_string(version_argument);
    let pool_max_pods = read_nonzero_integer(&pool_block, "max_pods_per_node");
    let max_pods = pool_max_pods.unwrap_or_symbolic(&cluster_with_blocks.default_max_pods);
    let is_preemptible = node_config.get_bool("preemptible").unwrap_or(false);
    let has_private_nodes =
        network_config.get_bool("enable_private_nodes").unwrap_or_symbolic(&cluster.has_private_nodes);

    let pool = Pool {
        is_temporary,
        has_gpu: machine::has_gpu(&machine_type, &accelerators),
        attached_gpu_count: machine::count_attached_gpus(&accelerators),
        labels: read_labels(
            &node_config,
            &constrained_names,
            [&name, &cluster_with_blocks.block.get_non_empty_string("name")],
        ),
        constrained_names,
        taints: taints::read_taints(&node_config, &machine_type, &is_windows),
        scaling: read_scaling_config(&pool_block, &read_nonzero_integer(block, "initial_node_count"), &zones),
        max_pods: max_pods.map(|max_pods| Some(*max_pods)),
        max_pods_argument: select_argument(&pool_max_pods.is_set(), "max_pods_per_node", "default_max_pods_per_node"),
        max_pods_limits: Some((&gke::MAX_PODS_RANGE, 8..=512)),
        is_spot: node_config.get_bool("spot").unwrap_or(false).logical_or(&is_preemptible),
        has_public_ip: has_private_nodes.logical_not(),
        // Google Cloud always encrypts disks, including local SSDs.
        has_host_encryption: Symbolic::known_without_origin(true),
        os: is_windows.map(|is_windows| if *is_windows { Os::Windows } else { Os::Linux }),
        zones: zones.names,
        version: VersionSetting::new(version, &GKE),
        version_argument: Some(version_argument),
        subnets: vec![
            networks.resolve_subnet(&network_config, &cluster.location).or_if_unset(&cluster.attachment.subnet),
        ],
        vm_sizes: vec![machine_type],
        vm_size_argument: Some("machine_type"),
        name,
        ..Pool::new(resource, &GKE, cluster.id)
    };
    names::add_cloud_labels(&mut builder.model, &pool.resource, &node_config, "resource_labels");
    let id = builder.add_pool(pool, if is_default_pool { &node_config } else { &pool_block });

    let inputs = pool_settings::PoolSettingsInputs {
        id,
        kind,
        provider_versions,
        zone_count: zones.count,
        node_config: machine::read_node_config(&node_config, &cluster_with_blocks.block, accelerators),
    };
    let settings = pool_settings::read_settings(&pool_block, cluster_with_blocks, networks, inputs);
    cluster_with_blocks.cluster.pools.push(settings);
    cluster_with_blocks.pool_network_configs.push((id, network_config));
}

/// Returns the node labels in `node_config`.
///
/// Avoids a second finding for an invalid node pool or cluster name, which modules copy into a label.
///
/// Clears the `value_error` of each label whose value is one of `resource_names`, if an invalid entry of
/// `constrained_names` contains that value.
fn read_labels(
    node_config: &BlockReader,
    constrained_names: &[ConstrainedName],
    resource_names: [&Symbolic<Option<Str>>; 2],
) -> Vec<Label> {
    let mut labels = node_settings::read_labels(node_config, "labels", &GKE);
    for label in &mut labels {
        let Some(value) = label.value.as_known() else { continue };
        let is_resource_name =
            resource_names.iter().any(|name| name.as_known().and_then(Option::as_ref) == Some(value));
        if is_resource_name && constrained_names.iter().any(|name| is_invalid_name_containing(name, value)) {
            label.value_error = Symbolic::new_unset();
        }
    }
    labels
}

fn is_invalid_name_containing(name: &ConstrainedName, substring: &str) -> bool {
    matches!(name.text.as_known(), Some(Some(text)) if text.contains(substring))
        && matches!(name.validate_branch(&name.text), Ok(Some(_)))
}

/// Returns the node counts of `pool_block`. The counts in the provider's arguments are per zone, except `total_*`.
fn read_scaling_config(
    pool_block: &BlockReader,
    initial_count_per_zone: &Symbolic<Option<i64>>,
    zones: &NodeZones,
) -> ScalingConfig {
    let autoscaling = pool_block.get_block("autoscaling");
    // The provider accepts an empty `autoscaling` block, which sets no limits.
    let has_arguments = AUTOSCALING_ARGUMENTS.iter().any(|argument| !autoscaling.get_value(argument).is_null());
    let is_autoscaling = if has_arguments { autoscaling.is_present() } else { Symbolic::known_without_origin(false) };
    let has_total_limits = read_nonzero_integer(&autoscaling, "total_max_node_count").is_set();
    let read_limit = |total_argument, per_zone_argument| {
        let limit = has_total_limits
            .if_else(&autoscaling.get_integer(total_argument), &autoscaling.get_integer(per_zone_argument));
        (limit.unwrap_or(0), select_argument(&has_total_limits, total_argument, per_zone_argument))
    };
    let (min_count, min_count_argument) = read_limit("total_min_node_count", "min_node_count");
    let (max_count, max_count_argument) = read_limit("total_max_node_count", "max_node_count");
    let node_count = read_nonzero_integer(pool_block, "node_count");
    let desired_count = node_count.or_if_unset(initial_count_per_zone).unwrap_or(0);
    let desired_count_argument = select_argument(&node_count.is_set(), "node_count", "initial_node_count");

    let initial_node_count = zones.multiply_by_zone_count(&desired_count);
    let autoscaling_max_count = has_total_limits.if_else(&max_count, &zones.multiply_by_zone_count(&max_count));
    let max_node_count = is_autoscaling.if_else(&autoscaling_max_count, &initial_node_count);
    let surge_node_count = zones.multiply_by_zone_count(&read_max_surge(&pool_block.get_block("upgrade_settings")));

    let [min_count, max_count, desired_count] =
        [min_count, max_count, desired_count].map(|count| count.map(|count| Some(*count)));
    ScalingConfig {
        is_autoscaling,
        limits: vec![
            build_non_negative_limit("minimum", min_count_argument, &min_count),
            build_non_negative_limit("maximum", max_count_argument, &max_count),
            build_non_negative_limit("node count", desired_count_argument, &desired_count),
        ],
        min_count,
        max_count,
        desired_count,
        min_count_argument,
        max_count_argument,
        desired_count_argument,
        desired_count_constraint: None,
        initial_node_count,
        surge_node_count: max_node_count
            .map(|count| *count > 0)
            .if_else(&surge_node_count, &Symbolic::known_without_origin(0)),
        max_node_count,
        zone_count_origins: zones.count_origins.clone(),
    }
}

/// Returns the surge nodes per zone. GKE's default is 1, or 0 if `upgrade_settings` sets only `max_unavailable`.
fn read_max_surge(upgrade_settings: &BlockReader) -> Symbolic<i64> {
    let max_unavailable = read_nonzero_integer(upgrade_settings, "max_unavailable");
    let default_surge = max_unavailable.map(|max_unavailable| i64::from(max_unavailable.is_none()));
    upgrade_settings.get_integer("max_surge").unwrap_or_symbolic(&default_surge)
}

/// Returns the argument name `if_true` or `if_false`, or `None` if `condition` depends on an unknown value.
fn select_argument(condition: &Symbolic<bool>, if_true: &'static str, if_false: &'static str) -> Option<&'static str> {
    condition.require_constant().ok().map(|is_true| if *is_true { if_true } else { if_false })
}

fn build_non_negative_limit(
    fingerprint_prefix: &'static str,
    argument: Option<&'static str>,
    count: &Symbolic<Option<i64>>,
) -> CountLimit {
    CountLimit {
        constraint: &gke::NEGATIVE_NODE_COUNT,
        fingerprint_prefix,
        argument,
        value: count.clone(),
        allowed_range: 0..=i64::MAX,
    }
}
