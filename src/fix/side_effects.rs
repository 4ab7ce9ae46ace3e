//! Finds the fixes that change an argument which has no finding, by evaluating the code with and without them.
//!
//! A root instance is a root module in one environment, and its digest has a hash of each evaluated argument. An
//! occurrence is a finding in one root instance.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::FixedFiles;
use super::edit_builder::{EditSet, EditedRanges};
use super::impact_analysis::ImpactScope;
use crate::analysis::{Occurrence, RootInstanceDigest, compute_root_instance_digests};
use crate::diagnostics::FixAction;
use crate::error::Error;
use crate::eval::{ArgumentAddress, ArgumentDigest, ArgumentDigests};
use crate::workspace::Workspace;

/// The maximum number of evaluations in the bisection that finds the fixes with side effects. A fix that is still
/// unverified after that counts as having side effects.
const MAX_EVALUATION_COUNT: usize = 24;

/// A fix that its rule marks as safe, to be checked for side effects.
pub(super) struct FixCandidate<'a> {
    pub edit_set: &'a EditSet,
    /// The occurrences that the edits fix, in every root module and environment.
    pub occurrences: &'a [&'a Occurrence],
}

/// Indexes of candidates whose edits do not overlap.
type CandidateGroup = Vec<usize>;

struct SideEffectChecker<'a> {
    candidates: &'a [FixCandidate<'a>],
    workspace: &'a Workspace,
    impact_scope: &'a ImpactScope,
    /// The digest of each root instance before any edit, with the index of its options in `impact_scope`.
    root_instances: Vec<(usize, RootInstanceDigest)>,
    /// For each candidate, the indexes in `root_instances` of the root instances that read a file that the candidate
    /// edits.
    dependent_indexes: Vec<Vec<usize>>,
}

/// Returns the edit sets of the `candidates` that change only the arguments that their findings are about.
pub(super) fn find_edit_sets_without_side_effects<'a>(
    candidates: &[FixCandidate<'a>],
    workspace: &Workspace,
    impact_scope: &ImpactScope,
) -> Result<FxHashSet<&'a EditSet>, Error> {
    let mut isolated_edit_sets = FxHashSet::default();
    if candidates.is_empty() {
        return Ok(isolated_edit_sets);
    }
    let checker = SideEffectChecker::new(candidates, workspace, impact_scope)?;
    let mut pending_groups = checker.build_groups();
    for _ in 0..MAX_EVALUATION_COUNT {
        let groups = checker.take_independent_groups(&mut pending_groups);
        if groups.is_empty() {
            break;
        }
        let affected_instances = checker.find_affected_root_instances(&groups.concat())?;
        for group in groups {
            let is_suspect = |index: &usize| {
                checker.dependent_indexes[*index]
                    .iter()
                    .any(|dependent_index| affected_instances.contains(dependent_index))
            };
            let (suspects, verified): (CandidateGroup, CandidateGroup) = group.iter().copied().partition(is_suspect);
            isolated_edit_sets.extend(verified.into_iter().map(|index| candidates[index].edit_set));
            if group.len() > 1 {
                pending_groups.extend(checker.split_group(suspects));
            }
        }
    }
    Ok(isolated_edit_sets)
}

