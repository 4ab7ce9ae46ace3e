//! The `json` format of `poolint check`. Within a schema version, keys may be added but never changed.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::{FindingCounts, FixCounts, Location, Report};
use crate::analysis::{MergedFinding, MergedUndecidedCheck};
use crate::baseline::BaselineEntry;
use crate::descriptors::Severity;
use crate::diagnostics::FixSafety;
use crate::source::Str;

/// The `version` key of every JSON output.
pub(super) const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    findings: Vec<JsonFinding<'a>>,
    #[serde(rename = "undecided", skip_serializing_if = "Option::is_none")]
    undecided_checks: Option<Vec<JsonUndecidedCheck<'a>>>,
    summary: JsonSummary<'a>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    #[serde(rename = "check")]
    check_id: &'a str,
    severity: Severity,
    message: Cow<'a, str>,
    help: &'a str,
    #[serde(flatten)]
    location: Location,
    address: &'a str,
    addresses: Vec<&'a str>,
    #[serde(rename = "root")]
    root_dir: String,
    #[serde(rename = "roots")]
    root_dirs: Vec<String>,
    environments: Vec<&'a str>,
    fingerprint: String,
    #[serde(rename = "related")]
    related_locations: Vec<JsonRelatedLocation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    title: &'a str,
    safety: FixSafety,
    edits: Vec<JsonEdit<'a>>,
}

#[derive(Serialize)]
struct JsonEdit<'a> {
    #[serde(flatten)]
    location: Location,
    text: &'a str,
}

#[derive(Serialize)]
struct JsonRelatedLocation<'a> {
    #[serde(flatten)]
    location: Location,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonUndecidedCheck<'a> {
    rule: &'a str,
    address: &'a str,
    #[serde(flatten)]
    location: Location,
    environments: Vec<&'a str>,
    /// The name of the variable, attribute or other unknown value that the check depends on.
    #[serde(rename = "input")]
    unknown_name: &'a str,
    reason: String,
}

#[derive(Serialize)]
struct JsonSummary<'a> {
    #[serde(rename = "files")]
    file_count: usize,
    #[serde(rename = "roots")]
    root_count: usize,
    #[serde(rename = "environments")]
    environment_count: usize,
    #[serde(rename = "clusters")]
    cluster_count: usize,
    #[serde(rename = "pools")]
    pool_count: usize,
    #[serde(flatten)]
    finding_counts: FindingCounts,
    #[serde(flatten)]
    fix_counts: Option<FixCounts>,
    #[serde(rename = "configs")]
    config_paths: Vec<String>,
    unresolved_modules: &'a [Str],
    unused_var_files: Vec<String>,
    terragrunt_files: Vec<String>,
    #[serde(rename = "unreadable_folders")]
    unreadable_directories: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stale_baseline_entries: &'a [BaselineEntry],
}

/// Writes `document` to `out` as indented JSON with a trailing newline.
pub(super) fn write_json(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}

impl<'a> Report<'a> {
    /// Writes the findings and the summary to `out`, and also the undecided checks if `includes_undecided`.
    pub fn write_json(&self, out: &mut dyn Write, includes_undecided: bool) -> io::Result<()> {
        let analysis = self.analysis;
        let findings = analysis.findings.iter().map(|finding| self.build_json_finding(finding)).collect();
        let undecided_checks = includes_undecided
            .then(|| analysis.undecided_checks.iter().map(|check| self.build_json_undecided_check(check)).collect());
        let summary = self.build_json_summary();
        write_json(out, &JsonReport { version: SCHEMA_VERSION, findings, undecided_checks, summary })
    }

    fn build_json_summary(&self) -> JsonSummary<'a> {
        let coverage = &self.analysis.coverage;
        JsonSummary {
            file_count: coverage.file_count,
            root_count: coverage.root_count,
            environment_count: coverage.environment_count,
            cluster_count: coverage.cluster_count,
            pool_count: coverage.pool_count,
            finding_counts: FindingCounts::from_analysis(self.analysis),
            fix_counts: self.fix_counts,
            config_paths: coverage.configs.iter().map(|config| self.format_path(&config.path)).collect(),
            unresolved_modules: &coverage.unresolved_modules,
            unused_var_files: self.format_paths(&coverage.unused_var_files),
            terragrunt_files: self.format_paths(&coverage.terragrunt_files),
            unreadable_directories: self.format_paths(coverage.unreadable_directories.iter().map(|(path, _)| path)),
            stale_baseline_entries: self.stale_baseline_entries,
        }
    }

    fn build_json_finding(&self, merged_finding: &'a MergedFinding) -> JsonFinding<'a> {
        let finding = &merged_finding.finding;
        let first_occurrence = &merged_finding.occurrences[0];
        // The JSON key `environments` lists every environment with this finding. If the message differs between
        // occurrences, append the environments and root modules that each message applies to.
        let has_multiple_messages = merged_finding.occurrences.len() > 1 && merged_finding.group_by_message().len() > 1;
        let message = if has_multiple_messages {
            format!("{} ({})", finding.message, self.format_scope(merged_finding).unwrap_or_default()).into()
        } else {
            finding.message.as_str().into()
        };
        JsonFinding {
            rule: finding.rule.as_str(),
            check_id: &finding.check_id,
            severity: finding.severity,
            message,
            help: &finding.help,
            location: self.locate_span(finding.primary.span),
            address: &finding.resource.address,
            addresses: merged_finding.list_addresses(),
            root_dir: self.format_path(&first_occurrence.root_instance.root_dir),
            root_dirs: self.format_paths(merged_finding.list_root_dirs()),
            environments: merged_finding.list_environments(),
            fingerprint: first_occurrence.compute_fingerprint(),
            related_locations: finding
                .related
                .iter()
                .map(|label| JsonRelatedLocation { location: self.locate_span(label.span), message: &label.text })
                .collect(),
            fix: merged_finding.fix.as_ref().map(|fix| JsonFix {
                title: &fix.title,
                safety: fix.safety,
                edits: fix
                    .edits
                    .iter()
                    .map(|edit| JsonEdit { location: self.locate_span(edit.span), text: &edit.text })
                    .collect(),
            }),
        }
    }

    fn build_json_undecided_check(&self, undecided_check: &'a MergedUndecidedCheck) -> JsonUndecidedCheck<'a> {
        JsonUndecidedCheck {
            rule: undecided_check.check.rule.as_str(),
            address: &undecided_check.check.resource.address,
            location: self.locate_span(undecided_check.check.resource.span),
            environments: undecided_check.list_environments(),
            unknown_name: &undecided_check.check.reason.name,
            reason: undecided_check.check.reason.to_string(),
        }
    }
}
