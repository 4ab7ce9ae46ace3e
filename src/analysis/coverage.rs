//! Statistics about what an analysis checked, and lists of what it could not check.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::RootInstanceResult;
use super::merged_results::collect_sorted_unique;
use super::pipeline::collect_source_files;
use crate::discovery::{DiscoveredRoots, RootModule};
use crate::source::Str;

/// What an analysis checked, and what it could not check.
pub struct Coverage {
    /// The number of module files and var files of the selected root modules.
    pub file_count: usize,
    /// The number of root modules that may declare node pools or networks.
    pub root_count: usize,
    /// The number of root instances (a root module in one environment) that have a cluster or a node pool.
    pub environment_count: usize,
    /// A cluster counts once in each environment.
    pub cluster_count: usize,
    /// A node pool counts once in each environment.
    pub pool_count: usize,
    /// The `source` addresses of the module calls that could not be resolved.
    pub unresolved_modules: Vec<Str>,
    /// The var files that no environment applies.
    pub unused_var_files: Vec<PathBuf>,
    /// The files of the selected Terragrunt units whose configuration or source could not be read.
    pub terragrunt_files: Vec<PathBuf>,
    /// Each directory that could not be listed, with the I/O error message.
    pub unreadable_directories: Vec<(PathBuf, String)>,
    /// Sorted by path.
    pub configs: Vec<AppliedConfig>,
}

/// A config file that applied to the analysis.
pub struct AppliedConfig {
    pub path: PathBuf,
    /// The outer config that would apply without this one.
    pub replaced_path: Option<PathBuf>,
}

impl Coverage {
    /// Returns the coverage of the selected `roots` of `discovered_roots`, whose instances gave `results` under
    /// `configs`.
    pub(super) fn from_results(
        discovered_roots: &DiscoveredRoots,
        roots: &[&RootModule],
        results: &[RootInstanceResult],
        configs: Vec<AppliedConfig>,
    ) -> Self {
        let dirs_with_pools: FxHashSet<_> = results
            .iter()
            .filter(|result| result.pool_count > 0)
            .map(|result| result.root_instance.root_dir.as_path())
            .collect();
        let is_relevant = |root: &RootModule| {
            root.module_tree.may_have_modeled_resources(root.module)
                || dirs_with_pools.contains(root.module.get_root_dir())
        };
        Self {
            file_count: collect_source_files(roots.iter().copied(), &[]).len(),
            root_count: roots.iter().filter(|root| is_relevant(root)).count(),
            environment_count: results.iter().filter(|result| result.cluster_count + result.pool_count > 0).count(),
            cluster_count: results.iter().map(|result| result.cluster_count).sum(),
            pool_count: results.iter().map(|result| result.pool_count).sum(),
            unresolved_modules: collect_sorted_unique(
                roots.iter().flat_map(|root| root.module_tree.unresolved_sources.iter().cloned()),
            ),
            unused_var_files: discovered_roots.unused_var_files.clone(),
            terragrunt_files: collect_sorted_unique(roots.iter().filter_map(|root| {
                let unit = root.module.terragrunt_unit.as_ref()?;
                let is_unread = unit.unresolved_source.is_some() || unit.config.missing_config.is_some();
                is_unread.then(|| unit.config.parsed_files[0].source.path.clone())
            })),
            unreadable_directories: discovered_roots.unreadable_dirs.clone(),
            configs,
        }
    }
}
