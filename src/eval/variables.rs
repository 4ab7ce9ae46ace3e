//! Evaluates input variables: takes the assigned value or the default, and converts it to the declared type.

use ecow::eco_format;

use super::branches::BranchStrategy;
use super::unit_inputs::RawValueMode;
use super::{BlockInstance, EvalError, EvalResult, EvalScope, Evaluator, ModuleInstance, make_unique_unknown};
use crate::source::{Span, Str};
use crate::syntax::{ExprKind, ParsedFile, SpanMapping, parse_expression};
use crate::value::{Marks, ModuleId, Origin, ReferenceKind, Type, UnknownKind, Value, convert_to_declared_type};
use crate::workspace::{BlockKind, MergedBlock, VariableSource};

/// Returns `true` if the argument `name` of `block` is the literal `expected`, quoted or not.
fn has_bool_setting(block: &MergedBlock, name: &str, expected: bool) -> bool {
    block.get_attribute(name).is_some_and(|attribute| match &attribute.value().kind {
        ExprKind::Bool(value) => *value == expected,
        ExprKind::String(text) => text.parse() == Ok(expected),
        _ => false,
    })
}

/// Returns `true` if the variable or output `declaration` sets `sensitive` or `ephemeral`.
pub(super) fn is_sensitive(declaration: &MergedBlock) -> bool {
    has_bool_setting(declaration, "sensitive", true) || has_bool_setting(declaration, "ephemeral", true)
}

/// Returns `true` if the block `variable` or its type constraint has a syntax error.
fn has_invalid_declaration(variable: &MergedBlock) -> bool {
    variable.has_syntax_error()
        || variable.get_attribute("type").is_some_and(|attribute| attribute.value().as_error().is_some())
}

impl<'w> Evaluator<'w> {
    /// Returns the value of the reference `var.<name>` at `span` in `module_id`.
    pub(super) fn evaluate_variable(&self, module_id: ModuleId, name: &Str, span: Span) -> EvalResult {
        let instance = self.get_module(module_id);
        instance.named_values.get_or_compute((BlockKind::Variable, name.clone(), Str::new()), span, || {
            if let Some(unknown) = self.report_duplicate_declaration(module_id, BlockKind::Variable, name, "") {
                return unknown;
            }
            let make_unknown =
                |kind| self.make_named_unknown(module_id, kind, eco_format!("var.{name}"), Type::Any, span);
            match instance.module.find_block(BlockKind::Variable, name, "") {
                Some(variable) if has_invalid_declaration(&variable) => {
                    let description = eco_format!("the declaration of `var.{name}` has a syntax error");
                    make_unique_unknown(UnknownKind::CodeError, description, span)
                }
                Some(variable) => self.evaluate_declared_variable(instance, &variable, name, span),
                // Code with a syntax error may declare the variable's type, or mark it as sensitive.
                None if !instance.module.are_all_declarations_parsed() => make_unknown(UnknownKind::Undeclared),
                None => self
                    .evaluate_variable_input(module_id, name, RawValueMode::Unchanged)
                    .unwrap_or_else(|| make_unknown(UnknownKind::Variable)),
            }
        })
    }

