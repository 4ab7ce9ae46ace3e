//! Encoding functions: JSON, YAML, CSV, Base64 and percent-encoding.
//!
//! Decoding the result of an encoder returns the original value, including its origins and its unknown parts.

mod bytes;
mod csv;
mod decoder_input;
mod encoder_output;
mod json;
mod yaml_reader;
mod yaml_scalar;
mod yaml_writer;

use super::call_context::CallContext;
use super::signature::{ANY_VALUE, Function, POSSIBLY_UNKNOWN_STRING, STRING, SignatureType};
use crate::value::{Marks, Unknown, Value};

pub(super) use json::encode_json;

/// The signatures of the encoding functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("jsonencode", &[ANY_VALUE], SignatureType::String, json::call_jsonencode),
    Function::new("jsondecode", &[POSSIBLY_UNKNOWN_STRING], SignatureType::Any, json::call_jsondecode),
    Function::new("yamlencode", &[ANY_VALUE], SignatureType::String, yaml_writer::call_yamlencode),
    Function::new("yamldecode", &[POSSIBLY_UNKNOWN_STRING], SignatureType::Any, yaml_reader::call_yamldecode),
    Function::new("csvdecode", &[STRING], SignatureType::List, csv::call_csvdecode),
    Function::new("base64encode", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, bytes::call_base64encode),
    Function::new("base64decode", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, bytes::call_base64decode),
    Function::new("textencodebase64", &[STRING, STRING], SignatureType::String, bytes::call_textencodebase64),
    Function::new("textdecodebase64", &[STRING, STRING], SignatureType::String, bytes::call_textdecodebase64),
    Function::new("urlencode", &[STRING], SignatureType::String, bytes::call_urlencode),
    Function::new("urldecode", &[STRING], SignatureType::String, bytes::call_urldecode),
];

/// Returns an unknown string of at least `min_length` characters that encodes the first argument of `call`.
fn make_encoded_unknown(call: &CallContext, min_length: usize) -> Value {
    let encoder_name_and_argument = Some((call.function.name, call.arguments[0].clone()));
    call.make_value(Unknown { encoder_name_and_argument, min_length, ..call.build_unknown_result() })
}

/// Returns the value that the unknown string `text` encodes, if one of the functions `encoder_names` produced `text`.
fn find_encoder_argument(text: &Value, encoder_names: &[&str]) -> Option<Value> {
    let (encoder_name, value) = text.as_unknown()?.encoder_name_and_argument.as_ref()?;
    if !encoder_names.contains(encoder_name) {
        return None;
    }
    Some(value.with_enclosing_value_origin(&text.origin).with_marks_added(text.origin.marks & Marks::SENSITIVE))
}
