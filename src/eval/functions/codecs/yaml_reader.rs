//! `yamldecode`.
//!
//! The text can have unknown segments, such as the interpolation in `"name: ${var.unset}"`. An unknown segment inside a
//! scalar is assumed to affect only that scalar. Anywhere else, it makes the result unknown.

use std::borrow::Cow;
use std::ops::Range;

use ecow::eco_format;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::decoder_input::{DecoderInput, UNKNOWN_MARKER};
use super::{find_encoder_argument, yaml_scalar};
use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::signature::{CallError, CallResult};
use crate::eval::limits::MAX_VALUE_DEPTH;
use crate::syntax::{find_template_tags_in_lines, measure_yaml_scalar_length};
use crate::value::{
    Mapping, MappingEntry, MappingKind, Marks, Origin, Sequence, SequenceKind, SymbolId, Type, Unknown, Value,
    ValueKind, convert_value,
};

/// The maximum number of parse attempts. The text is parsed again after each call of [`join_with_previous_line`].
const MAX_PARSE_COUNT: usize = 64;
/// The functions whose result `yamldecode` converts back to their argument.
const ENCODER_NAMES: &[&str] = &["yamlencode", "jsonencode"];
/// The anchor id that the parser reports for a node without an anchor.
const NO_ANCHOR: usize = 0;

// `saphyr_parser` exposes the kind of an error only as text, so the next three constants hold its messages.

/// Substrings of the errors for input that Terraform rejects too. After any other error, Terraform may still accept the
/// input, because its parser allows some invalid YAML.
const DEFINITE_ERROR_PATTERNS: &[&str] = &[
    "did not find expected",
    "expected ','",
    "mapping values are not",
    "unknown anchor",
    "end of stream",
    "simple key expect",
    "unexpected character",
];
/// The errors for a line with too little indentation.
const INDENTATION_ERRORS: &[&str] = &["invalid indentation", "invalid indentation in flow construct"];
/// A substring of the error for nesting that exceeds the parser's limit.
const RECURSION_ERROR_PATTERN: &str = "recursion";

/// Implements `yamldecode` for `call`.
pub(super) fn call_yamldecode(call: &CallContext) -> CallResult {
    match decode_text(call) {
        Err(CallError::InvalidArguments(_)) if let Some(result) = decode_with_template_placeholders(call) => result,
        result => result,
    }
}

/// Decodes the argument of `call` as a template that another tool renders first. Each placeholder, such as `{{ name
/// }}`, becomes an unknown.
///
/// Returns `None` if no placeholder starts a line or a value. A placeholder in the middle of a scalar is valid YAML, so
/// it cannot be the cause of a parse error.
pub(super) fn decode_with_template_placeholders(call: &CallContext) -> Option<CallResult> {
    let text = call.arguments[0].as_str()?;
    let placeholder_ranges = find_template_tags_in_lines(text);
    let has_structural_placeholder = placeholder_ranges.iter().any(|placeholder_range| {
        let preceding_text = text[..placeholder_range.start].trim_end_matches([' ', '\t']);
        preceding_text.is_empty() || preceding_text.ends_with(['\n', ':', '-', '[', ','])
    });
    if !has_structural_placeholder {
        return None;
    }
    let arguments = [call.evaluator.replace_ranges_with_unknowns(&call.arguments[0], placeholder_ranges)];
    Some(decode_text(&CallContext { arguments: &arguments, origin: call.origin.clone(), ..*call }))
}

