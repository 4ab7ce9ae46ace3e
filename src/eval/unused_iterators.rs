//! Finds `dynamic` blocks whose content reads `each` instead of the block's own iterator.

use ecow::eco_format;

use super::blocks::get_iterator_name;
use crate::syntax::{Block, Expr, ExprKind, TraversalStep};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, ModuleId, Origin};
use crate::workspace::Module;

/// The maximum number of references to local values that are followed from a `for_each` expression.
const MAX_LOCAL_DEPTH: u8 = 8;

/// Functions whose result has no more elements than their largest argument.
const NON_EXPANDING_FUNCTIONS: [&str; 8] =
    ["toset", "tolist", "tomap", "compact", "distinct", "try", "coalesce", "coalescelist"];

/// Returns a diagnostic for each `dynamic` block, at any depth of `block`, that reads `each` and never its own
/// iterator. `block` is in the instance `module_id` of `module`.
pub(crate) fn find_unused_iterators(block: &Block, module: &Module, module_id: ModuleId) -> Vec<EvalDiagnostic> {
    let mut diagnostics = Vec::new();
    if block.kind == "dynamic" {
        diagnostics.extend(check_iterator_usage(block, module, module_id));
    }
    if let Some(body) = block.body() {
        for nested_block in &body.blocks {
            diagnostics.extend(find_unused_iterators(nested_block, module, module_id));
        }
    }
    diagnostics
}

fn check_iterator_usage(dynamic_block: &Block, module: &Module, module_id: ModuleId) -> Option<EvalDiagnostic> {
    let body = dynamic_block.body()?;
    if has_at_most_one_element(body.get_attribute("for_each")?.value(), module, MAX_LOCAL_DEPTH) {
        return None;
    }
    let iterator_name = get_iterator_name(dynamic_block);
    let mut first_each_span = None;
    let mut may_read_iterator = false;
    body.iter_blocks("content").next()?.visit_expressions(&mut |expr| match &expr.kind {
        ExprKind::Reference(name, _) if name == iterator_name => may_read_iterator = true,
        ExprKind::Reference(name, _) if name == "each" && first_each_span.is_none() => {
            first_each_span = Some(expr.span);
        }
        ExprKind::Invalid(_) => may_read_iterator = true,
        _ => {}
    });
    if may_read_iterator {
        return None;
    }
    let each_origin = Origin::from_span(first_each_span?);
    Some(EvalDiagnostic {
        kind: EvalDiagnosticKind::UnusedIterator,
        span: dynamic_block.header_span,
        message: eco_format!(
            "this `dynamic` block reads `each` and never `{iterator_name}.value`, so it ignores the elements of its \
             `for_each`"
        ),
        operands: vec![each_origin],
        module: module_id,
    })
}

/// Returns `true` if the `for_each` expression `expr` only makes a block optional, in which case the iterator is not
/// needed. Follows up to `remaining_depth` references to local values of `module`.
fn has_at_most_one_element(expr: &Expr, module: &Module, remaining_depth: u8) -> bool {
    let check_operand = |operand| has_at_most_one_element(operand, module, remaining_depth);
    match &expr.kind {
        ExprKind::Null | ExprKind::Invalid(_) => true,
        ExprKind::Tuple(items) => items.len() <= 1,
        ExprKind::Object(items) => items.len() <= 1,
        ExprKind::Conditional(operands) => {
            let [_, if_true, if_false] = &**operands;
            check_operand(if_true) && check_operand(if_false)
        }
        ExprKind::For(for_expr) => check_operand(&for_expr.header.collection),
        ExprKind::Call { name, arguments, .. } => match (name.as_str(), arguments.as_slice()) {
            // `range(condition ? 1 : 0)`
            ("range", [limit]) => matches!(limit.kind, ExprKind::Conditional(_)),
            (name, arguments) => NON_EXPANDING_FUNCTIONS.contains(&name) && arguments.iter().all(check_operand),
        },
        // `x[*]` is the idiom for a block that exists only if `x` is not null.
        ExprKind::Reference(_, steps) | ExprKind::Traversal(_, steps)
            if matches!(steps.last(), Some(TraversalStep::FullSplat)) =>
        {
            true
        }
        ExprKind::Reference(root_name, steps) if root_name == "local" && remaining_depth > 0 => {
            let [TraversalStep::Attribute(name)] = steps.as_slice() else { return false };
            module
                .find_local(name)
                .is_some_and(|local| has_at_most_one_element(local.value(), module, remaining_depth - 1))
        }
        _ => false,
    }
}
