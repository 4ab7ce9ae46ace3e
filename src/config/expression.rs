//! Parses and evaluates policy expressions over `pool`.
//!
//! An expression is validated when the config is loaded, so that a typo is an error rather than an unknown value.

use std::sync::Arc;

use super::PoolField;
use super::parse::{ConfigError, ConfigResult};
use crate::eval::{self, EvalResult, Evaluator};
use crate::source::{SourceFile, Span, Str};
use crate::suggest::format_suggestion;
use crate::syntax::{BinaryOp, Expr, ExprKind, ForHeader, SpanMapping, TemplatePart, TraversalStep, parse_expression};
use crate::value::{
    Mapping, MappingEntry, MappingKind, Origin, Sequence, SequenceKind, SymbolId, Type, Unknown, UnknownKind,
    UnknownReason, Value, ValueKind,
};

const POOL_VARIABLE: &str = "pool";

/// The expression of a `when`, `assert` or `message` attribute.
pub struct PolicyExpression {
    pub(super) expr: Expr,
    /// The fields of `pool` that the expression references, sorted by name.
    pub fields: Vec<&'static PoolField>,
    /// The source text, with whitespace collapsed to single spaces.
    pub text: Str,
}

impl PolicyExpression {
    /// Parses the expression at `span` in `file`, and checks its references and that it has `expected_type`.
    pub(super) fn parse(
        file: &Arc<SourceFile>,
        span: Span,
        expected_type: &Type,
        evaluator: &Evaluator,
    ) -> ConfigResult<Self> {
        let expr = parse_expression(&file.bytes[span.to_range()], SpanMapping::Verbatim(span));
        let text = collapse_whitespace(&file.get_text(span.to_range()));
        let expression = Self { fields: validate_references(&expr, true)?, expr, text };
        expression.check_type(expected_type, evaluator)?;
        Ok(expression)
    }

    /// Returns the source span of the expression.
    pub fn get_span(&self) -> Span {
        self.expr.span
    }

    /// Evaluates the expression, given the `values` of `self.fields` in the same order.
    pub(super) fn evaluate_with_fields(&self, values: &[Value], evaluator: &Evaluator) -> EvalResult {
        let entries = self.fields.iter().zip(values).map(|(field, value)| MappingEntry::new(field.name, value.clone()));
        let pool = Value::new(Mapping::new_object(entries.collect()), Origin::new_implicit_default());
        // `without_visible_names` hides every name, so the expression can reference only `pool`.
        evaluator.evaluate_expr(
            &self.expr,
            &eval::EvalScope::new(Evaluator::ROOT).without_visible_names().with_binding(POOL_VARIABLE, pool),
        )
    }

    /// Evaluates the expression with every field unknown. An error in that case would occur for every node pool.
    fn check_type(&self, expected_type: &Type, evaluator: &Evaluator) -> ConfigResult<()> {
        let field_values: Vec<_> = self.fields.iter().copied().map(build_unknown_field_value).collect();
        let value = self.evaluate_with_fields(&field_values, evaluator)?;
        for branch in value.collect_branches() {
            let actual_type = branch.get_type();
            let is_convertible = actual_type == *expected_type
                || actual_type == Type::Any
                || (*expected_type == Type::String && actual_type.is_primitive());
            if branch.is_null() || !is_convertible {
                let message = format!("expected {expected_type}, found {}", branch.format_description());
                return Err(ConfigError::new(self.get_span(), message));
            }
        }
        Ok(())
    }
}

fn build_unknown_field_value(field: &PoolField) -> Value {
    let reason = UnknownReason::new(UnknownKind::NotModeled, field.name);
    let kind: ValueKind = match field.get_type() {
        Type::List(_) => Sequence::new(SequenceKind::Tuple, Vec::new(), Some(reason)).into(),
        Type::Map(_) => Mapping::new(MappingKind::Object, Vec::new(), Some(reason)).into(),
        ty => Unknown::new(reason, SymbolId::new_unique(), ty).into(),
    };
    Value::new(kind, Origin::new_implicit_default())
}

