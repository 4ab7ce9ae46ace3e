//! A memo table that computes each value once and detects dependency cycles.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{EvalError, EvalResult};
use crate::source::Span;
use crate::value::Value;

/// Computed values by key. An entry is `None` while its value is being computed.
pub(super) struct Memo<K>(RefCell<FxHashMap<K, Option<Value>>>);

impl<K> Default for Memo<K> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash> Memo<K> {
    /// Returns the value for `key`, calling `compute` on first use. A request for `key` from inside `compute` fails
    /// with a cycle error at `reference_span`.
    pub(crate) fn get_or_compute(&self, key: K, reference_span: Span, compute: impl FnOnce() -> Value) -> EvalResult {
        match self.0.borrow_mut().entry(key.clone()) {
            Entry::Occupied(entry) => return entry.get().clone().ok_or_else(|| EvalError::new_cycle(reference_span)),
            Entry::Vacant(entry) => entry.insert(None),
        };
        let value = compute();
        self.0.borrow_mut().insert(key, Some(value.clone()));
        Ok(value)
    }
}
