//! Recognizes the resources that declare node pools in a provider or a schema that no adapter reads.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::registry::is_supported_type;
use crate::source::Span;
use crate::syntax::Block;

/// A resource type with one of these suffixes declares node pools.
const POOL_TYPE_SUFFIXES: [&str; 8] = [
    "_node_pool",
    "_node_pools",
    "_node_pool_v3",
    "_nodepool",
    "_nodegroup",
    "_nodegroup_v1",
    "_kubernetes_node_group",
    "k8s_v1_node_group",
];
/// The resource types that have one of `POOL_TYPE_SUFFIXES` but are unrelated to Kubernetes.
const UNRELATED_TYPES: [&str; 1] = ["nomad_node_pool"];
/// The cluster types that always have an inline node pool, and the node pool types that have none of the suffixes.
const OTHER_POOL_TYPES: [&str; 15] = [
    "azurerm_container_service",
    "azurerm_redhat_openshift_cluster",
    "civo_kubernetes_cluster",
    "ibm_container_cluster",
    "ibm_container_vpc_cluster",
    "ibm_container_vpc_worker_pool",
    "ibm_container_worker_pool",
    "openstack_containerinfra_cluster_v1",
    "rhcs_hcp_machine_pool",
    "rhcs_machine_pool",
    "spotinst_ocean_aks_np_virtual_node_group",
    "spotinst_ocean_aws_launch_spec",
    "spotinst_ocean_gke_launch_spec",
    "stackit_ske_cluster",
    "vultr_kubernetes",
];
const AKS_CLUSTER_TYPE: &str = "azurerm_kubernetes_cluster";
/// The block type that azurerm 2.0 replaced with `default_node_pool`.
const LEGACY_AKS_POOL_BLOCK_TYPE: &str = "agent_pool_profile";

/// Returns `true` if the resource `block` declares node pools that no adapter reads.
pub(super) fn declares_unsupported_pool(block: &Block) -> bool {
    is_unsupported_pool_type(&block.labels[0]) || find_legacy_aks_pool(block).is_some()
}

/// Returns a coverage gap of `resource` if its `block` declares node pools that no adapter reads.
pub(super) fn find_coverage_gap(block: &Block, resource: &Arc<ResourceInfo>) -> Option<CoverageGap> {
    let build_gap = |span, label, construct: &str, help: &str| CoverageGap {
        resource: Arc::clone(resource),
        span,
        label,
        fingerprint_key: "unsupported".into(),
        message: format!(
            "{} declares node pools with {construct}, which poolint does not evaluate",
            resource.display_name
        ),
        help: help.into(),
    };
    let resource_type = &block.labels[0];
    if is_unsupported_pool_type(resource_type) {
        return Some(build_gap(
            block.header_span,
            "this resource type is not evaluated",
            &format!("the resource type `{resource_type}`"),
            "suppress this finding with `# poolint: ignore[pools-unchecked]`",
        ));
    }
    Some(build_gap(
        find_legacy_aks_pool(block)?,
        "this block is not evaluated",
        "`agent_pool_profile`",
        "upgrade to `default_node_pool` and `azurerm_kubernetes_cluster_node_pool`, or suppress this finding with \
         `# poolint: ignore[pools-unchecked]`",
    ))
}

fn is_unsupported_pool_type(resource_type: &str) -> bool {
    let has_pool_suffix = POOL_TYPE_SUFFIXES.iter().any(|suffix| resource_type.ends_with(suffix));
    (has_pool_suffix || OTHER_POOL_TYPES.contains(&resource_type))
        && !UNRELATED_TYPES.contains(&resource_type)
        && !is_supported_type(resource_type)
}

/// Returns the span of the first `agent_pool_profile` in `block`, if `block` is an AKS cluster.
fn find_legacy_aks_pool(block: &Block) -> Option<Span> {
    if block.labels[0] != AKS_CLUSTER_TYPE {
        return None;
    }
    let body = block.body()?;
    match body.blocks.iter().find(|nested_block| nested_block.get_effective_kind() == LEGACY_AKS_POOL_BLOCK_TYPE) {
        Some(pool_block) => Some(pool_block.header_span),
        // Terraform 0.11 also accepts an argument with a list of objects in place of the blocks.
        None => Some(body.get_attribute(LEGACY_AKS_POOL_BLOCK_TYPE)?.name_span),
    }
}
