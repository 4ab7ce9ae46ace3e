//! Checks a file against the grammar of HCL 1, the language of Terraform 0.11 and earlier.

use super::lexer::{Lexer, MAX_NESTING_DEPTH, is_identifier_byte};
use crate::source::SourceFile;

/// Names that Terraform 0.12 introduced, so a file that uses one as a key is not HCL 1.
const HCL2_KEYWORDS: [&[u8]; 3] = [b"for_each", b"dynamic", b"required_providers"];
/// The variable types of Terraform 0.11, which are written in quotes.
const QUOTED_TYPES: [&[u8]; 3] = [b"\"string\"", b"\"list\"", b"\"map\""];

/// Whether a file is valid HCL 1, and whether it appears to be written for Terraform 0.11.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hcl1Validity {
    Invalid,
    /// Valid, but with nothing specific to HCL 1. A file with only literals is valid in both versions.
    Valid,
    /// Valid, with an interpolation-only string or a quoted type, which Terraform 0.12 deprecated.
    ValidWithLegacyIdioms,
}

/// Returns the validity of `source` as HCL 1. `error_offset` is the offset of its first HCL 2 syntax error.
pub(super) fn validate_hcl1(source: &SourceFile, error_offset: Option<usize>) -> Hcl1Validity {
    let mut parser = Hcl1Parser {
        lexer: Lexer::new(&source.bytes, source.get_offset_after_bom()),
        error_offset,
        has_hcl1_idiom: false,
    };
    match parser.parse_items(0) {
        None => Hcl1Validity::Invalid,
        Some(()) if parser.has_hcl1_idiom => Hcl1Validity::ValidWithLegacyIdioms,
        Some(()) => Hcl1Validity::Valid,
    }
}

/// A recursive descent parser that builds no tree. Its methods return `None` on invalid input.
struct Hcl1Parser<'t> {
    lexer: Lexer<'t>,
    error_offset: Option<usize>,
    has_hcl1_idiom: bool,
}

impl<'t> Hcl1Parser<'t> {
    /// Skips whitespace and comments, and returns the next byte, or 0 at the end of the file.
    fn peek_byte(&mut self) -> Option<u8> {
        self.lexer.skip_trivia(true).ok()?;
        Some(self.lexer.get_byte(self.lexer.offset))
    }

    /// Consumes the next byte if it is `expected`, and returns whether it was.
    fn consume_byte(&mut self, expected: u8) -> Option<bool> {
        let is_present = self.peek_byte()? == expected;
        self.lexer.offset += usize::from(is_present);
        Some(is_present)
    }

    /// Parses items up to the end of the file if `depth` is 0, and otherwise up to a `}`.
    fn parse_items(&mut self, depth: usize) -> Option<()> {
        loop {
            self.peek_byte()?;
            if (depth == 0 && self.lexer.offset >= self.lexer.text.len()) || (depth > 0 && self.consume_byte(b'}')?) {
                return Some(());
            }
            self.parse_item(depth)?;
            self.consume_byte(b',')?;
        }
    }

    fn parse_item(&mut self, depth: usize) -> Option<()> {
        let name = self.parse_key()?;
        if HCL2_KEYWORDS.contains(&name) {
            return None;
        }
        if self.consume_byte(b'=')? {
            self.peek_byte()?;
            let value = &self.lexer.text[self.lexer.offset..];
            self.has_hcl1_idiom |= name == b"type" && QUOTED_TYPES.iter().any(|type_name| value.starts_with(type_name));
            return self.parse_value(depth);
        }
        while self.peek_byte()? != b'{' {
            self.parse_key()?;
        }
        self.parse_value(depth)
    }

    fn parse_key(&mut self) -> Option<&'t [u8]> {
        if self.peek_byte()? == b'"' {
            return self.parse_string();
        }
        let word = self.parse_word();
        if word.first()?.is_ascii_digit() { None } else { Some(word) }
    }

    /// Consumes an identifier, a keyword or a number. In HCL 1, an identifier may contain dots.
    fn parse_word(&mut self) -> &'t [u8] {
        let rest = &self.lexer.text[self.lexer.offset..];
        let length = rest.iter().take_while(|&&byte| is_identifier_byte(byte) || byte == b'.').count();
        self.lexer.offset += length;
        &rest[..length]
    }

    fn parse_value(&mut self, depth: usize) -> Option<()> {
        if depth > MAX_NESTING_DEPTH {
            return None;
        }
        if self.consume_byte(b'{')? {
            return self.parse_items(depth + 1);
        }
        if self.consume_byte(b'[')? {
            return self.parse_list(depth + 1);
        }
        if let [b'"', ..] | [b'<', b'<', ..] = self.lexer.text[self.lexer.offset..] {
            let string = self.parse_string()?;
            self.has_hcl1_idiom |= is_interpolation_only(string);
            return Some(());
        }
        let word = str::from_utf8(self.parse_word()).ok()?;
        let is_literal = matches!(word, "true" | "false") || word.starts_with("0x") || word.parse::<f64>().is_ok();
        is_literal.then_some(())
    }

    fn parse_list(&mut self, depth: usize) -> Option<()> {
        while !self.consume_byte(b']')? {
            self.parse_value(depth)?;
            if !self.consume_byte(b',')? && self.peek_byte()? != b']' {
                return None;
            }
        }
        Some(())
    }

    /// Parses a quoted string or a heredoc.
    ///
    /// A string that contains the HCL 2 syntax error at `error_offset` is treated as invalid in HCL 1 too. The
    /// exception is a string that references a name with a leading digit, such as `aws_subnet.1a.id`, which only HCL 1
    /// allows.
    fn parse_string(&mut self) -> Option<&'t [u8]> {
        let text = self.lexer.text;
        let start = self.lexer.offset;
        self.lexer.offset += 1;
        let result =
            if text[start] == b'"' { self.lexer.scan_quoted_string(0) } else { self.lexer.scan_heredoc(start, 0) };
        result.ok()?;
        let string = &text[start..self.lexer.offset];
        let has_error = self.error_offset.is_some_and(|offset| start < offset && offset < self.lexer.offset);
        if has_error && !string.split(|byte| *byte == b'.').skip(1).any(starts_with_digit_prefixed_name) {
            return None;
        }
        Some(string)
    }
}

/// Returns `true` if `text` starts with digits that are followed by another identifier character, as in `1a`.
fn starts_with_digit_prefixed_name(text: &[u8]) -> bool {
    let digit_count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digit_count > 0 && text.get(digit_count).copied().is_some_and(is_identifier_byte)
}

/// Returns `true` if `string`, including its quotes, has the form `"${…}"`.
fn is_interpolation_only(string: &[u8]) -> bool {
    string.starts_with(b"\"${") && string.ends_with(b"}\"") && !string[3..string.len() - 2].contains(&b'}')
}
