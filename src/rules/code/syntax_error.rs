//! `syntax-error`: a file that does not parse.

use super::report_diagnostics;
use crate::rules::prelude::*;
use crate::value::EvalDiagnosticKind;

pub(super) const RULE: Rule = Rule::new(RuleId::SyntaxError, check_syntax_errors);

fn check_syntax_errors(cx: &mut RuleContext) {
    report_diagnostics(cx, EvalDiagnosticKind::Syntax, "parsing fails here", |finding, _| {
        finding.with_help("fix the syntax; until then, the blocks that do not parse are not checked")
    });
    report_diagnostics(cx, EvalDiagnosticKind::UnsupportedSyntax, "not HCL 2", |finding, _| {
        finding
            .with_severity(Severity::Note)
            .with_help("the file declares no node pool; values in its unparsed blocks are unknown")
    });
}