    /// Returns the value of the variable `name`, which the block `variable` declares in `instance`.
    fn evaluate_declared_variable(
        &self,
        instance: &ModuleInstance<'w>,
        variable: &MergedBlock,
        name: &Str,
        span: Span,
    ) -> Value {
        let scope = instance.to_scope();
        let type_expr = variable.get_attribute("type").map(|attribute| attribute.value());
        let ty = type_expr.map_or(Type::Any, |type_expr| self.get_declared_type(type_expr, &scope));
        let is_sensitive = is_sensitive(variable);
        let mark_if_sensitive =
            |value: Value| if is_sensitive { value.with_marks_added(Marks::SENSITIVE) } else { value };

        let evaluate = || {
            let mode = match type_expr {
                Some(_) if !ty.is_primitive() => RawValueMode::Parsed,
                None if instance.module.is_stub => RawValueMode::Unchanged,
                _ => RawValueMode::Literal,
            };
            self.apply_default(self.evaluate_variable_input(instance.id, name, mode), variable, &scope)
        };
        // An error in the argument of a module call quotes the caller's code, not the value, so it is not redacted.
        let is_set_by_caller = instance.call.as_ref().is_some_and(|call| call.find_attribute(name).is_some());
        let value = if is_sensitive && !is_set_by_caller { self.redact_errors(name, evaluate) } else { evaluate() };
        let value = mark_if_sensitive(value.unwrap_or_else(|| {
            let address = eco_format!("var.{name}");
            self.make_named_unknown(instance.id, UnknownKind::Variable, address, ty.clone(), variable.base.header_span)
        }));

        if ty != Type::Any {
            // Conversion copies the value. If this exhausts the budget, the next evaluation step reports it.
            let _ = self.budget.consume_steps(value.get_node_count() as usize, span);
        }
        match convert_to_declared_type(&value, &ty, type_expr.map_or(span, |type_expr| type_expr.span)) {
            // Conversion adds the defaults of `optional()` attributes, which are sensitive too.
            Ok(converted_value) => mark_if_sensitive(converted_value),
            Err(error) => {
                let message = eco_format!("invalid value for input variable `var.{name}`: {}", error.message);
                // A module stub is poolint's simplified, built-in copy of a public module, and its types are
                // approximate. `Span::DUMMY` keeps the error from being reported.
                let error_span = if instance.module.is_stub { Span::DUMMY } else { error.value.origin.span };
                self.report_error_as_unknown(EvalError::new(error_span, message, [&*error.value]), &scope)
            }
        }
    }

    /// Returns `assigned_value`, or else the default of `variable`. With `nullable = false`, the default replaces null.
    fn apply_default(&self, assigned_value: Option<Value>, variable: &MergedBlock, scope: &EvalScope) -> Option<Value> {
        let Some(value) = assigned_value else { return self.evaluate_default(variable, scope) };
        if value.is_never_null() || !has_bool_setting(variable, "nullable", false) {
            return Some(value);
        }
        let span = value.origin.span;
        let replace_null = |operands: &[Value]| match &operands[0] {
            branch if branch.is_null() => Ok(self.evaluate_default(variable, scope).unwrap_or_else(|| branch.clone())),
            branch => Ok(branch.clone()),
        };
        self.map_branches(&[value], span, BranchStrategy::AllCombinations, &replace_null).ok()
    }

    /// Returns the default of `variable`. The defaults of the root module apply only if there is an environment.
    fn evaluate_default(&self, variable: &MergedBlock, scope: &EvalScope) -> Option<Value> {
        let is_root = scope.module == Self::ROOT;
        if is_root && self.environment.is_none() {
            return None;
        }
        let value =
            self.evaluate_or_unknown(variable.get_attribute("default")?.value(), &scope.without_visible_names());
        let marks = if is_root && value.is_empty() { Marks::DEFAULT | Marks::EMPTY_DEFAULT } else { Marks::DEFAULT };
        Some(value.with_marks_added(marks))
    }

