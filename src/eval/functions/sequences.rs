//! Functions that return a list. For a partly known argument, the result keeps the elements that are known to exist,
//! and its `unknown_remainder` gives the reason that there may be more.
//!
//! A block with an unknown `count` or `for_each` evaluates to an unknown collection with a representative instance: one
//! instance, such as `aws_subnet.nodes[*]`, that is evaluated instead of all real ones.

use ecow::eco_format;
use rustc_hash::FxHashSet;

use super::call_context::{CallContext, find_representative_instance, list_known_items};
use super::signature::{CallResult, Function, NUMBER, Parameter, SignatureType};
use crate::value::{Sequence, SequenceKind, Type, UnknownReason, Value, ValueKind, convert_value, unify_types};

/// A tuple, list or set parameter that can be unknown or partly known.
pub(super) const POSSIBLY_UNKNOWN_SEQUENCE: Parameter = SignatureType::Sequence.allow_unknown();

/// The signatures of the functions that return a list.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("concat", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Sequence, call_concat)
        .with_variadic(POSSIBLY_UNKNOWN_SEQUENCE),
    Function::new("flatten", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Sequence, call_flatten),
    Function::new("compact", &[SignatureType::StringList.allow_unknown()], SignatureType::StringList, call_compact),
    Function::new("distinct", &[SignatureType::List.allow_unknown()], SignatureType::List, call_distinct),
    Function::new("reverse", &[POSSIBLY_UNKNOWN_SEQUENCE], SignatureType::Sequence, call_reverse),
    Function::new("sort", &[SignatureType::StringList.allow_unknown()], SignatureType::StringList, call_sort),
    Function::new("slice", &[POSSIBLY_UNKNOWN_SEQUENCE, NUMBER, NUMBER], SignatureType::Sequence, call_slice),
    Function::new(
        "chunklist",
        &[SignatureType::List.require_known_shape(), NUMBER],
        SignatureType::List,
        call_chunklist,
    ),
    Function::new(
        "matchkeys",
        &[
            SignatureType::List.require_known_shape(),
            SignatureType::List.require_known(),
            SignatureType::List.require_known(),
        ],
        SignatureType::List,
        call_matchkeys,
    ),
];

/// Returns the reason that the length or the order of `list` is unknown, if it is.
pub(super) fn find_unknown_length_reason(list: &Value) -> Option<UnknownReason> {
    match list.as_sequence() {
        Some(sequence) => sequence.find_unknown_length_or_order_reason(),
        None => list.find_unknown_reason(),
    }
}

/// Returns the length of the list or tuple `list`, or `None` if it is unknown.
pub(super) fn get_known_length(list: &Value) -> Option<usize> {
    let sequence = list.as_sequence()?;
    sequence.unknown_remainder.is_none().then_some(sequence.items.len())
}

/// Returns the element type of `list` if it is a list or a set, and otherwise `any`.
pub(super) fn get_element_type(list: &Value) -> Type {
    match list.get_type() {
        Type::List(element_type) | Type::Set(element_type) => Type::clone(&element_type),
        _ => Type::Any,
    }
}

/// Fails if `list` is a set.
pub(super) fn reject_set(list: &Value) -> CallResult<()> {
    if list.as_sequence().is_some_and(Sequence::is_set) {
        return Err("a list or a tuple is required, but the value is a set; convert it with `tolist`".into());
    }
    Ok(())
}

/// Returns `true` if `value`, or one of its branches, is a sequence or an unknown that can be one.
pub(super) fn may_be_list(value: &Value) -> bool {
    value.collect_branches().iter().any(|branch| match &branch.kind {
        ValueKind::Sequence(_) => true,
        ValueKind::Unknown(unknown) => {
            // Only a string has a minimum length.
            unknown.min_length == 0 && matches!(unknown.ty, Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_))
        }
        _ => false,
    })
}

/// Returns whether `value` is neither null nor an empty string, or `None` if that is unknown.
pub(super) fn is_non_empty(value: &Value) -> Option<bool> {
    match &value.kind {
        ValueKind::Null(_) => Some(false),
        ValueKind::String(text) => Some(!text.is_empty()),
        ValueKind::Unknown(unknown) => {
            let is_never_empty = unknown.min_length > 0 || !matches!(unknown.ty, Type::Any | Type::String);
            (unknown.is_never_null && is_never_empty).then_some(true)
        }
        ValueKind::Conditional(conditional) => {
            let if_true = is_non_empty(&conditional.if_true)?;
            let if_false = is_non_empty(&conditional.if_false)?;
            (if_true == if_false).then_some(if_true)
        }
        _ => Some(true),
    }
}

