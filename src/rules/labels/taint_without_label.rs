//! `taint-without-label`: a tainted node pool that has no label with the taint's key.

use super::format_label_dedup_key;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::TaintWithoutLabel, check_unlabeled_taints);

fn check_unlabeled_taints(cx: &mut RuleContext) {
    let policy = cx.policy;
    for pool in cx.model.iter_pools_after_apply() {
        for taint in pool.iter_explicit_taints() {
            cx.run_check(&pool.resource, |path_condition| {
                taint.require_valid()?;
                path_condition.assume_true(&taint.is_present)?;
                let key = path_condition.require_known(&taint.key)?;
                if policy.is_classification_key(key) || path_condition.find_label(pool, key)?.is_some() {
                    return Ok(None);
                }
                let taint_text = taint.to_display_text();
                let message =
                    format!("{} has the taint `{taint_text}` but no `{key}` label", pool.resource.display_name);
                let finding = FindingBuilder::new(message)
                    .add_primary_label(taint.get_origin(), "no label has this key")
                    .add_related_node_labels_and_taints(pool)
                    .with_dedup_key(format_label_dedup_key(key))
                    .with_fingerprint_key(taint_text)
                    .with_help(format!(
                        "add the label `{key}` for node selectors; \
                         a toleration allows scheduling on the pool but does not require it"
                    ));
                Ok(Some(finding))
            });
        }
    }
}
