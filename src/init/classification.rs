//! Infers the `classification` block: the most used data classification label key, its levels (the label's values, such
//! as `confidential`), and the subnets of each level.

use std::collections::{BTreeMap, BTreeSet};

use super::hcl;
use super::inferred_block::InferredBlock;
use super::pool_index::{IndexedPool, PoolIndex, iter_known_values};
use crate::config::starts_with_instance_key;
use crate::descriptors::RuleId;
use crate::model::{Model, SubnetRef, Symbolic, SymbolicKey, is_classification_key};

const BLOCK_DESCRIPTION: &str = "Each node pool must have one of these levels as a label and, unless it is a \
    system node pool, as a `NoSchedule` or `NoExecute` taint. It must use only the `subnets` of its level.";

/// Returns the `classification` block, or `None` if no node pool has a classification label with a known value.
pub(super) fn infer_block(pool_index: &PoolIndex) -> Option<InferredBlock> {
    let candidate_keys = pool_index.group_by_label_key().into_iter().filter(|(key, _)| is_classification_key(key));
    let (key, labeled_pools) = candidate_keys.max_by_key(|(_, labeled_pools)| labeled_pools.len())?;
    let mut pools_by_level: BTreeMap<&str, Vec<&IndexedPool>> = BTreeMap::new();
    for (indexed_pool, label) in &labeled_pools {
        // A level that is reported as a mistake must not become part of the policy.
        if pool_index.violates_rule(indexed_pool, RuleId::ClassificationUnknown) {
            continue;
        }
        for level in iter_known_values(&label.value).filter(|level| !level.is_empty()) {
            pools_by_level.entry(level).or_default().push(indexed_pool);
        }
    }
    if pools_by_level.is_empty() {
        return None;
    }
    let subnets_by_level: Vec<_> = pools_by_level.values().map(|pools| infer_subnet_globs(pools, pool_index)).collect();
    // If all levels use the same subnets, the subnets do not separate the levels and are omitted.
    let are_subnets_shared = subnets_by_level.len() > 1
        && subnets_by_level.iter().all(|level_subnets| *level_subnets == subnets_by_level[0]);
    let mut block = InferredBlock::new("classification".into(), BLOCK_DESCRIPTION, pool_index);
    // A node pool is in scope if any node pool of its cluster has the label.
    block.is_in_scope =
        pool_index.compute_same_cluster_mask(labeled_pools.iter().map(|(indexed_pool, _)| *indexed_pool));
    block.settings.push(("key", hcl::format_string(key)));
    for (level, subnets) in pools_by_level.keys().zip(&subnets_by_level) {
        let body = match subnets {
            Some(_) if are_subnets_shared => String::new(),
            Some(subnets) => hcl::format_attributes(&[("subnets", hcl::format_list(subnets))]),
            None => "# The subnets of this level's node pools are unknown or unset; list them in `subnets`.\n".into(),
        };
        block.nested_blocks.extend(["\n", &hcl::format_block(&format!("level {}", hcl::format_string(level)), &body)]);
    }
    Some(block)
}

/// Returns globs for the subnets of `pools`, or `None` unless more than half of `pools` have known subnets. Node pools
/// with a `classification-subnet` or `classification-mismatch` finding are not counted.
fn infer_subnet_globs(pools: &[&IndexedPool], pool_index: &PoolIndex) -> Option<BTreeSet<String>> {
    let mut globs = BTreeSet::new();
    let (mut known_count, mut unknown_count) = (0, 0);
    for indexed_pool in pools {
        if pool_index.violates_rule(indexed_pool, RuleId::ClassificationSubnet)
            || pool_index.violates_rule(indexed_pool, RuleId::ClassificationMismatch)
        {
            continue;
        }
        let subnets = indexed_pool.pool.subnets.iter().flat_map(Symbolic::collect_branches);
        match subnets.map(|subnet| build_subnet_glob(indexed_pool.model, subnet)).collect::<Option<Vec<_>>>() {
            Some(pool_globs) if !pool_globs.is_empty() => {
                globs.extend(pool_globs);
                known_count += 1;
            }
            _ => unknown_count += 1,
        }
    }
    (known_count > unknown_count).then_some(globs)
}

/// Returns a glob that matches `subnet`. It prefers the Terraform address, which is the same in every environment.
fn build_subnet_glob(model: &Model, subnet: &Symbolic<Option<SubnetRef>>) -> Option<String> {
    if subnet.is_sensitive() {
        return None;
    }
    let name = match subnet.as_known()?.as_ref()? {
        SubnetRef::Declared(id) => &model[*id].resource.address,
        SubnetRef::External { key, .. } if let Some(source) = model.data_source_subnets.get(key) => &source.address,
        // A name that starts like an IP address would be parsed as a CIDR block.
        SubnetRef::External { key: SymbolicKey::Known(id), .. } => {
            id.rsplit('/').next().filter(|name| name.starts_with(char::is_alphabetic) && !name.contains(':'))?
        }
        SubnetRef::External { key: SymbolicKey::Unknown(..), .. } => return None,
    };
    // Replace each character that has a special meaning in a glob with the `?` wildcard.
    let glob = name.char_indices().map(|(offset, character)| match character {
        '[' if !starts_with_instance_key(&name[offset + 1..]) => '?',
        '{' | '}' | '\\' => '?',
        _ => character,
    });
    Some(glob.collect())
}
