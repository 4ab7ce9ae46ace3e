//! Determines from the enclosing expression whether an error in a function call would fail `terraform plan`.

use super::functions::strip_core_namespace;
use super::{EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{Body, Expr, ExprKind, TemplatePart};
use crate::value::Marks;
use crate::workspace::Module;

/// Whether an error in a function call fails the plan. If several variants apply to a call, the variant declared last
/// takes precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reachability {
    /// The call is always evaluated.
    Always,
    /// Whether the call is evaluated depends on an unknown.
    Conditional,
    /// `try` or `can` catches the error.
    CaughtByTryOrCan,
    /// The call is in the unselected branch of a conditional expression.
    Never,
}

impl<'w> Evaluator<'w> {
    /// Returns the expression of the argument or local value that contains `span`, in any module instantiated so far.
    pub(crate) fn find_enclosing_expression(&self, span: Span) -> Option<&'w Expr> {
        self.iter_modules().find_map(|instance| find_expression_in_module(instance.module, span))
    }

    /// Returns the reachability of the call at `call_span`. `try` catches only errors inside its own arguments, so only
    /// the enclosing expression is inspected.
    pub(super) fn find_reachability(&self, call_span: Span, scope: &EvalScope) -> Reachability {
        let Some(enclosing_expr) = find_expression_in_module(self.get_module(scope.module).module, call_span) else {
            return Reachability::Conditional;
        };
        let mut reachability = if scope.may_not_exist { Reachability::Conditional } else { Reachability::Always };
        enclosing_expr.visit_expressions(&mut |expr| {
            if expr.span.contains(call_span) {
                reachability = reachability.max(self.find_reachability_in(expr, call_span, scope));
            }
        });
        reachability
    }

    /// Returns the reachability that `ancestor` alone imposes on the call at `call_span` inside it.
    fn find_reachability_in(&self, ancestor: &Expr, call_span: Span, scope: &EvalScope) -> Reachability {
        let contains_call = |expr: &Expr| expr.span.contains(call_span);
        match &ancestor.kind {
            ExprKind::Call { name, arguments, .. } => match (strip_core_namespace(name), arguments.as_slice()) {
                ("can", _) => Reachability::CaughtByTryOrCan,
                ("try", [guarded_arguments @ .., _]) if guarded_arguments.iter().any(contains_call) => {
                    Reachability::CaughtByTryOrCan
                }
                ("try", _) => Reachability::Conditional,
                _ => Reachability::Always,
            },
            ExprKind::Conditional(operands) if operands[1..].iter().any(contains_call) => {
                let [condition, if_true, _] = &**operands;
                // In JSON syntax, all parts of an expression can have the same span.
                if contains_call(condition) {
                    return Reachability::Conditional;
                }
                match self.evaluate_definite_condition(condition, scope) {
                    Some(is_true) if is_true == contains_call(if_true) => Reachability::Always,
                    Some(_) => Reachability::Never,
                    None => Reachability::Conditional,
                }
            }
            ExprKind::For(for_expr) if for_expr.filter.is_some() && !contains_call(&for_expr.header.collection) => {
                Reachability::Conditional
            }
            ExprKind::Template(parts)
                if parts.iter().any(|part| matches!(part, TemplatePart::If(..) | TemplatePart::For(..))) =>
            {
                Reachability::Conditional
            }
            _ => Reachability::Always,
        }
    }

    /// Returns the value of `condition`, or `None` if it fails, is unknown or depends on an empty variable default.
    fn evaluate_definite_condition(&self, condition: &Expr, scope: &EvalScope) -> Option<bool> {
        let (result, _) = self.try_evaluate(condition, scope);
        let value = result.ok()?;
        if value.origin.has_any_mark(Marks::EMPTY_DEFAULT) { None } else { value.as_bool() }
    }
}

fn find_expression_in_module(module: &Module, span: Span) -> Option<&Expr> {
    let file = module.files.iter().find(|file| file.source.id == span.file)?;
    find_expression_in_body(&file.body, span)
}

fn find_expression_in_body(body: &Body, span: Span) -> Option<&Expr> {
    if let Some(attribute) = body.attributes.iter().find(|attribute| attribute.value_span.contains(span)) {
        return Some(attribute.value());
    }
    let mut enclosing_blocks = body.blocks.iter().filter(|block| block.span.contains(span));
    enclosing_blocks.find_map(|block| find_expression_in_body(block.body()?, span))
}
