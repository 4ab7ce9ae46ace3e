//! Findings and undecided checks that are merged across root modules, environments and resource instances.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::RootInstance;
use crate::diagnostics::{Finding, Fix, UndecidedCheck};

/// The number of related labels at which a merged finding stops taking labels from further occurrences.
const MAX_RELATED_LABEL_COUNT: usize = 96;

/// The findings of one check at one source location, which are reported as one.
pub struct MergedFinding {
    /// The finding of the most severe occurrence, with the related labels of the others added.
    pub finding: Finding,
    /// The most severe occurrence is first.
    pub occurrences: Vec<Occurrence>,
    /// The same finding from the extra pass that checks each child module without a caller, with all inputs unknown.
    ///
    /// A partial run reports this occurrence if none of its selected root modules has the finding. A baseline must
    /// accept it in that run, so baselines record it too.
    pub occurrence_in_child_module_alone: Option<Box<Occurrence>>,
    /// Set later, by the `fix` layer.
    pub fix: Option<Fix>,
}

/// A finding in one root instance, which is a root module in one environment.
pub struct Occurrence {
    pub root_instance: Arc<RootInstance>,
    pub finding: Finding,
    /// Whether its severity reaches the `fail_on` threshold of its project.
    pub is_failing: bool,
}

/// A check that is undecided for the same resource and reason in one or more root instances.
pub struct MergedUndecidedCheck {
    pub check: UndecidedCheck,
    pub root_instances: Vec<Arc<RootInstance>>,
}

impl Occurrence {
    /// Returns an identifier that does not change when lines move, messages change or environments are added.
    pub fn compute_fingerprint(&self) -> String {
        let Self { root_instance, finding, .. } = self;
        let fields = [
            finding.check_id.as_str(),
            &root_instance.relative_root_path,
            &finding.fingerprint_address,
            &finding.fingerprint_key,
        ];
        Sha256::digest(fields.join("\0")).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
    }
}

impl MergedUndecidedCheck {
    /// Returns the sorted, distinct names of the environments in which the check is undecided.
    pub fn list_environments(&self) -> Vec<&str> {
        collect_sorted_unique(self.root_instances.iter().filter_map(|instance| instance.environment.as_deref()))
    }
}

impl MergedFinding {
    /// Returns a finding whose only occurrence is `occurrence`.
    pub(super) fn new(occurrence: Occurrence) -> Self {
        Self {
            finding: occurrence.finding.clone(),
            occurrences: vec![occurrence],
            occurrence_in_child_module_alone: None,
            fix: None,
        }
    }

    /// Merges `occurrences` into one finding. Returns `None` if there are none.
    pub fn from_occurrences(occurrences: impl IntoIterator<Item = Occurrence>) -> Option<Self> {
        let mut occurrences = occurrences.into_iter();
        let mut merged = Self::new(occurrences.next()?);
        for occurrence in occurrences {
            merged.add_occurrence(occurrence);
        }
        Some(merged)
    }

    /// Adds `occurrence` and its related labels. It provides the message if it is more severe than the earlier ones.
    pub(super) fn add_occurrence(&mut self, occurrence: Occurrence) {
        let mut secondary_finding = occurrence.finding.clone();
        if occurrence.finding.severity > self.finding.severity {
            std::mem::swap(&mut self.finding, &mut secondary_finding);
            self.occurrences.insert(0, occurrence);
        } else {
            self.occurrences.push(occurrence);
        }
        let labels = &mut self.finding.related;
        for mut label in secondary_finding.related {
            if labels.len() < MAX_RELATED_LABEL_COUNT && labels.iter().all(|existing| existing.span != label.span) {
                label.is_shown_in_snippet = false;
                labels.push(label);
            }
        }
    }

    /// Returns `true` if any occurrence fails the run.
    pub fn is_failing(&self) -> bool {
        self.occurrences.iter().any(|occurrence| occurrence.is_failing)
    }

    /// Returns the sorted, distinct environment names of the occurrences.
    pub fn list_environments(&self) -> Vec<&str> {
        collect_sorted_unique(
            self.occurrences.iter().filter_map(|occurrence| occurrence.root_instance.environment.as_deref()),
        )
    }

    /// Returns the sorted, distinct resource addresses of the occurrences.
    pub fn list_addresses(&self) -> Vec<&str> {
        let addresses = self.occurrences.iter().map(|occurrence| occurrence.finding.resource.address.as_str());
        collect_sorted_unique(addresses.filter(|address| !address.is_empty()))
    }

    /// Returns the sorted, distinct root module directories of the occurrences.
    pub fn list_root_dirs(&self) -> Vec<&Path> {
        collect_sorted_unique(self.occurrences.iter().map(|occurrence| occurrence.root_instance.root_dir.as_path()))
    }

    /// Groups the occurrences so that one message holds for all root instances of a group.
    ///
    /// The first group has the message of `self.finding`, and each other group has that of its first occurrence. The
    /// occurrences of one root instance are all in the same group.
    pub fn group_by_message(&self) -> Vec<Vec<&Occurrence>> {
        let mut groups: Vec<Vec<&Occurrence>> = Vec::new();
        let mut indexes_by_message: FxHashMap<&str, usize> = FxHashMap::default();
        let mut indexes_by_instance = FxHashMap::default();
        let (with_main_message, with_other_message): (Vec<_>, Vec<_>) =
            self.occurrences.iter().partition(|occurrence| occurrence.finding.message == self.finding.message);
        for occurrence in with_main_message.into_iter().chain(with_other_message) {
            let group_index = *indexes_by_instance
                .entry(Arc::as_ptr(&occurrence.root_instance))
                .or_insert_with(|| *indexes_by_message.entry(&occurrence.finding.message).or_insert(groups.len()));
            if group_index == groups.len() {
                groups.push(Vec::new());
            }
            groups[group_index].push(occurrence);
        }
        groups
    }
}

/// Returns `items` sorted and without duplicates.
pub(super) fn collect_sorted_unique<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut sorted_items: Vec<T> = items.collect();
    sorted_items.sort_unstable();
    sorted_items.dedup();
    sorted_items
}
