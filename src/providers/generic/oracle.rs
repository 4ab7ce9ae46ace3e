//! Reads the node pools of Oracle Cloud's Kubernetes Engine (OKE).

use super::service::{ServiceSchema, build_cloud, build_unmodeled_setting, is_non_gpu_size_name};
use crate::model::{Cloud, EffectFormat, Label, Pool, ScalingConfig, Symbolic, Taint};
use crate::providers::reader::{BlockReader, to_string_or_empty};

/// The resource type of a virtual node pool, which is not modeled.
pub(super) const VIRTUAL_POOL_TYPE: &str = "oci_containerengine_virtual_node_pool";

/// The schema of the `oci` provider.
pub(super) static SERVICE: ServiceSchema = ServiceSchema {
    cloud: build_cloud("oci", "OKE"),
    cluster_type: "oci_containerengine_cluster",
    cluster_name_argument: "name",
    inline_pool_block_type: None,
    pool_type: "oci_containerengine_node_pool",
    pool_name_argument: "name",
    vm_size_argument: "node_shape",
    is_non_gpu_vm_size: is_non_gpu_size_name,
    apply_settings,
    has_unmodeled_pools: |builder, _| builder.has_resource_type(VIRTUAL_POOL_TYPE),
};

fn apply_settings(block: &BlockReader, pool: Pool) -> Pool {
    let cloud = pool.cloud;
    let mut labels = Vec::new();
    for label_block in block.get_blocks("initial_node_labels") {
        let [key, value] = ["key", "value"].map(|name| to_string_or_empty(&label_block.get_value(name)));
        labels.push(Label::new(label_block.is_present(), key, value, cloud));
    }
    let mut taints = Vec::new();
    // `node_metadata` may hold kubelet flags, which can add labels and are the only way to add a taint.
    if !block.get_value("node_metadata").is_empty() {
        let [key, value] = std::array::from_fn(|_| build_metadata_unknown(cloud));
        labels.push(Label::new(build_metadata_unknown(cloud), key, value, cloud));
        let [key, value, effect] = std::array::from_fn(|_| build_metadata_unknown(cloud));
        taints.push(Taint::new(build_metadata_unknown(cloud), key, value, effect, EffectFormat::Kubernetes));
    }
    let node_count =
        block.get_block("node_config_details").get_integer("size").or_if_unset(&compute_node_count_from_subnets(block));
    // OKE does not require node pool names to be unique.
    Pool { labels, taints, scaling: ScalingConfig::from_fixed_count(node_count), allows_duplicate_name: true, ..pool }
}

fn build_metadata_unknown<T>(cloud: &Cloud) -> Symbolic<T> {
    build_unmodeled_setting(cloud, "`node_metadata`")
}

/// Returns the node count from the older arguments of `block`: `quantity_per_subnet` times the length of `subnet_ids`.
///
/// The subnet ids themselves need not be known.
fn compute_node_count_from_subnets(block: &BlockReader) -> Symbolic<Option<i64>> {
    let subnet_count = block
        .get_list_items("subnet_ids")
        .into_iter()
        .map(|subnet| subnet.is_present.map(|is_present| i64::from(*is_present)))
        .reduce(|sum, addend| sum.zip_with(&addend, |sum, addend| sum + addend));
    let Some(subnet_count) = subnet_count else { return Symbolic::new_unset() };
    let nodes_per_subnet = block.get_integer("quantity_per_subnet").unwrap_or(1);
    nodes_per_subnet.zip_with(&subnet_count, |node_count, subnet_count| Some(node_count.saturating_mul(*subnet_count)))
}
