//! Applies an operation to each branch of conditional values, which result from a condition that is unknown.

use std::sync::Arc;

use super::fallibility::Fallibility;
use super::{EvalResult, Evaluator};
use crate::source::Span;
use crate::value::{Origin, SymbolId, Unknown, Value, ValueKind};

/// The maximum number of distinct conditions in the operands of one operation. Each one doubles the work.
const MAX_CONDITION_COUNT: usize = 4;

/// How to handle operands that depend on different conditions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BranchStrategy {
    /// Evaluate every combination of branches. This suits operations that only rearrange or compare their operands.
    AllCombinations,
    /// Treat the operands as unknown. The conditions may be mutually exclusive, and a string or a number computed from
    /// an impossible combination could cause a false finding.
    SingleConditionOnly,
}

impl BranchStrategy {
    fn get_max_condition_count(self) -> usize {
        match self {
            Self::AllCombinations => MAX_CONDITION_COUNT,
            Self::SingleConditionOnly => 1,
        }
    }
}

/// Adds the distinct conditions of `value` to `condition_ids`, up to one more than [`MAX_CONDITION_COUNT`].
fn collect_conditions(value: &Value, condition_ids: &mut Vec<SymbolId>) {
    let ValueKind::Conditional(conditional) = &value.kind else { return };
    if !condition_ids.contains(&conditional.condition.symbol_id) && condition_ids.len() <= MAX_CONDITION_COUNT {
        condition_ids.push(conditional.condition.symbol_id);
    }
    collect_conditions(&conditional.if_true, condition_ids);
    collect_conditions(&conditional.if_false, condition_ids);
}

impl Evaluator<'_> {
    /// Calls `operation` for each branch of `operands`, and joins the results into one value at `span`. `operation`
    /// never receives a conditional value.
    pub(super) fn map_branches(
        &self,
        operands: &[Value],
        span: Span,
        strategy: BranchStrategy,
        operation: &dyn Fn(&[Value]) -> EvalResult,
    ) -> EvalResult {
        let mut conditions = operands.iter().filter_map(|operand| match &operand.kind {
            ValueKind::Conditional(conditional) => Some(&conditional.condition),
            _ => None,
        });
        let Some(condition) = conditions.next() else { return operation(operands) };
        if conditions.next().is_some() {
            let mut condition_ids = Vec::new();
            for operand in operands {
                collect_conditions(operand, &mut condition_ids);
            }
            if condition_ids.len() > strategy.get_max_condition_count() {
                return operation(&operands.iter().map(Value::widen_to_unknown).collect::<Vec<_>>());
            }
        }
        let evaluate_branch = |condition_value| {
            let branch_operands: Vec<_> =
                operands.iter().map(|operand| operand.assume_condition(condition.symbol_id, condition_value)).collect();
            self.map_branches(&branch_operands, span, strategy, operation)
        };
        self.join_branches(condition, evaluate_branch(true), evaluate_branch(false), span)
    }

    /// Returns the value that is `if_true` or `if_false` depending on `condition`. If exactly one branch is an error,
    /// the result is the other branch, because Terraform would stop on the failing branch.
    pub(super) fn join_branches(
        &self,
        condition: &Arc<Unknown>,
        if_true: EvalResult,
        if_false: EvalResult,
        span: Span,
    ) -> EvalResult {
        let (value, required_value, error) = match (if_true, if_false) {
            (Ok(if_true), Ok(if_false)) => {
                return Ok(Value::new_conditional(condition, &if_true, &if_false, Origin::from_span(span)));
            }
            (Err(true_error), Err(false_error)) => {
                // Only one error can be returned. `false_error` has priority if it is uncatchable, such as an exceeded
                // limit. It also has priority if it derives from an empty variable default such as `default = ""`: CI
                // may override that default, so no diagnostic must be reported.
                let has_priority = !false_error.is_catchable() || false_error.depends_on_empty_default();
                return Err(if has_priority { false_error } else { true_error });
            }
            (Ok(value), Err(error)) => (value, true, error),
            (Err(error), Ok(value)) => (value, false, error),
        };
        if !error.is_catchable() {
            return Err(error);
        }
        self.record_fallibility(Fallibility::FailsUnless { condition: Arc::clone(condition), required_value });
        Ok(if error.depends_on_empty_default() { error.to_unknown() } else { value })
    }
}
