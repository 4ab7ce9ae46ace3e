//! Reads the node pools of Linode Kubernetes Engine (LKE).

use super::service::{ServiceSchema, build_cloud, build_scaling_config, is_non_gpu_size_name};
use crate::model::Pool;
use crate::providers::reader::BlockReader;

const CLUSTER_TYPE: &str = "linode_lke_cluster";

/// The schema of the `linode` provider.
pub(super) static SERVICE: ServiceSchema = ServiceSchema {
    cloud: build_cloud("linode", "LKE"),
    cluster_type: CLUSTER_TYPE,
    cluster_name_argument: "label",
    inline_pool_block_type: Some("pool"),
    pool_type: "linode_lke_node_pool",
    pool_name_argument: "label",
    vm_size_argument: "type",
    is_non_gpu_vm_size: is_non_gpu_size_name,
    apply_settings,
    has_unmodeled_pools: |_, cluster| !cluster.get_list_items("external_pool_tags").is_empty(),
};

fn apply_settings(block: &BlockReader, pool: Pool) -> Pool {
    let count_argument = if block.resource.ty == CLUSTER_TYPE { "count" } else { "node_count" };
    let node_count = block.get_integer(count_argument);
    let autoscaler = block.get_block("autoscaler");
    let scaling = build_scaling_config(
        node_count,
        autoscaler.is_present(),
        autoscaler.get_integer("min"),
        autoscaler.get_integer("max"),
    );
    // The `label` argument, which names a node pool, need not be unique.
    Pool { scaling, allows_duplicate_name: true, ..pool }
}
