//! Terraform's `==` operator, which performs no type conversion, in three-valued logic.

use super::{Mapping, Sequence, Type, Unknown, Value, ValueKind};

impl Value {
    /// Returns `self == other`, or `None` if the result depends on an unknown.
    pub fn evaluate_equality(&self, other: &Self) -> Option<bool> {
        match (&self.kind, &other.kind) {
            (ValueKind::Unknown(left), ValueKind::Unknown(right)) => {
                (left.symbol_id == right.symbol_id).then_some(true)
            }
            (ValueKind::Conditional(left), ValueKind::Conditional(right))
                if left.condition.symbol_id == right.condition.symbol_id =>
            {
                merge_branch_results(
                    left.if_true.evaluate_equality(&right.if_true),
                    left.if_false.evaluate_equality(&right.if_false),
                )
            }
            (ValueKind::Conditional(left), _) => {
                merge_branch_results(left.if_true.evaluate_equality(other), left.if_false.evaluate_equality(other))
            }
            (_, ValueKind::Conditional(_) | ValueKind::Unknown(_)) => other.evaluate_equality(self),
            (ValueKind::Unknown(unknown), _) if may_equal(unknown, other) => None,
            (ValueKind::Unknown(_), _) => Some(false),
            (ValueKind::Null(_), _) | (_, ValueKind::Null(_)) => Some(self.is_null() && other.is_null()),
            (ValueKind::Instance(left), ValueKind::Instance(right)) => (left == right).then_some(true),
            (ValueKind::Instance(_), ValueKind::Mapping(_)) | (ValueKind::Mapping(_), ValueKind::Instance(_)) => None,
            (ValueKind::Bool(left), ValueKind::Bool(right)) => Some(left == right),
            (ValueKind::Number(left), ValueKind::Number(right)) => Some(left == right),
            (ValueKind::String(left), ValueKind::String(right)) => Some(left == right),
            (ValueKind::Sequence(left), ValueKind::Sequence(right)) => compare_sequences(left, right),
            (ValueKind::Mapping(left), ValueKind::Mapping(right)) => compare_mappings(left, right),
            _ => Some(false),
        }
    }
}

/// Returns the result of both branches of a conditional value if they agree, and otherwise `None`.
fn merge_branch_results(if_true: Option<bool>, if_false: Option<bool>) -> Option<bool> {
    if if_true == if_false { if_true } else { None }
}

/// Returns `false` if the type, nullability, minimum length, known prefix or known suffix of `unknown` rules out that
/// it equals `value`.
fn may_equal(unknown: &Unknown, value: &Value) -> bool {
    match &value.kind {
        ValueKind::Null(_) => !unknown.is_never_null,
        _ if unknown.ty.is_primitive() && unknown.ty != value.get_type() => false,
        ValueKind::String(text) => unknown.may_equal_string(text),
        _ => true,
    }
}

fn compare_sequences(left: &Sequence, right: &Sequence) -> Option<bool> {
    if left.find_unknown_length_or_order_reason().is_some() || right.find_unknown_length_or_order_reason().is_some() {
        return None;
    }
    if left.items.len() != right.items.len() {
        return Some(false);
    }
    let are_elements_equal = compare_elements(left.items.iter().zip(&right.items))?;
    Some(are_elements_equal && left.kind == right.kind)
}

fn compare_mappings(left: &Mapping, right: &Mapping) -> Option<bool> {
    if left.unknown_remainder.is_some() || right.unknown_remainder.is_some() {
        return None;
    }
    if left.entries().iter().map(|entry| &entry.key).ne(right.entries().iter().map(|entry| &entry.key)) {
        return Some(false);
    }
    let entry_pairs = left.entries().iter().zip(right.entries());
    let are_elements_equal = compare_elements(entry_pairs.map(|(left, right)| (&left.value, &right.value)))?;
    Some(are_elements_equal && left.kind == right.kind)
}

/// Returns `Some(false)` if any of `pairs` differs, `Some(true)` if all are equal, and otherwise `None`.
fn compare_elements<'v>(pairs: impl Iterator<Item = (&'v Value, &'v Value)>) -> Option<bool> {
    let mut result = Some(true);
    for (left, right) in pairs {
        match left.evaluate_equality(right) {
            // Two nulls are equal, but nulls of different types make the types of their collections differ.
            Some(true) if left.is_null() && has_conflicting_types(left, right) => return Some(false),
            Some(true) => {}
            Some(false) => return Some(false),
            None => result = None,
        }
    }
    result
}

fn has_conflicting_types(left: &Value, right: &Value) -> bool {
    let left_type = left.get_type();
    let right_type = right.get_type();
    left_type != right_type && left_type != Type::Any && right_type != Type::Any
}
