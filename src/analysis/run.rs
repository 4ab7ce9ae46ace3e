//! The state that all stages of one analysis share.

use std::sync::Arc;

use super::configured_filter::ConfiguredFilter;
use super::coverage_gaps::UnevaluatedSources;
use super::progress::ProgressCounters;
use super::suppressions::SuppressionIndex;
use super::{AnalysisCache, AnalysisOptions};
use crate::config::Config;
use crate::discovery::Selection;
use crate::model::ResourceInfo;
use crate::workspace::{CliInput, Module, Project, Workspace};

/// The inputs of one analysis. `configs`, `unit_modules` and `unevaluated_sources` are parallel to `projects`.
pub(super) struct AnalysisRun<'w> {
    pub workspace: &'w Workspace,
    pub options: &'w AnalysisOptions,
    pub selection: &'w Selection,
    pub projects: &'w [Project],
    pub configs: &'w [Config],
    /// The root modules of the Terragrunt units, whether or not they are selected.
    pub unit_modules: &'w [Vec<Module>],
    pub suppressions: &'w SuppressionIndex,
    pub unevaluated_sources: &'w [UnevaluatedSources],
    pub cache: &'w AnalysisCache,
    /// Once this returns `true`, the remaining root instances are skipped and the caller discards the result.
    pub is_canceled: &'w (dyn Fn() -> bool + Sync),
    pub progress: &'w ProgressCounters,
}

impl AnalysisRun<'_> {
    /// Returns the filter for findings in the project at `project_index`.
    ///
    /// `pool_resources` are the node pools of the root instance that the findings come from.
    pub(crate) fn build_finding_filter<'a>(
        &'a self,
        project_index: usize,
        pool_resources: &'a [Arc<ResourceInfo>],
    ) -> ConfiguredFilter<'a> {
        ConfiguredFilter {
            options: self.options,
            config: &self.configs[project_index],
            suppressions: self.suppressions,
            root_instance: None,
            pool_resources,
        }
    }

    /// Returns `true` if the run selects every root module of `project`, in every environment.
    pub(crate) fn is_fully_selected(&self, project: &Project) -> bool {
        self.selection.contains_project(project)
            && self.selection.environments.is_empty()
            && !self.has_var_file_option()
    }

    /// Returns `true` if the command line has a `--var-file` option.
    pub(crate) fn has_var_file_option(&self) -> bool {
        self.selection.cli_inputs.iter().any(|input| matches!(input, CliInput::VarFile(_)))
    }
}
