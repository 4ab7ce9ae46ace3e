//! Dispatches on the kind of an expression, and evaluates literals.

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::branches::BranchStrategy;
use super::cache::may_be_expensive;
use super::error::format_type_mismatch;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{
    EvalDiagnostic, EvalDiagnosticKind, Mapping, MappingEntry, MappingKind, Marks, Number, Origin, Type, Value,
    convert_value,
};

impl Evaluator<'_> {
    /// Returns the value of `expr` in `scope`.
    pub(crate) fn evaluate_expr(&self, expr: &Expr, scope: &EvalScope) -> EvalResult {
        self.budget.run_with_limits(expr.span, || {
            // `is_repeated` is true where module code is evaluated repeatedly, as in a `count` block or a `for`.
            if scope.is_repeated() && may_be_expensive(expr) {
                self.evaluate_cached(expr, scope, || self.evaluate_uncached(expr, scope))
            } else {
                self.evaluate_uncached(expr, scope)
            }
        })
    }

    fn evaluate_uncached(&self, expr: &Expr, scope: &EvalScope) -> EvalResult {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Null => Ok(Value::new_null(Origin::from_span(span))),
            ExprKind::Bool(value) => Ok(Value::new(*value, Origin::from_span(span))),
            ExprKind::Number(text) => {
                let number = Number::parse(text).ok_or_else(|| EvalError::new_value_too_large(span))?;
                Ok(Value::new(number, Origin::from_span(span).with_marks_added(Marks::NUMBER_LITERAL)))
            }
            ExprKind::String(text) => {
                Ok(self.replace_template_placeholders_with_unknowns(Value::new(text.clone(), Origin::from_span(span))))
            }
            ExprKind::Template(parts) => self.evaluate_template(parts, span, scope),
            ExprKind::Tuple(items) => {
                let values = self.evaluate_all(items, scope)?;
                Ok(Value::new(self.build_tuple(items, values, span, scope), Origin::from_span(span)))
            }
            ExprKind::Object(items) => {
                self.evaluate_object(items, span, scope, |value| self.evaluate_expr(value, scope))
            }
            ExprKind::Reference(name, steps) => self.evaluate_reference(name, steps, span, scope),
            ExprKind::Traversal(base, steps) => {
                self.evaluate_traversal(self.evaluate_expr(base, scope)?, steps, span, scope)
            }
            ExprKind::Call { name, arguments, expands_final_argument } => {
                self.evaluate_call(name, arguments, *expands_final_argument, span, scope)
            }
            ExprKind::Unary(operator, operand) => self.evaluate_unary(*operator, operand, span, scope),
            ExprKind::Binary(operator, operands) => self.evaluate_binary(*operator, operands, span, scope),
            ExprKind::Conditional(operands) => self.evaluate_conditional(operands, span, scope),
            ExprKind::For(for_expr) => self.evaluate_for(for_expr, span, scope),
            ExprKind::Invalid(error) => Ok(self.report_syntax_error_as_unknown(error, scope)),
        }
    }

    /// Returns the values of `exprs`, or the first error.
    pub(super) fn evaluate_all(&self, exprs: &[Expr], scope: &EvalScope) -> EvalResult<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate_expr(expr, scope)).collect()
    }

    /// Returns the value of `expr` converted to the primitive type `ty`. The result can be unknown, but not null.
    pub(super) fn evaluate_as(&self, expr: &Expr, ty: &Type, scope: &EvalScope) -> EvalResult {
        let value = self.evaluate_expr(expr, scope)?;
        self.map_branches(&[value], expr.span, BranchStrategy::AllCombinations, &|operands| {
            convert_non_null(&operands[0], ty, expr.span)
        })
    }

    /// Returns the object literal at `span`. `evaluate_value` computes the value of each of `items`.
    pub(super) fn evaluate_object(
        &self,
        items: &[(Expr, Expr)],
        span: Span,
        scope: &EvalScope,
        evaluate_value: impl Fn(&Expr) -> EvalResult,
    ) -> EvalResult {
        let mut keys = Vec::with_capacity(items.len());
        let mut values = Vec::with_capacity(items.len());
        for (key, value) in items {
            // A key with a placeholder of another tool, such as `"{{ name }}"`, keeps that text, so that its entry is
            // not lost. The placeholder becomes unknown only when a loop reads the key.
            keys.push(self.evaluate_as(key, &Type::String, scope)?.restore_template_placeholder_text());
            values.push(evaluate_value(value)?);
        }
        let object = self.map_branches(&keys, span, BranchStrategy::AllCombinations, &|keys| {
            let entries = keys.iter().zip(&values).filter_map(|(key, value)| {
                Some(MappingEntry { key: key.as_str()?.clone(), key_origin: key.origin.clone(), value: value.clone() })
            });
            let unknown_remainder = keys.iter().find_map(Value::find_unknown_reason);
            let mapping = Mapping::new(MappingKind::Object, entries.collect(), unknown_remainder);
            Ok(Value::new(mapping, Origin::from_span(span)))
        })?;
        if object.as_mapping().is_none_or(|mapping| mapping.entries().len() < keys.len()) {
            self.report_duplicate_keys(&keys, &values, items, scope);
        }
        Ok(object)
    }

    /// Reports each literal key in `items` that repeats an earlier one with a different value. `keys` and `values` are
    /// the evaluated `items`.
    fn report_duplicate_keys(&self, keys: &[Value], values: &[Value], items: &[(Expr, Expr)], scope: &EvalScope) {
        let mut index_by_key: FxHashMap<&str, usize> = FxHashMap::default();
        for (index, (key_expr, _)) in items.iter().enumerate() {
            // A computed key that repeats a literal one is a deliberate override.
            let Some(key) = key_expr.as_str() else { continue };
            if let Some(earlier_index) = index_by_key.insert(key, index)
                && values[earlier_index].evaluate_equality(&values[index]) != Some(true)
            {
                self.report_diagnostic(EvalDiagnostic {
                    kind: EvalDiagnosticKind::DuplicateKey,
                    span: key_expr.span,
                    message: eco_format!("duplicate object key `{key}`: the earlier value is silently ignored"),
                    operands: vec![keys[earlier_index].origin.clone()],
                    module: scope.module,
                });
            }
        }
    }
}

/// Returns `value` converted to `ty`. Fails at `span` if it is null or cannot be converted.
pub(super) fn convert_non_null(value: &Value, ty: &Type, span: Span) -> EvalResult {
    if value.is_null() {
        return Err(EvalError::new(span, format_type_mismatch(ty, value), [value]));
    }
    convert_value(value, ty).map_err(|error| EvalError::from_conversion_error(span, error))
}
