//! `invalid-expression`: an expression that Terraform would fail to evaluate.

use super::report_diagnostics;
use crate::rules::prelude::*;
use crate::value::EvalDiagnosticKind;

pub(super) const RULE: Rule = Rule::new(RuleId::InvalidExpression, check_invalid_expressions);

fn check_invalid_expressions(cx: &mut RuleContext) {
    report_diagnostics(
        cx,
        EvalDiagnosticKind::InvalidExpression,
        "this expression fails",
        |mut finding, diagnostic| {
            for operand in diagnostic.operands.iter().filter(|operand| !diagnostic.span.contains(operand.span)) {
                finding = finding.add_secondary_label(operand, "it fails with this value");
            }
            finding.with_help("fix the expression or the value; `terraform plan` fails here")
        },
    );
}
