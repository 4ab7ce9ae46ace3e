//! `pools-unchecked`: code that declares node pools or sets their node counts and was not evaluated. A [`CoverageGap`]
//! describes one such piece of code.

use crate::diagnostics::Finding;
use crate::model::CoverageGap;
use crate::rules::prelude::*;
use crate::source::Span;
use crate::value::Origin;

pub(super) const RULE: Rule = Rule::new(RuleId::PoolsUnchecked, check_coverage_gaps);

fn check_coverage_gaps(cx: &mut RuleContext) {
    for coverage_gap in &cx.model.coverage_gaps {
        cx.report_finding(
            &coverage_gap.resource,
            build_coverage_gap_finding(coverage_gap, cx.policy.first_block_header_span),
        );
    }
}

/// Returns the finding for `coverage_gap`, for a caller that records the finding itself. It is an error if
/// `policy_span`, the location of a policy that could not be checked, is set.
pub(crate) fn build_pools_unchecked_finding(coverage_gap: &CoverageGap, policy_span: Option<Span>) -> Finding {
    build_coverage_gap_finding(coverage_gap, policy_span).into_finding(&RULE.id, &coverage_gap.resource)
}

fn build_coverage_gap_finding(coverage_gap: &CoverageGap, policy_span: Option<Span>) -> FindingBuilder {
    let finding = FindingBuilder::new(&coverage_gap.message)
        .add_primary_label(&Origin::from_span(coverage_gap.span), coverage_gap.label);
    let finding = finding.with_fingerprint_key(coverage_gap.fingerprint_key.clone()).with_help(&coverage_gap.help);
    match policy_span {
        Some(span) => finding.add_policy_label(span, "this policy is not checked for those node pools"),
        None => finding,
    }
}
