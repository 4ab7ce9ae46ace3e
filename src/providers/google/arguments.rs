//! Reads arguments by the google provider's conventions: 0 and `""` mean unset, and a name may be a self link.

use crate::model::{Symbolic, SymbolicKey};
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::to_lookup_key;
use crate::source::Str;
use crate::value::Value;

/// Returns the integer `argument` of `block`, which is unset if it is 0.
pub(super) fn read_nonzero_integer(block: &BlockReader, argument: &str) -> Symbolic<Option<i64>> {
    block.get_integer(argument).map(|number| number.filter(|number| *number != 0))
}

/// Returns the name in `argument` of `block`, which is the last path segment if the value is a self link.
pub(super) fn read_name_from_self_link(block: &BlockReader, argument: &str) -> Symbolic<Option<Str>> {
    block.get_non_empty_string(argument).map(|link| link.as_ref()?.rsplit('/').next().map(Str::from))
}

/// Returns `true` if `value` is null or an empty string.
pub(super) fn is_null_or_empty(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.is_empty())
}

/// Returns the lookup key of `value`, or `None` if `value` is null or an empty string.
pub(super) fn to_optional_key(value: &Value) -> Option<SymbolicKey> {
    if is_null_or_empty(value) { None } else { Some(to_lookup_key(value)) }
}
