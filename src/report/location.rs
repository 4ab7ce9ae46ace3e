//! Converts a span to a file path with line and column numbers.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::escape_control_chars;
use crate::source::{SourceMap, Span, format_relative_path};

/// A range in a file. Lines and columns are one-based, and the end position is exclusive.
#[derive(Debug, Serialize)]
pub(crate) struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Location {
    /// Returns the location of `span` in `sources`, with a path relative to `base_dir`.
    pub(crate) fn from_span(span: Span, sources: &SourceMap, base_dir: &Path) -> Self {
        let file = sources.get(span.file);
        let start = file.get_position(span.start);
        let end = file.get_position(span.end);
        // A relative path is the name of a pseudo file, such as the one that holds a `--var` value.
        let path = if file.path.is_absolute() {
            format_relative_path(&file.path, base_dir)
        } else {
            file.path.to_string_lossy().into()
        };
        Self { file: path, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

/// Formats the start of the location as `file:line:column`.
impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", escape_control_chars(&self.file), self.line, self.column)
    }
}
