//! Finds the YAML files that declare Karpenter NodePools and that no root module reads.
//!
//! Each is a coverage gap: code whose node pools are not checked, which is reported as `pools-unchecked`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analysis::run::AnalysisRun;
use crate::analysis::{AnalysisCache, RootInstanceResult};
use crate::descriptors::RuleId;
use crate::discovery::{DiscoveredRoots, Selection, discover_roots};
use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::{NODE_POOL_FILE_HELP, RESOURCE_FILTER, find_node_pool_documents};
use crate::rules::FindingFilter;
use crate::source::{SourceFile, SourceKind, format_relative_path, is_within};
use crate::workspace::{Project, Workspace};

/// Returns the selected YAML files of `project` that declare a NodePool or a Provisioner.
pub(super) fn read_node_pool_files(
    workspace: &Workspace,
    project: &Project,
    selection: &Selection,
    cache: &AnalysisCache,
) -> Vec<Arc<SourceFile>> {
    let paths: Vec<_> = {
        let unrelated_files = cache.lock_yaml_files_without_pools();
        let is_project_selected = selection.contains_project(project);
        let paths = project.iter_yaml_files().filter(|path| is_project_selected || selection.contains_path(path));
        paths.filter(|path| !unrelated_files.contains(path.as_os_str())).collect()
    };
    let (files, unrelated_paths): (Vec<_>, Vec<_>) = paths.into_par_iter().partition_map(|path| {
        match workspace.read_if_relevant(path, |bytes| !find_node_pool_documents(bytes).is_empty()) {
            Some(file) => Either::Left(file),
            None => Either::Right(path.as_os_str().to_owned()),
        }
    });
    cache.lock_yaml_files_without_pools().extend(unrelated_paths);
    files
}

impl AnalysisRun<'_> {
    /// Returns a gap for each of the NodePool `files` of `project` that no root module of `discovered_roots` reads.
    pub(super) fn find_node_pool_file_gaps(
        &self,
        project: &Project,
        files: &[Arc<SourceFile>],
        discovered_roots: &DiscoveredRoots,
        results: &[RootInstanceResult],
    ) -> Vec<CoverageGap> {
        let mut files = files.to_vec();
        remove_files_read(&mut files, results.iter().flat_map(|result| &result.files_read));
        if !files.is_empty() {
            // A block with a syntax error is not evaluated, and may read any file under `root_dir`. The syntax error
            // already fails the run, so those files are not reported.
            for result in results.iter().filter(|result| self.has_failing_syntax_error(result)) {
                files.retain(|file| !is_within(&file.path, &result.root_instance.root_dir));
            }
        }
        if !files.is_empty() {
            remove_files_read(&mut files, self.list_files_that_roots_may_apply(discovered_roots).iter());
        }
        files.iter().filter_map(|file| build_gap(file, project)).collect()
    }

    fn has_failing_syntax_error(&self, result: &RootInstanceResult) -> bool {
        let filter = self.build_finding_filter(result.project_index, &result.pool_resources);
        result
            .rule_results
            .findings
            .iter()
            .any(|finding| finding.rule == RuleId::SyntaxError && filter.fails_run(finding))
    }

    /// Returns the paths that any root module reads in any environment, even a root module or environment that is not
    /// in `discovered_roots`.
    ///
    /// Each module is also evaluated with its variables unknown, to include a manifest that only a variable's value
    /// disables.
    fn list_files_that_roots_may_apply(&self, discovered_roots: &DiscoveredRoots) -> Vec<PathBuf> {
        let is_selection_restricted = !self.selection.environments.is_empty()
            || !self.selection.cli_inputs.is_empty()
            || !self.projects.iter().all(|project| self.selection.contains_project(project));
        let all_discovered = is_selection_restricted.then(|| {
            let paths = self.projects.iter().map(|project| project.dir.clone()).collect();
            let tf_var_env_variables = self.selection.tf_var_env_variables.clone();
            let selection = Selection { paths, tf_var_env_variables, ..Selection::default() };
            // A discovery error is reported by a run that selects the project with the invalid setting.
            discover_roots(self.workspace, self.projects, self.unit_modules, &selection, &RESOURCE_FILTER)
                .unwrap_or_default()
        });
        let discovered_roots = all_discovered.as_ref().unwrap_or(discovered_roots);
        let mut seen_directories = FxHashSet::default();
        let mut evaluations = Vec::new();
        for root in
            discovered_roots.roots.iter().filter(|root| root.module_tree.has_manifests_or_provisioners(root.module))
        {
            let project = &self.projects[root.project_index];
            if is_selection_restricted {
                evaluations
                    .extend(root.environments.iter().map(|environment| (project, root.module, Some(environment))));
            }
            for &module in &root.module_tree.modules {
                if module.source_kind == SourceKind::User
                    && root.module_tree.has_manifests_or_provisioners(module)
                    && seen_directories.insert(&module.dir)
                {
                    evaluations.push((project, module, None));
                }
            }
        }
        evaluations
            .into_par_iter()
            .flat_map_iter(|(project, module, environment)| {
                self.summarize_module(project, module, environment).files_read.clone()
            })
            .collect()
    }
}

fn remove_files_read<'p>(files: &mut Vec<Arc<SourceFile>>, paths_read: impl Iterator<Item = &'p PathBuf>) {
    if !files.is_empty() {
        let paths_read: FxHashSet<&Path> = paths_read.map(PathBuf::as_path).collect();
        files.retain(|file| !paths_read.contains(file.path.as_path()));
    }
}

fn build_gap(file: &SourceFile, project: &Project) -> Option<CoverageGap> {
    let documents = find_node_pool_documents(&file.bytes);
    let first_document = documents.first()?;
    let span = file.make_span(first_document.kind_range.clone());
    let path = format_relative_path(&file.path, &project.repository_root);
    let node_pools = match documents.len() {
        1 => format!("a Karpenter {}", first_document.kind),
        count => format!("{count} Karpenter NodePools"),
    };
    Some(CoverageGap {
        resource: ResourceInfo::from_span(span, format!("`{path}`")),
        span,
        label: "this node pool is not checked",
        message: format!("`{path}` declares {node_pools}, and no root module applies that file as a manifest"),
        // The key includes the NodePool count, so that a baseline entry stops matching when a NodePool is added to the
        // file.
        fingerprint_key: format!("{path}:{}", documents.len()).into(),
        help: NODE_POOL_FILE_HELP.into(),
    })
}