fn decode_text(call: &CallContext) -> CallResult {
    let argument = &call.arguments[0];
    if let Some(value) = find_encoder_argument(argument, ENCODER_NAMES) {
        return Ok(erase_types(&value));
    }
    if argument.as_unknown().is_some_and(|unknown| unknown.segments.is_empty()) {
        return Ok(call.make_unknown());
    }
    let input = DecoderInput::new(call);
    call.check_byte_size_and_consume_steps(input.text.len())?;
    // If `argument` is partly unknown, decoding may fail once it is known, so an enclosing `can` is unknown.
    call.record_possible_failure(argument);
    let mut text = Cow::from(input.text.trim_start_matches('\u{feff}'));
    for _ in 0..MAX_PARSE_COUNT {
        let mut reader = YamlReader::new(&input, &text);
        let result = reader.read_single_document();
        if let Some(line_number) = reader.underindented_line
            && let Some(joined_text) = join_with_previous_line(&text, line_number)
        {
            call.check_byte_size_and_consume_steps(joined_text.len())?;
            drop(reader);
            text = joined_text.into();
        } else if reader.is_error_uncertain && matches!(result, Err(CallError::InvalidArguments(_))) {
            break;
        } else {
            return result;
        }
    }
    Ok(call.make_unknown())
}

/// Returns `text` with spaces in place of the line break before the 1-based `line_number`, if that is between the items
/// of a flow collection.
///
/// Terraform accepts any indentation in a flow collection, but the parser does not. Joining the lines preserves both
/// the meaning and every byte offset.
fn join_with_previous_line(text: &str, line_number: usize) -> Option<String> {
    let (newline_offset, _) = text.match_indices('\n').nth(line_number.checked_sub(2)?)?;
    let preceding_text = text[..newline_offset].trim_end();
    let following_text = &text[newline_offset + 1..];
    let is_between_items =
        preceding_text.ends_with([',', '[', '{']) || following_text.trim_start().starts_with([']', '}']);
    let has_comment = preceding_text.rsplit('\n').next()?.contains('#');
    if !is_between_items || has_comment {
        return None;
    }
    let spaces = " ".repeat(newline_offset + 1 - preceding_text.len());
    Some([preceding_text, &spaces, following_text].concat())
}

/// Returns `value` as it is after encoding and decoding: lists and sets become tuples, and maps become objects.
fn erase_types(value: &Value) -> Value {
    let kind = match &value.kind {
        ValueKind::Null(_) => ValueKind::Null(Type::Any),
        ValueKind::Sequence(sequence) => {
            let items = sequence.items.iter().map(erase_types).collect();
            Sequence::new(SequenceKind::Tuple, items, sequence.find_unknown_length_or_order_reason()).into()
        }
        ValueKind::Mapping(mapping) => {
            let entries = mapping.entries().iter().map(|entry| entry.with_value(erase_types(&entry.value)));
            Mapping::new(MappingKind::Object, entries.collect(), mapping.unknown_remainder.clone()).into()
        }
        ValueKind::Conditional(conditional) => {
            let if_true = erase_types(&conditional.if_true);
            let if_false = erase_types(&conditional.if_false);
            return Value::new_conditional(&conditional.condition, &if_true, &if_false, value.origin.clone());
        }
        ValueKind::Unknown(unknown) if !unknown.ty.is_primitive() => {
            let symbol_id = SymbolId::from_key(("untyped", unknown.symbol_id));
            Unknown { ty: Type::Any, symbol_id, ..Unknown::clone(unknown) }.into()
        }
        kind => kind.clone(),
    };
    Value::new(kind, value.origin.clone())
}

/// Builds a value from the events of the YAML parser.
struct YamlReader<'r, 'w> {
    parser: Parser<'r, StrInput<'r>>,
    input: &'r DecoderInput<'r, 'w>,
    /// Maps the parser's character indexes to byte offsets in the text of `input`. `None` if that text is ASCII.
    byte_offsets: Option<Vec<usize>>,
    /// The anchored values read so far, by anchor id.
    anchors: FxHashMap<usize, Value>,
    /// The number of nodes read so far, with aliases expanded.
    node_count: usize,
    /// The end offset of the last scalar, alias or closing bracket.
    last_token_end: usize,
    /// Whether Terraform may accept the input even though the reader fails.
    is_error_uncertain: bool,
    /// The number of the line that the parser rejected for too little indentation.
    underindented_line: Option<usize>,
}

/// An event and its byte range in the text of the input.
type SpannedEvent<'r> = (Event<'r>, Range<usize>);

