//! Parses HCL that a string in another file evaluates to, such as the `contents` of a Terragrunt `generate` block.
//!
//! The spans of the result are in that host file, so findings and ignore comments work at the lines of the template.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Body, Expr, ParsedFile, SpanMapping, json, parse_expression};
use crate::source::{SourceFile, SourceKind, SourceMap, Span};

/// The number of template lines that are searched for each line of the text. An `%{ if }` directive may omit lines.
const MAX_SKIPPED_LINE_COUNT: usize = 64;
/// The maximum nesting depth of blocks. It bounds the recursion of [`BodyRelocator`].
const MAX_BLOCK_DEPTH: usize = 64;

/// Takes an attribute and the text of its value, and may return another expression text to parse.
pub(crate) type ValueRewriter<'r> = dyn FnMut(&Attribute, &str) -> Option<String> + 'r;

/// The line of the template that produced a line of the text.
#[derive(Clone)]
struct LineMatch {
    /// The offset in the text of the line's first byte after the indentation.
    text_start: usize,
    /// The line in the host file, without indentation.
    host_range: Range<usize>,
    /// The number of leading bytes that the two lines share. An interpolation follows them, or the line ends.
    literal_length: usize,
}

/// Copies a body that was parsed from `text_file`, with spans in `host_file`.
struct BodyRelocator<'a, 'r> {
    text_file: &'a SourceFile,
    host_file: &'a SourceFile,
    template_span: Span,
    /// One entry for each line of `text_file`.
    line_matches: Vec<Option<LineMatch>>,
    /// How often [`Self::make_unique_span`] has received each span.
    span_counts: FxHashMap<Span, u32>,
    rewrite_value: &'a mut ValueRewriter<'r>,
}

impl ParsedFile {
    /// Parses `text`, the value of the expression at `template_span` of `host_file`, as HCL native syntax.
    ///
    /// Returns `None` if `text` has a syntax error, or has more blocks than the template has distinct spans.
    pub(crate) fn parse_embedded_hcl(
        text: &str,
        host_file: Arc<SourceFile>,
        template_span: Span,
        rewrite_value: &mut ValueRewriter,
    ) -> Option<Self> {
        let parsed_text = Self::parse_hcl(SourceMap::default().add_file("".into(), text.into(), SourceKind::External));
        if parsed_text.get_first_error().is_some() {
            return None;
        }
        let mut relocator = BodyRelocator {
            text_file: &parsed_text.source,
            host_file: &host_file,
            template_span,
            line_matches: match_lines(text, &host_file, template_span),
            span_counts: FxHashMap::default(),
            rewrite_value,
        };
        let body = relocator.relocate_body(&parsed_text.body, 0)?;
        Some(Self::new(host_file, body, None))
    }

    /// Like [`Self::parse_embedded_hcl`], for a `.tfvars.json` file. Every span of the result is `template_span`.
    pub(crate) fn parse_embedded_json_var_file(
        text: &str,
        host_file: Arc<SourceFile>,
        template_span: Span,
    ) -> Option<Self> {
        let body = json::parse_var_file_body(text, SpanMapping::Fixed(template_span)).ok()?;
        Some(Self::new(host_file, body, None))
    }
}

/// Returns, for each line of `text`, the line at `template_span` of `host_file` that produced it.
fn match_lines(text: &str, host_file: &SourceFile, template_span: Span) -> Vec<Option<LineMatch>> {
    let template = host_file.bytes.get(template_span.to_range()).unwrap_or_default();
    let template_lines: Vec<_> = iter_trimmed_lines(template).collect();
    let mut next_index = 0;
    let matches = iter_trimmed_lines(text.as_bytes()).map(|(text_start, line)| {
        let mut candidates = template_lines.iter().enumerate().skip(next_index).take(MAX_SKIPPED_LINE_COUNT);
        let (index, line_match) = candidates.find_map(|(index, &(offset, template_line))| {
            let interpolation_start = template_line.windows(2).position(|bytes| matches!(bytes, b"${" | b"$$" | b"%{"));
            let literal_length = match interpolation_start {
                _ if line.is_empty() => return None,
                _ if template_line == line => line.len(),
                Some(length) if length > 0 && line.starts_with(&template_line[..length]) => length,
                _ => return None,
            };
            let host_start = template_span.start as usize + offset;
            let host_range = host_start..host_start + template_line.len();
            Some((index, LineMatch { text_start, host_range, literal_length }))
        })?;
        next_index = index + 1;
        Some(line_match)
    });
    matches.collect()
}

