//! Maps byte offsets in a parsed text to spans in its source file.

use std::ops::Range;

use crate::source::Span;

/// How the offsets of a text relate to the span that the text came from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SpanMapping {
    /// The text is exactly the bytes of the span, so each range of the text has its own span.
    Verbatim(Span),
    /// The text was unescaped or computed, so every range of it maps to the whole span.
    Fixed(Span),
}

impl SpanMapping {
    /// Returns the span of `range`, a byte range of the text. The result is clamped to the span of the text.
    pub(crate) fn map_range(self, range: Range<usize>) -> Span {
        match self {
            Self::Verbatim(span) => {
                let to_file_offset = |offset: usize| (span.start as usize + offset).min(span.end as usize);
                span.with_range(to_file_offset(range.start)..to_file_offset(range.end))
            }
            Self::Fixed(span) => span,
        }
    }
}
