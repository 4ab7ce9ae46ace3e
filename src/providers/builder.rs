//! The state that all adapters share: the resource instances of a root module, and the model under construction.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::dropped_keys::DroppedKeyRecorder;
use super::reader::BlockReader;
use super::resource_info;
use super::unsupported_syntax::is_caused_by_unsupported_syntax;
use crate::discovery::ModuleTree;
use crate::eval::{Evaluator, Resource};
use crate::model::{CodeError, Model, Pool, PoolArgument, PoolId, ResourceInfo};
use crate::source::Str;
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, ResourceId, UnknownKind, UnknownReason};
use crate::workspace::VersionRange;

/// Builds the model of one root module in one environment. `'e` borrows the evaluator, and `'w` the workspace.
pub(super) struct ModelBuilder<'e, 'w> {
    pub evaluator: &'e Evaluator<'w>,
    pub module_tree: &'e ModuleTree<'w>,
    pub model: Model,
    resources_by_type: FxHashMap<Str, Vec<&'e Resource<'w>>>,
    dropped_key_recorder: DroppedKeyRecorder<'e, 'w>,
}

impl<'e, 'w> ModelBuilder<'e, 'w> {
    /// Returns a builder with an empty model, whose adapters can read the instances in `resource_ids`.
    pub(crate) fn new(
        evaluator: &'e Evaluator<'w>,
        module_tree: &'e ModuleTree<'w>,
        resource_ids: &[ResourceId],
    ) -> Self {
        let mut resources_by_type: FxHashMap<Str, Vec<_>> = FxHashMap::default();
        for resource in resource_ids.iter().map(|&id| evaluator.get_resource(id)) {
            resources_by_type.entry(resource.ty.clone()).or_default().push(resource);
        }
        Self {
            evaluator,
            module_tree,
            model: Model::default(),
            resources_by_type,
            dropped_key_recorder: DroppedKeyRecorder::new(module_tree),
        }
    }

    /// Returns the instances of `resource_type` in declaration order.
    ///
    /// Each instance consumes evaluation steps, and the iterator ends early if the root module exceeds its step limit.
    pub(crate) fn iter_resources(
        &self,
        resource_type: &str,
    ) -> impl Iterator<Item = BlockReader<'e, 'w>> + use<'e, 'w> {
        let evaluator = self.evaluator;
        let resources = self.resources_by_type.get(resource_type).cloned().unwrap_or_default();
        resources
            .into_iter()
            .take_while(|resource| evaluator.try_consume_resource_check_steps(resource))
            .map(|resource| BlockReader::from_resource(evaluator, resource))
    }

    /// Returns `true` if there is an instance of `resource_type`.
    pub(crate) fn has_resource_type(&self, resource_type: &str) -> bool {
        self.resources_by_type.contains_key(resource_type)
    }

    /// Returns the instances of every supported resource type, in arbitrary order.
    pub(crate) fn iter_all_resources(&self) -> impl Iterator<Item = BlockReader<'e, 'w>> {
        self.resources_by_type.values().flatten().map(|resource| BlockReader::from_resource(self.evaluator, resource))
    }

    /// Returns `true` if a syntax error may hide a resource, in which case the absence of a resource proves nothing.
    pub(crate) fn may_have_unparsed_resources(&self) -> bool {
        self.module_tree.modules.iter().any(|module| !module.are_all_declarations_parsed())
    }

    /// Returns the versions of `provider` that every module allows, or all versions if the constraints conflict.
    pub(crate) fn get_provider_versions(&self, provider: &str) -> VersionRange {
        let module_ranges = self.module_tree.modules.iter().map(|module| module.get_provider_version_range(provider));
        let intersection = module_ranges.fold(VersionRange::ANY, VersionRange::intersect_with);
        if intersection.is_empty() { VersionRange::ANY } else { intersection }
    }

    /// Adds `pool` to the model and returns its id.
    ///
    /// Evaluates every argument of `block`, which declares `pool`, since an error in any of them fails the plan.
    pub(crate) fn add_pool(&mut self, mut pool: Pool, block: &BlockReader) -> PoolId {
        block.for_each_argument(&mut |path, value| {
            self.dropped_key_recorder.record_dropped_keys(&value, &pool.resource, &mut self.model.ignored_inputs);
            pool.arguments.push(PoolArgument { path, value });
        });
        self.record_pending_evaluation_errors(Some(&pool.resource));
        // Memory access dominates the run time of a large root module, so spare capacity is released for reuse.
        pool.arguments.shrink_to_fit();
        pool.labels.shrink_to_fit();
        pool.taints.shrink_to_fit();
        self.model.add_pool(pool)
    }

    /// Moves the evaluator's pending diagnostics to the model as errors of `resource`. If `resource` is `None`, each
    /// becomes an error of the module in which it occurred.
    pub(crate) fn record_pending_evaluation_errors(&mut self, resource: Option<&Arc<ResourceInfo>>) {
        for diagnostic in self.evaluator.take_diagnostics() {
            self.add_diagnostic(diagnostic, resource);
        }
    }

    /// Discards the evaluator's pending diagnostics, except that those of kind `LimitExceeded` move to the model.
    pub(crate) fn discard_non_limit_diagnostics(&mut self) {
        for diagnostic in self.evaluator.take_diagnostics() {
            if diagnostic.kind == EvalDiagnosticKind::LimitExceeded {
                self.add_diagnostic(diagnostic, None);
            }
        }
    }

    /// Adds `diagnostic` to the model as an error of `resource`, or of `diagnostic.module` if `resource` is `None`.
    ///
    /// Skips a diagnostic that only results from reading a template or Terraform 0.11 code as HCL 2.
    pub(crate) fn add_diagnostic(&mut self, diagnostic: EvalDiagnostic, resource: Option<&Arc<ResourceInfo>>) {
        if is_caused_by_unsupported_syntax(self.evaluator, &diagnostic) {
            return;
        }
        let resource = match resource {
            Some(resource) => Arc::clone(resource),
            None => resource_info::from_module(self.evaluator, diagnostic.module),
        };
        if diagnostic.kind == EvalDiagnosticKind::LimitExceeded {
            self.model.unmodeled_pools_reason = Some(UnknownReason::new(
                UnknownKind::CodeError,
                "code that exceeds an evaluation limit may declare more node pools",
            ));
        }
        self.model.code_errors.push(CodeError { diagnostic, resource });
    }
}
