//! Finds the attributes and blocks of a body without parsing their expressions, and recovers from syntax errors.

use std::ops::Range;

use super::TriviaIndex;
use super::error::{LexError, LexErrorKind, LexResult};
use super::lexer::{Delimiter, Lexer, MAX_NESTING_DEPTH, is_identifier_byte};

/// The number of errors after which the rest of a file is skipped. Each error may cost a scan to the end of the file.
const MAX_RECOVERY_COUNT: usize = 50;

/// The byte ranges of an attribute or a block.
pub(super) enum BodyItem {
    Attribute {
        name: Range<usize>,
        value: Range<usize>,
    },
    Block {
        header: BlockHeader,
        /// The text between the braces, or `None` if a syntax error, such as an unclosed bracket, hides where it ends.
        body: Option<Range<usize>>,
    },
}

impl BodyItem {
    fn get_start_offset(&self) -> usize {
        match self {
            Self::Attribute { name, .. } => name.start,
            Self::Block { header, .. } => header.kind.start,
        }
    }
}

/// The byte ranges of the part of a block before its `{`.
pub(super) struct BlockHeader {
    /// The block type, such as `resource`.
    pub kind: Range<usize>,
    /// The first two labels, without quotes. No block type that poolint reads has more.
    pub labels: [Option<Range<usize>>; 2],
    /// The end of the last label, or of the block type if there is no label.
    pub end_offset: usize,
}

/// The result of [`parse_body`].
#[derive(Default)]
pub(super) struct ParsedBody {
    /// The direct children of the body, in source order.
    pub items: Vec<BodyItem>,
    pub first_error: Option<LexError>,
    /// The attribute values, at any depth, that the lexer flagged as possibly invalid.
    pub suspect_ranges: Vec<Range<usize>>,
}

/// Parses the body that occupies `range` of `text`. The ranges in the result are offsets in `text`.
pub(super) fn parse_body(text: &[u8], range: Range<usize>) -> ParsedBody {
    parse_with_recovery(Lexer::new(&text[..range.end], range.start)).body
}

/// Returns the comments and delimited ranges of `text` from the offset `start`, unsorted and with duplicates.
pub(super) fn collect_trivia(text: &[u8], start: usize) -> TriviaIndex {
    let parser = parse_with_recovery(Lexer { trivia: Some(Box::default()), ..Lexer::new(text, start) });
    *parser.lexer.trivia.unwrap_or_default()
}

/// Parses the text of `lexer`. After an error, parsing resumes at the next unindented block header.
fn parse_with_recovery(lexer: Lexer) -> BodyParser {
    let mut parser = BodyParser { lexer, body: ParsedBody::default() };
    for _ in 0..MAX_RECOVERY_COUNT {
        let mut item_start = parser.lexer.offset;
        let Err(error) = parser.parse_items(0, &mut item_start) else { break };
        parser.body.first_error.get_or_insert(error);
        parser.discard_truncated_item(item_start);
        parser.skip_to_next_block(item_start);
    }
    parser
}

struct BodyParser<'t> {
    lexer: Lexer<'t>,
    body: ParsedBody,
}

