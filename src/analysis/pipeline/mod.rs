//! The stages of an analysis: discover, evaluate, link, check and merge.

mod check;
mod discover;
mod empty_defaults;
mod evaluate;
mod link;
mod merge;

use super::configs::ConfiguredProjects;
use super::progress::ProgressCounters;
use super::run::AnalysisRun;
use super::terragrunt_units::load_terragrunt_units;
use super::{Analysis, AnalysisCache, AnalysisOptions};
use crate::discovery::Selection;
use crate::error::Error;
use crate::workspace::Workspace;
use discover::Discovery;

pub(super) use discover::collect_source_files;

/// Analyzes the part of `configured_projects` that `selection` names.
///
/// The result is incomplete if `is_canceled` returned `true` during the run.
pub(super) fn analyze_projects(
    workspace: &Workspace,
    options: &AnalysisOptions,
    (selection, configured_projects): (&Selection, &ConfiguredProjects),
    cache: &AnalysisCache,
    is_canceled: &(dyn Fn() -> bool + Sync),
    progress: &ProgressCounters,
) -> Result<Analysis, Error> {
    let unit_modules = &load_terragrunt_units(workspace, &configured_projects.projects, selection);
    let discovery = Discovery::from_projects(workspace, &configured_projects.projects, unit_modules, selection, cache)?;
    let run = AnalysisRun {
        workspace,
        options,
        selection,
        projects: &configured_projects.projects,
        unit_modules,
        configs: &configured_projects.configs,
        suppressions: &discovery.index_suppressions(&configured_projects.list_rule_names(), options.today),
        unevaluated_sources: &discovery.unevaluated_sources,
        cache,
        is_canceled,
        progress,
    };
    let (selected_roots, instances) = run.evaluate_roots(&discovery.roots);
    // The link stage groups `instances` by project, for the project-scoped rules.
    let project_links = run.link_projects(&instances)?;
    let results = run.check_instances(instances, &project_links);
    let child_module_results = run.check_child_modules(&selected_roots);
    run.merge_results(&discovery, &selected_roots, results, child_module_results)
}
