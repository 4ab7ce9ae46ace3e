//! Reads node labels and taints in the formats that several providers share.

use super::partly_unknown_string::{PartlyUnknownString, UNKNOWN_SEGMENT};
use super::reader::{BlockReader, CollectionItem, to_string_or_empty};
use crate::model::{Cloud, EffectFormat, Label, Symbolic, Taint};
use crate::value::{Marks, Type, Value, convert_value};

/// The number of earlier taints that a taint is compared with, which keeps the search for duplicates linear.
const MAX_COMPARED_TAINTS: usize = 50;

/// Returns the labels in the map argument `name` of `block`, validated for `cloud`. A null value sets no label.
pub(super) fn read_labels(block: &BlockReader, name: &str, cloud: &Cloud) -> Vec<Label> {
    block
        .get_entries(name)
        .into_iter()
        .filter(|(_, item)| !item.value.is_null())
        .map(|(key, item)| {
            let is_present = item.is_present.logical_and(&evaluate_is_null(&item.value).logical_not());
            Label::new(is_present, to_string_or_empty(&key), to_string_or_empty(&item.value), cloud)
        })
        .collect()
}

/// Returns a taint for each `block_type` block in `block`, from its `key`, `value` and `effect` arguments.
///
/// `effect_format` is the spelling of `effect` that the provider accepts.
pub(super) fn read_taint_blocks(block: &BlockReader, block_type: &str, effect_format: EffectFormat) -> Vec<Taint> {
    block
        .get_blocks(block_type)
        .into_iter()
        .map(|taint_block| {
            let [key, value, effect] =
                ["key", "value", "effect"].map(|name| to_string_or_empty(&taint_block.get_value(name)));
            Taint::new(taint_block.is_present(), key, value, effect, effect_format)
        })
        .collect()
}

/// Like [`read_taint_blocks`], for a `block_type` that the provider stores as a set, which drops duplicate blocks.
pub(super) fn read_taint_set(block: &BlockReader, block_type: &str, effect_format: EffectFormat) -> Vec<Taint> {
    let mut taints: Vec<Taint> = Vec::new();
    for mut taint in read_taint_blocks(block, block_type, effect_format) {
        let possible_duplicate = taints.iter().take(MAX_COMPARED_TAINTS).find(|earlier| {
            let is_also_present =
                earlier.is_present.as_known() == Some(&true) || earlier.is_present.is_provably_equal(&taint.is_present);
            is_also_present
                && earlier.key.is_provably_equal(&taint.key)
                && earlier.effect.is_provably_equal(&taint.effect)
        });
        if let Some(earlier) = possible_duplicate {
            if earlier.value.is_provably_equal(&taint.value) {
                continue;
            }
            let has_different_value = earlier.value.zip_with(&taint.value, |first, second| first != second);
            taint.is_present = taint.is_present.logical_and(&has_different_value).with_origin(&taint.is_present.origin);
        }
        taints.push(taint);
    }
    taints
}

/// Parses the value of `item` as a taint in the format `key=value:Effect`.
pub(super) fn parse_taint(item: &CollectionItem) -> Taint {
    let text = convert_value(&item.value, &Type::String).unwrap_or_else(|_| item.value.clone());
    let [key, value, effect] =
        [0, 1, 2].map(|index| Symbolic::from_value(&text, &|branch| to_string_or_empty(&split_taint(branch)[index])));
    let is_null = evaluate_is_null(&text);
    let is_present = item.is_present.logical_and(&is_null.logical_not());
    let mut taint = Taint::new(is_present, key, value, effect, EffectFormat::Kubernetes);
    // A null branch of a conditional value sets no taint, so its empty key and effect are not errors.
    if is_null.as_known().is_none() {
        taint.key_error = is_null.if_else(&Symbolic::new_unset(), &taint.key_error);
        taint.effect_error = is_null.if_else(&Symbolic::new_unset(), &taint.effect_error);
    }
    taint
}

/// Returns whether `value` is null, for each of its branches.
fn evaluate_is_null(value: &Value) -> Symbolic<bool> {
    Symbolic::from_value(value, &|branch| Symbolic::new(branch.is_null(), branch.origin.clone()))
}

/// Splits the string `taint` into its key, value and effect.
///
/// An unknown segment may contain `=` or `:`, so the key, the value or the effect is known only if the separators
/// around it are in the known text.
fn split_taint(taint: &Value) -> [Value; 3] {
    if taint.is_null() {
        return [taint.clone(), taint.clone(), taint.clone()];
    }
    let partial_string = PartlyUnknownString::from_value(taint);
    let text = partial_string.text.as_str();
    // `get_substring` takes a slice of `text`, even for an omitted component.
    let empty_suffix = &text[text.len()..];
    let (key_and_value, effect) = match text.rsplit_once(':') {
        Some((key_and_value, effect)) => (key_and_value, Some(effect)),
        None if text.contains(UNKNOWN_SEGMENT) => (text, None),
        None => (text, Some(empty_suffix)),
    };
    let (key, value) = match key_and_value.split_once('=') {
        Some((key, _)) if effect.is_none() => (Some(key), None),
        Some((key, value)) => (Some(key), Some(value)),
        None if key_and_value.contains(UNKNOWN_SEGMENT) => (None, None),
        None => (Some(key_and_value), Some(empty_suffix)),
    };
    // An empty variable default anywhere in the string can make the key, the value or the effect invalid. So all three
    // inherit the marks of `taint`, the provenance flags such as `EMPTY_DEFAULT`.
    let marks = taint.origin.marks & Marks::PROPAGATING;
    [("key", key), ("value", value), ("effect", effect)].map(|(component_name, substring)| {
        let component = match substring {
            Some(substring) => partial_string.get_substring(substring),
            None => partial_string.build_unknown_substring(component_name),
        };
        component.with_marks_added(marks)
    })
}
