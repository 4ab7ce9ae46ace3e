//! `classification-crossed-reference`: a node pool argument that refers to a variable, local value or output that is
//! named for another classification level, such as `var.public_subnet_id` on a `restricted` pool.

use rustc_hash::FxHashMap;

use super::subnet::SUBNET_DEDUP_KEY;
use super::{POOL_LEVEL_LABEL, find_pool_level, format_label_dedup_key, group_pools_by_cluster_and_classification_key};
use crate::model::{Label, PoolArgument};
use crate::rules::prelude::*;
use crate::source::{Span, Str};
use crate::value::{Origin, ReferenceKind};

pub(super) const RULE: Rule = Rule::new(RuleId::ClassificationCrossedReference, check_wrong_level_references);

/// A node pool with a known level, and the label that declares it.
struct ClassifiedPool<'m> {
    pool: &'m Pool,
    level: &'m Str,
    label: &'m Label,
}

/// A reference in an argument of `owner` whose name contains the classification level of `owner`, such as
/// `var.public_subnet_id` on a `public` pool.
struct LevelReference<'a> {
    owner: &'a ClassifiedPool<'a>,
    span: Span,
}

/// The first [`LevelReference`] for each argument path and referenced name.
type LevelReferenceIndex<'a> = FxHashMap<(&'a Str, &'a Str), LevelReference<'a>>;

fn check_wrong_level_references(cx: &mut RuleContext) {
    // `key` is a label key whose values are classification levels, and `cluster_pools` are all pools of one cluster.
    for (key, cluster_pools) in group_pools_by_cluster_and_classification_key(cx) {
        let dedup_key = format_label_dedup_key(key);
        let mut classified_pools = Vec::new();
        for pool in cluster_pools {
            if !cx.is_already_reported(&pool.resource, &dedup_key)
                && let Ok(Some((level, label))) = find_pool_level(pool, key)
            {
                classified_pools.push(ClassifiedPool { pool, level, label });
            }
        }
        let level_references = index_level_references(&classified_pools);
        for classified_pool in &classified_pools {
            let resource = &classified_pool.pool.resource;
            let has_subnet_finding = cx.is_already_reported(resource, SUBNET_DEDUP_KEY);
            for argument in &classified_pool.pool.arguments {
                if has_subnet_finding && argument.path.contains("subnet") {
                    continue;
                }
                if let Some(finding) = check_argument(classified_pool, key, argument, &level_references) {
                    cx.report_finding(resource, finding);
                }
            }
        }
    }
}

fn index_level_references<'a>(classified_pools: &'a [ClassifiedPool]) -> LevelReferenceIndex<'a> {
    let mut index = LevelReferenceIndex::default();
    for owner in classified_pools {
        for argument in &owner.pool.arguments {
            for (name, span) in iter_references(argument).filter(|(name, _)| contains_level_name(name, owner.level)) {
                index.entry((&argument.path, name)).or_insert(LevelReference { owner, span });
            }
        }
    }
    index
}

/// Returns a finding if `argument` of `classified_pool` uses a name that belongs to another level's pool.
fn check_argument(
    classified_pool: &ClassifiedPool,
    key: &str,
    argument: &PoolArgument,
    level_references: &LevelReferenceIndex,
) -> Option<FindingBuilder> {
    let &ClassifiedPool { pool, level, label } = classified_pool;
    for (name, span) in iter_references(argument) {
        let Some(reference) = level_references.get(&(&argument.path, name)) else { continue };
        // If the spans are equal, both pools come from the same code, such as one `for_each` block. A reference there,
        // such as `var.public_ip`, is not specific to either level.
        if reference.span == span || contains_level_name(name, level) {
            continue;
        }
        let (owner_level, owner_name) = (reference.owner.level, &reference.owner.pool.resource.display_name);
        let finding = FindingBuilder::new(format!(
            "{} has the label `{key}={level}`, but sets `{}` from `{name}`, \
             which is named for the level `{owner_level}`",
            pool.resource.display_name, argument.path
        ))
        .add_primary_label(&Origin::from_span(span), format!("named for `{owner_level}` node pools"))
        .add_secondary_label(&label.value.origin, POOL_LEVEL_LABEL)
        .add_secondary_label(&Origin::from_span(reference.span), format!("{owner_name} also refers to it"))
        .with_fingerprint_key(name.clone())
        .with_help(format!(
            "set `{}` to the value for `{level}` pools, or rename `{name}` if the levels share it",
            argument.path
        ));
        return Some(finding);
    }
    None
}

/// Returns the name and span of each reference in the user's code to a variable, local value or output through which
/// `argument` gets its value.
fn iter_references(argument: &PoolArgument) -> impl Iterator<Item = (&Str, Span)> {
    let user_code_references =
        argument.value.origin.iter_references().filter(|reference| reference.span.is_user_code());
    user_code_references.filter_map(|reference| match &reference.kind {
        ReferenceKind::Variable(name) | ReferenceKind::Local(name) | ReferenceKind::Output(name) => {
            Some((name, reference.span))
        }
        _ => None,
    })
}

/// Returns `true` if `name` contains the words of `level` consecutively, ignoring case.
fn contains_level_name(name: &str, level: &str) -> bool {
    let (name_words, level_words) = (split_words(name), split_words(level));
    !level_words.is_empty()
        && name_words
            .windows(level_words.len())
            .any(|window| window.iter().zip(&level_words).all(|(left, right)| left.eq_ignore_ascii_case(right)))
}

fn split_words(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
