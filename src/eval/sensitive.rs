//! Locates the source text of sensitive values and removes it from diagnostics, so that no report prints it.

use ecow::eco_format;
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::functions::strip_core_namespace;
use super::unit_inputs::RawValueMode;
use super::variables::is_sensitive;
use super::{Evaluator, ModuleInstance, make_unique_unknown};
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind, ParsedFile};
use crate::value::{EvalDiagnosticKind, UnknownKind, Value, ValueKind};
use crate::workspace::{BlockKind, Module};

const REDACTED_DUPLICATE_KEY_MESSAGE: &str =
    "duplicate object key in a sensitive value: the earlier value is silently ignored";

/// Returns `false` if `text` cannot mark a value as sensitive. This prefilter avoids parsing most blocks.
fn has_sensitive_keyword(text: &[u8]) -> bool {
    memmem::find(text, b"sensitive").is_some() || memmem::find(text, b"ephemeral").is_some()
}

fn may_mark_values_sensitive(module: &Module) -> bool {
    module.files.iter().any(|file| has_sensitive_keyword(&file.source.bytes))
}

/// Adds to `spans` the spans of the literals that `value` is computed from.
fn collect_literal_spans(value: &Value, spans: &mut FxHashSet<Span>) {
    for branch in value.collect_branches() {
        match &branch.kind {
            ValueKind::Sequence(sequence) => {
                for item in &sequence.items {
                    collect_literal_spans(item, spans);
                }
            }
            ValueKind::Mapping(mapping) => {
                for entry in mapping.entries() {
                    collect_literal_spans(&entry.value, spans);
                }
            }
            ValueKind::Unknown(unknown) => {
                for segment in &unknown.segments {
                    collect_literal_spans(segment, spans);
                }
            }
            _ => {}
        }
        if branch.is_known() {
            spans.extend(branch.origin.collect_leaf_origins().into_iter().map(|origin| origin.span));
            spans.insert(branch.origin.span);
        }
    }
}

/// Adds to `arguments` the arguments of each `sensitive()` call in `file`, except in variables and outputs.
fn collect_sensitive_call_arguments<'f>(file: &'f ParsedFile, arguments: &mut Vec<&'f Expr>) {
    let may_have_call = |span: Span| has_sensitive_keyword(file.source.bytes.get(span.to_range()).unwrap_or_default());
    let mut collect_arguments = |expr: &'f Expr| {
        if let ExprKind::Call { name, arguments: call_arguments, .. } = &expr.kind
            && strip_core_namespace(name) == "sensitive"
        {
            arguments.extend(call_arguments);
        }
    };
    for block in &file.body.blocks {
        if !matches!(block.kind.as_str(), "variable" | "output") && may_have_call(block.span) {
            block.visit_expressions(&mut collect_arguments);
        }
    }
    // Only a Terragrunt file has top-level attributes.
    for attribute in file.body.attributes.iter().filter(|attribute| may_have_call(attribute.value_span)) {
        attribute.value().visit_expressions(&mut collect_arguments);
    }
}

/// Returns `true` if the value of `attribute` is a reference such as `var.token`, whose text reveals nothing.
fn is_reference(attribute: &Attribute) -> bool {
    matches!(&attribute.value().kind, ExprKind::Reference(_, steps) if !steps.is_empty())
}

impl<'w> Evaluator<'w> {
    /// Returns the spans of the text that flows into a sensitive variable, a sensitive output or `sensitive()`, in the
    /// root module and all child modules.
    pub(crate) fn collect_sensitive_spans(&self) -> Vec<Span> {
        let unit = self.get_root_module().terragrunt_unit.iter();
        let mut spans: FxHashSet<_> = unit.flat_map(|unit| &unit.config.sensitive_spans).copied().collect();
        let mut visited_call_spans = FxHashSet::default();
        for instance in self.iter_modules() {
            let is_first_instance =
                instance.call.as_ref().is_none_or(|call| visited_call_spans.insert(call.header_span));
            if instance.module.is_stub && instance.id != Self::ROOT {
                continue;
            }
            if may_mark_values_sensitive(instance.module) {
                self.collect_variable_spans(instance, &mut spans);
                if is_first_instance {
                    self.collect_expression_spans(instance, &mut spans);
                }
            }
            self.expand_calls_with_sensitive_values(instance);
        }
        spans.into_iter().filter(|span| span.is_user_code()).collect()
    }

