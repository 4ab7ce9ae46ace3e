//! `pool-name-duplicate`: two node pools of one cluster have the same name.

use rustc_hash::FxHashMap;

use super::NAME_DEDUP_KEY;
use crate::model::{Cluster, SymbolicKey};
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::PoolNameDuplicate, check_duplicate_names);

fn check_duplicate_names(cx: &mut RuleContext) {
    for cluster_pools in cx.pools_grouped_by_cluster.iter().filter(|cluster_pools| cluster_pools.len() > 1) {
        // The key is `(is_karpenter, name_key)`.
        let mut first_pool_by_name: FxHashMap<(bool, SymbolicKey), &Pool> = FxHashMap::default();
        for &pool in cluster_pools.iter().filter(|pool| !pool.allows_duplicate_name) {
            let name_key = match pool.name.require_constant() {
                Ok(Some(name)) if !name.is_empty() => SymbolicKey::Known(name.clone()),
                Ok(_) => continue,
                Err(reason) => {
                    cx.record_result(&pool.resource, Err(reason));
                    // If an unknown name is null, the cloud generates a unique one.
                    let Some(unknown) = pool.name.as_unknown().filter(|unknown| unknown.is_never_null) else {
                        continue;
                    };
                    SymbolicKey::Unknown(unknown.symbol_id, unknown.reason.clone())
                }
            };
            // A Karpenter NodePool is a Kubernetes object, so its name cannot collide with that of a cloud resource.
            let is_karpenter = pool.karpenter.is_some();
            let first_pool = *first_pool_by_name.entry((is_karpenter, name_key)).or_insert(pool);
            if !std::ptr::eq(first_pool, pool) {
                cx.report_finding(&pool.resource, build_duplicate_finding(pool, first_pool, &cx.model[pool.cluster]));
            }
        }
    }
}

fn build_duplicate_finding(pool: &Pool, first_pool: &Pool, cluster: &Cluster) -> FindingBuilder {
    let name = pool.name.unwrap_or(Str::new()).to_display_text();
    let message = format!(
        "{} has a duplicate name: {name:?} is already used in {}",
        pool.resource.display_name, cluster.resource.display_name
    );
    FindingBuilder::new(message)
        .add_primary_label(&pool.name.origin, "used again here")
        .add_primary_label(&first_pool.name.origin, "first used here")
        .with_conflicting_resource(&first_pool.resource)
        .with_dedup_key(NAME_DEDUP_KEY)
        .with_fingerprint_key(name)
        .with_help("rename one of the two: the name must be unique within the cluster")
}
