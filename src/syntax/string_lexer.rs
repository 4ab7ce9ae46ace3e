//! The lexer's methods for quoted strings, heredocs and template files.
//!
//! In the normalized text, the copy of the source that hcl-rs parses, a heredoc or a template file becomes a quoted
//! string of equal length, with filler characters in place of its literal text.

use std::ops::Range;

use memchr::memchr3;

use super::error::{LexError, LexErrorKind, LexResult};
use super::lexer::{ByteSet, Delimiter, Lexer, byte_set, is_identifier_byte};
use super::token_validator::BracketKind;

/// The bytes with no special meaning in a quoted string: ASCII except newline, `"`, `$`, `%` and `\`.
static PLAIN_TEXT_BYTES: ByteSet = byte_set!(0..=9 | 11..=b'!' | b'#' | b'&'..=b'[' | b']'..=0x7F);

/// U+10000 in UTF-8. hcl-rs parses literal text one character at a time, so a four-byte filler is the fastest.
const FILLER_CHARACTER: &[u8; 4] = b"\xF0\x90\x80\x80";

impl Lexer<'_> {
    /// Overwrites `range` of the normalized text with filler characters. The first and last bytes become `_` instead of
    /// part of a multi-byte character, because [`Self::scan_template_text`] may replace them with quotes.
    fn replace_literal_with_filler(&mut self, range: Range<usize>) {
        let Some(bytes) = self.normalized_text.get_mut(range) else { return };
        bytes.fill(b'_');
        if let [_, inner_bytes @ .., _] = bytes {
            inner_bytes.as_chunks_mut().0.fill(*FILLER_CHARACTER);
        }
    }

    /// At a `$` or `%`, consumes a `${…}` or `%{…}` sequence and returns `true`, or consumes literal text and returns
    /// `false`.
    fn scan_template_sequence(&mut self, depth: usize) -> LexResult<bool> {
        let sigil = self.get_byte(self.offset);
        if self.get_byte(self.offset + 1) == b'{' {
            // Only the parser validates directives.
            self.may_be_invalid |= sigil == b'%';
            self.offset += 2;
            self.scan_tokens(Delimiter::Brackets(b'}', BracketKind::Expression), depth + 1)?;
            return Ok(true);
        }
        let is_escape = self.get_byte(self.offset + 1) == sigil && self.get_byte(self.offset + 2) == b'{';
        self.offset += if is_escape { 3 } else { 1 };
        Ok(false)
    }

    /// Consumes a quoted string at the nesting `depth`. Its opening quote is already consumed.
    pub(crate) fn scan_quoted_string(&mut self, depth: usize) -> LexResult {
        let start = self.offset - 1;
        loop {
            self.skip_bytes(&PLAIN_TEXT_BYTES);
            match self.text.get(self.offset) {
                None | Some(b'\n') => return Err(LexError::new(start, LexErrorKind::UnterminatedString)),
                Some(b'"') => {
                    self.offset += 1;
                    return Ok(());
                }
                Some(b'\\') => {
                    self.may_be_invalid |= !matches!(self.get_byte(self.offset + 1), b'n' | b'r' | b't' | b'"' | b'\\');
                    self.offset += 2;
                }
                Some(b'$' | b'%') => {
                    self.scan_template_sequence(depth)?;
                }
                // A non-ASCII byte may be invalid UTF-8.
                Some(_) => {
                    self.may_be_invalid = true;
                    self.offset += 1;
                }
            }
        }
    }

    /// Consumes the heredoc whose `<<` is at `start`, at the nesting `depth`.
    pub(crate) fn scan_heredoc(&mut self, start: usize, depth: usize) -> LexResult {
        self.offset = self.find_line_end(start);
        let header = self.text[start + 2..self.offset].trim_ascii_end();
        let marker = header.strip_prefix(b"-").unwrap_or(header);
        if marker.is_empty() || !marker.iter().copied().all(is_identifier_byte) {
            return Err(LexError::new(start, LexErrorKind::InvalidHeredocMarker));
        }
        self.scan_template_text(start, Some(marker), depth)?;
        self.may_be_invalid |= str::from_utf8(&self.text[start..self.offset]).is_err();
        Ok(())
    }

    /// Consumes template text through the line that consists of `end_marker`, or to the end of the input if that is
    /// `None`. In the normalized text, everything from `start` becomes one quoted string.
    pub(crate) fn scan_template_text(&mut self, start: usize, end_marker: Option<&[u8]>, depth: usize) -> LexResult {
        let mut literal_start = start;
        loop {
            let Some(length) = memchr3(b'\n', b'$', b'%', &self.text[self.offset..]) else {
                if end_marker.is_some() {
                    return Err(LexError::new(start, LexErrorKind::UnterminatedHeredoc));
                }
                self.offset = self.text.len();
                break;
            };
            self.offset += length;
            let match_offset = self.offset;
            if self.text[match_offset] == b'\n' {
                self.offset += 1;
                let line = self.text[self.offset..self.find_line_end(self.offset)].trim_ascii_end();
                if Some(line.trim_ascii_start()) == end_marker {
                    self.offset += line.len();
                    break;
                }
            } else if self.scan_template_sequence(depth)? {
                self.replace_literal_with_filler(literal_start..match_offset);
                literal_start = self.offset;
            }
        }
        self.replace_literal_with_filler(literal_start..self.offset);
        self.set_normalized_byte(start, b'"');
        self.set_normalized_byte(self.offset - 1, b'"');
        Ok(())
    }
}
