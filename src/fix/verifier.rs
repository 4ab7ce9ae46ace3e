//! Verifies fixes by applying them in memory and analyzing the result. Value origins alone do not show every effect of
//! an edit: an edited string may also be the key of a lookup.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::FixedFiles;
use super::edit_builder::{EditBuilder, EditSet};
use super::impact_analysis::{ImpactAnalysis, ImpactScope, ResourceInstanceKey};
use crate::analysis::{AnalysisCache, AnalysisOptions, MergedFinding, Occurrence};
use crate::descriptors::Severity;
use crate::error::Error;
use crate::source::SourceMap;
use crate::workspace::Workspace;

/// One edit set and the findings that it fixes.
pub(super) struct FixGroup<'a> {
    pub edit_set: Rc<EditSet>,
    pub findings: Vec<&'a MergedFinding>,
}

/// Compares the analysis before and after fixes. An occurrence is a finding in one environment of one root module.
pub(super) struct FixVerifier<'a> {
    files: &'a FixedFiles,
    sources: &'a SourceMap,
    impact_scope: ImpactScope,
    analysis_before_fixes: ImpactAnalysis,
    /// The edit set that each occurrence in `analysis_before_fixes` suggests, in iteration order.
    suggested_edit_sets: Vec<Option<Rc<EditSet>>>,
}

impl<'a> FixVerifier<'a> {
    /// Analyzes everything that `fix_groups` can affect. `files` are the results of earlier fix passes, which
    /// `workspace` reads instead of the files on disk.
    pub(crate) fn new(
        fix_groups: &[FixGroup],
        files: &'a FixedFiles,
        workspace: &'a Workspace,
        options: &AnalysisOptions,
        cache: &AnalysisCache,
        edit_builder: &mut EditBuilder,
    ) -> Result<Self, Error> {
        let findings = fix_groups.iter().flat_map(|fix_group| &fix_group.findings).copied();
        let edited_spans = fix_groups.iter().flat_map(|fix_group| &fix_group.edit_set.edits).map(|edit| edit.span);
        let impact_scope = ImpactScope::new(options, &workspace.sources, findings, edited_spans);
        let analysis_before_fixes = impact_scope.analyze_impact(workspace, cache)?;
        let suggested_edit_sets = analysis_before_fixes
            .iter_occurrences()
            .map(|occurrence| edit_builder.get_occurrence_edit_set(occurrence))
            .collect();
        Ok(Self { files, sources: &workspace.sources, analysis_before_fixes, impact_scope, suggested_edit_sets })
    }

    /// Appends to `verified_groups` each of `fix_groups` that passes verification together with the groups that are
    /// already in `verified_groups`. Bisection isolates the few failing groups in few analyses.
    pub(crate) fn bisect_fixes<'r>(&self, fix_groups: &'r [FixGroup<'r>], verified_groups: &mut Vec<&'r FixGroup<'r>>) {
        let verified_count = verified_groups.len();
        verified_groups.extend(fix_groups);
        if !self.verify_fix_groups(verified_groups) {
            verified_groups.truncate(verified_count);
            if fix_groups.len() > 1 {
                let (first_half, second_half) = fix_groups.split_at(fix_groups.len() / 2);
                self.bisect_fixes(first_half, verified_groups);
                self.bisect_fixes(second_half, verified_groups);
            }
        }
    }

    /// Returns the files with the edits of `fix_groups` applied.
    pub(crate) fn apply_fix_groups(&self, fix_groups: &[&FixGroup]) -> FixedFiles {
        self.files.with_edits(fix_groups.iter().flat_map(|fix_group| &fix_group.edit_set.edits), self.sources)
    }

    /// Returns `true` if applying `fix_groups` removes their findings, adds no error or warning, and changes only node
    /// pools that have those findings.
    fn verify_fix_groups(&self, fix_groups: &[&FixGroup]) -> bool {
        let fixed_workspace = self.apply_fix_groups(fix_groups).to_workspace();
        let Ok(analysis_after_fixes) = self.impact_scope.analyze_impact(&fixed_workspace, &AnalysisCache::default())
        else {
            return false;
        };
        self.removes_fixed_findings(fix_groups, &analysis_after_fixes)
            && !self.adds_errors_or_warnings(&analysis_after_fixes)
            && self.changes_only_reported_pools(fix_groups, &analysis_after_fixes)
    }

