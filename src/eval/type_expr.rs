//! Evaluates the type constraint of a variable. An invalid constraint becomes `any`, which accepts every value.

use std::sync::Arc;

use super::{EvalScope, Evaluator};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Marks, ObjectField, Origin, Type, Value};

impl Evaluator<'_> {
    /// Returns the type that the constraint `expr` denotes. All instances of a module share the result.
    pub(super) fn get_declared_type(&self, expr: &Expr, scope: &EvalScope) -> Type {
        if let Some(cached_type) = self.type_cache.borrow().get(&expr.span) {
            return cached_type.clone();
        }
        let ty = self.evaluate_type(expr, scope);
        self.type_cache.borrow_mut().insert(expr.span, ty.clone());
        ty
    }

    fn evaluate_type(&self, expr: &Expr, scope: &EvalScope) -> Type {
        // In Terraform 0.11 a type is a quoted string, and `list` and `map` have no element type.
        if let Some(keyword) = expr.as_name().or(expr.as_str()) {
            return match keyword.as_str() {
                "string" => Type::String,
                "number" => Type::Number,
                "bool" => Type::Bool,
                "list" => Type::new_list(Type::Any),
                "map" => Type::new_map(Type::Any),
                _ => Type::Any,
            };
        }
        match &expr.kind {
            ExprKind::Call { name, arguments, .. } if let [argument] = arguments.as_slice() => {
                self.evaluate_type_constructor(name, argument, scope)
            }
            ExprKind::Invalid(error) => self.report_syntax_error_as_unknown(error, scope).get_type(),
            _ => Type::Any,
        }
    }

    /// Returns the type `name(argument)`, such as `list(string)`.
    fn evaluate_type_constructor(&self, name: &str, argument: &Expr, scope: &EvalScope) -> Type {
        match (name, &argument.kind) {
            ("list", _) => Type::new_list(self.evaluate_type(argument, scope)),
            ("set", _) => Type::new_set(self.evaluate_type(argument, scope)),
            ("map", _) => Type::new_map(self.evaluate_type(argument, scope)),
            ("tuple", ExprKind::Tuple(items)) => {
                Type::Tuple(Arc::new(items.iter().map(|item| self.evaluate_type(item, scope)).collect()))
            }
            ("object", ExprKind::Object(items)) => {
                // The order is reversed so that deduplication keeps the last declaration of a name.
                let mut fields: Vec<_> =
                    items.iter().rev().filter_map(|(key, ty)| self.evaluate_type_field(key, ty, scope)).collect();
                fields.sort_by(|left, right| left.name.cmp(&right.name));
                fields.dedup_by(|left, right| left.name == right.name);
                Type::Object(Arc::new(fields))
            }
            _ => Type::Any,
        }
    }

    /// Returns the attribute `key = type_expr` of an object type, where `type_expr` can be `optional(…)`.
    fn evaluate_type_field(&self, key: &Expr, type_expr: &Expr, scope: &EvalScope) -> Option<ObjectField> {
        let (type_expr, default) = match &type_expr.kind {
            ExprKind::Call { name, arguments, .. } if name == "optional" => {
                let default = match arguments.get(1) {
                    Some(default_expr) => self.evaluate_or_unknown(default_expr, &scope.without_visible_names()),
                    None => Value::new_null(Origin::from_span(type_expr.span)),
                };
                (arguments.first()?, Some(default.with_marks_added(Marks::DEFAULT)))
            }
            _ => (type_expr, None),
        };
        Some(ObjectField { name: key.as_str()?.clone(), ty: self.evaluate_type(type_expr, scope), default })
    }
}
