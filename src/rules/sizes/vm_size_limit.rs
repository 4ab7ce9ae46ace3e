//! `vm-size-limit`: the vCPUs, memory or GPUs of a node, or the total vCPUs of a node pool, violate a policy limit.

use super::candidates::check_vm_size_candidates;
use super::{format_change_vm_size_help, format_vm_size_dedup_key, format_vm_size_message_prefix};
use crate::config::{Spanned, VmSizeLimit, VmSizeMetric, VmSizePolicy};
use crate::model::NodeSize;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::VmSizeLimit, check_size_limits);

/// The deduplication key and the fingerprint key of a finding about `max_total_vcpus`.
const TOTAL_VCPUS_KEY: &str = "total";

fn check_size_limits(cx: &mut RuleContext) {
    if cx.policy.vm_size_policies.is_empty() {
        return;
    }
    for pool in cx.model.iter_pools_after_apply() {
        let sizes = pool.get_vm_sizes_or_unknown();
        for size_policy in &cx.policy.vm_size_policies {
            for limit in &size_policy.limits {
                for (index, size) in sizes.iter().enumerate() {
                    cx.run_policy_check(pool, &size_policy.scope, &format_vm_size_dedup_key(index), |path_condition| {
                        check_vm_size_candidates(pool, size, |candidate| {
                            check_node_limit(pool, candidate, size_policy, limit, path_condition)
                        })
                    });
                }
            }
        }
        // If a VM size of the pool already has a finding, `max_total_vcpus` is not checked, because fixing that finding
        // changes the total.
        if (0..sizes.len()).any(|index| cx.is_already_reported(&pool.resource, &format_vm_size_dedup_key(index))) {
            continue;
        }
        for size_policy in &cx.policy.vm_size_policies {
            let Some(max_total_vcpus) = size_policy.max_total_vcpus else { continue };
            cx.run_policy_check(pool, &size_policy.scope, TOTAL_VCPUS_KEY, |path_condition| {
                check_total_vcpus(pool, &sizes, size_policy, max_total_vcpus, path_condition)
            });
        }
    }
}

/// Checks one node of `pool` with `size` against `limit`, which belongs to `size_policy`.
fn check_node_limit(
    pool: &Pool,
    size: &NodeSize,
    size_policy: &VmSizePolicy,
    limit: &VmSizeLimit,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let actual_value = *path_condition.require_known(&limit.get_actual_value(pool, size))?;
    if !limit.is_violated_by(actual_value) {
        return Ok(None);
    }
    let (key_suffix, unit) = match limit.metric {
        VmSizeMetric::Vcpus => ("vcpus", "vCPUs"),
        VmSizeMetric::MemoryGib => ("memory_gib", "GiB of memory"),
        VmSizeMetric::Gpus => ("gpus", "GPUs"),
    };
    let (key_prefix, comparison, requirement) =
        if limit.is_maximum { ("max", "exceeds", "at most") } else { ("min", "is below", "at least") };
    let bound = limit.bound.value;
    let size_name = path_condition.select_branch(&size.name);
    let display_text = size_name.to_display_text();
    let message = format!(
        "{} with {actual_value} {unit}, which {comparison} `{key_prefix}_{key_suffix} = {bound}` of {}",
        format_vm_size_message_prefix(pool, &display_text),
        size_policy.scope.display_name
    );
    let finding = FindingBuilder::new(message)
        .add_primary_label(&size_name.origin, format!("{actual_value} {unit}"))
        .add_policy_label(limit.bound.span, "the limit")
        .with_fingerprint_key(display_text)
        .with_help(format!("{} with {requirement} {bound} {unit}", format_change_vm_size_help(pool)));
    Ok(Some(finding))
}

/// Checks that the maximum node count of `pool` times the vCPU count of the largest of its VM `sizes` is at most
/// `max_total_vcpus`.
///
/// For a Karpenter NodePool that sets `limits.cpu`, that limit is compared instead.
fn check_total_vcpus(
    pool: &Pool,
    sizes: &[NodeSize],
    size_policy: &VmSizePolicy,
    max_total_vcpus: Spanned<f64>,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let bound = max_total_vcpus.value;
    let build_finding = |total_vcpus: i64| {
        let message = format!(
            "{} can scale to {total_vcpus} vCPUs, which exceeds `max_total_vcpus = {bound}` of {}",
            pool.resource.display_name, size_policy.scope.display_name
        );
        FindingBuilder::new(message)
            .add_policy_label(max_total_vcpus.span, "the limit")
            .with_fingerprint_key(TOTAL_VCPUS_KEY)
            .with_violation_size_for_baseline(total_vcpus)
    };
    if let Some(karpenter) = &pool.karpenter
        && let Some(vcpu_limit) = *path_condition.require_known(&karpenter.vcpu_limit)?
    {
        if vcpu_limit as f64 <= bound {
            return Ok(None);
        }
        let finding = build_finding(vcpu_limit)
            .add_primary_label(&karpenter.vcpu_limit.origin, "the NodePool's vCPU limit")
            .with_help(format!("set `limits.cpu` to at most {bound}"));
        return Ok(Some(finding));
    }

    let node_count_branch = path_condition.select_branch(&pool.scaling.max_node_count);
    let node_count = *node_count_branch.require_known()?;
    if node_count == 0 {
        return Ok(None);
    }
    let Some((vcpu_count, largest_size)) = find_largest_size(sizes, path_condition)? else { return Ok(None) };
    if f64::from(vcpu_count) * node_count as f64 <= bound {
        return Ok(None);
    }
    let allowed_node_count = (bound / f64::from(vcpu_count)).floor();
    let help = format!(
        "reduce the maximum node count to {allowed_node_count} across all zones, or {} with fewer vCPUs",
        format_change_vm_size_help(pool)
    );
    let finding = build_finding(node_count.saturating_mul(vcpu_count.into()))
        .add_primary_label(&node_count_branch.origin, format!("up to {node_count} nodes"))
        .add_primary_label(
            &path_condition.select_branch(&largest_size.name).origin,
            format!("{vcpu_count} vCPUs per node"),
        )
        .with_help(help);
    Ok(Some(finding))
}

/// Returns the highest vCPU count among `sizes` under `path_condition`, and the last size that has it.
fn find_largest_size<'m>(
    sizes: &'m [NodeSize],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<(u32, &'m NodeSize)>> {
    let mut largest = None;
    for size in sizes {
        let vcpu_count = path_condition.require_known(&size.spec)?.vcpu_count;
        if largest.is_none_or(|(max_vcpu_count, _)| vcpu_count >= max_vcpu_count) {
            largest = Some((vcpu_count, size));
        }
    }
    Ok(largest)
}
