//! The evaluate stage: builds the model of each root instance (a root module in one environment), in parallel.
//!
//! The later link stage combines the models of a project, for the rules that compare root instances.

use std::path::PathBuf;

use rayon::prelude::*;

use super::empty_defaults::DisabledPool;
use crate::analysis::root_instance::{InstanceInputs, has_overlapping_path};
use crate::analysis::run::AnalysisRun;
use crate::analysis::{RootInstance, RootInstanceResult};
use crate::discovery::{DiscoveredRoots, RootModule};
use crate::eval::Evaluator;
use crate::model::Model;
use crate::providers::{self, ModuleTraversal};
use crate::rules;
use crate::source::Span;

/// A root instance whose model is built and not yet checked.
pub(super) struct EvaluatedInstance<'w> {
    pub inputs: InstanceInputs<'w>,
    pub root_instance: RootInstance,
    pub model: Model,
    /// Set if the model has no node pool only because a variable has an empty default.
    pub disabled_pool: Option<DisabledPool>,
    /// The paths that functions such as `file()` read.
    pub files_read: Vec<PathBuf>,
}

/// A root instance at the end of the evaluate stage.
pub(super) enum InstanceState<'w> {
    /// It waits for the link stage. The spans locate its sensitive values.
    Evaluated(Box<EvaluatedInstance<'w>>, Vec<Span>),
    /// Its root-scoped rules have run, because its result was cached or its project needs no link stage.
    Checked(RootInstanceResult),
}

impl InstanceState<'_> {
    /// Returns the index of the instance's project.
    pub(crate) fn get_project_index(&self) -> usize {
        match self {
            Self::Evaluated(instance, _) => instance.inputs.root.project_index,
            Self::Checked(result) => result.project_index,
        }
    }

    /// Returns the root instance and its model, or `None` if the model has been dropped.
    pub(crate) fn get_model(&self) -> Option<(&RootInstance, &Model)> {
        match self {
            Self::Evaluated(instance, _) => Some((&instance.root_instance, &instance.model)),
            Self::Checked(result) => Some((&result.root_instance, result.model.as_deref()?)),
        }
    }

    fn get_files_read(&self) -> &[PathBuf] {
        match self {
            Self::Evaluated(instance, _) => &instance.files_read,
            Self::Checked(result) => &result.files_read,
        }
    }
}

impl<'w> AnalysisRun<'w> {
    /// Evaluates each root module of `discovered_roots` in each environment. Returns the selected roots and their
    /// instances.
    pub(super) fn evaluate_roots(
        &self,
        discovered_roots: &'w DiscoveredRoots<'w>,
    ) -> (Vec<&'w RootModule<'w>>, Vec<InstanceState<'w>>) {
        let evaluated_roots = discovered_roots.roots.iter().filter(|root| root.needs_evaluation());
        self.progress.set_total(evaluated_roots.map(|root| root.environments.len()).sum());
        let reads_selected_file = |instance: &InstanceState| {
            has_overlapping_path(instance.get_files_read(), &discovered_roots.selected_non_terraform_paths)
        };
        let (roots, instances): (Vec<_>, Vec<_>) = discovered_roots
            .roots
            .par_iter()
            .map(|root| (root, self.evaluate_environments(root)))
            .filter(|(root, instances)| {
                !root.is_selected_only_by_data_file || instances.iter().any(reads_selected_file)
            })
            .unzip();
        (roots, instances.into_iter().flatten().collect())
    }

    fn evaluate_environments(&self, root: &'w RootModule<'w>) -> Vec<InstanceState<'w>> {
        if !root.needs_evaluation() {
            return Vec::new();
        }
        let needs_link = rules::has_project_rules(&self.configs[root.project_index].policy);
        let instances = root.environments.par_iter().filter_map(|environment| {
            let inputs = InstanceInputs { root, module: root.module, environment: Some(environment) };
            if needs_link {
                self.evaluate_for_link(inputs)
            } else {
                self.evaluate_and_check(inputs).map(InstanceState::Checked)
            }
        });
        instances.inspect(|_| self.progress.increment_completed()).collect()
    }

    /// Evaluates an instance that the link stage needs. Returns `None` if the run is canceled.
    fn evaluate_for_link(&self, inputs: InstanceInputs<'w>) -> Option<InstanceState<'w>> {
        if (self.is_canceled)() {
            return None;
        }
        if let Some(result) = self.cache.get_result(inputs) {
            return Some(InstanceState::Checked(result));
        }
        let evaluator = self.create_evaluator(inputs);
        let mut instance = self.evaluate_instance(inputs, &evaluator);
        let sensitive_spans = evaluator.collect_sensitive_spans();
        instance.files_read.extend(evaluator.take_files_read());
        Some(InstanceState::Evaluated(Box::new(instance), sensitive_spans))
    }

    /// Evaluates and checks an instance that no other depends on. Returns `None` if the run is canceled.
    ///
    /// Checking it at once frees its model early, and skips the search for sensitive values if it has no findings.
    pub(super) fn evaluate_and_check(&self, inputs: InstanceInputs<'w>) -> Option<RootInstanceResult> {
        if (self.is_canceled)() {
            return None;
        }
        if let Some(result) = self.cache.get_result(inputs) {
            return Some(result);
        }
        let evaluator = self.create_evaluator(inputs);
        let mut result = self.check_instance(self.evaluate_instance(inputs, &evaluator));
        if !result.rule_results.findings.is_empty() {
            result.sensitive_spans = evaluator.collect_sensitive_spans();
            result.files_read.extend(evaluator.take_files_read());
        }
        self.cache.insert_result(inputs, &result);
        Some(result)
    }

    fn evaluate_instance(&self, inputs: InstanceInputs<'w>, evaluator: &Evaluator<'w>) -> EvaluatedInstance<'w> {
        let InstanceInputs { root, module, environment } = inputs;
        // Without an `environment`, `module` is a child module that is checked on its own. The local modules that it
        // calls are also checked on their own, so only its calls to external modules are followed.
        let traversal = if environment.is_some() { ModuleTraversal::AllCalls } else { ModuleTraversal::ExternalCalls };
        let model = providers::build_model(evaluator, &root.module_tree, traversal);
        let disabled_pool = self.find_disabled_pool(root, evaluator, &model);
        let mut files_read = evaluator.take_files_read();
        if let Some(unit) = &module.terragrunt_unit {
            files_read.extend(unit.config.files_read.iter().chain(&unit.var_file_paths).cloned());
        }
        EvaluatedInstance {
            inputs,
            root_instance: RootInstance::new(&self.projects[root.project_index], module.get_root_dir(), environment),
            disabled_pool,
            files_read,
            model,
        }
    }

    /// Returns the model of `inputs` and of all its child modules, without checking or caching it.
    pub(super) fn build_model(&self, inputs: InstanceInputs) -> Model {
        providers::build_model(&self.create_evaluator(inputs), &inputs.root.module_tree, ModuleTraversal::AllCalls)
    }

    fn create_evaluator<'a>(&self, inputs: InstanceInputs<'a>) -> Evaluator<'a>
    where
        'w: 'a,
    {
        Evaluator::new(self.workspace, &self.projects[inputs.root.project_index], inputs.module, inputs.environment)
    }
}
