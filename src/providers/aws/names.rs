//! The names of clusters, node groups and their IAM roles, and the formats that AWS requires of them.

use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::arguments::find_referenced_resource;
use crate::descriptors::Constraint;
use crate::descriptors::constraints::eks;
use crate::model::{ConstrainedName, Model, NameFormat, PoolId, ResourceInfo, Symbolic};
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::source::Str;
use crate::value::{Marks, Value};

/// The format of a cluster's `name`.
pub(super) static CLUSTER_NAME: NameFormat = build_eks_name_format(
    &eks::CLUSTER_NAME_INVALID,
    "`name`",
    100,
    "set `name` to at most 100 letters, digits, `-` and `_`, starting with a letter or a digit",
);
/// The format of `node_group_name`.
pub(super) static NODE_GROUP_NAME: NameFormat = build_eks_name_format(
    &eks::NODE_GROUP_NAME_INVALID,
    "`node_group_name`",
    63,
    "set `node_group_name` to at most 63 letters, digits, `-` and `_`, starting with a letter or a digit",
);
/// The format of `node_group_name_prefix`.
pub(super) static NODE_GROUP_NAME_PREFIX: NameFormat = build_eks_name_format(
    &eks::NODE_GROUP_NAME_PREFIX_INVALID,
    "`node_group_name_prefix`",
    37,
    "set `node_group_name_prefix` to at most 37 letters, digits, `-` and `_`, starting with a letter or a digit; \
     the provider appends 26 characters",
);
static IAM_ROLE_NAME: NameFormat = build_role_name_format(
    "the `name` of its IAM role",
    64,
    "shorten the name that it is derived from, or set the IAM role's `name` to at most 64 characters",
);
static IAM_ROLE_NAME_PREFIX: NameFormat = build_role_name_format(
    "the `name_prefix` of its IAM role",
    38,
    "shorten the name that it is derived from, or set the IAM role's `name_prefix` to at most 38 characters \
     (`iam_role_name` in terraform-aws-modules/eks)",
);

const fn build_eks_name_format(
    constraint: &'static Constraint,
    display_name: &'static str,
    max_length: usize,
    help: &'static str,
) -> NameFormat {
    let is_valid_char = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    NameFormat {
        constraint,
        display_name,
        max_length,
        is_valid_first_char: |character| character.is_ascii_alphanumeric(),
        is_valid_char,
        is_valid_last_char: is_valid_char,
        reserved_names: &[],
        help,
    }
}

/// Returns a format that limits only the length of an IAM role's name.
const fn build_role_name_format(display_name: &'static str, max_length: usize, help: &'static str) -> NameFormat {
    NameFormat {
        constraint: &eks::IAM_ROLE_NAME_TOO_LONG,
        display_name,
        max_length,
        is_valid_first_char: |_| true,
        is_valid_char: |_| true,
        is_valid_last_char: |_| true,
        reserved_names: &[],
        help,
    }
}

/// Reads the `name` and `name_prefix` of the IAM role that `reference` is an attribute of, if they are derived from
/// other values, as in `"${var.cluster_name}-node"`. A literal name is omitted.
///
/// Only a role that is a resource in the same module as `referrer`, the block that contains `reference`, is read.
pub(super) fn read_derived_role_names(reference: &Value, referrer: &BlockReader) -> Vec<ConstrainedName> {
    let Some(role) = find_referenced_resource(reference, &["aws_iam_role"], referrer) else { return Vec::new() };
    if role.resource.is_data || role.resource.block.scope.module != referrer.resource.block.scope.module {
        return Vec::new();
    }
    [("name", &IAM_ROLE_NAME), ("name_prefix", &IAM_ROLE_NAME_PREFIX)]
        .into_iter()
        .map(|(argument, format)| ConstrainedName { text: role.get_non_empty_string(argument), format })
        .filter(|name| name.text.origin.has_any_mark(Marks::COMPUTED))
        .collect()
}

/// Reads `name_argument` of `block`, or else `prefix_argument` without its trailing separators.
///
/// The second result is `true` if `prefix_argument` may be set.
pub(super) fn read_node_group_name(
    block: &BlockReader,
    name_argument: &str,
    prefix_argument: &str,
) -> (Symbolic<Option<Str>>, bool) {
    let prefix = Symbolic::from_value(&block.get_value(prefix_argument), &trim_trailing_separators);
    let may_be_prefix = prefix.as_known() != Some(&None);
    (block.get_non_empty_string(name_argument).or_if_unset(&prefix), may_be_prefix)
}

fn trim_trailing_separators(prefix: &Value) -> Symbolic<Option<Str>> {
    let has_text = prefix.as_str().is_some() || prefix.as_unknown().is_some_and(|unknown| !unknown.segments.is_empty());
    if !has_text {
        return to_optional_string(prefix);
    }
    let partial_prefix = PartlyUnknownString::from_value(prefix);
    to_optional_string(&partial_prefix.get_substring(partial_prefix.text.trim_end_matches(['-', '_'])))
}

/// Adds the resource address to the display name of each node group in `pool_ids` that shares its name with another.
///
/// Node groups can have the same name prefix, or the same name in different clusters.
pub(super) fn qualify_duplicate_names(model: &mut Model, pool_ids: &[PoolId]) {
    let mut pool_counts_by_name: FxHashMap<Str, usize> = FxHashMap::default();
    for name in pool_ids.iter().filter_map(|&pool_id| model[pool_id].resource.name.as_ref()) {
        *pool_counts_by_name.entry(name.clone()).or_default() += 1;
    }
    for &pool_id in pool_ids {
        let resource = &model[pool_id].resource;
        if let Some(name) = &resource.name
            && pool_counts_by_name[name] > 1
        {
            model[pool_id].resource = Arc::new(ResourceInfo {
                display_name: eco_format!("node group {} named `{name}`", resource.address),
                name: Some(name.clone()),
                address: resource.address.clone(),
                declaration_spans: resource.declaration_spans.clone(),
                exists: resource.exists.clone(),
                ..**resource
            });
        }
    }
}
