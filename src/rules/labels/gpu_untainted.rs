//! `gpu-untainted`: a GPU node pool that accepts any pod, in a cluster that also has a pool without GPUs.

use crate::model::{Taint, find_definite_match};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::GpuUntainted, check_gpu_taints);

fn check_gpu_taints(cx: &mut RuleContext) {
    for cluster_pools in cx.pools_grouped_by_cluster.iter().filter(|pools| pools.len() > 1) {
        let non_gpu_pool = find_non_gpu_pool(cluster_pools);
        for pool in cluster_pools {
            cx.run_check(&pool.resource, |path_condition| {
                let blocking_taint = path_condition.find_taint(pool, Taint::blocks_scheduling);
                if matches!(blocking_taint, Ok(Some(_))) || !*path_condition.require_known(&pool.has_gpu)? {
                    return Ok(None);
                }
                // An undecided taint matters only for a pool with GPUs.
                blocking_taint?;
                Ok(non_gpu_pool.clone()?.map(|non_gpu_pool| build_finding(pool, non_gpu_pool, path_condition)))
            });
        }
    }
}

/// Returns the first of `pools` that definitely has no GPUs.
fn find_non_gpu_pool<'m>(pools: &[&'m Pool]) -> DecisionResult<Option<&'m Pool>> {
    Ok(find_definite_match(pools, |pool| Ok(!*pool.has_gpu.require_constant()?))?.copied())
}

fn build_finding(gpu_pool: &Pool, non_gpu_pool: &Pool, path_condition: &mut PathCondition) -> FindingBuilder {
    let mut finding = FindingBuilder::new(format!(
        "{} has GPUs but no `NoSchedule` or `NoExecute` taint, \
         so any pod can be scheduled on it and prevent scale-down",
        gpu_pool.resource.display_name
    ))
    .add_secondary_label(&path_condition.select_branch(&gpu_pool.has_gpu).origin, "has GPUs")
    .add_related_node_labels_and_taints(gpu_pool)
    .add_related_resource(&non_gpu_pool.resource)
    .with_help("add a taint such as `nvidia.com/gpu=present:NoSchedule`, and a toleration for it to GPU workloads");
    for taint in gpu_pool.iter_explicit_taints() {
        finding = finding.add_secondary_label(taint.get_origin(), "this taint does not prevent scheduling");
    }
    finding
}
