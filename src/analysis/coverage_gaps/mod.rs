//! Finds the code that defines or sizes node pools and that no root instance evaluates.
//!
//! Each such coverage gap is reported as `pools-unchecked`.

mod module_evaluation;
mod node_pool_files;
mod preprocessed_files;
mod unevaluated_sources;
mod unused_var_files;

use super::RootInstanceResult;
use super::run::AnalysisRun;
use crate::discovery::DiscoveredRoots;
use crate::model::CoverageGap;

pub(super) use module_evaluation::ModuleEvaluationSummary;
pub(super) use unevaluated_sources::UnevaluatedSources;

impl AnalysisRun<'_> {
    /// Returns the coverage gaps in the selected files of the project at `project_index`.
    pub(super) fn find_coverage_gaps(
        &self,
        project_index: usize,
        discovered_roots: &DiscoveredRoots,
        results: &[RootInstanceResult],
    ) -> Vec<CoverageGap> {
        let (project, sources) = (&self.projects[project_index], &self.unevaluated_sources[project_index]);
        let mut gaps = self.find_node_pool_file_gaps(project, &sources.node_pool_files, discovered_roots, results);
        gaps.extend(self.find_preprocessed_file_gaps(project));
        gaps.extend(self.find_unused_var_file_gaps(project_index, discovered_roots, results));
        gaps
    }
}
