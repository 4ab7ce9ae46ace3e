//! The manifest functions of the `kubernetes` provider, and the splitting of a YAML stream into documents.

use std::ops::Range;

use super::call_context::CallContext;
use super::signature::{CallResult, Function, POSSIBLY_UNKNOWN_STRING, SignatureType};
use super::strings::get_string_segments;
use crate::eval::{EvalScope, Evaluator};
use crate::value::{Marks, Origin, Sequence, Unknown, Value};

/// The line that separates the documents of a YAML stream.
pub(super) const DOCUMENT_SEPARATOR: &str = "---";

/// The signatures of the `kubernetes` provider's functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("provider::kubernetes::manifest_decode", &[POSSIBLY_UNKNOWN_STRING], SignatureType::Any, |call| {
        call.call_function("yamldecode", call.arguments)
    }),
    Function::new(
        "provider::kubernetes::manifest_decode_multi",
        &[POSSIBLY_UNKNOWN_STRING],
        SignatureType::Any,
        call_manifest_decode_multi,
    ),
    Function::new(
        "provider::kubernetes::manifest_encode",
        &[SignatureType::Any.allow_unknown()],
        SignatureType::String,
        call_manifest_encode,
    ),
];

fn call_manifest_decode_multi(call: &CallContext) -> CallResult {
    let Some(documents) = split_documents(call, &call.arguments[0]) else { return Ok(call.make_unknown()) };
    let manifests = documents.into_iter().map(|document| call.call_function("yamldecode", &[document]));
    Ok(call.make_value(Sequence::new_tuple(manifests.collect::<CallResult<_>>()?)))
}

/// Returns an unknown string, because the provider formats YAML differently from `yamlencode`. The unknown records the
/// argument of `call`, so that `yamldecode` can return it.
fn call_manifest_encode(call: &CallContext) -> CallResult {
    let encoder_name_and_argument = Some(("yamlencode", call.arguments[0].clone()));
    Ok(call.make_value(Unknown { encoder_name_and_argument, ..call.build_unknown_result() }))
}

/// Splits the string `text` at the byte ranges that `find_separators` returns for each known segment. An unknown
/// segment, such as the interpolation in `"name: ${var.unset}"`, is assumed to contain no separator. Returns `None` if
/// no segment is known.
pub(super) fn split_at_separators(
    call: &CallContext,
    text: &Value,
    find_separators: impl Fn(&str) -> Vec<Range<usize>>,
) -> Option<Vec<Value>> {
    let segments = get_string_segments(text);
    if !segments.iter().any(Value::is_known) {
        return None;
    }
    let join_segments = |segments: &[Value]| {
        let part = match segments {
            [segment] => segment.clone(),
            _ => Value::new(Unknown::from_concatenation(segments), Origin::from_inputs(text.origin.span, [text])),
        };
        part.with_marks_added(call.origin.marks & Marks::PROPAGATING)
    };
    let mut parts = Vec::new();
    let mut part_segments = Vec::new();
    for segment in segments {
        let Some(segment_text) = segment.as_str() else {
            part_segments.push(segment.clone());
            continue;
        };
        let mut start = 0;
        for separator in find_separators(segment_text) {
            part_segments.push(slice_segment(segment, segment_text, start..separator.start));
            parts.push(join_segments(&part_segments));
            part_segments.clear();
            start = separator.end;
        }
        part_segments.push(slice_segment(segment, segment_text, start..segment_text.len()));
    }
    parts.push(join_segments(&part_segments));
    Some(parts)
}

/// Returns the bytes at `range` of the string `segment`, whose text is `segment_text`.
fn slice_segment(segment: &Value, segment_text: &str, range: Range<usize>) -> Value {
    let mut origin = segment.origin.narrow_to_byte_range(range.clone());
    if origin.has_any_mark(Marks::COMPUTED) {
        // `segment` is not a verbatim copy of source text, so `range` maps to no source span. `yamldecode` later finds
        // the location of each value by matching source lines.
        origin = Origin::from_inputs(segment.origin.span, [segment]);
    }
    Value::new(&segment_text[range], origin)
}

/// Returns the documents of the YAML stream `text`, except blank ones. Returns `None` if no part of `text` is known.
pub(super) fn split_documents(call: &CallContext, text: &Value) -> Option<Vec<Value>> {
    let mut documents = split_at_separators(call, text, find_document_separators)?;
    documents.retain(|document| !document.as_str().is_some_and(|text| is_blank_document(text)));
    Some(documents)
}

/// Returns the range of each `---` in `text` that starts a line, and is followed by whitespace or the end of `text`.
fn find_document_separators(text: &str) -> Vec<Range<usize>> {
    let is_separator = |range: &Range<usize>| {
        (range.start == 0 || text[..range.start].ends_with('\n'))
            && text[range.end..].chars().next().is_none_or(char::is_whitespace)
    };
    let ranges = text.match_indices(DOCUMENT_SEPARATOR).map(|(start, _)| start..start + DOCUMENT_SEPARATOR.len());
    ranges.filter(is_separator).collect()
}

fn is_blank_document(text: &str) -> bool {
    text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

impl Evaluator<'_> {
    /// Returns `yamldecode(text)`. If `text` is not one valid YAML document, returns an unknown and reports nothing.
    pub(crate) fn decode_yaml(&self, text: &Value, scope: &EvalScope) -> Value {
        let result = self.call_by_name("yamldecode", std::slice::from_ref(text), text.origin.span, scope);
        result.unwrap_or_else(|error| error.to_unknown())
    }
}
