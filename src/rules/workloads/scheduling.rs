//! Decides whether the Kubernetes scheduler can place the pods of one workload on the nodes of one pool.

use ecow::eco_format;

use crate::model::{
    EffectFormat, Label, LabelRequirement, NodeSelectorTerm, SelectorOperator, Taint, Toleration, Workload,
    find_definite_match, is_managed_label, is_startup_taint,
};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Str;
use crate::value::{Marks, UnknownKind, UnknownReason};

/// A definite reason why a workload cannot be scheduled on a node pool.
pub(super) enum SchedulingFailure<'m> {
    UnmetRequirement(UnmetRequirement<'m>),
    /// A required node affinity term without expressions, which matches no node.
    EmptyTerm(&'m NodeSelectorTerm),
    UntoleratedTaint(&'m Taint),
}

/// A requirement of a workload that the nodes of a pool do not satisfy.
pub(super) struct UnmetRequirement<'m> {
    pub requirement: &'m LabelRequirement,
    /// The values that the pool's own `In` requirement allows for the key, if it has one.
    pub allowed_values: Vec<&'m Symbolic<Option<Str>>>,
    /// The pool's label with the key, if it has one.
    pub label: Option<&'m Label>,
}

/// The result for one workload and one pool. The workload is schedulable if both fields are empty.
#[derive(Default)]
pub(super) struct SchedulingResult<'m> {
    pub failures: Vec<SchedulingFailure<'m>>,
    /// The reason of the first undecided requirement or taint.
    pub undecided_reason: Option<Undecided>,
}

/// Whether each field of a toleration matches a taint.
pub(super) struct TolerationMatch {
    pub key: DecisionResult<bool>,
    pub value: DecisionResult<bool>,
    pub effect: DecisionResult<bool>,
}

/// The operator and the values of a [`LabelRequirement`] on one path.
struct ResolvedRequirement<'m> {
    operator: SelectorOperator,
    values: Vec<&'m Symbolic<Option<Str>>>,
}

impl<'m> SchedulingResult<'m> {
    /// Checks the node selector, node affinity and tolerations of `workload` against `pool` under `path_condition`.
    ///
    /// If `workload` selects a label that `pool` does not declare, under a domain such as `node.kubernetes.io`, the
    /// result is undecided, because the cloud or an add-on may set that label. This does not apply to the keys in
    /// `user_label_keys`, which only the cluster's pools are assumed to set.
    pub(crate) fn from_workload(
        workload: &'m Workload,
        pool: &'m Pool,
        user_label_keys: &[&str],
        path_condition: &mut PathCondition,
    ) -> Self {
        let mut result = Self::from_requirements(&workload.node_selector, pool, user_label_keys, path_condition);
        // One matching affinity term is enough, so only the term with the fewest failures is added to `result`.
        let best_term_result = workload
            .affinity_terms
            .iter()
            .filter_map(|term| Self::from_term(term, pool, user_label_keys, path_condition))
            .min_by_key(|term_result| (term_result.failures.len(), term_result.undecided_reason.is_some()));
        if let Some(term_result) = best_term_result {
            result.failures.extend(term_result.failures);
            result.undecided_reason = result.undecided_reason.or(term_result.undecided_reason);
        }
        for taint in &pool.taints {
            let is_blocked = is_blocked_by_taint(workload, taint, path_condition);
            result.record_result(
                is_blocked.map(|is_blocked| is_blocked.then_some(SchedulingFailure::UntoleratedTaint(taint))),
            );
        }
        result
    }

    fn from_requirements(
        requirements: &'m [LabelRequirement],
        pool: &'m Pool,
        user_label_keys: &[&str],
        path_condition: &mut PathCondition,
    ) -> Self {
        let mut result = Self::default();
        for requirement in requirements {
            result.record_result(check_requirement(requirement, pool, user_label_keys, path_condition));
        }
        result
    }

    /// Checks the affinity `term` against `pool`. Returns `None` if the term is absent under `path_condition`.
    fn from_term(
        term: &'m NodeSelectorTerm,
        pool: &'m Pool,
        user_label_keys: &[&str],
        path_condition: &mut PathCondition,
    ) -> Option<Self> {
        match path_condition.require_known(&term.is_present) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(reason) => return Some(Self { failures: Vec::new(), undecided_reason: Some(reason) }),
        }
        if term.requirements.iter().all(|requirement| is_definitely_absent(&requirement.is_present, path_condition)) {
            return Some(Self { failures: vec![SchedulingFailure::EmptyTerm(term)], undecided_reason: None });
        }
        Some(Self::from_requirements(&term.requirements, pool, user_label_keys, path_condition))
    }

    fn record_result(&mut self, result: DecisionResult<Option<SchedulingFailure<'m>>>) {
        match result {
            Ok(None) => {}
            Ok(Some(failure)) => self.failures.push(failure),
            Err(reason) => _ = self.undecided_reason.get_or_insert(reason),
        }
    }
}

