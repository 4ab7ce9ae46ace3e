//! The input of a decoder such as `yamldecode`: a string as parsable text, and the mapping from that text to source
//! locations.
//!
//! The string can be partly known: `"name: ${var.unset}"` has a known and an unknown segment. Each unknown segment is
//! replaced with a marker, so that the text around it can be parsed.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::strings::get_string_segments;
use crate::source::Span;
use crate::value::{Marks, Origin, Value};

/// A Unicode private-use character. In the text to parse, an unknown segment is written as `<marker><segment
/// index><marker>`.
pub(super) const UNKNOWN_MARKER: char = '\u{E000}';
/// The search for each end of a line stops after this many bytes, so a longer line is not located in the source.
const MAX_LINE_BYTES: usize = 512;

/// The `(hash, offset)` of each trimmed line of a text, sorted. Blank lines and comments are omitted.
struct LineHashIndex(Vec<(u64, usize)>);

impl LineHashIndex {
    fn from_text(text: &[u8]) -> Self {
        let mut entries = Vec::new();
        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            let line = text[line_start..line_end].trim_ascii();
            if !line.is_empty() && !line.starts_with(b"#") {
                entries.push((hash_line(line), line.as_ptr().addr() - text.as_ptr().addr()));
            }
            line_start = line_end + 1;
        }
        entries.sort_unstable();
        Self(entries)
    }

    /// Returns the entries with `hash`, in order of offset.
    fn find_by_hash(&self, hash: u64) -> &[(u64, usize)] {
        let entries = &self.0[self.0.partition_point(|&(line_hash, _)| line_hash < hash)..];
        &entries[..entries.partition_point(|&(line_hash, _)| line_hash == hash)]
    }
}

fn hash_line(line: &[u8]) -> u64 {
    FxBuildHasher.hash_one(line)
}

/// The first argument of a call of a decoding function.
pub(super) struct DecoderInput<'d, 'w> {
    pub call: &'d CallContext<'d, 'w>,
    /// The text to parse, with markers for the unknown segments.
    pub text: String,
    segments: &'d [Value],
    /// The byte offset in `text` of each of `segments`.
    segment_offsets: Vec<usize>,
    /// The lines of `text`.
    line_index: OnceCell<LineHashIndex>,
    /// The lines of each heredoc or template file that has been searched, by its span.
    source_line_indexes: RefCell<FxHashMap<Span, LineHashIndex>>,
}

impl<'d, 'w> DecoderInput<'d, 'w> {
    /// Creates the input from the first argument of `call`.
    pub(crate) fn new(call: &'d CallContext<'d, 'w>) -> Self {
        let segments = get_string_segments(&call.arguments[0]);
        let mut text = String::new();
        let mut segment_offsets = Vec::with_capacity(segments.len());
        for (index, segment) in segments.iter().enumerate() {
            segment_offsets.push(text.len());
            match segment.as_str() {
                Some(segment_text) => text.push_str(segment_text),
                None => text.push_str(&format!("{UNKNOWN_MARKER}{index}{UNKNOWN_MARKER}")),
            }
        }
        Self {
            call,
            text,
            segments,
            segment_offsets,
            line_index: OnceCell::new(),
            source_line_indexes: RefCell::default(),
        }
    }

    /// Returns `true` if the input has no unknown segment.
    pub(crate) fn is_known(&self) -> bool {
        self.call.arguments[0].is_known()
    }

    /// Splits the parsed `scalar` into known strings with `origin`, and the unknown segments that its markers denote.
    /// Returns `None` if it has no marker.
    pub(crate) fn split_at_unknowns(&self, scalar: &str, origin: &Origin) -> Option<Vec<Value>> {
        if self.is_known() || !scalar.contains(UNKNOWN_MARKER) {
            return None;
        }
        let mut segments = Vec::new();
        for (position, part) in scalar.split(UNKNOWN_MARKER).enumerate() {
            let is_between_markers = position % 2 == 1;
            if is_between_markers
                && let Ok(index) = part.parse::<usize>()
                && let Some(unknown_segment) = self.segments.get(index)
            {
                segments.push(unknown_segment.with_marks_added(origin.marks & Marks::PROPAGATING));
            } else if !part.is_empty() {
                segments.push(Value::new(part, origin.clone()));
            }
        }
        Some(segments)
    }

