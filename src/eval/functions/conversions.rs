//! Type conversion functions, and functions on the sensitive mark. A converted value keeps its origin.

use super::call_context::CallContext;
use super::signature::{ANY_VALUE, CallResult, Function, SignatureType};
use crate::value::{Marks, Type, convert_value};

/// The signatures of the conversion functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("tobool", &[ANY_VALUE], SignatureType::Bool, |call| convert_argument(call, &Type::Bool)),
    Function::new("tonumber", &[ANY_VALUE], SignatureType::Number, |call| convert_argument(call, &Type::Number)),
    Function::new("tostring", &[ANY_VALUE], SignatureType::String, |call| convert_argument(call, &Type::String)),
    Function::new("tolist", &[ANY_VALUE], SignatureType::List, |call| {
        convert_argument(call, &Type::new_list(Type::Any))
    }),
    Function::new("toset", &[ANY_VALUE], SignatureType::Set, |call| convert_argument(call, &Type::new_set(Type::Any))),
    Function::new("tomap", &[ANY_VALUE], SignatureType::Mapping, |call| {
        convert_argument(call, &Type::new_map(Type::Any))
    }),
    Function::new("sensitive", &[ANY_VALUE], SignatureType::Any, call_sensitive),
    Function::new("nonsensitive", &[ANY_VALUE], SignatureType::Any, |call| {
        Ok(call.arguments[0].with_marks_removed(Marks::SENSITIVE))
    }),
    Function::new("issensitive", &[ANY_VALUE], SignatureType::Bool, call_issensitive),
];

fn convert_argument(call: &CallContext, target_type: &Type) -> CallResult {
    let value = &call.arguments[0];
    if let Some(unknown) = value.as_unknown() {
        let always_converts = unknown.ty == *target_type || (unknown.ty.is_primitive() && *target_type == Type::String);
        if !always_converts {
            call.record_possible_failure(value);
        }
    }
    Ok(convert_value(value, target_type)?)
}

fn call_sensitive(call: &CallContext) -> CallResult {
    // A duplicate-key diagnostic from evaluating the argument would print a key of the sensitive value.
    call.evaluator.redact_duplicate_keys(call.origin.span);
    Ok(call.arguments[0].with_marks_added(Marks::SENSITIVE))
}

fn call_issensitive(call: &CallContext) -> CallResult {
    let value = &call.arguments[0];
    let is_sensitive = value.origin.has_any_mark(Marks::SENSITIVE);
    // An unmarked unknown may be an attribute that the provider marks as sensitive.
    let result =
        if is_sensitive || value.as_unknown().is_none() { call.make_value(is_sensitive) } else { call.make_unknown() };
    Ok(result.with_marks_removed(Marks::SENSITIVE))
}
