//! `classification-subnet`: a node pool in a subnet that does not belong to its classification level.

use rustc_hash::FxHashMap;

use super::subnet_matching::find_disallowed_subnet;
use super::{
    POOL_LEVEL_LABEL, check_classified_pools, find_classification_level, find_pool_level, format_label_dedup_key,
    group_pools_by_cluster_and_classification_key,
};
use crate::config::ClassificationPolicy;
use crate::model::{Model, SubnetRef, SymbolicKey};
use crate::rules::MIN_CONVENTION_POOL_COUNT;
use crate::rules::prelude::*;
use crate::source::{Span, Str};
use crate::value::{Origin, UnknownKind, UnknownReason};

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationSubnet, check_level_subnets);

/// The deduplication key of this rule's findings that compare the pools of a cluster.
pub(super) const SUBNET_DEDUP_KEY: &str = "subnet";

/// One subnet of a node pool.
struct PoolSubnet<'m> {
    pool: &'m Pool,
    /// The classification level of `pool`.
    level: Option<&'m Str>,
    subnet: &'m SubnetRef,
    /// The origin of the pool's reference to `subnet`.
    origin: &'m Origin,
}

impl PoolSubnet<'_> {
    fn has_same_pool(&self, other: &Self) -> bool {
        std::ptr::eq(self.pool, other.pool)
    }
}

fn check_level_subnets(cx: &mut RuleContext) {
    if let Some(policy) = &cx.policy.classification {
        // Skip the check if no level sets `subnets`. It would otherwise report a pool with an unknown level as
        // undecided, although every subnet is allowed.
        if policy.levels.iter().any(|level| level.subnets.is_some()) {
            check_against_policy(cx, policy);
        }
        return;
    }
    // `key` is a label key whose values are classification levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        check_cluster_convention(cx, key, cluster_pools);
    }
}

fn check_against_policy(cx: &mut RuleContext, policy: &ClassificationPolicy) {
    let model = cx.model;
    check_classified_pools(cx, policy, |pool, path_condition| {
        let Some((level, label_value)) = find_classification_level(pool, policy, path_condition)? else {
            return Ok(None);
        };
        let Some(allowed_patterns) = &level.subnets else { return Ok(None) };
        let Some(subnet) = find_disallowed_subnet(model, pool, policy, level, path_condition)? else { return Ok(None) };
        let subnet_name = subnet.require_known()?.as_ref().map(|subnet| model.get_subnet_name(subnet));
        let problem = match subnet_name {
            Some(name) => format!("is in the subnet `{name}`, which the policy does not allow for that level"),
            None => "sets no subnet, which the policy requires for that level".into(),
        };
        let finding = FindingBuilder::new(format!(
            "{} has the label `{}={}`, but {problem}",
            pool.resource.display_name, policy.key.value, level.name
        ));
        let subnet_label = format!("not allowed for `{}` node pools", level.name);
        // An inherited subnet is set on another pool, which is not the code to change.
        let finding = if is_inherited(model, pool, subnet.origin.span) {
            finding.add_secondary_label(&subnet.origin, subnet_label)
        } else {
            finding.add_primary_label(&subnet.origin, subnet_label)
        };
        let pattern_texts: Vec<_> = allowed_patterns.value.iter().map(ToString::to_string).collect();
        let finding = finding
            .add_secondary_label(&label_value.origin, POOL_LEVEL_LABEL)
            .add_policy_label(allowed_patterns.span, "the allowed subnets")
            .with_fingerprint_key(subnet_name.unwrap_or_default())
            .with_help(format!("move the pool to a subnet that matches `{}`", pattern_texts.join("` or `")));
        Ok(Some(finding))
    });
}

/// Returns `true` if `pool` inherits its subnet: the value at `subnet_span` is an argument of another pool, and not of
/// `pool` itself.
fn is_inherited(model: &Model, pool: &Pool, subnet_span: Span) -> bool {
    let sets_subnet = |pool: &Pool| pool.arguments.iter().any(|argument| argument.value.origin.span == subnet_span);
    !sets_subnet(pool) && model.pools.iter().any(sets_subnet)
}

