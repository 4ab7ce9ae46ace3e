//! Builds the source snippet of a finding: only its labeled lines, redacted and joined into one text for miette.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use rustc_hash::FxHashMap;

use super::formatting::is_unprintable;
use super::redaction::{ELLIPSIS, FileRedactor, RangeSet, Redactor, find_visible_ranges, is_ignore_comment};
use super::{Report, escape_control_chars};
use crate::diagnostics::SpanLabel;
use crate::source::{FileId, SourceFile, Span};
use crate::value::REDACTED;

/// The length above which only the text around each label is shown, as for a line of minified JSON.
const MAX_LINE_BYTES: usize = 240;
/// The number of bytes that are shown before and after a label on a line longer than `MAX_LINE_BYTES`.
const MARGIN_BYTES: usize = 24;

/// The labeled lines of one finding, which may come from several files.
#[derive(Debug, Default)]
pub(super) struct Snippet {
    text: String,
    lines: Vec<SnippetLine>,
    /// The offset in `text` of each label, with its zero-based column in the file.
    label_columns: Vec<(usize, usize)>,
}

#[derive(Debug)]
struct SnippetLine {
    file: String,
    /// The zero-based line number in `file`.
    line_index: usize,
    source_span: Span,
    /// The range of this line in `Snippet::text`.
    text_range: Range<usize>,
}

/// Builds snippets, and caches the redactor of each file between findings.
pub(super) struct SnippetBuilder<'r> {
    report: &'r Report<'r>,
    redactor: &'r Redactor<'r>,
    file_redactors: FxHashMap<FileId, FileRedactor<'r>>,
}

/// A byte range of a source file, with whether it is printed (`true`) or replaced by an ellipsis (`false`).
type Segment = (Range<usize>, bool);

/// The part of a source line that is shown, and the labels in it.
struct LineWindow {
    span: Span,
    /// The index of each label, with the byte range of the file that it covers on this line.
    labels: Vec<(usize, Range<usize>)>,
}

/// Returns the text of `range` in `file`, with U+FFFD in place of each unprintable character except tab.
fn decode_printable(file: &SourceFile, range: Range<usize>) -> String {
    file.get_text(range).replace(|character| is_unprintable(character) && character != '\t', "\u{FFFD}")
}

/// Returns the printed text of `segments` up to `end_offset` in `file`.
fn render_segments(file: &SourceFile, segments: &[Segment], end_offset: usize) -> String {
    let mut text = String::new();
    for (range, is_visible) in segments.iter().take_while(|(range, _)| range.start < end_offset) {
        if *is_visible {
            text += &decode_printable(file, range.start..range.end.min(end_offset));
        } else {
            text += ELLIPSIS;
        }
    }
    text
}

impl<'r> SnippetBuilder<'r> {
    /// Returns a builder for the findings of `report`.
    pub(crate) fn new(report: &'r Report<'r>, redactor: &'r Redactor<'r>) -> Self {
        Self { report, redactor, file_redactors: FxHashMap::default() }
    }

    /// Returns the snippet for `labels`, and their spans in it. The first of `labels` is the primary label.
    ///
    /// `reported_value` is the value that the finding reports, which the snippet may therefore print.
    pub(crate) fn build_snippet(&mut self, labels: &[&SpanLabel], reported_value: &str) -> (Snippet, Vec<LabeledSpan>) {
        let mut snippet = Snippet::default();
        let mut labeled_spans = Vec::new();
        for window in self.group_labels(labels) {
            let file = self.report.sources.get(window.span.file);
            let segments = self.partition_window(&window, labels, reported_value);
            let text = render_segments(&file, &segments, usize::MAX);
            let text_start = snippet.text.len();
            let to_snippet_offset = |file_offset| {
                text_start + text.floor_char_boundary(render_segments(&file, &segments, file_offset).len())
            };
            for (label_index, range) in &window.labels {
                // A label that starts in omitted text starts at the ellipsis.
                let omitted_segment =
                    segments.iter().find(|(segment, is_visible)| !is_visible && segment.contains(&range.start));
                let start = omitted_segment.map_or(range.start, |(segment, _)| segment.start);
                let span = to_snippet_offset(start)..to_snippet_offset(range.end);
                let label_text = escape_control_chars(&labels[*label_index].text).into_owned();
                snippet.label_columns.push((span.start, file.get_position(range.start as u32).column as usize - 1));
                labeled_spans.push(if *label_index == 0 {
                    LabeledSpan::new_primary_with_span(Some(label_text), span)
                } else {
                    LabeledSpan::new_with_span(Some(label_text), span)
                });
            }
            snippet.text.extend([text.as_str(), "\n"]);
            let location = self.report.locate_span(window.span);
            snippet.lines.push(SnippetLine {
                file: escape_control_chars(&location.file).into(),
                line_index: location.line as usize - 1,
                source_span: window.span,
                text_range: text_start..snippet.text.len(),
            });
        }
        (snippet, labeled_spans)
    }

