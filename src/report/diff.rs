//! The output of `--diff`: the changes that fixes would make, as a unified diff.
//!
//! It has no context lines, since any line may contain a credential that nothing declares as sensitive.

use std::io::{self, Write};
use std::ops::Range;

use super::redaction::{ELLIPSIS, RangeSet, Redactor, find_visible_ranges};
use super::{Report, escape_control_chars};
use crate::fix::{FixedFile, FixedFiles};

/// The number of bytes before and after an edit that are searched for the edited value's keys, such as `vm_size`.
const MARGIN_BYTES: usize = 240;

/// The content of a file before or after the fixes.
struct FileRevision<'f> {
    bytes: &'f [u8],
    /// The lines of `bytes`, including their line terminators.
    lines: Vec<&'f [u8]>,
    /// The sorted byte ranges that differ from the other revision. An empty range marks the offset of text that only
    /// the other revision has.
    edited_ranges: Vec<Range<usize>>,
}

impl<'f> FileRevision<'f> {
    fn new(bytes: &'f [u8], edited_ranges: Vec<Range<usize>>) -> Self {
        Self { bytes, lines: bytes.split_inclusive(|byte| *byte == b'\n').collect(), edited_ranges }
    }

    fn is_line_start(&self, offset: usize) -> bool {
        self.bytes[..offset].last().is_none_or(|byte| *byte == b'\n')
    }

    /// Returns the indexes from the line that contains `range.start` through the line that contains `range.end`.
    fn find_lines(&self, range: &Range<usize>) -> Range<usize> {
        let find_index = |offset: usize| {
            let address = self.bytes.as_ptr().addr() + offset;
            self.lines.partition_point(|line| line.ends_with(b"\n") && line.as_ptr_range().end.addr() <= address)
        };
        find_index(range.start)..find_index(range.end) + 1
    }

    /// Returns the range of line `index`, without a byte-order mark or line terminator.
    fn get_line_range(&self, index: usize) -> Range<usize> {
        let line = self.lines[index];
        let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii_end();
        let start = text.as_ptr().addr() - self.bytes.as_ptr().addr();
        start..start + text.len()
    }

    /// Returns the parts of `line` that are edited, and the keys that precede them.
    fn collect_visible_ranges(&self, line: &Range<usize>) -> RangeSet {
        let first_index = self.edited_ranges.partition_point(|range| range.end < line.start);
        let edited_ranges = self.edited_ranges[first_index..].iter().take_while(|range| range.start <= line.end);
        let visible_ranges = edited_ranges.flat_map(|range| {
            let (start, end) = (range.start.max(line.start), range.end.min(line.end));
            let offset = start.saturating_sub(MARGIN_BYTES).max(line.start);
            let window = &self.bytes[offset..(end + MARGIN_BYTES).min(line.end)];
            // Selects the keys that precede the edit in `window`, and also the edited text unless it is empty.
            find_visible_ranges(window, start - offset..end - offset, start < end)
                .map(|visible| offset + visible.start..offset + visible.end)
        });
        visible_ranges.collect()
    }

    /// Writes line `index` to `out`, prefixed by `sign`. Unless `can_print_whole_line`, values that are not edited are
    /// omitted.
    ///
    /// Returns `true` if any text was omitted.
    fn write_line(
        &self,
        out: &mut dyn Write,
        sign: char,
        index: usize,
        can_print_whole_line: bool,
    ) -> io::Result<bool> {
        let (line, range) = (self.lines[index], self.get_line_range(index));
        let segments = if can_print_whole_line {
            vec![(range.clone(), true)]
        } else {
            self.collect_visible_ranges(&range).partition_range(range.clone())
        };
        let line_start = line.as_ptr().addr() - self.bytes.as_ptr().addr();
        let mut bytes = self.bytes[line_start..range.start].to_vec();
        for (segment, is_visible) in &segments {
            bytes.extend(if *is_visible { &self.bytes[segment.clone()] } else { ELLIPSIS.as_bytes() });
        }
        bytes.extend(&line[range.end - line_start..]);
        write!(out, "{sign}")?;
        for chunk in String::from_utf8_lossy(&bytes).split_inclusive(['\t', '\r', '\n']) {
            let text = chunk.trim_end_matches(['\t', '\r', '\n']);
            write!(out, "{}{}", escape_control_chars(text), &chunk[text.len()..])?;
        }
        if !line.ends_with(b"\n") {
            writeln!(out, "\n\\ No newline at end of file")?;
        }
        Ok(segments.iter().any(|(_, is_visible)| !is_visible))
    }
}