impl<'a> SideEffectChecker<'a> {
    fn new(
        candidates: &'a [FixCandidate<'a>],
        workspace: &'a Workspace,
        impact_scope: &'a ImpactScope,
    ) -> Result<Self, Error> {
        let mut checker =
            Self { candidates, workspace, impact_scope, root_instances: Vec::new(), dependent_indexes: Vec::new() };
        let paths = checker.collect_edited_paths(0..candidates.len());
        for (options_index, options) in impact_scope.iter_analysis_options().enumerate() {
            let digests = compute_root_instance_digests(workspace, options, &paths, &|_, _| true)?;
            checker.root_instances.extend(digests.into_iter().map(|digest| (options_index, digest)));
        }
        let mut dependents_by_path: FxHashMap<&PathBuf, Vec<usize>> = FxHashMap::default();
        for (index, (_, root_instance)) in checker.root_instances.iter().enumerate() {
            for path in &root_instance.paths_read {
                dependents_by_path.entry(path).or_default().push(index);
            }
        }
        let dependent_indexes = (0..candidates.len()).map(|index| {
            let paths = checker.collect_edited_paths([index]);
            paths.iter().filter_map(|path| dependents_by_path.get(path)).flatten().copied().collect()
        });
        checker.dependent_indexes = dependent_indexes.collect();
        Ok(checker)
    }

    fn collect_edited_paths(&self, indexes: impl IntoIterator<Item = usize>) -> FxHashSet<PathBuf> {
        let edits = indexes.into_iter().flat_map(|index| &self.candidates[index].edit_set.edits);
        edits.map(|edit| self.workspace.sources.get(edit.span.file).path.clone()).collect()
    }

    /// Partitions the candidates into groups without overlapping edits. Omits a candidate if no root instance reads a
    /// file that it edits.
    fn build_groups(&self) -> VecDeque<CandidateGroup> {
        let mut groups: Vec<(EditedRanges, CandidateGroup)> = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate() {
            if self.dependent_indexes[index].is_empty() {
                continue;
            }
            let edits = &candidate.edit_set.edits;
            let position = groups.iter().position(|(ranges, _)| ranges.is_disjoint(edits)).unwrap_or(groups.len());
            if position == groups.len() {
                groups.push(Default::default());
            }
            groups[position].0.insert(edits);
            groups[position].1.push(index);
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// Splits `group` into parts whose candidates have equal `dependent_indexes`. If that gives one part, splits
    /// `group` in half instead.
    fn split_group(&self, mut group: CandidateGroup) -> Vec<CandidateGroup> {
        group.sort_by_key(|index| &self.dependent_indexes[*index]);
        let parts: Vec<CandidateGroup> = group
            .chunk_by(|left, right| self.dependent_indexes[*left] == self.dependent_indexes[*right])
            .map(Vec::from)
            .collect();
        if parts.len() == 1 { group.chunks(group.len().div_ceil(2)).map(Vec::from).collect() } else { parts }
    }

    /// Removes and returns groups that share no root instance, so that one evaluation tests all of them.
    fn take_independent_groups(&self, pending_groups: &mut VecDeque<CandidateGroup>) -> Vec<CandidateGroup> {
        let mut groups = Vec::new();
        let mut used_instances = FxHashSet::default();
        for group in std::mem::take(pending_groups) {
            let iter_dependents = || group.iter().flat_map(|index| &self.dependent_indexes[*index]).copied();
            if iter_dependents().any(|dependent_index| used_instances.contains(&dependent_index)) {
                pending_groups.push_back(group);
            } else {
                used_instances.extend(iter_dependents());
                groups.push(group);
            }
        }
        groups
    }

    /// Applies the candidates at `indexes`, and returns the indexes of the root instances in which an unrelated
    /// argument changes.
    fn find_affected_root_instances(&self, indexes: &[usize]) -> Result<FxHashSet<usize>, Error> {
        let candidates = indexes.iter().map(|index| &self.candidates[*index]);
        let edits = candidates.clone().flat_map(|candidate| &candidate.edit_set.edits);
        let fixed_workspace = FixedFiles::default()
            .with_edits(edits, &self.workspace.sources)
            .to_workspace_with_overlays_from(self.workspace);
        let occurrences = group_occurrences(candidates.flat_map(|candidate| candidate.occurrences).copied());
        let edited_paths = self.collect_edited_paths(indexes.iter().copied());
        // Each dependent root instance counts as affected until its digests show otherwise.
        let mut affected_instances: FxHashSet<usize> =
            indexes.iter().flat_map(|index| &self.dependent_indexes[*index]).copied().collect();
        for (options_index, options) in self.impact_scope.iter_analysis_options().enumerate() {
            let mut tested_instances: FxHashMap<RootInstanceKey, usize> = FxHashMap::default();
            for &index in &affected_instances {
                let (instance_options_index, digest) = &self.root_instances[index];
                if *instance_options_index == options_index {
                    tested_instances.insert((digest.root_dir.as_path(), digest.environment.as_str()), index);
                }
            }
            let is_tested =
                |root_dir: &Path, environment: &str| tested_instances.contains_key(&(root_dir, environment));
            for fixed_digest in compute_root_instance_digests(&fixed_workspace, options, &edited_paths, &is_tested)? {
                let key = (fixed_digest.root_dir.as_path(), fixed_digest.environment.as_str());
                let index = tested_instances[&key];
                let (_, original_digest) = &self.root_instances[index];
                if let Some(before) = &original_digest.arguments
                    && let Some(after) = &fixed_digest.arguments
                    && changes_only_reported_arguments(before, after, occurrences.get(&key))
                {
                    affected_instances.remove(&index);
                }
            }
        }
        Ok(affected_instances)
    }
}

/// The directory of a root module and the name of an environment.
type RootInstanceKey<'a> = (&'a Path, &'a str);

/// Occurrences by the address of their resource, and by the address of each module call that contains it.
type OccurrencesByBlock<'a> = FxHashMap<&'a str, Vec<&'a Occurrence>>;

/// Groups `occurrences` by root instance and block address.
fn group_occurrences<'a>(
    occurrences: impl Iterator<Item = &'a Occurrence>,
) -> FxHashMap<RootInstanceKey<'a>, OccurrencesByBlock<'a>> {
    let mut groups: FxHashMap<RootInstanceKey, OccurrencesByBlock> = FxHashMap::default();
    for occurrence in occurrences {
        let Some(environment) = &occurrence.root_instance.environment else { continue };
        let occurrences_by_block = groups.entry((&occurrence.root_instance.root_dir, environment)).or_default();
        // A finding inside poolint's built-in stub of a public module is about an argument of the `module` block, so
        // index every prefix of the address, such as `module.eks`.
        let address = occurrence.finding.resource.address.as_str();
        for end in address.match_indices('.').map(|(offset, _)| offset).chain([address.len()]) {
            occurrences_by_block.entry(&address[..end]).or_default().push(occurrence);
        }
    }
    groups
}

