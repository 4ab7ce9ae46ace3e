//! Evaluates arithmetic, comparison and logical operators, and conditional expressions.

use ecow::eco_format;

use super::branches::BranchStrategy;
use super::expr::convert_non_null;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::value::{Marks, Number, Origin, Type, Unknown, Value, ValueKind, convert_value, unify_types};

impl Evaluator<'_> {
    /// Returns the value of `operator` applied to `operand`, for the expression at `span`.
    pub(super) fn evaluate_unary(
        &self,
        operator: UnaryOp,
        operand: &Expr,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        match operator {
            UnaryOp::Not => {
                let operand = self.evaluate_as(operand, &Type::Bool, scope)?;
                Ok(negate_bool(&operand, &Origin::from_inputs(span, [&operand])))
            }
            UnaryOp::Neg => {
                let zero = Value::new(0, Origin::from_span(span));
                self.evaluate_arithmetic(BinaryOp::Minus, &[zero, self.evaluate_expr(operand, scope)?], span)
            }
        }
    }

    /// Returns the value of `operator` applied to `left` and `right`, for the expression at `span`.
    pub(super) fn evaluate_binary(
        &self,
        operator: BinaryOp,
        [left, right]: &[Expr; 2],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        if matches!(operator, BinaryOp::And | BinaryOp::Or) {
            return self.evaluate_logical(operator, left, right, span, scope);
        }
        let operands = [self.evaluate_expr(left, scope)?, self.evaluate_expr(right, scope)?];
        if matches!(operator, BinaryOp::Eq | BinaryOp::NotEq) {
            self.evaluate_equality_operator(operator, &operands, span)
        } else {
            self.evaluate_arithmetic(operator, &operands, span)
        }
    }

    /// Evaluates `==` or `!=`.
    fn evaluate_equality_operator(&self, operator: BinaryOp, operands: &[Value; 2], span: Span) -> EvalResult {
        let smaller_operand = operands.iter().min_by_key(|operand| operand.get_node_count());
        self.budget.consume_traversal_steps(smaller_operand, span)?;
        self.map_branches(operands, span, BranchStrategy::AllCombinations, &|operands| {
            let origin = Origin::from_inputs(span, operands);
            let is_equal = match operands[0].evaluate_equality(&operands[1]) {
                Some(is_equal) => Value::new(is_equal, origin.clone()),
                None => Value::new(Unknown::from_operation("==", operands, Type::Bool), origin.clone()),
            };
            Ok(if operator == BinaryOp::Eq { is_equal } else { negate_bool(&is_equal, &origin) })
        })
    }

    /// Evaluates `&&` or `||`. If either operand determines the result, as `false` does for `&&`, an error in the other
    /// operand is ignored.
    fn evaluate_logical(
        &self,
        operator: BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let short_circuit_value = operator == BinaryOp::Or;
        let ends_evaluation = |result: &EvalResult| match result {
            Ok(value) => value.as_bool() == Some(short_circuit_value),
            Err(error) => !error.is_catchable(),
        };
        let left = self.evaluate_logical_operand(operator, left, scope);
        if ends_evaluation(&left) {
            return left;
        }
        let right = self.evaluate_logical_operand(operator, right, scope);
        if ends_evaluation(&right) {
            return right;
        }
        let (left, right) = match (left, right) {
            (Ok(left), Ok(right)) => (left, right),
            // `value` is unknown and may determine the result, in which case Terraform ignores `error`.
            (Ok(value), Err(error)) | (Err(error), Ok(value)) if value.as_bool().is_none() => {
                (value, self.record_error_as_possible_failure(&error))
            }
            (Err(error), _) | (_, Err(error)) => return Err(error),
        };
        let origin = Origin::from_inputs(span, [&left, &right]);
        let short_circuit_result = Value::new(short_circuit_value, origin.clone());
        Ok(if operator == BinaryOp::Or {
            left.select_branch(&short_circuit_result, &right, &origin)
        } else {
            left.select_branch(&right, &short_circuit_result, &origin)
        })
    }

    fn evaluate_logical_operand(&self, operator: BinaryOp, expr: &Expr, scope: &EvalScope) -> EvalResult {
        self.map_branches(
            &[self.evaluate_expr(expr, scope)?],
            expr.span,
            BranchStrategy::AllCombinations,
            &|operands| {
                let operand = &operands[0];
                // `&&` treats null as false, but `||` rejects it.
                if operand.is_null() && operator == BinaryOp::And {
                    Ok(Value::new(false, operand.origin.clone()))
                } else {
                    convert_non_null(operand, &Type::Bool, expr.span)
                }
            },
        )
    }

    /// Evaluates an arithmetic operator or an ordering comparison.
    fn evaluate_arithmetic(&self, operator: BinaryOp, operands: &[Value; 2], span: Span) -> EvalResult {
        self.map_branches(operands, span, BranchStrategy::SingleConditionOnly, &|operands| {
            let operands = [
                convert_non_null(&operands[0], &Type::Number, span)?,
                convert_non_null(&operands[1], &Type::Number, span)?,
            ];
            let origin = Origin::from_inputs(span, &operands);
            if let (Some(left), Some(right)) = (operands[0].as_number(), operands[1].as_number()) {
                if let Some(result) = apply_numeric_operator(operator, left, right) {
                    return Ok(Value::new(result, origin));
                }
                // This is a division by zero. `0 / 0` is an error. Any other dividend gives infinity in Terraform, and
                // an unknown here.
                if left.to_i64() == Some(0) {
                    return Err(EvalError::new(span, "operation failed: cannot divide zero by zero", &operands));
                }
            }
            let is_comparison =
                matches!(operator, BinaryOp::Less | BinaryOp::LessEq | BinaryOp::Greater | BinaryOp::GreaterEq);
            let result_type = if is_comparison { Type::Bool } else { Type::Number };
            Ok(self.make_unknown_value_that_may_fail(
                Unknown::from_operation(operator.as_str(), &operands, result_type),
                origin,
            ))
        })
    }

    /// Returns the value of `condition ? if_true : if_false`, which is at `span`.
    pub(super) fn evaluate_conditional(
        &self,
        [condition, if_true, if_false]: &[Expr; 3],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let condition = self.evaluate_as(condition, &Type::Bool, scope)?;
        if let Some(is_true) = condition.as_bool() {
            let (selected_expr, unselected_expr) = if is_true { (if_true, if_false) } else { (if_false, if_true) };
            let depends_on_empty_default = condition.origin.has_any_mark(Marks::EMPTY_DEFAULT);
            // If an empty variable default decided `condition`, an empty result, such as the `null` of `var.x == "" ?
            // null : var.x`, is marked as depending on that default.
            let result =
                self.evaluate_expr(selected_expr, scope)?.propagate_empty_default_mark(depends_on_empty_default);
            return self.unify_with_unselected_branch(result, unselected_expr, span, scope);
        }
        let (if_true, if_false) = match (self.evaluate_expr(if_true, scope), self.evaluate_expr(if_false, scope)) {
            (Err(true_error), Err(false_error)) => {
                return Err(if false_error.depends_on_empty_default() { false_error } else { true_error });
            }
            (if_true, if_false) => (
                self.record_catchable_error_as_possible_failure(if_true)?,
                self.record_catchable_error_as_possible_failure(if_false)?,
            ),
        };
        let true_result = self.convert_to_unified_type(&if_true, &if_false, span)?;
        let false_result = self.convert_to_unified_type(&if_false, &if_true, span)?;
        Ok(condition.select_branch(&true_result, &false_result, &Origin::from_span(span)))
    }

    /// Converts `result`, the selected branch of a conditional expression, to the type that it shares with
    /// `unselected_expr`. Errors in `unselected_expr` are ignored.
    fn unify_with_unselected_branch(
        &self,
        result: Value,
        unselected_expr: &Expr,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        // Type unification cannot change a string, an unknown or an instance, so `unselected_expr` need not be
        // evaluated. The exception is a tuple or an object literal, which is evaluated to detect a type mismatch.
        let has_final_type =
            matches!(result.kind, ValueKind::String(_) | ValueKind::Unknown(_) | ValueKind::Instance(_));
        if has_final_type && !matches!(unselected_expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
            return Ok(result);
        }
        let (unselected_result, _) = self.try_evaluate(unselected_expr, scope);
        match unselected_result {
            Ok(unselected_value) => self.convert_to_unified_type(&result, &unselected_value, span),
            // A template with several parts has the type string even if it fails.
            Err(_) if matches!(&unselected_expr.kind, ExprKind::Template(parts) if parts.len() > 1) => {
                Ok(convert_value(&result, &Type::String).unwrap_or(result))
            }
            Err(_) => Ok(result),
        }
    }

    /// Converts `branch` of the conditional expression at `span` to the type that it shares with `other_branch`.
    fn convert_to_unified_type(&self, branch: &Value, other_branch: &Value, span: Span) -> EvalResult {
        let types = [branch.get_type(), other_branch.get_type()];
        // Computing the type of a tuple or an object visits all of its elements.
        let traversed_values = [branch, other_branch]
            .into_iter()
            .zip(&types)
            .filter(|(_, ty)| matches!(ty, Type::Tuple(_) | Type::Object(_)))
            .map(|(value, _)| value);
        self.budget.consume_traversal_steps(traversed_values, span)?;
        match unify_types(&types) {
            Some(unified_type) if unified_type == types[0] || branch.as_unknown().is_some() => Ok(branch.clone()),
            Some(unified_type) => {
                self.budget.consume_steps(branch.get_node_count() as usize, span)?;
                Ok(convert_value(branch, &unified_type).unwrap_or_else(|_| branch.clone()))
            }
            // A partly unknown type does not prove a mismatch.
            None if types.iter().any(Type::contains_any_type) => Ok(branch.clone()),
            None => {
                let [branch_type, other_type] = &types;
                let message = eco_format!(
                    "inconsistent conditional result types: the true and false results ({branch_type} and \
                     {other_type}) cannot be converted to the same type"
                );
                Err(EvalError::new(span, message, [branch, other_branch]))
            }
        }
    }
}

/// Returns the negation of the boolean `value`, which can be unknown.
fn negate_bool(value: &Value, origin: &Origin) -> Value {
    value.select_branch(&Value::new(false, origin.clone()), &Value::new(true, origin.clone()), origin)
}

/// Returns `left operator right`, or `None` for a division by zero or an operator that is not numeric.
fn apply_numeric_operator(operator: BinaryOp, left: &Number, right: &Number) -> Option<ValueKind> {
    Some(match operator {
        BinaryOp::Plus => left.add(right).into(),
        BinaryOp::Minus => left.sub(right).into(),
        BinaryOp::Mul => left.mul(right).into(),
        BinaryOp::Div => left.checked_div(right)?.into(),
        BinaryOp::Mod => left.rem(right).into(),
        BinaryOp::Less => (left < right).into(),
        BinaryOp::LessEq => (left <= right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::GreaterEq => (left >= right).into(),
        BinaryOp::Eq | BinaryOp::NotEq | BinaryOp::And | BinaryOp::Or => return None,
    })
}
