//! The results of rules, as plain data.

use std::sync::Arc;

use super::FixSuggestion;
use crate::descriptors::{RuleFlags, RuleId, Severity};
use crate::model::ResourceInfo;
use crate::source::{Span, Str};
use crate::value::UnknownReason;

/// One problem that a rule found in one root instance, which is a root module in one environment.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: RuleId,
    /// The id of the violated constraint, or `rule` if the finding has none.
    pub check_id: Str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    /// The source text that the user should edit.
    pub primary: SpanLabel,
    pub related: Vec<SpanLabel>,
    /// The offending values and the references on their dataflow paths. An ignore comment applies at any of them.
    pub suppression_spans: Vec<Span>,
    pub resource: Arc<ResourceInfo>,
    /// The address in the fingerprint: that of `resource`, or both addresses if the finding is about a pair.
    pub fingerprint_address: Str,
    /// The offending value, which distinguishes the findings of one resource in the fingerprint. It is never sensitive.
    pub fingerprint_key: Str,
    /// How bad the violation is, where a larger number is worse. A baseline entry accepts no larger size than the
    /// one that it recorded.
    pub violation_size: Option<i64>,
    /// The definitions, in the user's code, of the values that the finding depends on.
    pub value_spans: Vec<Span>,
    /// Whether the finding violates a block of the policy.
    pub is_policy_violation: bool,
    /// Whether it stays a note regardless of the severity that a `rule` block configures.
    pub is_always_note: bool,
    pub fix_suggestion: Option<FixSuggestion>,
}

impl Finding {
    /// Returns the id of the violated constraint, or `None` if the check id is just the rule name.
    pub fn get_constraint_id(&self) -> Option<&str> {
        if self.check_id == self.rule.as_str() { None } else { Some(&self.check_id) }
    }

    /// Returns `true` if the finding says that some code or policy went unchecked.
    pub fn is_coverage_finding(&self) -> bool {
        self.rule.has_flag(RuleFlags::COVERAGE)
    }
}

/// A source location of a finding, with its annotation.
#[derive(Clone, Debug)]
pub struct SpanLabel {
    pub span: Span,
    pub text: Str,
    /// Whether the label is drawn in the source snippet. Other labels are only listed as related locations.
    pub is_shown_in_snippet: bool,
}

/// A check that depends on an unknown value.
#[derive(Clone, Debug)]
pub struct UndecidedCheck {
    pub rule: RuleId,
    pub resource: Arc<ResourceInfo>,
    pub reason: UnknownReason,
}
