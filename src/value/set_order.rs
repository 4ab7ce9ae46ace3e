//! The order in which Terraform iterates over the elements of a set.

use std::fmt::Write;

use super::{MappingKind, Number, SequenceKind, Value, ValueKind};
use crate::source::Str;

/// The sort key of a set element. Primitives sort by value, and collections by the text that Terraform hashes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SetSortKey {
    Bool(bool),
    Number(Number),
    Text(Str),
    Unknown,
    Null,
}

/// Returns the key by which `value` is sorted in a set.
pub(super) fn compute_set_sort_key(value: &Value) -> SetSortKey {
    match &value.kind {
        ValueKind::Null(_) => SetSortKey::Null,
        ValueKind::Bool(boolean) => SetSortKey::Bool(*boolean),
        ValueKind::Number(number) => SetSortKey::Number(number.clone()),
        ValueKind::String(text) => SetSortKey::Text(text.clone()),
        ValueKind::Sequence(_) | ValueKind::Mapping(_) => {
            let mut text = Str::new();
            write_hash_text(value, &mut text);
            SetSortKey::Text(text)
        }
        ValueKind::Unknown(_) | ValueKind::Conditional(_) | ValueKind::Instance(_) => SetSortKey::Unknown,
    }
}

/// Appends to `output` the serialization of `value` that Terraform hashes. Writing to a string cannot fail.
fn write_hash_text(value: &Value, output: &mut Str) {
    match &value.kind {
        ValueKind::Null(_) => output.push('~'),
        ValueKind::Bool(boolean) => output.push(if *boolean { 'T' } else { 'F' }),
        ValueKind::Number(number) => _ = write!(output, "{number}"),
        ValueKind::String(text) => _ = write!(output, "{text:?}"),
        ValueKind::Sequence(sequence) => {
            let is_tuple = sequence.kind == SequenceKind::Tuple;
            output.push(if is_tuple { '<' } else { '[' });
            for item in &sequence.items {
                write_hash_text(item, output);
                output.push(';');
            }
            output.push(if is_tuple { '>' } else { ']' });
        }
        ValueKind::Mapping(mapping) => {
            let is_object = mapping.kind == MappingKind::Object;
            output.push(if is_object { '<' } else { '{' });
            for entry in mapping.entries() {
                if !is_object {
                    _ = write!(output, "{:?}:", entry.key);
                }
                write_hash_text(&entry.value, output);
                output.push(';');
            }
            output.push(if is_object { '>' } else { '}' });
        }
        ValueKind::Unknown(_) | ValueKind::Conditional(_) | ValueKind::Instance(_) => output.push('?'),
    }
}
