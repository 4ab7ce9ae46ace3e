//! `duplicate-key`: an object literal that defines one key twice.

use super::report_diagnostics;
use crate::rules::prelude::*;
use crate::value::EvalDiagnosticKind;

pub(super) const RULE: Rule = Rule::new(RuleId::DuplicateKey, check_duplicate_keys);

fn check_duplicate_keys(cx: &mut RuleContext) {
    report_diagnostics(cx, EvalDiagnosticKind::DuplicateKey, "this value is used", |mut finding, diagnostic| {
        // For this kind of diagnostic, `operands` are the origins of the overwritten values.
        for origin in &diagnostic.operands {
            finding = finding.add_secondary_label(origin, "this value is overwritten");
        }
        finding.with_help("rename or remove one of the keys")
    });
}
