//! Evaluates a module with unknown variables, to determine whether an unevaluated file affects node pools.

use std::path::PathBuf;
use std::sync::Arc;

use crate::analysis::run::AnalysisRun;
use crate::discovery::ModuleTree;
use crate::eval::Evaluator;
use crate::model::UnresolvedCause;
use crate::providers::{self, ModuleTraversal, RESOURCE_FILTER};
use crate::source::Str;
use crate::value::{Origin, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::{Environment, Module, Project, VariableSource};

/// The cached result of [`AnalysisRun::summarize_module`].
pub(in crate::analysis) struct ModuleEvaluationSummary {
    /// Whether the module declares node pools, or calls an unresolved module that appears to.
    pub has_pools: bool,
    /// The paths that functions such as `file()` read.
    pub files_read: Vec<PathBuf>,
}

impl AnalysisRun<'_> {
    /// Evaluates `module` of `project` as a root module. Without an `environment`, every variable is unknown.
    pub(super) fn summarize_module(
        &self,
        project: &Project,
        module: &Module,
        environment: Option<&Environment>,
    ) -> Arc<ModuleEvaluationSummary> {
        let module_tree = ModuleTree::from_root(self.workspace, project, module, &RESOURCE_FILTER);
        self.cache.get_or_summarize(&module_tree, environment, || {
            let evaluator = Evaluator::new(self.workspace, project, module, environment);
            let model = providers::build_model(&evaluator, &module_tree, ModuleTraversal::AllCalls);
            let has_pools = model.iter_pools_after_apply().next().is_some()
                || model.unresolved_modules.iter().any(|call| !matches!(call.cause, UnresolvedCause::MissingDirectory));
            ModuleEvaluationSummary { has_pools, files_read: evaluator.take_files_read() }
        })
    }
}

/// Returns the reason why `variable_name` is unknown when an unevaluated var file sets it.
pub(super) fn build_unknown_variable_reason(variable_name: &Str) -> UnknownReason {
    UnknownReason::new(UnknownKind::VarFile, variable_name.clone())
}

/// Returns an assignment of an unknown value to `variable_name`, with the reason of [`build_unknown_variable_reason`].
pub(super) fn build_unknown_variable_assignment(variable_name: &Str) -> VariableSource {
    let unknown = Unknown::new_unique(build_unknown_variable_reason(variable_name));
    VariableSource::Value { name: variable_name.clone(), value: Value::new(unknown, Origin::new_implicit_default()) }
}