impl<'r, 'w> YamlReader<'r, 'w> {
    /// Creates a reader for `text`, which is the text of `input` without a byte-order mark, and possibly with lines
    /// joined.
    fn new(input: &'r DecoderInput<'r, 'w>, text: &'r str) -> Self {
        let byte_offsets = if input.text.is_ascii() {
            None
        } else {
            let skipped_length = input.text.len() - text.len();
            Some(text.char_indices().map(|(offset, _)| skipped_length + offset).chain([input.text.len()]).collect())
        };
        Self {
            parser: Parser::new_from_str(text),
            input,
            byte_offsets,
            anchors: FxHashMap::default(),
            node_count: 0,
            last_token_end: 0,
            is_error_uncertain: !input.is_known(),
            underindented_line: None,
        }
    }

    fn read_event(&mut self) -> CallResult<SpannedEvent<'r>> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                let start = self.get_byte_offset(span.start.index());
                Ok((event, start..self.get_byte_offset(span.end.index()).max(start)))
            }
            Some(Err(error)) => Err(self.handle_parser_error(&error)),
            None => Err("unexpected end of YAML input".into()),
        }
    }

    fn get_byte_offset(&self, character_index: usize) -> usize {
        let text_length = self.input.text.len();
        match &self.byte_offsets {
            Some(byte_offsets) => byte_offsets.get(character_index).copied().unwrap_or(text_length),
            None => character_index.min(text_length),
        }
    }

    /// Converts `error`, and sets `underindented_line` and `is_error_uncertain` from it.
    fn handle_parser_error(&mut self, error: &ScanError) -> CallError {
        let description = error.info();
        if description.contains(RECURSION_ERROR_PATTERN) {
            return self.input.call.build_value_too_large_error();
        }
        let line_number = error.marker().line();
        if INDENTATION_ERRORS.contains(&description) {
            self.underindented_line = Some(line_number);
        }
        if !DEFINITE_ERROR_PATTERNS.iter().any(|pattern| description.contains(pattern)) {
            self.is_error_uncertain = true;
        }
        eco_format!("invalid YAML on line {line_number}: {description}").into()
    }

    fn read_single_document(&mut self) -> CallResult {
        let mut document = None;
        loop {
            match self.read_event()? {
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (Event::StreamEnd, _) => return Ok(document.ok_or("missing start of document: the YAML is empty")?),
                _ if document.is_some() => {
                    return Err("unexpected extra content after value: only one YAML document is allowed".into());
                }
                event => document = Some(self.read_node(event, 0)?),
            }
        }
    }

    /// Reads the node that starts with `event`, at the nesting level `depth`.
    fn read_node(&mut self, (event, range): SpannedEvent, depth: u16) -> CallResult {
        let call = self.input.call;
        if depth > MAX_VALUE_DEPTH {
            return Err(call.build_value_too_large_error());
        }
        let (value, anchor_id) = match event {
            Event::Alias(anchor_id) => (self.read_alias(anchor_id, range.end)?, NO_ANCHOR),
            Event::Scalar(text, style, anchor_id, tag) => {
                (self.read_scalar(&text, style, tag.as_deref(), range)?, anchor_id)
            }
            Event::SequenceStart(anchor_id, tag) if is_tag_compatible(tag.as_deref(), "seq") => {
                (self.read_sequence(range.start, depth)?, anchor_id)
            }
            Event::MappingStart(anchor_id, tag) if is_tag_compatible(tag.as_deref(), "map") => {
                (self.read_mapping(range.start, depth)?, anchor_id)
            }
            _ => return Err("unsupported tag on a YAML sequence or mapping".into()),
        };
        // Aliases can nest a value more deeply than the text does.
        if value.get_depth() > MAX_VALUE_DEPTH {
            return Err(call.build_value_too_large_error());
        }
        self.node_count += 1;
        call.check_result_size_limit(self.node_count)?;
        if anchor_id != NO_ANCHOR {
            self.anchors.insert(anchor_id, value.clone());
        }
        Ok(value)
    }

    /// Returns the value of the alias for `anchor_id`, which ends at the offset `end`.
    fn read_alias(&mut self, anchor_id: usize, end: usize) -> CallResult {
        let value = self.anchors.get(&anchor_id).ok_or("cannot refer to an anchor from inside its own definition")?;
        self.node_count += value.get_node_count() as usize;
        self.last_token_end = end;
        Ok(value.clone())
    }

    /// Returns `true` if the collection at the offset `start` is written with brackets or braces.
    fn is_flow_style(&self, start: usize) -> bool {
        self.input.text[start..].starts_with(['[', '{'])
    }

    /// Returns the origin of the collection at the offset `start`, whose end event is at `end_event_offset`.
    fn finish_collection(&mut self, start: usize, end_event_offset: usize) -> Origin {
        if self.is_flow_style(start) && self.input.text[end_event_offset..].starts_with([']', '}']) {
            self.last_token_end = end_event_offset + 1;
        }
        self.input.find_origin(start..self.last_token_end.max(start))
    }

    fn read_sequence(&mut self, start: usize, depth: u16) -> CallResult {
        let mut items = Vec::new();
        let mut unknown_remainder = None;
        loop {
            let (event, range) = self.read_event()?;
            let unknown_scalar_style = match &event {
                Event::SequenceEnd => {
                    let sequence = Sequence::new(SequenceKind::Tuple, items, unknown_remainder);
                    return Ok(Value::new(sequence, self.finish_collection(start, range.start)));
                }
                Event::Scalar(text, style, ..) if text.contains(UNKNOWN_MARKER) => Some(*style),
                _ => None,
            };
            let item = self.read_node((event, range), depth + 1)?;
            // In a flow sequence, an unknown is often several items, as in `[${join(", ", var.zones)}]`.
            if let Some(style) = unknown_scalar_style
                && self.is_flow_style(start)
                && let Some(unknown) = item.as_unknown()
                && unknown.min_length == 0
            {
                unknown_remainder.get_or_insert_with(|| unknown.reason.clone());
                // An unquoted unknown may also expand to no item, so it is not added to `items`.
                if style == ScalarStyle::Plain {
                    continue;
                }
            }
            items.push(item);
        }
    }

    fn read_mapping(&mut self, start: usize, depth: u16) -> CallResult {
        let mut entries = Vec::new();
        loop {
            let (event, range) = self.read_event()?;
            if event == Event::MappingEnd {
                return Ok(Value::new(Mapping::new_object(entries), self.finish_collection(start, range.start)));
            }
            if is_merge_key(&event) {
                append_merged_entries(&self.read_next_node(depth + 1)?, &mut entries)?;
                continue;
            }
            let key = convert_value(&self.read_node((event, range), depth + 1)?, &Type::String)?
                .restore_template_placeholder_text();
            let value = self.read_next_node(depth + 1)?;
            let name = key.as_str().ok_or("a mapping key cannot be null")?.clone();
            entries.push(MappingEntry { key: name, key_origin: key.origin, value });
        }
    }

    fn read_next_node(&mut self, depth: u16) -> CallResult {
        let event = self.read_event()?;
        self.read_node(event, depth)
    }

    fn read_scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, range: Range<usize>) -> CallResult {
        let input = self.input;
        let range = range.start..range.start + measure_yaml_scalar_length(&input.text[range.clone()], style);
        if !range.is_empty() {
            self.last_token_end = range.end;
        }
        let mut origin = input.find_origin(range.clone());
        // The errors in this branch are never shown: the input has an unknown segment, so `decode_text` turns them into
        // an unknown result.
        if let Some(segments) = input.split_at_unknowns(text, &origin) {
            let is_plain = style == ScalarStyle::Plain;
            if is_plain && input.text[range].contains('\n') {
                return Err("a multi-line plain scalar contains an unknown value".into());
            }
            return resolve_partly_known_scalar(&segments, is_plain, origin);
        }
        let kind = resolve_known_scalar(input.call, text, style, tag)?;
        if matches!(kind, ValueKind::Number(_)) {
            origin = origin.with_marks_added(Marks::NUMBER_LITERAL);
        }
        Ok(input.call.evaluator.replace_template_placeholders_with_unknowns(Value::new(kind, origin)))
    }
}

