//! The check stage: runs the rules on the model of each root instance (a root module in one environment).
//!
//! The constraint pass finds violations of cloud and provider requirements. A root-scoped rule reads the model of one
//! root instance, and a project-scoped rule compares those of a whole project.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::evaluate::{EvaluatedInstance, InstanceState};
use super::link::ProjectLink;
use crate::analysis::RootInstanceResult;
use crate::analysis::configured_filter::ConfiguredFilter;
use crate::analysis::reusable_module::downgrade_findings_from_defaults;
use crate::analysis::root_instance::InstanceInputs;
use crate::analysis::run::AnalysisRun;
use crate::config::{Policy, PolicyEvaluator};
use crate::descriptors::RuleId;
use crate::discovery::RootModule;
use crate::model::Model;
use crate::rules::{self, FindingFilter, RuleInputs};
use crate::source::SourceKind;
use crate::workspace::is_reusable_module;

impl<'w> AnalysisRun<'w> {
    /// Runs the project-scoped rules on each of `links`, and the root-scoped rules on the unchecked `instances`.
    pub(super) fn check_instances(
        &self,
        instances: Vec<InstanceState<'w>>,
        links: &[ProjectLink],
    ) -> Vec<RootInstanceResult> {
        let mut project_findings = Vec::new();
        for link in links {
            let project_model = link.to_project_model(&self.projects[link.project_index], &instances);
            for (root_instance_id, finding) in
                rules::run_project_rules(&project_model, &self.configs[link.project_index].policy)
            {
                project_findings.push((link.instance_indexes[root_instance_id.0], finding));
            }
        }
        let results = instances.into_par_iter().map(|state| match state {
            InstanceState::Checked(result) => result,
            InstanceState::Evaluated(instance, sensitive_spans) => {
                let inputs = instance.inputs;
                let result = RootInstanceResult { sensitive_spans, ..self.check_instance(*instance) };
                self.cache.insert_result(inputs, &result);
                result
            }
        });
        let mut results: Vec<_> = results.collect();
        // These findings depend on other instances, so they are added after the results are cached.
        for (instance_index, finding) in project_findings {
            results[instance_index].rule_results.findings.push(finding);
        }
        results
    }

    /// Checks the code of each local child module of `roots` once, with all its input variables unknown.
    pub(super) fn check_child_modules(&self, roots: &[&'w RootModule<'w>]) -> Vec<RootInstanceResult> {
        let plain_roots = roots.iter().filter(|root| root.module.terragrunt_unit.is_none());
        let mut seen_dirs: FxHashSet<&Path> = plain_roots.map(|root| root.module.dir.as_path()).collect();
        let mut child_modules = Vec::new();
        for &root in roots {
            // `modules[0]` is the root module.
            for &module in &root.module_tree.modules[1..] {
                if module.source_kind == SourceKind::User
                    && root.module_tree.may_have_modeled_resources(module)
                    && seen_dirs.insert(&module.dir)
                {
                    child_modules.push(InstanceInputs { root, module, environment: None });
                }
            }
        }
        child_modules.into_par_iter().filter_map(|inputs| self.evaluate_and_check(inputs)).collect()
    }

    /// Runs the constraint pass and the root-scoped rules on `instance`. The result has no sensitive spans.
    pub(super) fn check_instance(&self, instance: EvaluatedInstance<'w>) -> RootInstanceResult {
        let EvaluatedInstance { inputs, root_instance, mut model, disabled_pool, files_read } = instance;
        let project_index = inputs.root.project_index;
        let (project, config) = (&self.projects[project_index], &self.configs[project_index]);
        let is_child_module = inputs.environment.is_none();
        let violations = rules::check_constraints(&model);
        config.apply_custom_vm_sizes(&mut model);
        let pool_resources: Vec<_> = model.pools.iter().map(|pool| Arc::clone(&pool.resource)).collect();
        let filter = ConfiguredFilter {
            root_instance: Some(&root_instance),
            ..self.build_finding_filter(project_index, &pool_resources)
        };
        // The policy applies to the node pools of a child module only when a root module calls it.
        let empty_policy = Policy::default();
        let policy = if is_child_module { &empty_policy } else { &config.policy };
        let run_rules = |model: &Model, violations: &[_]| {
            let target = root_instance.to_root_instance_info();
            let policy_evaluator = &PolicyEvaluator::new(policy, model, self.workspace, project, target);
            let sources = &self.workspace.sources;
            let inputs =
                RuleInputs { policy_evaluator, sources, violations, today: self.options.today, filter: &filter };
            let results = if is_child_module { rules::run_code_rules(&inputs) } else { rules::run_root_rules(&inputs) };
            (results, policy_evaluator.list_applicable_block_spans())
        };
        let (mut rule_results, mut used_policy_block_spans) = run_rules(&model, &violations);
        // If a `label-invalid` or `taint-invalid` finding does not fail the run, the rules run again and check that
        // label or taint like a valid one.
        if rules::treat_suppressed_labels_and_taints_as_valid(&mut model, &rule_results, &filter) {
            (rule_results, used_policy_block_spans) = run_rules(&model, &violations);
        }
        if inputs.environment.is_some_and(|environment| is_reusable_module(project, inputs.module, environment)) {
            downgrade_findings_from_defaults(inputs.module, &mut rule_results.findings, || {
                let model = self.build_model(InstanceInputs { environment: None, ..inputs });
                run_rules(&model, &rules::check_constraints(&model)).0
            });
        }
        // `disabled_pool` is set if the root module has no node pool only because a variable has an empty default.
        if let Some(pool) = disabled_pool {
            if let Some(policy_span) = policy.first_block_header_span {
                let finding = rules::build_empty_root_finding(&pool.variable_name, pool.default_span, policy_span);
                rule_results.findings.push(finding);
            } else if filter.is_rule_enabled(&RuleId::PoolCount) {
                rule_results.undecided_checks.push(rules::build_empty_default_undecided_check(pool.resource));
            }
        }
        // A fix is verified against the model that it was suggested for.
        let is_retained =
            self.options.retains_models || rule_results.findings.iter().any(|finding| finding.fix_suggestion.is_some());
        RootInstanceResult {
            project_index,
            root_instance: Arc::new(root_instance),
            cluster_count: model.clusters.len(),
            pool_count: model.iter_pools_after_apply().count(),
            model: (is_retained && !is_child_module).then(|| Arc::new(model)),
            // A later run that reuses the result needs its model, so a result without one is not cached.
            is_cacheable: is_retained,
            sensitive_spans: Vec::new(),
            files_read,
            rule_results,
            pool_resources,
            used_policy_block_spans,
        }
    }
}
