//! `format` and `formatlist`. As in a template, the text around an unknown argument stays known.

use ecow::eco_format;

use super::call_context::{CallContext, list_known_items};
use super::format_verb::FormatVerb;
use super::sequences::{find_unknown_length_reason, may_be_list};
use super::signature::{ANY_VALUE, CallResult, Function, STRING, SignatureType};
use crate::value::{Origin, Type, Unknown, Value, convert_value};

/// The signatures of `format` and `formatlist`.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("format", &[STRING], SignatureType::String, |call| format_arguments(call, &call.arguments[1..]))
        .with_variadic(ANY_VALUE),
    Function::new("formatlist", &[STRING], SignatureType::StringList, call_formatlist).with_variadic(ANY_VALUE),
];

/// Formats `arguments` with the format string in the first argument of `call`.
fn format_arguments(call: &CallContext, arguments: &[Value]) -> CallResult {
    let literal_origin = Origin::from_inputs(call.origin.span, &call.arguments[..1]);
    let mut remaining_text = call.get_string(0)?;
    let mut segments = Vec::new();
    let mut next_argument_number = 1;
    let mut max_argument_number = 0;
    let mut node_count = 0;
    while let Some((literal, after_percent)) = remaining_text.split_once('%') {
        segments.push(Value::new(literal, literal_origin.clone()));
        if let Some(after_escape) = after_percent.strip_prefix('%') {
            segments.push(Value::new("%", literal_origin.clone()));
            remaining_text = after_escape;
            continue;
        }
        let verb = FormatVerb::parse(after_percent)
            .ok_or("invalid format string: a `%` is not followed by a verb; write `%%` for a percent sign")?;
        let argument_number = verb.argument_number.unwrap_or(next_argument_number);
        let Some(argument) = arguments.get(argument_number - 1) else {
            return Err(eco_format!("not enough arguments for `%{}`", verb.text).into());
        };
        call.check_byte_size_and_consume_steps(verb.width)?;
        // The cost of rounding is quadratic in the precision.
        call.check_size_and_consume_steps((verb.precision.unwrap_or(0) / 16).saturating_pow(2))?;
        let segment = format_argument(call, &verb, argument)?;
        node_count += segment.get_node_count() as usize;
        call.check_result_size_limit(node_count)?;
        segments.push(segment);
        next_argument_number = argument_number + 1;
        max_argument_number = max_argument_number.max(argument_number);
        remaining_text = &after_percent[verb.text.len()..];
    }
    let argument_count = arguments.len();
    if max_argument_number < argument_count {
        let message =
            eco_format!("too many arguments: the format string uses {max_argument_number} of {argument_count}");
        return Err(message.into());
    }
    segments.push(Value::new(remaining_text, literal_origin));
    call.concatenate_strings(&segments)
}

/// Formats `argument`, which can be unknown, with `verb`. If `verb` does not change the text, the origin is kept.
fn format_argument(call: &CallContext, verb: &FormatVerb, argument: &Value) -> CallResult {
    let value = convert_value(argument, &verb.get_operand_type()?)?;
    let make_computed_origin = || Origin::from_inputs(call.origin.span, [argument]);
    if value.is_known() {
        let text = verb.format_value(&value)?;
        let is_unchanged = convert_value(&value, &Type::String)
            .is_ok_and(|string| string.as_str().is_some_and(|original_text| *original_text == text));
        return Ok(Value::new(text, if is_unchanged { value.origin } else { make_computed_origin() }));
    }
    let is_non_null_string = argument.get_type() == Type::String && argument.is_never_null();
    if is_non_null_string && matches!(verb.text, "s" | "v") {
        return Ok(value);
    }
    call.record_possible_failure(&value);
    if verb.text == "s" && value.as_unknown().is_some() {
        return Ok(value);
    }
    let unknown = Unknown::from_operation(verb.text, &[value], Type::String);
    Ok(Value::new(Unknown { min_length: verb.width, ..unknown }, make_computed_origin()))
}

fn call_formatlist(call: &CallContext) -> CallResult {
    let arguments = &call.arguments[1..];
    if arguments.iter().any(|argument| may_be_list(argument) && find_unknown_length_reason(argument).is_some()) {
        return Ok(call.make_unknown());
    }
    // The entry is `None` for an argument that is not a list. Such an argument is repeated for each result.
    let item_lists: Vec<Option<Vec<Value>>> =
        arguments.iter().map(|argument| argument.as_sequence().is_some().then(|| list_known_items(argument))).collect();
    let mut lengths = item_lists.iter().flatten().map(Vec::len);
    let result_count = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != result_count) {
        return Err("all list arguments must have the same length".into());
    }
    let mut results = Vec::new();
    let mut node_count = 0;
    for index in 0..result_count {
        let row = item_lists.iter().zip(arguments).map(|(items, argument)| match items {
            Some(items) => items[index].clone(),
            None => argument.clone(),
        });
        let result = format_arguments(call, &row.collect::<Vec<_>>())?;
        node_count += result.get_node_count() as usize;
        call.check_result_size_limit(node_count)?;
        results.push(result);
    }
    Ok(call.make_string_list(results))
}
