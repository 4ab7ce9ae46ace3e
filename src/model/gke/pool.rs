//! The settings of a GKE node pool that the cloud-independent `Pool` does not have.

use super::machine::MachineSettings;
use crate::model::{PoolId, SubnetRef, Symbolic};
use crate::source::Str;
use crate::value::Origin;
use crate::workspace::VersionRange;

/// How a node pool is declared.
#[derive(Clone, Copy, PartialEq)]
pub enum GkePoolKind {
    /// The default node pool, which the cluster's `initial_node_count` and `node_config` configure.
    Default,
    /// A `node_pool` block of the cluster.
    Inline,
    /// A `google_container_node_pool` resource.
    Standalone,
}

/// A GKE node pool. The arguments outside `node_config` are unset for the default node pool.
pub struct GkePool {
    pub id: PoolId,
    pub kind: GkePoolKind,
    /// The provider versions that the configuration allows.
    pub provider_versions: VersionRange,
    pub name_prefix: Symbolic<Option<Str>>,
    pub location: Symbolic<Option<Str>>,
    pub node_locations: Vec<NodeLocation>,
    /// The number of zones that the nodes run in, which may be inherited from the cluster.
    pub zone_count: Symbolic<i64>,
    /// Unset if it is 0.
    pub node_count: Symbolic<Option<i64>>,
    /// Unset if it is 0.
    pub initial_node_count: Symbolic<Option<i64>>,
    /// Unset if it is 0.
    pub max_pods_per_node: Symbolic<Option<i64>>,
    pub autoscaling: AutoscalingLimits,
    pub upgrade_settings: UpgradeSettings,
    pub has_management_block: Symbolic<bool>,
    /// `management.auto_upgrade`
    pub auto_upgrade: Symbolic<Option<bool>>,
    /// The `release_channel.channel` of the cluster.
    pub release_channel: Symbolic<Option<Str>>,
    /// `placement_policy.type` is `COMPACT`.
    pub has_compact_placement: Symbolic<bool>,
    /// `queued_provisioning.enabled`
    pub has_queued_provisioning: Symbolic<bool>,
    /// `network_config.subnetwork`
    pub subnetwork: Symbolic<Option<SubnetRef>>,
    /// `network_config.pod_range`
    pub pod_range: Symbolic<Option<Str>>,
    pub node_config: NodeConfig,
    /// `ignore_changes` or `ignore_node_count_changes` covers `node_count`.
    pub ignores_node_count_changes: Symbolic<bool>,
    /// `ignore_changes` covers `version`.
    pub ignores_version_changes: bool,
    /// `ignore_changes` covers `node_config`.
    pub ignores_node_config_changes: bool,
}

/// One element of `node_locations`.
pub struct NodeLocation {
    pub is_present: Symbolic<bool>,
    pub zone: Symbolic<Option<Str>>,
}

/// The node count limits in the `autoscaling` block. A limit of 0 is unset.
pub struct AutoscalingLimits {
    pub min_node_count: Symbolic<Option<i64>>,
    pub max_node_count: Symbolic<Option<i64>>,
    pub total_min_node_count: Symbolic<Option<i64>>,
    pub total_max_node_count: Symbolic<Option<i64>>,
}

/// The `upgrade_settings` block of a node pool.
pub struct UpgradeSettings {
    pub strategy: Symbolic<Option<Str>>,
    pub max_surge: Symbolic<Option<i64>>,
    pub max_unavailable: Symbolic<Option<i64>>,
}

/// The `node_config` block of a node pool.
pub struct NodeConfig {
    pub spot: Symbolic<bool>,
    pub flex_start: Symbolic<bool>,
    pub image_type: Symbolic<Option<Str>>,
    /// `sandbox_config` selects gVisor.
    pub is_sandboxed: Symbolic<bool>,
    /// The origin of the whole `labels` map.
    pub labels_origin: Origin,
    /// `disk_type` and `disk_size_gb`
    pub top_level_boot_disk: BootDisk,
    /// `boot_disk.disk_type` and `boot_disk.size_gb`
    pub nested_boot_disk: BootDisk,
    pub local_ssds: LocalSsdCounts,
    pub machine: MachineSettings,
}

/// One of the two sets of arguments that configure the boot disk of a node.
pub struct BootDisk {
    pub disk_type: Symbolic<Option<Str>>,
    /// Unset if it is 0.
    pub size_gb: Symbolic<Option<i64>>,
    /// The disk size converted to a string, which is set even if it is 0 or fractional.
    pub size_text: Symbolic<Option<Str>>,
}

/// The local SSD counts in `node_config`. A count of 0 is unset.
pub struct LocalSsdCounts {
    /// `local_ssd_count`
    pub scsi_count: Symbolic<Option<i64>>,
    /// `ephemeral_storage_local_ssd_config.local_ssd_count`
    pub ephemeral_count: Symbolic<Option<i64>>,
    /// `local_nvme_ssd_block_config.local_ssd_count`
    pub raw_block_count: Symbolic<Option<i64>>,
    /// `ephemeral_storage_local_ssd_config.data_cache_count`
    pub data_cache_count: Symbolic<Option<i64>>,
}

impl LocalSsdCounts {
    /// Returns the number of NVMe local SSDs, whether they are ephemeral storage or raw block devices.
    pub fn get_nvme_count(&self) -> Symbolic<Option<i64>> {
        self.ephemeral_count.or_if_unset(&self.raw_block_count)
    }

    /// Returns whether any of the counts is set.
    pub fn is_any_count_set(&self) -> Symbolic<bool> {
        self.scsi_count.or_if_unset(&self.get_nvme_count()).or_if_unset(&self.data_cache_count).is_set()
    }
}
