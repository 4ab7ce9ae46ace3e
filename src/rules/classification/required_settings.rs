//! `classification-control`: a node pool that lacks a setting that the policy requires for its classification level.

use super::{POOL_LEVEL_LABEL, check_classified_pools, find_classification_level};
use crate::config::RequiredSetting;
use crate::rules::prelude::*;
use crate::value::Value;

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationControl, check_required_settings);

fn check_required_settings(cx: &mut RuleContext) {
    let Some(policy) = &cx.policy.classification else { return };
    if policy.levels.iter().all(|level| level.required_settings.is_empty()) {
        return;
    }
    let policy_evaluator = cx.policy_evaluator;
    check_classified_pools(cx, policy, |pool, path_condition| {
        let Some((level, label_value)) = find_classification_level(pool, policy, path_condition)? else {
            return Ok(None);
        };
        let mut violations = Vec::new();
        let mut undecided_reason = None;
        for setting in &level.required_settings {
            for pool_with_vm_size in policy_evaluator.build_contexts_per_vm_size(pool, setting.field.depends_on_vm_size)
            {
                let is_satisfied = is_setting_satisfied(setting, &setting.field.get_value(&pool_with_vm_size));
                let is_satisfied = path_condition.select_branch(&is_satisfied);
                match is_satisfied.require_known() {
                    Ok(true) => {}
                    Ok(false) => violations.push((setting, is_satisfied.origin.clone())),
                    Err(reason) => undecided_reason = undecided_reason.or(Some(reason)),
                }
            }
        }
        if violations.is_empty() {
            return undecided_reason.map_or(Ok(None), Err);
        }
        // A setting is violated once for each VM size of the pool.
        let mut setting_texts: Vec<_> = violations.iter().map(|(setting, _)| format_setting(setting)).collect();
        setting_texts.dedup();
        let requirements = setting_texts.join(" and ");
        let mut finding = FindingBuilder::new(format!(
            "{} has the label `{}={}`, for which the policy requires {requirements}",
            pool.resource.display_name, policy.key.value, level.name
        ))
        .add_secondary_label(&label_value.origin, POOL_LEVEL_LABEL)
        .with_help(format!("configure the pool to satisfy {requirements}, or change its classification level"))
        .with_fingerprint_key(requirements);
        for (setting, origin) in &violations {
            finding = finding
                .add_primary_label(origin, format!("violates {}", format_setting(setting)))
                .add_policy_label(setting.expected.origin.span, "required here");
        }
        Ok(Some(finding))
    });
}

/// Returns whether `actual`, the pool's value for the field of `setting`, equals the required value.
fn is_setting_satisfied(setting: &RequiredSetting, actual: &Value) -> Symbolic<bool> {
    Symbolic::from_value(actual, &|branch| match branch.as_unknown() {
        Some(unknown) => Symbolic::new_unknown(unknown.reason.clone(), branch.origin.clone()),
        None => Symbolic::new(branch.evaluate_equality(&setting.expected) == Some(true), branch.origin.clone()),
    })
}

/// Formats `setting` as `field = value` in backticks. The text is part of the fingerprint, so it must not change.
fn format_setting(setting: &RequiredSetting) -> String {
    format!("`{} = {}`", setting.field.name, setting.expected.to_json().unwrap_or_default())
}
