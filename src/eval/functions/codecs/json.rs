//! `jsonencode` and `jsondecode`.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`.

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::decoder_input::DecoderInput;
use super::encoder_output::EncoderOutput;
use super::{make_encoded_unknown, yaml_reader};
use crate::eval::EvalError;
use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::signature::CallResult;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, SpanMapping, parse_json};
use crate::value::{Mapping, MappingEntry, Marks, Number, Origin, Sequence, Type, Value, ValueKind};

/// Implements `jsonencode` for `call`.
pub(super) fn call_jsonencode(call: &CallContext) -> CallResult {
    let value = &call.arguments[0];
    // If `value` is not known, the result is an unknown string with a `min_length` of 1.
    Ok(if value.is_known() { write_document(value).into_value(call) } else { make_encoded_unknown(call, 1) })
}

/// Returns the text of `jsonencode(value)`. `value` must be known.
pub(in crate::eval::functions) fn encode_json(value: &Value) -> String {
    write_document(value).text
}

fn write_document(value: &Value) -> EncoderOutput {
    let mut output = EncoderOutput::default();
    write_value(value, &Origin::new_implicit_default(), &mut output);
    output
}

/// Appends `value` to `output`. `collection_origin` is the origin of the list or map that holds `value`.
fn write_value(value: &Value, collection_origin: &Origin, output: &mut EncoderOutput) {
    let origin = value.origin.clone().with_enclosing_value_origin(collection_origin);
    match &value.kind {
        ValueKind::Sequence(sequence) => {
            output.text.push('[');
            for (index, item) in sequence.items.iter().enumerate() {
                if index > 0 {
                    output.text.push(',');
                }
                write_value(item, &origin, output);
            }
            output.text.push(']');
        }
        ValueKind::Mapping(mapping) => {
            output.text.push('{');
            for (index, entry) in mapping.entries().iter().enumerate() {
                if index > 0 {
                    output.text.push(',');
                }
                write_value(&entry.to_key_value(), &origin, output);
                output.text.push(':');
                write_value(&entry.value, &origin, output);
            }
            output.text.push('}');
        }
        _ => write_scalar(value, collection_origin, output),
    }
}

fn write_scalar(value: &Value, collection_origin: &Origin, output: &mut EncoderOutput) {
    let start = output.text.len();
    for character in value.to_json().unwrap_or_default().chars() {
        // Go escapes these, so that the JSON can be embedded in HTML.
        if matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            output.text.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            output.text.push(character);
        }
    }
    output.record_value_range(value, collection_origin, start);
}

/// Implements `jsondecode` for `call`.
pub(super) fn call_jsondecode(call: &CallContext) -> CallResult {
    if !call.arguments[0].is_known() {
        // JSON is a subset of YAML, and the YAML reader accepts an unknown segment both inside and outside quotes.
        return yaml_reader::call_yamldecode(call);
    }
    let input = DecoderInput::new(call);
    call.check_byte_size_and_consume_steps(input.text.len())?;
    // With this mapping, each span is a byte range of the text.
    let span_mapping = SpanMapping::Verbatim(Span::DUMMY.with_range(0..input.text.len()));
    match parse_json(&input.text, span_mapping) {
        Ok(expr) => decode_value(&expr, &input),
        Err(error) if error.exceeds_limit => Err(call.build_value_too_large_error()),
        // Go decodes an unpaired surrogate as U+FFFD, but the parser rejects it.
        Err(error) if is_surrogate_escape(&input.text, error.span.start as usize) => Ok(call.make_unknown()),
        Err(error) => yaml_reader::decode_with_template_placeholders(call).unwrap_or_else(|| Err(error.message.into())),
    }
}

/// Returns `true` if `text` has an escape from `\uD800` to `\uDFFF` at `offset`.
fn is_surrogate_escape(text: &str, offset: usize) -> bool {
    let hex_digits = text.get(offset..offset + r"\uD800".len()).and_then(|escape| escape.strip_prefix(r"\u"));
    hex_digits.is_some_and(|digits| matches!(u16::from_str_radix(digits, 16), Ok(0xD800..=0xDFFF)))
}

/// Converts `expr`, which was parsed from `input`, to a value.
fn decode_value(expr: &Expr, input: &DecoderInput) -> CallResult {
    let origin = input.find_origin(expr.span.to_range());
    Ok(match &expr.kind {
        ExprKind::Bool(value) => Value::new(*value, origin),
        ExprKind::String(text) => {
            input.call.evaluator.replace_template_placeholders_with_unknowns(Value::new(text.clone(), origin))
        }
        ExprKind::Number(text) => {
            let number = Number::parse(text).ok_or_else(|| EvalError::new_value_too_large(origin.span))?;
            Value::new(number, origin.with_marks_added(Marks::NUMBER_LITERAL))
        }
        ExprKind::Tuple(items) => {
            let items = items.iter().map(|item| decode_value(item, input)).collect::<CallResult<_>>()?;
            Value::new(Sequence::new_tuple(items), origin)
        }
        ExprKind::Object(items) => Value::new(decode_object(items, input)?, origin),
        _ => Value::new(ValueKind::Null(Type::Any), origin),
    })
}

fn decode_object(items: &[(Expr, Expr)], input: &DecoderInput) -> CallResult<Mapping> {
    let mut entries: Vec<MappingEntry> = Vec::new();
    let mut index_by_key = FxHashMap::default();
    for (key, value) in items {
        let key = decode_value(key, input)?.restore_template_placeholder_text();
        let value = decode_value(value, input)?;
        let name = key.as_str().cloned().unwrap_or_default();
        // Terraform accepts a duplicate key if both values have the same type.
        if let Some(earlier_index) = index_by_key.insert(name.clone(), entries.len())
            && entries[earlier_index].value.get_type() != value.get_type()
        {
            return Err(eco_format!("duplicate property `{name}` in a JSON object").into());
        }
        entries.push(MappingEntry { key: name, key_origin: key.origin, value });
    }
    Ok(Mapping::new_object(entries))
}
