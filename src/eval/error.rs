//! Evaluation errors. An [`EvalError`] propagates until `try` or `can` catches it or it becomes an [`EvalDiagnostic`].
//!
//! A message starts with the summary that Terraform prints for the same error, so that users can search for it.

use std::sync::Arc;

use ecow::eco_format;

use super::{EvalScope, Evaluator, make_unique_unknown};
use crate::source::{Span, Str};
use crate::suggest::find_closest_match;
use crate::syntax::SyntaxError;
use crate::value::{
    ConversionError, EvalDiagnostic, EvalDiagnosticKind, Mapping, MappingKind, Marks, Origin, Type, UnknownKind, Value,
};

/// The message for a missing key lists the existing keys if there are at most this many.
const MAX_LISTED_KEY_COUNT: usize = 4;

/// An error in the evaluation of an expression. It is boxed to keep `EvalResult` small.
#[derive(Debug)]
pub struct EvalError(Box<EvalErrorData>);

#[derive(Debug)]
struct EvalErrorData {
    kind: EvalDiagnosticKind,
    span: Span,
    message: ErrorMessage,
    /// The origins of the values that caused the error.
    operands: Vec<Origin>,
    /// The union of the operands' marks.
    marks: Marks,
    /// Whether `try` and `can` catch the error.
    is_catchable: bool,
    /// Whether the error occurs for all input values, and so is reported even in a block that may not exist.
    is_unconditional: bool,
}

#[derive(Debug)]
enum ErrorMessage {
    Formatted(Str),
    /// `mapping` has no `key`. `try` catches most of these errors, so the text is formatted only on demand.
    MissingKey {
        mapping: Arc<Mapping>,
        key: Str,
        syntax: AccessSyntax,
    },
}

/// How an expression selects an element. Terraform reports a missing element differently for each.
#[derive(Clone, Copy, Debug)]
pub(super) enum AccessSyntax {
    /// `base.name`
    Attribute,
    /// `base[key]`
    Index,
}

