//! Replaces template placeholders with unknowns. A placeholder, such as `{{ region }}`, is text that another tool
//! substitutes before Terraform runs.
//!
//! A multi-line string is a script or a document, and stays known. The placeholders in its scalars are replaced when a
//! function such as `yamldecode` decodes it.

use std::ops::Range;

use ecow::eco_format;

use super::{EvalScope, Evaluator};
use crate::source::Span;
use crate::syntax::{ParsedFile, TemplatePart, is_environment_variable_name};
use crate::value::{
    Marks, ModuleId, Origin, Unknown, UnknownKind, UnknownReason, Value, find_sample_placeholders,
    find_template_placeholders, is_underscore_placeholder, iter_angle_placeholders,
};
use crate::workspace::{BlockKind, is_sample_path};

impl<'w> Evaluator<'w> {
    /// Returns `true` if the root module is a sample that users copy and fill in.
    pub(crate) fn is_sample_root(&self) -> bool {
        self.is_sample_root
    }

    /// Returns `value` with an unknown in place of each template placeholder, if it is a single-line string.
    pub(super) fn replace_template_placeholders_with_unknowns(&self, value: Value) -> Value {
        let Some(text) = value.as_str() else { return value };
        // The evaluator for `.poolint.hcl` has no module files, and the config has no placeholders.
        if !value.origin.span.is_user_code() || text.contains('\n') || self.get_root_module().files.is_empty() {
            return value;
        }
        let placeholder_ranges = self.find_placeholder_ranges(text, value.origin.span);
        if placeholder_ranges.is_empty() {
            value
        } else {
            self.replace_ranges_with_unknowns(&value, placeholder_ranges)
        }
    }

    /// Returns the byte ranges of the placeholders in `text`, which is written at `span`. Some forms are placeholders
    /// only in a var file, a root variable or a sample.
    fn find_placeholder_ranges(&self, text: &str, span: Span) -> Vec<Range<usize>> {
        let placeholder_ranges = find_template_placeholders(text);
        if !placeholder_ranges.is_empty() {
            return placeholder_ranges;
        }
        let var_file = self.find_var_file(span);
        if var_file.is_some() && is_underscore_placeholder(text) {
            return std::iter::once(0..text.len()).collect();
        }
        if text.contains('<') && self.is_in_root_variable(span) {
            // Like an empty default, a default such as `<your project>` is meant to be overridden.
            let placeholder_ranges: Vec<_> = iter_angle_placeholders(text).collect();
            if !placeholder_ranges.is_empty() {
                return placeholder_ranges;
            }
        }
        // This prefilter rejects most strings: every sample placeholder contains one of these bytes.
        let may_have_placeholder = (self.is_sample_root || var_file.is_some())
            && text.bytes().any(|byte| matches!(byte, b'<' | b'.' | b'A'..=b'Z'));
        if may_have_placeholder {
            let placeholder_ranges = find_sample_placeholders(text);
            if !placeholder_ranges.is_empty()
                && (self.is_sample_root || var_file.is_some_and(|file| self.is_sample_var_file(file)))
            {
                return placeholder_ranges;
            }
        }
        Vec::new()
    }

    /// Replaces the placeholders in `value` with unknowns. `value` is the result of a string template, and can be
    /// partly unknown.
    pub(super) fn replace_placeholders_in_template_result(&self, value: Value) -> Value {
        let Some(unknown) = value.as_unknown() else { return self.replace_template_placeholders_with_unknowns(value) };
        let iter_known_segments = || unknown.segments.iter().filter_map(Value::as_str);
        let may_have_placeholder = iter_known_segments().any(|text| text.contains(['{', '<']));
        if !may_have_placeholder || iter_known_segments().any(|text| text.contains('\n')) {
            return value;
        }
        let segments: Vec<_> = unknown
            .segments
            .iter()
            .map(|segment| self.replace_template_placeholders_with_unknowns(segment.clone()))
            .collect();
        Value::new(Unknown::from_concatenation(&segments), value.origin)
    }

