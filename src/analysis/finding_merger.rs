//! Deduplicates findings, so that each is reported once however many resources and root instances (a root module in one
//! environment) share it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::configured_filter::{ConfiguredFilter, FindingDisposition};
use super::{MergedFinding, MergedUndecidedCheck, Occurrence, RootInstance};
use crate::descriptors::RuleId;
use crate::diagnostics::{Finding, UndecidedCheck};
use crate::model::ResourceInfoId;
use crate::rules::RuleResults;
use crate::source::{SourceMap, Span, Str};
use crate::value::UnknownReason;

/// Findings with equal keys are merged.
#[derive(PartialEq, Eq, Hash)]
struct FindingMergeKey {
    check_id: Str,
    primary_span: Span,
    /// The span of the `resource` block, set if `primary_span` equals `resource.span`. That span can be a `module` call
    /// that creates several resources, and this field keeps their findings separate.
    block_span: Option<Span>,
    /// Distinguishes the findings of one root instance whose other fields are equal. See [`OrdinalAllocator`].
    ordinal: usize,
}

/// The rule, the resource's span and address, and the reason of an undecided check.
type UndecidedMergeKey = (RuleId, Span, Str, UnknownReason);

/// Findings with equal keys get the same ordinal. The fields are:
///
/// - The span of the other resource, if the finding is about a pair of resources.
/// - The number of earlier findings of the same resource with the same check id and spans.
type OrdinalKey = (Option<Span>, usize);

/// Numbers the distinct findings that one root instance has for one check id and primary span.
#[derive(Default)]
struct OrdinalAllocator {
    /// The number of findings so far, by check id, primary span, paired span and resource.
    finding_counts: FxHashMap<(Str, Span, Option<Span>, ResourceInfoId), usize>,
    /// The assigned ordinals, by check id and primary span.
    ordinals: FxHashMap<(Str, Span), FxHashMap<OrdinalKey, usize>>,
}

impl OrdinalAllocator {
    /// Returns the ordinal of `finding`.
    ///
    /// The n-th finding of each resource at one span gets the same ordinal, so that those findings are merged. Findings
    /// about pairs of resources get different ordinals if the other resource's span differs.
    fn assign_ordinal(&mut self, finding: &Finding) -> usize {
        let (check_id, span) = (&finding.check_id, finding.primary.span);
        // A finding about a pair of resources has both addresses in `fingerprint_address`.
        let is_pair = finding.fingerprint_address != finding.resource.address;
        let paired_span = if is_pair { finding.related.first().map(|label| label.span) } else { None };
        let finding_count =
            self.finding_counts.entry((check_id.clone(), span, paired_span, finding.resource.id)).or_default();
        let key = (paired_span, *finding_count);
        *finding_count += 1;
        let ordinals = self.ordinals.entry((check_id.clone(), span)).or_default();
        let next_ordinal = ordinals.len();
        *ordinals.entry(key).or_insert(next_ordinal)
    }
}

/// Accumulates the findings and undecided checks of all root instances.
#[derive(Default)]
pub(super) struct FindingMerger {
    findings: Vec<MergedFinding>,
    /// Indexes into `findings`.
    finding_indexes: FxHashMap<FindingMergeKey, usize>,
    suppressed_keys: FxHashSet<FindingMergeKey>,
    undecided_checks: Vec<MergedUndecidedCheck>,
    /// Indexes into `undecided_checks`.
    undecided_indexes: FxHashMap<UndecidedMergeKey, usize>,
}

