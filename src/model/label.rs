//! A node label.

use super::key_lookup::{matches_key, may_equal, require_no_errors};
use super::kubernetes::{validate_key_syntax, validate_value_syntax};
use super::{Cloud, DecisionResult, Symbolic, Undecided, ValidationError};
use crate::descriptors::constraints::common;
use crate::source::Str;

/// A label that a node pool applies to its nodes. A partly unknown map ends with a label whose key is unknown.
#[derive(Clone, Debug)]
pub struct Label {
    pub is_present: Symbolic<bool>,
    pub key: Symbolic<Str>,
    pub value: Symbolic<Str>,
    pub key_error: Symbolic<Option<ValidationError>>,
    pub value_error: Symbolic<Option<ValidationError>>,
    /// The error for a syntactically valid key that the cloud or the kubelet reserves.
    pub reserved_key_error: Symbolic<Option<ValidationError>>,
    /// Makes the other rules check the label despite its syntax errors. They normally skip an invalid label. It is set
    /// if none of those errors fails the run, for example because they are suppressed.
    pub is_treated_as_valid: bool,
}

impl Label {
    /// Returns a label with the validation errors of `key` and `value` on `cloud`.
    pub fn new(is_present: Symbolic<bool>, key: Symbolic<Str>, value: Symbolic<Str>, cloud: &Cloud) -> Self {
        let reserved_key_error = key.map(|key| (cloud.check_reserved_label)(key));
        Self {
            key_error: key.map(|key| validate_key_syntax(&common::LABEL_KEY_SYNTAX, key)),
            value_error: value.map(|value| validate_value_syntax(&common::LABEL_VALUE_SYNTAX, value)),
            reserved_key_error,
            is_treated_as_valid: false,
            is_present,
            key,
            value,
        }
    }

    /// Returns an error if the label may be invalid, which excludes it from other checks.
    pub fn require_valid(&self) -> DecisionResult<()> {
        if self.is_treated_as_valid { Ok(()) } else { require_no_errors([&self.key_error, &self.value_error]) }
    }

    /// Returns the key, if the label is valid and is present whatever the unknown conditions are.
    pub fn require_constant_key(&self) -> DecisionResult<&str> {
        self.require_valid()?;
        if !*self.is_present.require_constant()? {
            return Err(Undecided::NotApplicable);
        }
        Ok(self.key.require_constant()?)
    }

    /// Returns the key and the value, if the label is valid and is present whatever the unknown conditions are.
    pub fn require_constant_key_and_value(&self) -> DecisionResult<(&str, &str)> {
        Ok((self.require_constant_key()?, self.value.require_constant()?))
    }

    /// Returns `true` if the label may have this `key` and `value`.
    pub fn may_equal(&self, key: &str, value: &str) -> bool {
        may_equal(&self.key, key) && may_equal(&self.value, value)
    }

    /// Returns whether the label's key equals `key`, regardless of `is_present`.
    pub fn has_key(&self, key: &str) -> DecisionResult<bool> {
        if self.is_treated_as_valid {
            return matches_key(&self.key, None, key, || Ok(()));
        }
        matches_key(&self.key, Some(&self.key_error), key, || self.require_valid())
    }
}

/// Returns `true` if `key` looks like the key of a data classification label, such as `data-classification`. This
/// heuristic applies if the project's policy does not name that key.
pub(crate) fn is_classification_key(key: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    name.strip_suffix("classification").is_some_and(|qualifier| qualifier.is_empty() || qualifier.ends_with(['-', '_']))
}
