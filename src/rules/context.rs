//! [`RuleContext`], through which a rule reads the model of one root instance and records its results.
//!
//! A root instance is a root module in one environment, and a root-scoped rule runs once for each. A check is undecided
//! if its result depends on an unknown value.
//!
//! Findings about the same problem of a resource share a deduplication key, such as `"name"`. After the first finding
//! with a key is reported, a later finding with that key is dropped (superseded) unless it is more severe.
//!
//! A path is one combination of true and false for the unknown conditions that a check reads.

use std::sync::Arc;

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::path_condition::PathCondition;
use super::policy::UndecidedPolicyCheck;
use crate::config::{Policy, PolicyEvaluator, PolicyScope};
use crate::descriptors::{RuleFlags, RuleId, Severity};
use crate::diagnostics::{Finding, FindingBuilder, UndecidedCheck};
use crate::model::{DecisionResult, Model, Pool, ResourceInfo, ResourceInfoId, Symbolic, Undecided};
use crate::rules::constraints::ConstraintViolation;
use crate::source::{SourceMap, Span, Str};
use crate::value::{UnknownKind, UnknownReason};

/// The findings and undecided checks of one root instance.
#[derive(Clone, Default)]
pub(crate) struct RuleResults {
    pub findings: Vec<Finding>,
    pub undecided_checks: Vec<UndecidedCheck>,
}

/// The inputs of the root-scoped rules. The model and the policy are those of `policy_evaluator`.
pub(crate) struct RuleInputs<'m> {
    pub policy_evaluator: &'m PolicyEvaluator<'m>,
    pub sources: &'m SourceMap,
    /// The result of the constraint pass.
    pub violations: &'m [ConstraintViolation],
    pub today: Date,
    pub filter: &'m dyn FindingFilter,
}

/// Decides which findings a run reports, from its options, its config and the ignore comments.
pub(crate) trait FindingFilter {
    /// Returns `true` if `rule` is enabled, even if `--select` leaves it out of the report.
    fn is_rule_enabled(&self, rule: &RuleId) -> bool;

    /// Returns `true` if the run reports the findings of `check`, which belongs to `rule`.
    fn is_check_reported(&self, rule: &RuleId, check: &str) -> bool;

    /// Returns the configured severity of `finding`, or `None` if it is disabled, unselected, suppressed or baselined.
    fn get_reported_severity(&self, finding: &Finding) -> Option<Severity>;

    /// Returns `true` if a reported finding of `severity` fails the run.
    fn is_failing_severity(&self, severity: Severity) -> bool;

    /// Returns `true` if `finding` is reported and fails the run.
    fn fails_run(&self, finding: &Finding) -> bool {
        self.get_reported_severity(finding).is_some_and(|severity| self.is_failing_severity(severity))
    }
}

/// The model and policy that a rule reads, and the results that the rules have recorded so far.
pub(crate) struct RuleContext<'m> {
    pub model: &'m Model,
    pub policy: &'m Policy,
    pub policy_evaluator: &'m PolicyEvaluator<'m>,
    /// The node pools of each cluster, from [`Model::group_pools_by_cluster`].
    pub pools_grouped_by_cluster: &'m [Vec<&'m Pool>],
    pub today: Date,
    pub(super) inputs: &'m RuleInputs<'m>,
    /// The rule that is running.
    pub(super) rule: RuleId,
    pub(super) results: RuleResults,
    /// The policy checks that depend on unknown values. `policy-undecided` reports them.
    pub(super) undecided_policy_checks: Vec<UndecidedPolicyCheck>,
    /// The highest severity that has been reported for each resource and deduplication key.
    reported_severities: FxHashMap<(ResourceInfoId, Str), Severity>,
    /// The current rule's findings that have a deduplication key, by resource, key, check id, fingerprint key and span.
    recorded_findings: FxHashSet<(ResourceInfoId, Str, Str, Str, Span)>,
    recorded_undecided_checks: FxHashSet<(ResourceInfoId, UnknownReason)>,
}