    /// Groups `labels` by line, with files in order of first use. A multi-line label is shown on its first line.
    fn group_labels(&self, labels: &[&SpanLabel]) -> Vec<LineWindow> {
        let mut spans: Vec<_> = labels.iter().map(|label| label.span).enumerate().collect();
        spans.sort_by_key(|(_, span)| (labels.iter().position(|label| label.span.file == span.file), span.start));
        let mut windows: Vec<LineWindow> = Vec::new();
        for (label_index, span) in spans {
            let file = self.report.sources.get(span.file);
            let line = file.get_line_range(file.get_position(span.start).line);
            let start = span.to_range().start.clamp(line.start, line.end);
            let label_range = start..span.to_range().end.clamp(start, line.end.min(start + MAX_LINE_BYTES));
            match windows.last_mut() {
                Some(last_window) if last_window.span.contains(file.make_span(label_range.clone())) => {
                    last_window.labels.push((label_index, label_range))
                }
                _ => {
                    let range_with_margins = start.saturating_sub(MARGIN_BYTES).max(line.start)
                        ..(label_range.end + MARGIN_BYTES).min(line.end);
                    let span = file.make_span(if line.len() > MAX_LINE_BYTES { range_with_margins } else { line });
                    windows.push(LineWindow { span, labels: vec![(label_index, label_range)] });
                }
            }
        }
        windows
    }

    /// Splits `window` into printed and omitted segments.
    fn partition_window(&mut self, window: &LineWindow, labels: &[&SpanLabel], reported_value: &str) -> Vec<Segment> {
        let file = self.report.sources.get(window.span.file);
        let range = window.span.to_range();
        let redactor = self
            .file_redactors
            .entry(file.id)
            .or_insert_with(|| self.redactor.build_file_redactor(&file, Some(file.id)));
        let is_sensitive = reported_value == REDACTED;
        // The code on the line of an ignore comment may not have been evaluated, so it may contain a sensitive value
        // that is not marked as sensitive. Such a line is therefore never printed in full.
        let has_comment =
            window.labels.iter().any(|(_, label_range)| is_ignore_comment(&file.bytes[label_range.clone()]));
        // A window that is cut from a longer line may begin inside a string.
        let is_whole_line = range == file.get_line_range(file.get_position(window.span.start).line);
        if !is_sensitive && !has_comment && is_whole_line && redactor.can_print_whole_line(&file, &range) {
            return vec![(range, true)];
        }
        let visible_ranges = window.labels.iter().flat_map(|(label_index, label_range)| {
            let is_printable = !is_sensitive
                && redactor.is_printable_value(&file, &labels[*label_index].span.to_range(), reported_value);
            let target = label_range.start - range.start..label_range.end - range.start;
            find_visible_ranges(&file.bytes[range.clone()], target, is_printable && !label_range.is_empty())
                .map(|visible_range| range.start + visible_range.start..range.start + visible_range.end)
        });
        let visible_ranges = visible_ranges.flat_map(|visible_range| redactor.exclude_sensitive(visible_range));
        visible_ranges.collect::<RangeSet>().partition_range(range.clone())
    }
}

impl SourceCode for Snippet {
    /// Returns the lines that contain `span`. Fails if they are not consecutive in one file, which makes miette render
    /// them as separate snippets.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _context_lines_before: usize,
        _context_lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let find_line_index = |offset: usize| {
            self.lines.iter().position(|line| line.text_range.contains(&offset)).ok_or(MietteError::OutOfBounds)
        };
        let lines = &self.lines[find_line_index(span.offset())?..=find_line_index(span.offset() + span.len())?];
        if !lines.is_sorted_by(|previous, next| {
            previous.source_span.file == next.source_span.file && previous.line_index + 1 == next.line_index
        }) {
            return Err(MietteError::OutOfBounds);
        }
        let first_line = &lines[0];
        let text_range = first_line.text_range.start..lines[lines.len() - 1].text_range.end;
        let column =
            self.label_columns.iter().find(|(offset, _)| *offset == span.offset()).map_or(0, |(_, column)| *column);
        let contents = MietteSpanContents::new_named(
            first_line.file.clone(),
            self.text[text_range.clone()].as_bytes(),
            text_range.into(),
            first_line.line_index,
            column,
            lines.len(),
        );
        Ok(Box::new(contents))
    }
}
