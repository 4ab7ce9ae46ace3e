//! Syntax errors, and the errors of the lexer that convert to them.

use ecow::eco_format;

use super::SpanMapping;
use crate::source::{Span, Str};

/// The maximum number of tokens in one expression or JSON document. A parsed token takes a few hundred bytes.
pub(super) const MAX_TOKEN_COUNT: usize = 1_000_000;

/// The reason why a file or an expression cannot be parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: Str,
    /// The input may be valid, but exceeds one of poolint's limits on size or nesting depth.
    pub exceeds_limit: bool,
    /// An argument is set twice in one body, which only Terraform 0.11 and earlier allow.
    pub is_redefined_argument: bool,
    /// A JSON string has a `\u` escape for half of a UTF-16 surrogate pair.
    pub is_unpaired_surrogate: bool,
}

impl SyntaxError {
    /// Returns an error at `span` with `message` and no flag set.
    pub fn new(span: Span, message: impl Into<Str>) -> Self {
        Self {
            span,
            message: message.into(),
            exceeds_limit: false,
            is_redefined_argument: false,
            is_unpaired_surrogate: false,
        }
    }

    /// Returns the error for invalid UTF-8 at `span`.
    pub(super) fn new_invalid_utf8(span: Span) -> Self {
        Self::new(span, "invalid character encoding: the text is not UTF-8, which Terraform requires")
    }

    /// Returns the error for an input at `span` with more than [`MAX_TOKEN_COUNT`] tokens.
    pub(super) fn new_too_many_tokens(span: Span) -> Self {
        let message = eco_format!("the input exceeds the limit of {MAX_TOKEN_COUNT} tokens");
        Self { exceeds_limit: true, ..Self::new(span, message) }
    }

    /// Returns the error of `kind` at `span`.
    pub(super) fn from_lex_error_kind(span: Span, kind: LexErrorKind) -> Self {
        Self { exceeds_limit: kind == LexErrorKind::NestingTooDeep, ..Self::new(span, kind.get_message()) }
    }
}

/// An error after which the lexer cannot find the end of the current expression or block.
#[derive(Clone, Copy, Debug)]
pub(super) struct LexError {
    pub offset: usize,
    pub kind: LexErrorKind,
}

/// The result of a lexer operation.
pub(super) type LexResult<T = ()> = Result<T, LexError>;

impl LexError {
    /// Returns an error of `kind` at the byte `offset` of the lexer's text.
    pub(crate) fn new(offset: usize, kind: LexErrorKind) -> Self {
        Self { offset, kind }
    }

    /// Returns the equivalent syntax error. `span_mapping` maps the offsets of the lexer's text.
    pub(crate) fn to_syntax_error(self, span_mapping: SpanMapping) -> SyntaxError {
        SyntaxError::from_lex_error_kind(span_mapping.map_range(self.offset..self.offset + 1), self.kind)
    }
}

/// The cause of a [`LexError`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LexErrorKind {
    NestingTooDeep,
    UnterminatedComment,
    UnterminatedString,
    UnterminatedHeredoc,
    InvalidHeredocMarker,
    UnclosedBracket,
    UnclosedBlock,
    MismatchedBracket,
    UnmatchedClosingBrace,
    MissingKeyValueSeparator,
    MissingAttributeSeparator,
    MissingArgumentOrBlock,
    MissingEqualsOrBrace,
}

impl LexErrorKind {
    /// Returns the error message, which starts with Terraform's summary of the same error where it has one.
    fn get_message(self) -> &'static str {
        match self {
            Self::NestingTooDeep => "the input exceeds the nesting depth limit",
            Self::UnterminatedComment => "unterminated comment: `/*` has no closing `*/`",
            Self::UnterminatedString => "unterminated string: no closing `\"` before the end of the line",
            Self::UnterminatedHeredoc => "unterminated heredoc: no closing marker before the end of the file",
            Self::InvalidHeredocMarker => "invalid heredoc: expected an identifier and a newline after `<<`",
            Self::UnclosedBracket => "unclosed bracket: no matching closing bracket",
            Self::UnclosedBlock => "unclosed configuration block: `{` has no closing `}`",
            Self::MismatchedBracket => "mismatched closing bracket: it does not match the innermost open bracket",
            Self::UnmatchedClosingBrace => "unexpected `}`: no block is open",
            Self::MissingKeyValueSeparator => "missing key/value separator: expected `key = value` in the object",
            Self::MissingAttributeSeparator => {
                "missing attribute separator: expected a comma or a newline between object attributes"
            }
            Self::MissingArgumentOrBlock => "argument or block definition required",
            Self::MissingEqualsOrBrace => "invalid argument or block definition: expected `=` or `{` on this line",
        }
    }
}