/// Returns `text` trimmed, with each run of whitespace replaced by one space.
pub(super) fn collapse_whitespace(text: &str) -> Str {
    text.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// Returns the fields of `pool` that `expr` references. Fails on an undefined variable, field or function, even in a
/// branch that is never evaluated. `pool` is defined only if `is_pool_in_scope`.
pub(super) fn validate_references(expr: &Expr, is_pool_in_scope: bool) -> ConfigResult<Vec<&'static PoolField>> {
    let mut subexpressions = Vec::new();
    expr.visit_expressions(&mut |subexpression| subexpressions.push(subexpression));
    let bound_names: Vec<&str> = subexpressions.iter().copied().flat_map(collect_bound_names).collect();
    let mut fields = Vec::new();
    for subexpression in subexpressions {
        let message = match &subexpression.kind {
            ExprKind::Invalid(error) => return Err(error.as_ref().into()),
            ExprKind::Reference(name, _) if bound_names.contains(&name.as_str()) => continue,
            ExprKind::Reference(name, _) if !is_pool_in_scope => {
                format!("undefined variable `{name}`; if this is a string, put it in quotes")
            }
            ExprKind::Reference(name, _) if name == POOL_VARIABLE => {
                fields.push(resolve_pool_field(subexpression)?);
                continue;
            }
            ExprKind::Reference(name, _) => {
                let suggestion = format_suggestion(name, [POOL_VARIABLE]);
                format!("undefined variable `{name}`: only `pool` is in scope{suggestion}")
            }
            ExprKind::Call { name, .. } if !eval::iter_function_names().any(|function_name| function_name == name) => {
                format!("unknown function `{name}`{}", format_suggestion(name, eval::iter_function_names()))
            }
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::NotEq, operands) => {
                let [left, right] = operands.as_ref();
                match check_impossible_comparison(left, right).or_else(|| check_impossible_comparison(right, left)) {
                    Some(message) => message,
                    None => continue,
                }
            }
            _ => continue,
        };
        return Err(ConfigError::new(subexpression.span, message));
    }
    fields.sort_by_key(|field| field.name);
    fields.dedup_by_key(|field| field.name);
    Ok(fields)
}

/// Returns the field that `reference`, a reference to `pool`, selects.
fn resolve_pool_field(reference: &Expr) -> ConfigResult<&'static PoolField> {
    let Some(name) = get_pool_field_name(reference) else {
        return Err(ConfigError::new(reference.span, "expected a field of `pool`, such as `pool.name`"));
    };
    PoolField::from_name(name).ok_or_else(|| {
        let suggestion = format_suggestion(name, PoolField::iter_all().map(|field| field.name));
        ConfigError::new(reference.span, format!("`pool` has no field `{name}`{suggestion}"))
    })
}

/// Returns `name` if `expr` starts with `pool.name` or `pool["name"]`.
pub(super) fn get_pool_field_name(expr: &Expr) -> Option<&Str> {
    let ExprKind::Reference(variable_name, steps) = &expr.kind else { return None };
    if variable_name != POOL_VARIABLE {
        return None;
    }
    match steps.first()? {
        TraversalStep::Attribute(name) => Some(name),
        TraversalStep::Index(index) => index.as_str(),
        _ => None,
    }
}

/// Returns an error message if `reference` is a field of `pool` that can never equal `literal`. `==` does not convert
/// types, so such a comparison would silently always be false.
fn check_impossible_comparison(reference: &Expr, literal: &Expr) -> Option<String> {
    if !matches!(&reference.kind, ExprKind::Reference(_, steps) if steps.len() == 1) {
        return None;
    }
    let field = PoolField::from_name(get_pool_field_name(reference)?)?;
    let literal_type = match &literal.kind {
        ExprKind::Bool(_) => Type::Bool,
        ExprKind::Number(_) => Type::Number,
        ExprKind::String(_) => Type::String,
        _ => return None,
    };
    if literal_type != field.get_type() {
        return Some(format!("`pool.{}` is {}, and never equals {literal_type}", field.name, field.get_type()));
    }
    let enum_values = field.get_enum_values()?;
    let text = literal.as_str()?;
    if enum_values.contains(&text.as_str()) {
        return None;
    }
    Some(format!("`pool.{}` is `{}`, never `{text}`", field.name, enum_values.join("` or `")))
}

/// Returns the variables that `expr` binds, if it is a `for` expression or a template with `for` directives.
fn collect_bound_names(expr: &Expr) -> Vec<&str> {
    let mut headers = Vec::new();
    match &expr.kind {
        ExprKind::For(for_expr) => headers.push(&for_expr.header),
        ExprKind::Template(parts) => collect_for_headers(parts, &mut headers),
        _ => {}
    }
    headers
        .into_iter()
        .flat_map(|header| header.key_variable.iter().chain([&header.value_variable]))
        .map(Str::as_str)
        .collect()
}

/// Appends the header of each `for` directive in `parts`, at any depth, to `headers`.
fn collect_for_headers<'e>(parts: &'e [TemplatePart], headers: &mut Vec<&'e ForHeader>) {
    for part in parts {
        match part {
            TemplatePart::For(header, body) => {
                headers.push(header);
                collect_for_headers(body, headers);
            }
            TemplatePart::If(_, if_true, if_false) => {
                collect_for_headers(if_true, headers);
                collect_for_headers(if_false, headers);
            }
            TemplatePart::Literal(_) | TemplatePart::Interpolation(_) => {}
        }
    }
}
