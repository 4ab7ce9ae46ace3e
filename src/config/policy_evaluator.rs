//! Evaluates a policy's expressions for the node pools of one root instance (a root module in one environment).

use std::cell::RefCell;
use std::path::Path;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::branches::map_branch_combinations;
use super::expression::collapse_whitespace;
use super::{Policy, PolicyExpression, PolicyScope, PoolContext, RootInstanceInfo};
use crate::eval::Evaluator;
use crate::model::{Model, Pool, ResourceInfoId, Symbolic};
use crate::source::{SourceKind, Span, Str};
use crate::value::{Marks, Origin, Type, Unknown, UnknownKind, UnknownReason, Value, convert_value};
use crate::workspace::{Module, Project, Workspace};

/// Evaluates `policy` against `model`.
pub struct PolicyEvaluator<'a> {
    pub policy: &'a Policy,
    pub model: &'a Model,
    workspace: &'a Workspace,
    project: &'a Project,
    /// The module in which expressions are evaluated. It is empty, so that they cannot reference the root module.
    empty_module: Module,
    root_instance: RootInstanceInfo<'a>,
    /// The results of `applies_to_pool`, keyed by the block's header and the node pool's resource.
    applicability_cache: RefCell<FxHashMap<(Span, ResourceInfoId), Symbolic<bool>>>,
}

impl<'a> PolicyEvaluator<'a> {
    /// Returns an evaluator of `policy` for `model`, which is the model of `root_instance` in `project`.
    pub fn new(
        policy: &'a Policy,
        model: &'a Model,
        workspace: &'a Workspace,
        project: &'a Project,
        root_instance: RootInstanceInfo<'a>,
    ) -> Self {
        let empty_module = Module::new(project.dir.clone(), SourceKind::User, Vec::new());
        Self { policy, model, workspace, project, empty_module, root_instance, applicability_cache: RefCell::default() }
    }

    /// Returns the directory of the root module.
    pub fn get_root_dir(&self) -> &'a Path {
        self.root_instance.root_dir
    }

    /// Returns the context from which the `pool.*` fields of `pool` are read, with its first VM size.
    pub fn build_pool_context(&self, pool: &'a Pool) -> PoolContext<'a> {
        PoolContext {
            model: self.model,
            pool,
            vm_size: pool.vm_sizes.first(),
            root_instance: self.root_instance,
            classification_key: self.policy.classification.as_ref().map(|block| block.key.value.as_str()),
            sources: &self.workspace.sources,
            base_dir: &self.project.dir,
        }
    }

    /// Returns one context for each VM size of `pool` if `depends_on_vm_size`, because its nodes may have any of them.
    /// Otherwise returns only the first context.
    pub fn build_contexts_per_vm_size(&self, pool: &'a Pool, depends_on_vm_size: bool) -> Vec<PoolContext<'a>> {
        let first_context = self.build_pool_context(pool);
        let mut contexts = vec![first_context];
        if depends_on_vm_size {
            contexts
                .extend(pool.vm_sizes.iter().skip(1).map(|size| PoolContext { vm_size: Some(size), ..first_context }));
        }
        contexts
    }

    /// Returns whether the `when` condition of `scope` is true for `pool` with any of its VM sizes. If `when` is
    /// unknown, the result has a true branch and a false branch.
    pub fn applies_to_pool(&self, scope: &PolicyScope, pool: &'a Pool) -> Symbolic<bool> {
        let Some(when) = &scope.when else { return Symbolic::known_without_origin(true) };
        let evaluate_when = || {
            self.build_contexts_per_vm_size(pool, when.depends_on_vm_size())
                .iter()
                .map(|context| self.evaluate_condition(when, context))
                .reduce(|left, right| left.logical_or(&right))
                .unwrap_or_else(|| Symbolic::known_without_origin(true))
        };
        let cache_key = (scope.header_span, pool.resource.id);
        self.applicability_cache.borrow_mut().entry(cache_key).or_insert_with(evaluate_when).clone()
    }

    /// Returns the header spans of the policy blocks that may apply to at least one node pool.
    pub fn list_applicable_block_spans(&self) -> Vec<Span> {
        // `require_constant` returns `Ok(&false)` only if `when` is known to be false in every branch.
        let may_apply = |scope: &&PolicyScope| {
            self.model
                .iter_pools_after_apply()
                .any(|pool| self.applies_to_pool(scope, pool).require_constant() != Ok(&false))
        };
        self.policy.iter_scopes().filter(may_apply).map(|scope| scope.header_span).collect()
    }

    /// Evaluates the boolean expression `condition` for the node pool in `context`.
    pub fn evaluate_condition(&self, condition: &PolicyExpression, context: &PoolContext) -> Symbolic<bool> {
        Symbolic::from_condition(&self.evaluate_expression(condition, context, &Type::Bool))
    }

    /// Evaluates `message` for the node pool in `context`, as one line with `…` for each unknown segment. Returns
    /// `None` if the result is sensitive or entirely unknown.
    pub fn render_message(&self, message: &PolicyExpression, context: &PoolContext) -> Option<Str> {
        let value = self.evaluate_expression(message, context, &Type::String);
        if value.get_deep_marks().contains(Marks::SENSITIVE) {
            return None;
        }
        match value.as_str() {
            Some(text) => Some(collapse_whitespace(text)),
            None => Some(collapse_whitespace(&value.as_unknown()?.format_partially_known_string()?)),
        }
    }

    /// Evaluates `expression` and converts it to `expected_type`.
    ///
    /// A `pool` field may be conditional, as in `var.large ? 8 : null` with `var.large` unknown. `expression` is
    /// evaluated once for each combination of the fields' branches. If it fails for one combination, the result is
    /// unknown in that branch. Given the conditional value itself, `Evaluator` would discard the failing branch.
    fn evaluate_expression(&self, expression: &PolicyExpression, context: &PoolContext, expected_type: &Type) -> Value {
        let evaluator = Evaluator::new(self.workspace, self.project, &self.empty_module, None);
        let field_values: Vec<_> = expression.fields.iter().map(|field| field.get_value(context)).collect();
        map_branch_combinations(&field_values, &|branch_values| {
            let result = match expression.evaluate_with_fields(branch_values, &evaluator) {
                Ok(value) => match convert_value(&value, expected_type) {
                    Ok(converted) if !converted.is_null() => converted,
                    _ => {
                        let message = format!("expected {expected_type}, found {}", value.format_description());
                        build_unknown_for_error(expression, &message)
                    }
                },
                Err(error) => build_unknown_for_error(expression, &error.format_message()),
            };
            let input_marks = branch_values.iter().fold(Marks::empty(), |marks, value| marks | value.get_deep_marks());
            result.with_marks_added(input_marks & Marks::SENSITIVE)
        })
    }
}

/// Returns the unknown value that replaces the result of `expression`, which failed with `message`.
fn build_unknown_for_error(expression: &PolicyExpression, message: &str) -> Value {
    let description = eco_format!("`{}` fails: {message}; guard it with `when`, `try` or `lookup`", expression.text);
    let reason = UnknownReason::new(UnknownKind::NotModeled, description);
    Value::new(Unknown::new_unique(reason), Origin::new_implicit_default())
}

impl PolicyExpression {
    /// Returns `true` if the expression references a field that differs between the VM sizes of one node pool.
    pub fn depends_on_vm_size(&self) -> bool {
        self.fields.iter().any(|field| field.depends_on_vm_size)
    }
}