    /// Returns the value that the module call, or for the root module the environment, assigns to the variable `name`.
    ///
    /// `mode` tells how the variable reads text from `--var`, `TF_VAR_*` or Terragrunt.
    pub(super) fn evaluate_variable_input(&self, module_id: ModuleId, name: &str, mode: RawValueMode) -> Option<Value> {
        if let Some(call) = &self.get_module(module_id).call {
            return self.evaluate_argument(call, name).or_else(|| self.find_forwarded_input(call, name));
        }
        // An input value cannot reference any name, so `without_visible_names` hides all names of the module.
        let scope = EvalScope::new(module_id).without_visible_names();
        // The last source has the highest precedence.
        self.environment?.variable_sources.iter().rev().find_map(|source| match source {
            VariableSource::File(file) => self.evaluate_var_file_assignment(file, name, &scope),
            VariableSource::TerragruntInputs(inputs) => self.evaluate_unit_input(inputs, name, mode),
            VariableSource::UnreadableFile(file) => Some(self.make_var_file_unknown(file, name)),
            VariableSource::RawValue { name: assigned_name, text } if assigned_name == name => {
                let span = text.make_span(0..text.bytes.len());
                Some(if mode == RawValueMode::Parsed {
                    self.evaluate_or_unknown(&parse_expression(&text.bytes, SpanMapping::Verbatim(span)), &scope)
                } else {
                    Value::new(text.get_text(span.to_range()).as_ref(), Origin::from_span(span))
                })
            }
            VariableSource::Value { name: assigned_name, value } if assigned_name == name => Some(value.clone()),
            VariableSource::RawValue { .. } | VariableSource::Value { .. } | VariableSource::ConfiguredPath { .. } => {
                None
            }
        })
    }

    /// Returns `true` if the environment may assign a value to the root variable `name`.
    pub(crate) fn may_assign_root_variable(&self, name: &str) -> bool {
        self.evaluate_variable_input(Self::ROOT, name, RawValueMode::Unchanged).is_some()
    }

    /// Returns the value that `file` assigns to the variable `name`, or an unknown if a syntax error may hide it.
    fn evaluate_var_file_assignment(&self, file: &ParsedFile, name: &str, scope: &EvalScope) -> Option<Value> {
        let Some(assignment) = file.body.get_attribute(name) else {
            return if file.has_valid_structure() { None } else { Some(self.make_var_file_unknown(file, name)) };
        };
        let mut value = self.evaluate_or_unknown(assignment.value(), scope);
        if value.as_str().is_some_and(|text| text.is_empty()) && self.is_sample_var_file(file) {
            value = value.with_marks_added(Marks::EMPTY_DEFAULT);
        }
        Some(value.map_origin(&|origin| origin.with_reference(assignment.name_span, ReferenceKind::Argument)))
    }

    /// Returns `poolint_inputs[name]` of `call`, if `call` is in a module stub (poolint's simplified, built-in copy of
    /// a public module).
    ///
    /// A stub passes a whole map as `poolint_inputs` to another stub, and each key sets the variable of that name. The
    /// real module lists these arguments one by one.
    fn find_forwarded_input(&self, call: &BlockInstance<'w>, name: &str) -> Option<Value> {
        if !self.get_module(call.scope.module).module.is_stub {
            return None;
        }
        self.get_member(&self.evaluate_argument(call, "poolint_inputs")?, name)
    }

    /// Returns the unknown for the root variable `name`, which the unreadable `file` may set.
    fn make_var_file_unknown(&self, file: &ParsedFile, name: &str) -> Value {
        let variable = self.get_root_module().find_block(BlockKind::Variable, name, "");
        let span = variable.map_or(Span::DUMMY, |variable| variable.base.header_span);
        make_unique_unknown(UnknownKind::VarFile, self.format_root_relative_path(&file.source.path), span)
    }

    /// Returns the name and the span of the default for each root variable that is unset and has an empty default, such
    /// as `default = ""`.
    pub(crate) fn list_empty_defaults(&self) -> Vec<(Str, Span)> {
        let root_module = self.get_root_module();
        let mut empty_defaults = Vec::new();
        for block in root_module.iter_blocks(BlockKind::Variable) {
            let name = &block.labels[0];
            if let Ok(value) = self.evaluate_variable(Self::ROOT, name, Span::DUMMY)
                && value.origin.marks.contains(Marks::EMPTY_DEFAULT | Marks::DEFAULT)
                && let Some(variable) = root_module.find_block(BlockKind::Variable, name, "")
                && let Some(default) = variable.get_attribute("default")
            {
                empty_defaults.push((name.clone(), default.value_span));
            }
        }
        empty_defaults
    }
}
