//! The semantics of Terraform 0.11, for code that also parses as HCL 2.

use super::{EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, TemplatePart};
use crate::value::{ModuleId, Sequence, SequenceKind, Value, ValueKind};
use crate::workspace::LanguageVersion;

impl Evaluator<'_> {
    /// Returns `true` if the module instance `module_id` targets Terraform 0.11 or earlier.
    ///
    /// A module and its callers run under the same Terraform version, so all of them are inspected. The result is
    /// `true` if one has a `required_version` that allows only 0.11 or earlier. It is also `true` if one looks like
    /// 0.11 code and none has newer syntax.
    pub(crate) fn is_legacy_module(&self, module_id: ModuleId) -> bool {
        if self.terragrunt.is_some() {
            return false;
        }
        let has_version = |version| {
            let mut modules = self.iter_ancestors(module_id).map(|instance| instance.module);
            modules.any(|module| !module.is_stub && module.language_version() == version)
        };
        has_version(LanguageVersion::RequiresLegacy)
            || (has_version(LanguageVersion::Legacy) && !has_version(LanguageVersion::Modern))
    }

    /// Builds the tuple of `values`, which are the results of `items`. Terraform 0.11 flattens `["${var.list}"]`.
    pub(super) fn build_tuple(&self, items: &[Expr], values: Vec<Value>, span: Span, scope: &EvalScope) -> Sequence {
        let has_list = items.iter().zip(&values).any(|(item, value)| is_interpolated_list(item, value));
        if !has_list || !span.is_user_code() || !self.is_legacy_module(scope.module) {
            return Sequence::new_tuple(values);
        }
        let mut flattened = Vec::new();
        let mut unknown_remainder = None;
        for (item, value) in items.iter().zip(values) {
            if !is_interpolated_list(item, &value) {
                flattened.push(value);
            } else if let Some(sequence) = value.as_sequence() {
                flattened
                    .extend(sequence.items.iter().map(|element| element.with_enclosing_value_origin(&value.origin)));
                unknown_remainder = unknown_remainder.or_else(|| sequence.find_unknown_length_or_order_reason());
            } else {
                unknown_remainder = unknown_remainder.or_else(|| value.find_unknown_reason());
            }
        }
        Sequence::new(SequenceKind::Tuple, flattened, unknown_remainder)
    }
}

/// Returns `true` if `expr` has the form `"${…}"`, and its result `value` may be a list.
fn is_interpolated_list(expr: &Expr, value: &Value) -> bool {
    matches!(&expr.kind, ExprKind::Template(parts) if matches!(parts[..], [TemplatePart::Interpolation(_)]))
        && value.collect_branches().iter().any(|branch| match &branch.kind {
            ValueKind::Sequence(_) => true,
            ValueKind::Unknown(unknown) => !unknown.ty.is_primitive(),
            _ => false,
        })
}
