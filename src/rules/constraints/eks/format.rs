//! Formats arguments for the messages of the EKS checks.

use std::fmt::{self, Debug, Display};

use crate::model::Symbolic;

/// Formats the argument `name` with its `value` as a code span, such as `disk_size = 50`.
///
/// A `value` that is unset, unknown, conditional or sensitive is omitted. Nothing is formatted until it is displayed.
pub(super) fn format_argument<T: Debug>(name: &str, value: &Symbolic<Option<T>>) -> impl Display {
    fmt::from_fn(move |formatter| match value.as_known() {
        Some(Some(known_value)) if !value.is_sensitive() => write!(formatter, "`{name} = {known_value:?}`"),
        _ => write!(formatter, "`{name}`"),
    })
}
