//! `label-value-denied`: a node label whose value is not among the `values` that the policy allows.

use super::format_label_dedup_key;
use crate::config::GlobPattern;
use crate::rules::prelude::*;
use crate::suggest::find_closest_match;

pub(super) const RULE: Rule = Rule::new(RuleId::LabelValueDenied, check_label_values);

fn check_label_values(cx: &mut RuleContext) {
    for label_policy in &cx.policy.labels {
        let Some(allowed_patterns) = &label_policy.values else { continue };
        let key = label_policy.key.as_str();
        let dedup_key = format_label_dedup_key(key);
        for pool in cx.model.iter_pools_after_apply() {
            cx.run_policy_check(pool, &label_policy.scope, &dedup_key, |path_condition| {
                let Some(label) = path_condition.find_label(pool, key)? else { return Ok(None) };
                let value = path_condition.select_branch(&label.value);
                if GlobPattern::find_first_match(&allowed_patterns.value, value)?.is_some() {
                    return Ok(None);
                }
                let value_text = value.to_display_text();
                let candidates = allowed_patterns.value.iter().map(|pattern| pattern.text.as_str());
                let help = match find_closest_match(&value_text, candidates) {
                    Some(suggestion) => format!("did you mean `{suggestion}`?"),
                    None => format!("set the `{key}` label to one of the `values` in the policy"),
                };
                let finding = FindingBuilder::new(format!(
                    "{} has the label `{key}={value_text}`, which the policy does not allow",
                    pool.resource.display_name
                ))
                .add_primary_label(&value.origin, "not an allowed value")
                .add_policy_label(allowed_patterns.span, "the allowed values")
                .with_fingerprint_key(format!("{key}={value_text}"))
                .with_help(help);
                Ok(Some(finding))
            });
        }
    }
}