impl<'m> ResolvedRequirement<'m> {
    fn from_requirement(requirement: &'m LabelRequirement, path_condition: &mut PathCondition) -> DecisionResult<Self> {
        let values = requirement
            .values
            .iter()
            .map(|value| path_condition.select_branch(value))
            .filter(|value| value.as_known() != Some(&None))
            .collect();
        Ok(Self { values, operator: *path_condition.require_known(&requirement.operator)? })
    }

    /// Returns whether a node with `label_value` satisfies the requirement. `None` means that the label is absent.
    fn matches_label(&self, label_value: Option<&Symbolic<Option<Str>>>) -> DecisionResult<bool> {
        let Some(label_value) = label_value else { return Ok(self.operator.matches_label(&[], None)) };
        match self.operator {
            SelectorOperator::Exists => Ok(true),
            SelectorOperator::DoesNotExist => Ok(false),
            SelectorOperator::In | SelectorOperator::NotIn => {
                let equal_value = find_definite_match(&self.values, |value| {
                    is_equal(&value.unwrap_or(Str::new()), &label_value.unwrap_or(Str::new()))
                })?;
                Ok(equal_value.is_some() == (self.operator == SelectorOperator::In))
            }
            SelectorOperator::Gt | SelectorOperator::Lt | SelectorOperator::Gte | SelectorOperator::Lte => {
                let bound = match self.values.first() {
                    Some(value) => value.require_known()?.as_deref(),
                    None => None,
                };
                Ok(self.operator.matches_label(bound.as_slice(), label_value.require_known()?.as_deref()))
            }
        }
    }
}

/// Returns `true` if `is_present` is known to be false under `path_condition`.
pub(super) fn is_definitely_absent(is_present: &Symbolic<bool>, path_condition: &mut PathCondition) -> bool {
    path_condition.select_branch(is_present).as_known() == Some(&false)
}

/// Returns whether `left` equals `right`. An unknown equals itself. A partially known string, such as `"gpu-${var.x}"`,
/// differs from a known string that it cannot produce, such as `"cpu"`.
fn is_equal(left: &Symbolic<Str>, right: &Symbolic<Str>) -> DecisionResult<bool> {
    if left.is_provably_equal(right) {
        return Ok(true);
    }
    match (left.as_unknown().zip(right.as_known()), right.as_unknown().zip(left.as_known())) {
        (Some((unknown, text)), _) | (_, Some((unknown, text))) if !unknown.may_equal_string(text) => Ok(false),
        _ => Ok(left.require_known()? == right.require_known()?),
    }
}

/// Returns a failure if no node of `pool` can satisfy `requirement`.
fn check_requirement<'m>(
    requirement: &'m LabelRequirement,
    pool: &'m Pool,
    user_label_keys: &[&str],
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<SchedulingFailure<'m>>> {
    if !*path_condition.require_known(&requirement.is_present)? {
        return Ok(None);
    }
    let key = path_condition.require_known(&requirement.key)?;
    let resolved = ResolvedRequirement::from_requirement(requirement, path_condition)?;
    // If a value depends on the empty default of a root module variable, CI may override it, so the check is undecided.
    if resolved.values.iter().any(|value| value.origin.has_any_mark(Marks::EMPTY_DEFAULT)) {
        return Err(Undecided::Unknown(UnknownReason::new(UnknownKind::EmptyDefault, "a node selector")));
    }
    let build_failure = |allowed_values, label| {
        SchedulingFailure::UnmetRequirement(UnmetRequirement { requirement, allowed_values, label })
    };

    let mut requirements = resolve_pool_requirements(pool, key, path_condition)?;
    if !requirements.is_empty() {
        let pool_list = requirements.iter().find(|requirement| requirement.operator == SelectorOperator::In);
        let allowed_values = pool_list.map(|requirement| requirement.values.clone()).unwrap_or_default();
        requirements.push(resolved);
        return Ok(if is_satisfiable(&requirements)? { None } else { Some(build_failure(allowed_values, None)) });
    }

    let label = path_condition.find_label(pool, key)?;
    // A managed label is one that the cloud or an add-on may set on a node although its pool does not declare it.
    if label.is_none() && is_managed_label(key) && !user_label_keys.contains(&key.as_str()) {
        let reason =
            eco_format!("the cloud or an add-on may set the node label `{}`", requirement.key.to_display_text());
        return Err(Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, reason)));
    }
    let label_value = label.map(|label| path_condition.select_branch(&label.value).map(|value| Some(value.clone())));
    Ok(if resolved.matches_label(label_value.as_ref())? { None } else { Some(build_failure(Vec::new(), label)) })
}

