//! Quotes azurerm arguments and their values in the messages of violations.

use std::fmt::{self, Display};

use crate::descriptors::Constraint;
use crate::model::Symbolic;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;
use crate::value::Number;

/// A value that a message can quote in HCL syntax.
pub(super) trait ToHclLiteral {
    /// Returns the value as an HCL literal, or `None` if it is unset.
    fn to_hcl_literal(&self) -> Option<String>;
}

impl ToHclLiteral for Str {
    fn to_hcl_literal(&self) -> Option<String> {
        Some(format!("{:?}", self.as_str()))
    }
}

impl ToHclLiteral for Vec<Str> {
    fn to_hcl_literal(&self) -> Option<String> {
        let elements: Vec<_> = self.iter().filter_map(Str::to_hcl_literal).collect();
        Some(format!("[{}]", elements.join(", ")))
    }
}

impl ToHclLiteral for i64 {
    fn to_hcl_literal(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl ToHclLiteral for Number {
    fn to_hcl_literal(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl<T: ToHclLiteral> ToHclLiteral for Option<T> {
    fn to_hcl_literal(&self) -> Option<String> {
        self.as_ref()?.to_hcl_literal()
    }
}

/// Returns `name = value` in backticks, followed by the other values that `value` has in conditional branches.
///
/// Only `name` is shown if `value` is unset, unknown or sensitive. Nothing is formatted until the result is displayed.
pub(super) fn format_argument<T: ToHclLiteral>(name: &str, value: &Symbolic<T>) -> impl Display {
    fmt::from_fn(move |formatter| {
        let literals = collect_literals(value);
        let Some((first, alternatives)) = literals.split_first() else { return write!(formatter, "`{name}`") };
        write!(formatter, "`{name} = {first}`")?;
        for alternative in alternatives {
            write!(formatter, " or `{alternative}`")?;
        }
        Ok(())
    })
}

/// Returns the distinct literals of the branches of `value`, or none if a branch is unknown or sensitive.
fn collect_literals<T: ToHclLiteral>(value: &Symbolic<T>) -> Vec<String> {
    if value.is_sensitive() {
        return Vec::new();
    }
    let mut literals = Vec::new();
    for branch in value.collect_branches() {
        let Some(branch_value) = branch.as_known() else { return Vec::new() };
        if let Some(literal) = branch_value.to_hcl_literal()
            && !literals.contains(&literal)
        {
            literals.push(literal);
        }
    }
    literals
}

/// One of several arguments that violate the same constraint.
pub(super) struct ConflictingArgument<'a> {
    /// The name of the argument in the fingerprint key.
    pub name: &'static str,
    /// Whether the argument has a value that the constraint applies to.
    pub is_set: &'a Symbolic<bool>,
    /// The argument as the message quotes it.
    pub text: &'a dyn Display,
}

/// Adds one violation of `constraint`, with `help`, for the `arguments` that are set while all `conditions` hold.
///
/// `format_message` receives the texts of those arguments, and their names become the fingerprint key.
pub(super) fn add_argument_conflict(
    violations: &mut Violations,
    constraint: &'static Constraint,
    arguments: &[ConflictingArgument],
    conditions: &[(&Symbolic<bool>, &'static str)],
    format_message: impl Fn(&str) -> String,
    help: impl Display,
) {
    let may_be_true = |condition: &Symbolic<bool>| condition.as_known() != Some(&false);
    if !conditions.iter().all(|(condition, _)| may_be_true(condition)) {
        return;
    }
    let set_arguments: Vec<_> = arguments.iter().filter(|argument| may_be_true(argument.is_set)).collect();
    let texts: Vec<_> = set_arguments.iter().map(|argument| argument.text.to_string()).collect();
    let settings: Vec<_> =
        set_arguments.iter().zip(&texts).map(|(argument, text)| (argument.is_set, text.as_str())).collect();
    let names: Vec<_> = set_arguments.iter().map(|argument| argument.name).collect();
    violations
        .add_if_any(constraint, &settings, conditions, format_message, help)
        .with_fingerprint_key(names.join(","));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Marks, Origin};

    #[test]
    fn known_value_is_quoted_as_hcl() {
        let zones = Symbolic::known_without_origin(Some(vec![Str::from("1"), Str::from("2")]));
        assert_eq!(format_argument("zones", &zones).to_string(), r#"`zones = ["1", "2"]`"#);
    }

    #[test]
    fn sensitive_value_is_omitted() {
        let origin = Origin::new_implicit_default().with_marks_added(Marks::SENSITIVE);
        let pod_cidr = Symbolic::new(Str::from("10.1.0.0/16"), origin);
        assert_eq!(format_argument("pod_cidr", &pod_cidr).to_string(), "`pod_cidr`");
    }
}
