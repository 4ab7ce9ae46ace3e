//! The content of one file, and the conversion of byte offsets to lines and columns.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{FileId, Span};

const UTF8_BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A 1-based line and column. The column counts characters, not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A file in a [`SourceMap`](super::SourceMap).
#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub path: PathBuf,
    /// The content. It need not be UTF-8, because Terraform accepts any bytes in a comment.
    pub bytes: Vec<u8>,
    /// `false` if the file could not be read or was invalidated. Then `bytes` is empty.
    pub(super) is_loaded: bool,
    line_starts: OnceLock<Vec<u32>>,
    is_ascii: OnceLock<bool>,
}

impl SourceFile {
    /// Returns the file `id` at `path`. `bytes` is `None` if its content is not loaded.
    pub(super) fn new(id: FileId, path: PathBuf, bytes: Option<Vec<u8>>) -> Self {
        Self {
            id,
            path,
            is_loaded: bytes.is_some(),
            bytes: bytes.unwrap_or_default(),
            line_starts: OnceLock::new(),
            is_ascii: OnceLock::new(),
        }
    }

    /// Returns the offset after the UTF-8 byte-order mark, or 0 if there is none.
    pub fn get_offset_after_bom(&self) -> usize {
        if self.bytes.starts_with(UTF8_BYTE_ORDER_MARK) { UTF8_BYTE_ORDER_MARK.len() } else { 0 }
    }

    /// Returns the span of the bytes `range` in this file.
    pub fn make_span(&self, range: Range<usize>) -> Span {
        Span { file: self.id, start: range.start as u32, end: range.end as u32 }
    }

    /// Returns the bytes `range` as text, with invalid UTF-8 replaced. It is empty if `range` is out of bounds.
    pub fn get_text(&self, range: Range<usize>) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes.get(range).unwrap_or_default())
    }

    /// Returns the line and the column of the byte at `offset`.
    pub fn get_position(&self, offset: u32) -> Position {
        let line_starts = self.line_starts();
        let line = line_starts.partition_point(|&start| start <= offset).max(1);
        let preceding_char_count = self.count_chars(line_starts[line - 1] as usize..offset as usize);
        Position { line: line as u32, column: preceding_char_count as u32 + 1 }
    }

    /// Returns `true` if the content after any byte-order mark is ASCII, so that each byte is one column.
    ///
    /// The result is cached: minified JSON is one line, which is too long to decode for each finding.
    pub fn is_ascii(&self) -> bool {
        *self.is_ascii.get_or_init(|| self.bytes[self.get_offset_after_bom()..].is_ascii())
    }

    /// Returns the number of characters in the bytes `range`.
    pub fn count_chars(&self, range: Range<usize>) -> usize {
        if self.is_ascii() {
            return self.bytes.get(range).map_or(0, <[u8]>::len);
        }
        self.get_text(range).chars().count()
    }

    /// Returns the byte range of the 1-based `line`, without its line ending.
    pub fn get_line_range(&self, line: u32) -> Range<usize> {
        let line_starts = self.line_starts();
        let get_line_start = |index: usize| line_starts.get(index).map_or(self.bytes.len(), |&start| start as usize);
        let line_index = line.saturating_sub(1) as usize;
        let start = get_line_start(line_index);
        let text = &self.bytes[start..get_line_start(line_index + 1)];
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        start..start + text.len()
    }

    /// Returns the line ending of the first line, which inserted lines should use too.
    pub fn detect_line_ending(&self) -> &'static str {
        if self.bytes[self.get_line_range(1).end..].starts_with(b"\r") { "\r\n" } else { "\n" }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later_starts = memchr::memchr_iter(b'\n', &self.bytes).map(|offset| offset as u32 + 1);
            std::iter::once(self.get_offset_after_bom() as u32).chain(later_starts).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Position;
    use crate::source::{SourceKind, SourceMap};

    #[test]
    fn columns_count_characters_and_skip_the_byte_order_mark() {
        let file = SourceMap::default().add_file("a.tf".into(), "\u{feff}é = 1\r\nb".into(), SourceKind::User);
        assert_eq!(file.get_position(6), Position { line: 1, column: 3 });
        assert_eq!(file.get_position(11), Position { line: 2, column: 1 });
        assert_eq!(file.get_text(file.get_line_range(1)), "é = 1");
    }
}
