//! Passes the inputs of a Terragrunt unit to root variables, with the conversions that `TF_VAR_` text undergoes.

use super::{EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{SpanMapping, parse_expression};
use crate::value::{
    EvalDiagnostic, EvalDiagnosticKind, Marks, Origin, ReferenceKind, SymbolId, Type, Unknown, UnknownKind, Value,
    ValueKind, convert_to_declared_type,
};

/// The maximum number of origins that are searched for the expressions whose errors made one input unknown.
const MAX_VISITED_ORIGIN_COUNT: usize = 4096;

/// How a variable interprets the text of `--var` or `TF_VAR_`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RawValueMode {
    /// It receives the text. This applies to a primitive type, and if there is no type.
    Literal,
    /// It parses the text as an expression.
    Parsed,
    /// The type is not known, as in a module stub. Text stays text, and any other value is unchanged.
    Unchanged,
}

impl Evaluator<'_> {
    /// Returns the value that `inputs`, a Terragrunt object or an unknown, gives the variable `name` under `mode`.
    pub(super) fn evaluate_unit_input(&self, inputs: &Value, name: &str, mode: RawValueMode) -> Option<Value> {
        let mapping = inputs.as_mapping();
        let Some(entry) = mapping.and_then(|mapping| mapping.get_entry(name)) else {
            let reason = match mapping {
                Some(mapping) => mapping.unknown_remainder.clone()?,
                None => inputs.find_unknown_reason()?,
            };
            let value = Value::new(Unknown::new(reason, SymbolId::new_unique(), Type::Any), inputs.origin.clone());
            self.report_input_errors(&value);
            return Some(value);
        };
        self.report_input_errors(&entry.value);
        let mut value = self.convert_unit_input(entry.value.with_enclosing_value_origin(&inputs.origin), mode);
        // If the root module is a sample that users copy and fill in, an empty input is a placeholder. It is marked
        // like a variable's `default = ""`, because the real value may differ.
        if self.is_sample_root && value.as_str().is_some_and(|text| text.is_empty()) {
            value = value.with_marks_added(Marks::EMPTY_DEFAULT);
        }
        Some(value.map_origin(&|origin| origin.with_reference(entry.key_origin.span, ReferenceKind::Argument)))
    }

    /// Terragrunt writes a string as it is and any other `value` as JSON, and the variable reads that under `mode`.
    fn convert_unit_input(&self, value: Value, mode: RawValueMode) -> Value {
        match (&value.kind, mode) {
            (ValueKind::Conditional(conditional), _) => {
                let [if_true, if_false] = [&conditional.if_true, &conditional.if_false]
                    .map(|branch| self.convert_unit_input(branch.clone(), mode));
                Value::new_conditional(&conditional.condition, &if_true, &if_false, value.origin.clone())
            }
            (ValueKind::Sequence(_) | ValueKind::Mapping(_), RawValueMode::Literal) => {
                let origin = Origin::from_inputs(value.origin.span, [&value]);
                match value.to_json() {
                    Some(text) => Value::new(text, origin),
                    None => Value::new(Unknown::from_operation("jsonencode", &[value], Type::String), origin),
                }
            }
            (ValueKind::Bool(_) | ValueKind::Number(_), RawValueMode::Literal) => {
                convert_to_declared_type(&value, &Type::String, value.origin.span).unwrap_or(value)
            }
            (ValueKind::String(text), RawValueMode::Parsed) => {
                self.parse_input_text(text, &value.origin).unwrap_or(value)
            }
            (ValueKind::Unknown(unknown), RawValueMode::Parsed) if unknown.ty == Type::String => {
                match &unknown.encoder_name_and_argument {
                    Some(("jsonencode", encoded_value)) => encoded_value.clone(),
                    _ => Value::new(Unknown::new_unique(unknown.reason.clone()), value.origin.clone()),
                }
            }
            _ => value,
        }
    }

    /// Returns the value of `text`, a string with `origin`, if it is a constant expression.
    fn parse_input_text(&self, text: &str, origin: &Origin) -> Option<Value> {
        let is_verbatim = origin.has_any_mark(Marks::VERBATIM);
        let span_mapping =
            if is_verbatim { SpanMapping::Verbatim(origin.span) } else { SpanMapping::Fixed(origin.span) };
        let expr = parse_expression(text.as_bytes(), span_mapping);
        let (result, _) = self.try_evaluate(&expr, &EvalScope::new(Self::ROOT).without_visible_names());
        let value = result.ok().filter(Value::is_known)?;
        Some(value.with_marks_added(origin.marks & Marks::PROPAGATING).with_enclosing_value_origin(origin))
    }

    /// Reports the diagnostics of the unit's Terragrunt files that concern `input`. The others affect no variable.
    fn report_input_errors(&self, input: &Value) {
        let Some(unit) = &self.get_root_module().terragrunt_unit else { return };
        if unit.config.diagnostics.is_empty() {
            return;
        }
        let error_spans = collect_error_spans(input);
        for diagnostic in &unit.config.diagnostics {
            let is_relevant = match diagnostic.kind {
                EvalDiagnosticKind::DuplicateKey => {
                    input.as_unknown().is_none() && input.origin.span.contains(diagnostic.span)
                }
                _ => error_spans.contains(&diagnostic.span),
            };
            if is_relevant {
                self.report_diagnostic(EvalDiagnostic { module: Self::ROOT, ..diagnostic.clone() });
            }
        }
    }
}

/// Returns the spans of the expressions that the unknowns of kind `CodeError` in `value` are computed from.
fn collect_error_spans(value: &Value) -> Vec<Span> {
    let mut pending_values = vec![value];
    let mut pending_origins = Vec::new();
    while let Some(value) = pending_values.pop() {
        if value.find_unknown_reason().is_some_and(|reason| reason.kind == UnknownKind::CodeError) {
            pending_origins.push(&value.origin);
        }
        match &value.kind {
            _ if value.is_known() => {}
            ValueKind::Sequence(sequence) => pending_values.extend(&sequence.items),
            ValueKind::Mapping(mapping) => pending_values.extend(mapping.entries().iter().map(|entry| &entry.value)),
            ValueKind::Conditional(conditional) => pending_values.extend([&conditional.if_true, &conditional.if_false]),
            _ => {}
        }
    }
    let mut spans = Vec::new();
    while let Some(origin) = pending_origins.pop()
        && spans.len() < MAX_VISITED_ORIGIN_COUNT
    {
        spans.push(origin.span);
        pending_origins.extend(origin.iter_inputs());
    }
    spans
}
