//! The discover stage: finds the selected root modules, their environments, and the other files that get findings.

use std::sync::Arc;

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analysis::AnalysisCache;
use crate::analysis::coverage_gaps::UnevaluatedSources;
use crate::analysis::suppressions::SuppressionIndex;
use crate::discovery::{DiscoveredRoots, RootModule, Selection, discover_roots};
use crate::error::Error;
use crate::providers::RESOURCE_FILTER;
use crate::source::SourceFile;
use crate::workspace::{Environment, Module, Project, Workspace};

/// The result of the discover stage.
pub(super) struct Discovery<'w> {
    pub roots: DiscoveredRoots<'w>,
    /// One entry for each project.
    pub unevaluated_sources: Vec<UnevaluatedSources>,
    /// The selected files that belong to no module, such as configs and NodePool manifests.
    pub non_module_files: Vec<Arc<SourceFile>>,
}

impl<'w> Discovery<'w> {
    /// Discovers the part of `projects` that `selection` names. `unit_modules` has their Terragrunt units.
    pub(crate) fn from_projects(
        workspace: &'w Workspace,
        projects: &'w [Project],
        unit_modules: &'w [Vec<Module>],
        selection: &'w Selection,
        cache: &AnalysisCache,
    ) -> Result<Self, Error> {
        let read_sources = |project| UnevaluatedSources::from_project(workspace, project, selection, cache);
        let (roots, unevaluated_sources) = rayon::join(
            || discover_roots(workspace, projects, unit_modules, selection, &RESOURCE_FILTER),
            || projects.par_iter().map(read_sources).collect::<Vec<_>>(),
        );
        let config_paths = projects.iter().filter_map(|project| project.config_path.as_ref());
        let mut non_module_files: Vec<_> =
            config_paths.filter_map(|path| workspace.sources.find_by_path(path)).collect();
        non_module_files.extend(unevaluated_sources.iter().flat_map(UnevaluatedSources::iter_files).cloned());
        Ok(Self { roots: roots?, unevaluated_sources, non_module_files })
    }

    /// Parses the ignore comments of all discovered files. They may name `rule_names`, and expire relative to `today`.
    pub(crate) fn index_suppressions(&self, rule_names: &[&str], today: Date) -> SuppressionIndex {
        // `unapplied_var_files` set variables that no root module receives, so they may belong to no environment.
        let unapplied_files = self.roots.unapplied_var_files.iter().map(|file| &file.parsed_file.source);
        let extra_files: Vec<_> = self.non_module_files.iter().chain(unapplied_files).cloned().collect();
        SuppressionIndex::from_files(collect_source_files(self.roots.roots.iter(), &extra_files), rule_names, today)
    }
}

/// Returns the module files, Terragrunt files and var files of `roots` and then `extra_files`, without duplicates, and
/// without files outside the user's code.
pub(in crate::analysis) fn collect_source_files<'r>(
    roots: impl Iterator<Item = &'r RootModule<'r>>,
    extra_files: &'r [Arc<SourceFile>],
) -> Vec<&'r Arc<SourceFile>> {
    let parsed_files = roots.flat_map(|root| {
        let var_files = root.environments.iter().flat_map(Environment::iter_var_files);
        root.module_tree.modules.iter().flat_map(|module| module.iter_input_files()).chain(var_files)
    });
    let mut seen_ids = FxHashSet::default();
    let files = parsed_files.map(|parsed_file| &parsed_file.source).chain(extra_files);
    files.filter(|file| file.make_span(0..0).is_user_code() && seen_ids.insert(file.id)).collect()
}
