//! Converts between byte offsets and LSP positions, which have zero-based lines and columns in the negotiated encoding.

use gen_lsp_types::{Position, PositionEncodingKind};

use crate::source::SourceFile;

/// The code unit in which the client counts columns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PositionEncoding {
    Utf8,
    Utf16,
}

/// Converts offsets and positions in `file`, as the client sees its text.
pub(super) struct PositionMapper<'f> {
    pub file: &'f SourceFile,
    pub encoding: PositionEncoding,
    /// Whether the client's text starts with a byte order mark. Editors usually strip it, so it counts only if the
    /// client sent it.
    pub has_bom: bool,
}

impl PositionEncoding {
    /// Returns UTF-8 if it is in `client_encodings`, and otherwise UTF-16, which every client must support.
    pub(crate) fn from_client_encodings(client_encodings: &[PositionEncodingKind]) -> Self {
        if client_encodings.contains(&PositionEncodingKind::UTF8) { Self::Utf8 } else { Self::Utf16 }
    }

    /// Returns the protocol's name for this encoding.
    pub(crate) fn to_lsp_kind(self) -> PositionEncodingKind {
        if self == Self::Utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 }
    }

    fn count_code_units(self, character: char) -> usize {
        if self == Self::Utf8 { character.len_utf8() } else { character.len_utf16() }
    }
}

impl PositionMapper<'_> {
    /// Returns the byte range of the zero-based `line`.
    fn get_line_range(&self, line: u32) -> std::ops::Range<usize> {
        let byte_range = self.file.get_line_range(line.min(u32::MAX - 2) + 1);
        if line == 0 && self.has_bom { 0..byte_range.end } else { byte_range }
    }

    /// Returns the position of the byte `offset`.
    pub(crate) fn offset_to_position(&self, offset: u32) -> Position {
        let position = self.file.get_position(offset);
        let line = position.line - 1;
        if self.file.is_ascii() && !self.has_bom {
            return Position::new(line, position.column - 1);
        }
        let line_prefix = self.file.get_text(self.get_line_range(line).start..offset as usize);
        Position::new(
            line,
            line_prefix.chars().map(|character| self.encoding.count_code_units(character)).sum::<usize>() as u32,
        )
    }

    /// Returns the byte offset of `position`. A column past the end of the line is clamped to the end.
    pub(crate) fn position_to_offset(&self, position: Position) -> usize {
        let line_range = self.get_line_range(position.line);
        let mut column = 0;
        for (offset_in_line, character) in self.file.get_text(line_range.clone()).char_indices() {
            column += self.encoding.count_code_units(character);
            if column > position.character as usize {
                return line_range.end.min(line_range.start + offset_in_line);
            }
        }
        line_range.end
    }
}
