//! Turns the fixes that rules suggest into edited files.
//!
//! [`attach_fixes`] computes the edits of each finding, [`AnalyzedWorkspace::apply_fixes`] applies and verifies them in
//! memory, and [`AppliedFixes::write_files`] writes the result.
//!
//! No fix changes a node pool that does not have its finding, in any root module or environment of the repository. A
//! safe fix also changes no other argument.

mod attach;
mod edit_builder;
mod file_editor;
mod files;
mod hard_links;
mod impact_analysis;
mod side_effects;
mod syntax_tree;
mod taints;
mod verifier;
mod write;

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, AnalysisOptions, MergedFinding};
use crate::diagnostics::FixSafety;
use crate::error::Error;
use crate::workspace::Workspace;
use edit_builder::{EditBuilder, EditSet, EditedRanges};
use verifier::{FixGroup, FixVerifier};

pub(crate) use attach::{attach_fixes, compute_fixes};
pub(crate) use files::{FixedFile, FixedFiles};

/// Fixes are applied in several passes, because one fix can reveal another finding or overlap another fix.
const MAX_FIX_PASS_COUNT: usize = 16;

/// A workspace and the result of analyzing it.
pub(crate) struct AnalyzedWorkspace<T> {
    pub workspace: Workspace,
    /// The analysis, with fixes attached to its findings.
    pub analysis: Analysis,
    /// The second value that the [`AnalyzeFn`] returned, such as the stale baseline entries.
    pub extra_output: T,
}

/// Analyzes a workspace. It is called again after each fix pass, and may return a second value of any type.
pub(crate) type AnalyzeFn<'c, T> = &'c dyn Fn(&Workspace) -> Result<(Analysis, T), Error>;

/// The result of applying fixes in memory.
pub(crate) struct AppliedFixes<T> {
    pub files: FixedFiles,
    /// `None` if no fix was applied.
    analysis_after_fixes: Option<AnalyzedWorkspace<T>>,
    /// The number of findings that were fixed.
    pub fixed_count: usize,
    /// The number of findings whose fix failed verification.
    pub rejected_count: usize,
    /// The errors for the files that [`AppliedFixes::write_files`] could not write.
    pub write_errors: Vec<Error>,
    max_safety: FixSafety,
}

impl<T> AnalyzedWorkspace<T> {
    /// Runs `analyze` on `workspace` and attaches fixes to the findings.
    pub(crate) fn new(workspace: Workspace, options: &AnalysisOptions, analyze: AnalyzeFn<T>) -> Result<Self, Error> {
        let (mut analysis, extra_output) = analyze(&workspace)?;
        attach_fixes(&mut analysis, &workspace, options);
        Ok(Self { workspace, analysis, extra_output })
    }

    /// Applies in memory the fixes whose safety is at most `max_safety`. The workspace must have no overlays (in-memory
    /// contents that replace files on disk).
    pub(crate) fn apply_fixes(
        &mut self,
        options: &AnalysisOptions,
        max_safety: FixSafety,
        analyze: AnalyzeFn<T>,
    ) -> Result<AppliedFixes<T>, Error> {
        self.apply_fixes_excluding(options, max_safety, analyze, &FxHashSet::default())
    }

    /// Like [`Self::apply_fixes`], but skips each fix that edits one of `excluded_paths`.
    fn apply_fixes_excluding(
        &mut self,
        options: &AnalysisOptions,
        max_safety: FixSafety,
        analyze: AnalyzeFn<T>,
        excluded_paths: &FxHashSet<PathBuf>,
    ) -> Result<AppliedFixes<T>, Error> {
        let mut files = FixedFiles::default();
        let mut analysis_after_fixes = None;
        let mut fixed_count = 0;
        for _ in 0..MAX_FIX_PASS_COUNT {
            let current = analysis_after_fixes.as_mut().unwrap_or(&mut *self);
            current.remove_fixes_in_paths(excluded_paths);
            let Some((next_files, pass_fixed_count)) = current.run_fix_pass(&files, options, max_safety)? else {
                break;
            };
            analysis_after_fixes = Some(Self::new(next_files.to_workspace(), options, analyze)?);
            files = next_files;
            fixed_count += pass_fixed_count;
        }
        let rejected_count = analysis_after_fixes.as_mut().unwrap_or(self).remove_unapplied_fixes(max_safety);
        Ok(AppliedFixes {
            files,
            analysis_after_fixes,
            fixed_count,
            rejected_count,
            write_errors: Vec::new(),
            max_safety,
        })
    }

