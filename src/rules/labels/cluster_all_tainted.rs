//! `cluster-all-tainted`: a cluster in which every node pool has a taint that system pods do not tolerate.

use super::index_pools_by_cluster;
use crate::model::{Cluster, Model, Taint, is_startup_taint};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::ClusterAllTainted, check_fully_tainted_clusters);

fn check_fully_tainted_clusters(cx: &mut RuleContext) {
    let model = cx.model;
    for (cluster, pools) in model.clusters.iter().zip(index_pools_by_cluster(model)) {
        if cluster.is_declared {
            cx.run_check(&cluster.resource, |path_condition| check_cluster(model, cluster, &pools, path_condition));
        }
    }
}

fn check_cluster(
    model: &Model,
    cluster: &Cluster,
    pools: &[&Pool],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let mut tainted_pools = Vec::new();
    // One untainted pool passes the check even if another is undecided, so the reason is returned after the loop.
    let mut undecided_reason = None;
    for pool in pools {
        match path_condition.require_known(&pool.resource.exists) {
            Ok(false) => {}
            Ok(true) => match find_blocking_taint(pool, path_condition) {
                Ok(None) => return Ok(None),
                Ok(Some(taint)) => tainted_pools.push((pool, taint)),
                Err(reason) => undecided_reason = Some(reason),
            },
            Err(reason) => undecided_reason = Some(reason),
        }
    }
    if let Some(reason) = undecided_reason {
        return Err(reason);
    }
    if tainted_pools.is_empty() {
        return Ok(None);
    }
    model.require_all_pools_known(pools[0].cluster)?;
    let mut finding = FindingBuilder::new(format!(
        "every node pool of {} has a `NoSchedule` or `NoExecute` taint, so the cluster DNS pods are unschedulable",
        cluster.resource.display_name
    ))
    .with_help("add a node pool without taints, or change the taint effect of one pool to `PreferNoSchedule`");
    for (pool, taint) in tainted_pools {
        let label = format!("system pods cannot be scheduled on {}", pool.resource.display_name);
        finding = finding.add_secondary_label(taint.get_origin(), label).add_related_resource(&pool.resource);
    }
    Ok(Some(finding))
}

/// Returns a taint that prevents system pods from being scheduled on `pool`.
fn find_blocking_taint<'m>(pool: &'m Pool, path_condition: &mut PathCondition) -> DecisionResult<Option<&'m Taint>> {
    if pool.is_system.as_known() == Some(&true) {
        return Ok(None);
    }
    let admits_system_pods = |key: &str| is_startup_taint(key) || pool.cloud.tolerated_taint_keys.contains(&key);
    path_condition
        .find_taint(pool, |taint| Ok(taint.blocks_scheduling()? && !admits_system_pods(taint.key.require_constant()?)))
}
