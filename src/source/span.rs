//! File ids, and byte ranges in files.

use std::ops::Range;

/// Whether the user can edit a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    User,
    /// A built-in module stub or a downloaded module. The user cannot edit it, so no finding points into it.
    External,
}

/// The index of a file in a [`SourceMap`](super::SourceMap), with its [`SourceKind`] in the highest bit.
///
/// Ids depend on thread timing: sort output by path, never by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

impl FileId {
    const EXTERNAL_FLAG: u32 = 1 << 31;

    /// Returns the id of the file at `index`, whose kind is `source_kind`.
    pub(super) fn new(index: usize, source_kind: SourceKind) -> Self {
        let flag = match source_kind {
            SourceKind::User => 0,
            SourceKind::External => Self::EXTERNAL_FLAG,
        };
        Self(index as u32 | flag)
    }

    /// Returns the index of the file in its source map.
    pub(super) fn to_index(self) -> usize {
        (self.0 & !Self::EXTERNAL_FLAG) as usize
    }
}

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of a value that has no source text, such as a provider's default. [`Self::is_user_code`] is `false`.
    pub const DUMMY: Self = Self { file: FileId(u32::MAX), start: 0, end: 0 };

    /// Returns `true` if the span is in a file of kind [`SourceKind::User`].
    pub fn is_user_code(self) -> bool {
        self.file.0 & FileId::EXTERNAL_FLAG == 0
    }

    /// Returns the byte offsets as a range.
    pub fn to_range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns `true` if `inner` is in the same file and within this span.
    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// Returns the span of `range` in the same file.
    pub fn with_range(self, range: Range<usize>) -> Self {
        Self { file: self.file, start: range.start as u32, end: range.end as u32 }
    }
}
