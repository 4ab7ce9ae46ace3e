//! `dynamic-iterator-unused`: a `dynamic` block that reads `each` instead of its own iterator.

use super::report_diagnostics;
use crate::rules::prelude::*;
use crate::value::EvalDiagnosticKind;

pub(super) const RULE: Rule = Rule::new(RuleId::DynamicIteratorUnused, check_unused_iterators);

fn check_unused_iterators(cx: &mut RuleContext) {
    report_diagnostics(cx, EvalDiagnosticKind::UnusedIterator, "this block iterates", |mut finding, diagnostic| {
        // For this kind of diagnostic, `operands` holds the origin of the first reference to `each`.
        for origin in &diagnostic.operands {
            finding =
                finding.add_secondary_label(origin, "`each` refers to the resource's `for_each`, not the block's");
        }
        finding.with_help("refer to the element through the iterator of the `dynamic` block")
    });
}