    /// Removes the remaining fixes whose safety is at most `max_safety`, and returns their number.
    fn remove_unapplied_fixes(&mut self, max_safety: FixSafety) -> usize {
        let fixes = self.analysis.findings.iter_mut().map(|merged_finding| &mut merged_finding.fix);
        fixes.filter_map(|fix| fix.take_if(|fix| fix.safety <= max_safety)).count()
    }

    fn remove_fixes_in_paths(&mut self, paths: &FxHashSet<PathBuf>) {
        let sources = &self.workspace.sources;
        for merged_finding in &mut self.analysis.findings {
            merged_finding
                .fix
                .take_if(|fix| fix.edits.iter().any(|edit| paths.contains(&sources.get(edit.span.file).path)));
        }
    }

    /// Applies the fixes that pass verification to `files`, which are the overlays of this workspace. Returns the new
    /// files and the number of fixed findings, or `None` if no fix passes.
    fn run_fix_pass(
        &self,
        files: &FixedFiles,
        options: &AnalysisOptions,
        max_safety: FixSafety,
    ) -> Result<Option<(FixedFiles, usize)>, Error> {
        let mut edit_builder = EditBuilder::new(&self.workspace);
        let fix_groups = collect_fix_groups(&self.analysis, max_safety, &mut edit_builder);
        if fix_groups.is_empty() {
            return Ok(None);
        }
        let verifier =
            FixVerifier::new(&fix_groups, files, &self.workspace, options, &self.analysis.cache, &mut edit_builder)?;
        let mut verified_groups = Vec::new();
        verifier.bisect_fixes(&fix_groups, &mut verified_groups);
        if verified_groups.is_empty() {
            return Ok(None);
        }
        let fixed_count = verified_groups.iter().map(|fix_group| fix_group.findings.len()).sum();
        Ok(Some((verifier.apply_fix_groups(&verified_groups), fixed_count)))
    }
}

impl<T> AppliedFixes<T> {
    /// Removes from `original_analysis` the fix of each finding that remains after fixing and no longer has a fix, so
    /// that `--diff` does not report it as fixable.
    pub(crate) fn remove_rejected_fixes(&self, original_analysis: &mut Analysis) {
        let Some(fixed_workspace) = &self.analysis_after_fixes else { return };
        let compute_fingerprint = |merged_finding: &MergedFinding| merged_finding.occurrences[0].compute_fingerprint();
        let unfixable_findings =
            fixed_workspace.analysis.findings.iter().filter(|merged_finding| merged_finding.fix.is_none());
        let unfixable_fingerprints: FxHashSet<_> = unfixable_findings.map(compute_fingerprint).collect();
        for merged_finding in &mut original_analysis.findings {
            if merged_finding.fix.is_some() && unfixable_fingerprints.contains(&compute_fingerprint(merged_finding)) {
                merged_finding.fix = None;
            }
        }
    }
}

/// Returns the fixes of `analysis` that can be applied in one pass. A fix that overlaps or touches an earlier one is
/// left for the next pass.
fn collect_fix_groups<'a>(
    analysis: &'a Analysis,
    max_safety: FixSafety,
    edit_builder: &mut EditBuilder,
) -> Vec<FixGroup<'a>> {
    let mut fix_groups: Vec<FixGroup> = Vec::new();
    let mut group_indexes: FxHashMap<Rc<EditSet>, usize> = FxHashMap::default();
    let mut edited_ranges = EditedRanges::default();
    for merged_finding in &analysis.findings {
        if merged_finding.fix.as_ref().is_none_or(|fix| fix.safety > max_safety) {
            continue;
        }
        let Some(edit_set) = edit_builder.get_occurrence_edit_set(&merged_finding.occurrences[0]) else { continue };
        if let Some(&index) = group_indexes.get(&edit_set) {
            fix_groups[index].findings.push(merged_finding);
        } else if edited_ranges.is_disjoint(&edit_set.edits) {
            edited_ranges.insert(&edit_set.edits);
            group_indexes.insert(Rc::clone(&edit_set), fix_groups.len());
            fix_groups.push(FixGroup { edit_set, findings: vec![merged_finding] });
        }
    }
    fix_groups
}
