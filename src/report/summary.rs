//! The summary that follows a report: what was checked, what was not, and the number of findings.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::Serialize;

use super::scope::format_scope_clause;
use super::{Report, escape_control_chars, format_count, format_truncated_list};
use crate::analysis::{Analysis, AppliedConfig, MergedUndecidedCheck};
use crate::baseline::BaselineEntry;
use crate::descriptors::Severity;
use crate::diagnostics::FixSafety;
use crate::value::UnknownReason;
use crate::workspace::Environment;

/// The number of findings of each severity, of suppressed findings and of undecided checks.
#[derive(Default, Serialize)]
pub(crate) struct FindingCounts {
    #[serde(rename = "errors")]
    pub error_count: usize,
    #[serde(rename = "warnings")]
    pub warning_count: usize,
    #[serde(rename = "notes")]
    pub note_count: usize,
    /// The number of findings that an ignore comment suppresses or a baseline accepts.
    #[serde(rename = "suppressed")]
    pub suppressed_count: usize,
    /// The number of checks whose result depends on an unknown value.
    #[serde(rename = "undecided")]
    pub undecided_count: usize,
}

/// The result of `--fix` or `--diff`.
#[derive(Clone, Copy, Default, Serialize)]
pub struct FixCounts {
    /// The number of findings whose fix was written to disk.
    #[serde(rename = "fixed")]
    pub fixed: usize,
    /// The number of findings whose fix failed verification.
    #[serde(rename = "fixes_withheld")]
    pub rejected_count: usize,
}

impl FindingCounts {
    /// Counts the findings and undecided checks of `analysis`.
    pub(crate) fn from_analysis(analysis: &Analysis) -> Self {
        let count_findings = |severity| {
            analysis.findings.iter().filter(|merged_finding| merged_finding.finding.severity == severity).count()
        };
        Self {
            error_count: count_findings(Severity::Error),
            warning_count: count_findings(Severity::Warning),
            note_count: count_findings(Severity::Note),
            suppressed_count: analysis.suppressed_count,
            undecided_count: analysis.undecided_checks.len(),
        }
    }

    /// Returns the counts as text.
    ///
    /// The text is a plain `no findings` only if nothing is suppressed or undecided and `has_unread_code` is `false`.
    fn format_text(&self, has_unread_code: bool) -> String {
        let severity_counts: Vec<_> =
            [(self.error_count, "error"), (self.warning_count, "warning"), (self.note_count, "note")]
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, severity)| format_count(count, severity))
                .collect();
        let mut clauses = Vec::new();
        if !severity_counts.is_empty() {
            clauses.push(severity_counts.join(", "));
        }
        if self.suppressed_count > 0 {
            let findings = format_count(self.suppressed_count, "finding");
            clauses.push(format!("{findings} suppressed by ignore comments or a baseline"));
        }
        let has_findings = !clauses.is_empty();
        if self.undecided_count > 0 {
            clauses.push(format!("{} undecided (see --show-undecided)", format_count(self.undecided_count, "check")));
        }
        if !has_findings {
            let qualifier = if self.undecided_count > 0 {
                " from the other checks"
            } else if has_unread_code {
                " in the code that was read"
            } else {
                ""
            };
            clauses.push(format!("no findings{qualifier}"));
        }
        clauses.join("; ")
    }
}

