//! Resolves the references of a Terragrunt file: `local`, `include`, `dependency`, `feature` and `values`.

use ecow::eco_format;

use super::blocks::make_object;
use super::includes::Include;
use super::sections::SECTION_NAMES;
use crate::eval::reachability::Reachability;
use crate::eval::reference::ReferenceTarget;
use crate::eval::{EvalError, EvalResult, EvalScope, Evaluator, make_unique_unknown};
use crate::source::{Span, Str};
use crate::syntax::TraversalStep;
use crate::value::{
    MappingEntry, ModuleId, Origin, ReferenceKind, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value,
};

/// The file that sets `values` for the unit or the stack in its directory.
const VALUES_FILE: &str = "terragrunt.values.hcl";
/// The number of steps that name one output in `dependency.NAME.outputs.OUTPUT`.
const DEPENDENCY_STEP_COUNT: usize = 3;

impl Evaluator<'_> {
    /// Returns the object that the start of the reference at `span` names. It consists of `root_name` and `steps`.
    pub(in crate::eval) fn resolve_terragrunt_reference(
        &self,
        root_name: &Str,
        steps: &[TraversalStep],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult<ReferenceTarget> {
        let file_id = scope.module;
        let names: Vec<&Str> = steps.iter().map_while(TraversalStep::as_name).collect();
        let first_name = names.first().map(|name| Str::clone(name));
        let (value, name_step_count, kind) = match (root_name.as_str(), first_name) {
            ("local", Some(name)) => (self.evaluate_file_local(file_id, &name, span)?, 1, ReferenceKind::Local(name)),
            ("local", None) => (self.evaluate_section(file_id, "locals", span)?, 0, ReferenceKind::Argument),
            ("include", _) => {
                let (value, name_step_count) = self.evaluate_include_reference(file_id, &names, span)?;
                (value, name_step_count, ReferenceKind::Local(Str::clone(names.last().unwrap_or(&root_name))))
            }
            ("dependency", _) => {
                let names = &names[..names.len().min(DEPENDENCY_STEP_COUNT)];
                let address = names.iter().fold(root_name.clone(), |address, name| eco_format!("{address}.{name}"));
                let value = self.make_dependency_unknown(file_id, address, span);
                // The other unit may lack the output, so `try` may select its fallback.
                self.record_possible_failure(&value);
                return Ok(ReferenceTarget { value, name_step_count: names.len(), kind: None });
            }
            ("feature", Some(name)) => (self.evaluate_feature(&name, span, scope)?, 1, ReferenceKind::Variable(name)),
            ("values", name) => {
                (self.evaluate_values(span, scope)?, 0, ReferenceKind::Variable(name.unwrap_or(root_name.clone())))
            }
            ("feature" | "unit" | "stack", _) => {
                let description = eco_format!("poolint does not evaluate this reference to `{root_name}`");
                (make_unique_unknown(UnknownKind::NotModeled, description, span), 0, ReferenceKind::Argument)
            }
            _ => {
                let message = eco_format!("unknown variable: there is no variable named `{root_name}` here");
                return Err(EvalError::new(span, message, []));
            }
        };
        Ok(ReferenceTarget { value, name_step_count, kind: Some(kind) })
    }

    /// Returns the unknown for `address`, a reference to a `dependency` block in `file_id`.
    pub(super) fn make_dependency_unknown(&self, file_id: ModuleId, address: Str, span: Span) -> Value {
        let symbol_id = SymbolId::from_key((self.get_terragrunt_dir(file_id), &address));
        let reason = UnknownReason::new(UnknownKind::Dependency, address);
        Value::new(Unknown::new(reason, symbol_id, Type::Any), Origin::from_span(span))
    }

    /// Returns the local value `name` of `file_id`. Unlike in Terraform, `try` catches the error for a missing one.
    fn evaluate_file_local(&self, file_id: ModuleId, name: &Str, span: Span) -> EvalResult {
        let module = self.get_module(file_id).module;
        if module.find_local(name).is_none() && module.are_all_declarations_parsed() {
            let message = eco_format!("unsupported attribute: there is no local value named `{name}`");
            return Err(EvalError::new(span, message, []));
        }
        self.evaluate_local(file_id, name, span)
    }

    /// Returns the value of `include` followed by the first of `names`, and how many of `names` that takes.
    fn evaluate_include_reference(&self, file_id: ModuleId, names: &[&Str], span: Span) -> EvalResult<(Value, usize)> {
        let iter_exposed = || self.get_includes(file_id).iter().filter(|include| include.is_exposed);
        let labeled_include = iter_exposed().find(|include| names.first() == Some(&&include.label));
        let (include, label_count) = match labeled_include
            .or_else(|| iter_exposed().find(|include| include.label.is_empty()))
        {
            Some(include) => (include, usize::from(labeled_include.is_some())),
            None => {
                if let Some(unknown) = self.find_unparsed_part(file_id) {
                    return Ok((unknown, 0));
                }
                let mut entries = Vec::new();
                for include in iter_exposed() {
                    entries
                        .push(MappingEntry::new(include.label.clone(), self.convert_include_to_object(include, span)?));
                }
                return Ok((make_object(entries, span), 0));
            }
        };
        // Only the part that the reference selects is evaluated.
        Ok(match (&include.file, &names[label_count..]) {
            (Ok(included_file), [section, name, ..]) if *section == "locals" => {
                (self.evaluate_file_local(*included_file, name, span)?, label_count + 2)
            }
            (Ok(included_file), [section, ..]) if SECTION_NAMES.contains(&section.as_str()) => {
                (self.evaluate_section(*included_file, section, span)?, label_count + 1)
            }
            _ => (self.convert_include_to_object(include, span)?, label_count),
        })
    }

    fn convert_include_to_object(&self, include: &Include, span: Span) -> EvalResult {
        match &include.file {
            Ok(included_file) => self.convert_file_to_object(*included_file, span),
            Err(unknown) => Ok(unknown.clone()),
        }
    }

    /// Returns `feature.<name>` at `span`: an object whose `value` is the default of the block with that label.
    fn evaluate_feature(&self, name: &Str, span: Span, scope: &EvalScope) -> EvalResult {
        let file_id = scope.module;
        let find_block = |file_id| {
            let blocks = self.list_labeled_blocks(file_id, &self.get_parsed_file(file_id).body, "feature");
            blocks.into_iter().find(|(label, _)| *label == name).map(|(_, block)| block)
        };
        // In Terragrunt 1.0, a file can refer only to its own `feature` blocks, so `try` or `can` catches an error. An
        // unguarded reference requires a version that merges the blocks of included files, so that version is assumed.
        if find_block(file_id).is_none() && self.is_error_caught(span, scope) {
            return Err(EvalError::new(span, eco_format!("unsupported attribute: there is no feature `{name}`"), []));
        }
        self.get_dialect().sections.get_or_compute((file_id, eco_format!("feature.{name}")), span, || {
            let default = self
                .iter_merged_files(file_id)
                .rev()
                .find_map(|merged_file| self.evaluate_block_argument(merged_file, find_block(merged_file)?, "default"));
            let value = default.unwrap_or_else(|| {
                let description = eco_format!("`feature.{name}` has no default");
                make_unique_unknown(UnknownKind::NotModeled, description, span)
            });
            make_object(vec![MappingEntry::new("value", value)], span)
        })
    }

    /// Returns `values` for the reference at `span`: those from a stack file, or else those of the values file.
    fn evaluate_values(&self, span: Span, scope: &EvalScope) -> EvalResult {
        let dialect = self.get_dialect();
        let config_file = self.get_config_file(scope.module);
        // In Terragrunt 1.0, an included file has no `values`, so `try` or `can` catches an error. An unguarded
        // reference requires a version that defines `values` there, so that version is assumed.
        if config_file != scope.module && self.is_error_caught(span, scope) {
            return Err(EvalError::new(span, "unknown variable: an included file has no `values`", []));
        }
        let dir = self.get_terragrunt_dir(config_file);
        if dir == dialect.target.directory
            && let Some(values) = &dialect.target.values
        {
            return Ok(values.clone());
        }
        let values = dialect.sections.get_or_compute((config_file, "values".into()), span, || {
            let Ok(file) = self.load_file(&dir.join(VALUES_FILE)) else {
                return Value::new_null(Origin::from_span(span));
            };
            let file_id = self.add_file(file, dir.into(), None);
            self.evaluate_assignments(file_id, &EvalScope::new(file_id).without_visible_names(), span)
        })?;
        if !values.is_null() {
            return Ok(values);
        }
        // The unit may be the source of a stack in another repository.
        let description = "no stack in this project and no `terragrunt.values.hcl` sets `values`";
        self.fail_if_caught(make_unique_unknown(UnknownKind::NotModeled, description, span), scope)
    }

    /// Returns `true` if `try` or `can` would catch an error of the expression at `span`.
    fn is_error_caught(&self, span: Span, scope: &EvalScope) -> bool {
        self.find_reachability(span, scope) == Reachability::CaughtByTryOrCan
    }

    /// Handles an expression that fails in this checkout, but may succeed where Terragrunt runs. Returns an error if an
    /// enclosing `try` or `can` will catch it, and otherwise `unknown`, which is located at the expression.
    pub(in crate::eval) fn fail_if_caught(&self, unknown: Value, scope: &EvalScope) -> EvalResult {
        let span = unknown.origin.span;
        if self.is_error_caught(span, scope) {
            let message = unknown.find_unknown_reason().map(|reason| reason.to_string());
            return Err(EvalError::new(span, message.unwrap_or_default(), [&unknown]));
        }
        self.record_possible_failure(&unknown);
        Ok(unknown)
    }
}
