//! `workload-unschedulable`: a workload whose node selector, node affinity and tolerations match no node pool.

use super::scheduling::{
    SchedulingFailure, SchedulingResult, UnmetRequirement, is_definitely_absent, match_toleration_fields,
};
use crate::model::{Label, LabelRequirement, Model, Taint, Toleration, Workload, is_in_domain};
use crate::rules::labels::index_pools_by_cluster;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Str;
use crate::value::{Origin, UnknownKind, UnknownReason};

pub(super) const RULE: Rule = Rule::new(RuleId::WorkloadUnschedulable, check_workloads);

/// How far a node pool is from matching a workload. The fields are compared in order, and the finding describes the
/// pool with the smallest distance.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct PoolDistance {
    unmet_requirement_count: usize,
    /// The number of unmet requirements for whose key the pool has no value.
    missing_key_count: usize,
    untolerated_taint_count: usize,
    /// A tainted pool ranks before an untainted one, since it is dedicated to particular workloads.
    is_untainted: bool,
    /// The total edit distance between the required label values and those of the pool.
    edit_distance: usize,
}

/// A toleration that was probably intended for a taint, but does not match it.
struct MismatchedToleration<'m> {
    toleration: &'m Toleration,
    has_different_key: bool,
    /// The origin of the field to correct.
    field_origin: &'m Origin,
    explanation: &'static str,
}

fn check_workloads(cx: &mut RuleContext) {
    let model = cx.model;
    for (resource, reason) in &model.unevaluated_manifests {
        cx.record_result(resource, Err(reason.clone()));
    }
    if model.workloads.is_empty() {
        return;
    }
    let pools_by_cluster = index_pools_by_cluster(model);
    let user_label_keys: Vec<_> = pools_by_cluster.iter().map(|pools| collect_user_label_keys(pools)).collect();
    for workload in &model.workloads {
        cx.run_check(&workload.resource, |path_condition| {
            let cluster_id = workload.cluster.clone()?;
            path_condition.assume_true(&model[cluster_id].resource.exists)?;
            check_schedulability(
                model,
                workload,
                &pools_by_cluster[cluster_id.0],
                &user_label_keys[cluster_id.0],
                path_condition,
            )
        });
    }
}

/// Returns the label keys under `node.kubernetes.io` that `pools` set.
///
/// Users may set labels in that domain, so these keys are assumed not to come from the cloud or an add-on.
fn collect_user_label_keys<'m>(pools: &[&'m Pool]) -> Vec<&'m str> {
    let keys = pools.iter().flat_map(|pool| &pool.labels).filter_map(|label| label.require_constant_key().ok());
    keys.filter(|key| is_in_domain(key, "node.kubernetes.io") && !key.ends_with("/instance-type")).collect()
}

fn check_schedulability(
    model: &Model,
    workload: &Workload,
    pools: &[&Pool],
    user_label_keys: &[&str],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    // A workload that selects no nodes is not checked.
    if workload.node_selector.iter().all(|requirement| is_definitely_absent(&requirement.is_present, path_condition))
        && workload.affinity_terms.iter().all(|term| is_definitely_absent(&term.is_present, path_condition))
    {
        return Ok(None);
    }
    let mut failed_pools = Vec::new();
    // One matching pool passes the check even if another is undecided, so the reason is returned after the loop.
    let mut undecided_reason = None;
    for pool in pools {
        let result = SchedulingResult::from_workload(workload, pool, user_label_keys, path_condition);
        if let Err(reason) = require_known_existence(model, pool, workload) {
            undecided_reason = Some(reason);
        } else if !result.failures.is_empty() {
            failed_pools.push((*pool, result.failures));
        } else if result.undecided_reason.is_some() {
            undecided_reason = result.undecided_reason;
        } else {
            return Ok(None);
        }
    }
    if let Some(reason) = undecided_reason {
        return Err(reason);
    }
    let closest = failed_pools.into_iter().min_by_key(|(pool, failures)| compute_pool_distance(pool, failures));
    let Some((closest_pool, failures)) = closest else {
        return Err(Undecided::Unknown(UnknownReason::new(
            UnknownKind::NotModeled,
            "this root module manages no node pool of its cluster",
        )));
    };
    model.require_all_pools_known(closest_pool.cluster)?;
    Ok(Some(build_finding(workload, closest_pool, &failures[0], path_condition)))
}

