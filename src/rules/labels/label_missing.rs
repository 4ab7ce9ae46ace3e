//! `label-missing`: a node pool without a label that the policy requires.

use super::format_label_dedup_key;
use crate::rules::prelude::*;
use crate::source::{Span, Str};
use crate::suggest::find_closest_match;

pub(super) const RULE: Rule = Rule::new(RuleId::LabelMissing, check_required_labels);

fn check_required_labels(cx: &mut RuleContext) {
    for label_policy in &cx.policy.labels {
        let Some(required_span) = label_policy.required_span else { continue };
        let key = label_policy.key.as_str();
        let dedup_key = format_label_dedup_key(key);
        for pool in cx.model.iter_pools_after_apply() {
            cx.run_policy_check(pool, &label_policy.scope, &dedup_key, |path_condition| {
                match path_condition.find_label(pool, key)? {
                    Some(_) => Ok(None),
                    None => Ok(Some(build_finding(pool, key, required_span))),
                }
            });
        }
    }
}

fn build_finding(pool: &Pool, key: &str, required_span: Span) -> FindingBuilder {
    let message = format!("{} has no `{key}` label, which the policy requires", pool.resource.display_name);
    let finding = match find_misspelled_key(pool, key) {
        Some(misspelled_key) => FindingBuilder::new(message)
            .add_secondary_label(&misspelled_key.origin, format!("possibly a typo of `{key}`"))
            .with_help(format!("rename the label key `{}` to `{key}`", misspelled_key.to_display_text())),
        None => FindingBuilder::new(message).with_help(format!("add `{key}` to the pool's node labels")),
    };
    finding
        .add_related_node_labels_and_taints(pool)
        .add_policy_label(required_span, "required here")
        .with_fingerprint_key(key)
}

/// Returns a label key of `pool` that is similar, but not equal, to `required_key`.
fn find_misspelled_key<'m>(pool: &'m Pool, required_key: &str) -> Option<&'m Symbolic<Str>> {
    let is_misspelled = |key: &Str| key != required_key && find_closest_match(key, [required_key]).is_some();
    pool.labels.iter().map(|label| &label.key).find(|key| key.as_known().is_some_and(is_misspelled))
}