/// Returns the indexes of the lines that each hunk deletes and inserts.
fn find_hunks(before: &FileRevision, after: &FileRevision) -> Vec<[Range<usize>; 2]> {
    let mut hunks: Vec<[Range<usize>; 2]> = Vec::new();
    for (deleted_bytes, inserted_bytes) in before.edited_ranges.iter().zip(&after.edited_ranges) {
        let mut deleted = before.find_lines(deleted_bytes);
        let mut inserted = after.find_lines(inserted_bytes);
        if before.is_line_start(deleted_bytes.end) && after.is_line_start(inserted_bytes.end) {
            // The edit ends where the last line of each range starts, so that line is unchanged.
            deleted.end -= 1;
            inserted.end -= 1;
        } else if before.lines.get(deleted.start) == after.lines.get(inserted.start) {
            // The edit starts at the end of the first line of each range, so that line is unchanged.
            deleted.start += 1;
            inserted.start += 1;
        }
        deleted.end = deleted.end.min(before.lines.len());
        inserted.end = inserted.end.min(after.lines.len());
        match hunks.last_mut() {
            Some([last_deleted, last_inserted]) if deleted.start <= last_deleted.end => {
                last_deleted.end = deleted.end;
                last_inserted.end = inserted.end;
            }
            _ => hunks.push([deleted, inserted]),
        }
    }
    hunks
}

/// Formats zero-based line `indexes` as the `start,count` of a hunk header.
fn format_line_range(indexes: &Range<usize>) -> String {
    match indexes.len() {
        0 => format!("{},0", indexes.start),
        1 => format!("{}", indexes.end),
        line_count => format!("{},{line_count}", indexes.start + 1),
    }
}

impl Report<'_> {
    /// Writes a unified diff of each of `files` to `out`.
    pub fn write_diff(&self, out: &mut dyn Write, files: &FixedFiles) -> io::Result<()> {
        let redactor = Redactor::new(self.analysis);
        for file in files.iter() {
            let path = self.format_path(&file.original.path);
            let mut hunks = Vec::new();
            if self.write_hunks(&mut hunks, file, &redactor)? {
                let path = escape_control_chars(&path);
                writeln!(out, "# {path}: `{ELLIPSIS}` replaces other values, so this diff does not apply; use --fix")?;
            }
            // Without a terminating tab, `patch` would end the file name at its first space.
            let terminator = if path.contains(' ') { "\t" } else { "" };
            writeln!(out, "--- a/{0}{terminator}\n+++ b/{0}{terminator}", escape_control_chars(&path))?;
            out.write_all(&hunks)?;
        }
        Ok(())
    }

    /// Writes the hunks of `file` to `out`, and returns `true` if `redactor` omitted any text.
    fn write_hunks(&self, out: &mut dyn Write, file: &FixedFile, redactor: &Redactor) -> io::Result<bool> {
        // The fixes were verified in a separate workspace, in which the file has a different `FileId`.
        let file_id = self.sources.find_by_path(&file.original.path).map(|source| source.id);
        let redactor = redactor.build_file_redactor(&file.original, file_id);
        let (deleted_ranges, inserted_ranges) = file.find_edited_ranges().into_iter().unzip();
        let before = FileRevision::new(&file.original.bytes, deleted_ranges);
        let after = FileRevision::new(&file.fixed_bytes, inserted_ranges);
        let mut has_omissions = false;
        for [deleted, inserted] in find_hunks(&before, &after) {
            writeln!(out, "@@ -{} +{} @@", format_line_range(&deleted), format_line_range(&inserted))?;
            let can_print_whole_line = deleted
                .clone()
                .all(|index| redactor.can_print_whole_line(&file.original, &before.get_line_range(index)));
            for (revision, sign, indexes) in [(&before, '-', deleted), (&after, '+', inserted)] {
                for index in indexes {
                    has_omissions |= revision.write_line(out, sign, index, can_print_whole_line)?;
                }
            }
        }
        Ok(has_omissions)
    }
}
