//! `templatefile` and `templatestring`. A template can refer only to the variables in the second argument.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`.

use std::sync::Arc;

use ecow::eco_format;

use super::call_context::CallContext;
use super::files::call_file;
use super::signature::{CallResult, Function, Parameter, STRING, SignatureType};
use crate::eval::{BlockInstance, EvalError, Evaluator};
use crate::source::Str;
use crate::syntax::{ExprKind, SpanMapping, parse_template};
use crate::value::{Marks, ReferenceKind, Value};

const TEMPLATE_VARIABLES: Parameter = SignatureType::Mapping.require_known_shape();
/// The number of bytes of a template that are parsed in one evaluation step.
const PARSED_BYTES_PER_STEP: usize = 4;

/// The signatures of the template functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("templatefile", &[STRING, TEMPLATE_VARIABLES], SignatureType::Any, |call| {
        render_template(call, &call_file(call)?)
    }),
    Function::new("templatestring", &[STRING, TEMPLATE_VARIABLES], SignatureType::Any, |call| {
        render_template(call, &call.arguments[0])
    })
    .with_literal_template_placeholders_in_argument(0),
];

/// Renders `template` with the variables in the second argument of `call`. An unknown `template` is returned unchanged.
fn render_template(call: &CallContext, template: &Value) -> CallResult {
    let (Some(text), Some(variables)) = (template.as_str(), call.arguments[1].as_mapping()) else {
        return Ok(template.clone());
    };
    if let Some(entry) = variables.entries().iter().find(|entry| !is_valid_variable_name(&entry.key)) {
        return Err(eco_format!("invalid template variable name `{}`", entry.key).into());
    }
    call.check_size_and_consume_steps(text.len() / PARSED_BYTES_PER_STEP)?;
    // Every interpolation and directive contains a brace.
    if !text.contains('{') {
        return Ok(template.clone());
    }
    let span = template.origin.span;
    // `VERBATIM` means that `text` equals the source bytes at `span`, so each offset in `text` has a source location.
    let expr = if template.origin.has_any_mark(Marks::VERBATIM) {
        call.evaluator.workspace().get_or_parse_template(text, span)
    } else {
        Arc::new(parse_template(text, SpanMapping::Fixed(span)))
    };
    match &expr.kind {
        ExprKind::Invalid(error) if error.exceeds_limit => {
            return Err(EvalError::new_value_too_large(error.span).into());
        }
        ExprKind::Invalid(error) => {
            return Err(eco_format!("the template has a syntax error: {}", error.message).into());
        }
        ExprKind::String(literal) if literal == text => return Ok(template.clone()),
        _ => {}
    }
    let mut scope = call.scope.without_visible_names();
    for entry in variables.entries() {
        scope =
            scope.with_binding(entry.key.clone(), entry.value.with_enclosing_value_origin(&call.arguments[1].origin));
    }
    let marks = template.origin.marks & Marks::PROPAGATING;
    let result = call.evaluator.evaluate_expr(&expr, &scope).map_err(|error| error.with_marks(marks))?;
    Ok(result
        .with_marks_added(marks)
        .map_origin(&|origin| origin.with_reference(call.origin.span, ReferenceKind::Argument)))
}

/// Returns `true` if `name` can be an HCL identifier. Any non-ASCII character is accepted after the first.
fn is_valid_variable_name(name: &str) -> bool {
    name.starts_with(|character: char| character.is_alphabetic() || character == '_')
        && name
            .chars()
            .all(|character| !character.is_ascii() || character.is_alphanumeric() || "_-".contains(character))
}

impl<'w> Evaluator<'w> {
    /// Returns the unrendered template, if the argument `argument_name` of `block` is a call of `templatefile`.
    pub(crate) fn read_template_source(&self, block: &BlockInstance<'w>, argument_name: &str) -> Option<Str> {
        let expr = block.find_attribute(argument_name)?.value();
        let ExprKind::Call { name, arguments, .. } = &expr.kind else { return None };
        if name != "templatefile" {
            return None;
        }
        let path = self.evaluate_expr(arguments.first()?, &block.scope).ok()?;
        self.call_by_name("file", &[path], expr.span, &block.scope).ok()?.as_str().cloned()
    }
}
