//! Dispatches each resource of the kubernetes and kubectl providers to the reader for its kind.
//!
//! Most objects that these providers apply are unrelated to node pools. So an evaluation error that occurs while they
//! are read is discarded, unless it is in a NodePool.

use super::cluster_resolver::ClusterResolver;
use super::manifest::{self, Manifest};
use super::unchecked::UncheckedNodePools;
use super::workload::{self, WorkloadSchema};
use super::{automatic_labels, node_pool, unmodeled_nodes};
use crate::eval::Evaluator;
use crate::model::Undecided;
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::value::{UnknownKind, UnknownReason};

/// Returns `true` if this adapter reads resources of `resource_type`.
pub(in crate::providers) fn is_supported_type(resource_type: &str) -> bool {
    manifest::RESOURCE_TYPES.contains(&resource_type)
        || unmodeled_nodes::NODE_PATCH_TYPES.contains(&resource_type)
        || WorkloadSchema::from_resource_type(resource_type).is_some()
}

/// Adds the NodePools and workloads to the model of `builder`. Returns `true` if a NodePool could not be evaluated.
pub(in crate::providers) fn read_resources(builder: &mut ModelBuilder) -> bool {
    let evaluator = builder.evaluator;
    let module_tree = builder.module_tree;
    if !module_tree.has_manifests_or_provisioners(evaluator.get_module(Evaluator::ROOT).module) {
        unmodeled_nodes::record_unmodeled_karpenter_pools(builder);
        return false;
    }
    let search_result =
        evaluator.find_resources(is_supported_type, &|module| module_tree.has_manifests_or_provisioners(module));
    let mut cluster_resolver = ClusterResolver::new(builder);
    let mut unchecked_pools = UncheckedNodePools::default();
    let mut patch_resources = Vec::new();
    for &resource_id in &search_result.resources {
        let block = BlockReader::from_resource(evaluator, evaluator.get_resource(resource_id));
        unchecked_pools.record_diagnostics(evaluator);
        builder.discard_non_limit_diagnostics();
        // Each resource is charged to the evaluator's step budget. Stop when that budget is exhausted.
        if !evaluator.try_consume_resource_check_steps(block.resource) {
            break;
        }
        let resource_type = block.resource.ty.as_str();
        if let Some(schema) = WorkloadSchema::from_resource_type(resource_type) {
            workload::read_workload(builder, &mut cluster_resolver, &block, &block, schema);
        } else if manifest::RESOURCE_TYPES.contains(&resource_type) {
            read_manifest(builder, &mut cluster_resolver, &mut unchecked_pools, &block);
        } else {
            patch_resources.push(block);
        }
    }
    unmodeled_nodes::record_unmodeled_karpenter_pools(builder);
    if !builder.model.workloads.is_empty() {
        unmodeled_nodes::mark_affected_workloads_undecided(builder, &mut cluster_resolver, &patch_resources);
        automatic_labels::add_automatic_labels(builder);
    }
    builder.discard_non_limit_diagnostics();
    unchecked_pools.report_unevaluated_node_pool_files(builder)
}

fn read_manifest<'e, 'w>(
    builder: &mut ModelBuilder<'e, 'w>,
    cluster_resolver: &mut ClusterResolver,
    unchecked_pools: &mut UncheckedNodePools,
    block: &BlockReader<'e, 'w>,
) {
    match manifest::classify_manifest(block) {
        Manifest::Unrelated => {}
        Manifest::ChartRelease => {
            if unchecked_pools.report_embedded_node_pool(builder, block) {
                let reason = UnknownReason::new(UnknownKind::NotModeled, "the values of a Helm chart have a NodePool");
                record_unevaluated_manifest(builder, cluster_resolver, block, reason);
            }
        }
        Manifest::Workload(object, schema) => {
            workload::read_workload(builder, cluster_resolver, block, &object, schema)
        }
        Manifest::NodePool(object) => {
            unchecked_pools.mark_manifest_files_evaluated(block, &object);
            node_pool::read_node_pool(builder, cluster_resolver, block, &object);
        }
        Manifest::Unsupported(object, reason) => {
            unchecked_pools.report_unsupported_manifest(builder, block, &object);
            record_unevaluated_manifest(builder, cluster_resolver, block, reason);
        }
        Manifest::Unknown(reason) => {
            unchecked_pools.report_unknown_manifest(builder, block, &reason);
            record_unevaluated_manifest(builder, cluster_resolver, block, reason);
        }
    }
}

/// Records that the manifest of `block` cannot be read because of `reason`. The manifest may therefore be a NodePool
/// that the model lacks, or an unschedulable workload.
fn record_unevaluated_manifest<'w>(
    builder: &mut ModelBuilder<'_, 'w>,
    cluster_resolver: &mut ClusterResolver,
    block: &BlockReader<'_, 'w>,
    reason: UnknownReason,
) {
    let unmodeled_pools_reason = match cluster_resolver.resolve_cluster(block) {
        Ok(cluster) => &mut builder.model[cluster].unmodeled_pools_reason,
        Err(_) => &mut builder.model.unmodeled_pools_reason,
    };
    unmodeled_pools_reason.get_or_insert_with(|| reason.clone());
    let resource = block.build_kubernetes_object_info("manifest", &block.build_empty_block_reader());
    builder.model.unevaluated_manifests.push((resource, Undecided::Unknown(reason)));
}
