//! Functions that reduce a collection to one value: its length, a boolean, an index or one of its elements.

use ecow::eco_format;
use unicode_segmentation::UnicodeSegmentation;

use super::call_context::{CallContext, find_representative_instance};
use super::sequences::{
    POSSIBLY_UNKNOWN_SEQUENCE, find_unknown_length_reason, get_element_type, get_known_length, is_non_empty, reject_set,
};
use super::signature::{ANY_VALUE, CallResult, Function, Parameter, SignatureType};
use crate::eval::error::format_type_mismatch;
use crate::value::{Type, Unknown, Value, ValueKind, convert_value, unify_types};

const NON_NULL_VALUE: Parameter = SignatureType::Any.allow_unknown();
/// The number of elements that `contains` compares in one evaluation step.
const COMPARISONS_PER_STEP: usize = 16;

/// The signatures of the functions that reduce a collection to one value.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("length", &[NON_NULL_VALUE], SignatureType::Number, call_length).without_first_argument_traversal(),
    Function::new(
        "element",
        &[POSSIBLY_UNKNOWN_SEQUENCE, SignatureType::Number.allow_unknown()],
        SignatureType::Any,
        call_element,
    )
    .without_first_argument_traversal(),
    Function::new("one", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Any, call_one),
    Function::new(
        "index",
        &[SignatureType::Sequence.require_known_shape(), NON_NULL_VALUE],
        SignatureType::Number,
        call_index,
    ),
    Function::new("contains", &[POSSIBLY_UNKNOWN_SEQUENCE, NON_NULL_VALUE], SignatureType::Bool, call_contains),
    Function::new("alltrue", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Bool, |call| reduce_booleans(call, false)),
    Function::new("anytrue", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Bool, |call| reduce_booleans(call, true)),
    Function::new("coalesce", &[], SignatureType::Any, call_coalesce).with_variadic(ANY_VALUE),
    Function::new("coalescelist", &[], SignatureType::Sequence, call_coalescelist)
        .with_variadic(POSSIBLY_UNKNOWN_SEQUENCE.allow_null()),
];

fn call_length(call: &CallContext) -> CallResult {
    let value = &call.arguments[0];
    Ok(match &value.kind {
        ValueKind::String(text) => call.make_value(text.graphemes(true).count()),
        ValueKind::Sequence(sequence) if sequence.find_unknown_length_or_order_reason().is_none() => {
            call.make_value(sequence.items.len())
        }
        ValueKind::Mapping(mapping) if mapping.unknown_remainder.is_none() => call.make_value(mapping.entries().len()),
        ValueKind::Sequence(_) | ValueKind::Mapping(_) | ValueKind::Instance(_) => {
            call.make_value(call.build_unknown_result())
        }
        ValueKind::Unknown(_) => call.make_unknown(),
        _ => {
            let description = value.format_description();
            return Err(eco_format!("a string or a collection is required, but the value is {description}").into());
        }
    })
}

fn call_element(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    let index_argument = &call.arguments[1];
    reject_set(list)?;
    let index = if index_argument.is_known() { Some(call.get_integer(1)?) } else { None };
    match (get_known_length(list), index) {
        (Some(0), _) => Err("cannot use `element` with an empty list".into()),
        (Some(length), Some(index)) => call.get_item(list, index.rem_euclid(length as i64) as usize),
        (Some(1), None) | (None, Some(0)) => call.get_item(list, 0),
        // `list` holds the instances of a block with an unknown `count`, and one representative instance is evaluated
        // instead of all of them. `get_index` returns that instance only for the first index that the code uses, so
        // that `element(list, 0)` and `element(list, 1)` do not compare as equal.
        _ if find_representative_instance(list).is_some() => call.get_index(list, index_argument),
        _ => Ok(call.make_unknown()),
    }
}

fn call_one(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if find_unknown_length_reason(list).is_some() {
        // If `list` holds the instances of a block with an unknown `count`, the result is the one instance that
        // represents them. `make_unknown` is called in that case too, because it records that `one` can fail.
        let unknown = call.make_unknown();
        return Ok(find_representative_instance(list).cloned().unwrap_or(unknown));
    }
    match call.get_known_items(0).as_slice() {
        [] => Ok(call.make_value(ValueKind::Null(get_element_type(list)))),
        [item] => Ok(item.clone()),
        items => Err(eco_format!("the list must have either zero or one elements, but has {}", items.len()).into()),
    }
}

