//! Formats arguments for messages. The formatting is lazy, so a check that finds no violation does none of it.

use std::fmt::{self, Debug, Display};

use crate::model::{NodeSize, Symbolic};
use crate::source::Span;

/// Returns `` `argument = value` ``, with one alternative for each known branch of `value`.
///
/// Returns only `` `argument` `` if `value` is unset, unknown or sensitive.
pub(super) fn format_argument<T: Debug + PartialEq>(argument: &str, value: &Symbolic<Option<T>>) -> impl Display {
    fmt::from_fn(move |formatter| {
        let mut known_values = Vec::new();
        for branch in value.collect_branches() {
            if let Some(Some(known_value)) = branch.as_known()
                && !known_values.contains(&known_value)
            {
                known_values.push(known_value);
            }
        }
        if known_values.is_empty() || value.is_sensitive() {
            return write!(formatter, "`{argument}`");
        }
        for (index, known_value) in known_values.iter().enumerate() {
            let separator = if index == 0 { "" } else { " or " };
            write!(formatter, "{separator}`{argument} = {known_value:?}`")?;
        }
        Ok(())
    })
}

/// Returns the `machine_type` argument with the name of `machine_type`, and marks GKE's default as such.
pub(super) fn format_machine_type(machine_type: &NodeSize) -> impl Display {
    fmt::from_fn(move |formatter| {
        let name = machine_type.name.map(|name| Some(name.clone()));
        let is_default = name.as_known().is_some() && name.origin.span == Span::DUMMY;
        let prefix = if is_default { "the default " } else { "" };
        write!(formatter, "{prefix}{}", format_argument("machine_type", &name))
    })
}

/// Returns `value` for a message or a fingerprint key: redacted if it is sensitive, and `T::default()` if it is unset.
pub(super) fn format_value<T: Clone + Default + Display>(value: &Symbolic<Option<T>>) -> impl Display {
    fmt::from_fn(move |formatter| formatter.write_str(&value.unwrap_or(T::default()).to_display_text()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Str;
    use crate::value::{Marks, Origin};

    #[test]
    fn known_value_is_formatted_as_assignment() {
        let location = Symbolic::known_without_origin(Some(Str::from("us-east1")));
        assert_eq!(format_argument("location", &location).to_string(), "`location = \"us-east1\"`");
        assert_eq!(
            format_argument("node_count", &Symbolic::known_without_origin(Some(3))).to_string(),
            "`node_count = 3`"
        );
    }

    #[test]
    fn sensitive_value_is_omitted() {
        let origin = Origin::new_implicit_default().with_marks_added(Marks::SENSITIVE);
        let location = Symbolic::new(Some(Str::from("us-east1")), origin);
        assert_eq!(format_argument("location", &location).to_string(), "`location`");
    }
}
