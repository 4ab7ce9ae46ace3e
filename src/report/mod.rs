//! Formats an analysis: its findings, its node pool inventory and its network tree, in every output format.
//!
//! Text from the user's files is always escaped, so that no name or value can inject a line, a field or a terminal
//! escape sequence. Sensitive values are never printed.

mod ci;
mod concise;
mod diff;
mod formatting;
mod github;
mod gitlab;
mod inventory;
mod json;
mod junit;
mod location;
mod names;
mod networks;
mod pretty;
mod redaction;
mod sarif;
mod scope;
mod snippet;
mod summary;
mod terminal;

use std::path::Path;

use crate::analysis::Analysis;
use crate::baseline::BaselineEntry;
use crate::source::{SourceMap, Span, format_relative_path};

pub(crate) use formatting::{escape_control_chars, format_count, format_truncated_list};
pub(crate) use github::escape_workflow_commands;
pub(crate) use location::Location;
pub(crate) use networks::format_max_ip_usage;
pub(crate) use summary::{FindingCounts, FixCounts};
pub use terminal::Terminal;

/// An analysis and the context that is needed to print it. Each output format is a `write_*` method.
pub struct Report<'a> {
    pub analysis: &'a Analysis,
    pub sources: &'a SourceMap,
    /// The directory that printed paths are relative to.
    pub working_dir: &'a Path,
    /// The baseline entries that no longer match a finding.
    pub stale_baseline_entries: &'a [BaselineEntry],
    /// `None` unless `--fix` or `--diff` was passed.
    pub fix_counts: Option<FixCounts>,
}

impl<'a> Report<'a> {
    /// Returns a report of `analysis` without baseline or fix results, with paths relative to `working_dir`.
    pub fn new(analysis: &'a Analysis, sources: &'a SourceMap, working_dir: &'a Path) -> Self {
        Self { analysis, sources, working_dir, stale_baseline_entries: &[], fix_counts: None }
    }

    /// Returns `path` relative to the working directory.
    pub fn format_path(&self, path: &Path) -> String {
        format_relative_path(path, self.working_dir)
    }

    fn format_paths(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<String> {
        paths.into_iter().map(|path| self.format_path(path.as_ref())).collect()
    }

    fn locate_span(&self, span: Span) -> Location {
        Location::from_span(span, self.sources, self.working_dir)
    }
}
