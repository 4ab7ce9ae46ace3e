//! `vm-size-unknown`: a VM size is not in the catalog, and is clearly a typo or belongs to another cloud.
//!
//! Any other name that the catalog lacks may be a new VM size, so its check is undecided.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{format_change_vm_size_help, format_vm_size_dedup_key, format_vm_size_message_prefix, get_vm_size_term};
use crate::model::{Catalog, Cloud, VmSize};
use crate::rules::prelude::*;
use crate::source::Str;
use crate::suggest::find_closest_match;
use crate::value::Origin;

pub(super) const RULE: Rule = Rule::new(RuleId::VmSizeUnknown, check_unknown_sizes);

/// Two names are compared as anagrams only if their lengths differ by at most this many bytes.
const MAX_ANAGRAM_LENGTH_DIFFERENCE: usize = 2;

/// The reason why a name that is not in the catalog cannot be a new VM size.
#[derive(Clone)]
enum VmSizeNameError {
    /// The name is that of this VM size in the catalog of another cloud.
    WrongCloud(Catalog, VmSize),
    /// The name is a misspelling of this name in the catalog.
    Misspelling(&'static str),
    /// The cloud's `detect_vm_size_typo` rejects the name with this explanation.
    Implausible(String),
}

fn check_unknown_sizes(cx: &mut RuleContext) {
    // Many node pools share a VM size, and diagnosing one name scans the whole catalog.
    let error_cache = RefCell::new(FxHashMap::default());
    for pool in &cx.model.pools {
        let Some(catalog) = pool.cloud.catalog else { continue };
        for (index, size) in pool.vm_sizes.iter().enumerate() {
            if cx.is_already_reported(&pool.resource, &format_vm_size_dedup_key(index)) {
                continue;
            }
            cx.check_each_conditional_branch(&pool.resource, &size.name, |name_branch, path_condition| {
                let name = name_branch.require_known()?;
                let Err(undecided_reason) = path_condition.require_known(&size.spec) else { return Ok(None) };
                let error = error_cache
                    .borrow_mut()
                    .entry((pool.cloud.service_name, name.clone()))
                    .or_insert_with(|| diagnose_size_name(name, pool.cloud, catalog))
                    .clone();
                match error {
                    Some(error) => Ok(Some(build_finding(pool, catalog, name, &name_branch.origin, error))),
                    None => Err(undecided_reason),
                }
            });
        }
    }
}

/// Returns the finding for `error` in the VM size `name` of `pool`, which comes from `origin` and is not in `catalog`.
fn build_finding(pool: &Pool, catalog: Catalog, name: &Str, origin: &Origin, error: VmSizeNameError) -> FindingBuilder {
    let message_prefix = format_vm_size_message_prefix(pool, name);
    let size_kind = format!("{} {}", catalog.get_vendor_name(), get_vm_size_term(Some(catalog)));
    let message = format!("{message_prefix}, which is not a valid {size_kind}");
    let finding = match error {
        VmSizeNameError::WrongCloud(other_catalog, spec) => {
            FindingBuilder::new(format!("{message}: it belongs to {}", other_catalog.get_vendor_name())).with_help(
                format!(
                    "{} of {} with {} vCPUs and {} GiB of memory",
                    format_change_vm_size_help(pool),
                    catalog.get_vendor_name(),
                    spec.vcpu_count,
                    spec.memory_gib
                ),
            )
        }
        VmSizeNameError::Misspelling(suggestion) => {
            let literals = vec![(origin.span, LiteralPart::Whole)];
            FindingBuilder::new(message)
                .with_help(format!("did you mean `{suggestion}`?"))
                .with_fix(FixSuggestion::replace_text(literals, name, suggestion, FixSafety::Unsafe))
        }
        VmSizeNameError::Implausible(explanation) => FindingBuilder::new(message).with_help(explanation),
    };
    finding.add_primary_label(origin, format!("no such {size_kind}")).with_fingerprint_key(name.clone())
}

/// Returns the error in `name`, which `catalog` does not list, or `None` if it may be a new VM size of `cloud`.
fn diagnose_size_name(name: &str, cloud: &Cloud, catalog: Catalog) -> Option<VmSizeNameError> {
    for other_catalog in Catalog::ALL {
        if let Some(spec) = other_catalog.find_vm_size(name) {
            return Some(VmSizeNameError::WrongCloud(other_catalog, spec));
        }
    }
    match suggest_size_name(name, cloud, catalog) {
        Some(suggestion) => Some(VmSizeNameError::Misspelling(suggestion)),
        None => (cloud.detect_vm_size_typo)(name).map(VmSizeNameError::Implausible),
    }
}

/// Returns the name in `catalog` that `name` is a misspelling of, if there is one.
fn suggest_size_name(name: &str, cloud: &Cloud, catalog: Catalog) -> Option<&'static str> {
    let anagram_key = compute_anagram_key(name);
    let is_anagram = |catalog_name: &&str| {
        catalog_name.len().abs_diff(name.len()) <= MAX_ANAGRAM_LENGTH_DIFFERENCE
            && compute_anagram_key(catalog_name) == anagram_key
    };
    // An Azure VM size starts with its tier, such as `Standard_`.
    let equals_without_tier = |catalog_name: &&str| {
        catalog_name.split_once('_').is_some_and(|(_tier, suffix)| suffix.eq_ignore_ascii_case(name))
    };
    let suggestion = catalog.iter_names().find(is_anagram).or_else(|| catalog.iter_names().find(equals_without_tier));
    // A well-formed name that only resembles one in the catalog may belong to a newer series.
    if suggestion.is_some() || (cloud.is_well_formed_vm_size)(name) {
        return suggestion;
    }
    find_closest_match(name, catalog.iter_names())
}

/// Returns the sorted lowercase letters of `name`, and its numbers in their original order.
///
/// Two names have the same key if they differ only in case, separators and the order of letters.
fn compute_anagram_key(name: &str) -> (Vec<u8>, Vec<&str>) {
    let mut letters: Vec<u8> =
        name.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect();
    letters.sort_unstable();
    let numbers = name.split(|character: char| !character.is_ascii_digit()).filter(|digits| !digits.is_empty());
    (letters, numbers.collect())
}