impl EvalError {
    /// Creates a catchable error at `span`. `operands` are the values that caused it; if one of them is sensitive,
    /// `message` is never shown.
    pub fn new<'v>(span: Span, message: impl Into<Str>, operands: impl IntoIterator<Item = &'v Value>) -> Self {
        Self::from_message(span, ErrorMessage::Formatted(message.into()), operands)
    }

    fn from_message<'v>(span: Span, message: ErrorMessage, operands: impl IntoIterator<Item = &'v Value>) -> Self {
        let operands: Vec<Origin> = operands.into_iter().map(|operand| operand.origin.clone()).collect();
        let marks = operands.iter().map(|origin| origin.marks).collect();
        Self(Box::new(EvalErrorData {
            kind: EvalDiagnosticKind::InvalidExpression,
            span,
            message,
            operands,
            marks,
            is_catchable: true,
            is_unconditional: false,
        }))
    }

    /// Creates the error for reading `key`, which `mapping` does not have. `operands` are the collection and the key.
    pub(super) fn from_missing_key(
        span: Span,
        mapping: &Arc<Mapping>,
        key: &Str,
        syntax: AccessSyntax,
        operands: [&Value; 2],
    ) -> Self {
        let message = ErrorMessage::MissingKey { mapping: Arc::clone(mapping), key: key.clone(), syntax };
        Self::from_message(span, message, operands)
    }

    /// Creates the error for reading the attribute `name` of the unknown `object`, whose type does not declare it.
    pub(super) fn from_undeclared_attribute<'n>(
        span: Span,
        object: &Value,
        name: &str,
        declared_names: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        let message = match find_closest_match(name, declared_names) {
            Some(declared_name) => eco_format!(
                "unsupported attribute: the type of this object has the attribute `{declared_name}`, but the code \
                 reads `{name}`"
            ),
            None => eco_format!("unsupported attribute: this object does not have an attribute named `{name}`"),
        };
        let mut error = Self::new(span, message, [object]);
        error.0.is_unconditional = true;
        error
    }

    /// Creates the error for the failed type conversion `error` of the expression at `span`.
    pub(super) fn from_conversion_error(span: Span, error: ConversionError) -> Self {
        Self::new(span, error.message, [&*error.value])
    }

    /// Creates the uncatchable error for the reference at `span`, which closes a dependency cycle.
    pub(super) fn new_cycle(span: Span) -> Self {
        let mut error = Self::new(span, "dependency cycle: this expression refers to a value that depends on it", []);
        error.0.is_catchable = false;
        error
    }

    /// Creates the uncatchable error for exceeding one of poolint's limits at `span`.
    pub(super) fn new_limit_exceeded(span: Span, message: Str) -> Self {
        let mut error = Self::new(span, message, []);
        error.0.kind = EvalDiagnosticKind::LimitExceeded;
        error.0.is_catchable = false;
        error
    }

    /// Creates the error for a value at `span` that exceeds the size or depth limit.
    pub(super) fn new_value_too_large(span: Span) -> Self {
        Self::new_limit_exceeded(span, "this value is too large to evaluate".into())
    }

    /// Returns the error with `marks` added to those of its operands.
    pub(super) fn with_marks(mut self, marks: Marks) -> Self {
        self.0.marks |= marks;
        self
    }

    /// Returns `true` if `try` and `can` catch the error.
    pub(super) fn is_catchable(&self) -> bool {
        self.0.is_catchable
    }

    /// Returns `true` if an operand derives from an empty default of a root variable, such as `default = ""`. CI may
    /// override that default, so the error may never occur.
    pub(super) fn depends_on_empty_default(&self) -> bool {
        self.0.marks.contains(Marks::EMPTY_DEFAULT)
    }

    /// Returns the span of the expression that failed.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Returns the message, or a generic one if an operand is sensitive.
    pub fn format_message(&self) -> Str {
        if self.0.marks.contains(Marks::SENSITIVE) {
            return "this expression fails on a sensitive value".into();
        }
        match &self.0.message {
            ErrorMessage::Formatted(message) => message.clone(),
            ErrorMessage::MissingKey { mapping, key, syntax } => format_missing_key(mapping, key, *syntax),
        }
    }

    /// Returns the unknown that replaces the result of the failed expression.
    pub(super) fn to_unknown(&self) -> Value {
        let mut value = if self.depends_on_empty_default() {
            make_unique_unknown(UnknownKind::EmptyDefault, "an expression that fails", self.0.span)
        } else {
            let description = eco_format!("an expression fails: {}", self.format_message());
            make_unique_unknown(UnknownKind::CodeError, description, self.0.span)
        };
        value.origin.marks |= self.0.marks & Marks::PROPAGATING;
        value
    }

    /// Returns `true` if Terraform is certain to report the error in `scope`, at a location that the user can edit.
    fn is_definite_in_user_code(&self, scope: &EvalScope) -> bool {
        let always_occurs =
            !scope.may_not_exist || self.0.is_unconditional || self.0.operands.iter().all(Origin::is_constant);
        always_occurs && !self.depends_on_empty_default() && self.0.span.is_user_code()
    }
}

impl Evaluator<'_> {
    /// Returns an unknown for `error`. Records a diagnostic if `error` is an exceeded limit, or is definite in `scope`.
    pub(super) fn report_error_as_unknown(&self, error: EvalError, scope: &EvalScope) -> Value {
        let should_report = if error.0.kind != EvalDiagnosticKind::LimitExceeded {
            error.is_definite_in_user_code(scope)
        } else if self.budget.is_exhausted() {
            // Every later step fails too, and only the first error locates the expensive code.
            !self.has_reported_exhaustion.replace(true)
        } else {
            true
        };
        if should_report {
            self.report_diagnostic(EvalDiagnostic {
                kind: error.0.kind,
                span: error.0.span,
                message: error.format_message(),
                operands: error.0.operands.clone(),
                module: scope.module,
            });
        }
        error.to_unknown()
    }

    /// Reports that the step limit is exceeded, in case the caller that exceeded it ignored the error.
    pub(super) fn report_budget_exhaustion(&self) {
        if let Err(error) = self.budget.consume_steps(0, Span::DUMMY) {
            self.report_error_as_unknown(error, &EvalScope::new(Self::ROOT));
        }
    }

    /// Returns an unknown for the syntax `error`. Records a diagnostic, unless the module of `scope` is Terraform 0.11
    /// code and `error` is a repeated argument, which that version allows.
    pub(super) fn report_syntax_error_as_unknown(&self, error: &SyntaxError, scope: &EvalScope) -> Value {
        if !error.is_redefined_argument || !self.is_legacy_module(scope.module) {
            self.report_diagnostic(EvalDiagnostic::from_syntax_error(error, scope.module));
        }
        let description = eco_format!("the code has a syntax error: {}", error.message);
        make_unique_unknown(UnknownKind::CodeError, description, error.span)
    }
}

