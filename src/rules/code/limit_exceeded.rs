//! `limit-exceeded`: code that exceeds an evaluation limit, and is therefore not checked.

use super::report_diagnostics;
use crate::rules::prelude::*;
use crate::value::EvalDiagnosticKind;

pub(super) const RULE: Rule = Rule::new(RuleId::LimitExceeded, check_exceeded_limits);

fn check_exceeded_limits(cx: &mut RuleContext) {
    report_diagnostics(cx, EvalDiagnosticKind::LimitExceeded, "not checked", |finding, _| {
        finding.with_help("reduce its size or complexity; code that exceeds a limit is not checked")
    });
}