impl Report<'_> {
    /// Writes the undecided checks to `out`, grouped by the unknown value that they depend on.
    pub fn write_undecided_checks(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut checks_by_reason: BTreeMap<&UnknownReason, Vec<&MergedUndecidedCheck>> = BTreeMap::new();
        for undecided in &self.analysis.undecided_checks {
            checks_by_reason.entry(&undecided.check.reason).or_default().push(undecided);
        }
        for (reason, checks) in checks_by_reason {
            writeln!(out, "undecided: {}", escape_control_chars(&reason.to_string()))?;
            let checks_by_resource = checks.chunk_by(|left, right| {
                left.check.resource.address == right.check.resource.address
                    && left.check.resource.span == right.check.resource.span
            });
            // Instances of one block may produce identical lines.
            let mut printed_lines = BTreeSet::new();
            for resource_checks in checks_by_resource {
                let line = self.format_undecided_resource(resource_checks);
                if printed_lines.insert(line.clone()) {
                    writeln!(out, "  {line}")?;
                }
            }
        }
        Ok(())
    }

    /// Returns the location, name, environments and rules of `checks`, which all belong to one resource.
    fn format_undecided_resource(&self, checks: &[&MergedUndecidedCheck]) -> String {
        let resource = &checks[0].check.resource;
        let environments = checks[0].list_environments();
        let scope = if environments == [Environment::DEFAULT_NAME] {
            String::new()
        } else {
            format!(" ({})", format_scope_clause("environment", &environments))
        };
        let rule_names: Vec<_> = checks.iter().map(|undecided| undecided.check.rule.as_str()).collect();
        format!(
            "{}: {}{scope}: {}",
            self.locate_span(resource.span),
            escape_control_chars(&resource.display_name),
            escape_control_chars(&rule_names.join(", "))
        )
    }

    /// Writes the summary to `out`. Its last line has the number of node pools and, if `includes_finding_counts`, of
    /// findings.
    pub fn write_summary(&self, out: &mut dyn Write, includes_finding_counts: bool) -> io::Result<()> {
        self.write_config_paths(out)?;
        self.write_unread_inputs(out)?;
        self.write_stale_baseline_entries(out)?;
        self.write_fix_counts(out)?;
        let coverage = &self.analysis.coverage;
        if coverage.environment_count == 0 {
            write!(out, "no node pools in {}", format_count(coverage.file_count, "file"))?;
        } else {
            write!(
                out,
                "{} in {}, {}",
                format_count(coverage.pool_count, "node pool"),
                format_count(coverage.cluster_count, "cluster"),
                format_count(coverage.environment_count, "environment")
            )?;
        }
        if includes_finding_counts {
            let has_unread_code = !coverage.unresolved_modules.is_empty()
                || !coverage.unused_var_files.is_empty()
                || !coverage.terragrunt_files.is_empty()
                || !coverage.unreadable_directories.is_empty();
            write!(out, ": {}", FindingCounts::from_analysis(self.analysis).format_text(has_unread_code))?;
        }
        writeln!(out)
    }

    /// Returns a note on the modules that could not be loaded, for output that is shared without the summary.
    pub(super) fn format_unresolved_modules_note(&self) -> Option<String> {
        match self.analysis.coverage.unresolved_modules.len() {
            0 => None,
            module_count => Some(format!(
                "{} could not be loaded, and may declare more node pools or networks.",
                format_count(module_count, "remote module")
            )),
        }
    }

    fn write_config_paths(&self, out: &mut dyn Write) -> io::Result<()> {
        for AppliedConfig { path, replaced_path } in &self.analysis.coverage.configs {
            write!(out, "config: {}", escape_control_chars(&self.format_path(path)))?;
            if let Some(replaced_path) = replaced_path {
                write!(out, ", which replaces {}", escape_control_chars(&self.format_path(replaced_path)))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Writes one line for each kind of input that the analysis did not cover.
    fn write_unread_inputs(&self, out: &mut dyn Write) -> io::Result<()> {
        let coverage = &self.analysis.coverage;
        let module_sources = coverage.unresolved_modules.iter().map(ToString::to_string).collect();
        let directories = coverage
            .unreadable_directories
            .iter()
            .map(|(path, reason)| format!("{} ({reason})", self.format_path(path)))
            .collect();
        let unread_inputs: [(_, Vec<String>); _] = [
            (["module", "modules", "could not be loaded"], module_sources),
            (["var file", "var files", "not used by any root module"], self.format_paths(&coverage.unused_var_files)),
            (
                ["Terragrunt unit", "Terragrunt units", "could not be loaded"],
                self.format_paths(&coverage.terragrunt_files),
            ),
            (["directory", "directories", "could not be read"], directories),
        ];
        for ([singular, plural, description], names) in unread_inputs {
            if !names.is_empty() {
                let noun = if names.len() == 1 { singular } else { plural };
                writeln!(out, "{} {noun} {description}: {}", names.len(), format_truncated_list(&names))?;
            }
        }
        Ok(())
    }

    fn write_stale_baseline_entries(&self, out: &mut dyn Write) -> io::Result<()> {
        for BaselineEntry { address, rule, check, file, .. } in self.stale_baseline_entries {
            let address_clause = if address.is_empty() { String::new() } else { format!(" for {address}") };
            let entry = format!("{}{address_clause} in {file}", check.as_deref().unwrap_or(rule.as_str()));
            writeln!(out, "stale baseline entry, which matches no finding: {}", escape_control_chars(&entry))?;
        }
        Ok(())
    }

    fn write_fix_counts(&self, out: &mut dyn Write) -> io::Result<()> {
        let count_fixable = |safety| {
            let fixes = self.analysis.findings.iter().filter_map(|merged_finding| merged_finding.fix.as_ref());
            fixes.filter(|fix| fix.safety == safety).count()
        };
        let fix_counts = self.fix_counts.unwrap_or_default();
        for (count, description) in [
            (fix_counts.fixed, "fixed"),
            (
                fix_counts.rejected_count,
                "not fixed: in a dry run, the fix failed, caused a new finding or changed another node pool",
            ),
            (count_fixable(FixSafety::Safe), "fixable with --fix"),
            (
                count_fixable(FixSafety::Unsafe),
                "fixable with --fix --unsafe-fixes, which changes what would be deployed",
            ),
        ] {
            if count > 0 {
                writeln!(out, "{} {description}", format_count(count, "finding"))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_complete_run_without_findings_is_summarized_as_clean() {
        assert_eq!(FindingCounts::default().format_text(false), "no findings");
        assert_eq!(FindingCounts::default().format_text(true), "no findings in the code that was read");
        assert_eq!(
            FindingCounts { suppressed_count: 45, ..FindingCounts::default() }.format_text(false),
            "45 findings suppressed by ignore comments or a baseline"
        );
        assert_eq!(
            FindingCounts { undecided_count: 2, ..FindingCounts::default() }.format_text(false),
            "2 checks undecided (see --show-undecided); no findings from the other checks"
        );
    }
}
