//! The findings that belong to no root module: those about a project's directories, config and ignore comments.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::RootInstanceResult;
use super::configs::find_project_index;
use super::run::AnalysisRun;
use crate::config::{Config, Suppression};
use crate::descriptors::RuleId;
use crate::diagnostics::Finding;
use crate::discovery::DiscoveredRoots;
use crate::error::Error;
use crate::model::{CoverageGap, ResourceInfo};
use crate::rules;
use crate::source::{SourceFile, SourceKind, format_relative_path};

impl AnalysisRun<'_> {
    /// Returns the findings about the directories, config and ignore comments of the project at `project_index`.
    ///
    /// The ignore comments are those in `files`. One that passes `may_match_undecided_check` is not reported as unused.
    pub(super) fn collect_project_findings(
        &self,
        project_index: usize,
        discovered_roots: &DiscoveredRoots,
        files: &[&Arc<SourceFile>],
        results: &[RootInstanceResult],
        may_match_undecided_check: &dyn Fn(&Suppression) -> bool,
    ) -> Result<Vec<Finding>, Error> {
        let project = &self.projects[project_index];
        let mut findings = Vec::new();
        for (dir, reason) in &discovered_roots.unreadable_dirs {
            if find_project_index(self.projects, dir) == Some(project_index) {
                findings.push(self.build_unreadable_directory_finding(project_index, dir, reason));
            }
        }
        // Only a run that checks the entire project can tell that a policy block or an ignore comment is unused.
        let is_fully_checked = self.is_fully_selected(project) && findings.is_empty();
        let policy_span = self.configs[project_index].policy.first_block_header_span;
        for gap in self.find_coverage_gaps(project_index, discovered_roots, results) {
            findings.push(rules::build_pools_unchecked_finding(&gap, policy_span));
        }
        findings.extend(self.check_config_names_and_locations(project_index, discovered_roots, results));
        findings.extend(self.check_environment_names(project_index, discovered_roots)?);
        // Mark the ignore comments that match these findings as used.
        for finding in &findings {
            self.suppressions.match_finding(finding, &[]);
        }
        if is_fully_checked {
            findings.extend(self.check_unmatched_policy_blocks(project_index, results, &findings));
        }
        let can_report_unused = |suppression: &Suppression| {
            is_fully_checked && !self.may_match_later_finding(suppression) && !may_match_undecided_check(suppression)
        };
        findings.extend(self.check_suppressions(project_index, files, can_report_unused));
        Ok(findings)
    }

    /// Returns a note for each policy block that applies to no node pool.
    ///
    /// A note is omitted if its span contains one of `findings`, because that finding already reports the cause.
    fn check_unmatched_policy_blocks(
        &self,
        project_index: usize,
        results: &[RootInstanceResult],
        findings: &[Finding],
    ) -> Vec<Finding> {
        let project_results = results.iter().filter(|result| result.project_index == project_index);
        let used_spans: FxHashSet<_> = project_results.flat_map(|result| &result.used_policy_block_spans).collect();
        let has_known_cause =
            |note: &Finding| findings.iter().any(|finding| note.primary.span.contains(finding.primary.span));
        self.configs[project_index]
            .policy
            .iter_scopes()
            .filter(|scope| !used_spans.contains(&scope.header_span))
            .filter_map(rules::build_unmatched_block_finding)
            .filter(|note| !has_known_cause(note))
            .collect()
    }

    /// Returns a finding for each ignore comment in `files` that is invalid, or unused and passes `can_report_unused`.
    ///
    /// Files outside the project at `project_index` are skipped.
    fn check_suppressions(
        &self,
        project_index: usize,
        files: &[&Arc<SourceFile>],
        can_report_unused: impl Fn(&Suppression) -> bool,
    ) -> Vec<Finding> {
        let project = &self.projects[project_index];
        let mut findings = Vec::new();
        for file in files.iter().filter(|file| self.suppressions.iter_in_file(file.id).next().is_some()) {
            let is_in_project = find_project_index(self.projects, &file.path) == Some(project_index)
                || project.config_path.as_ref() == Some(&file.path);
            if !is_in_project || project.discovery_settings.is_excluded(&project.dir, &file.path) {
                continue;
            }
            for (suppression, has_matched) in self.suppressions.iter_in_file(file.id) {
                if suppression.error.is_some() || (!has_matched && can_report_unused(suppression)) {
                    findings.push(rules::build_invalid_suppression_finding(suppression));
                }
            }
        }
        findings
    }

    /// Returns the finding for `dir`, which cannot be listed for `reason`, in the project at `project_index`.
    fn build_unreadable_directory_finding(&self, project_index: usize, dir: &Path, reason: &str) -> Finding {
        let path = format_relative_path(dir, &self.projects[project_index].dir);
        let policy_span = self.configs[project_index].policy.first_block_header_span;
        if let Some(policy_span) = policy_span
            && self.build_finding_filter(project_index, &[]).is_rule_reported(&RuleId::PolicyUndecided)
        {
            return rules::build_unreadable_directory_finding(&path, reason, policy_span);
        }
        let span = self.workspace.sources.add_unreadable_file(dir.into(), SourceKind::User).make_span(0..0);
        let label = "this directory cannot be listed";
        let gap = CoverageGap {
            resource: ResourceInfo::from_span(span, label),
            span,
            label,
            message: format!(
                "the directory `{path}` cannot be read, so any node pools in it are not checked: {reason}"
            ),
            fingerprint_key: path.into(),
            help: "make the directory readable, or add it to `exclude` in .poolint.hcl".into(),
        };
        rules::build_pools_unchecked_finding(&gap, policy_span)
    }

    /// Returns `true` if `suppression` may match a finding that is created after the search for unused comments.
    ///
    /// That is the case if it names the rule `ignore-invalid`, or is in a config file that has a policy.
    fn may_match_later_finding(&self, suppression: &Suppression) -> bool {
        let contains_comment = |config: &Config| {
            config.policy.first_block_header_span.is_some_and(|span| span.file == suppression.comment_span.file)
        };
        suppression.rules.iter().any(|rule| rule == RuleId::IgnoreInvalid.as_str())
            || self.configs.iter().any(contains_comment)
    }
}
