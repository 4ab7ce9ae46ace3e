//! Tracks whether an expression with unknown operands can still fail, and implements `try` and `can` with that.

use std::sync::Arc;

use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Origin, Type, Unknown, UnknownReason, Value};

/// Whether an expression that poolint evaluated without an error can fail in Terraform, where its unknowns are known.
#[derive(Clone, Default)]
pub(super) enum Fallibility {
    #[default]
    Infallible,
    /// It fails if and only if `condition` is not `required_value`.
    FailsUnless { condition: Arc<Unknown>, required_value: bool },
    /// It can fail, depending on a value that is unknown for this reason.
    MayFail(UnknownReason),
}

impl Fallibility {
    /// Returns the fallibility of an expression that evaluates first `self` and then `next`.
    fn merge_with(self, next: Self) -> Self {
        match (self, next) {
            (Self::Infallible, fallibility) | (fallibility, Self::Infallible) => fallibility,
            (
                Self::FailsUnless { condition, required_value },
                Self::FailsUnless { condition: next_condition, required_value: next_required_value },
            ) if condition.symbol_id == next_condition.symbol_id && required_value == next_required_value => {
                Self::FailsUnless { condition, required_value }
            }
            (Self::FailsUnless { condition, .. }, _) => Self::MayFail(condition.reason.clone()),
            (Self::MayFail(reason), _) => Self::MayFail(reason),
        }
    }
}

impl Evaluator<'_> {
    /// Merges `fallibility` into that of the expression being evaluated.
    pub(super) fn record_fallibility(&self, fallibility: Fallibility) {
        self.fallibility.set(self.fallibility.take().merge_with(fallibility));
    }

    /// Records that the expression being evaluated can fail depending on `operand`, unless `operand` is fully known.
    pub(super) fn record_possible_failure(&self, operand: &Value) {
        if let Some(reason) = operand.find_unknown_reason() {
            self.record_fallibility(Fallibility::MayFail(reason));
        }
    }

    /// Returns `unknown` as the result of an operation that can fail once its operands are known, and records that.
    pub(super) fn make_unknown_value_that_may_fail(&self, unknown: Unknown, origin: Origin) -> Value {
        self.record_fallibility(Fallibility::MayFail(unknown.reason.clone()));
        Value::new(unknown, origin)
    }

    /// Returns the result of `evaluate` and its fallibility, and leaves that of the enclosing expression unchanged.
    pub(super) fn capture_fallibility(&self, evaluate: impl FnOnce() -> EvalResult) -> (EvalResult, Fallibility) {
        let enclosing_fallibility = self.fallibility.take();
        let result = evaluate();
        (result, self.fallibility.replace(enclosing_fallibility))
    }

    /// Evaluates `expr` inside [`Self::capture_fallibility`].
    pub(super) fn try_evaluate(&self, expr: &Expr, scope: &EvalScope) -> (EvalResult, Fallibility) {
        self.capture_fallibility(|| self.evaluate_expr(expr, scope))
    }

    /// Returns a fallible unknown for `error`, which occurs in code that is reached only for some value of an unknown.
    pub(super) fn record_error_as_possible_failure(&self, error: &EvalError) -> Value {
        let value = error.to_unknown();
        self.record_possible_failure(&value);
        value
    }

    /// Applies [`Self::record_error_as_possible_failure`] if `result` is a catchable error.
    pub(super) fn record_catchable_error_as_possible_failure(&self, result: EvalResult) -> EvalResult {
        match result {
            Err(error) if error.is_catchable() => Ok(self.record_error_as_possible_failure(&error)),
            result => result,
        }
    }

    /// Evaluates the call `try(arguments)` at `span`.
    pub(super) fn call_try(&self, arguments: &[Expr], span: Span, scope: &EvalScope) -> EvalResult {
        let (first_argument, fallbacks) = match arguments {
            [] => return Err(EvalError::new(span, "call to function `try` failed: expected at least 1 argument", [])),
            [last_argument] => return self.evaluate_expr(last_argument, scope),
            [first_argument, fallbacks @ ..] => (first_argument, fallbacks),
        };
        let evaluate_fallback = || self.call_try(fallbacks, span, scope);
        match self.try_evaluate(first_argument, scope) {
            (Err(error), _) if error.is_catchable() => {
                let depends_on_empty_default = error.depends_on_empty_default();
                match evaluate_fallback() {
                    // If `error` comes from a variable left at an empty default (`null`, `""`, `[]` or `{}`), which CI
                    // may override, an empty fallback such as `null` is marked as depending on that default.
                    Ok(value) => Ok(value.propagate_empty_default_mark(depends_on_empty_default)),
                    // If CI overrides the empty variable default that caused `error`, the fallback may never be
                    // evaluated.
                    Err(_) if depends_on_empty_default => Err(error),
                    Err(fallback_error) => Err(fallback_error),
                }
            }
            (result @ Err(_), _) | (result, Fallibility::Infallible) => result,
            (result, Fallibility::FailsUnless { condition, required_value: true }) => {
                self.join_branches(&condition, result, evaluate_fallback(), span)
            }
            (result, Fallibility::FailsUnless { condition, required_value: false }) => {
                self.join_branches(&condition, evaluate_fallback(), result, span)
            }
            (Ok(value), Fallibility::MayFail(reason)) => {
                let fallback = evaluate_fallback().unwrap_or_else(|error| error.to_unknown());
                let unknown = Unknown::from_operation("try", &[value.clone(), fallback], Type::Any);
                // The result keeps `value.origin`, which records the resource that `value` refers to. That links a node
                // pool to its subnet in `try(aws_subnet.nodes[0].id, null)`, even if the `count` of the subnet is
                // unknown.
                Ok(Value::new(Unknown { reason, ..unknown }, value.origin))
            }
        }
    }

    /// Evaluates the call `can(arguments)` at `span`.
    pub(super) fn call_can(&self, arguments: &[Expr], span: Span, scope: &EvalScope) -> EvalResult {
        let [argument] = arguments else {
            return Err(EvalError::new(span, "call to function `can` failed: expected exactly 1 argument", []));
        };
        let make_bool = |value: bool| Value::new(value, Origin::from_span(span));
        match self.try_evaluate(argument, scope) {
            (Err(error), _) if error.is_catchable() => Ok(make_bool(false)),
            (Err(error), _) => Err(error),
            (Ok(_), Fallibility::Infallible) => Ok(make_bool(true)),
            (Ok(_), Fallibility::FailsUnless { condition, required_value }) => {
                let if_true = make_bool(required_value);
                let if_false = make_bool(!required_value);
                Ok(Value::new_conditional(&condition, &if_true, &if_false, Origin::from_span(span)))
            }
            (Ok(value), Fallibility::MayFail(reason)) => {
                let unknown = Unknown::from_operation("can", &[value], Type::Bool);
                Ok(Value::new(Unknown { reason, ..unknown }, Origin::from_span(span)))
            }
        }
    }
}
