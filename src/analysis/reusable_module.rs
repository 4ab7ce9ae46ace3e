//! Downgrades to notes the findings of a reusable module that depend on variable defaults, which its callers may
//! override.
//!
//! A reusable module has no caller in the project and no sign of being applied directly, such as a backend. It is
//! checked as a root module, with its defaults.

use rustc_hash::FxHashSet;

use crate::descriptors::Severity;
use crate::diagnostics::Finding;
use crate::rules::RuleResults;
use crate::source::Span;
use crate::workspace::{BlockKind, Module};

/// Downgrades to a note each error and warning in `findings` that depends on a value in a `variable` block of `module`.
/// A finding that also occurs with every variable unknown affects every caller, so it is not downgraded.
///
/// A policy violation stays an error: with the variable unknown, the policy would be undecided, which is also an error.
/// `check_with_unknown_inputs` checks the module again with every variable unknown. It is called only if needed.
pub(super) fn downgrade_findings_from_defaults(
    module: &Module,
    findings: &mut [Finding],
    check_with_unknown_inputs: impl FnOnce() -> RuleResults,
) {
    let is_in_variable = |span: &Span| module.iter_blocks(BlockKind::Variable).any(|block| block.span.contains(*span));
    let depends_on_default = |finding: &&mut Finding| {
        finding.severity > Severity::Note
            && !finding.is_coverage_finding()
            && !finding.is_policy_violation
            && finding.value_spans.iter().chain([&finding.primary.span]).any(is_in_variable)
    };
    let candidates: Vec<_> = findings.iter_mut().filter(depends_on_default).collect();
    if candidates.is_empty() {
        return;
    }
    let unconditional_findings = check_with_unknown_inputs().findings;
    let unconditional_keys: FxHashSet<_> =
        unconditional_findings.iter().map(|finding| (&finding.check_id, finding.primary.span)).collect();
    for finding in candidates {
        if !unconditional_keys.contains(&(&finding.check_id, finding.primary.span)) {
            finding.severity = Severity::Note;
            finding.is_always_note = true;
            finding.help = format!("this depends on a variable default, which a caller may override; {}", finding.help);
        }
    }
}
