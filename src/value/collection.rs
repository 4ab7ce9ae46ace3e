//! Sequences (tuples, lists and sets) and mappings (objects and maps). Any of them may be partially known.

use rustc_hash::FxHashSet;

use super::set_order::compute_set_sort_key;
use super::{Marks, Origin, Type, UnknownReason, Value, ValueKind};
use crate::source::Str;

/// The kind of a sequence, with its element type. Terraform's `==` is `false` for sequences of different kinds.
#[derive(Clone, Debug, PartialEq)]
pub enum SequenceKind {
    Tuple,
    List(Type),
    Set(Type),
}

/// The kind of a mapping, with its element type.
#[derive(Clone, Debug, PartialEq)]
pub enum MappingKind {
    Object,
    Map(Type),
}

/// A tuple, list or set.
#[derive(Debug)]
pub struct Sequence {
    pub kind: SequenceKind,
    pub items: Vec<Value>,
    /// If there may be further items, at any index, the reason why they are unknown.
    pub unknown_remainder: Option<UnknownReason>,
    summary: ValueSummary,
}

/// An object or map.
#[derive(Debug)]
pub struct Mapping {
    pub kind: MappingKind,
    entries: Vec<MappingEntry>,
    /// If there may be further keys, the reason why they are unknown.
    pub unknown_remainder: Option<UnknownReason>,
    summary: ValueSummary,
}

/// An attribute of an object, or an element of a map.
#[derive(Clone, Debug)]
pub struct MappingEntry {
    pub key: Str,
    pub key_origin: Origin,
    pub value: Value,
}

/// Aggregate properties of a value and its elements at any depth. A collection computes them once, on construction.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValueSummary {
    pub is_known: bool,
    /// The [`Marks::PROPAGATING`] marks of the elements and keys.
    pub marks: Marks,
    pub node_count: u32,
    pub depth: u16,
}

impl ValueSummary {
    fn from_scalar(is_known: bool, byte_count: usize) -> Self {
        let node_count = u32::try_from(1 + byte_count / Value::BYTES_PER_NODE).unwrap_or(u32::MAX);
        Self { is_known, marks: Marks::empty(), node_count, depth: 0 }
    }

    /// Summarizes a value that contains `elements`. It is known if `is_collection_known` and every element is known.
    fn from_elements<'v>(elements: impl IntoIterator<Item = &'v Value>, is_collection_known: bool) -> Self {
        let mut summary = Self::from_scalar(is_collection_known, 0);
        for element in elements {
            let element_summary = element.get_summary();
            summary.is_known &= element_summary.is_known;
            summary.marks |= (element_summary.marks | element.origin.marks) & Marks::PROPAGATING;
            summary.node_count = summary.node_count.saturating_add(element_summary.node_count);
            summary.depth = summary.depth.max(element_summary.depth.saturating_add(1));
        }
        summary
    }
}

impl Value {
    /// The number of bytes of a string or a number that count as one node in [`Self::get_node_count`].
    pub const BYTES_PER_NODE: usize = 16;

    /// Returns the aggregate properties of the value.
    pub(super) fn get_summary(&self) -> ValueSummary {
        match &self.kind {
            ValueKind::Null(_) | ValueKind::Bool(_) => ValueSummary::from_scalar(true, 0),
            // Arithmetic takes quadratic time, so a large number's byte count is quadratic in its digit count.
            ValueKind::Number(number) => ValueSummary::from_scalar(true, number.estimate_cost_bytes()),
            ValueKind::String(text) => ValueSummary::from_scalar(true, text.len()),
            ValueKind::Sequence(sequence) => sequence.summary,
            ValueKind::Mapping(mapping) => mapping.summary,
            ValueKind::Conditional(conditional) => {
                ValueSummary::from_elements([&conditional.if_true, &conditional.if_false], false)
            }
            ValueKind::Unknown(unknown) => ValueSummary::from_elements(
                unknown.segments.iter().chain(unknown.encoder_name_and_argument.iter().map(|(_, value)| value)),
                false,
            ),
            ValueKind::Instance(_) => ValueSummary::from_scalar(false, 0),
        }
    }
}

impl Sequence {
    /// Returns a sequence of `items`, which must already have the element type of `kind`. The items of a set are
    /// sorted and deduplicated.
    pub fn new(kind: SequenceKind, mut items: Vec<Value>, unknown_remainder: Option<UnknownReason>) -> Self {
        if let SequenceKind::Set(_) = kind {
            items.sort_by_cached_key(compute_set_sort_key);
            items.dedup_by(|item, previous_item| item.evaluate_equality(previous_item) == Some(true));
        }
        let summary = ValueSummary::from_elements(&items, unknown_remainder.is_none());
        Self { kind, items, unknown_remainder, summary }
    }

