//! Detects that a cluster may have nodes, labels, taints or tolerations that are not in the model.

use rustc_hash::FxHashSet;

use super::cluster_resolver::ClusterResolver;
use crate::model::{Cluster, ClusterId, Undecided};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::syntax::Block;
use crate::value::{UnknownKind, UnknownReason};
use crate::workspace::ModuleSource;

const LABELS_RESOURCE_TYPE: &str = "kubernetes_labels";
/// The resource types that can patch the labels or taints of an existing node.
pub(super) const NODE_PATCH_TYPES: [&str; 2] = [LABELS_RESOURCE_TYPE, "kubernetes_node_taint"];
/// The identifiers that show that the code installs or configures Karpenter.
const KARPENTER_IDENTIFIERS: [&str; 3] = ["karpenter", "EC2NodeClass", "AWSNodeTemplate"];
/// The identifiers that suggest that a Helm release or a remote module creates NodePools.
const PACKAGED_NODE_POOL_IDENTIFIERS: [&str; 4] =
    ["nodepool", "karpenter-resources", "karpenter_resources", "karpenter-config"];
/// The annotation with which a namespace adds tolerations to its pods.
const DEFAULT_TOLERATIONS_ANNOTATION: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";

/// Returns `true` if `cluster` is on a cloud whose Karpenter provider is modeled: AWS or Azure.
pub(super) fn supports_karpenter(cluster: &Cluster) -> bool {
    matches!(cluster.cloud.id, "aws" | "azure")
}

/// If the code uses Karpenter, marks each cluster in the model of `builder` as possibly having unmodeled node pools.
///
/// A cluster that has NodePools in the model is not marked, unless a Helm release, a remote module or unparsed code may
/// create more NodePools.
pub(super) fn record_unmodeled_karpenter_pools(builder: &mut ModelBuilder) {
    if !builder.model.clusters.iter().any(supports_karpenter)
        || !builder.has_identifier_containing(&KARPENTER_IDENTIFIERS)
    {
        return;
    }
    let mut fully_modeled_clusters: FxHashSet<_> =
        builder.model.pools.iter().filter(|pool| pool.karpenter.is_some()).map(|pool| pool.cluster).collect();
    if !fully_modeled_clusters.is_empty() && may_have_unmodeled_node_pools(builder) {
        fully_modeled_clusters.clear();
    }
    for (index, cluster) in builder.model.clusters.iter_mut().enumerate() {
        if supports_karpenter(cluster) && !fully_modeled_clusters.contains(&ClusterId(index)) {
            cluster.unmodeled_pools_reason.get_or_insert_with(|| {
                UnknownReason::new(UnknownKind::NotModeled, "Karpenter may have NodePools that are not in this code")
            });
        }
    }
}

fn may_have_unmodeled_node_pools(builder: &ModelBuilder) -> bool {
    builder.may_have_unparsed_resources()
        || builder.has_identifier_in_blocks(&PACKAGED_NODE_POOL_IDENTIFIERS, is_helm_release_or_remote_call)
}

fn is_helm_release_or_remote_call(block: &Block) -> bool {
    match block.kind.as_str() {
        "resource" => block.labels[0] == "helm_release",
        "module" => {
            let source = block.body().and_then(|body| body.get_attribute("source")?.value().as_str());
            source.is_some_and(|source| matches!(ModuleSource::parse(source, None), ModuleSource::Remote(_)))
        }
        _ => false,
    }
}

/// Marks a workload in the model of `builder` as undecided if one of `patch_resources` may change the nodes of its
/// cluster, or if a namespace may add tolerations to its pods.
///
/// Undecided means that poolint cannot tell whether the workload can be scheduled. It is stored as an `Err` in
/// `workload.cluster`.
pub(super) fn mark_affected_workloads_undecided(
    builder: &mut ModelBuilder,
    cluster_resolver: &mut ClusterResolver,
    patch_resources: &[BlockReader],
) {
    // `None` is a patch whose cluster is unknown, and which therefore may affect any cluster.
    let patched_clusters: Vec<_> = patch_resources
        .iter()
        .filter(|block| may_patch_node(block))
        .map(|block| cluster_resolver.resolve_cluster(block).ok())
        .collect();
    let has_default_tolerations = builder.has_identifier_containing(&[DEFAULT_TOLERATIONS_ANNOTATION]);
    for workload in &mut builder.model.workloads {
        let Ok(cluster) = workload.cluster else { continue };
        let description = if patched_clusters.contains(&None) || patched_clusters.contains(&Some(cluster)) {
            "a `kubernetes_labels` or `kubernetes_node_taint` resource changes individual nodes"
        } else if has_default_tolerations {
            "a namespace adds tolerations to its pods with the `defaultTolerations` annotation"
        } else {
            continue;
        };
        workload.cluster = Err(Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, description)));
    }
}

/// Returns `false` for a `kubernetes_labels` resource whose `kind` is known and is not `Node`.
fn may_patch_node(block: &BlockReader) -> bool {
    block.resource.ty != LABELS_RESOURCE_TYPE
        || block.get_non_empty_string("kind").eq_ignore_case("Node").as_known() != Some(&false)
}
