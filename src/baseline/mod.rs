//! Baselines: files that list accepted findings, so that only new findings fail a run.
//!
//! An entry accepts one violation of one resource in one root module, so a run on some root modules agrees with a run
//! on all of them.

mod configured;
mod file;
mod format_1;
mod matching;
mod scope;
mod violation;

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{AcceptedFindings, Analysis, AnalysisOptions, MergedFinding, RootInstance};
use crate::diagnostics::Finding;
use crate::error::Error;
use crate::source::{DiskFileSystem, FileKind, FileSystem, SourceMap, lock_for_update};
use matching::match_entries;
use scope::BaselineScope;
use violation::{BaselineViolation, collect_violations};

pub(crate) use configured::ConfiguredBaselines;
pub(crate) use file::BaselineEntry;

/// The entries of a baseline file.
#[derive(Debug)]
pub(crate) struct Baseline {
    /// Sorted, for binary search.
    entries: Vec<BaselineEntry>,
}

/// Accepts every finding, for a run that writes a baseline.
///
/// If two findings describe the same problem, the rules report the second only if a baseline accepts the first. With
/// every finding accepted, the rules report both, so the new baseline records both.
#[derive(Debug)]
pub struct AcceptAllFindings;

impl AcceptedFindings for AcceptAllFindings {
    fn is_accepted(&self, _: &RootInstance, _: &Finding) -> bool {
        true
    }
}

/// Entries of format version 1 (`check` is `None`) never match here. Accepting such an entry's finding would make the
/// rules also report the other findings about the same problem, which format 1 never recorded.
impl AcceptedFindings for Baseline {
    fn is_accepted(&self, root_instance: &RootInstance, finding: &Finding) -> bool {
        let target = (
            &*root_instance.relative_root_path,
            &*finding.fingerprint_address,
            finding.rule.as_str(),
            Some(&*finding.check_id),
            &*finding.fingerprint_key,
        );
        let compare = |entry: &BaselineEntry| {
            (&*entry.root, &*entry.address, entry.rule.as_str(), entry.check.as_deref(), &*entry.value).cmp(&target)
        };
        self.entries.binary_search_by(compare).is_ok()
    }
}

impl Baseline {
    /// Reads the baseline at `path`.
    pub(crate) fn read_file(path: &Path) -> Result<Self, Error> {
        let mut entries = file::read_entries(path)?;
        entries.sort_unstable();
        Ok(Self { entries })
    }

    /// Writes the findings of `analysis` to the baseline at `path`, and keeps its entries that are outside the run's
    /// scope.
    ///
    /// `sources` and `options` are those of `analysis`.
    pub(crate) fn update_file(
        path: &Path,
        analysis: &Analysis,
        sources: &SourceMap,
        options: &AnalysisOptions,
    ) -> Result<Self, Error> {
        let violations = collect_violations(analysis, sources);
        let scope = BaselineScope::from_analysis(analysis, options);
        let mut instances_by_root: FxHashMap<&str, Vec<&RootInstance>> = FxHashMap::default();
        for root_instance in &analysis.root_instances {
            instances_by_root.entry(&root_instance.relative_root_path).or_default().push(root_instance);
        }

        let _lock = lock_for_update(path)?;
        let has_content = DiskFileSystem
            .get_metadata(path)
            .is_ok_and(|metadata| metadata.kind == FileKind::RegularFile && metadata.size_bytes > 0);
        let stored_entries = if has_content { file::read_entries(path)? } else { Vec::new() };
        let assignments = match_entries(&stored_entries, &violations);
        let kept_entries = assignments.unused_entries.into_iter().filter(|entry| !scope.contains_entry(entry));
        let mut entries: Vec<_> = kept_entries.collect();
        let mut kept_format_1_entries = FxHashSet::default();
        for (violation, stored) in violations.iter().zip(assignments.assigned_entries) {
            let root_instances = instances_by_root.get(violation.entry.root.as_str()).map_or(&[][..], Vec::as_slice);
            let stored = stored.filter(|stored| !scope.contains_entry(stored));
            // A format 1 entry may also cover environments that this run did not check, so it is kept.
            if let Some(stored) = stored
                && stored.check.is_none()
                && kept_format_1_entries.insert((std::ptr::from_ref(stored), violation.finding_index))
            {
                entries.push(BaselineEntry { count: 1, ..stored.clone() });
            }
            entries.push(build_updated_entry(violation, stored, root_instances));
        }
        let entries = merge_equal_entries(entries);
        file::write_entries(path, &entries)?;
        Ok(Self { entries })
    }

