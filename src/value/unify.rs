//! Type unification: finds one type to which several types can all be converted.

use std::mem::discriminant;
use std::sync::Arc;

use super::{ObjectField, Type};

/// Returns the common type of `types`, as Terraform computes it for the results of a conditional expression or the
/// elements of a `list(any)`. Returns `None` if there is none.
pub(crate) fn unify_types(types: &[Type]) -> Option<Type> {
    unify_type_refs(types.iter().collect())
}

fn unify_type_refs(mut types: Vec<&Type>) -> Option<Type> {
    types.retain(|ty| **ty != Type::Any);
    types.dedup();
    let first_type = match types.as_slice() {
        [] => return Some(Type::Any),
        [only_type] => return Some(Type::clone(only_type)),
        [first_type, ..] => *first_type,
    };
    let has_same_structure = types.iter().all(|ty| is_same_structure(first_type, ty));
    match first_type {
        Type::Tuple(_) if has_same_structure => Some(Type::Tuple(Arc::new(unify_elements_by_index(&types)?))),
        Type::Object(fields) if has_same_structure => {
            let fields = fields.iter().zip(unify_elements_by_index(&types)?);
            let fields = fields.map(|(field, ty)| ObjectField::new_required(field.name.clone(), ty));
            Some(Type::Object(Arc::new(fields.collect())))
        }
        _ if types.iter().all(|ty| ty.is_primitive()) => types.contains(&&Type::String).then_some(Type::String),
        _ if types.iter().all(|ty| matches!(ty, Type::Object(_) | Type::Map(_))) => {
            unify_all_elements(&types).map(Type::new_map).or_else(|| find_conversion_target(&types))
        }
        _ if types.iter().all(|ty| matches!(ty, Type::Tuple(_) | Type::List(_) | Type::Set(_))) => {
            unify_sequence_types(&types)
        }
        _ => None,
    }
}

/// Returns `true` if `left` and `right` are tuples of the same length, or objects with the same attribute names.
fn is_same_structure(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Tuple(left_items), Type::Tuple(right_items)) => left_items.len() == right_items.len(),
        (Type::Object(left_fields), Type::Object(right_fields)) => {
            left_fields.iter().map(|field| &field.name).eq(right_fields.iter().map(|field| &field.name))
        }
        _ => false,
    }
}

/// Unifies the element types at each index of `types`, which must all have the same structure.
fn unify_elements_by_index(types: &[&Type]) -> Option<Vec<Type>> {
    let element_lists: Vec<_> = types.iter().map(|ty| ty.collect_element_types()).collect();
    (0..element_lists[0].len())
        .map(|index| unify_type_refs(element_lists.iter().map(|elements| elements[index]).collect()))
        .collect()
}

/// Unifies every element type of every one of `types` to a single type.
fn unify_all_elements(types: &[&Type]) -> Option<Type> {
    unify_type_refs(types.iter().flat_map(|ty| ty.collect_element_types()).collect())
}

/// Unifies `types`, which are tuples, lists and sets. The result is a set if they include a set and no list.
fn unify_sequence_types(types: &[&Type]) -> Option<Type> {
    let is_set = |ty: &&Type| matches!(ty, Type::Set(_));
    let is_result_set = types.iter().any(is_set) && !types.iter().any(|ty| matches!(ty, Type::List(_)));
    let unified_type = match unify_all_elements(types) {
        Some(element_type) if is_result_set => Type::new_set(element_type),
        Some(element_type) => Type::new_list(element_type),
        None => find_conversion_target(types)?,
    };
    // If tuples are unified with sets, the sets alone determine the element type. For example, `set(number)` and
    // `tuple([string])` unify to `set(number)`, not to `set(string)`.
    if is_result_set
        && types.iter().any(|ty| matches!(ty, Type::Tuple(_)))
        && unified_type == Type::new_set(Type::String)
        && let Some(set_type) = unify_type_refs(types.iter().copied().filter(is_set).collect())
        && !set_type.contains_any_type()
    {
        return Some(set_type);
    }
    Some(unified_type)
}

/// Returns the first of `types` to which all may be converted, preferring collection types to tuples and objects.
/// This is the fallback for types of different kinds. The conversion may drop attributes of an object.
fn find_conversion_target(types: &[&Type]) -> Option<Type> {
    if types.iter().all(|ty| discriminant(*ty) == discriminant(types[0])) {
        return None;
    }
    let (structural_types, collection_types): (Vec<&Type>, Vec<&Type>) =
        types.iter().copied().partition(|ty| matches!(ty, Type::Tuple(_) | Type::Object(_)));
    let mut candidates = collection_types.into_iter().chain(structural_types);
    candidates.find(|candidate| types.iter().all(|ty| ty.may_convert_to(candidate))).cloned()
}