    /// Returns the string `value` with an unknown in place of each of the ordered byte `ranges`.
    pub(super) fn replace_ranges_with_unknowns(&self, value: &Value, ranges: Vec<Range<usize>>) -> Value {
        let span = value.origin.span;
        // No template engine processes text from the command line.
        if !self.is_in_user_file(span) {
            return value.clone();
        }
        let segments = value.split_at_placeholders(ranges, &self.make_placeholder_reason(span));
        let mut origin = value.origin.clone();
        // `VERBATIM` means that the string equals the source text of its span, which no longer holds.
        origin.marks.remove(Marks::VERBATIM);
        Value::new(Unknown::from_concatenation(&segments), origin)
    }

    /// Returns an unknown if `part` of the template `parts` is an envsubst variable, as in `"aks-${ENV}"`.
    ///
    /// Returns `None` if the template contains whitespace or is read by `templatefile`. There, `${ENV}` is probably a
    /// shell variable that should be escaped as `$${ENV}`, so it must be reported as an error.
    pub(super) fn find_envsubst_placeholder(
        &self,
        part: &TemplatePart,
        parts: &[TemplatePart],
        scope: &EvalScope,
    ) -> Option<Value> {
        let TemplatePart::Interpolation(expr) = part else { return None };
        let name = expr.as_name().filter(|name| is_environment_variable_name(name.as_bytes()))?;
        let has_whitespace =
            |part: &TemplatePart| matches!(part, TemplatePart::Literal(text) if text.contains(char::is_whitespace));
        if scope.find_binding(name).is_some() || parts.iter().any(has_whitespace) {
            return None;
        }
        if self.find_var_file(expr.span).is_none() && !self.is_in_module_file(scope.module, expr.span) {
            return None;
        }
        let reason = self.make_placeholder_reason(expr.span);
        Some(Value::from_placeholder(eco_format!("${{{name}}}"), reason, Origin::from_span(expr.span)))
    }

    /// Returns `true` if `span` is in one of the user's files, as opposed to the command line or an external module.
    pub(super) fn is_in_user_file(&self, span: Span) -> bool {
        span.is_user_code() && self.workspace().sources.get(span.file).path.is_absolute()
    }

    /// Returns `true` if `span` is in one of the Terraform files of the module instance `module_id`.
    pub(super) fn is_in_module_file(&self, module_id: ModuleId, span: Span) -> bool {
        self.get_module(module_id).module.files.iter().any(|file| file.source.id == span.file)
    }

    /// Returns the var file of the environment that contains `span`.
    fn find_var_file(&self, span: Span) -> Option<&'w ParsedFile> {
        let file = self.environment?.iter_var_files().find(|file| file.source.id == span.file)?;
        Some(file)
    }

    fn is_in_root_variable(&self, span: Span) -> bool {
        self.get_root_module().iter_blocks(BlockKind::Variable).any(|variable| variable.span.contains(span))
    }

    /// Returns `true` if `file` is a sample, or a var file of a sample root module.
    pub(super) fn is_sample_var_file(&self, file: &ParsedFile) -> bool {
        self.is_sample_root || is_sample_path(&self.format_root_relative_path(&file.source.path))
    }

    /// Returns the unknown reason for the placeholder at `span`. It names the variable or the file, and never the
    /// placeholder, which may be part of a sensitive value.
    fn make_placeholder_reason(&self, span: Span) -> UnknownReason {
        if let Some(file) = self.find_var_file(span)
            && let Some(assignment) = file.body.attributes.iter().find(|attribute| attribute.value_span.contains(span))
        {
            return UnknownReason::new(UnknownKind::VarFilePlaceholder, eco_format!("var.{}", assignment.name));
        }
        let path = self.format_root_relative_path(&self.workspace().sources.get(span.file).path);
        UnknownReason::new(UnknownKind::TemplatePlaceholder, path)
    }
}