    /// Removes the accepted findings from `analysis`, and returns the stale entries, which match no finding.
    ///
    /// `sources` and `options` are those of `analysis`.
    pub(crate) fn filter_findings(
        &self,
        analysis: &mut Analysis,
        sources: &SourceMap,
        options: &AnalysisOptions,
    ) -> Vec<BaselineEntry> {
        self.filter_findings_where(analysis, sources, options, |_| true)
    }

    /// Like [`Self::filter_findings`], but removes findings only from the root instances that pass `is_applicable`.
    fn filter_findings_where(
        &self,
        analysis: &mut Analysis,
        sources: &SourceMap,
        options: &AnalysisOptions,
        is_applicable: impl Fn(&RootInstance) -> bool,
    ) -> Vec<BaselineEntry> {
        let violations = collect_violations(analysis, sources);
        let scope = BaselineScope::from_analysis(analysis, options);
        let assignments = match_entries(&self.entries, &violations);
        let mut accepted_occurrences = FxHashSet::default();
        for (violation, entry) in violations.iter().zip(assignments.assigned_entries) {
            for &(index, occurrence) in &violation.occurrences {
                if entry.is_some_and(|entry| entry.accepts_occurrence(occurrence))
                    && is_applicable(&occurrence.root_instance)
                {
                    accepted_occurrences.insert((violation.finding_index, index));
                }
            }
        }
        for (finding_index, merged) in std::mem::take(&mut analysis.findings).into_iter().enumerate() {
            let occurrences = merged.occurrences.into_iter().enumerate();
            let remaining = occurrences.filter(|(index, _)| !accepted_occurrences.contains(&(finding_index, *index)));
            match MergedFinding::from_occurrences(remaining.map(|(_, occurrence)| occurrence)) {
                Some(merged) => analysis.findings.push(merged),
                None => analysis.suppressed_count += 1,
            }
        }
        assignments.unused_entries.into_iter().filter(|entry| scope.contains_entry(entry)).collect()
    }
}

/// Returns the entry for `violation`, whose root module was checked as `root_instances`.
///
/// `stored` is the previous entry of `violation` if the run may have skipped environments. The new entry keeps what
/// `stored` accepts in the skipped environments.
fn build_updated_entry(
    violation: &BaselineViolation,
    stored: Option<&BaselineEntry>,
    root_instances: &[&RootInstance],
) -> BaselineEntry {
    let mut entry =
        BaselineEntry { passed_in: violation.find_passing_environments(root_instances), ..violation.entry.clone() };
    if let Some(stored) = stored {
        entry.passed_in.extend(stored.passed_in.iter().filter(|name| !violation.occurs_in_environment(name)).cloned());
        // `amount` is the largest `Finding::violation_size` that the entry accepts.
        entry.amount = entry.amount.max(stored.amount);
        entry.severity = entry.severity.max(stored.severity);
    }
    entry.passed_in.sort_unstable();
    entry.passed_in.dedup();
    entry
}

/// Sorts `entries`, and sums the counts of those that are otherwise equal.
fn merge_equal_entries(entries: Vec<BaselineEntry>) -> Vec<BaselineEntry> {
    let mut counts: BTreeMap<BaselineEntry, usize> = BTreeMap::new();
    for entry in entries {
        let count = entry.count;
        let total = counts.entry(BaselineEntry { count: 0, ..entry }).or_default();
        *total = total.saturating_add(count);
    }
    counts.into_iter().map(|(entry, count)| BaselineEntry { count, ..entry }).collect()
}
