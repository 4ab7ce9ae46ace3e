//! Evaluates string templates. The text around an unknown interpolation stays known.

use super::branches::BranchStrategy;
use super::limits::MAX_VALUE_NODE_COUNT;
use super::loops::bind_loop_variables;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::{ForHeader, TemplatePart};
use crate::value::{Origin, Type, Unknown, Value, ValueKind};

impl Evaluator<'_> {
    /// Returns the value of the template at `span`, which consists of `parts`.
    pub(super) fn evaluate_template(&self, parts: &[TemplatePart], span: Span, scope: &EvalScope) -> EvalResult {
        match parts {
            [part] if let Some(placeholder) = self.find_envsubst_placeholder(part, parts, scope) => Ok(placeholder),
            // A template that is a single interpolation does not convert its value to a string.
            [TemplatePart::Interpolation(expr)] => self.evaluate_expr(expr, scope),
            _ => Ok(self.replace_placeholders_in_template_result(self.render_parts(parts, span, scope)?)),
        }
    }

    fn render_parts(&self, parts: &[TemplatePart], span: Span, scope: &EvalScope) -> EvalResult {
        let segments = parts.iter().map(|part| match self.find_envsubst_placeholder(part, parts, scope) {
            Some(placeholder) => Ok(placeholder),
            None => self.render_part(part, span, scope),
        });
        self.concatenate_strings(&segments.collect::<EvalResult<Vec<_>>>()?, span)
    }

    fn render_part(&self, part: &TemplatePart, span: Span, scope: &EvalScope) -> EvalResult {
        match part {
            TemplatePart::Literal(text) => Ok(Value::new(ValueKind::String(text.clone()), Origin::from_span(span))),
            TemplatePart::Interpolation(expr) => {
                let value = self.evaluate_as(expr, &Type::String, scope)?;
                if !value.is_never_null() {
                    self.record_possible_failure(&value);
                }
                Ok(value)
            }
            TemplatePart::If(condition, if_true, if_false) => {
                let condition = self.evaluate_as(condition, &Type::Bool, scope)?;
                if let Some(is_true) = condition.as_bool() {
                    return self.render_parts(if is_true { if_true } else { if_false }, span, scope);
                }
                let if_true =
                    self.record_catchable_error_as_possible_failure(self.render_parts(if_true, span, scope))?;
                let if_false =
                    self.record_catchable_error_as_possible_failure(self.render_parts(if_false, span, scope))?;
                Ok(condition.select_branch(&if_true, &if_false, &Origin::from_span(span)))
            }
            TemplatePart::For(header, body) => self.render_for_directive(header, body, span, scope),
        }
    }

    fn render_for_directive(
        &self,
        header: &ForHeader,
        body: &[TemplatePart],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let collection = self.evaluate_expr(&header.collection, scope)?;
        self.map_branches(&[collection], span, BranchStrategy::AllCombinations, &|operands| {
            let members = self.collect_members(&operands[0], header.collection.span)?;
            if let Some(reason) = members.unknown_remainder {
                return Ok(self.make_unknown_value_that_may_fail(
                    Unknown::new_unique(reason),
                    Origin::from_inputs(span, operands),
                ));
            }
            let segments = members
                .known
                .into_iter()
                .map(|(key, value)| self.render_parts(body, span, &bind_loop_variables(header, key, value, scope)));
            self.concatenate_strings(&segments.collect::<EvalResult<Vec<_>>>()?, span)
        })
    }

    /// Returns the concatenation at `span` of the strings `segments`, which can be unknown. The origin of the result
    /// records the byte range of each segment.
    pub(super) fn concatenate_strings(&self, segments: &[Value], span: Span) -> EvalResult {
        let node_count: u64 = segments.iter().map(|segment| u64::from(segment.get_node_count())).sum();
        if node_count > u64::from(MAX_VALUE_NODE_COUNT) {
            return Err(EvalError::new_value_too_large(span));
        }
        self.budget.consume_steps(node_count as usize, span)?;
        self.map_branches(segments, span, BranchStrategy::SingleConditionOnly, &|segments| {
            let mut text = Str::new();
            let segment_ranges = segments.iter().map(|segment| {
                let start = text.len() as u32;
                text.push_str(segment.as_str().map_or("", Str::as_str));
                (segment, start..text.len() as u32)
            });
            // The literal parts of the template are not inputs of the result.
            let is_literal = |segment: &Value| segment.origin.span == span && segment.origin.marks.is_empty();
            let origin =
                Origin::from_template_segments(span, segment_ranges.filter(|(segment, _)| !is_literal(segment)));
            Ok(if segments.iter().all(Value::is_known) {
                Value::new(text, origin)
            } else {
                Value::new(Unknown::from_concatenation(segments), origin)
            })
        })
    }
}