/// Returns the requirements that `pool` places on the label `key` of its nodes, as a Karpenter NodePool does.
fn resolve_pool_requirements<'m>(
    pool: &'m Pool,
    key: &Str,
    path_condition: &mut PathCondition,
) -> DecisionResult<Vec<ResolvedRequirement<'m>>> {
    let mut resolved = Vec::new();
    for requirement in &pool.requirements {
        let may_have_key = requirement.key.as_known().is_none_or(|known_key| known_key == key);
        if may_have_key
            && *path_condition.require_known(&requirement.is_present)?
            && path_condition.require_known(&requirement.key)? == key
        {
            resolved.push(ResolvedRequirement::from_requirement(requirement, path_condition)?);
        }
    }
    Ok(resolved)
}

/// Returns whether some value of a label, or its absence, satisfies all of `requirements`.
fn is_satisfiable(requirements: &[ResolvedRequirement]) -> DecisionResult<bool> {
    let satisfies_all = |label_value| {
        Ok(find_definite_match(requirements, |requirement| Ok(!requirement.matches_label(label_value)?))?.is_none())
    };
    // A value that satisfies all `requirements` is in every `In` list, so it suffices to try the values of one list. A
    // list without unknowns is the most likely to be decidable.
    let candidate_list = requirements
        .iter()
        .filter(|requirement| requirement.operator == SelectorOperator::In)
        .min_by_key(|requirement| requirement.values.iter().any(|value| value.as_known().is_none()));
    if let Some(list) = candidate_list {
        Ok(find_definite_match(&list.values, |value| satisfies_all(Some(*value)))?.is_some())
    } else if requirements.iter().any(|requirement| requirement.operator == SelectorOperator::DoesNotExist) {
        satisfies_all(None)
    } else {
        Ok(true)
    }
}

/// Returns whether `taint` is a permanent `NoSchedule` or `NoExecute` taint that `workload` does not tolerate.
fn is_blocked_by_taint(workload: &Workload, taint: &Taint, path_condition: &mut PathCondition) -> DecisionResult<bool> {
    let is_temporary = path_condition.require_known(&taint.key).map(|key| is_startup_taint(key));
    if is_temporary == Ok(true) || is_definitely_absent(&taint.is_present, path_condition) {
        return Ok(false);
    }
    let toleration =
        find_definite_match(&workload.tolerations, |toleration| is_tolerated_by(toleration, taint, path_condition));
    if matches!(toleration, Ok(Some(_))) {
        return Ok(false);
    }
    taint.require_valid()?;
    let blocks_scheduling =
        path_condition.require_known(&taint.effect)?.is_some_and(|effect| effect.blocks_scheduling());
    Ok(blocks_scheduling
        && toleration?.is_none()
        && *path_condition.require_known(&taint.is_present)?
        && !is_temporary?)
}

/// Compares the key, value and effect of `toleration` with those of `taint` under `path_condition`.
pub(super) fn match_toleration_fields(
    toleration: &Toleration,
    taint: &Taint,
    path_condition: &mut PathCondition,
) -> TolerationMatch {
    // A toleration always uses the Kubernetes spelling of an effect.
    let taint_effect = path_condition
        .select_branch(&taint.effect)
        .map(|effect| effect.map_or("", |effect| effect.as_str(EffectFormat::Kubernetes)).into());
    let taint_key = path_condition.select_branch(&taint.key);
    let key = matches_optional_field(path_condition.select_branch(&toleration.key), taint_key);
    let effect = matches_optional_field(path_condition.select_branch(&toleration.effect), &taint_effect);
    let is_same_value =
        is_equal(path_condition.select_branch(&toleration.value), path_condition.select_branch(&taint.value));
    let value = path_condition.require_known(&toleration.operator).and_then(|operator| match operator.as_str() {
        "Exists" => Ok(true),
        "" | "Equal" => is_same_value,
        _ => Err(Undecided::Unknown(UnknownReason::new(
            UnknownKind::NotModeled,
            "a toleration's `operator` is neither `Equal` nor `Exists`",
        ))),
    });
    TolerationMatch { key, value, effect }
}

/// Returns whether a toleration's key or effect matches that of a taint. An empty `toleration_field` matches any.
fn matches_optional_field(toleration_field: &Symbolic<Str>, taint_field: &Symbolic<Str>) -> DecisionResult<bool> {
    if toleration_field.as_known().is_some_and(Str::is_empty) {
        Ok(true)
    } else {
        is_equal(toleration_field, taint_field)
    }
}

fn is_tolerated_by(toleration: &Toleration, taint: &Taint, path_condition: &mut PathCondition) -> DecisionResult<bool> {
    let TolerationMatch { key, value, effect } = match_toleration_fields(toleration, taint, path_condition);
    let conditions = [path_condition.require_known(&toleration.is_present).copied(), key, value, effect];
    // One false condition decides the result, even if another is undecided.
    Ok(find_definite_match(&conditions, |condition| Ok(!condition.clone()?))?.is_none())
}