fn call_index(call: &CallContext) -> CallResult {
    reject_set(&call.arguments[0])?;
    let target = &call.arguments[1];
    for (index, item) in call.get_known_items(0).iter().enumerate() {
        match item.evaluate_equality(target) {
            Some(true) => return Ok(call.make_value(index)),
            Some(false) => {}
            None => return Ok(call.make_unknown()),
        }
    }
    Err(eco_format!("item not found: the list does not contain {}", target.format_description()).into())
}

fn call_contains(call: &CallContext) -> CallResult {
    let Some(sequence) = call.arguments[0].as_sequence() else { return Ok(call.make_unknown()) };
    let target = &call.arguments[1];
    call.check_size_and_consume_steps(sequence.items.len() / COMPARISONS_PER_STEP)?;
    let mut may_contain = sequence.unknown_remainder.is_some();
    for item in &sequence.items {
        match item.evaluate_equality(target) {
            Some(true) => return Ok(call.make_value(true)),
            Some(false) => {}
            None => may_contain = true,
        }
    }
    Ok(if may_contain { call.make_value(call.build_unknown_result()) } else { call.make_value(false) })
}

/// Returns `short_circuit_value` if any element of the first argument equals it, and otherwise its negation. A null
/// element counts as false.
fn reduce_booleans(call: &CallContext, short_circuit_value: bool) -> CallResult {
    let list = convert_value(&call.arguments[0], &Type::new_list(Type::Bool))?;
    let Some(sequence) = list.as_sequence() else { return Ok(call.make_unknown()) };
    if sequence.items.iter().any(|item| item.is_known() && item.as_bool().unwrap_or(false) == short_circuit_value) {
        return Ok(call.make_value(short_circuit_value));
    }
    Ok(if list.is_known() { call.make_value(!short_circuit_value) } else { call.make_unknown() })
}

fn call_coalesce(call: &CallContext) -> CallResult {
    let result_type = unify_coalesce_types(call.arguments)?;
    let Some(candidate) = call.arguments.iter().find(|argument| is_non_empty(argument) != Some(false)) else {
        return Err("no non-null, non-empty-string arguments".into());
    };
    if is_non_empty(candidate) == Some(true) {
        let is_unknown = candidate.as_unknown().is_some();
        return Ok(if is_unknown { candidate.clone() } else { convert_value(candidate, &result_type)? });
    }
    if !call.arguments.iter().any(|argument| is_non_empty(argument) == Some(true)) {
        call.record_possible_failure(candidate);
    }
    let (ty, min_length) = if result_type == Type::String { (Type::String, 1) } else { (Type::Any, 0) };
    Ok(call.make_value(Unknown { is_never_null: true, min_length, ty, ..call.build_unknown_result() }))
}

/// Returns the type that `coalesce` converts `arguments` to.
fn unify_coalesce_types(arguments: &[Value]) -> CallResult<Type> {
    let types: Vec<_> = arguments.iter().map(Value::get_type).collect();
    match unify_types(&types) {
        Some(unified_type) if unified_type.is_primitive() || !types.contains(&Type::Any) => Ok(unified_type),
        // With an untyped null or unknown among the arguments, collections are not converted.
        Some(_) => Ok(Type::Any),
        None if types.iter().any(Type::contains_any_type) => Ok(Type::Any),
        None => Err("all arguments must have the same type".into()),
    }
}

fn call_coalescelist(call: &CallContext) -> CallResult {
    for list in call.arguments {
        reject_set(list)?;
        // Terraform rejects an untyped null, but accepts a null of a list type. poolint can lose the type of a computed
        // null, so it reports only a constant `null`.
        if matches!(list.kind, ValueKind::Null(Type::Any)) && list.origin.is_constant() {
            return Err(format_type_mismatch(&Type::new_list(Type::Any), list).into());
        }
    }
    for list in call.arguments {
        if list.as_sequence().is_some_and(|sequence| !sequence.items.is_empty()) {
            return Ok(list.clone());
        }
        if !list.is_known() {
            return Ok(call.make_unknown());
        }
    }
    Err("no non-null, non-empty list arguments".into())
}