/// Returns an error if it is unknown whether `pool` exists. There is no error if `pool` exists under the same condition
/// as its cluster or as `workload`, for example with the same `count`.
fn require_known_existence(model: &Model, pool: &Pool, workload: &Workload) -> DecisionResult<()> {
    let exists = &pool.resource.exists;
    if !exists.is_provably_equal(&model[pool.cluster].resource.exists)
        && !exists.is_provably_equal(&workload.resource.exists)
    {
        exists.require_constant()?;
    }
    Ok(())
}

fn compute_pool_distance(pool: &Pool, failures: &[SchedulingFailure]) -> PoolDistance {
    let mut distance = PoolDistance { is_untainted: pool.taints.is_empty(), ..PoolDistance::default() };
    for failure in failures {
        match failure {
            SchedulingFailure::UntoleratedTaint(_) => distance.untolerated_taint_count += 1,
            SchedulingFailure::EmptyTerm(_) => distance.unmet_requirement_count += 1,
            SchedulingFailure::UnmetRequirement(unmet) => {
                distance.unmet_requirement_count += 1;
                let required_value = unmet.requirement.values.first().map(format_label_value).unwrap_or_default();
                match format_pool_values(unmet).iter().map(|value| strsim::osa_distance(value, &required_value)).min() {
                    Some(edit_distance) => distance.edit_distance += edit_distance,
                    None if find_object_label(pool, unmet.requirement).is_none() => distance.missing_key_count += 1,
                    None => {}
                }
            }
        }
    }
    distance
}

fn format_label_value(value: &Symbolic<Option<Str>>) -> Str {
    value.unwrap_or(Str::new()).to_display_text()
}

/// Returns the values that the pool's nodes can have for the key of the `unmet` requirement.
fn format_pool_values(unmet: &UnmetRequirement) -> Vec<Str> {
    let mut values: Vec<_> = unmet.allowed_values.iter().copied().map(format_label_value).collect();
    values.dedup_by(|left, right| left.eq_ignore_ascii_case(right));
    if let Some(label) = unmet.label {
        values.push(label.value.to_display_text());
    }
    values
}

/// Returns the label with the key of `requirement` that is on the Karpenter NodePool object, not on its node template.
fn find_object_label<'m>(pool: &'m Pool, requirement: &LabelRequirement) -> Option<&'m Label> {
    pool.karpenter.as_ref()?.object_labels.iter().find(|label| label.key.is_provably_equal(&requirement.key))
}

/// Returns the finding for `workload`, which cannot be scheduled on the closest `pool` because of `failure`.
fn build_finding(
    workload: &Workload,
    pool: &Pool,
    failure: &SchedulingFailure,
    path_condition: &mut PathCondition,
) -> FindingBuilder {
    let mut finding = match failure {
        SchedulingFailure::UnmetRequirement(unmet) => build_unmet_requirement_finding(workload, pool, unmet),
        SchedulingFailure::UntoleratedTaint(taint) => {
            build_untolerated_taint_finding(workload, pool, taint, path_condition)
        }
        SchedulingFailure::EmptyTerm(term) => FindingBuilder::new(format!(
            "{} is unschedulable: its required node affinity has an empty node selector term",
            workload.resource.display_name
        ))
        .add_primary_label(&term.is_present.origin, "an empty term matches no node")
        .with_help("add a match expression to the term, or remove the required node affinity"),
    };
    // `collection_origin` is the origin of the requirement's selector map or list of values.
    for requirement in workload.iter_requirements() {
        finding = finding
            .add_related_location(requirement.get_origin())
            .add_related_location(&requirement.key.origin)
            .add_related_location(&requirement.collection_origin);
    }
    finding.add_related_resource(&pool.resource)
}