/// Returns `true` if `tag` is absent, or is the core schema tag `!!<name>`.
fn is_tag_compatible(tag: Option<&Tag>, name: &str) -> bool {
    tag.is_none_or(|tag| tag.is_yaml_core_schema() && tag.suffix == name)
}

fn is_merge_key(event: &Event) -> bool {
    match event {
        Event::Scalar(text, ScalarStyle::Plain, _, None) => text == "<<",
        Event::Scalar(.., Some(tag)) => is_tag_compatible(Some(tag), "merge"),
        _ => false,
    }
}

/// Appends to `entries` those of `merged_value`, which is the value of a `<<` key.
///
/// Unlike in the YAML specification, the last occurrence of a key wins in Terraform, even within a list of mappings.
fn append_merged_entries(merged_value: &Value, entries: &mut Vec<MappingEntry>) -> CallResult<()> {
    let sources = match merged_value.as_sequence() {
        Some(sequence) if sequence.unknown_remainder.is_none() => &sequence.items,
        _ => std::slice::from_ref(merged_value),
    };
    for source in sources {
        match source.as_mapping() {
            Some(mapping) if mapping.unknown_remainder.is_none() => entries.extend_from_slice(mapping.entries()),
            _ => return Err("the merge key `<<` requires a mapping or a sequence of mappings".into()),
        }
    }
    Ok(())
}

