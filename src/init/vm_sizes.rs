//! Infers the `vm_sizes` block, which allows every size of each series in use.

use std::collections::{BTreeMap, BTreeSet};

use super::hcl;
use super::inferred_block::InferredBlock;
use super::pool_index::{PoolIndex, iter_known_values};
use crate::descriptors::RuleId;
use crate::model::{Catalog, NodeSize};
use crate::value::UnknownKind;

const BLOCK_DESCRIPTION: &str = "Allows every VM size, machine type or instance type of the series in use. To restrict \
    them, remove entries from `allow`, or add `deny` or `max_vcpus`.";

/// Returns the `vm_sizes` block, or `None` if no node pool has a known, valid size.
pub(super) fn infer_block(pool_index: &PoolIndex) -> Option<InferredBlock> {
    let mut block = InferredBlock::new("vm_sizes \"in-use\"".into(), BLOCK_DESCRIPTION, pool_index);
    let mut azure_sizes_by_series: BTreeMap<AzureSeries, BTreeSet<&str>> = BTreeMap::new();
    let mut series_globs = BTreeSet::new();
    for (index, indexed_pool) in pool_index.pools.iter().enumerate() {
        let pool = indexed_pool.pool;
        if pool.get_vm_sizes_or_unknown().iter().any(is_unmodeled_size) {
            block.exclude_pool(
                index,
                &format!("{} does not name a VM size or instance type", pool.resource.display_name),
            );
        }
        for name in
            pool.vm_sizes.iter().flat_map(|size| iter_known_values(&size.name)).filter(|name| is_literal_glob(name))
        {
            let name = match (pool.cloud.find_vm_size)(name) {
                // Use the catalog's capitalization.
                Some(size) if size.name.eq_ignore_ascii_case(name) => size.name,
                None if pool_index.violates_rule(indexed_pool, RuleId::VmSizeUnknown) => continue,
                _ => name,
            };
            if pool.cloud.catalog == Some(Catalog::Azure)
                && let Some((series, _)) = parse_azure_size(name)
            {
                azure_sizes_by_series.entry(series).or_default().insert(name);
            } else {
                series_globs.insert(build_series_glob(name, pool.cloud.catalog));
            }
        }
    }
    let mut patterns: Vec<_> =
        azure_sizes_by_series.into_iter().flat_map(|(series, used_sizes)| series.build_patterns(used_sizes)).collect();
    patterns.extend(series_globs);
    if patterns.is_empty() {
        return None;
    }
    block.settings.push(("allow", hcl::format_list(patterns)));
    Some(block)
}

/// Returns `true` if no input can make `size` known, as with attribute-based instance type selection on AWS.
fn is_unmodeled_size(size: &NodeSize) -> bool {
    size.name.as_unknown().is_some_and(|unknown| unknown.reason.kind == UnknownKind::NotModeled)
}

/// Returns `true` if `name` is not empty and has no character that could be special in a glob.
fn is_literal_glob(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character))
}

/// Returns a glob for the series of `name`, such as `m6i.*` or `n2-*`, or `name` itself if it has no series prefix.
fn build_series_glob(name: &str, catalog: Option<Catalog>) -> String {
    let separator = match catalog {
        Some(Catalog::Azure) => return name.into(),
        Some(Catalog::Aws) => '.',
        _ => '-',
    };
    name.split_once(separator).map_or_else(|| name.into(), |(series, _)| format!("{series}{separator}*"))
}

/// A series of Azure VM sizes, identified by the text before and after the vCPU count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AzureSeries<'a> {
    prefix: &'a str,
    suffix: &'a str,
}

/// Splits `name` into its series and its vCPU counts. A constrained-vCPU size has two counts: `Standard_E16-8s_v5` has
/// the prefix `Standard_E`, the counts 16 and 8, and the suffix `s_v5`.
fn parse_azure_size(name: &str) -> Option<(AzureSeries<'_>, Vec<u32>)> {
    let (prefix, rest) = name.split_at(name.find(|character: char| character.is_ascii_digit())?);
    let suffix = rest.trim_start_matches(|character: char| character.is_ascii_digit() || character == '-');
    let vcpu_counts = rest.strip_suffix(suffix)?.split('-').filter_map(|count| count.parse().ok()).collect();
    Some((AzureSeries { prefix, suffix }, vcpu_counts))
}

impl<'a> AzureSeries<'a> {
    /// Returns the `allow` entries for this series, normally the single glob `prefix*suffix`. If that glob also matches
    /// another series in the catalog, returns a list instead: `used_sizes` plus this series' sizes in the catalog,
    /// sorted by vCPU count.
    ///
    /// For example, `Standard_D*s_v5` would also match `Standard_D4as_v5`, so that series is listed size by size.
    fn build_patterns(self, used_sizes: BTreeSet<&'a str>) -> Vec<String> {
        let mut sizes = used_sizes;
        let mut glob_matches_other_series = false;
        // The config matches size patterns case-insensitively.
        let (prefix, suffix) = (self.prefix.to_ascii_lowercase(), self.suffix.to_ascii_lowercase());
        for name in Catalog::Azure.iter_names() {
            let lowercase_name = name.to_ascii_lowercase();
            if !lowercase_name.starts_with(&prefix) || !lowercase_name.ends_with(&suffix) {
                continue;
            }
            if parse_azure_size(&lowercase_name)
                .is_some_and(|(series, _)| series.prefix == prefix && series.suffix == suffix)
            {
                sizes.insert(name);
            } else {
                glob_matches_other_series = true;
            }
        }
        if !glob_matches_other_series {
            return vec![format!("{}*{}", self.prefix, self.suffix)];
        }
        let mut patterns: Vec<String> = sizes.into_iter().map(String::from).collect();
        patterns.sort_by_cached_key(|name| parse_azure_size(name).map(|(_, vcpu_counts)| vcpu_counts));
        patterns
    }
}

#[cfg(test)]
mod tests {
    use globset::GlobBuilder;

    use super::*;

    fn build_patterns_for_size(name: &str) -> Vec<String> {
        let (series, _) = parse_azure_size(name).unwrap();
        series.build_patterns(BTreeSet::from([name]))
    }

    #[test]
    fn unambiguous_azure_series_is_written_as_glob() {
        assert_eq!(build_patterns_for_size("Standard_NC24ads_A100_v4"), ["Standard_NC*ads_A100_v4"]);
    }

    #[test]
    fn ambiguous_azure_series_is_listed_by_vcpu_count_with_used_size() {
        // `Standard_E3ads_v5` is not in the catalog.
        assert_eq!(
            build_patterns_for_size("Standard_E3ads_v5")[..4],
            ["Standard_E2ads_v5", "Standard_E3ads_v5", "Standard_E4ads_v5", "Standard_E4-2ads_v5"]
        );
    }

    #[test]
    fn patterns_of_each_azure_series_match_exactly_its_catalog_sizes() {
        let mut sizes_by_series: BTreeMap<AzureSeries, BTreeSet<&str>> = BTreeMap::new();
        for name in Catalog::Azure.iter_names() {
            sizes_by_series.entry(parse_azure_size(name).unwrap().0).or_default().insert(name);
        }
        for expected_sizes in sizes_by_series.into_values() {
            let mut matched_sizes = BTreeSet::new();
            for pattern in build_patterns_for_size(expected_sizes.first().unwrap()) {
                let matcher = GlobBuilder::new(&pattern).case_insensitive(true).build().unwrap().compile_matcher();
                matched_sizes.extend(Catalog::Azure.iter_names().filter(|name| matcher.is_match(name)));
            }
            assert_eq!(matched_sizes, expected_sizes);
        }
    }
}
