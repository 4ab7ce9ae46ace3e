//! Treats an invalid label or taint as valid if its `label-invalid` or `taint-invalid` finding does not fail the run,
//! for example because an ignore comment suppresses it. The code below calls such a finding accepted.
//!
//! Without this, rules such as `taint-label-mismatch` would never check that label or taint, because they skip invalid
//! ones.

use rustc_hash::FxHashSet;

use crate::descriptors::RuleId;
use crate::model::Model;
use crate::rules::{FindingFilter, RuleResults};

/// Disables validation for each label and taint of `model` whose findings in `results` do not fail the run, because
/// `filter` disables or suppresses them or their severity is below the `fail_on` setting.
///
/// Returns `true` if there are such findings, in which case the rules must run again.
pub(crate) fn treat_suppressed_labels_and_taints_as_valid(
    model: &mut Model,
    results: &RuleResults,
    filter: &dyn FindingFilter,
) -> bool {
    let accepted_checks: FxHashSet<_> = results
        .findings
        .iter()
        .filter(|finding| matches!(finding.rule, RuleId::LabelInvalid | RuleId::TaintInvalid))
        .filter(|finding| !filter.fails_run(finding))
        .map(|finding| (finding.resource.id, finding.check_id.as_str()))
        .collect();
    if accepted_checks.is_empty() {
        return false;
    }
    for pool in &mut model.pools {
        let resource_id = pool.resource.id;
        pool.treat_as_valid_where(|constraint| accepted_checks.contains(&(resource_id, constraint.id)));
    }
    true
}
