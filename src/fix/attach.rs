//! Computes the edits of each finding's suggested fix, and discards the fixes that would change other node pools.
//!
//! An occurrence is a finding in one environment of one root module. A `MergedFinding` has one or more of them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit_builder::{EditBuilder, EditSet};
use super::impact_analysis::{ImpactAnalysis, ImpactScope, ResourceInstanceKey};
use super::side_effects::{FixCandidate, find_edit_sets_without_side_effects};
use crate::analysis::{Analysis, AnalysisCache, AnalysisOptions, MergedFinding, Occurrence};
use crate::diagnostics::{Fix, FixSafety, FixSuggestion};
use crate::source::{SourceMap, Span};
use crate::workspace::Workspace;

/// Sets the `fix` of each finding of `analysis`. See [`compute_fixes`].
pub(crate) fn attach_fixes(analysis: &mut Analysis, workspace: &Workspace, options: &AnalysisOptions) {
    let fixes = compute_fixes(&analysis.findings.iter().collect::<Vec<_>>(), &analysis.cache, workspace, options);
    for (merged_finding, fix) in analysis.findings.iter_mut().zip(fixes) {
        merged_finding.fix = fix;
    }
}

/// Returns the fix for each of `findings`. `cache` belongs to the analysis that produced them.
///
/// A finding gets a fix only if every node pool that depends on the edited text needs the same edits. A safe fix that
/// changes any other argument of any resource is downgraded to unsafe.
///
/// This analyzes every root module that reads the edited files, but only if a rule has suggested a fix.
pub(crate) fn compute_fixes(
    findings: &[&MergedFinding],
    cache: &AnalysisCache,
    workspace: &Workspace,
    options: &AnalysisOptions,
) -> Vec<Option<Fix>> {
    let sources = &workspace.sources;
    let mut fixes = vec![None; findings.len()];
    let mut edit_builder = EditBuilder::new(workspace);
    let mut pending_fixes = Vec::new();
    for (finding_index, merged_finding) in findings.iter().enumerate() {
        if let Some(suggestion) = &merged_finding.finding.fix_suggestion
            && let Some(edit_set) = find_common_edit_set(merged_finding, &mut edit_builder, sources)
        {
            pending_fixes.push(PendingFix { finding_index, suggestion, edit_set });
        }
    }
    if pending_fixes.is_empty() {
        return fixes;
    }
    let fixable_findings = pending_fixes.iter().map(|fix| findings[fix.finding_index]);
    let affected_spans = pending_fixes.iter().flat_map(|fix| &fix.edit_set.affected_spans).copied();
    let impact_scope = ImpactScope::new(options, sources, fixable_findings, affected_spans);
    // If another root module cannot be analyzed, no fix can be shown to leave it unchanged.
    let Ok(impact_analysis) = impact_scope.analyze_impact(workspace, cache) else { return fixes };
    let applicable_edit_sets = collect_applicable_edit_sets(&impact_analysis, &mut edit_builder, sources);
    pending_fixes.retain(|fix| applicable_edit_sets.contains_key(&fix.edit_set));

    let mut safe_candidates = Vec::new();
    let mut seen_edit_sets = FxHashSet::default();
    for PendingFix { suggestion, edit_set, .. } in &pending_fixes {
        if suggestion.safety == FixSafety::Safe && seen_edit_sets.insert(edit_set) {
            safe_candidates.push(FixCandidate { edit_set, occurrences: &applicable_edit_sets[edit_set] });
        }
    }
    let isolated_edit_sets =
        find_edit_sets_without_side_effects(&safe_candidates, workspace, &impact_scope).unwrap_or_default();
    for PendingFix { finding_index, suggestion, edit_set } in &pending_fixes {
        let safety = if isolated_edit_sets.contains(edit_set.as_ref()) { suggestion.safety } else { FixSafety::Unsafe };
        if let Some(edits) = edit_builder.build_edits(&suggestion.action) {
            fixes[*finding_index] = Some(Fix { title: suggestion.title.clone(), safety, edits });
        }
    }
    fixes
}

/// A suggested fix whose impact on other node pools has yet to be checked.
struct PendingFix<'a> {
    finding_index: usize,
    suggestion: &'a FixSuggestion,
    edit_set: Rc<EditSet>,
}

/// Returns the edit sets that may be applied, each with the occurrences in `impact_analysis` that suggest it.
///
/// An edit set is omitted if it changes a node pool that does not have the finding, or if it edits a line with a
/// sensitive value, which a diff would print.
fn collect_applicable_edit_sets<'a>(
    impact_analysis: &'a ImpactAnalysis,
    edit_builder: &mut EditBuilder,
    sources: &SourceMap,
) -> FxHashMap<Rc<EditSet>, Vec<&'a Occurrence>> {
    let mut occurrences_by_edit_set: FxHashMap<Rc<EditSet>, Vec<&Occurrence>> = FxHashMap::default();
    for occurrence in impact_analysis.iter_occurrences() {
        if let Some(edit_set) = edit_builder.get_occurrence_edit_set(occurrence) {
            occurrences_by_edit_set.entry(edit_set).or_default().push(occurrence);
        }
    }
    let dependent_index = impact_analysis.build_dependent_index();
    let sensitive_lines: FxHashSet<_> =
        impact_analysis.iter_sensitive_spans().flat_map(|span| list_line_starts(span, sources)).collect();
    occurrences_by_edit_set.retain(|edit_set, occurrences| {
        let reported_pools: FxHashSet<_> =
            occurrences.iter().copied().map(ResourceInstanceKey::from_occurrence).collect();
        let mut dependent_pools =
            edit_set.affected_spans.iter().flat_map(|&span| dependent_index.iter_dependents(span));
        let mut edited_lines = edit_set.edits.iter().flat_map(|edit| list_line_starts(edit.span, sources));
        // `is_matched_by` is `contains`, except that a key with no address in `reported_pools` matches any address.
        dependent_pools.all(|pool| pool.is_matched_by(&reported_pools))
            && !edited_lines.any(|line| sensitive_lines.contains(&line))
    });
    occurrences_by_edit_set
}

/// Returns the edit set that every occurrence of `merged_finding` suggests. Returns `None` if the occurrences disagree,
/// or if an edit is outside the repository of an occurrence.
fn find_common_edit_set(
    merged_finding: &MergedFinding,
    edit_builder: &mut EditBuilder,
    sources: &SourceMap,
) -> Option<Rc<EditSet>> {
    let edit_set = edit_builder.get_occurrence_edit_set(&merged_finding.occurrences[0])?;
    for occurrence in &merged_finding.occurrences {
        let repository_root = &occurrence.root_instance.repository_root;
        let is_in_repository =
            edit_set.edits.iter().all(|edit| sources.get(edit.span.file).path.starts_with(repository_root));
        if !is_in_repository || edit_builder.get_occurrence_edit_set(occurrence)? != edit_set {
            return None;
        }
    }
    Some(edit_set)
}

/// Returns an empty span at the start of each line that `span` touches.
fn list_line_starts(span: Span, sources: &SourceMap) -> Vec<Span> {
    if !span.is_user_code() {
        return Vec::new();
    }
    let file = sources.get(span.file);
    let lines = file.get_position(span.start).line..=file.get_position(span.end).line;
    lines.map(|line| file.get_line_range(line).start).map(|start| span.with_range(start..start)).collect()
}
