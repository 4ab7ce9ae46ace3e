//! Finds the end of an expression, and optionally writes its normalized text: a rewritten copy for hcl-rs to parse.
//!
//! hcl-rs rejects or misparses some valid Terraform: duplicate object keys, newlines in a `for` expression, several
//! forms of heredoc, and unusual number literals. In the normalized text, comments and insignificant newlines become
//! spaces, an object becomes a tuple of alternating keys and values, a heredoc becomes a quoted template of filler
//! characters, and a number becomes plain digits: `{ a = 1.5 }` becomes `[ a , 000 ]`. The length does not change, so
//! an offset is valid in both texts.
//!
//! The lexer also flags token sequences that may be invalid. Only flagged expressions are parsed to find the syntax
//! errors of a file.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::TriviaIndex;
use super::error::{LexError, LexErrorKind, LexResult};
use super::token_validator::{BracketKind, ExprToken, TokenValidator};

/// The maximum combined depth of nested blocks, brackets and template sequences. It bounds the recursion.
pub(super) const MAX_NESTING_DEPTH: usize = 200;
/// hcl-rs parses the index of `list.0` as a `u64`, which a number with more digits may overflow.
const MAX_LEGACY_INDEX_DIGITS: usize = 19;

/// What terminates a sequence of tokens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    /// A newline, or the `}` of a single-line block. It terminates the value of an attribute, and is not consumed.
    EndOfLine,
    /// The end of a text that consists of one expression.
    EndOfInput,
    /// The given closing byte. Newlines inside the brackets are insignificant.
    Brackets(u8, BracketKind),
    /// The `}` of an object constructor, in which newlines separate the attributes.
    Object,
}

/// A cursor over HCL source text.
pub(super) struct Lexer<'t> {
    pub text: &'t [u8],
    /// The offset of the next byte to scan.
    pub offset: usize,
    /// The scanned tokens may contain a syntax error, which only the parser can confirm.
    pub may_be_invalid: bool,
    pub token_count: usize,
    /// The copy of `text` that hcl-rs parses. Empty unless the lexer was created by [`Self::with_normalized_text`].
    pub normalized_text: Vec<u8>,
    /// If set, collects the ranges of comments, brackets and heredocs.
    pub trivia: Option<Box<TriviaIndex>>,
}

