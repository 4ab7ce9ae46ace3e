//! Finds the var files with values that no environment applies, and the modules that they may be intended for.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::root_discovery::RootDiscovery;
use super::test_paths::is_in_test_directory_relative_to;
use super::var_file_matcher::{PathDistance, VarFileMatcher};
use super::{CandidateRoot, DiscoveredRoots, RootModule, UnappliedVarFile};
use crate::error::Error;
use crate::source::{Str, is_within};
use crate::workspace::VarFile;

/// The maximum number of candidate modules for one file. Each costs one evaluation.
const MAX_CANDIDATE_COUNT: usize = 3;

/// The modules that have been built as candidates, by node index. Several files may share one.
type CandidateCache<'w> = FxHashMap<usize, Arc<RootModule<'w>>>;

/// A var file, and how the root modules use it.
struct FileUsage<'f> {
    file: &'f VarFile,
    /// The roots that match the file, whether or not they use it.
    matching_roots: &'f [usize],
    /// The variables that `file` sets, but that are not declared by any root that uses `file`.
    unapplied_names: Vec<&'f Str>,
}

impl<'w> RootDiscovery<'_, 'w> {
    /// Adds two kinds of var files of the project at `project_index` to `discovered`. A file is unused if no root
    /// module uses it, and unapplied if it sets a variable that no root module receives.
    ///
    /// `matcher` holds the files, and `roots_by_file` the matching roots of each file. A file is checked in two cases:
    /// it is selected, or it matches a root in `selected_roots` whose `environment` blocks do not list it.
    pub(super) fn add_unused_files(
        &self,
        discovered: &mut DiscoveredRoots<'w>,
        project_index: usize,
        matcher: &VarFileMatcher,
        roots_by_file: &[Vec<usize>],
        selected_roots: &FxHashSet<usize>,
    ) -> Result<(), Error> {
        let files = matcher.files();
        let configured_paths = LazyCell::new(|| self.collect_configured_var_files());
        let symlinks = files.iter().filter(|file| file.path != file.parsed_file.source.path);
        let symlink_targets: FxHashSet<_> = symlinks.map(|file| &file.parsed_file.source.path).collect();
        let mut candidate_cache = CandidateCache::default();
        for (file, matching_roots) in files.iter().zip(roots_by_file) {
            // A root with `environment` blocks uses only the files that they list.
            let (mut configured_roots, using_roots): (Vec<usize>, Vec<usize>) =
                matching_roots.iter().partition(|&&root| self.has_environment_blocks(root));
            configured_roots.retain(|&root| !self.graph.get_project(root).is_skipped);
            let is_selected =
                self.is_selected_file(file) || configured_roots.iter().any(|root| selected_roots.contains(root));
            if !is_selected || matcher.is_auto_loaded_by_root(file) || symlink_targets.contains(&file.path) {
                continue;
            }
            let is_used = !using_roots.is_empty();
            let unapplied_names = matcher.list_undeclared_names(file, &using_roots);
            if (is_used && unapplied_names.is_empty()) || configured_paths.contains(&file.parsed_file.source.path) {
                continue;
            }
            if !is_used {
                discovered.unused_var_files.push(file.path.clone());
            }

            let is_auto_loaded_by_module =
                file.is_auto_loaded() && self.graph.find_node_by_dir(file.get_dir()).is_some();
            if file.is_sample() || is_auto_loaded_by_module {
                continue;
            }
            let (reporting_project_index, modules) = match configured_roots.first() {
                // The project whose config has the `environment` blocks reports `file`. That project may be nested in
                // the project that contains `file`.
                Some(&root) => (self.graph.nodes[root].project_index, configured_roots),
                None if is_in_test_directory_relative_to(file.get_dir(), &self.projects[project_index].dir) => continue,
                None => (project_index, self.rank_modules(matcher, file, &unapplied_names, &using_roots)),
            };
            let usage = FileUsage { file, matching_roots, unapplied_names };
            discovered.unapplied_var_files.push(UnappliedVarFile {
                project_index: reporting_project_index,
                parsed_file: Arc::clone(&file.parsed_file),
                is_partly_used: is_used,
                candidates: self.build_candidates(matcher, &usage, &modules, &mut candidate_cache)?,
            });
        }
        Ok(())
    }

    /// Returns the paths of the var files that the `environment` blocks of any root module list.
    fn collect_configured_var_files(&self) -> FxHashSet<PathBuf> {
        let roots = (0..self.graph.nodes.len()).filter(|&node| self.graph.nodes[node].is_root);
        roots.flat_map(|root| self.iter_configured_var_files(root)).collect()
    }

    /// Returns the modules that declare some of `unapplied_names` and may share `file` with `using_roots`.
    ///
    /// The modules that declare the most variables of `file` come first. In a tie, the module nearest to `file` comes
    /// first.
    fn rank_modules(
        &self,
        matcher: &VarFileMatcher,
        file: &VarFile,
        unapplied_names: &[&Str],
        using_roots: &[usize],
    ) -> Vec<usize> {
        let mut modules: Vec<usize> =
            unapplied_names.iter().flat_map(|name| matcher.get_declaring_roots(name)).copied().collect();
        if using_roots.is_empty() {
            let called_modules = unapplied_names.iter().flat_map(|name| self.graph.get_declaring_called_modules(name));
            modules.extend(called_modules.filter(|&&module| matcher.declares_most_variables(file, module)));
        }
        modules.sort_unstable();
        modules.dedup();
        // A file inside a root module is shared only with modules inside that root module.
        let may_share_file = |module: usize, root: usize| {
            let root_dir = self.graph.get_dir(root);
            matcher.is_in_same_subtree(file, module, root)
                && (!is_within(file.get_dir(), root_dir) || is_within(self.graph.get_dir(module), root_dir))
        };
        modules.retain(|&module| {
            !matcher.is_only_one_in_test_directory(file, module)
                && using_roots.iter().all(|&root| may_share_file(module, root))
        });
        modules.sort_by_cached_key(|&module| {
            let distance = PathDistance::from_dirs(file.get_dir(), self.graph.get_dir(module));
            (Reverse(matcher.count_declared_variables(file, module)), distance)
        });
        modules
    }

    /// Returns the first [`MAX_CANDIDATE_COUNT`] of `modules` that need evaluation, as candidates for `usage.file`.
    fn build_candidates(
        &self,
        matcher: &VarFileMatcher,
        usage: &FileUsage,
        modules: &[usize],
        cache: &mut CandidateCache<'w>,
    ) -> Result<Vec<CandidateRoot<'w>>, Error> {
        let mut candidates = Vec::new();
        for &module in modules {
            let root = match cache.entry(module) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Arc::new(self.build_candidate_root(module)?)),
            };
            if !root.needs_evaluation() {
                continue;
            }
            let declared_names = usage.unapplied_names.iter().filter(|name| matcher.declares_variable(module, name));
            candidates.push(CandidateRoot {
                root: Arc::clone(root),
                variable_names: declared_names.map(|&name| name.clone()).collect(),
                is_close_match: usage.matching_roots.contains(&module)
                    || matcher.declares_most_variables(usage.file, module),
                has_environment_blocks: self.has_environment_blocks(module),
            });
            if candidates.len() == MAX_CANDIDATE_COUNT {
                break;
            }
        }
        Ok(candidates)
    }

    /// Returns the module at `node` as a root module, with only its auto-loaded var files and `environment` blocks.
    fn build_candidate_root(&self, node: usize) -> Result<RootModule<'w>, Error> {
        let entries = self.graph.nodes[node].listing.var_files.iter();
        let files: Vec<_> = entries.map(|entry| VarFile::from_entry(self.workspace, entry)).collect();
        self.build_root(node, files.iter().filter(|file| file.is_auto_loaded()))
    }
}
