//! Set operations: `setunion`, `setintersection`, `setsubtract` and `setproduct`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::call_context::{CallContext, list_known_items};
use super::sequences::get_element_type;
use super::signature::{CallResult, Function, Parameter, SignatureType};
use crate::value::{Sequence, SequenceKind, Type, Value, convert_value, unify_types};

const SET: Parameter = SignatureType::Set.require_known();
const POSSIBLY_UNKNOWN_SET: Parameter = SignatureType::Set.allow_unknown();
const PRODUCT_OPERAND: Parameter = SignatureType::Sequence.require_known_shape();

/// The signatures of the set operations.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("setunion", &[POSSIBLY_UNKNOWN_SET], SignatureType::Set, call_setunion)
        .with_variadic(POSSIBLY_UNKNOWN_SET),
    Function::new("setintersection", &[SET], SignatureType::Set, |call| filter_by_membership(call, true))
        .with_variadic(SET),
    Function::new("setsubtract", &[SET, SET], SignatureType::Set, |call| filter_by_membership(call, false)),
    Function::new("setproduct", &[PRODUCT_OPERAND, PRODUCT_OPERAND], SignatureType::Sequence, call_setproduct)
        .with_variadic(PRODUCT_OPERAND),
];

/// Returns the unified element type of the arguments, and the known elements of each argument converted to it.
fn unify_set_arguments(call: &CallContext) -> CallResult<(Type, Vec<Vec<Value>>)> {
    let element_types: Vec<_> = call.arguments.iter().map(get_element_type).collect();
    let element_type = unify_types(&element_types).ok_or("all sets must have compatible element types")?;
    let set_type = Type::new_set(element_type.clone());
    let mut item_lists = Vec::with_capacity(call.arguments.len());
    for set in call.arguments {
        item_lists.push(list_known_items(&convert_value(set, &set_type)?));
    }
    Ok((element_type, item_lists))
}

fn call_setunion(call: &CallContext) -> CallResult {
    let (element_type, item_lists) = unify_set_arguments(call)?;
    let mut unknown_remainder = None;
    for set in call.arguments {
        let reason = if let Some(sequence) = set.as_sequence() {
            sequence.unknown_remainder.clone()
        } else {
            // `set` is not a known sequence, so the call may fail once Terraform knows its value.
            call.record_possible_failure(set);
            set.find_unknown_reason()
        };
        unknown_remainder = unknown_remainder.or(reason);
    }
    Ok(call.make_value(Sequence::new(SequenceKind::Set(element_type), item_lists.concat(), unknown_remainder)))
}

/// Returns the elements of the first argument that are in every other argument if `must_be_member`, or else in none.
fn filter_by_membership(call: &CallContext, must_be_member: bool) -> CallResult {
    let (element_type, mut item_lists) = unify_set_arguments(call)?;
    let mut items = item_lists.remove(0);
    for other_items in item_lists {
        let other_json: FxHashSet<_> = other_items.iter().map(Value::to_json).collect();
        items.retain(|item| other_json.contains(&item.to_json()) == must_be_member);
    }
    Ok(call.make_value(Sequence::new(SequenceKind::Set(element_type), items, None)))
}

fn call_setproduct(call: &CallContext) -> CallResult {
    let lists = call.arguments.iter().map(|argument| convert_value(argument, &Type::new_list(Type::Any)));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    let item_lists: Vec<_> = lists.iter().map(list_known_items).collect();
    let combination_count = item_lists.iter().map(Vec::len).fold(1, usize::saturating_mul);
    call.check_size_and_consume_steps(combination_count.saturating_mul(item_lists.len() + 1))?;
    let combinations =
        (0..combination_count).map(|index| call.make_value(Sequence::new_tuple(get_combination(&item_lists, index))));
    let element_type = Type::Tuple(Arc::new(lists.iter().map(get_element_type).collect()));
    let has_set = call.arguments.iter().filter_map(Value::as_sequence).any(Sequence::is_set);
    let kind = if has_set { SequenceKind::Set(element_type) } else { SequenceKind::List(element_type) };
    Ok(call.make_value(Sequence::new(kind, combinations.collect(), None)))
}

/// Returns the combination at `index` in the Cartesian product of `item_lists`, where the last list varies fastest.
fn get_combination(item_lists: &[Vec<Value>], mut index: usize) -> Vec<Value> {
    let mut combination = Vec::with_capacity(item_lists.len());
    for items in item_lists.iter().rev() {
        combination.push(items[index % items.len()].clone());
        index /= items.len();
    }
    combination.reverse();
    combination
}