fn build_unmet_requirement_finding(workload: &Workload, pool: &Pool, unmet: &UnmetRequirement) -> FindingBuilder {
    let requirement = unmet.requirement;
    let (key, selector) = (requirement.key.to_display_text(), requirement.to_display_text());
    let pool_name = &pool.resource.display_name;
    let pool_values = format_pool_values(unmet);
    let mismatch = if !pool_values.is_empty() {
        format!("has `{key}={}`", pool_values.join("` or `"))
    } else if pool.requirements.iter().any(|pool_requirement| pool_requirement.key.is_provably_equal(&requirement.key))
    {
        format!("has a conflicting requirement for `{key}`")
    } else {
        format!("has no `{key}` label")
    };
    let mut finding = FindingBuilder::new(format!(
        "{} is unschedulable: it selects nodes with `{selector}`, but the closest match, {pool_name}, {mismatch}",
        workload.resource.display_name
    ))
    .add_primary_label(requirement.get_origin(), "cannot be scheduled with this selector")
    .with_fingerprint_key(selector);
    if let Some(value) = unmet.allowed_values.first() {
        finding = finding.add_secondary_label(&value.origin, format!("the value on {pool_name}"));
    }
    if let Some(label) = unmet.label {
        finding = finding.add_secondary_label(&label.value.origin, format!("the value on {pool_name}"));
    }
    match find_object_label(pool, requirement) {
        Some(label) if pool_values.is_empty() => finding
            .add_secondary_label(&label.value.origin, "this label is on the NodePool object, not on its nodes")
            .with_help("move the label to the NodePool's `spec.template.metadata.labels`"),
        _ => finding.with_help(format!("change the selector, or set a matching `{key}` label on a node pool")),
    }
}

fn build_untolerated_taint_finding(
    workload: &Workload,
    pool: &Pool,
    taint: &Taint,
    path_condition: &mut PathCondition,
) -> FindingBuilder {
    let (taint_text, pool_name) = (taint.to_display_text(), &pool.resource.display_name);
    let mut finding = FindingBuilder::new(format!(
        "{} is unschedulable: it selects {pool_name}, but does not tolerate the taint `{taint_text}`",
        workload.resource.display_name
    ));
    let closest_mismatch = workload
        .tolerations
        .iter()
        .filter(|toleration| toleration.is_present.origin.span.is_user_code())
        .filter_map(|toleration| diagnose_toleration(toleration, taint, path_condition))
        .min_by_key(|mismatch| mismatch.has_different_key);
    if let Some(mismatch) = closest_mismatch {
        finding = finding
            .add_primary_label(mismatch.field_origin, mismatch.explanation)
            .add_related_location(&mismatch.toleration.is_present.origin);
    }
    if let Some(requirement) = workload.iter_requirements().next() {
        finding = finding.add_primary_label(requirement.get_origin(), format!("selects {pool_name}"));
    }
    let taint_label = if taint.is_automatic {
        format!("{} adds the taint because of this setting", pool.cloud.service_name)
    } else {
        "the untolerated taint".into()
    };
    finding
        .add_secondary_label(taint.get_origin(), taint_label)
        .add_related_location(&taint.value.origin)
        .add_related_location(&taint.effect.origin)
        .with_help(format!("add a toleration for `{taint_text}`, or select another node pool"))
        .with_fingerprint_key(taint_text)
}

/// Returns the field that prevents `toleration` from matching `taint`, or `None` if the two appear unrelated.
fn diagnose_toleration<'m>(
    toleration: &'m Toleration,
    taint: &Taint,
    path_condition: &mut PathCondition,
) -> Option<MismatchedToleration<'m>> {
    let matches = match_toleration_fields(toleration, taint, path_condition);
    let [has_different_key, has_different_value, has_different_effect] =
        [matches.key, matches.value, matches.effect].map(|is_match| is_match == Ok(false));
    let (field, explanation) = if has_different_key {
        if has_different_effect || has_different_value || !toleration.value.is_provably_equal(&taint.value) {
            return None;
        }
        (&toleration.key, "does not match the taint's key")
    } else if has_different_value && toleration.value.as_known().is_some_and(Str::is_empty) {
        (&toleration.key, "without a `value` or the operator `Exists`, this matches only an empty taint value")
    } else if has_different_value {
        (&toleration.value, "does not match the taint's value")
    } else if has_different_effect {
        (&toleration.effect, "does not match the taint's effect, as Kubernetes spells it")
    } else {
        return None;
    };
    Some(MismatchedToleration { toleration, has_different_key, field_origin: &field.origin, explanation })
}
