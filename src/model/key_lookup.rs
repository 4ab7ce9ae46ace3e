//! Looks up a label or a taint by key, when keys may be unknown or invalid.

use super::{DecisionResult, Symbolic, SymbolicState, Undecided, ValidationError};
use crate::source::Str;
use crate::value::{Marks, UnknownKind, UnknownReason};

/// Returns whether `key` equals `target`.
///
/// `require_valid` validates the rest of the label or taint, and is called only if `key` may equal `target`.
pub(super) fn matches_key(
    key: &Symbolic<Str>,
    key_error: Option<&Symbolic<Option<ValidationError>>>,
    target: &str,
    require_valid: impl FnOnce() -> DecisionResult<()>,
) -> DecisionResult<bool> {
    // An invalid key may be a typo of `target`.
    require_no_errors(key_error)?;
    if !may_equal(key, target) {
        return Ok(false);
    }
    require_valid()?;
    Ok(key.require_constant()? == target)
}

/// Returns `true` if some possible value of `symbolic` equals `text`.
pub(super) fn may_equal(symbolic: &Symbolic<Str>, text: &str) -> bool {
    match &symbolic.state {
        SymbolicState::Known(known) => known == text,
        SymbolicState::Unknown(unknown) => unknown.may_equal_string(text),
        SymbolicState::Conditional(_, branches) => branches.iter().any(|branch| may_equal(branch, text)),
    }
}

/// Returns an error if any branch of `errors` holds a validation error, which makes the calling check undecided.
pub(super) fn require_no_errors<'f>(
    errors: impl IntoIterator<Item = &'f Symbolic<Option<ValidationError>>>,
) -> DecisionResult<()> {
    errors.into_iter().try_for_each(|error| match &error.state {
        // The invalid text depends on a variable with `default = ""`. CI may set that variable, so the text is unknown.
        SymbolicState::Known(Some(_)) if error.origin.has_any_mark(Marks::EMPTY_DEFAULT) => {
            Err(Undecided::Unknown(UnknownReason::new(UnknownKind::EmptyDefault, "a label or a taint")))
        }
        SymbolicState::Known(Some(_)) => Err(Undecided::NotApplicable),
        SymbolicState::Conditional(_, branches) => require_no_errors(branches.iter().collect::<Vec<_>>()),
        SymbolicState::Known(None) | SymbolicState::Unknown(_) => Ok(()),
    })
}

/// Returns the first of `items` that definitely passes `predicate`.
///
/// If there is none, returns the first undecided result of `predicate`, or else `Ok(None)`.
pub(crate) fn find_definite_match<T>(
    items: &[T],
    mut predicate: impl FnMut(&T) -> DecisionResult<bool>,
) -> DecisionResult<Option<&T>> {
    let mut result = Ok(None);
    for item in items {
        match predicate(item) {
            Ok(true) => return Ok(Some(item)),
            Ok(false) => {}
            Err(reason) => result = result.and(Err(reason)),
        }
    }
    result
}