/// Builds the [`ByteSet`] of the bytes that match a pattern.
macro_rules! byte_set {
    ($pattern:pat) => {{
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

pub(super) use byte_set;

/// A set of bytes, as a lookup table.
pub(super) type ByteSet = [bool; 256];

static IDENTIFIER_BYTES: ByteSet = byte_set!(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | 0x80..);
static SPACE_BYTES: ByteSet = byte_set!(b' ' | b'\t');

/// Returns `true` if `byte` may be part of an identifier. Every non-ASCII byte may.
pub(super) fn is_identifier_byte(byte: u8) -> bool {
    IDENTIFIER_BYTES[byte as usize]
}

impl<'t> Lexer<'t> {
    /// Returns a lexer at `offset` of `text` that writes no normalized text.
    pub(crate) fn new(text: &'t [u8], offset: usize) -> Self {
        Self { text, offset, may_be_invalid: false, token_count: 0, normalized_text: Vec::new(), trivia: None }
    }

    /// Returns a lexer at the start of `text` that writes the normalized text.
    pub(crate) fn with_normalized_text(text: &'t [u8]) -> Self {
        Self { normalized_text: text.to_vec(), ..Self::new(text, 0) }
    }

    /// Returns the byte at `offset`, or 0 past the end of the text.
    pub(crate) fn get_byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// Returns the offset of the first newline at or after `offset`, or the length of the text.
    pub(crate) fn find_line_end(&self, offset: usize) -> usize {
        memchr(b'\n', &self.text[offset..]).map_or(self.text.len(), |length| offset + length)
    }

    /// Advances to the first byte that is not in `bytes`.
    #[inline]
    pub(crate) fn skip_bytes(&mut self, bytes: &ByteSet) {
        let rest = self.text.get(self.offset..).unwrap_or_default();
        self.offset += rest.iter().position(|byte| !bytes[*byte as usize]).unwrap_or(rest.len());
    }

    /// Consumes identifier bytes and returns their range, which may be empty.
    pub(crate) fn scan_identifier(&mut self) -> Range<usize> {
        let start = self.offset;
        self.skip_bytes(&IDENTIFIER_BYTES);
        start..self.offset
    }

    /// Skips spaces and comments, and also newlines if `skip_newlines` is `true`.
    #[inline]
    pub(crate) fn skip_trivia(&mut self, skip_newlines: bool) -> LexResult {
        self.skip_bytes(&SPACE_BYTES);
        match self.get_byte(self.offset) {
            b'\n' if !skip_newlines => Ok(()),
            b'\n' | b'\r' | b'#' | b'/' => self.skip_newlines_and_comments(skip_newlines),
            _ => Ok(()),
        }
    }

    fn skip_newlines_and_comments(&mut self, skip_newlines: bool) -> LexResult {
        loop {
            let start = self.offset;
            self.offset = match self.get_byte(start) {
                b'\n' if skip_newlines => start + 1,
                b'\r' if self.get_byte(start + 1) == b'\n' => start + 1,
                b'#' => self.find_line_end(start),
                b'/' if self.get_byte(start + 1) == b'/' => self.find_line_end(start),
                b'/' if self.get_byte(start + 1) == b'*' => match memmem::find(&self.text[start + 2..], b"*/") {
                    Some(length) => start + length + 4,
                    None => return Err(LexError::new(start, LexErrorKind::UnterminatedComment)),
                },
                _ => return Ok(()),
            };
            self.fill_normalized_text(start..self.offset, b' ');
            if let Some(trivia) = &mut self.trivia
                && matches!(self.text[start], b'#' | b'/')
            {
                trivia.comments.push(start..self.offset);
            }
            self.skip_bytes(&SPACE_BYTES);
        }
    }

    /// Records the block body, brackets or heredoc from `start` to the current offset, if trivia is collected.
    pub(crate) fn record_delimited_range(&mut self, start: usize) {
        if let Some(trivia) = &mut self.trivia {
            trivia.delimited_ranges.push(start..self.offset);
        }
    }

    /// Fills `range` of the normalized text with `byte`, if the lexer writes that text.
    pub(crate) fn fill_normalized_text(&mut self, range: Range<usize>, byte: u8) {
        if let Some(bytes) = self.normalized_text.get_mut(range) {
            bytes.fill(byte);
        }
    }

    /// Writes `byte` at `offset` of the normalized text, if the lexer writes that text.
    pub(crate) fn set_normalized_byte(&mut self, offset: usize, byte: u8) {
        self.fill_normalized_text(offset..offset + 1, byte);
    }

    /// Scans tokens up to `delimiter` at the nesting `depth`, and returns the end offset of the last token.
    pub(crate) fn scan_tokens(&mut self, delimiter: Delimiter, depth: usize) -> LexResult<usize> {
        let opener_offset = self.offset.saturating_sub(1);
        if depth > MAX_NESTING_DEPTH {
            return Err(LexError::new(opener_offset, LexErrorKind::NestingTooDeep));
        }
        let mut validator = TokenValidator::new(match delimiter {
            Delimiter::Brackets(_, bracket_kind) => bracket_kind,
            _ => BracketKind::Expression,
        });
        // In an object: whether the `=` of the current attribute has been consumed.
        let mut is_in_value = false;
        loop {
            let previous_end = self.offset;
            self.skip_trivia(matches!(delimiter, Delimiter::Brackets(..) | Delimiter::EndOfInput))?;
            let start = self.offset;
            match (delimiter, self.text.get(start).copied()) {
                (Delimiter::EndOfLine, None | Some(b'\n' | b'}')) | (Delimiter::EndOfInput, None) => {
                    self.may_be_invalid |= !validator.is_complete();
                    return Ok(previous_end);
                }
                (_, None) => return Err(LexError::new(opener_offset, LexErrorKind::UnclosedBracket)),
                (Delimiter::Brackets(closer, _), Some(byte)) if byte == closer => {
                    self.may_be_invalid |= !validator.is_complete();
                    self.offset += 1;
                    return Ok(self.offset);
                }
                (Delimiter::Object, Some(byte @ (b'\n' | b',' | b'}'))) => {
                    if !is_in_value && (!validator.is_at_item_start() || byte == b',') {
                        return Err(LexError::new(start, LexErrorKind::MissingKeyValueSeparator));
                    }
                    if byte == b'}' {
                        self.consume_object_separator(&mut validator, b']', is_in_value);
                        return Ok(self.offset);
                    }
                    self.consume_object_separator(&mut validator, if is_in_value { b',' } else { b' ' }, is_in_value);
                    is_in_value = false;
                }
                (Delimiter::Object, Some(byte)) if self.is_key_separator(byte, &validator) => {
                    if is_in_value {
                        return Err(LexError::new(start, LexErrorKind::MissingAttributeSeparator));
                    }
                    self.consume_object_separator(&mut validator, b',', true);
                    is_in_value = true;
                }
                (_, Some(byte)) => {
                    let token = self.scan_token(byte, &validator, depth)?;
                    self.may_be_invalid |= !validator.accept_token(token);
                    self.token_count += 1;
                }
            }
        }
    }

    /// Returns `true` if the current `byte` is the `=` or `:` after an object key, and not part of `==`, `::` or `? :`.
    fn is_key_separator(&self, byte: u8, validator: &TokenValidator) -> bool {
        (byte == b'=' || (byte == b':' && !validator.has_open_conditional())) && self.get_byte(self.offset + 1) != byte
    }

    /// Consumes a separator in an object, and writes `replacement_byte` for it in the normalized text.
    /// `ends_expression` is `false` on an empty line.
    fn consume_object_separator(
        &mut self,
        validator: &mut TokenValidator,
        replacement_byte: u8,
        ends_expression: bool,
    ) {
        self.may_be_invalid |= ends_expression && !validator.is_complete();
        self.set_normalized_byte(self.offset, replacement_byte);
        self.offset += 1;
        *validator = TokenValidator::new(BracketKind::Expression);
    }

    /// Consumes the token that starts with the current `byte`. Brackets and their contents are one token.
    fn scan_token(&mut self, byte: u8, validator: &TokenValidator, depth: usize) -> LexResult<ExprToken<'t>> {
        let start = self.offset;
        let next_byte = self.get_byte(start + 1);
        self.offset += 1;
        Ok(match byte {
            b'"' => self.scan_quoted_string(depth).map(|()| ExprToken::Operand)?,
            b'(' | b'[' | b'{' => self.scan_delimited(byte, validator, depth)?,
            b'<' if next_byte == b'<' => self.scan_delimited(byte, validator, depth)?,
            b')' | b']' | b'}' => return Err(LexError::new(start, LexErrorKind::MismatchedBracket)),
            b'0'..=b'9' => {
                let is_legacy_index = validator.is_after_dot();
                self.scan_number(start, is_legacy_index);
                let may_overflow = is_legacy_index && self.offset - start > MAX_LEGACY_INDEX_DIGITS;
                if may_overflow { ExprToken::Unrecognized } else { ExprToken::Number }
            }
            b'-' => ExprToken::Minus,
            _ if is_identifier_byte(byte) => {
                let name = &self.text[start..self.scan_identifier().end];
                if name.is_ascii() { ExprToken::Identifier(name) } else { ExprToken::Unrecognized }
            }
            b'=' | b'!' | b'<' | b'>' if next_byte == b'=' => self.consume_second_byte(ExprToken::BinaryOperator),
            b'&' | b'|' if next_byte == byte => self.consume_second_byte(ExprToken::BinaryOperator),
            b':' if next_byte == byte => self.consume_second_byte(ExprToken::Unrecognized),
            b'=' if next_byte == b'>' => self.consume_second_byte(ExprToken::Arrow),
            b'.' => ExprToken::Dot,
            b',' => ExprToken::Comma,
            b'?' => ExprToken::Question,
            b':' => ExprToken::Colon,
            b'*' => ExprToken::Star,
            b'!' => ExprToken::Not,
            b'+' | b'/' | b'%' | b'<' | b'>' => ExprToken::BinaryOperator,
            _ => ExprToken::Unrecognized,
        })
    }

    /// Consumes the second byte of the two-byte `token`, and returns `token`.
    fn consume_second_byte(&mut self, token: ExprToken<'t>) -> ExprToken<'t> {
        self.offset += 1;
        token
    }

    /// Consumes brackets or a heredoc, whose first byte, `opener`, is already consumed.
    fn scan_delimited(&mut self, opener: u8, validator: &TokenValidator, depth: usize) -> LexResult<ExprToken<'t>> {
        let start = self.offset - 1;
        let mut scan_brackets = |closer, bracket_kind, token| {
            self.scan_tokens(Delimiter::Brackets(closer, bracket_kind), depth + 1).map(|_| token)
        };
        let token = match (opener, validator.is_after_value()) {
            (b'(', true) => scan_brackets(b')', BracketKind::Arguments, ExprToken::Arguments),
            (b'(', false) => scan_brackets(b')', BracketKind::Expression, ExprToken::Operand),
            (b'[', true) => scan_brackets(b']', BracketKind::Index, ExprToken::Index),
            (b'[', false) => scan_brackets(b']', BracketKind::Tuple, ExprToken::Operand),
            (b'{', _) => self.scan_braces(start, depth).map(|()| ExprToken::Operand),
            _ => self.scan_heredoc(start, depth).map(|()| ExprToken::Operand),
        }?;
        self.record_delimited_range(start);
        Ok(token)
    }

    /// Consumes the object constructor or `for` expression whose `{` is at `start`.
    fn scan_braces(&mut self, start: usize, depth: usize) -> LexResult {
        self.skip_trivia(true)?;
        let is_for_expression =
            self.text[self.offset..].starts_with(b"for") && !is_identifier_byte(self.get_byte(self.offset + 3));
        self.offset = start + 1;
        if is_for_expression {
            self.scan_tokens(Delimiter::Brackets(b'}', BracketKind::ObjectFor), depth + 1)?;
        } else {
            self.set_normalized_byte(start, b'[');
            self.scan_tokens(Delimiter::Object, depth + 1)?;
        }
        Ok(())
    }

    /// Consumes the rest of the number at `start`, and normalizes it to zeros. A legacy index, such as the `0` of
    /// `a.0.b`, has no fraction or exponent, and is normalized to ones because hcl-rs rejects a leading zero there.
    fn scan_number(&mut self, start: usize, is_legacy_index: bool) {
        loop {
            self.offset += match self.get_byte(self.offset) {
                b'0'..=b'9' => 1,
                _ if is_legacy_index => break,
                b'.' if self.get_byte(self.offset + 1).is_ascii_digit() || self.is_exponent(self.offset + 1) => 1,
                _ if self.is_exponent(self.offset) => 2,
                _ => break,
            };
        }
        self.fill_normalized_text(start..self.offset, if is_legacy_index { b'1' } else { b'0' });
    }

    fn is_exponent(&self, offset: usize) -> bool {
        let sign_length = usize::from(matches!(self.get_byte(offset + 1), b'+' | b'-'));
        matches!(self.get_byte(offset), b'e' | b'E') && self.get_byte(offset + 1 + sign_length).is_ascii_digit()
    }
}
