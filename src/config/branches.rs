//! Applies a function to conditional values branch by branch, so that only its result is conditional.
//!
//! A conditional value is `condition ? a : b` with an unknown condition. For example, `f(c ? 1 : 2)` becomes `c ? f(1)
//! : f(2)`.

use crate::value::{Origin, Value, ValueKind};

/// The maximum number of conditions to expand. Each one doubles the number of calls.
const MAX_CONDITION_COUNT: usize = 6;

/// Calls `combine` once for each combination of the conditions in `values`, and returns the results as one conditional
/// value. No argument of `combine` is conditional: beyond `MAX_CONDITION_COUNT`, such values are widened to unknowns.
pub(super) fn map_branch_combinations(values: &[Value], combine: &dyn Fn(&[Value]) -> Value) -> Value {
    expand_conditions(values, MAX_CONDITION_COUNT, combine)
}

fn expand_conditions(values: &[Value], remaining_depth: usize, combine: &dyn Fn(&[Value]) -> Value) -> Value {
    let first_condition = values.iter().find_map(|value| match &value.kind {
        ValueKind::Conditional(conditional) => Some(&conditional.condition),
        _ => None,
    });
    let Some(condition) = first_condition else { return combine(values) };
    if remaining_depth == 0 {
        return combine(&values.iter().map(Value::widen_to_unknown).collect::<Vec<_>>());
    }
    let [if_true, if_false] = [true, false].map(|is_true| {
        let branches: Vec<_> =
            values.iter().map(|value| value.assume_condition(condition.symbol_id, is_true)).collect();
        expand_conditions(&branches, remaining_depth - 1, combine)
    });
    Value::new_conditional(condition, &if_true, &if_false, Origin::new_implicit_default())
}