    /// Instantiates the child modules of `caller` that can mark a value as sensitive, directly or in their own
    /// children.
    fn expand_calls_with_sensitive_values(&self, caller: &ModuleInstance<'w>) {
        for call in caller.module.iter_blocks(BlockKind::Module) {
            // A `module` block has one label, so `second_label` is empty.
            if let Some(declaration) = caller.module.find_block(BlockKind::Module, &call.labels[0], "")
                && let (_, Some(callee)) = self.resolve_module_call(caller.id, &declaration)
                && (!callee.module.calls().is_empty() || may_mark_values_sensitive(callee.module))
            {
                self.expand_module_call(caller.id, call);
            }
        }
    }

    /// Adds to `spans` the values of the sensitive variables of `instance`.
    fn collect_variable_spans(&self, instance: &ModuleInstance<'w>, spans: &mut FxHashSet<Span>) {
        for name in instance.module.iter_variable_names() {
            let Some(variable) = instance.module.find_block(BlockKind::Variable, name, "").filter(is_sensitive) else {
                continue;
            };
            if let Some(value) = self.evaluate_variable_input(instance.id, name, RawValueMode::Unchanged) {
                self.collect_value_spans(&value, spans);
            }
            // Every assignment is included, even one that is overridden or fails to evaluate.
            let mut assignments = Vec::from_iter(variable.get_attribute("default"));
            if let Some(call) = &instance.call {
                assignments.extend(call.find_attribute(name));
            } else if let Some(environment) = self.environment {
                assignments.extend(environment.iter_var_files().filter_map(|file| file.body.get_attribute(name)));
            }
            for assignment in assignments {
                if !is_reference(assignment) {
                    spans.insert(assignment.value_span);
                }
            }
        }
    }

    /// Adds to `spans` the values of the sensitive outputs of `instance`, and the arguments of `sensitive()` in it.
    fn collect_expression_spans(&self, instance: &ModuleInstance<'w>, spans: &mut FxHashSet<Span>) {
        let mut expressions = Vec::new();
        for block in instance.module.iter_blocks(BlockKind::Output) {
            if let Some(output) = instance.module.find_block(BlockKind::Output, &block.labels[0], "")
                && is_sensitive(&output)
                && let Some(attribute) = output.get_attribute("value")
            {
                expressions.push(attribute.value());
            }
        }
        for file in &instance.module.files {
            collect_sensitive_call_arguments(file, &mut expressions);
        }
        for expr in expressions {
            spans.insert(expr.span);
            if let Ok(value) = self.evaluate_expr(expr, &instance.to_scope()) {
                self.collect_value_spans(&value, spans);
            }
        }
    }

    fn collect_value_spans(&self, value: &Value, spans: &mut FxHashSet<Span>) {
        // If this exhausts the budget, the next evaluation step reports it.
        let _ = self.budget.consume_traversal_steps([value], Span::DUMMY);
        collect_literal_spans(value, spans);
    }

    /// Removes the key from each duplicate-key diagnostic of the expression at `span`, which was just evaluated.
    pub(super) fn redact_duplicate_keys(&self, span: Span) {
        let mut diagnostics = self.diagnostics.borrow_mut();
        for diagnostic in diagnostics.iter_mut().rev().take_while(|diagnostic| span.contains(diagnostic.span)) {
            if diagnostic.kind == EvalDiagnosticKind::DuplicateKey {
                diagnostic.message = REDACTED_DUPLICATE_KEY_MESSAGE.into();
            }
        }
    }

    /// Returns the result of `evaluate`, which computes the sensitive variable `variable_name`. Replaces each message
    /// that could quote the value, in the new diagnostics and in the result's unknown reason.
    pub(super) fn redact_errors(&self, variable_name: &str, evaluate: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let initial_diagnostic_count = self.diagnostics.borrow().len();
        let value = evaluate()?;
        let message = eco_format!("the sensitive value of `var.{variable_name}` cannot be evaluated");
        for diagnostic in &mut self.diagnostics.borrow_mut()[initial_diagnostic_count..] {
            match diagnostic.kind {
                EvalDiagnosticKind::InvalidExpression => diagnostic.message = message.clone(),
                EvalDiagnosticKind::DuplicateKey => diagnostic.message = REDACTED_DUPLICATE_KEY_MESSAGE.into(),
                _ => {}
            }
        }
        match value.find_unknown_reason() {
            Some(reason) if matches!(reason.kind, UnknownKind::CodeError | UnknownKind::Function) => {
                Some(make_unique_unknown(UnknownKind::CodeError, message, value.origin.span))
            }
            _ => Some(value),
        }
    }
}
