//! Decides how much of a source line a snippet or a diff prints.
//!
//! A line of Terraform code or of a config file is printed in full. Any other line may contain a credential that is
//! not marked as sensitive, so only the reported value and the keys that lead to it are printed.

mod code;
mod excerpt;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::IgnoredAny;

use crate::analysis::Analysis;
use crate::source::{FileId, SourceFile, Span};
use crate::workspace::CONFIG_FILE;

pub(super) use excerpt::{ELLIPSIS, find_visible_ranges};

/// Sorted, disjoint byte ranges.
#[derive(Default)]
pub(super) struct RangeSet(Vec<Range<usize>>);

impl FromIterator<Range<usize>> for RangeSet {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, merged| {
            let is_adjacent = next.start <= merged.end;
            if is_adjacent {
                merged.end = merged.end.max(next.end);
            }
            is_adjacent
        });
        Self(ranges)
    }
}

impl RangeSet {
    fn overlaps_range(&self, range: &Range<usize>) -> bool {
        let index = self.0.partition_point(|member| member.end <= range.start);
        self.0.get(index).is_some_and(|member| member.start < range.end)
    }

    /// Splits `range` into consecutive segments, each with whether the set contains it.
    pub(crate) fn partition_range(&self, range: Range<usize>) -> Vec<(Range<usize>, bool)> {
        let mut segments = Vec::new();
        let mut offset = range.start;
        let first_index = self.0.partition_point(|member| member.end <= range.start);
        for member in self.0[first_index..].iter().take_while(|member| member.start < range.end) {
            let intersection = member.start.max(range.start)..member.end.min(range.end);
            segments.push((offset..intersection.start, false));
            offset = intersection.end;
            segments.push((intersection, true));
        }
        segments.push((offset..range.end, false));
        segments.retain(|(segment, _)| !segment.is_empty());
        segments
    }
}

/// The classification of a file, which determines how its lines are redacted.
enum FileContent {
    /// Terraform code or a config, with the ranges that may contain a credential.
    Code(RangeSet),
    /// Any other file, such as a var file or a YAML manifest.
    Data,
    /// JSON that does not parse, where an error's span may cover any token.
    MalformedData,
}

/// Holds what the analysis knows about which files and ranges may contain sensitive values.
pub(super) struct Redactor<'a> {
    config_files: FxHashSet<&'a Path>,
    var_files: FxHashSet<&'a Path>,
    sensitive_ranges: FxHashMap<FileId, RangeSet>,
}

/// Decides which parts of one file may be printed.
pub(super) struct FileRedactor<'r> {
    content: FileContent,
    sensitive_ranges: Option<&'r RangeSet>,
}

impl<'a> Redactor<'a> {
    /// Returns a redactor for the files of `analysis`.
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        let mut spans_by_file: FxHashMap<FileId, Vec<Span>> = FxHashMap::default();
        for span in &analysis.sensitive_spans {
            spans_by_file.entry(span.file).or_default().push(*span);
        }
        let var_files = analysis.root_instances.iter().flat_map(|root_instance| &root_instance.var_files);
        Self {
            config_files: analysis.coverage.configs.iter().map(|config| config.path.as_path()).collect(),
            var_files: var_files.map(|path| path.as_path()).collect(),
            sensitive_ranges: spans_by_file
                .into_iter()
                .map(|(file, spans)| (file, spans.into_iter().map(Span::to_range).collect()))
                .collect(),
        }
    }

    /// Returns the redactor for `file`. `file_id` identifies it in the sources of the analysis, if they contain it.
    pub(crate) fn build_file_redactor(&self, file: &Arc<SourceFile>, file_id: Option<FileId>) -> FileRedactor<'_> {
        let extension = file.path.extension().and_then(|extension| extension.to_str());
        let is_code = matches!(extension, Some("tf" | "tofu"))
            || file.path.ends_with(CONFIG_FILE)
            || self.config_files.contains(file.path.as_path());
        let content = if is_code && !self.var_files.contains(file.path.as_path()) {
            FileContent::Code(code::find_lines_requiring_redaction(file))
        } else if extension == Some("json")
            && serde_json::from_slice::<IgnoredAny>(&file.bytes[file.get_offset_after_bom()..]).is_err()
        {
            FileContent::MalformedData
        } else {
            FileContent::Data
        };
        FileRedactor { content, sensitive_ranges: file_id.and_then(|file_id| self.sensitive_ranges.get(&file_id)) }
    }
}

impl FileRedactor<'_> {
    fn is_sensitive(&self, range: &Range<usize>) -> bool {
        self.sensitive_ranges.is_some_and(|ranges| ranges.overlaps_range(range))
    }

    /// Returns the parts of `range` that are not sensitive. The keys of a sensitive map are sensitive too.
    pub(crate) fn exclude_sensitive(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let Some(sensitive_ranges) = self.sensitive_ranges else { return vec![range] };
        let segments = sensitive_ranges.partition_range(range).into_iter();
        segments.filter(|(_, is_sensitive)| !is_sensitive).map(|(segment, _)| segment).collect()
    }

    /// Returns `true` if all of `line` may be printed.
    pub(crate) fn can_print_whole_line(&self, file: &SourceFile, line: &Range<usize>) -> bool {
        let FileContent::Code(restricted_ranges) = &self.content else { return false };
        let text = &file.bytes[line.clone()];
        !restricted_ranges.overlaps_range(line)
            && !self.is_sensitive(line)
            && !code::may_contain_script_or_document_string(text)
            && !code::URL_CREDENTIAL.is_match(text)
    }

    /// Returns `true` if `range` is one value that is not sensitive, rather than a collection, a script or a file.
    ///
    /// A string of several words qualifies only if the finding already reports it in `reported_value`.
    pub(crate) fn is_printable_value(&self, file: &SourceFile, range: &Range<usize>, reported_value: &str) -> bool {
        let text = file.bytes.get(range.clone()).unwrap_or_default();
        // A value from the command line has a pseudo file, whose path is relative.
        let is_whole_file =
            file.path.is_absolute() && text.trim_ascii() == file.bytes[file.get_offset_after_bom()..].trim_ascii();
        if is_whole_file
            || code::URL_CREDENTIAL.is_match(text)
            || self.is_sensitive(range)
            || matches!(self.content, FileContent::MalformedData)
        {
            return false;
        }
        let content = excerpt::strip_quotes(text);
        let is_reported =
            !text.contains(&b'\n') && str::from_utf8(content).is_ok_and(|value| reported_value.contains(value));
        let splits_word = |offset: usize| {
            let neighbors = offset.checked_sub(1).and_then(|previous_offset| file.bytes.get(previous_offset..=offset));
            neighbors.is_some_and(|bytes| bytes.iter().all(u8::is_ascii_alphanumeric))
        };
        (is_reported || excerpt::is_single_word(content) || is_ignore_comment(text))
            && !splits_word(range.start)
            && !splits_word(range.end)
    }
}

/// Returns `true` if `text` is a single-line comment that mentions poolint, as an ignore comment does.
pub(super) fn is_ignore_comment(text: &[u8]) -> bool {
    let is_comment = matches!(text.first(), Some(b'#' | b'/')) && !text.contains(&b'\n');
    is_comment && memchr::memmem::find(text, b"poolint").is_some()
}