    /// Returns the origin of the value at `range` of the text. In order of preference, that is its location in a file
    /// or a template, the value that was interpolated there, or the call.
    pub(crate) fn find_origin(&self, range: Range<usize>) -> Origin {
        let argument_origin = &self.call.arguments[0].origin;
        let range_origin = self.find_segment_origin(range.clone());
        // In `"${var.name}"`, only the text between the quotes comes from the interpolated value.
        let is_quoted =
            range.len() > 2 && self.text.get(range.clone()).is_some_and(|text| text.starts_with(['"', '\'']));
        let content_origin =
            if is_quoted { self.find_segment_origin(range.start + 1..range.end - 1) } else { range_origin.clone() };
        let mut origin = match (range_origin, content_origin) {
            (Some(origin), _) if origin.has_any_mark(Marks::VERBATIM) => origin,
            (_, Some(origin)) if let Some(span) = self.find_source_span(origin.span, range) => {
                Origin::from_span(span).with_enclosing_value_origin(argument_origin)
            }
            (_, Some(origin)) if origin.span != argument_origin.span => origin,
            _ => self.call.origin.clone(),
        };
        origin.marks.remove(Marks::VERBATIM);
        origin.with_marks_added(self.call.origin.marks & Marks::PROPAGATING)
    }

    /// Returns the origin of the bytes at `range` of the text, or `None` if they are not within one segment.
    fn find_segment_origin(&self, range: Range<usize>) -> Option<Origin> {
        let index = self.segment_offsets.partition_point(|&offset| offset <= range.start).checked_sub(1)?;
        if self.segment_offsets.get(index + 1).is_some_and(|&next_offset| range.end > next_offset) {
            return None;
        }
        let offset = self.segment_offsets[index];
        let origin = self.segments[index].origin.narrow_to_byte_range(range.start - offset..range.end - offset);
        Some(if self.is_known() { origin } else { origin.with_enclosing_value_origin(&self.call.arguments[0].origin) })
    }

    /// Returns the span of `range` of the text within the heredoc or template at `source_span`, if the line that
    /// contains it appears there unchanged, apart from indentation.
    fn find_source_span(&self, source_span: Span, range: Range<usize>) -> Option<Span> {
        if !source_span.is_user_code() {
            return None;
        }
        let (line_start, line) = self.find_trimmed_line(range.start)?;
        let source_line_start = source_span.start as usize + self.find_source_line(source_span, line_start, line)?;
        let map_offset = |offset: usize| source_line_start + offset.saturating_sub(line_start).min(line.len());
        Some(source_span.with_range(map_offset(range.start)..map_offset(range.end)))
    }

    /// Returns the start offset and the text of the line that contains `offset`, without surrounding whitespace.
    fn find_trimmed_line(&self, offset: usize) -> Option<(usize, &str)> {
        let bytes = self.text.as_bytes();
        let window_start = offset.saturating_sub(MAX_LINE_BYTES);
        let bytes_before = bytes.get(window_start..offset)?;
        let bytes_after = &bytes[offset..bytes.len().min(offset + MAX_LINE_BYTES)];
        let start = window_start + memchr::memrchr(b'\n', bytes_before).map_or(0, |newline_index| newline_index + 1);
        let end = offset + memchr::memchr(b'\n', bytes_after).unwrap_or(bytes_after.len());
        let line = self.text.get(start..end)?;
        Some((end - line.trim_ascii_start().len(), line.trim_ascii()))
    }

    /// Returns the offset within `source_span` of `line`, which starts at `line_start` of the text.
    fn find_source_line(&self, source_span: Span, line_start: usize, line: &str) -> Option<usize> {
        let hash = hash_line(line.as_bytes());
        let mut source_line_indexes = self.source_line_indexes.borrow_mut();
        let source_line_index = source_line_indexes.entry(source_span).or_insert_with(|| {
            let file = self.call.evaluator.workspace().sources.get(source_span.file);
            LineHashIndex::from_text(file.bytes.get(source_span.to_range()).unwrap_or_default())
        });
        let source_matches = source_line_index.find_by_hash(hash);
        let mut occurrence = 0;
        if source_matches.len() > 1 {
            // `line` occurs several times in the source. If it occurs equally often in `self.text`, the nth occurrence
            // in `self.text` corresponds to the nth in the source.
            let line_index = self.line_index.get_or_init(|| LineHashIndex::from_text(self.text.as_bytes()));
            let text_matches = line_index.find_by_hash(hash);
            if text_matches.len() != source_matches.len() {
                return None;
            }
            occurrence = text_matches.binary_search(&(hash, line_start)).ok()?;
        }
        source_matches.get(occurrence).map(|&(_, offset)| offset)
    }
}