/// Returns each line of `bytes` without surrounding whitespace, and its offset.
fn iter_trimmed_lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    bytes.split(|byte| *byte == b'\n').scan(0, |line_start, line| {
        let offset = *line_start + line.len() - line.trim_ascii_start().len();
        *line_start += line.len() + 1;
        Some((offset, line.trim_ascii()))
    })
}

impl BodyRelocator<'_, '_> {
    /// Returns a copy of `body`, which is nested in `depth` blocks.
    fn relocate_body(&mut self, body: &Body, depth: usize) -> Option<Body> {
        if depth > MAX_BLOCK_DEPTH {
            return None;
        }
        let mut relocated_body = Body::default();
        for attribute in &body.attributes {
            let (name_span, value) = (self.map_span(attribute.name_span), self.relocate_value(attribute)?);
            relocated_body.attributes.push(Attribute::new(attribute.name.clone(), name_span, value));
        }
        for block in &body.blocks {
            let header_span = self.make_unique_span(self.map_span(block.header_span))?;
            let (span, body) = (self.map_span(block.span), self.relocate_body(block.body()?, depth + 1)?);
            relocated_body.blocks.push(Block::new(block.kind.clone(), block.labels.clone(), header_span, span, body));
        }
        Some(relocated_body)
    }

    fn relocate_value(&mut self, attribute: &Attribute) -> Option<Expr> {
        let text = self.text_file.get_text(attribute.value_span.to_range());
        let span = self.map_span(attribute.value_span);
        if let Some(rewritten_text) = (self.rewrite_value)(attribute, &text) {
            return Some(parse_expression(rewritten_text.as_bytes(), SpanMapping::Fixed(span)));
        }
        // Indentation matters only in a heredoc.
        let host_text = self.host_file.get_text(span.to_range());
        if host_text == text
            || (!text.contains("<<") && host_text.lines().map(str::trim).eq(text.lines().map(str::trim)))
        {
            return Some(parse_expression(host_text.as_bytes(), SpanMapping::Verbatim(span)));
        }
        let span = if attribute.name == "type" { self.make_unique_span(span)? } else { span };
        Some(parse_expression(text.as_bytes(), SpanMapping::Fixed(span)))
    }

    /// Returns the span in the host file for `span` of the text, or that of the whole template if it has none.
    fn map_span(&self, span: Span) -> Span {
        let get_match = |offset| self.line_matches.get(self.text_file.get_position(offset).line as usize - 1)?.as_ref();
        let (Some(first_line), Some(last_line)) = (get_match(span.start), get_match(span.end)) else {
            return self.template_span;
        };
        let start_column = (span.start as usize).saturating_sub(first_line.text_start);
        let end_column = (span.end as usize).saturating_sub(last_line.text_start);
        let start = first_line.host_range.start + start_column.min(first_line.literal_length);
        let is_end_literal = end_column <= last_line.literal_length;
        let end = if is_end_literal { last_line.host_range.start + end_column } else { last_line.host_range.end };
        self.template_span.with_range(start..end.max(start))
    }

    /// Shortens `span` by one character for each earlier use. The evaluator identifies blocks and types by span.
    fn make_unique_span(&mut self, span: Span) -> Option<Span> {
        let removed_length = self.span_counts.entry(span).or_default();
        let mut end = span.end.checked_sub(*removed_length)?;
        let is_continuation_byte =
            |offset: u32| self.host_file.bytes.get(offset as usize).is_some_and(|byte| byte >> 6 == 2);
        while end > span.start && is_continuation_byte(end) {
            end -= 1;
        }
        *removed_length = span.end - end + 1;
        (end > span.start).then_some(Span { end, ..span })
    }
}
