//! The identity of an unknown value, by which two unknowns can be proved equal.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Value, ValueKind};

/// The node count of the largest operand that is hashed. For a larger one, the cost outweighs the benefit.
const MAX_HASHED_NODE_COUNT: u32 = 64;

/// Identifies an unknown. Unknowns with the same id are equal, and those with different ids may or may not be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u64);

impl SymbolId {
    /// Returns an id that no other unknown has.
    pub fn new_unique() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(NEXT_ID.fetch_add(1, Ordering::Relaxed))
    }

    /// Returns the id for `key`. Equal keys have equal ids.
    pub fn from_key(key: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Returns the id of the result of the pure `operation` on `operands`, or a unique id if one cannot be hashed.
    pub fn from_operation<'v>(operation: &str, operands: impl IntoIterator<Item = &'v Value>) -> Self {
        let mut hasher = DefaultHasher::new();
        operation.hash(&mut hasher);
        for operand in operands {
            if operand.get_node_count() > MAX_HASHED_NODE_COUNT || !try_hash_value(operand, &mut hasher) {
                return Self::new_unique();
            }
        }
        Self(hasher.finish())
    }
}

/// Feeds `value` to `hasher`. Returns `false` if it contains a collection that may have further, unknown elements,
/// because no id identifies those elements.
fn try_hash_value(value: &Value, hasher: &mut DefaultHasher) -> bool {
    std::mem::discriminant(&value.kind).hash(hasher);
    match &value.kind {
        ValueKind::Null(_) => {}
        ValueKind::Bool(boolean) => boolean.hash(hasher),
        ValueKind::Number(number) => number.hash(hasher),
        ValueKind::String(text) => text.hash(hasher),
        ValueKind::Unknown(unknown) => unknown.symbol_id.hash(hasher),
        ValueKind::Instance(instance) => instance.hash(hasher),
        ValueKind::Conditional(conditional) => {
            conditional.condition.symbol_id.hash(hasher);
            return try_hash_value(&conditional.if_true, hasher) && try_hash_value(&conditional.if_false, hasher);
        }
        ValueKind::Sequence(sequence) => {
            (std::mem::discriminant(&sequence.kind), sequence.items.len()).hash(hasher);
            return sequence.unknown_remainder.is_none()
                && sequence.items.iter().all(|item| try_hash_value(item, hasher));
        }
        ValueKind::Mapping(mapping) => {
            for entry in mapping.entries() {
                entry.key.hash(hasher);
            }
            return mapping.unknown_remainder.is_none()
                && mapping.entries().iter().all(|entry| try_hash_value(&entry.value, hasher));
        }
    }
    true
}
