//! Turns the recorded violations of cloud and provider constraints into findings. Each constraint names the rule that
//! reports it.

use super::prelude::*;

/// Reports the violations of the current rule's constraints. With a `dedup_key`, a resource gets only the first.
pub(super) fn report_constraint_violations(cx: &mut RuleContext, dedup_key: Option<&str>) {
    let rule = cx.rule.clone();
    for violation in cx.inputs.violations.iter().filter(|violation| violation.constraint.rule == rule) {
        // Another node pool could satisfy such a constraint, so it is skipped if the cluster may have unknown ones.
        if violation
            .cluster_requiring_all_pools_known
            .is_some_and(|cluster| cx.model.require_all_pools_known(cluster).is_err())
        {
            continue;
        }
        cx.run_check(&violation.resource, |path_condition| {
            let conditions: Vec<_> = violation
                .conditions
                .iter()
                .map(|(condition, label)| (path_condition.select_branch(condition), *label))
                .collect();
            if conditions.iter().any(|(condition, _)| condition.as_known() == Some(&false)) {
                return Ok(None);
            }
            let mut finding = FindingBuilder::new(format!("{} {}", violation.resource.display_name, violation.message))
                .with_help(&violation.help)
                .with_constraint(violation.constraint)
                .with_fingerprint_key(violation.fingerprint_key.clone())
                .with_violation_size_for_baseline(violation.violation_size);
            for (condition, label) in conditions {
                condition.require_known()?;
                // An empty `label` means that the condition is only listed as a related location.
                finding = if label.is_empty() {
                    finding.add_related_location(&condition.origin)
                } else {
                    finding.add_primary_label(&condition.origin, label)
                };
            }
            if let Some(dedup_key) = dedup_key {
                finding = finding.with_dedup_key(dedup_key);
            }
            Ok(Some(finding))
        });
    }
}