impl FindingMerger {
    /// Adds the `results` of `root_instance` that `filter` reports.
    ///
    /// A child module that is checked on its own must be added after the root modules that call it.
    pub(crate) fn add_results(
        &mut self,
        root_instance: &Arc<RootInstance>,
        results: &RuleResults,
        filter: &ConfiguredFilter,
    ) {
        let mut ordinals = OrdinalAllocator::default();
        for finding in &results.findings {
            let (primary_span, resource) = (finding.primary.span, &finding.resource);
            let key = FindingMergeKey {
                check_id: finding.check_id.clone(),
                primary_span,
                block_span: (primary_span == resource.span).then_some(resource.block_span),
                ordinal: ordinals.assign_ordinal(finding),
            };
            // Findings are filtered before merging, so an ignore comment on a module call suppresses only that call.
            match filter.classify_finding(finding) {
                FindingDisposition::Excluded => {}
                FindingDisposition::Suppressed => {
                    self.suppressed_keys.insert(key);
                }
                FindingDisposition::Reported(severity) => {
                    let occurrence = Occurrence {
                        root_instance: Arc::clone(root_instance),
                        finding: Finding { severity, ..finding.clone() },
                        is_failing: filter.get_fail_threshold().is_reached_by(severity),
                    };
                    self.add_occurrence(key, occurrence);
                }
            }
        }
        for check in results.undecided_checks.iter().filter(|check| filter.is_rule_reported(&check.rule)) {
            self.add_undecided_check(root_instance, check);
        }
    }

    fn add_occurrence(&mut self, key: FindingMergeKey, occurrence: Occurrence) {
        // A child module that is checked on its own has no environment. It does not repeat a finding that a caller
        // suppressed or reported.
        let is_standalone = occurrence.root_instance.environment.is_none();
        if is_standalone && self.suppressed_keys.contains(&key) {
            return;
        }
        match self.finding_indexes.entry(key) {
            Entry::Occupied(entry) if is_standalone => {
                self.findings[*entry.get()].occurrence_in_child_module_alone = Some(Box::new(occurrence));
            }
            Entry::Occupied(entry) => self.findings[*entry.get()].add_occurrence(occurrence),
            Entry::Vacant(entry) => {
                entry.insert(self.findings.len());
                self.findings.push(MergedFinding::new(occurrence));
            }
        }
    }

    fn add_undecided_check(&mut self, root_instance: &Arc<RootInstance>, check: &UndecidedCheck) {
        let key = (check.rule.clone(), check.resource.span, check.resource.address.clone(), check.reason.clone());
        let index = *self.undecided_indexes.entry(key).or_insert_with(|| {
            self.undecided_checks.push(MergedUndecidedCheck { check: check.clone(), root_instances: Vec::new() });
            self.undecided_checks.len() - 1
        });
        let root_instances = &mut self.undecided_checks[index].root_instances;
        if root_instances.last().is_none_or(|last_instance| !Arc::ptr_eq(last_instance, root_instance)) {
            root_instances.push(Arc::clone(root_instance));
        }
    }

    /// Returns the number of merged findings of which an ignore comment suppresses at least one occurrence.
    pub(crate) fn count_suppressed(&self) -> usize {
        self.suppressed_keys.len()
    }

    /// Returns the findings and the undecided checks, sorted by their file path in `sources` and their offset.
    pub(crate) fn into_sorted_results(
        mut self,
        sources: &SourceMap,
    ) -> (Vec<MergedFinding>, Vec<MergedUndecidedCheck>) {
        let get_location = |span: Span| (span.is_user_code().then(|| sources.get(span.file).path.clone()), span.start);
        self.findings.sort_by_cached_key(|MergedFinding { finding, .. }| {
            (get_location(finding.primary.span), finding.rule.clone())
        });
        // Only the first syntax error of a file is reported, because it may cause the later ones.
        let mut last_error_file = None;
        self.findings.retain(|MergedFinding { finding, .. }| {
            let file = finding.primary.span.file;
            finding.rule != RuleId::SyntaxError || last_error_file.replace(file) != Some(file)
        });
        self.undecided_checks.sort_by_cached_key(|MergedUndecidedCheck { check, .. }| {
            (get_location(check.resource.span), check.resource.address.clone())
        });
        (self.findings, self.undecided_checks)
    }
}