impl<'m> RuleContext<'m> {
    /// Returns an empty context for the model of `inputs`, whose node pools are grouped by cluster in
    /// `pools_grouped_by_cluster`.
    pub(super) fn new(inputs: &'m RuleInputs<'m>, pools_grouped_by_cluster: &'m [Vec<&'m Pool>]) -> Self {
        let policy_evaluator = inputs.policy_evaluator;
        Self {
            model: policy_evaluator.model,
            policy: policy_evaluator.policy,
            policy_evaluator,
            pools_grouped_by_cluster,
            today: inputs.today,
            inputs,
            // `run_rule` replaces this before any check runs.
            rule: RuleId::SyntaxError,
            results: RuleResults::default(),
            undecided_policy_checks: Vec::new(),
            reported_severities: FxHashMap::default(),
            recorded_findings: FxHashSet::default(),
            recorded_undecided_checks: FxHashSet::default(),
        }
    }

    /// Calls `check`, and attributes the results that it records to `rule`.
    pub(super) fn run_rule(&mut self, rule: RuleId, check: impl FnOnce(&mut Self)) {
        self.rule = rule;
        self.recorded_findings.clear();
        self.recorded_undecided_checks.clear();
        check(self);
    }

    /// Runs `check` on `pool` if the policy block `scope` applies to it and no error with `dedup_key` is reported yet.
    pub(crate) fn run_policy_check(
        &mut self,
        pool: &'m Pool,
        scope: &PolicyScope,
        dedup_key: &str,
        check: impl Fn(&mut PathCondition) -> DecisionResult<Option<FindingBuilder>>,
    ) {
        let is_applicable = self.policy_evaluator.applies_to_pool(scope, pool);
        if is_applicable.as_known() != Some(&false) && !self.is_superseded(&pool.resource, dedup_key, Severity::Error) {
            let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
                path_condition.assume_true(&pool.resource.exists)?;
                if *path_condition.require_known(&is_applicable)? { check(path_condition) } else { Ok(None) }
            });
            let result = result.map(|finding| finding.map(|builder| builder.with_dedup_key(dedup_key)));
            self.record_policy_result(&pool.resource, scope.header_span, result);
        }
    }

    /// Records the `result` of checking `resource` against the policy setting at `policy_span`.
    ///
    /// An undecided result is reported later as `policy-undecided`.
    pub(crate) fn record_policy_result(
        &mut self,
        resource: &Arc<ResourceInfo>,
        policy_span: Span,
        result: DecisionResult<Option<FindingBuilder>>,
    ) {
        match result {
            Ok(finding) => self.record_result(resource, Ok(finding)),
            Err(reason) => self.undecided_policy_checks.push(UndecidedPolicyCheck {
                resource: Arc::clone(resource),
                rule: self.rule.clone(),
                policy_span,
                reason,
            }),
        }
    }

    /// Returns `true` if an earlier finding for `resource` and `dedup_key` makes a later one of `severity` redundant.
    ///
    /// Only a reported finding supersedes another, and only if it is at least as severe.
    pub(crate) fn is_superseded(&self, resource: &Arc<ResourceInfo>, dedup_key: &str, severity: Severity) -> bool {
        let earlier_severity = self.reported_severities.get(&(resource.id, dedup_key.into()));
        earlier_severity.is_some_and(|&earlier_severity| earlier_severity >= severity)
    }

    /// Returns `true` if any reported finding so far can supersede a later one.
    pub(crate) fn has_superseding_findings(&self) -> bool {
        !self.reported_severities.is_empty()
    }

    /// Runs `check` on every path on which `resource` exists. The result is a finding only if it fails on all of them.
    pub(crate) fn run_check(
        &mut self,
        resource: &Arc<ResourceInfo>,
        check: impl Fn(&mut PathCondition) -> DecisionResult<Option<FindingBuilder>>,
    ) {
        let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
            path_condition.assume_true(&resource.exists).and_then(|()| check(path_condition))
        });
        self.record_result(resource, result);
    }

    /// Runs `check` on each branch of `symbolic` separately, so that one invalid branch is enough for a finding.
    pub(crate) fn check_each_conditional_branch<T>(
        &mut self,
        resource: &Arc<ResourceInfo>,
        symbolic: &Symbolic<T>,
        check: impl Fn(&Symbolic<T>, &mut PathCondition) -> DecisionResult<Option<FindingBuilder>>,
    ) {
        // In two cases one invalid branch is not enough, and `run_check` requires a failure on every path. First, if
        // `resource.exists` is unknown, the resource may be absent whenever the invalid branch is selected. Second, the
        // condition of `symbolic` may be unknown only because of a syntax or evaluation error.
        if resource.exists.as_known().is_none() || symbolic.get_error_reason().is_some() {
            return self
                .run_check(resource, |path_condition| check(path_condition.select_branch(symbolic), path_condition));
        }
        for (assumptions, branch) in symbolic.collect_branches_with_conditions() {
            let result = PathCondition::explore_paths(assumptions, &|path_condition| check(branch, path_condition));
            self.record_result(resource, result);
        }
    }

    /// [`Self::is_superseded`] for a finding with the current rule's default severity.
    pub(crate) fn is_already_reported(&self, resource: &Arc<ResourceInfo>, dedup_key: &str) -> bool {
        self.is_superseded(resource, dedup_key, self.rule.get_default_severity().unwrap_or(Severity::Warning))
    }

    /// Records the `result` of a check of `resource` for the current rule.
    pub(crate) fn record_result(
        &mut self,
        resource: &Arc<ResourceInfo>,
        result: DecisionResult<Option<FindingBuilder>>,
    ) {
        match result {
            Ok(None) | Err(Undecided::NotApplicable) => {}
            Err(Undecided::Unknown(reason)) => self.record_undecided(resource, reason),
            // A `FORMAT` rule validates the format of a value. If the invalid value is a variable's empty default, CI
            // may override it, so the check is undecided.
            Ok(Some(builder)) if self.rule.has_flag(RuleFlags::FORMAT) && builder.depends_on_empty_default() => {
                self.record_undecided(
                    resource,
                    UnknownReason::new(UnknownKind::EmptyDefault, "a value that would be invalid"),
                );
            }
            // If an error in the code makes the existence of `resource` unknown, the check is undecided. A `CODE` rule
            // checks the Terraform code itself, so its finding is kept.
            Ok(Some(_))
                if !self.rule.has_flag(RuleFlags::CODE)
                    && let Some(reason) = resource.exists.get_error_reason() =>
            {
                self.record_undecided(resource, reason.clone());
            }
            Ok(Some(builder)) => self.record_finding(resource, builder),
        }
    }

    /// Adds the finding of `builder`, unless an earlier finding supersedes it.
    fn record_finding(&mut self, resource: &Arc<ResourceInfo>, mut builder: FindingBuilder) {
        let dedup_key = builder.dedup_key.take();
        let finding = builder.into_finding(&self.rule, resource);
        if let Some(dedup_key) = dedup_key {
            let reported_severity = self.inputs.filter.get_reported_severity(&finding);
            let identity = (
                resource.id,
                dedup_key.clone(),
                finding.check_id.clone(),
                finding.fingerprint_key.clone(),
                finding.primary.span,
            );
            // `is_superseded` considers only reported findings. For a disabled or suppressed finding, whose
            // `reported_severity` is `None`, `recorded_findings` detects exact duplicates instead.
            let is_duplicate = !self.recorded_findings.insert(identity) && reported_severity.is_none();
            if is_duplicate || self.is_superseded(resource, &dedup_key, reported_severity.unwrap_or(finding.severity)) {
                return;
            }
            if let Some(severity) = reported_severity {
                self.reported_severities.insert((resource.id, dedup_key), severity);
            }
        }
        self.results.findings.push(finding);
    }

    /// Records an unconditional finding about `resource`.
    pub(crate) fn report_finding(&mut self, resource: &Arc<ResourceInfo>, builder: FindingBuilder) {
        self.record_result(resource, Ok(Some(builder)));
    }

    fn record_undecided(&mut self, resource: &Arc<ResourceInfo>, reason: UnknownReason) {
        if self.recorded_undecided_checks.insert((resource.id, reason.clone())) {
            self.results.undecided_checks.push(UndecidedCheck {
                rule: self.rule.clone(),
                resource: Arc::clone(resource),
                reason,
            });
        }
    }
}
