//! Collects the variables and object keys that the expressions of a file read.

use rustc_hash::FxHashSet;

use super::{Body, Expr, ExprKind, TraversalStep};
use crate::source::Str;

/// The names that the expressions of one file read.
#[derive(Debug, Default)]
pub(super) struct ReferencedNames {
    /// Each `NAME` of `var.NAME`.
    pub variables: FxHashSet<Str>,
    /// Each `KEY` of `x.KEY`, `x["KEY"]`, `lookup(x, "KEY")` and `contains(keys(x), "KEY")`.
    pub keys: FxHashSet<Str>,
}

impl ReferencedNames {
    /// Collects the names from every block of `body`.
    pub(crate) fn from_body(body: &Body) -> Self {
        let mut references = Self::default();
        for block in &body.blocks {
            block.visit_expressions(&mut |expr| references.add_expression(expr));
        }
        references
    }

    fn add_expression(&mut self, expr: &Expr) {
        let key_steps = match &expr.kind {
            ExprKind::Reference(root_name, steps) => {
                if root_name == "var"
                    && let Some(name) = steps.first().and_then(TraversalStep::as_name)
                {
                    self.variables.insert(name.clone());
                }
                // The leading steps that are part of the address, and so are not object keys.
                let address_step_count = match root_name.as_str() {
                    "data" | "resource" => 2,
                    "var" | "local" | "module" | "each" | "count" | "path" | "terraform" => 1,
                    _ => 0,
                };
                steps.get(address_step_count..).unwrap_or_default()
            }
            ExprKind::Traversal(_, steps) => steps,
            ExprKind::Call { name, arguments, .. } if matches!(name.as_str(), "lookup" | "contains") => {
                if let Some(key) = arguments.get(1).and_then(Expr::as_str) {
                    self.keys.insert(key.clone());
                }
                return;
            }
            _ => return,
        };
        self.keys.extend(key_steps.iter().filter_map(TraversalStep::as_name).cloned());
    }
}
