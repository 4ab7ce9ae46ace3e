//! Reads the node pools of DigitalOcean Kubernetes (DOKS).

use super::service::{ServiceSchema, build_cloud, build_scaling_config, is_non_gpu_size_name};
use crate::model::Pool;
use crate::providers::reader::BlockReader;

/// The schema of the `digitalocean` provider.
pub(super) static SERVICE: ServiceSchema = ServiceSchema {
    cloud: build_cloud("digitalocean", "DOKS"),
    cluster_type: "digitalocean_kubernetes_cluster",
    cluster_name_argument: "name",
    inline_pool_block_type: Some("node_pool"),
    pool_type: "digitalocean_kubernetes_node_pool",
    pool_name_argument: "name",
    vm_size_argument: "size",
    is_non_gpu_vm_size: is_non_gpu_size_name,
    apply_settings,
    has_unmodeled_pools: |_, _| false,
};

fn apply_settings(block: &BlockReader, pool: Pool) -> Pool {
    let scaling = build_scaling_config(
        block.get_integer("node_count"),
        block.get_bool("auto_scale").unwrap_or(false),
        block.get_integer("min_nodes"),
        block.get_integer("max_nodes"),
    );
    // The API identifies a node pool by its id, and does not document `name` as unique.
    Pool { scaling, allows_duplicate_name: true, ..pool }
}
