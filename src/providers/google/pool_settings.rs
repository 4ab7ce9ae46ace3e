//! Reads the GKE-specific arguments of a node pool into `GkePool`.

use super::arguments::read_nonzero_integer;
use super::cluster_context::ClusterWithBlocks;
use super::locations;
use super::network::GoogleNetworks;
use crate::model::gke::{AutoscalingLimits, GkePool, GkePoolKind, NodeConfig, UpgradeSettings};
use crate::model::{PoolId, Symbolic};
use crate::providers::reader::BlockReader;
use crate::workspace::VersionRange;

/// The fields of a [`GkePool`] that do not come from the arguments of its block.
pub(super) struct PoolSettingsInputs {
    pub id: PoolId,
    pub kind: GkePoolKind,
    pub provider_versions: VersionRange,
    pub zone_count: Symbolic<i64>,
    pub node_config: NodeConfig,
}

/// Returns `inputs` together with the arguments of `pool_block`, a node pool of `cluster_with_blocks`.
///
/// Its subnet is looked up in `networks`.
pub(super) fn read_settings(
    pool_block: &BlockReader,
    cluster_with_blocks: &ClusterWithBlocks,
    networks: &GoogleNetworks,
    inputs: PoolSettingsInputs,
) -> GkePool {
    let PoolSettingsInputs { id, kind, provider_versions, zone_count, node_config } = inputs;
    let location = pool_block.get_non_empty_string("location");
    let management = pool_block.get_block("management");
    let network_config = pool_block.get_block("network_config");
    let placement_type = pool_block.get_block("placement_policy").get_non_empty_string("type");
    // In a cluster, `ignore_changes = [node_pool]` covers every argument of the inline node pools.
    let ignores_inline_pools = pool_block.ignores_changes("node_pool");
    let ignores_changes = |argument| ignores_inline_pools || pool_block.ignores_changes(argument);
    GkePool {
        id,
        kind,
        provider_versions,
        name_prefix: pool_block.get_non_empty_string("name_prefix"),
        node_locations: locations::read_node_locations(pool_block),
        zone_count,
        node_count: read_nonzero_integer(pool_block, "node_count"),
        initial_node_count: read_nonzero_integer(pool_block, "initial_node_count"),
        max_pods_per_node: read_nonzero_integer(pool_block, "max_pods_per_node"),
        autoscaling: read_autoscaling_limits(&pool_block.get_block("autoscaling")),
        upgrade_settings: read_upgrade_settings(&pool_block.get_block("upgrade_settings")),
        has_management_block: management.is_present(),
        auto_upgrade: management.get_bool("auto_upgrade"),
        release_channel: cluster_with_blocks.block.get_block("release_channel").get_non_empty_string("channel"),
        has_compact_placement: placement_type.eq_ignore_case("COMPACT"),
        has_queued_provisioning: pool_block.get_block("queued_provisioning").get_bool("enabled").unwrap_or(false),
        subnetwork: networks
            .resolve_subnet(&network_config, &cluster_with_blocks.cluster.location.or_if_unset(&location)),
        pod_range: network_config.get_non_empty_string("pod_range"),
        location,
        node_config,
        ignores_node_count_changes: if ignores_changes("node_count") {
            Symbolic::known_without_origin(true)
        } else {
            read_ignore_node_count_changes(pool_block, &cluster_with_blocks.block, kind)
        },
        ignores_version_changes: ignores_changes("version"),
        ignores_node_config_changes: ignores_changes("node_config"),
    }
}

/// Returns whether `pool_block` sets `ignore_node_count_changes` or, as an inline node pool, inherits it.
fn read_ignore_node_count_changes(
    pool_block: &BlockReader,
    cluster_block: &BlockReader,
    kind: GkePoolKind,
) -> Symbolic<bool> {
    let read_flag = |block: &BlockReader| block.get_bool("ignore_node_count_changes").unwrap_or(false);
    let is_inherited =
        Symbolic::known_without_origin(kind == GkePoolKind::Inline).logical_and(&read_flag(cluster_block));
    read_flag(pool_block).logical_or(&is_inherited)
}

fn read_autoscaling_limits(autoscaling: &BlockReader) -> AutoscalingLimits {
    AutoscalingLimits {
        min_node_count: read_nonzero_integer(autoscaling, "min_node_count"),
        max_node_count: read_nonzero_integer(autoscaling, "max_node_count"),
        total_min_node_count: read_nonzero_integer(autoscaling, "total_min_node_count"),
        total_max_node_count: read_nonzero_integer(autoscaling, "total_max_node_count"),
    }
}

fn read_upgrade_settings(upgrade_settings: &BlockReader) -> UpgradeSettings {
    UpgradeSettings {
        strategy: upgrade_settings.get_non_empty_string("strategy"),
        max_surge: upgrade_settings.get_integer("max_surge"),
        max_unavailable: upgrade_settings.get_integer("max_unavailable"),
    }
}
