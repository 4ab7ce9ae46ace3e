//! Rules about errors in the Terraform code, and about code that poolint could not evaluate.

mod duplicate_key;
mod dynamic_iterator_unused;
mod ignore_invalid;
mod invalid_expression;
mod limit_exceeded;
mod module_input_ignored;
mod module_unresolved;
mod pools_unchecked;
mod syntax_error;

use sha2::{Digest, Sha256};

use super::prelude::*;
use crate::source::{SourceMap, Str};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, Marks, Origin};
use crate::workspace::is_module_file;

pub(crate) use ignore_invalid::build_invalid_suppression_finding;
pub(crate) use pools_unchecked::build_pools_unchecked_finding;

/// The rules of this group, in execution order.
pub(super) const RULES: &[Rule] = &[
    syntax_error::RULE,
    limit_exceeded::RULE,
    invalid_expression::RULE,
    dynamic_iterator_unused::RULE,
    duplicate_key::RULE,
    module_input_ignored::RULE,
    module_unresolved::RULE,
    pools_unchecked::RULE,
    ignore_invalid::RULE,
];

/// Reports each evaluation diagnostic of `kind`, with `label` at its primary location. `add_details` adds the secondary
/// labels and the help text.
fn report_diagnostics(
    cx: &mut RuleContext,
    kind: EvalDiagnosticKind,
    label: &str,
    add_details: impl Fn(FindingBuilder, &EvalDiagnostic) -> FindingBuilder,
) {
    let mut reported_locations = rustc_hash::FxHashSet::default();
    for error in cx.model.code_errors.iter().filter(|error| error.diagnostic.kind == kind) {
        let diagnostic = &error.diagnostic;
        if reported_locations.insert((diagnostic.span, &error.resource.address)) {
            let finding = FindingBuilder::new(diagnostic.message.as_str())
                .add_primary_label(&Origin::from_span(diagnostic.span), label)
                .with_fingerprint_key(compute_diagnostic_key(cx.inputs.sources, diagnostic));
            cx.report_finding(&error.resource, add_details(finding, diagnostic));
        }
    }
}

/// Returns the fingerprint key of `diagnostic`, which does not depend on its message.
///
/// The key is a digest of the failing expression without whitespace. It is the file name if there is no expression, or
/// if a digest could reveal a secret.
fn compute_diagnostic_key(sources: &SourceMap, diagnostic: &EvalDiagnostic) -> Str {
    if !diagnostic.span.is_user_code() {
        return Str::new();
    }
    let file = sources.get(diagnostic.span.file);
    let may_be_secret = !is_module_file(&file.path.to_string_lossy())
        || diagnostic.operands.iter().any(|operand| operand.has_any_mark(Marks::SENSITIVE));
    if may_be_secret
        || matches!(
            diagnostic.kind,
            EvalDiagnosticKind::Syntax
                | EvalDiagnosticKind::UnsupportedSyntax
                | EvalDiagnosticKind::UnreadableVarFile
                | EvalDiagnosticKind::LimitExceeded
        )
    {
        return file.path.file_name().unwrap_or_default().to_string_lossy().into();
    }
    let text = file.bytes.get(diagnostic.span.to_range()).unwrap_or_default();
    let tokens: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    Sha256::digest(tokens).iter().take(4).map(|byte| format!("{byte:02x}")).collect::<String>().into()
}
