//! `taint-label-mismatch`: a label and a taint of one node pool with the same key and different values.

use super::{format_label_dedup_key, format_taint_with_value};
use crate::model::is_vendor_key;
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::TaintLabelMismatch, check_taint_label_values);

/// The values that only say that a key is present, as in `gpu=true`. If the label or the taint has such a value, the
/// two values may differ.
const FLAG_VALUES: [&str; 5] = ["", "true", "yes", "present", "exists"];

fn is_flag_value(value: &Symbolic<Str>) -> bool {
    value.as_known().is_some_and(|text| FLAG_VALUES.iter().any(|flag| flag.eq_ignore_ascii_case(text)))
}

fn check_taint_label_values(cx: &mut RuleContext) {
    let policy = cx.policy;
    for pool in cx.model.iter_pools_after_apply().filter(|pool| !pool.labels.is_empty()) {
        for taint in pool.iter_explicit_taints() {
            cx.run_check(&pool.resource, |path_condition| {
                taint.require_valid()?;
                path_condition.assume_true(&taint.is_present)?;
                let key = path_condition.require_known(&taint.key)?;
                // `classification-mismatch` checks classification keys. A vendor's key may have one meaning as a label
                // and another as a taint.
                if policy.is_classification_key(key) || is_vendor_key(key) {
                    return Ok(None);
                }
                let Some(label) = path_condition.find_label(pool, key)? else { return Ok(None) };
                let label_value = path_condition.select_branch(&label.value);
                let taint_value = path_condition.select_branch(&taint.value);
                if label_value.is_provably_equal(taint_value)
                    || is_flag_value(label_value)
                    || is_flag_value(taint_value)
                {
                    return Ok(None);
                }
                let (label_text, taint_text) = (label_value.require_known()?, taint_value.require_known()?);
                let finding = FindingBuilder::new(format!(
                    "{} has the label `{key}={label_text}`, which does not match its taint `{}`",
                    pool.resource.display_name,
                    format_taint_with_value(taint, taint_value)
                ))
                .add_primary_label(&taint_value.origin, format!("tolerations must match `{taint_text}`"))
                .add_primary_label(&label_value.origin, format!("node selectors must match `{label_text}`"))
                .add_related_location(taint.get_origin())
                .with_dedup_key(format_label_dedup_key(key))
                .with_fingerprint_key(taint.to_display_text())
                .with_help(format!("set the `{key}` label and taint to the same value"));
                Ok(Some(finding))
            });
        }
    }
}
