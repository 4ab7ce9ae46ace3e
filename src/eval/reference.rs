//! Resolves references to input variables, local values, modules, resources, `path`, `terraform`, and the names that a
//! scope binds, such as `each` or a loop variable.

use ecow::eco_format;

use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::{SyntaxError, TraversalStep};
use crate::value::{ModuleId, Origin, ReferenceKind, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::BlockKind;

/// The object that the start of a reference names, such as `var.pools` in `var.pools["gpu"].size`.
pub(super) struct ReferenceTarget {
    pub value: Value,
    /// The number of traversal steps that are part of the name.
    pub name_step_count: usize,
    /// How the reference is recorded in the origin of its result. `None` if it is not recorded.
    pub kind: Option<ReferenceKind>,
}

impl Evaluator<'_> {
    /// Returns the value of the reference at `span`, which consists of `root_name` and `steps`.
    pub(super) fn evaluate_reference(
        &self,
        root_name: &Str,
        steps: &[TraversalStep],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let target = self.resolve_reference_target(root_name, steps, span, scope)?;
        let value = self.evaluate_traversal(target.value, &steps[target.name_step_count..], span, scope)?;
        Ok(match target.kind {
            Some(kind) => value.map_origin(&|origin| origin.with_reference(span, kind.clone())),
            None => value,
        })
    }

    fn resolve_reference_target(
        &self,
        root_name: &Str,
        steps: &[TraversalStep],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult<ReferenceTarget> {
        if let Some(value) = scope.find_binding(root_name) {
            return Ok(ReferenceTarget {
                value: value.clone(),
                name_step_count: 0,
                kind: Some(ReferenceKind::IterationVariable),
            });
        }
        if self.terragrunt.is_some() && !scope.is_isolated {
            return self.resolve_terragrunt_reference(root_name, steps, span, scope);
        }
        let get_step_name = |index: usize| steps.get(index).and_then(TraversalStep::as_name);
        let name = match get_step_name(0) {
            Some(name) if !scope.is_isolated && !matches!(root_name.as_str(), "each" | "count") => name,
            _ => return Err(EvalError::new(span, format_invalid_reference(root_name, scope), [])),
        };
        let module_id = scope.module;
        let mut name_step_count = 1;
        let (value, kind) = match root_name.as_str() {
            "var" => (self.evaluate_variable(module_id, name, span)?, Some(ReferenceKind::Variable(name.clone()))),
            "local" => (self.evaluate_local(module_id, name, span)?, Some(ReferenceKind::Local(name.clone()))),
            "module" => (self.evaluate_module_call(module_id, name, span)?, None),
            "path" => (self.evaluate_path_attribute(module_id, name, span)?, None),
            "terraform" | "tofu" => {
                (self.evaluate_terraform_attribute(name, span), Some(ReferenceKind::Local(name.clone())))
            }
            "data" | "resource" if let Some(resource_name) = get_step_name(1) => {
                name_step_count = 2;
                let block_kind = if root_name == "data" { BlockKind::Data } else { BlockKind::Resource };
                (self.evaluate_resource_block(module_id, block_kind, name, resource_name, span)?, None)
            }
            _ => (self.evaluate_resource_block(module_id, BlockKind::Resource, root_name, name, span)?, None),
        };
        Ok(ReferenceTarget { value, name_step_count, kind })
    }

    /// Returns the value of the reference `local.<name>` at `span` in `module_id`.
    pub(super) fn evaluate_local(&self, module_id: ModuleId, name: &Str, span: Span) -> EvalResult {
        let instance = self.get_module(module_id);
        instance.named_values.get_or_compute((BlockKind::Local, name.clone(), Str::new()), span, || {
            if let Some(unknown) = self.report_duplicate_declaration(module_id, BlockKind::Local, name, "") {
                unknown
            } else if let Some(local) = instance.module.find_local(name) {
                self.evaluate_or_unknown(local.value(), &instance.to_scope())
            } else {
                let address = eco_format!("local.{name}");
                self.make_named_unknown(module_id, UnknownKind::Undeclared, address, Type::Any, span)
            }
        })
    }

    /// If `module_id` has two declarations of `kind` with these labels, reports that and returns an unknown.
    /// `second_label` is empty except for resources and data sources.
    pub(super) fn report_duplicate_declaration(
        &self,
        module_id: ModuleId,
        kind: BlockKind,
        first_label: &str,
        second_label: &str,
    ) -> Option<Value> {
        let span = self.get_module(module_id).module.find_duplicate_declaration(kind, first_label, second_label)?;
        let name =
            if second_label.is_empty() { first_label.into() } else { eco_format!("{first_label}.{second_label}") };
        let message = eco_format!("duplicate declaration: `{name}` is already declared in this module");
        Some(self.report_syntax_error_as_unknown(&SyntaxError::new(span, message), &EvalScope::new(module_id)))
    }

    /// Returns an unknown of type `ty` for the reference `name`, such as `var.region`. All unknowns for the same `name`
    /// and `module_id` compare as equal.
    pub(super) fn make_named_unknown(
        &self,
        module_id: ModuleId,
        kind: UnknownKind,
        name: Str,
        ty: Type,
        span: Span,
    ) -> Value {
        let symbol_id = SymbolId::from_key((module_id, &name));
        let reason =
            if kind == UnknownKind::Undeclared && !self.get_module(module_id).module.are_all_declarations_parsed() {
                let description = eco_format!("`{name}` may be declared in code that has a syntax error");
                UnknownReason::new(UnknownKind::CodeError, description)
            } else {
                UnknownReason::new(kind, name)
            };
        Value::new(Unknown::new(reason, symbol_id, ty), Origin::from_span(span))
    }

    /// Returns the value of `path.<name>` in `module_id`.
    fn evaluate_path_attribute(&self, module_id: ModuleId, name: &str, span: Span) -> EvalResult {
        let path = match name {
            "module" => self.format_root_relative_path(&self.get_module(module_id).module.dir),
            "root" => ".".into(),
            "cwd" => self.get_root_module().dir.to_string_lossy().into(),
            _ => {
                let message = eco_format!("invalid `path` attribute `{name}`: expected `module`, `root` or `cwd`");
                return Err(EvalError::new(span, message, []));
            }
        };
        Ok(Value::new(path, Origin::from_inputs(span, [])))
    }

    /// Returns the value of `terraform.<name>`. `terraform.env` is the deprecated name of `terraform.workspace`.
    fn evaluate_terraform_attribute(&self, name: &str, span: Span) -> Value {
        if !matches!(name, "workspace" | "env") {
            let address = eco_format!("terraform.{name}");
            return self.make_named_unknown(Self::ROOT, UnknownKind::Computed, address, Type::Any, span);
        }
        if let Some(workspace_name) = self.environment.and_then(|environment| environment.workspace.as_ref()) {
            return workspace_name.clone();
        }
        let reason = UnknownReason::new(UnknownKind::Workspace, "terraform.workspace");
        let unknown = Unknown::new(reason.clone(), SymbolId::from_key(reason), Type::String);
        Value::new(Unknown { is_never_null: true, min_length: 1, ..unknown }, Origin::from_span(span))
    }
}

/// Returns the message for a reference that starts with `root_name`, and names nothing in `scope`.
fn format_invalid_reference(root_name: &str, scope: &EvalScope) -> Str {
    match root_name {
        _ if scope.is_isolated => eco_format!("unknown variable: there is no variable named `{root_name}` here"),
        "each" => "invalid reference: `each` can be used only in a block that sets `for_each`".into(),
        "count" => "invalid reference: `count` can be used only in a block that sets `count`".into(),
        _ => eco_format!(
            "invalid reference: `{root_name}` must be followed by an attribute, or quoted if it is a string"
        ),
    }
}