/// Returns the message for `value`, which cannot be converted to `expected_type`.
pub(super) fn format_type_mismatch(expected_type: &Type, value: &Value) -> Str {
    eco_format!("{expected_type} is required, but the value is {}", value.format_description())
}

/// Returns the message for reading `key`, which `mapping` does not have.
///
/// If `mapping` has a key similar to `key`, the typo can be in either key. So the message names both keys, and does not
/// say "did you mean".
fn format_missing_key(mapping: &Mapping, key: &str, syntax: AccessSyntax) -> Str {
    let is_object = mapping.kind == MappingKind::Object;
    let summary = match syntax {
        AccessSyntax::Index => "invalid index",
        AccessSyntax::Attribute if is_object => "unsupported attribute",
        AccessSyntax::Attribute => "missing map element",
    };
    let has_sensitive_key = mapping.entries().iter().any(|entry| entry.key_origin.has_any_mark(Marks::SENSITIVE));
    let printable_keys: Vec<&str> =
        if has_sensitive_key { Vec::new() } else { mapping.entries().iter().map(|entry| entry.key.as_str()).collect() };
    if let Some(similar_key) = find_closest_match(key, printable_keys.iter().copied()) {
        let type_name = if is_object { "object" } else { "map" };
        return eco_format!("{summary}: this {type_name} has the key `{similar_key}`, but the code reads `{key}`");
    }
    let detail = if is_object {
        "this object does not have an attribute named"
    } else {
        "this map does not have an element with the key"
    };
    if (1..=MAX_LISTED_KEY_COUNT).contains(&printable_keys.len()) {
        eco_format!("{summary}: {detail} `{key}`; it has only `{}`", printable_keys.join("`, `"))
    } else {
        eco_format!("{summary}: {detail} `{key}`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::MappingEntry;

    fn build_object(keys: &[&str], marks: Marks) -> Mapping {
        let value = Value::new(true, Origin::from_span(Span::DUMMY).with_marks_added(marks));
        Mapping::new_object(keys.iter().map(|key| MappingEntry::new(*key, value.clone())).collect())
    }

    #[test]
    fn missing_key_message_names_similar_key_without_suggesting_it() {
        let object = build_object(&["max_cuont", "name"], Marks::empty());
        assert_eq!(
            format_missing_key(&object, "max_count", AccessSyntax::Attribute),
            "unsupported attribute: this object has the key `max_cuont`, but the code reads `max_count`"
        );
    }

    #[test]
    fn missing_key_message_lists_keys_of_small_object() {
        let object = build_object(&["dev", "prod"], Marks::empty());
        assert_eq!(
            format_missing_key(&object, "staging", AccessSyntax::Index),
            "invalid index: this object does not have an attribute named `staging`; it has only `dev`, `prod`"
        );
    }

    #[test]
    fn missing_key_message_omits_sensitive_keys() {
        let object = build_object(&["max_cuont"], Marks::SENSITIVE);
        assert_eq!(
            format_missing_key(&object, "max_count", AccessSyntax::Attribute),
            "unsupported attribute: this object does not have an attribute named `max_count`"
        );
    }
}
