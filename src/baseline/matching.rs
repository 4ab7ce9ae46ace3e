//! Assigns the entries of a baseline to the violations of a run.
//!
//! An entry whose `check` is `None` comes from version 1 of the file format, and is compared by [`format_1`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::violation::BaselineViolation;
use super::{BaselineEntry, format_1};
use crate::analysis::Occurrence;
use crate::descriptors::Severity;
use crate::workspace::is_module_file;

/// The conditions for assigning a stored entry to a violation that has the same identity, strictest first.
const MATCH_CONDITIONS: [fn(&BaselineEntry, &BaselineViolation) -> bool; 4] = [
    |stored, violation| {
        let current = &violation.entry;
        (&stored.file, stored.severity, stored.amount) == (&current.file, current.severity, current.amount)
            && stored.accepts_violation(violation)
    },
    |stored, violation| stored.file == violation.entry.file && stored.accepts_violation(violation),
    // A block may move between `.tf` files. Var files are not interchangeable: the same value in a different var file
    // is a violation in a different environment.
    |stored, violation| {
        is_module_file(&stored.file) && is_module_file(&violation.entry.file) && stored.accepts_violation(violation)
    },
    // The violation has a higher severity or size, or now occurs in one of `stored.passed_in`, the environments that
    // did not have it when the entry was written. It is reported, but the entry is not stale.
    |stored, violation| stored.file == violation.entry.file,
];

/// The result of [`match_entries`].
pub(super) struct EntryAssignments<'e> {
    /// The entry that is assigned to each violation, by the violation's index.
    pub assigned_entries: Vec<Option<&'e BaselineEntry>>,
    /// The entries that are not fully assigned, each with its remaining count.
    pub unused_entries: Vec<BaselineEntry>,
}

impl BaselineEntry {
    /// Returns `true` if this entry accepts `occurrence`, which belongs to the violation that it is assigned to.
    pub(super) fn accepts_occurrence(&self, occurrence: &Occurrence) -> bool {
        let Occurrence { root_instance, finding, .. } = occurrence;
        self.is_upper_bound(finding.severity, finding.violation_size)
            && root_instance.environment.as_ref().is_none_or(|name| !self.passed_in.contains(name))
    }

    fn accepts_violation(&self, violation: &BaselineViolation) -> bool {
        violation.occurrences.iter().all(|(_, occurrence)| self.accepts_occurrence(occurrence))
    }

    /// Returns `true` if neither `severity` nor `violation_size` exceeds what this entry accepts. `self.amount` is the
    /// largest accepted `violation_size`.
    fn is_upper_bound(&self, severity: Severity, violation_size: Option<i64>) -> bool {
        match self.check {
            Some(_) => severity <= self.severity && self.amount.is_none_or(|max_size| violation_size <= Some(max_size)),
            None => severity <= format_1::get_accepted_severity(self),
        }
    }

    fn is_same_violation(&self, current: &Self) -> bool {
        if self.check.is_none() {
            return format_1::is_same_violation(self, current);
        }
        (&self.address, &self.check, &self.value, &self.value_files)
            == (&current.address, &current.check, &current.value, &current.value_files)
    }

    /// Returns the key by which [`match_entries`] looks up the candidate entries for a violation.
    fn get_index_key(&self) -> (&str, &str) {
        (&self.root, if format_1::is_unparsed_file_rule(&self.rule) { &self.file } else { &self.address })
    }
}

/// Assigns at most one of `entries` to each of `violations`. An entry is assigned up to `count` times.
pub(super) fn match_entries<'e>(
    entries: &'e [BaselineEntry],
    violations: &[BaselineViolation],
) -> EntryAssignments<'e> {
    let mut entry_indexes: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, entry) in entries.iter().enumerate() {
        entry_indexes.entry(entry.get_index_key()).or_default().push(index);
    }
    let mut remaining_counts: Vec<usize> = entries.iter().map(|entry| entry.count).collect();
    let mut assigned_entries = vec![None; violations.len()];
    // Format 1 counted a finding once, even if its value differed between environments, which now gives several
    // violations. This set of (entry index, finding index) makes them decrement the entry's count only once.
    let mut counted_findings = FxHashSet::default();
    for is_match in MATCH_CONDITIONS {
        for (violation, assigned_entry) in
            violations.iter().zip(&mut assigned_entries).filter(|(_, assigned_entry)| assigned_entry.is_none())
        {
            let current = &violation.entry;
            for &index in entry_indexes.get(&current.get_index_key()).into_iter().flatten() {
                let stored = &entries[index];
                let is_counted = counted_findings.contains(&(index, violation.finding_index));
                if (is_counted || remaining_counts[index] > 0)
                    && is_match(stored, violation)
                    && stored.is_same_violation(current)
                {
                    if stored.check.is_none() {
                        counted_findings.insert((index, violation.finding_index));
                    }
                    if !is_counted {
                        remaining_counts[index] -= 1;
                    }
                    *assigned_entry = Some(stored);
                    break;
                }
            }
        }
    }
    let unused_entries = entries.iter().zip(remaining_counts).filter(|(_, count)| *count > 0);
    EntryAssignments {
        assigned_entries,
        unused_entries: unused_entries.map(|(entry, count)| BaselineEntry { count, ..entry.clone() }).collect(),
    }
}