    /// Returns a tuple of exactly `items`.
    pub fn new_tuple(items: Vec<Value>) -> Self {
        Self::new(SequenceKind::Tuple, items, None)
    }

    /// Returns a list of exactly `items`, which must already have `element_type`.
    pub fn new_list(element_type: Type, items: Vec<Value>) -> Self {
        Self::new(SequenceKind::List(element_type), items, None)
    }

    /// Returns `true` for a set.
    pub fn is_set(&self) -> bool {
        matches!(self.kind, SequenceKind::Set(_))
    }

    /// Returns the element type of a list or set, or `None` for a tuple.
    pub fn get_element_type(&self) -> Option<&Type> {
        match &self.kind {
            SequenceKind::Tuple => None,
            SequenceKind::List(element_type) | SequenceKind::Set(element_type) => Some(element_type),
        }
    }

    /// Returns the reason why the number or the order of the items is unknown, if it is. Either there may be further
    /// items, or a set has unknown items, which may sort to any index or equal another item.
    pub fn find_unknown_length_or_order_reason(&self) -> Option<UnknownReason> {
        if self.unknown_remainder.is_some() {
            return self.unknown_remainder.clone();
        }
        if !self.is_set() || self.items.len() <= 1 {
            return None;
        }
        let reason = self.items.iter().find_map(Value::find_unknown_reason)?;
        // Terraform guarantees no order for a set of objects, so only its length matters. The length is known if the
        // objects are provably distinct.
        if self.has_distinguishing_key() { None } else { Some(reason) }
    }

    /// Returns `true` if the items are mappings, and some key, such as `name`, has a different known string in each
    /// item.
    fn has_distinguishing_key(&self) -> bool {
        let Some(first_mapping) = self.items.first().and_then(Value::as_mapping) else { return false };
        first_mapping.entries().iter().any(|entry| {
            let mut seen_strings = FxHashSet::default();
            let mut strings = self.items.iter().map(|item| item.as_mapping()?.get(&entry.key)?.as_str());
            strings.all(|string| string.is_some_and(|string| seen_strings.insert(string)))
        })
    }
}

impl Mapping {
    /// Returns a mapping of `entries`, which may be in any order. Of entries with the same key, the last is kept.
    pub fn new(kind: MappingKind, mut entries: Vec<MappingEntry>, unknown_remainder: Option<UnknownReason>) -> Self {
        if !entries.is_sorted_by(|left, right| left.key < right.key) {
            // The sort is stable and `dedup_by` keeps the first duplicate, which after the reversal is the last entry.
            entries.reverse();
            entries.sort_by(|left, right| left.key.cmp(&right.key));
            entries.dedup_by(|left, right| left.key == right.key);
        }
        let values = entries.iter().map(|entry| &entry.value);
        let mut summary = ValueSummary::from_elements(values, unknown_remainder.is_none());
        for entry in &entries {
            let key_node_count = ValueSummary::from_scalar(true, entry.key.len()).node_count;
            summary.node_count = summary.node_count.saturating_add(key_node_count);
            summary.marks |= entry.key_origin.marks & Marks::PROPAGATING;
        }
        Self { kind, entries, unknown_remainder, summary }
    }

    /// Returns an object of exactly `entries`.
    pub fn new_object(entries: Vec<MappingEntry>) -> Self {
        Self::new(MappingKind::Object, entries, None)
    }

    /// Returns the element type of a map, or `None` for an object.
    pub fn get_element_type(&self) -> Option<&Type> {
        match &self.kind {
            MappingKind::Object => None,
            MappingKind::Map(element_type) => Some(element_type),
        }
    }

    /// Returns the entries, sorted by the bytes of their keys.
    pub fn entries(&self) -> &[MappingEntry] {
        &self.entries
    }

    /// Returns the entry for `key`. `None` proves that `key` is absent only if there is no `unknown_remainder`.
    pub fn get_entry(&self, key: &str) -> Option<&MappingEntry> {
        let index = self.entries.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok()?;
        Some(&self.entries[index])
    }

    /// Returns the value of the entry for `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.get_entry(key).map(|entry| &entry.value)
    }
}

impl MappingEntry {
    /// Returns an entry whose `key` has no source location of its own, and so shares the origin of `value`.
    pub fn new(key: impl Into<Str>, value: Value) -> Self {
        Self { key: key.into(), key_origin: value.origin.clone(), value }
    }

    /// Returns an entry with the same key and `value`.
    pub fn with_value(&self, value: Value) -> Self {
        Self { key: self.key.clone(), key_origin: self.key_origin.clone(), value }
    }

    /// Returns the key as a string value.
    pub fn to_key_value(&self) -> Value {
        Value::new(ValueKind::String(self.key.clone()), self.key_origin.clone())
    }
}