/// Returns the kind of `list`, except that a set becomes a list.
fn get_ordered_sequence_kind(list: &Value) -> SequenceKind {
    match list.get_type() {
        Type::List(element_type) | Type::Set(element_type) => SequenceKind::List(Type::clone(&element_type)),
        _ => SequenceKind::Tuple,
    }
}

fn call_concat(call: &CallContext) -> CallResult {
    call.check_size_and_consume_steps(
        call.arguments.iter().filter_map(Value::as_sequence).map(|list| list.items.len()).sum(),
    )?;
    // If the only non-empty argument is unknown, as in `concat(aws_subnet.nodes[*].id, [])`, the result keeps the
    // representative instance of that argument.
    let mut non_empty_lists = call.arguments.iter().filter(|list| !list.is_known() || list.get_node_count() > 1);
    if let (Some(list), None) = (non_empty_lists.next(), non_empty_lists.next())
        && list.as_unknown().is_some()
    {
        return Ok(call.make_unknown_collection(list));
    }
    let types: Vec<_> = call.arguments.iter().map(Value::get_type).collect();
    let are_all_lists = types.iter().all(|ty| matches!(ty, Type::List(_)));
    let result_type = if are_all_lists { unify_types(&types).unwrap_or(Type::Any) } else { Type::Any };
    let mut items = Vec::new();
    for list in call.arguments {
        reject_set(list)?;
        if list.as_sequence().is_none() {
            call.record_possible_failure(list);
        }
        items.extend(list_known_items(&convert_value(list, &result_type)?));
    }
    let kind = match result_type {
        Type::List(element_type) => SequenceKind::List(Type::clone(&element_type)),
        _ => SequenceKind::Tuple,
    };
    Ok(call.make_value(Sequence::new(kind, items, call.arguments.iter().find_map(find_unknown_length_reason))))
}

fn call_flatten(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if list.as_sequence().is_none() {
        let may_contain_lists = find_representative_instance(list).is_none_or(may_be_list);
        return Ok(if may_contain_lists { call.make_unknown() } else { call.make_unknown_collection(list) });
    }
    flatten_items(call, &call.get_known_items(0), find_unknown_length_reason(list))
}

/// Returns the flattened tuple of `items`. A conditional item that may be a list makes the result conditional.
fn flatten_items(call: &CallContext, items: &[Value], mut unknown_remainder: Option<UnknownReason>) -> CallResult {
    let mut flattened = Vec::new();
    let mut conditional_indexes = Vec::new();
    let mut pending_items: Vec<_> = items.iter().rev().cloned().collect();
    while let Some(item) = pending_items.pop() {
        if !may_be_list(&item) {
            flattened.push(item);
        } else if matches!(item.kind, ValueKind::Conditional(_)) {
            conditional_indexes.push(flattened.len());
            flattened.push(item);
        } else {
            unknown_remainder = unknown_remainder.or_else(|| find_unknown_length_reason(&item));
            pending_items.extend(list_known_items(&item).into_iter().rev());
        }
    }
    if conditional_indexes.is_empty() {
        return Ok(call.make_value(Sequence::new(SequenceKind::Tuple, flattened, unknown_remainder)));
    }
    let conditional_items: Vec<_> = conditional_indexes.iter().map(|&index| flattened[index].clone()).collect();
    call.map_branches(&conditional_items, &|branches| {
        call.check_size_and_consume_steps(flattened.len())?;
        let mut items = flattened.clone();
        for (&index, branch) in conditional_indexes.iter().zip(branches) {
            items[index] = branch.clone();
        }
        flatten_items(call, &items, unknown_remainder.clone())
    })
}

fn call_compact(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if list.as_sequence().is_none() {
        return Ok(call.make_unknown_collection(list));
    }
    let remove_empty_items = |items: &[Value]| {
        let undecided_item = items.iter().find(|item| is_non_empty(item).is_none());
        let unknown_remainder = find_unknown_length_reason(list).or_else(|| undecided_item?.find_unknown_reason());
        let non_empty_items = items.iter().filter(|item| is_non_empty(item) == Some(true)).cloned().collect();
        Ok(call.make_value(Sequence::new(SequenceKind::List(Type::String), non_empty_items, unknown_remainder)))
    };
    let items = call.get_known_items(0);
    if items.iter().all(|item| is_non_empty(item).is_some()) {
        remove_empty_items(&items)
    } else {
        call.map_branches(&items, &remove_empty_items)
    }
}

