//! The merge stage: combines the results of all root instances into one [`Analysis`].

use std::cell::LazyCell;
use std::sync::Arc;

use super::discover::{Discovery, collect_source_files};
use crate::analysis::finding_merger::FindingMerger;
use crate::analysis::run::AnalysisRun;
use crate::analysis::suppressions::UndecidedCheckIndex;
use crate::analysis::{Analysis, Coverage, EvaluatedModel, RootInstance, RootInstanceResult};
use crate::config::Suppression;
use crate::discovery::RootModule;
use crate::error::Error;
use crate::rules::RuleResults;

impl AnalysisRun<'_> {
    /// Filters, deduplicates and sorts the findings of `selected_roots`, and adds those about the projects' files.
    pub(super) fn merge_results(
        &self,
        discovery: &Discovery,
        selected_roots: &[&RootModule],
        mut results: Vec<RootInstanceResult>,
        child_module_results: Vec<RootInstanceResult>,
    ) -> Result<Analysis, Error> {
        let applied_configs = self.list_applied_configs(selected_roots);
        let coverage = Coverage::from_results(&discovery.roots, selected_roots, &results, applied_configs);
        results.extend(child_module_results);
        let mut merger = FindingMerger::default();
        for result in &results {
            let filter = self.build_finding_filter(result.project_index, &result.pool_resources);
            merger.add_results(&result.root_instance, &result.rule_results, &filter);
        }
        let mut root_instances: Vec<_> = results.iter().map(|result| Arc::clone(&result.root_instance)).collect();
        // An ignore comment can be reported as unused only after the findings above have been filtered.
        root_instances.extend(self.merge_project_findings(&mut merger, discovery, selected_roots, &results)?);
        let mut models = Vec::new();
        let mut sensitive_spans = Vec::new();
        for result in results {
            sensitive_spans.extend(result.sensitive_spans);
            if self.options.retains_models
                && let Some(model) = result.model
            {
                let policy = &self.configs[result.project_index].policy;
                models.push(EvaluatedModel {
                    root_instance: result.root_instance,
                    model,
                    project_dir: self.projects[result.project_index].dir.clone(),
                    classification_key: policy.classification.as_ref().map(|block| block.key.value.clone()),
                    requires_disjoint_networks: policy.disjoint_networks_span.is_some(),
                });
            }
        }
        let suppressed_count = merger.count_suppressed();
        let (findings, undecided_checks) = merger.into_sorted_results(&self.workspace.sources);
        let cache = self.cache.clone();
        Ok(Analysis {
            findings,
            suppressed_count,
            undecided_checks,
            root_instances,
            models,
            coverage,
            sensitive_spans,
            cache,
        })
    }

    /// Adds the findings that belong to no root module to `merger`.
    ///
    /// Returns a pseudo root instance, located at the project directory, for each project that has such findings.
    fn merge_project_findings(
        &self,
        merger: &mut FindingMerger,
        discovery: &Discovery,
        selected_roots: &[&RootModule],
        results: &[RootInstanceResult],
    ) -> Result<Vec<Arc<RootInstance>>, Error> {
        let files = if self.suppressions.is_empty() {
            Vec::new()
        } else {
            collect_source_files(selected_roots.iter().copied(), &discovery.non_module_files)
        };
        let undecided_index = LazyCell::new(|| UndecidedCheckIndex::from_results(results, self.suppressions));
        let may_match = |suppression: &Suppression| undecided_index.may_match_undecided_check(suppression);
        let mut project_instances = Vec::new();
        for (project_index, project) in self.projects.iter().enumerate().filter(|(_, project)| !project.is_skipped) {
            let findings =
                self.collect_project_findings(project_index, &discovery.roots, &files, results, &may_match)?;
            if !findings.is_empty() {
                let instance = Arc::new(RootInstance::new(project, &project.dir, None));
                let rule_results = RuleResults { findings, undecided_checks: Vec::new() };
                merger.add_results(&instance, &rule_results, &self.build_finding_filter(project_index, &[]));
                project_instances.push(instance);
            }
        }
        Ok(project_instances)
    }
}
