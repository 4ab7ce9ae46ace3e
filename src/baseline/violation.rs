//! Groups the occurrences of findings into violations, the unit that one baseline entry accepts.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::BaselineEntry;
use crate::analysis::{Analysis, Occurrence, RootInstance};
use crate::source::{SourceMap, Span, Str, format_relative_path};
use crate::workspace::is_module_file;

/// The occurrences of one finding that have the same root module, address, fingerprint key and value spans.
pub(super) struct BaselineViolation<'a> {
    /// An index into the findings of the analysis.
    pub finding_index: usize,
    /// Each occurrence, with its index in the finding.
    pub occurrences: Vec<(usize, &'a Occurrence)>,
    /// The entry that accepts exactly this violation, with `passed_in` left empty.
    pub entry: BaselineEntry,
}

/// Returns the violations of all findings of `analysis`, whose files are in `sources`.
pub(super) fn collect_violations<'a>(analysis: &'a Analysis, sources: &SourceMap) -> Vec<BaselineViolation<'a>> {
    let mut violations: Vec<BaselineViolation> = Vec::new();
    for (finding_index, merged) in analysis.findings.iter().enumerate() {
        let mut violation_indexes: FxHashMap<(&str, &str, &str, &[Span]), usize> = FxHashMap::default();
        let occurrences = merged.occurrences.iter().chain(merged.occurrence_in_child_module_alone.as_deref());
        for (occurrence_index, occurrence) in occurrences.enumerate() {
            let Occurrence { root_instance, finding, .. } = occurrence;
            let key = (
                &*root_instance.relative_root_path,
                &*finding.fingerprint_address,
                &*finding.fingerprint_key,
                &*finding.value_spans,
            );
            let index = *violation_indexes.entry(key).or_insert_with(|| {
                violations.push(BaselineViolation {
                    finding_index,
                    occurrences: Vec::new(),
                    entry: build_entry(occurrence, sources),
                });
                violations.len() - 1
            });
            let violation = &mut violations[index];
            violation.occurrences.push((occurrence_index, occurrence));
            violation.entry.severity = violation.entry.severity.max(finding.severity);
            violation.entry.amount = violation.entry.amount.max(finding.violation_size);
        }
    }
    violations
}

fn build_entry(occurrence: &Occurrence, sources: &SourceMap) -> BaselineEntry {
    let Occurrence { root_instance, finding, .. } = occurrence;
    let get_path =
        |span: &Span| Str::from(format_relative_path(&sources.get(span.file).path, &root_instance.repository_root));
    let file = get_path(&finding.primary.span);
    let other_spans = finding.value_spans.iter().filter(|span| span.file != finding.primary.span.file);
    let mut value_files: Vec<Str> = other_spans.map(get_path).filter(|path| !is_module_file(path)).collect();
    value_files.sort_unstable();
    value_files.dedup();
    BaselineEntry {
        root: root_instance.relative_root_path.as_str().into(),
        address: finding.fingerprint_address.clone(),
        rule: finding.rule.clone(),
        check: Some(finding.check_id.clone()),
        value: finding.fingerprint_key.clone(),
        amount: finding.violation_size,
        file,
        value_files,
        passed_in: Vec::new(),
        severity: finding.severity,
        count: 1,
    }
}

impl BaselineViolation<'_> {
    /// Returns `true` if the violation occurs in the environment named `environment`.
    pub(crate) fn occurs_in_environment(&self, environment: &str) -> bool {
        self.occurrences
            .iter()
            .any(|(_, occurrence)| occurrence.root_instance.environment.as_deref() == Some(environment))
    }

    /// Returns the environments among `root_instances` that read the violation's var files but do not have the
    /// violation.
    ///
    /// An environment that reads other var files is omitted. A violation there would have a different `file` or
    /// `value_files`, so this entry would not accept it anyway.
    pub(crate) fn find_passing_environments(&self, root_instances: &[&RootInstance]) -> Vec<Str> {
        let violating_instance = &self.occurrences[0].1.root_instance;
        if violating_instance.environment.is_none() {
            return Vec::new();
        }
        let files = self.entry.value_files.iter().chain([&self.entry.file]);
        let var_files: Vec<_> = files
            .map(|file| violating_instance.repository_root.join(Path::new(file.as_str())))
            .filter(|path| violating_instance.var_files.contains(path))
            .collect();
        let instances_with_files =
            root_instances.iter().filter(|instance| var_files.iter().all(|path| instance.var_files.contains(path)));
        instances_with_files
            .filter_map(|instance| instance.environment.clone())
            .filter(|name| !self.occurs_in_environment(name))
            .collect()
    }
}
