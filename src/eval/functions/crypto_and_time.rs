//! Hash, UUID and time functions. Each returns an unknown string with a known minimum length.

use super::call_context::CallContext;
use super::signature::{CallResult, Function, POSSIBLY_UNKNOWN_STRING, SignatureType};
use crate::value::{SymbolId, Unknown};

/// The signatures of the hash, UUID and time functions. The const argument is the length of the result.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("md5", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<32>),
    Function::new("sha1", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<40>),
    Function::new("sha256", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<64>),
    Function::new("sha512", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<128>),
    Function::new("base64sha256", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<44>),
    Function::new("base64sha512", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_infallible::<88>),
    Function::new("filemd5", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<32>),
    Function::new("filesha1", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<40>),
    Function::new("filesha256", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<64>),
    Function::new("filesha512", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<128>),
    Function::new("filebase64sha256", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<44>),
    Function::new("filebase64sha512", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_fallible::<88>),
    Function::new(
        "uuidv5",
        &[POSSIBLY_UNKNOWN_STRING, POSSIBLY_UNKNOWN_STRING],
        SignatureType::String,
        call_fallible::<36>,
    ),
    Function::new(
        "timeadd",
        &[POSSIBLY_UNKNOWN_STRING, POSSIBLY_UNKNOWN_STRING],
        SignatureType::String,
        call_fallible::<20>,
    ),
    Function::new("plantimestamp", &[], SignatureType::String, call_infallible::<20>),
    Function::new("uuid", &[], SignatureType::String, call_impure::<36>).with_impure_result(),
    Function::new("timestamp", &[], SignatureType::String, call_impure::<20>).with_impure_result(),
    Function::new("bcrypt", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_impure::<60>)
        .with_optional(SignatureType::Number.allow_unknown())
        .with_impure_result(),
];

/// Implements a function that fails only on a null argument.
fn call_infallible<const LENGTH: usize>(call: &CallContext) -> CallResult {
    for argument in call.arguments {
        call.record_possible_failure_if_nullable(argument);
    }
    Ok(call.make_value(Unknown { min_length: LENGTH, ..call.build_unknown_result() }))
}

/// Implements a function that can fail on other arguments too, such as the path of a missing file.
fn call_fallible<const LENGTH: usize>(call: &CallContext) -> CallResult {
    Ok(call.make_unknown_value_that_may_fail(Unknown { min_length: LENGTH, ..call.build_unknown_result() }))
}

/// Implements a function whose result is not provably equal to that of any other call.
fn call_impure<const LENGTH: usize>(call: &CallContext) -> CallResult {
    let symbol_id = SymbolId::new_unique();
    Ok(call.make_value(Unknown { min_length: LENGTH, symbol_id, ..call.build_unknown_result() }))
}
