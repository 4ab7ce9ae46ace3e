//! Finds the literal names that a policy compares `pool.environment` with.

use super::expression::get_pool_field_name;
use super::{Policy, PolicyExpression};
use crate::source::{Span, Str};
use crate::syntax::{BinaryOp, Expr, ExprKind};

/// A string literal that a policy expression compares with `pool.environment`.
pub struct EnvironmentNameLiteral {
    pub name: Str,
    pub span: Span,
    /// Whether its expression reads `pool.environment` only to compare it with literals.
    pub is_environment_only_compared_with_literals: bool,
}

impl Policy {
    /// Returns the environment names in every `when` and `assert`, except in `check` blocks with `severity = "off"`.
    pub fn collect_environment_names(&self) -> Vec<EnvironmentNameLiteral> {
        let is_disabled = |header_span| {
            self.checks.iter().any(|check| check.scope.header_span == header_span && check.severity.is_none())
        };
        let conditions =
            self.iter_scopes().filter(|scope| !is_disabled(scope.header_span)).filter_map(|scope| scope.when.as_ref());
        let assertions = self.checks.iter().filter(|check| check.severity.is_some()).map(|check| &check.assertion);
        conditions.chain(assertions).flat_map(collect_names).collect()
    }
}

fn collect_names(expression: &PolicyExpression) -> Vec<EnvironmentNameLiteral> {
    let mut literals = Vec::new();
    let mut reference_count = 0;
    let mut comparison_count = 0;
    expression.expr.visit_expressions(&mut |expr| {
        reference_count += usize::from(is_environment_reference(expr));
        if let Some(operands) = get_compared_operands(expr) {
            comparison_count += usize::from(operands.iter().all(|operand| operand.as_str().is_some()));
            literals.extend(operands.iter().filter_map(|operand| Some((operand.as_str()?.clone(), operand.span))));
        }
    });
    let is_environment_only_compared_with_literals = reference_count == comparison_count;
    literals
        .into_iter()
        .map(|(name, span)| EnvironmentNameLiteral { name, span, is_environment_only_compared_with_literals })
        .collect()
}

fn is_environment_reference(expr: &Expr) -> bool {
    get_pool_field_name(expr).is_some_and(|name| name == "environment")
}

/// Returns what `expr` compares `pool.environment` with, by `==`, `!=` or `contains`.
fn get_compared_operands(expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Eq | BinaryOp::NotEq, operands) => match operands.as_ref() {
            [field, operand] | [operand, field] if is_environment_reference(field) => {
                Some(std::slice::from_ref(operand))
            }
            _ => None,
        },
        ExprKind::Call { name, arguments, .. } if name == "contains" => match arguments.as_slice() {
            [collection, field] if is_environment_reference(field) => get_list_items(collection),
            _ => None,
        },
        _ => None,
    }
}

fn get_list_items(expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Tuple(items) => Some(items),
        ExprKind::Call { name, arguments, .. } if name == "toset" || name == "tolist" => {
            get_list_items(arguments.first()?)
        }
        _ => None,
    }
}
