//! Builds the terms of a `when` expression that select some node pools, using as few `pool.*` fields as possible.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::hcl;
use super::pool_index::IndexedPool;
use KeyField::{Address, Cluster, Environment, Root};

/// A `pool.*` field that a `when` expression can compare.
#[derive(Clone, Copy)]
enum KeyField {
    Root,
    Environment,
    Cluster,
    Address,
}

impl KeyField {
    fn as_str(self) -> &'static str {
        match self {
            Root => "root",
            Environment => "environment",
            Cluster => "cluster",
            Address => "address",
        }
    }
}

type KeyFields = &'static [KeyField];

/// Field combinations that select clusters, simplest first. The last one is unique for every cluster.
const CLUSTER_KEY_FIELDS: &[KeyFields] = &[&[Root], &[Environment], &[Root, Cluster], &[Root, Environment, Cluster]];
/// Field combinations that select node pools, simplest first. The last one is unique for every node pool.
const POOL_KEY_FIELDS: &[KeyFields] = &[&[Address], &[Root, Address], &[Root, Environment, Address]];

/// Matches the node pools whose leading `fields` equal `prefix_values` and whose last field is in `last_field_values`.
struct ConditionTerm<'m> {
    fields: KeyFields,
    prefix_values: Vec<&'m str>,
    last_field_values: Vec<&'m str>,
}

fn read_field_values<'m>(indexed_pool: &'m IndexedPool, fields: KeyFields) -> Vec<&'m str> {
    let read_field = |field: &KeyField| match field {
        Root => indexed_pool.root.as_str(),
        Environment => indexed_pool.environment,
        Cluster => indexed_pool.get_cluster_address(),
        Address => indexed_pool.pool.resource.address.as_str(),
    };
    fields.iter().map(read_field).collect()
}

/// Returns terms that match exactly the `pools` that are paired with `true`. Each node pool is matched with the first
/// of `field_combinations` that distinguishes it from all unselected node pools.
fn build_covering_terms<'m>(
    pools: &[(&'m IndexedPool, bool)],
    field_combinations: &[KeyFields],
) -> Vec<ConditionTerm<'m>> {
    let mut unmatched_pools: Vec<_> =
        pools.iter().filter(|(_, is_selected)| *is_selected).map(|(indexed_pool, _)| *indexed_pool).collect();
    let mut terms = Vec::new();
    for &fields in field_combinations {
        let unselected_pools = pools.iter().filter(|(_, is_selected)| !is_selected);
        let unselected_keys: FxHashSet<_> =
            unselected_pools.map(|(indexed_pool, _)| read_field_values(indexed_pool, fields)).collect();
        let mut groups: BTreeMap<Vec<&str>, BTreeSet<&str>> = BTreeMap::new();
        for indexed_pool in unmatched_pools
            .extract_if(.., |indexed_pool| !unselected_keys.contains(&read_field_values(indexed_pool, fields)))
        {
            let mut prefix_values = read_field_values(indexed_pool, fields);
            let last_value = prefix_values.pop();
            groups.entry(prefix_values).or_default().extend(last_value);
        }
        terms.extend(groups.into_iter().map(|(prefix_values, last_field_values)| ConditionTerm {
            fields,
            prefix_values,
            last_field_values: last_field_values.into_iter().collect(),
        }));
    }
    terms
}

impl ConditionTerm<'_> {
    /// Returns the term as an HCL expression, or its negation if `is_negated`.
    fn to_hcl(&self, is_negated: bool) -> String {
        // A single comparison is negated in place, and a conjunction as a whole.
        let (operator, negation) = if is_negated && self.prefix_values.is_empty() { ("!=", "!") } else { ("==", "") };
        let format_comparison =
            |field: KeyField, value: &str| format!("pool.{} {operator} {}", field.as_str(), hcl::format_string(value));
        let mut comparisons: Vec<_> = self
            .fields
            .iter()
            .zip(&self.prefix_values)
            .map(|(field, value)| format_comparison(*field, value))
            .collect();
        let last_field = self.fields[self.prefix_values.len()];
        comparisons.push(match self.last_field_values.as_slice() {
            [value] => format_comparison(last_field, value),
            values => format!("{negation}contains({}, pool.{})", hcl::format_list(values), last_field.as_str()),
        });
        match comparisons.as_slice() {
            [comparison] => comparison.clone(),
            _ if is_negated => format!("!{}", hcl::format_parenthesized(&comparisons, "&&")),
            _ => hcl::format_parenthesized(&comparisons, "&&"),
        }
    }
}

/// Returns `&&` operands that select the clusters of the `pools` for which `is_in_scope` is `true`.
///
/// The operands exclude the out-of-scope clusters (`pool.root != "a"`), so that the policy block also applies to new
/// clusters. They list the in-scope clusters (`pool.root == "b"`) only if that takes fewer values.
pub(super) fn format_cluster_conditions(pools: &[IndexedPool], is_in_scope: &[bool]) -> Vec<String> {
    let in_scope_pools: Vec<_> = pools.iter().zip(is_in_scope.iter().copied()).collect();
    let out_of_scope_pools: Vec<_> = pools.iter().zip(is_in_scope.iter().map(|is_in_scope| !is_in_scope)).collect();
    let inclusion_terms = build_covering_terms(&in_scope_pools, CLUSTER_KEY_FIELDS);
    let exclusion_terms = build_covering_terms(&out_of_scope_pools, CLUSTER_KEY_FIELDS);
    let count_values = |terms: &[ConditionTerm]| terms.iter().map(|term| term.last_field_values.len()).sum::<usize>();
    if count_values(&exclusion_terms) <= count_values(&inclusion_terms) {
        return exclusion_terms.iter().map(|term| term.to_hcl(true)).collect();
    }
    let alternatives: Vec<_> = inclusion_terms.iter().map(|term| term.to_hcl(false)).collect();
    if alternatives.len() > 1 { vec![hcl::format_parenthesized(&alternatives, "||")] } else { alternatives }
}

/// Returns `&&` operands that exclude the `pools` that are paired with `true`.
pub(super) fn format_pool_exclusions(pools: &[(&IndexedPool, bool)]) -> Vec<String> {
    build_covering_terms(pools, POOL_KEY_FIELDS).iter().map(|term| term.to_hcl(true)).collect()
}
