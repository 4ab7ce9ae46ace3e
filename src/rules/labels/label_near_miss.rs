//! `label-near-miss`: a label key, label value or taint key that differs from another in the cluster only in case or
//! separators.

use rustc_hash::FxHashMap;

use super::format_label_dedup_key;
use crate::rules::name_variants::{NameVariant, NameVariants};
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::LabelNearMiss, check_label_spellings);

/// The spellings that the node pools of one cluster use.
#[derive(Default)]
struct ClusterSpellings<'m> {
    /// The keys of both labels and taints.
    keys: NameVariants<'m>,
    values_by_label_key: FxHashMap<&'m Str, NameVariants<'m>>,
}

#[derive(Clone, Copy)]
enum KeyKind {
    Label,
    Taint,
}

fn check_label_spellings(cx: &mut RuleContext) {
    for cluster_pools in cx.pools_grouped_by_cluster {
        let spellings = collect_spellings(cx, cluster_pools);
        for pool in cluster_pools {
            for label in pool.labels.iter().filter(|label| label.require_constant_key().is_ok()) {
                cx.record_result(&pool.resource, check_key_spelling(pool, KeyKind::Label, &label.key, &spellings));
                // `classification-unknown` checks the spelling of classification levels.
                if !label.key.as_known().is_some_and(|key| cx.policy.is_classification_key(key)) {
                    cx.record_result(&pool.resource, check_value_spelling(pool, &label.key, &label.value, &spellings));
                }
            }
            for taint in pool.iter_explicit_taints() {
                if taint.require_valid().is_ok() && taint.is_present.as_known().is_some() {
                    cx.record_result(&pool.resource, check_key_spelling(pool, KeyKind::Taint, &taint.key, &spellings));
                }
            }
        }
    }
}

fn collect_spellings<'m>(cx: &RuleContext, pools: &[&'m Pool]) -> ClusterSpellings<'m> {
    let has_policy = cx.policy.first_block_header_span.is_some();
    let mut spellings = ClusterSpellings::default();
    for pool in pools {
        let resource = &pool.resource;
        // A spelling that violates the policy is not counted, or it could outnumber the correct one.
        let is_reported = |key: &Symbolic<Str>| {
            has_policy
                && key.as_known().is_some_and(|key| cx.is_already_reported(resource, &format_label_dedup_key(key)))
        };
        // The earlier spelling wins a tie. Taints are added first, so if a label and a taint of one pool disagree, the
        // label is reported.
        for taint in pool.iter_explicit_taints() {
            if taint.require_valid().is_ok() && !is_reported(&taint.key) {
                spellings.keys.add_name(resource, &taint.key, &taint.is_present);
            }
        }
        for label in pool.labels.iter().filter(|label| label.require_valid().is_ok() && !is_reported(&label.key)) {
            spellings.keys.add_name(resource, &label.key, &label.is_present);
            if let Ok(key) = label.key.require_constant() {
                spellings.values_by_label_key.entry(key).or_default().add_name(
                    resource,
                    &label.value,
                    &label.is_present,
                );
            }
        }
    }
    spellings
}

fn check_key_spelling(
    pool: &Pool,
    kind: KeyKind,
    key: &Symbolic<Str>,
    spellings: &ClusterSpellings,
) -> DecisionResult<Option<FindingBuilder>> {
    let Ok(key_text) = key.require_constant() else { return Ok(None) };
    let Some(preferred) = spellings.keys.find_preferred_variant(key_text, &[])? else { return Ok(None) };
    let (kind_name, has_both_spellings) = match kind {
        KeyKind::Label => ("label key", pool.find_label(preferred.text)?.is_some()),
        KeyKind::Taint => ("taint key", pool.find_taint(|taint| taint.has_key(preferred.text))?.is_some()),
    };
    // A pool with both spellings is migrating from one to the other.
    if has_both_spellings {
        return Ok(None);
    }
    let finding = build_spelling_finding(pool, kind_name, "", key, preferred)
        .with_fix(FixSuggestion::replace_key(pool, key_text, preferred.text))
        .with_dedup_key(format_label_dedup_key(key_text));
    Ok(Some(finding))
}

fn check_value_spelling(
    pool: &Pool,
    key: &Symbolic<Str>,
    value: &Symbolic<Str>,
    spellings: &ClusterSpellings,
) -> DecisionResult<Option<FindingBuilder>> {
    let key = key.require_constant()?;
    let Ok(value_text) = value.require_constant() else { return Ok(None) };
    let Some(variants) = spellings.values_by_label_key.get(key) else { return Ok(None) };
    // A label with an unknown key could be another occurrence of this label.
    let Some(preferred) = variants.find_preferred_variant(value_text, spellings.keys.unknown_reasons())? else {
        return Ok(None);
    };
    let finding = build_spelling_finding(pool, "label", &format!("{key}="), value, preferred)
        .with_fix(FixSuggestion::replace_value(pool, key, value_text, preferred.text))
        .with_dedup_key(format_label_dedup_key(key));
    Ok(Some(finding))
}

/// Returns the finding for `actual`, a variant of `preferred`. The message quotes both after `prefix`, such as `key=`.
fn build_spelling_finding(
    pool: &Pool,
    kind_name: &str,
    prefix: &str,
    actual: &Symbolic<Str>,
    preferred: &NameVariant,
) -> FindingBuilder {
    let (actual_text, preferred_text) = (actual.to_display_text(), preferred.text);
    let preferred_owner = if preferred.resource.id == pool.resource.id {
        "another of its labels or taints"
    } else {
        preferred.resource.display_name.as_str()
    };
    FindingBuilder::new(format!(
        "{} has the {kind_name} `{prefix}{actual_text}`, but {preferred_owner} spells it `{prefix}{preferred_text}`",
        pool.resource.display_name
    ))
    .add_primary_label(&actual.origin, "inconsistent spelling")
    .add_secondary_label(&preferred.first_occurrence.origin, "the expected spelling")
    .add_related_resource(preferred.resource)
    .with_help(format!(
        "change `{actual_text}` to `{preferred_text}`; node selectors and tolerations require an exact match"
    ))
    .with_fingerprint_key(actual_text)
}
