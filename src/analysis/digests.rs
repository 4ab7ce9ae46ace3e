//! Computes digests of the evaluated arguments of each root instance (a root module in one environment) that reads
//! given files, so that the side effects of a fix can be detected. Root modules without node pools are included.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::AnalysisOptions;
use super::terragrunt_units::load_terragrunt_units;
use super::thread_pool::get_thread_pool;
use crate::discovery::discover_roots;
use crate::error::Error;
use crate::eval::{ArgumentDigests, Evaluator};
use crate::providers::RESOURCE_FILTER;
use crate::source::Str;
use crate::workspace::Workspace;

/// The digests of the evaluated arguments of one root instance.
pub(crate) struct RootInstanceDigest {
    pub root_dir: PathBuf,
    pub environment: Str,
    /// The requested paths that the root instance reads.
    pub paths_read: Vec<PathBuf>,
    /// `None` if the root module is too large to evaluate completely.
    pub arguments: Option<ArgumentDigests>,
}

/// Returns a digest of each root instance in `options` that reads one of `paths` and passes `is_selected`.
///
/// `is_selected` takes the root directory and the environment name.
pub(crate) fn compute_root_instance_digests(
    workspace: &Workspace,
    options: &AnalysisOptions,
    paths: &FxHashSet<PathBuf>,
    is_selected: &(dyn Fn(&Path, &str) -> bool + Sync),
) -> Result<Vec<RootInstanceDigest>, Error> {
    get_thread_pool()?.install(|| {
        let (selection, configured_projects) = options.load_validated_projects(workspace)?;
        let unit_modules = load_terragrunt_units(workspace, &configured_projects.projects, &selection);
        let discovered_roots =
            discover_roots(workspace, &configured_projects.projects, &unit_modules, &selection, &RESOURCE_FILTER)?;
        let mut instances = Vec::new();
        for root in &discovered_roots.roots {
            for environment in &root.environments {
                if is_selected(root.module.get_root_dir(), &environment.name) {
                    instances.push((root, environment));
                }
            }
        }
        let digests = instances.into_par_iter().filter_map(|(root, environment)| {
            let project = &configured_projects.projects[root.project_index];
            let parsed_files = root
                .module_tree
                .modules
                .iter()
                .flat_map(|module| module.iter_input_files())
                .chain(environment.iter_var_files());
            let unit_paths = root.module.terragrunt_unit.iter().flat_map(|unit| &unit.config.files_read);
            let input_paths =
                parsed_files.map(|parsed_file| &parsed_file.source.path).chain(&project.config_path).chain(unit_paths);
            let mut paths_read: Vec<_> = input_paths.filter(|path| paths.contains(*path)).cloned().collect();
            // Only evaluation shows which data files a root module reads.
            if paths_read.is_empty() && discovered_roots.selected_non_terraform_paths.is_empty() {
                return None;
            }
            let evaluator = Evaluator::new(workspace, project, root.module, Some(environment));
            let arguments = evaluator.compute_argument_digests();
            paths_read.extend(evaluator.take_files_read().into_iter().filter(|path| paths.contains(path)));
            paths_read.sort_unstable();
            paths_read.dedup();
            if paths_read.is_empty() {
                return None;
            }
            Some(RootInstanceDigest {
                root_dir: root.module.get_root_dir().into(),
                environment: environment.name.clone(),
                paths_read,
                arguments,
            })
        });
        Ok(digests.collect())
    })
}
