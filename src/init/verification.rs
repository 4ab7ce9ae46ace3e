//! Compares the findings of a project with and without an inferred policy.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inferred_block::InferredBlock;
use super::pool_index::PoolIndex;
use crate::analysis::{Analysis, Occurrence};
use crate::descriptors::{RuleId, Severity};
use crate::diagnostics::Finding;
use crate::report::Location;
use crate::source::{FileId, Span, Str};
use crate::value::UnknownReason;

/// The rules that report incomplete analysis rather than a defect in the code.
const INCOMPLETE_ANALYSIS_RULES: [RuleId; 2] = [RuleId::PolicyUndecided, RuleId::ModuleUnresolved];
/// The rules that enforce the inferred blocks.
const POLICY_RULES: [RuleId; 11] = [
    RuleId::ClassificationControl,
    RuleId::ClassificationCrossedReference,
    RuleId::ClassificationMismatch,
    RuleId::ClassificationMissing,
    RuleId::ClassificationSubnet,
    RuleId::ClassificationUnknown,
    RuleId::ClassificationUntainted,
    RuleId::LabelMissing,
    RuleId::LabelValueDenied,
    RuleId::TaintMissing,
    RuleId::VmSizeDenied,
];

/// The highest severity of each finding without a policy, by fingerprint and environment.
pub(super) struct ExistingFindings(FxHashMap<(String, Option<Str>), Severity>);

/// What an inferred policy adds to the findings of a project.
pub(super) struct PolicyVerification<'a> {
    /// The findings that are new or have a higher severity, except those of [`INCOMPLETE_ANALYSIS_RULES`].
    pub new_findings: Vec<&'a Occurrence>,
    /// Descriptions of the unknown inputs that leave the policy undecided, sorted.
    pub unknown_inputs: Vec<String>,
}

fn iter_occurrences(analysis: &Analysis) -> impl Iterator<Item = &Occurrence> {
    analysis.findings.iter().flat_map(|merged_finding| &merged_finding.occurrences)
}

fn get_occurrence_key(occurrence: &Occurrence) -> (String, Option<Str>) {
    (occurrence.compute_fingerprint(), occurrence.root_instance.environment.clone())
}

impl ExistingFindings {
    /// Records the findings of `analysis`, which ran without a policy.
    pub(crate) fn from_analysis(analysis: &Analysis) -> Self {
        let mut occurrences: Vec<_> = iter_occurrences(analysis).collect();
        // A later entry replaces an earlier one with the same key, so the highest severity is kept.
        occurrences.sort_by_key(|occurrence| occurrence.finding.severity);
        Self(
            occurrences
                .into_iter()
                .map(|occurrence| (get_occurrence_key(occurrence), occurrence.finding.severity))
                .collect(),
        )
    }
}

/// Returns the errors and warnings that are in `before` but not in `after`. Without a policy, some rules compare a node
/// pool with the other node pools of its cluster. Their findings disappear when a policy block replaces that
/// comparison.
pub(super) fn list_removed_findings(before: &Analysis, after: &Analysis) -> Vec<String> {
    fn get_resource_rule_key(occurrence: &Occurrence) -> (&Path, &str, &str, &str) {
        let target = occurrence.root_instance.to_root_instance_info();
        (target.root_dir, target.environment, &occurrence.finding.resource.address, occurrence.finding.rule.as_str())
    }
    let remaining_keys: FxHashSet<_> = iter_occurrences(after).map(get_resource_rule_key).collect();
    let removed_occurrences = iter_occurrences(before).filter(|occurrence| {
        occurrence.finding.severity > Severity::Note && !remaining_keys.contains(&get_resource_rule_key(occurrence))
    });
    let lines =
        removed_occurrences.map(|occurrence| format!("{}: {}", occurrence.finding.rule, occurrence.finding.message));
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'a> PolicyVerification<'a> {
    /// Compares `analysis`, which ran with the policy, with `existing_findings`. `locate` resolves a span for display.
    pub(crate) fn from_analysis(
        analysis: &'a Analysis,
        existing_findings: &ExistingFindings,
        locate: impl Fn(Span) -> Location,
    ) -> Self {
        let (incomplete_analysis_findings, new_findings): (Vec<_>, Vec<_>) = iter_occurrences(analysis)
            .filter(|occurrence| {
                existing_findings.0.get(&get_occurrence_key(occurrence)) < Some(&occurrence.finding.severity)
            })
            .partition(|occurrence| INCOMPLETE_ANALYSIS_RULES.contains(&occurrence.finding.rule));
        let mut reasons_by_resource: FxHashMap<_, Vec<&UnknownReason>> = FxHashMap::default();
        for check in analysis.undecided_checks.iter().map(|merged_check| &merged_check.check) {
            if check.reason.has_reference_or_path_name() && POLICY_RULES.contains(&check.rule) {
                reasons_by_resource
                    .entry((check.resource.span, &check.resource.address))
                    .or_default()
                    .push(&check.reason);
            }
        }
        // List an input once, however many node pools depend on it. A finding that names no input is listed itself.
        let mut unknown_inputs = BTreeSet::new();
        for Occurrence { finding, .. } in incomplete_analysis_findings {
            let resource_reasons = reasons_by_resource.get(&(finding.resource.span, &finding.resource.address));
            let reasons: Vec<_> =
                resource_reasons.into_iter().flatten().filter(|reason| is_caused_by(finding, reason)).collect();
            if reasons.is_empty() {
                unknown_inputs.insert(format!("{}: {}", locate(finding.primary.span), finding.message));
            } else {
                unknown_inputs.extend(reasons.iter().map(ToString::to_string));
            }
        }
        Self { new_findings, unknown_inputs: unknown_inputs.into_iter().collect() }
    }

    /// Excludes the node pool of each new finding from the block that the finding points at. `block_ranges` are the
    /// byte ranges of `blocks` in `config_file`. Returns `true` if a node pool was newly excluded.
    pub(crate) fn exclude_failing_pools(
        &self,
        blocks: &mut [InferredBlock],
        config_file: Option<FileId>,
        block_ranges: &[Range<usize>],
        pool_index: &PoolIndex,
    ) -> bool {
        let mut has_changed = false;
        for Occurrence { root_instance, finding, .. } in &self.new_findings {
            let mut related_spans = finding.related.iter().map(|label| label.span);
            let Some(policy_span) = related_spans.find(|span| Some(span.file) == config_file) else { continue };
            let offset = policy_span.start as usize;
            let Some(block_index) = block_ranges.iter().position(|range| range.contains(&offset)) else { continue };
            for index in pool_index.find_pool_indexes(root_instance, &finding.resource) {
                has_changed |= blocks[block_index].exclude_pool(index, &finding.message);
            }
        }
        has_changed
    }
}

/// Returns `true` if `finding` reports that the policy is undecided because of `reason`. The `fingerprint_key` of such
/// a finding is a comma-separated list that includes the names of its unknown inputs.
fn is_caused_by(finding: &Finding, reason: &UnknownReason) -> bool {
    finding.rule == RuleId::PolicyUndecided
        && finding.fingerprint_key.split(',').any(|name| name == reason.name.as_str())
}