fn call_distinct(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if list.as_sequence().is_none() {
        return Ok(call.make_unknown_collection(list));
    }
    let items = call.get_known_items(0);
    let mut unknown_remainder = find_unknown_length_reason(list);
    let mut distinct_items: Vec<Value> = Vec::new();
    let mut seen_json = FxHashSet::default();
    for item in &items {
        if let Some(json) = item.to_json() {
            if seen_json.insert(json) {
                distinct_items.push(item.clone());
            }
            continue;
        }
        // A partly unknown item is kept only if it provably differs from every kept item and every known item.
        call.check_size_and_consume_steps(items.len())?;
        let mut other_items = distinct_items.iter().chain(items.iter().filter(|other_item| other_item.is_known()));
        if other_items.all(|other_item| other_item.evaluate_equality(item) == Some(false)) {
            distinct_items.push(item.clone());
        } else if !distinct_items.iter().any(|other_item| other_item.evaluate_equality(item) == Some(true)) {
            unknown_remainder = unknown_remainder.or_else(|| item.find_unknown_reason());
        }
    }
    Ok(call.make_value(Sequence::new(get_ordered_sequence_kind(list), distinct_items, unknown_remainder)))
}

fn call_reverse(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if list.as_sequence().is_none() {
        return Ok(call.make_unknown_collection(list));
    }
    let mut items = call.get_known_items(0);
    items.reverse();
    Ok(call.make_value(Sequence::new(get_ordered_sequence_kind(list), items, find_unknown_length_reason(list))))
}

fn call_sort(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    if list.as_sequence().is_none() {
        return Ok(call.make_unknown_collection(list));
    }
    let mut items = call.get_known_items(0);
    if items.iter().any(Value::is_null) {
        return Err("a null string cannot be sorted".into());
    }
    items.sort_by(|left, right| left.as_str().cmp(&right.as_str()));
    call.record_possible_failure(list);
    // If an element is unknown, the sorted order is unknown too. `Sequence` represents an unknown order by setting
    // `unknown_remainder`.
    let unknown_remainder = if items.len() > 1 { list.find_unknown_reason() } else { find_unknown_length_reason(list) };
    Ok(call.make_value(Sequence::new(get_ordered_sequence_kind(list), items, unknown_remainder)))
}

fn call_slice(call: &CallContext) -> CallResult {
    let list = &call.arguments[0];
    let start = call.get_integer(1)?;
    let end = call.get_integer(2)?;
    reject_set(list)?;
    if start < 0 || end < start {
        return Err(eco_format!("start index {start} must not be negative or greater than end index {end}").into());
    }
    match get_known_length(list) {
        Some(length) if end as usize > length => {
            return Err(eco_format!("end index {end} must not be greater than the length of the list, {length}").into());
        }
        Some(_) => {}
        // Each element of the slice would be the representative instance, so distinct instances would compare as equal.
        // The result stays an unknown collection instead.
        None if find_representative_instance(list).is_some() => return Ok(call.make_unknown_collection(list)),
        None => call.record_possible_failure(list),
    }
    call.check_size_and_consume_steps((end - start) as usize)?;
    let items = (start..end).map(|index| call.get_item(list, index as usize)).collect::<CallResult<_>>()?;
    Ok(call.make_value(Sequence::new(get_ordered_sequence_kind(list), items, None)))
}

fn call_chunklist(call: &CallContext) -> CallResult {
    let chunk_size = usize::try_from(call.get_integer(1)?).map_err(|_| "the chunk size must not be negative")?;
    let items = call.get_known_items(0);
    let element_type = get_element_type(&call.arguments[0]);
    // A size of 0 gives a single chunk.
    let chunks = items.chunks(if chunk_size == 0 { usize::MAX } else { chunk_size });
    let chunks =
        chunks.map(|chunk| call.make_value(Sequence::new_list(element_type.clone(), chunk.to_vec()))).collect();
    Ok(call.make_value(Sequence::new_list(Type::new_list(element_type), chunks)))
}

fn call_matchkeys(call: &CallContext) -> CallResult {
    let keys = &call.arguments[1];
    let search_set = &call.arguments[2];
    let list_type = unify_types(&[keys.get_type(), search_set.get_type()])
        .ok_or("`keys` and `searchset` must be of the same type")?;
    let keys = list_known_items(&convert_value(keys, &list_type)?);
    let search_set = list_known_items(&convert_value(search_set, &list_type)?);
    let values = call.get_known_items(0);
    if keys.len() != values.len() {
        return Err("`keys` and `values` must have the same length".into());
    }
    let searched_json: FxHashSet<_> = search_set.iter().map(Value::to_json).collect();
    let matches = values.into_iter().zip(keys).filter(|(_, key)| searched_json.contains(&key.to_json()));
    let matching_values = matches.map(|(value, _)| value).collect();
    Ok(call.make_value(Sequence::new_list(get_element_type(&call.arguments[0]), matching_values)))
}