/// Reports each of `pools` that is in the subnet of another classification level, such as a `restricted` pool in a
/// subnet whose other pools are all `public`. A pool is skipped if no other pool has its level.
fn check_cluster_convention(cx: &mut RuleContext, key: &str, pools: &[&Pool]) {
    let mut pool_subnets = Vec::new();
    let mut has_undecided_pool = false;
    for pool in pools {
        match collect_pool_subnets(pool, key) {
            Ok(subnets) => pool_subnets.extend(subnets),
            Err(reason) => {
                has_undecided_pool = true;
                cx.record_result(&pool.resource, Err(reason));
            }
        }
    }
    if has_undecided_pool {
        return;
    }
    let mut pools_by_subnet: FxHashMap<&SubnetRef, Vec<&PoolSubnet>> = FxHashMap::default();
    for pool_subnet in &pool_subnets {
        pools_by_subnet.entry(pool_subnet.subnet).or_default().push(pool_subnet);
    }
    for pool_subnet in pool_subnets.iter().filter(|pool_subnet| pool_subnet.level.is_some()) {
        if let Some(majority_pool) = find_other_level_majority(pool_subnet, &pools_by_subnet[pool_subnet.subnet])
            && let Some(same_level_pool) =
                pool_subnets.iter().find(|other| other.level == pool_subnet.level && !other.has_same_pool(pool_subnet))
            && !cx.is_already_reported(&pool_subnet.pool.resource, &format_label_dedup_key(key))
        {
            let finding = build_convention_finding(cx.model, key, pool_subnet, majority_pool, same_level_pool);
            cx.report_finding(&pool_subnet.pool.resource, finding);
        }
    }
}

/// Returns the subnets of `pool`, with its level for `key`.
///
/// The result is undecided if a subnet is unknown, since that may be the subnet of any other pool.
fn collect_pool_subnets<'m>(pool: &'m Pool, key: &str) -> DecisionResult<Vec<PoolSubnet<'m>>> {
    let level = find_pool_level(pool, key)?.map(|(level, _)| level);
    let mut pool_subnets = Vec::new();
    for symbolic_subnet in &pool.subnets {
        match symbolic_subnet.require_constant()? {
            None => {}
            Some(SubnetRef::External { key: SymbolicKey::Unknown(..), display_name: name, .. }) => {
                let reason = UnknownReason::new(UnknownKind::NotModeled, format!("the subnet `{name}` is unknown"));
                return Err(Undecided::Unknown(reason));
            }
            Some(subnet) => pool_subnets.push(PoolSubnet { pool, level, subnet, origin: &symbolic_subnet.origin }),
        }
    }
    Ok(pool_subnets)
}

/// Returns the first other pool in the subnet of `pool_subnet`, if that subnet has at least `MIN_CONVENTION_POOL_COUNT`
/// other pools and they all share one level that differs from the level of `pool_subnet`.
///
/// `subnet_pools` are all the pools in that subnet, including `pool_subnet`.
fn find_other_level_majority<'a, 'm>(
    pool_subnet: &PoolSubnet<'m>,
    subnet_pools: &[&'a PoolSubnet<'m>],
) -> Option<&'a PoolSubnet<'m>> {
    let mut other_pools = subnet_pools.iter().copied().filter(|other| !other.has_same_pool(pool_subnet));
    let first = other_pools.next()?;
    let is_majority = subnet_pools.len() > MIN_CONVENTION_POOL_COUNT
        && first.level.is_some()
        && first.level != pool_subnet.level
        && other_pools.all(|other| other.level == first.level);
    is_majority.then_some(first)
}

/// Returns the finding for `misplaced_pool`, which is in the subnet of `majority_pool`. The help suggests the subnet of
/// `same_level_pool`.
fn build_convention_finding(
    model: &Model,
    key: &str,
    misplaced_pool: &PoolSubnet,
    majority_pool: &PoolSubnet,
    same_level_pool: &PoolSubnet,
) -> FindingBuilder {
    let level = misplaced_pool.level.map_or("", Str::as_str);
    let majority_level = majority_pool.level.map_or("", Str::as_str);
    let subnet_name = model.get_subnet_name(misplaced_pool.subnet);
    let mut finding = FindingBuilder::new(format!(
        "{} has the label `{key}={level}`, but is in the subnet `{subnet_name}`, \
         whose other node pools are `{majority_level}`",
        misplaced_pool.pool.resource.display_name
    ))
    .add_primary_label(misplaced_pool.origin, format!("the subnet of the `{majority_level}` node pools"))
    .add_secondary_label(
        same_level_pool.origin,
        format!("the subnet of {}, which is also `{level}`", same_level_pool.pool.resource.display_name),
    )
    .add_related_location(majority_pool.origin)
    .with_dedup_key(SUBNET_DEDUP_KEY)
    .with_fingerprint_key(subnet_name)
    .with_help(format!("move the pool to the subnet `{}`", model.get_subnet_name(same_level_pool.subnet)));
    for pool in [misplaced_pool.pool, majority_pool.pool] {
        if let Ok(Some(label)) = pool.find_label(key) {
            finding = finding.add_related_location(&label.value.origin);
        }
    }
    finding
}