/// Returns `true` if each argument that differs between `before` and `after` is reported by one of `occurrences`.
fn changes_only_reported_arguments(
    before: &ArgumentDigests,
    after: &ArgumentDigests,
    occurrences: Option<&OccurrencesByBlock>,
) -> bool {
    find_changed_arguments(before, after).all(|address| {
        let Some(block_occurrences) = occurrences.and_then(|by_block| by_block.get(&*address.block)) else {
            return false;
        };
        block_occurrences.iter().any(|occurrence| is_reported_argument(occurrence, address, before))
    })
}

/// Returns the addresses of the arguments that were added, removed or changed between `before` and `after`.
fn find_changed_arguments<'d>(
    before: &'d ArgumentDigests,
    after: &'d ArgumentDigests,
) -> impl Iterator<Item = &'d ArgumentAddress> {
    let addresses = before.keys().chain(after.keys().filter(|address| !before.contains_key(address)));
    addresses.filter(|address| {
        before.get(address).map(ArgumentDigest::to_hash) != after.get(address).map(ArgumentDigest::to_hash)
    })
}

/// Returns `true` if the value that `occurrence` reports passes through the argument at `address`.
fn is_reported_argument(occurrence: &Occurrence, address: &ArgumentAddress, digests: &ArgumentDigests) -> bool {
    let finding = &occurrence.finding;
    let contains_reported_value = |address: &ArgumentAddress| {
        // `suppression_spans` has the spans of the reported value and of the references that it passes through.
        let mut spans = digests.get(address).into_iter().flat_map(|digest| &digest.spans);
        spans.any(|span| finding.suppression_spans.iter().any(|value_span| span.contains(*value_span)))
    };
    if contains_reported_value(address) {
        return true;
    }
    // A finding about a taint reports only its `key`, but removing the `taint` block also removes `value` and `effect`.
    // Those changes count as reported too.
    let removes_taints = finding
        .fix_suggestion
        .as_ref()
        .is_some_and(|suggestion| matches!(suggestion.action, FixAction::RemoveTaints { .. }));
    let block_paths =
        [address.path.as_str()].into_iter().chain(address.path.rsplit_once('.').map(|(parent, _)| parent));
    let mut key_addresses =
        block_paths.map(|path| ArgumentAddress { block: address.block.clone(), path: format!("{path}.key").into() });
    removes_taints && key_addresses.any(|address| contains_reported_value(&address))
}