    fn removes_fixed_findings(&self, fix_groups: &[&FixGroup], analysis_after_fixes: &ImpactAnalysis) -> bool {
        let counts_before = count_occurrences_by(&self.analysis_before_fixes, build_finding_value_key);
        let counts_after = count_occurrences_by(analysis_after_fixes, build_finding_value_key);
        let findings = fix_groups.iter().flat_map(|fix_group| &fix_group.findings);
        let mut keys = findings.flat_map(|merged_finding| &merged_finding.occurrences).map(build_finding_value_key);
        keys.all(|key| counts_after.get(&key).is_none_or(|count| count < counts_before.get(&key).unwrap_or(&0)))
    }

    fn adds_errors_or_warnings(&self, analysis_after_fixes: &ImpactAnalysis) -> bool {
        let counts_before = count_occurrences_by(&self.analysis_before_fixes, FindingKindKey::from_occurrence);
        let counts_after = count_occurrences_by(analysis_after_fixes, FindingKindKey::from_occurrence);
        counts_after
            .iter()
            .any(|(key, count)| key.severity != Severity::Note && count > counts_before.get(key).unwrap_or(&0))
    }

    fn changes_only_reported_pools(&self, fix_groups: &[&FixGroup], analysis_after_fixes: &ImpactAnalysis) -> bool {
        // The same text may also have findings in root modules and environments that the run did not select.
        let applied_edit_sets: FxHashSet<_> = fix_groups.iter().map(|fix_group| &fix_group.edit_set).collect();
        let mut reported_pools = FxHashSet::default();
        for (occurrence, edit_set) in self.analysis_before_fixes.iter_occurrences().zip(&self.suggested_edit_sets) {
            if edit_set.as_ref().is_some_and(|edit_set| applied_edit_sets.contains(edit_set)) {
                reported_pools.insert(ResourceInstanceKey::from_occurrence(occurrence));
            }
        }
        let digests_before = self.analysis_before_fixes.compute_pool_digests();
        let digests_after = analysis_after_fixes.compute_pool_digests();
        // A pool whose digest changed must be in `reported_pools`, where a key with `address: None` matches every
        // resource of its root instance.
        let mut pools = digests_before.keys().chain(digests_after.keys());
        pools.all(|pool| digests_before.get(pool) == digests_after.get(pool) || pool.is_matched_by(&reported_pools))
    }
}

/// Identifies a finding without its offending value, which the fix of another finding may change.
#[derive(PartialEq, Eq, Hash)]
struct FindingKindKey<'a> {
    resource: ResourceInstanceKey<'a>,
    rule_name: &'a str,
    severity: Severity,
}

impl<'a> FindingKindKey<'a> {
    fn from_occurrence(Occurrence { root_instance, finding, .. }: &'a Occurrence) -> Self {
        let resource = ResourceInstanceKey::new(root_instance, &finding.fingerprint_address);
        Self { resource, rule_name: finding.rule.as_str(), severity: finding.severity }
    }
}

/// Returns a key that identifies the finding of `occurrence`, including its offending value.
fn build_finding_value_key(occurrence: &Occurrence) -> (FindingKindKey<'_>, &str) {
    (FindingKindKey::from_occurrence(occurrence), &occurrence.finding.fingerprint_key)
}

fn count_occurrences_by<'a, K: Eq + Hash>(
    impact_analysis: &'a ImpactAnalysis,
    build_key: fn(&'a Occurrence) -> K,
) -> FxHashMap<K, usize> {
    let mut counts = FxHashMap::default();
    for occurrence in impact_analysis.iter_occurrences() {
        *counts.entry(build_key(occurrence)).or_default() += 1;
    }
    counts
}
