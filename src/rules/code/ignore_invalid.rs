//! `ignore-invalid`: an ignore comment that is malformed, expired or unused.

use crate::config::Suppression;
use crate::diagnostics::Finding;
use crate::model::ResourceInfo;
use crate::rules::prelude::*;

/// The check function is empty, because an ignore comment is unused only if it matches no finding of any root module.
/// The code that merges the findings of all root modules calls `build_invalid_suppression_finding` instead.
pub(super) const RULE: Rule = Rule::new(RuleId::IgnoreInvalid, |_| {});

/// Returns the finding for `comment`: its syntax error if it has one, and otherwise that it matches no finding.
pub(crate) fn build_invalid_suppression_finding(comment: &Suppression) -> Finding {
    let (message, help) = match &comment.error {
        Some((message, help)) => (message.as_str(), help.as_str()),
        None => ("matches no finding", "remove it, or move it to the value, the node pool or the module call"),
    };
    let finding = FindingBuilder::new(format!("this ignore comment {message}"))
        .with_fingerprint_key(comment.rules.join(","))
        .with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(comment.comment_span, "this comment suppresses nothing"))
}
