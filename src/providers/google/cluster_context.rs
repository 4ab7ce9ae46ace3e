//! A GKE cluster while the adapter reads it: its model data, its source blocks and the defaults of its node pools.

use super::locations::NodeZones;
use crate::model::gke::GkeCluster;
use crate::model::{PoolId, Symbolic};
use crate::providers::reader::BlockReader;

/// A cluster whose node pools and IP ranges are still being read.
pub(super) struct ClusterWithBlocks<'e, 'w> {
    pub cluster: GkeCluster,
    /// The `google_container_cluster` resource, or an absent block if this root module does not manage the cluster.
    pub block: BlockReader<'e, 'w>,
    /// The zones of a node pool without `node_locations`.
    pub default_zones: NodeZones,
    /// The pod limit of a node pool without `max_pods_per_node`.
    pub default_max_pods: Symbolic<i64>,
    /// The id and the `network_config` block of each node pool.
    pub pool_network_configs: Vec<(PoolId, BlockReader<'e, 'w>)>,
}
