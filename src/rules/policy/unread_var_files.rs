//! Reports an encrypted or templated var file once: as `policy-undecided` or as `pools-unchecked`.

use std::sync::Arc;

use super::policy_undecided::{RULE, UNDECIDED_LABEL};
use super::undecided_check::UndecidedPolicyCheck;
use crate::model::CoverageGap;
use crate::rules::build_pools_unchecked_finding;
use crate::rules::prelude::*;
use crate::source::format_relative_path;
use crate::value::{EvalDiagnosticKind, Origin, UnknownKind};
use crate::workspace::find_first_code_offset;

const LABEL: &str = "its values are unknown";
const HELP: &str = "decrypt or render it before the run; or list it in `exclude` in .poolint.hcl, and pass a readable \
    copy with --var-file";

/// Reports the unreadable var files that node pools or the undecided `checks` depend on.
///
/// Returns `true` if a reported file is entirely unreadable: it is encrypted or does not parse. A file that parses, but
/// has template placeholders such as `{{ name }}`, does not affect the return value.
pub(super) fn report_unread_var_files(cx: &mut RuleContext, checks: &[UndecidedPolicyCheck]) -> bool {
    let has_undecided_check = |kind| checks.iter().any(|check| check.to_unknown_reason().kind == kind);
    let has_pools = !cx.model.pools.is_empty() || !cx.model.unresolved_modules.is_empty();
    let is_undecided_reported = cx.inputs.filter.is_check_reported(&RULE.id, RULE.id.as_str());
    let mut has_reported = false;
    for error in
        cx.model.code_errors.iter().filter(|error| error.diagnostic.kind == EvalDiagnosticKind::UnreadableVarFile)
    {
        let diagnostic = &error.diagnostic;
        // `diagnostic.operands` are the origins of the file's template placeholders that node pools depend on. It is
        // empty for a file that is encrypted or does not parse.
        let has_placeholders = !diagnostic.operands.is_empty();
        // If a placeholder makes a policy check undecided, the pool's `policy-undecided` finding names that variable,
        // so the file needs no finding of its own.
        let is_reported_at_pool =
            is_undecided_reported && has_placeholders && has_undecided_check(UnknownKind::VarFilePlaceholder);
        if is_reported_at_pool || !(has_pools || has_undecided_check(UnknownKind::VarFile)) {
            continue;
        }
        has_reported |= !has_placeholders;
        let file = cx.inputs.sources.get(diagnostic.span.file);
        let mut finding = match cx.policy.first_block_header_span {
            Some(policy_span) if is_undecided_reported => {
                let finding = FindingBuilder::new(format!("the policy cannot be decided: {}", diagnostic.message));
                let finding = finding
                    .add_primary_label(&Origin::from_span(diagnostic.span), LABEL)
                    .add_policy_label(policy_span, UNDECIDED_LABEL)
                    .with_help(HELP);
                finding.into_finding(&RULE.id, &error.resource)
            }
            _ if !has_pools => continue,
            policy_span => {
                // A `CoverageGap` is code that was not evaluated. It is reported as `pools-unchecked`.
                let coverage_gap = CoverageGap {
                    resource: Arc::clone(&error.resource),
                    span: diagnostic.span,
                    label: LABEL,
                    fingerprint_key: format_relative_path(&file.path, cx.policy_evaluator.get_root_dir()).into(),
                    message: format!("{}, so the node pools are not checked with its values", diagnostic.message),
                    help: HELP.into(),
                };
                build_pools_unchecked_finding(&coverage_gap, policy_span)
            }
        };
        // The finding points to the start of the file, but an ignore comment there applies to the first line of code
        // below it. Add that line, so that such a comment suppresses the finding.
        let code_offset = find_first_code_offset(&file);
        finding.suppression_spans.push(file.make_span(code_offset..code_offset));
        cx.results.findings.push(finding);
    }
    has_reported
}
