//! The data that the CI formats share: paths relative to the repository root, and a unique fingerprint for each
//! finding.

use std::io;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::{Location, Report, escape_control_chars};
use crate::analysis::MergedFinding;
use crate::source::find_repository_root;

/// A finding in the form that CI services need.
pub(super) struct Annotation<'a> {
    pub merged_finding: &'a MergedFinding,
    /// The primary location, relative to the repository root.
    pub location: Location,
    /// The message, the environments and root modules in which the finding occurs, and the check id, on one line.
    pub headline: String,
    /// Unique within the report, because CI services drop a finding with a duplicate fingerprint.
    pub fingerprint: String,
}

impl<'a> Report<'a> {
    /// Returns the root of the repository that contains the working directory or, if the first finding is outside that
    /// repository, of the one that contains the finding. Outside any repository, returns the working directory.
    pub(super) fn find_repository_root(&self) -> PathBuf {
        let first_file = self
            .analysis
            .findings
            .first()
            .map(|merged_finding| self.sources.get(merged_finding.finding.primary.span.file));
        let path = first_file.as_ref().map_or(self.working_dir, |file| &file.path);
        match find_repository_root(self.working_dir) {
            Some(repository_root) if path.starts_with(repository_root) => repository_root.into(),
            _ => find_repository_root(path).unwrap_or(self.working_dir).into(),
        }
    }

    /// Returns an annotation for each finding. A repeated fingerprint gets the suffix `-2`, `-3` and so on.
    pub(super) fn build_annotations(&self) -> Vec<Annotation<'a>> {
        let repository_root = self.find_repository_root();
        let root_relative_report = Report { working_dir: &repository_root, ..*self };
        let mut fingerprint_counts: FxHashMap<String, usize> = FxHashMap::default();
        let mut annotations = Vec::with_capacity(self.analysis.findings.len());
        for merged_finding in &self.analysis.findings {
            let mut fingerprint = merged_finding.occurrences[0].compute_fingerprint();
            let count = fingerprint_counts.entry(fingerprint.clone()).or_default();
            *count += 1;
            if *count > 1 {
                fingerprint = format!("{fingerprint}-{count}");
            }
            annotations.push(Annotation {
                merged_finding,
                location: root_relative_report.locate_span(merged_finding.finding.primary.span),
                headline: root_relative_report.format_headline(merged_finding),
                fingerprint,
            });
        }
        annotations
    }

    /// Returns the text of [`Self::write_summary`], so that CI formats can also report what was not checked.
    pub(super) fn format_summary(&self) -> io::Result<String> {
        let mut text = Vec::new();
        self.write_summary(&mut text, true)?;
        Ok(String::from_utf8_lossy(&text).trim_end().into())
    }
}

impl Annotation<'_> {
    /// Returns the headline, followed by the help text on a second line if the finding has one.
    pub(crate) fn format_with_help(&self) -> String {
        match self.merged_finding.finding.help.as_str() {
            "" => self.headline.clone(),
            help => format!("{}\nhelp: {}", self.headline, escape_control_chars(help)),
        }
    }
}
