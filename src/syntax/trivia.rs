//! An index of the comments of a file, and of the constructs that may extend an item over several lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{body_parser, yaml};
use crate::source::SourceFile;

/// Matches an interpolation or a directive that is on one line and has no nested braces.
static TEMPLATE_SEQUENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[$%]+\{[^{}\n]*\}").expect("the pattern is valid"));

/// The byte ranges of the comments, block bodies, brackets and heredocs of one file.
#[derive(Default)]
pub(crate) struct TriviaIndex {
    /// The comments, in source order. In HCL, a `#` inside a string or a heredoc does not start one, except in the
    /// `contents` heredoc of a Terragrunt `generate` block, which is code.
    pub comments: Vec<Range<usize>>,
    /// The block bodies, brackets and heredocs, sorted by start offset.
    pub(super) delimited_ranges: Vec<Range<usize>>,
}

impl TriviaIndex {
    /// Scans `file` as YAML if its name indicates that, and otherwise as HCL.
    pub(crate) fn from_file(file: &SourceFile) -> Self {
        if yaml::is_yaml_file(&file.path.to_string_lossy()) {
            return Self { comments: yaml::find_comments(file), delimited_ranges: Vec::new() };
        }
        let mut trivia = body_parser::collect_trivia(&file.bytes, file.get_offset_after_bom());
        if file.path.extension().is_some_and(|extension| extension == "hcl") {
            trivia.add_generated_contents(file);
        }
        // The lexer records some ranges twice, because it looks ahead.
        for ranges in [&mut trivia.comments, &mut trivia.delimited_ranges] {
            ranges.sort_by_key(|range| range.start);
            ranges.dedup();
        }
        trivia
    }

    /// Adds the comments and delimited ranges inside each heredoc of `file` that is the value of `contents`.
    fn add_generated_contents(&mut self, file: &SourceFile) {
        let mut heredocs = self.delimited_ranges.clone();
        heredocs.retain(|range| {
            let prefix = file.bytes[..range.start].trim_ascii_end().strip_suffix(b"=");
            file.bytes[range.start..].starts_with(b"<<")
                && prefix.is_some_and(|prefix| prefix.trim_ascii_end().ends_with(b"contents"))
        });
        for heredoc in heredocs {
            let mut text = file.bytes[heredoc.clone()].to_vec();
            // An interpolation becomes an identifier and a directive becomes whitespace, so that the text parses.
            for sequence in TEMPLATE_SEQUENCE.find_iter(&file.bytes[heredoc.clone()]) {
                text[sequence.range()].fill(if sequence.as_bytes()[0] == b'$' { b'x' } else { b' ' });
            }
            let Some(opening_line_end) = memchr::memchr(b'\n', &text) else { continue };
            let nested_trivia = body_parser::collect_trivia(&text, opening_line_end + 1);
            let shift_range = |range: Range<usize>| heredoc.start + range.start..heredoc.start + range.end;
            self.comments.extend(nested_trivia.comments.into_iter().map(shift_range));
            self.delimited_ranges.extend(nested_trivia.delimited_ranges.into_iter().map(shift_range));
        }
    }

    /// Returns the range of the line of `file` that contains `offset`, extended to the end of every block body,
    /// bracket and heredoc that opens on that line.
    pub(crate) fn find_extended_line_range(&self, file: &SourceFile, offset: usize) -> Range<usize> {
        let line = file.get_line_range(file.get_position(offset as u32).line);
        let first_index = self.delimited_ranges.partition_point(|range| range.start < line.start);
        let opened_on_line = self.delimited_ranges[first_index..].iter().take_while(|range| range.start < line.end);
        line.start..opened_on_line.map(|range| range.end).fold(line.end, usize::max)
    }

    /// Returns the start of the nearest line of `file`, at or before `offset`, that does not begin inside a heredoc or
    /// a comment.
    pub(crate) fn find_line_start_outside_heredocs_and_comments(&self, file: &SourceFile, offset: usize) -> usize {
        let line_start = file.get_line_range(file.get_position(offset as u32).line).start;
        let heredocs = self.delimited_ranges.iter().filter(|range| file.bytes[range.start..].starts_with(b"<<"));
        match heredocs.chain(&self.comments).find(|range| range.start < line_start && line_start < range.end) {
            Some(enclosing_range) => self.find_line_start_outside_heredocs_and_comments(file, enclosing_range.start),
            None => line_start,
        }
    }

    /// Returns the first offset of `file`, at or after `offset`, that is neither whitespace nor part of a comment.
    pub(crate) fn skip_trivia(&self, file: &SourceFile, mut offset: usize) -> usize {
        loop {
            offset = file.bytes.len() - file.bytes[offset..].trim_ascii_start().len();
            match self.comments.binary_search_by_key(&offset, |comment| comment.start) {
                Ok(index) => offset = self.comments[index].end,
                Err(_) => return offset,
            }
        }
    }
}
