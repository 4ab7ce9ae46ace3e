//! `label-reserved`: a node label whose key the cloud or the kubelet reserves.

use super::format_label_dedup_key;
use crate::model::Label;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::LabelReserved, check_reserved_labels);

fn check_reserved_labels(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        for label in pool.labels.iter().filter(|label| !is_definitely_invalid(label)) {
            cx.check_each_conditional_branch(&pool.resource, &label.reserved_key_error, |error, path_condition| {
                path_condition.assume_true(&label.is_present)?;
                let Some(error) = error.require_known()? else { return Ok(None) };
                let key = path_condition.select_branch(&label.key);
                let key_text = key.to_display_text();
                let message = format!("the label key `{key_text}` of {} {}", pool.resource.display_name, error.message);
                let finding = FindingBuilder::new(message)
                    .add_primary_label(&key.origin, "reserved label key")
                    .with_dedup_key(format_label_dedup_key(&key_text))
                    .with_fingerprint_key(key_text)
                    .with_help(error.help.as_str())
                    .with_constraint(error.constraint);
                Ok(Some(finding))
            });
        }
    }
}

/// Returns `true` if `label` has an unconditional syntax error, which `label-invalid` reports instead. An error that is
/// suppressed or does not fail the run (`is_treated_as_valid`) does not count.
fn is_definitely_invalid(label: &Label) -> bool {
    !label.is_treated_as_valid
        && [&label.key_error, &label.value_error].iter().any(|error| matches!(error.as_known(), Some(Some(_))))
}