/// Returns the value of the scalar `text`, which is written in `style` with `tag`.
fn resolve_known_scalar(
    call: &CallContext,
    text: &str,
    style: ScalarStyle,
    tag: Option<&Tag>,
) -> CallResult<ValueKind> {
    let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
    let resolve_as_plain = || yaml_scalar::resolve_plain_scalar(text).unwrap_or_else(|| call.make_unknown().kind);
    let Some(tag) = tag else {
        let is_plain = style == ScalarStyle::Plain || (text.is_empty() && !is_quoted);
        return Ok(if is_plain { resolve_as_plain() } else { text.into() });
    };
    match tag.is_yaml_core_schema().then_some(tag.suffix.as_str()) {
        Some("str" | "binary") => Ok(text.into()),
        Some("int" | "float" | "bool" | "null" | "timestamp") if is_quoted => Ok(text.into()),
        Some("timestamp") => Ok(resolve_as_plain()),
        Some(tag_name @ ("int" | "float" | "bool" | "null")) => match resolve_as_plain() {
            ValueKind::String(_) => Err(eco_format!("cannot parse a YAML scalar as `!!{tag_name}`").into()),
            kind => Ok(kind),
        },
        _ => Err("unsupported tag on a YAML scalar".into()),
    }
}

/// Returns the value of a scalar that consists of known and unknown `segments`, and is unquoted if `is_plain`.
fn resolve_partly_known_scalar(segments: &[Value], is_plain: bool, origin: Origin) -> CallResult {
    // The unknown output of a `for` directive has no type, and can contain more keys or items.
    if segments.iter().any(|segment| segment.get_type() != Type::String) {
        return Err("an unknown value may change the structure of the document".into());
    }
    let origin = if let [segment] = segments { segment.origin.clone() } else { origin };
    Ok(match segments {
        [segment] if is_plain && let Some(value) = find_encoder_argument(segment, ENCODER_NAMES) => erase_types(&value),
        _ if is_plain && !segments.iter().any(implies_string_type) => {
            Value::new(Unknown::from_operation("yaml", segments, Type::Any), origin)
        }
        _ => Value::new(Unknown::from_concatenation(segments), origin),
    })
}

/// Returns `true` if a plain scalar that contains `segment` is taken to be a string, and not a number, a bool or null.
fn implies_string_type(segment: &Value) -> bool {
    match &segment.kind {
        ValueKind::String(text) => {
            text.contains(|character: char| !character.is_ascii_digit() && !"+-. ".contains(character))
        }
        ValueKind::Unknown(unknown) => unknown.min_length > 0 && unknown.encoder_name_and_argument.is_none(),
        _ => false,
    }
}
