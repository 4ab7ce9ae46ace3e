//! Helpers that read arguments: whether one is set, and which resource it references.

use crate::model::Symbolic;
use crate::model::eks::StringArgument;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::providers::resource_index::iter_referenced_resources;
use crate::value::{UnknownKind, Value};

/// Returns the resource or data source of one of `resource_types` that `value` is an attribute of.
///
/// `referrer` is the block that contains `value`.
pub(super) fn find_referenced_resource<'e, 'w>(
    value: &Value,
    resource_types: &[&str],
    referrer: &BlockReader<'e, 'w>,
) -> Option<BlockReader<'e, 'w>> {
    let mut resources = iter_referenced_resources(value).map(|id| referrer.evaluator.get_resource(id));
    let resource = resources.find(|resource| resource_types.contains(&resource.ty.as_str()))?;
    Some(BlockReader::from_resource(referrer.evaluator, resource))
}

/// Returns whether the argument `name` of `block` is neither null nor empty.
pub(super) fn is_argument_set(block: &BlockReader, name: &str) -> Symbolic<bool> {
    Symbolic::from_value(&block.get_value(name), &is_branch_set)
}

/// Reads the string argument `name` of `block`, and whether it is set.
pub(super) fn read_string_argument(block: &BlockReader, name: &str) -> StringArgument {
    let value = block.get_value(name);
    StringArgument { is_set: Symbolic::from_value(&value, &is_branch_set), value: to_optional_string(&value) }
}

/// Returns whether `branch` is neither null nor empty. An attribute of a resource or a data source counts as set.
fn is_branch_set(branch: &Value) -> Symbolic<bool> {
    let origin = branch.origin.clone();
    let has_no_known_items = branch.as_sequence().is_some_and(|sequence| sequence.items.is_empty());
    match (branch.as_unknown(), branch.find_unknown_reason()) {
        (Some(unknown), _) if unknown.min_length > 0 => Symbolic::new(true, origin),
        (Some(_), Some(reason))
            if matches!(reason.kind, UnknownKind::DataSource | UnknownKind::Computed)
                && iter_referenced_resources(branch).next().is_some() =>
        {
            Symbolic::new(true, origin)
        }
        (unknown, Some(reason)) if unknown.is_some() || has_no_known_items => Symbolic::new_unknown(reason, origin),
        _ => Symbolic::new(!branch.is_empty(), origin),
    }
}

/// Returns whether any of `conditions` is true.
///
/// Unlike [`Symbolic::logical_any`], it takes the origin of the last true condition.
pub(super) fn is_any_true(conditions: impl IntoIterator<Item = Symbolic<bool>>) -> Symbolic<bool> {
    let disjunction = conditions.into_iter().reduce(|disjunction, condition| condition.logical_or(&disjunction));
    disjunction.unwrap_or_else(|| Symbolic::known_without_origin(false))
}
