//! Distinguishes an unused ignore comment from one that may apply to unchecked code or to an undecided check, which is
//! a check whose result depends on an unknown value.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::SuppressionIndex;
use crate::analysis::RootInstanceResult;
use crate::config::Suppression;
use crate::descriptors::RuleId;
use crate::model::ResourceInfo;
use crate::rules;
use crate::source::{Span, Str};

/// A finding of one of these rules means that some code was not checked.
const UNCHECKED_CODE_RULES: [RuleId; 4] =
    [RuleId::PoolsUnchecked, RuleId::SyntaxError, RuleId::LimitExceeded, RuleId::ModuleUnresolved];

/// The undecided checks of an analysis, by rule and by the ignore comments on their resources.
pub(in crate::analysis) struct UndecidedCheckIndex<'c> {
    /// The ignore comments on any node pool.
    pool_comment_spans: FxHashSet<Span>,
    /// The ignore comments on a resource that has an undecided check or unchecked code.
    undecided_comment_spans: FxHashSet<Span>,
    undecided_rules: FxHashSet<&'c RuleId>,
    has_unchecked_code: bool,
}

impl<'c> UndecidedCheckIndex<'c> {
    /// Indexes the undecided checks in `results` against the ignore comments in `suppressions`.
    pub(crate) fn from_results(results: &'c [RootInstanceResult], suppressions: &SuppressionIndex) -> Self {
        let iter_undecided_checks = || results.iter().flat_map(|result| &result.rule_results.undecided_checks);
        let findings = results.iter().flat_map(|result| &result.rule_results.findings);
        let unchecked_resources: Vec<_> = findings
            .filter(|finding| UNCHECKED_CODE_RULES.contains(&finding.rule))
            .map(|finding| &finding.resource)
            .collect();
        let iter_comment_spans =
            |resource: &'c Arc<ResourceInfo>| suppressions.iter_comment_spans_at_resource(resource);
        Self {
            pool_comment_spans: results
                .iter()
                .flat_map(|result| &result.pool_resources)
                .flat_map(iter_comment_spans)
                .collect(),
            has_unchecked_code: !unchecked_resources.is_empty(),
            undecided_comment_spans: iter_undecided_checks()
                .map(|check| &check.resource)
                .chain(unchecked_resources)
                .flat_map(iter_comment_spans)
                .collect(),
            undecided_rules: iter_undecided_checks().map(|check| &check.rule).collect(),
        }
    }

    /// Returns `true` if `suppression` might match a finding if all values were known and all code were checked.
    ///
    /// An ignore comment that is not on a node pool, such as one on a variable, may apply to any node pool.
    pub(crate) fn may_match_undecided_check(&self, suppression: &Suppression) -> bool {
        let is_rule_undecided = |name: &Str| {
            let rule = rules::find_constraint(name)
                .map_or_else(|| RuleId::from_name(name), |constraint| constraint.rule.clone());
            self.undecided_rules.contains(&rule)
        };
        let may_match_anywhere = || self.has_unchecked_code || suppression.rules.iter().any(is_rule_undecided);
        self.undecided_comment_spans.contains(&suppression.comment_span)
            || (!self.pool_comment_spans.contains(&suppression.comment_span) && may_match_anywhere())
    }
}
