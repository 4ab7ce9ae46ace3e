//! `taint-duplicate`: two taints of one node pool with the same key and effect.

use super::format_label_dedup_key;
use crate::model::Taint;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::TaintDuplicate, check_duplicate_taints);

fn check_duplicate_taints(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        let taints: Vec<&Taint> = pool.iter_declared_taints().filter(|taint| taint.require_valid().is_ok()).collect();
        for (index, duplicate) in taints.iter().enumerate() {
            let Some(first) = taints[..index].iter().find(|taint| has_same_key_and_effect(taint, duplicate)) else {
                continue;
            };
            cx.run_check(&pool.resource, |path_condition| {
                path_condition.assume_true(&first.is_present.logical_or(&duplicate.is_present))?;
                if !*path_condition.require_known(&first.is_present.logical_and(&duplicate.is_present))? {
                    return Ok(None);
                }
                let duplicate_text = duplicate.to_display_text();
                let finding = FindingBuilder::new(format!(
                    "{} has the taints `{}` and `{duplicate_text}`, which have the same key and effect",
                    pool.resource.display_name,
                    first.to_display_text()
                ))
                .add_primary_label(duplicate.get_origin(), "duplicate key and effect")
                .add_secondary_label(first.get_origin(), "first defined here")
                .with_dedup_key(format_label_dedup_key(&duplicate.key.to_display_text()))
                .with_fingerprint_key(duplicate_text)
                .with_fix(suggest_duplicate_removal(first, &taints[index..]))
                .with_help("remove one of the taints, or change its key");
                Ok(Some(finding))
            });
        }
    }
}

fn has_same_key_and_effect(left: &Taint, right: &Taint) -> bool {
    left.key.is_provably_equal(&right.key) && left.effect.is_provably_equal(&right.effect)
}

/// Returns a fix that removes every duplicate of `first` from `later_taints`.
///
/// There is no fix if one of the taints is conditional, or if a duplicate comes from the same source span as `first`.
/// There is also no fix if the taints have different values, because only the user can choose which value to keep.
fn suggest_duplicate_removal(first: &Taint, later_taints: &[&Taint]) -> Option<FixSuggestion> {
    let is_unconditional_copy =
        |taint: &Taint| taint.is_present.as_known() == Some(&true) && taint.value.is_provably_equal(&first.value);
    if !is_unconditional_copy(first) {
        return None;
    }
    let mut key_spans = Vec::new();
    for duplicate in later_taints.iter().filter(|taint| has_same_key_and_effect(taint, first)) {
        let key_span = duplicate.get_origin().span;
        if !is_unconditional_copy(duplicate) || key_span == first.get_origin().span {
            return None;
        }
        key_spans.push(key_span);
    }
    Some(FixSuggestion {
        title: "remove the duplicate taint".into(),
        safety: FixSafety::Safe,
        action: FixAction::RemoveTaints { key_spans },
    })
}
