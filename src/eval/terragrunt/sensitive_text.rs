//! Replaces the sensitive parts of a string with unknowns before the string is parsed, because parsing drops marks.

use crate::eval::Evaluator;
use crate::value::{Marks, Origin, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value};

/// Returns the unknown string that replaces the sensitive part of `text`.
fn make_masked_segment(text: &Value) -> Value {
    let reason = UnknownReason::new(UnknownKind::NotModeled, "the text contains a sensitive value");
    let unknown = Unknown::new(reason, SymbolId::new_unique(), Type::String);
    Value::new(Unknown { is_never_null: true, ..unknown }, Origin::from_span(text.origin.span))
}

/// Splits the string `value` into segments, with an unknown in place of each sensitive interpolation. If `value` is
/// sensitive and is not the result of a template, the only segment is an unknown.
fn list_masked_segments(value: &Value) -> Vec<Value> {
    let Some(text) = value.as_str().filter(|_| value.origin.has_any_mark(Marks::SENSITIVE)) else {
        return vec![value.clone()];
    };
    // Without its own mark, the origin of a template narrows to the marks of one interpolation.
    let mut template_origin = value.origin.clone();
    template_origin.marks.remove(Marks::SENSITIVE);
    let mut segments = Vec::new();
    let mut literal_start = 0;
    let make_literal = |literal: &str| Value::new(literal, Origin::from_span(value.origin.span));
    for (offset, character) in text.char_indices() {
        let end = offset + character.len_utf8();
        if template_origin.narrow_to_byte_range(offset..end).has_any_mark(Marks::SENSITIVE) {
            if offset > literal_start || segments.is_empty() {
                segments.extend([make_literal(&text[literal_start..offset]), make_masked_segment(value)]);
            }
            literal_start = end;
        }
    }
    segments.push(if segments.is_empty() { make_masked_segment(value) } else { make_literal(&text[literal_start..]) });
    segments
}

impl Evaluator<'_> {
    /// Returns `text`, a known or unknown string, with an unknown in place of each sensitive part.
    pub(super) fn mask_sensitive_text(&self, text: Value) -> Value {
        let segments = match text.as_unknown() {
            Some(unknown) => &unknown.segments[..],
            None => std::slice::from_ref(&text),
        };
        let is_sensitive =
            |segment: &Value| segment.as_str().is_some() && segment.origin.has_any_mark(Marks::SENSITIVE);
        if !segments.iter().any(is_sensitive) {
            return text;
        }
        let masked_segments: Vec<_> = segments.iter().flat_map(list_masked_segments).collect();
        self.concatenate_strings(&masked_segments, text.origin.span).unwrap_or_else(|_| make_masked_segment(&text))
    }
}
