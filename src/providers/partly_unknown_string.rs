//! Represents a partly unknown string as plain text, so that it can be searched and split.
//!
//! For example, `"${var.key}=gpu"` with an unknown `var.key` has two segments: an unknown, and the known text `=gpu`.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use crate::source::SourceMap;
use crate::syntax::{Expr, ExprKind, TemplatePart, find_template_tags_in_lines};
use crate::value::{Marks, Type, Unknown, UnknownKind, UnknownReason, Value};

/// The private-use character that replaces each unknown segment of a string.
pub(super) const UNKNOWN_SEGMENT: char = '\u{F8FF}';

/// The text of a string value, whose substrings can be converted back to values with their own origins.
pub(super) struct PartlyUnknownString<'v> {
    /// The known segments, with [`UNKNOWN_SEGMENT`] in place of each unknown one.
    pub text: String,
    source_value: &'v Value,
    /// The byte offset in `text` and the value of each segment.
    segments: Vec<(usize, Cow<'v, Value>)>,
}

impl<'v> PartlyUnknownString<'v> {
    /// Returns the text of `value`, which should be a string or an unknown. Any other value, including a conditional
    /// one, becomes a single unknown segment.
    pub(crate) fn from_value(value: &'v Value) -> Self {
        let segments = match value.as_unknown() {
            Some(unknown) if !unknown.segments.is_empty() => unknown.segments.as_slice(),
            _ => std::slice::from_ref(value),
        };
        let mut partial_string = Self { text: String::new(), source_value: value, segments: Vec::new() };
        for segment in segments {
            // The evaluator leaves another tool's placeholders, such as `{{ name }}`, as literal text in a multi-line
            // string. Each becomes an unknown segment here.
            let placeholder_ranges = segment.as_str().map(|text| find_template_tags_in_lines(text)).unwrap_or_default();
            if placeholder_ranges.is_empty() {
                partial_string.push_segment(Cow::Borrowed(segment));
                continue;
            }
            let reason = UnknownReason::new(UnknownKind::TemplatePlaceholder, "user_data");
            for subsegment in segment.split_at_placeholders(placeholder_ranges, &reason) {
                partial_string.push_segment(Cow::Owned(subsegment));
            }
        }
        partial_string
    }

    fn push_segment(&mut self, segment: Cow<'v, Value>) {
        let offset = self.text.len();
        match segment.as_str() {
            Some(text) => self.text.push_str(text),
            None => self.text.push(UNKNOWN_SEGMENT),
        }
        self.segments.push((offset, segment));
    }

    /// Returns `substring`, which must be a slice of `self.text`, as a value whose origin is the source of its bytes.
    pub(crate) fn get_substring(&self, substring: &str) -> Value {
        let start = self.get_offset(substring);
        self.get_byte_range(start..start + substring.len())
    }

    /// Like [`Self::get_substring`], but also narrows the span of text from a heredoc or a template, whose offsets
    /// differ from those in its file. It does so by searching that span of `sources` for `substring`.
    pub(crate) fn locate_substring(&self, substring: &str, sources: &SourceMap) -> Value {
        let mut value = self.get_substring(substring);
        let span = value.origin.span;
        if substring.is_empty()
            || !span.is_user_code()
            || value.origin.has_any_mark(Marks::VERBATIM)
            || !value.is_known()
        {
            return value;
        }
        let start = self.get_offset(substring);
        let file = sources.get(span.file);
        let find_with_prefix = |prefix_length: usize| {
            let needle = &self.text[start - prefix_length..start + substring.len()];
            let match_offset = memmem::find(file.bytes.get(span.to_range())?, needle.as_bytes())?;
            Some(span.to_range().start + match_offset + prefix_length)
        };
        // The preceding text on the same line distinguishes this occurrence of `substring` from earlier ones.
        let line_prefix = self.text[..start].rsplit(['\n', UNKNOWN_SEGMENT]).next().unwrap_or_default().trim_start();
        if let Some(file_offset) = find_with_prefix(line_prefix.len()).or_else(|| find_with_prefix(0)) {
            let exact_span = file.make_span(file_offset..file_offset + substring.len());
            value.origin = value.origin.with_span(exact_span).with_marks_added(Marks::VERBATIM);
        }
        value
    }

    /// Returns an unknown for a substring whose position in the text cannot be determined.
    ///
    /// Two results are provably equal if they come from the same string and have the same `component_name`.
    pub(crate) fn build_unknown_substring(&self, component_name: &str) -> Value {
        let unknown = Unknown::from_operation(component_name, std::slice::from_ref(self.source_value), Type::String);
        Value::new(unknown, self.source_value.origin.clone())
    }

    fn get_offset(&self, substring: &str) -> usize {
        substring.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn get_byte_range(&self, range: Range<usize>) -> Value {
        let mut parts = Vec::new();
        for &(start, ref segment) in &self.segments {
            let end = start + segment.as_str().map_or(UNKNOWN_SEGMENT.len_utf8(), |text| text.len());
            let overlap = range.start.max(start)..range.end.min(end);
            if overlap.is_empty() {
                continue;
            }
            if segment.is_known() {
                let origin = segment.origin.narrow_to_byte_range(overlap.start - start..overlap.end - start);
                parts.push(Value::new(&self.text[overlap], origin));
            } else {
                parts.push(Value::clone(segment));
            }
        }
        let origin = self.source_value.origin.clone();
        match parts.as_slice() {
            [part] if part.origin.span != origin.span => part.with_enclosing_value_origin(&origin),
            [part] => Value::new(part.kind.clone(), origin),
            _ if parts.iter().all(Value::is_known) => Value::new(&self.text[range], origin),
            _ => Value::new(Unknown::from_concatenation(&parts), origin),
        }
    }
}

/// Returns the text of `expression` without evaluating it, if it is a string literal or a template.
///
/// Each interpolation becomes [`UNKNOWN_SEGMENT`], and the body of each `if`, `else` and `for` directive appears once.
pub(super) fn to_literal_text(expression: &Expr) -> Option<String> {
    match &expression.kind {
        ExprKind::String(text) => Some(text.to_string()),
        ExprKind::Template(parts) => {
            let mut text = String::new();
            append_template_parts(parts, &mut text);
            Some(text)
        }
        _ => None,
    }
}

fn append_template_parts(parts: &[TemplatePart], text: &mut String) {
    for part in parts {
        match part {
            TemplatePart::Literal(literal) => text.push_str(literal),
            TemplatePart::Interpolation(_) => text.push(UNKNOWN_SEGMENT),
            TemplatePart::If(_, if_true, if_false) => {
                append_template_parts(if_true, text);
                append_template_parts(if_false, text);
            }
            TemplatePart::For(_, body) => append_template_parts(body, text),
        }
    }
}
