//! String functions. As in Terraform, lengths and offsets count grapheme clusters.

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::call_context::{CallContext, list_known_items};
use super::manifests::{DOCUMENT_SEPARATOR, split_at_separators};
use super::signature::{CallResult, Function, NUMBER, POSSIBLY_UNKNOWN_STRING, STRING, SignatureType};
use crate::value::{Marks, Type, Unknown, Value, ValueKind};

/// The signatures of the string functions.
///
/// A placeholder for another tool, such as `{{ name }}`, is normally unknown. In a search pattern or a separator it is
/// ordinary text, which `with_literal_template_placeholders_in_argument` declares.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("lower", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, |call| {
        convert_case(call, to_lowercase_char)
    }),
    Function::new("upper", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, |call| {
        convert_case(call, to_uppercase_char)
    }),
    Function::new("title", &[STRING], SignatureType::String, call_title),
    Function::new("chomp", &[STRING], SignatureType::String, |call| {
        make_string_result(call, call.get_string(0)?.trim_end_matches(['\r', '\n']))
    }),
    Function::new("trimspace", &[STRING], SignatureType::String, |call| {
        make_string_result(call, call.get_string(0)?.trim())
    }),
    Function::new("trim", &[STRING, STRING], SignatureType::String, call_trim),
    Function::new("trimprefix", &[STRING, STRING], SignatureType::String, call_trimprefix)
        .with_literal_template_placeholders_in_argument(1),
    Function::new("trimsuffix", &[STRING, STRING], SignatureType::String, call_trimsuffix)
        .with_literal_template_placeholders_in_argument(1),
    Function::new("startswith", &[POSSIBLY_UNKNOWN_STRING, STRING], SignatureType::Bool, call_startswith)
        .with_literal_template_placeholders_in_argument(1),
    Function::new("endswith", &[POSSIBLY_UNKNOWN_STRING, STRING], SignatureType::Bool, call_endswith)
        .with_literal_template_placeholders_in_argument(1),
    Function::new("strcontains", &[POSSIBLY_UNKNOWN_STRING, STRING], SignatureType::Bool, call_strcontains)
        .with_literal_template_placeholders_in_argument(1),
    Function::new("strrev", &[STRING], SignatureType::String, call_strrev),
    Function::new("substr", &[POSSIBLY_UNKNOWN_STRING, NUMBER, NUMBER], SignatureType::String, call_substr),
    Function::new("indent", &[NUMBER, POSSIBLY_UNKNOWN_STRING], SignatureType::String, call_indent),
    Function::new("split", &[STRING, POSSIBLY_UNKNOWN_STRING], SignatureType::StringList, call_split)
        .with_literal_template_placeholders_in_argument(0),
    Function::new(
        "join",
        &[POSSIBLY_UNKNOWN_STRING, SignatureType::StringList.require_known_shape()],
        SignatureType::String,
        call_join,
    )
    .with_variadic(SignatureType::StringList.require_known_shape()),
];

/// Returns the string `result` as a value. If it equals the first argument of `call`, it keeps that argument's origin.
pub(super) fn make_string_result(call: &CallContext, result: &str) -> CallResult {
    Ok(if call.get_string(0)? == result { call.arguments[0].clone() } else { call.make_value(result) })
}

/// Returns the known and unknown segments of the string `text`: `"pool-${var.unset}"` has one of each. A string that is
/// fully known or fully unknown is its own only segment.
pub(super) fn get_string_segments(text: &Value) -> &[Value] {
    match text.as_unknown() {
        Some(unknown) if !unknown.segments.is_empty() => &unknown.segments,
        _ => std::slice::from_ref(text),
    }
}