impl BodyParser<'_> {
    /// Parses items up to the end of the text or, if `depth` is not 0, up to a `}`. On an error, `item_start` is the
    /// offset of the item that failed.
    fn parse_items(&mut self, depth: usize, item_start: &mut usize) -> LexResult {
        loop {
            // Set twice, because skipping trivia fails on an unterminated comment.
            *item_start = self.lexer.offset;
            self.lexer.skip_trivia(true)?;
            *item_start = self.lexer.offset;
            match self.lexer.text.get(self.lexer.offset) {
                None => return Ok(()),
                Some(b'}') if depth > 0 => return Ok(()),
                Some(b'}') => return Err(LexError::new(self.lexer.offset, LexErrorKind::UnmatchedClosingBrace)),
                Some(_) => self.parse_item(depth)?,
            }
        }
    }

    fn parse_item(&mut self, depth: usize) -> LexResult {
        let name = self.lexer.scan_identifier();
        if name.is_empty() || self.lexer.get_byte(name.start).is_ascii_digit() {
            return Err(LexError::new(name.start, LexErrorKind::MissingArgumentOrBlock));
        }
        self.lexer.skip_trivia(false)?;
        if self.lexer.get_byte(self.lexer.offset) == b'=' {
            self.parse_attribute(name, depth)
        } else {
            self.parse_block(name, depth)
        }
    }

    /// Parses the attribute called `name`, starting at its `=`.
    fn parse_attribute(&mut self, name: Range<usize>, depth: usize) -> LexResult {
        self.lexer.offset += 1;
        self.lexer.skip_trivia(false)?;
        self.lexer.may_be_invalid = false;
        let value_start = self.lexer.offset;
        let value = value_start..self.lexer.scan_tokens(Delimiter::EndOfLine, depth)?;
        if self.lexer.may_be_invalid {
            self.body.suspect_ranges.push(value.clone());
        }
        if depth == 0 {
            self.body.items.push(BodyItem::Attribute { name, value });
        }
        Ok(())
    }

    /// Parses the block of type `kind`, starting at its labels. A block whose body has an error is still recorded.
    fn parse_block(&mut self, kind: Range<usize>, depth: usize) -> LexResult {
        let header = self.parse_block_header(kind)?;
        let opener_offset = self.lexer.offset;
        let body = self.scan_block_body(depth);
        if depth == 0 {
            self.body.items.push(BodyItem::Block { header, body: body.clone().ok() });
        }
        self.lexer.offset += 1;
        self.lexer.record_delimited_range(opener_offset);
        body.map(drop)
    }

    /// Advances from the `{` of a block to its `}`, and returns the range between them.
    fn scan_block_body(&mut self, depth: usize) -> LexResult<Range<usize>> {
        let opener_offset = self.lexer.offset;
        self.lexer.offset += 1;
        if depth >= MAX_NESTING_DEPTH {
            return Err(LexError::new(opener_offset, LexErrorKind::NestingTooDeep));
        }
        // Error recovery needs the start of the top-level item only.
        let mut nested_item_start = 0;
        self.parse_items(depth + 1, &mut nested_item_start)?;
        if self.lexer.offset >= self.lexer.text.len() {
            return Err(LexError::new(opener_offset, LexErrorKind::UnclosedBlock));
        }
        Ok(opener_offset + 1..self.lexer.offset)
    }

    /// Parses the labels after the block type `kind`, and stops at the `{`.
    fn parse_block_header(&mut self, kind: Range<usize>) -> LexResult<BlockHeader> {
        let lexer = &mut self.lexer;
        let mut header = BlockHeader { end_offset: kind.end, kind, labels: [None, None] };
        loop {
            let start = lexer.offset;
            let label = match lexer.get_byte(start) {
                b'{' => return Ok(header),
                b'"' => {
                    lexer.offset += 1;
                    lexer.scan_quoted_string(0)?;
                    start + 1..lexer.offset - 1
                }
                byte if is_identifier_byte(byte) => lexer.scan_identifier(),
                _ => return Err(LexError::new(header.kind.start, LexErrorKind::MissingEqualsOrBrace)),
            };
            if let Some(unset_label) = header.labels.iter_mut().find(|label| label.is_none()) {
                *unset_label = Some(label);
            }
            header.end_offset = lexer.offset;
            lexer.skip_trivia(false)?;
        }
    }

    /// Discards the last top-level item if indentation shows that the error at `error_offset` is inside it.
    ///
    /// If an opening bracket is missing, an inner closing bracket ends the item early. The item then parses with
    /// part of its content, and the error occurs in the remainder.
    fn discard_truncated_item(&mut self, error_offset: usize) {
        let text = self.lexer.text;
        let items = &mut self.body.items;
        let is_on_indented_line = |offset: usize| {
            let line_start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |newline| newline + 1);
            matches!(text.get(line_start), Some(b' ' | b'\t'))
        };
        if !is_on_indented_line(error_offset) && !matches!(text.get(error_offset), Some(b'}' | b']' | b')')) {
            return;
        }
        let Some(index) = items.iter().rposition(|item| !is_on_indented_line(item.get_start_offset())) else { return };
        match &mut items[index] {
            BodyItem::Block { body, .. } if body.as_ref().is_some_and(|body| is_on_indented_line(body.end)) => {
                *body = None;
                items.truncate(index + 1);
            }
            BodyItem::Attribute { value, .. }
                if is_on_indented_line(value.end) || is_on_indented_line(error_offset) =>
            {
                items.truncate(index);
            }
            _ => {}
        }
    }

    /// Advances to the first unindented block header after the line of `item_start`. Comments directly above the header
    /// are not skipped, because one may be a `# poolint: ignore[rule]` comment.
    fn skip_to_next_block(&mut self, item_start: usize) {
        let lexer = &mut self.lexer;
        let text = lexer.text;
        let mut line_end = lexer.find_line_end(item_start);
        let mut comments_start = None;
        while line_end < text.len() {
            let line_start = line_end + 1;
            line_end = lexer.find_line_end(line_start);
            let line = text[line_start..line_end].trim_ascii_end();
            if line.first().is_some_and(u8::is_ascii_lowercase) && line.ends_with(b"{") && !line.contains(&b'=') {
                lexer.offset = comments_start.unwrap_or(line_start);
                return;
            }
            if line.is_empty() || line.starts_with(b"#") || line.starts_with(b"//") {
                comments_start.get_or_insert(line_start);
            } else {
                comments_start = None;
            }
        }
        lexer.offset = text.len();
    }
}