/// Applies `transform`, which must not shorten a string, to each known segment of `text`. If `keeps_encoded_value`, an
/// unknown segment that encodes a value still decodes to it afterwards.
fn map_known_segments(
    call: &CallContext,
    text: &Value,
    keeps_encoded_value: bool,
    transform: &dyn Fn(&str) -> CallResult<String>,
) -> CallResult {
    call.record_possible_failure_if_nullable(text);
    let known_arguments = call.arguments.iter().filter(|argument| argument.is_known());
    let segments = get_string_segments(text).iter().map(|segment| {
        let ValueKind::Unknown(unknown) = &segment.kind else {
            return Ok(call.make_value(transform(segment.as_str().map_or("", |text| text))?));
        };
        let operands: Vec<_> = known_arguments.clone().chain([segment]).cloned().collect();
        let mut result = Unknown::from_operation(call.function.name, &operands, Type::String);
        result.min_length = unknown.min_length;
        if keeps_encoded_value {
            result.encoder_name_and_argument = unknown.encoder_name_and_argument.clone();
        }
        Ok(call.make_value(result))
    });
    call.concatenate_strings(&segments.collect::<CallResult<Vec<_>>>()?)
}

fn to_lowercase_char(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// Go maps each character to exactly one character, so `ß` does not become `SS`.
fn to_uppercase_char(character: char) -> char {
    let mut uppercase = character.to_uppercase();
    match (uppercase.next(), uppercase.next()) {
        (Some(uppercase_character), None) => uppercase_character,
        _ => character,
    }
}

fn convert_case(call: &CallContext, convert_char: fn(char) -> char) -> CallResult {
    let convert_text = |text: &str| text.chars().map(convert_char).collect::<String>();
    match call.arguments[0].as_str() {
        Some(text) => make_string_result(call, &convert_text(text)),
        None => map_known_segments(call, &call.arguments[0], false, &|text| Ok(convert_text(text))),
    }
}

fn call_title(call: &CallContext) -> CallResult {
    let mut result = String::new();
    let mut is_word_start = true;
    for character in call.get_string(0)?.chars() {
        result.push(if is_word_start { to_uppercase_char(character) } else { character });
        is_word_start = is_word_separator(character);
    }
    make_string_result(call, &result)
}

fn is_word_separator(character: char) -> bool {
    if character.is_ascii() {
        !character.is_ascii_alphanumeric() && character != '_'
    } else {
        character.is_whitespace()
    }
}

fn call_trim(call: &CallContext) -> CallResult {
    let trimmed_characters: FxHashSet<char> = call.get_string(1)?.chars().collect();
    make_string_result(call, call.get_string(0)?.trim_matches(|character| trimmed_characters.contains(&character)))
}

fn call_trimprefix(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    make_string_result(call, text.strip_prefix(call.get_string(1)?).unwrap_or(text))
}

fn call_trimsuffix(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    make_string_result(call, text.strip_suffix(call.get_string(1)?).unwrap_or(text))
}

fn call_startswith(call: &CallContext) -> CallResult {
    match_affix(call, get_string_segments(&call.arguments[0]).first(), |text, prefix| text.starts_with(prefix))
}

fn call_endswith(call: &CallContext) -> CallResult {
    match_affix(call, get_string_segments(&call.arguments[0]).last(), |text, suffix| text.ends_with(suffix))
}

/// Tests with `has_affix` whether the first argument, whose first or last segment is `segment`, has the second argument
/// as a prefix or a suffix.
fn match_affix(call: &CallContext, segment: Option<&Value>, has_affix: fn(&str, &str) -> bool) -> CallResult {
    let affix = call.get_string(1)?;
    let Some(segment_text) = segment.and_then(Value::as_str) else { return Ok(call.make_unknown()) };
    Ok(if has_affix(segment_text, affix) {
        call.make_value(true)
    } else if !call.arguments[0].is_known() && has_affix(affix, segment_text) {
        // The adjacent unknown segment may complete the affix.
        call.make_unknown()
    } else {
        call.make_value(false)
    })
}

fn call_strcontains(call: &CallContext) -> CallResult {
    let text = &call.arguments[0];
    let substring = call.get_string(1)?;
    let is_found =
        get_string_segments(text).iter().filter_map(Value::as_str).any(|segment| segment.contains(substring));
    Ok(if is_found || text.is_known() { call.make_value(is_found) } else { call.make_unknown() })
}

fn call_strrev(call: &CallContext) -> CallResult {
    make_string_result(call, &call.get_string(0)?.graphemes(true).rev().collect::<String>())
}

fn call_substr(call: &CallContext) -> CallResult {
    let text = &call.arguments[0];
    let offset = call.get_integer(1)?;
    // A negative length selects the rest of the string. With a negative offset, so does a length of 0.
    let max_length = match usize::try_from(call.get_integer(2)?) {
        Ok(length) if length > 0 || offset >= 0 => length,
        _ => usize::MAX,
    };
    let distance = offset.unsigned_abs() as usize;
    let compute_start = |text_length: usize| if offset < 0 { text_length.saturating_sub(distance) } else { distance };
    let extract = |text: &str| {
        let start = compute_start(text.graphemes(true).count());
        text.graphemes(true).skip(start).take(max_length).collect::<String>()
    };
    let Some(unknown) = text.as_unknown() else { return make_string_result(call, &extract(call.get_string(0)?)) };
    if offset >= 0
        && let Some(known_prefix) = get_string_segments(text)[0].as_str()
        && known_prefix.graphemes(true).count() >= distance.saturating_add(max_length)
    {
        return Ok(call.make_value(extract(known_prefix)));
    }
    call.record_possible_failure_if_nullable(text);
    let min_length = unknown.min_length.saturating_sub(compute_start(unknown.min_length)).min(max_length);
    Ok(call.make_value(Unknown { min_length, ..call.build_unknown_result() }))
}

fn call_indent(call: &CallContext) -> CallResult {
    let space_count = usize::try_from(call.get_integer(0)?).map_err(|_| "the number of spaces must not be negative")?;
    // Indented JSON or YAML decodes to the same value.
    let keeps_encoded_value = true;
    map_known_segments(call, &call.arguments[1], keeps_encoded_value, &|text| {
        call.check_byte_size_and_consume_steps(text.split('\n').count().saturating_mul(space_count))?;
        Ok(text.replace('\n', &format!("\n{}", " ".repeat(space_count))))
    })
}

fn call_split(call: &CallContext) -> CallResult {
    let separator = call.get_string(0)?;
    let argument = &call.arguments[1];
    if separator.contains(DOCUMENT_SEPARATOR) {
        return split_yaml_stream(call, separator, argument);
    }
    if !argument.is_known() {
        return Ok(call.make_unknown());
    }
    let text = call.get_string(1)?;
    // With an empty separator, Rust yields an empty string at each end, and Go does not.
    let iter_parts = || text.split(separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    call.check_size_and_consume_steps(iter_parts().count())?;
    let items = iter_parts().map(|part| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let origin = argument.origin.narrow_to_byte_range(start..start + part.len());
        // The byte offsets in a computed origin refer to the whole string, and do not apply to `part`.
        let origin = if origin.has_any_mark(Marks::COMPUTED) { call.origin.clone() } else { origin };
        Value::new(part, origin.with_marks_added(call.origin.marks & Marks::PROPAGATING))
    });
    Ok(call.make_string_list(items.collect()))
}

/// Splits `text` at a `separator` that contains `---`. Unlike other calls of `split`, this accepts partly known text.
fn split_yaml_stream(call: &CallContext, separator: &str, text: &Value) -> CallResult {
    let find_separators =
        |segment: &str| segment.match_indices(separator).map(|(start, _)| start..start + separator.len()).collect();
    let Some(documents) = split_at_separators(call, text, find_separators) else { return Ok(call.make_unknown()) };
    call.check_size_and_consume_steps(documents.len())?;
    Ok(call.make_string_list(documents))
}

fn call_join(call: &CallContext) -> CallResult {
    let separator = &call.arguments[0];
    let mut segments = Vec::new();
    for item in call.arguments[1..].iter().flat_map(list_known_items) {
        if item.is_null() {
            return Err("cannot concatenate null values".into());
        }
        call.record_possible_failure_if_nullable(&item);
        if !segments.is_empty() {
            segments.push(separator.clone());
        }
        let has_null_branch = item.collect_branches().iter().any(|branch| branch.is_null());
        segments.push(if has_null_branch { item.widen_to_unknown() } else { item });
    }
    call.concatenate_strings(&segments)
}
