//! Infers which root modules each var file of a project is for.
//!
//! Terraform gets that from `-var-file`, which is not in the code. A file matches the root modules that declare the
//! most of its variables. The distance between the directories breaks a tie, and then the names in the file's path.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::module_graph::{ModuleGraph, VariableIndex};
use super::root_names::RootNames;
use super::test_paths::is_in_test_directory_relative_to;
use crate::source::{Str, count_common_components, is_within};
use crate::workspace::{PathCache, UnreadableCause, VarFile};

/// Matches var files with root modules. A `usize` called `root`, `module` or `node` is a node index in `graph`.
pub(super) struct VarFileMatcher<'g, 'w> {
    graph: &'g ModuleGraph<'w>,
    /// Sorted.
    roots: Vec<usize>,
    files: &'g [VarFile],
    roots_by_variable: OnceLock<VariableIndex<'w>>,
    files_by_dir: OnceLock<FxHashMap<&'g OsStr, Vec<&'g VarFile>>>,
    /// The results of [`Self::get_sibling_roots`], by directory.
    sibling_roots: PathCache<Vec<usize>>,
}

/// The number of components in the relative path between two directories. If two paths are equally long, the path with
/// more `..` components counts as nearer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PathDistance {
    step_count: usize,
    /// How many of the steps enter a subdirectory.
    child_step_count: usize,
}

impl PathDistance {
    /// Returns the distance from `start_dir` to `end_dir`.
    pub(crate) fn from_dirs(start_dir: &Path, end_dir: &Path) -> Self {
        let common_count = count_common_components(start_dir, end_dir);
        let parent_step_count = start_dir.components().count() - common_count;
        let child_step_count = end_dir.components().count() - common_count;
        Self { step_count: parent_step_count + child_step_count, child_step_count }
    }

    fn count_parent_steps(self) -> usize {
        self.step_count - self.child_step_count
    }
}

impl<'g, 'w> VarFileMatcher<'g, 'w> {
    /// Returns a matcher of `files` with `roots`, which are sorted nodes of `graph`.
    pub(crate) fn new(graph: &'g ModuleGraph<'w>, roots: Vec<usize>, files: &'g [VarFile]) -> Self {
        Self {
            graph,
            roots,
            files,
            roots_by_variable: OnceLock::new(),
            files_by_dir: OnceLock::new(),
            sibling_roots: PathCache::default(),
        }
    }

    /// Returns the var files to match.
    pub(crate) fn files(&self) -> &'g [VarFile] {
        self.files
    }

    /// Returns the matching roots of each file, in the order of [`Self::files`].
    ///
    /// To save time, the result for a file may be empty if `is_relevant` rejects every root that could match it.
    pub(crate) fn match_all_files(&self, is_relevant: impl Fn(&VarFile, usize) -> bool + Sync) -> Vec<Vec<usize>> {
        self.files.par_iter().map(|file| self.match_file(file, &|root| is_relevant(file, root))).collect()
    }

    /// Returns the roots that match `file`.
    pub(crate) fn find_matching_roots(&self, file: &VarFile) -> Vec<usize> {
        self.match_file(file, &|_| true)
    }

    /// Returns the roots that declare the variable `name`.
    pub(crate) fn get_declaring_roots(&self, name: &Str) -> &[usize] {
        let index = self.roots_by_variable.get_or_init(|| self.graph.build_variable_index(self.roots.iter().copied()));
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns `true` if `file` is in the directory of a root module, and Terraform loads it automatically.
    pub(crate) fn is_auto_loaded_by_root(&self, file: &VarFile) -> bool {
        file.is_auto_loaded() && self.find_root_by_dir(file.get_dir()).is_some()
    }

    /// Returns `true` if `module` declares the variable `name`.
    pub(crate) fn declares_variable(&self, module: usize, name: &Str) -> bool {
        self.graph.get_outline(module).variable_names().binary_search(name).is_ok()
    }

    /// Returns how many of the variables of `file` are declared by `module`.
    pub(crate) fn count_declared_variables(&self, file: &VarFile, module: usize) -> usize {
        let declared_names = self.graph.get_outline(module).variable_names();
        file.iter_variable_names().filter(|name| declared_names.binary_search(name).is_ok()).count()
    }

    /// Returns `true` if `module` declares more than half of the variables of `file`.
    pub(crate) fn declares_most_variables(&self, file: &VarFile, module: usize) -> bool {
        is_majority(self.count_declared_variables(file, module), file.count_variables())
    }

    /// Returns the variables of `file` that none of `roots` declares.
    pub(crate) fn list_undeclared_names<'f>(&self, file: &'f VarFile, roots: &[usize]) -> Vec<&'f Str> {
        file.iter_variable_names()
            .filter(|name| !roots.iter().any(|&root| self.declares_variable(root, name)))
            .collect()
    }

    /// Returns `true` if `file` or `module` is in an example or test directory that does not contain the other.
    ///
    /// A partial match between them is then a coincidence.
    pub(crate) fn is_only_one_in_test_directory(&self, file: &VarFile, module: usize) -> bool {
        let module_dir = self.graph.get_dir(module);
        is_in_test_directory_relative_to(module_dir, file.get_dir())
            || is_in_test_directory_relative_to(file.get_dir(), module_dir)
    }

    /// Returns `true` if `module` is under the innermost directory that contains both `file` and `reference_module`.
    pub(crate) fn is_in_same_subtree(&self, file: &VarFile, module: usize, reference_module: usize) -> bool {
        self.compute_distance(file, module).count_parent_steps()
            <= self.compute_distance(file, reference_module).count_parent_steps()
    }

    /// Returns those of `modules` that are nearest to `file`.
    pub(crate) fn filter_by_min_distance(&self, file: &VarFile, modules: Vec<usize>) -> Vec<usize> {
        let distances: Vec<_> = modules.iter().map(|&module| self.compute_distance(file, module)).collect();
        let min_distance = distances.iter().copied().min();
        let nearest = modules.into_iter().zip(distances).filter(|(_, distance)| Some(*distance) == min_distance);
        nearest.map(|(module, _)| module).collect()
    }

    /// Returns the roots that match `file`. For `is_relevant`, see [`Self::match_all_files`].
    fn match_file(&self, file: &VarFile, is_relevant: &dyn Fn(usize) -> bool) -> Vec<usize> {
        if file.is_auto_loaded()
            && let Some(root) = self.find_root_by_dir(file.get_dir())
        {
            return vec![root];
        }
        // A sample, which the user is meant to copy and fill in, need not be valid syntax.
        if file.is_sample() && !file.has_valid_syntax() {
            return Vec::new();
        }
        if file.iter_variable_names().next().is_none() {
            return self.match_by_siblings(file);
        }
        self.match_by_variables(file, is_relevant).unwrap_or_else(|| self.match_by_location(file))
    }

    /// Matches `file` by the names of its variables. Returns `None` if no root declares most of them.
    fn match_by_variables(&self, file: &VarFile, is_relevant: &dyn Fn(usize) -> bool) -> Option<Vec<usize>> {
        // Terraform loads such a file when its module is applied directly, and never for the module's callers.
        if file.is_auto_loaded()
            && let Some(module) = self.graph.find_node_by_dir(file.get_dir())
            && self.declares_most_variables(file, module)
        {
            return Some(Vec::new());
        }
        // Fast path: if the root in the directory of `file`, or else in its parent, declares every variable of `file`,
        // no other root can be a better match.
        let nearby_root =
            self.find_root_by_dir(file.get_dir()).or_else(|| self.find_root_by_dir(file.get_dir().parent()?));
        if let Some(root) = nearby_root
            && self.declares_all_variables(file, root)
        {
            return Some(vec![root]);
        }
        self.match_by_declared_count(file, is_relevant)
    }

    /// Returns the roots that declare the most variables of `file`, or `None` if that is not more than half of them.
    fn match_by_declared_count(&self, file: &VarFile, is_relevant: &dyn Fn(usize) -> bool) -> Option<Vec<usize>> {
        // Each root occurs once for each variable of `file` that it declares.
        let mut declaring_roots: Vec<usize> =
            file.iter_variable_names().flat_map(|name| self.get_declaring_roots(name)).copied().collect();
        // If `enclosing_root` declares most variables of `file`, the remaining variables are probably obsolete. A root
        // outside `enclosing_root` that happens to declare them too must not become the match.
        if let Some(enclosing_root) = self.find_enclosing_root(file)
            && self.declares_most_variables(file, enclosing_root)
        {
            declaring_roots.retain(|&root| is_within(self.graph.get_dir(root), self.graph.get_dir(enclosing_root)));
        }
        declaring_roots.sort();
        let iter_declared_counts =
            || declaring_roots.chunk_by(|left, right| left == right).map(|chunk| (chunk[0], chunk.len()));
        let list_roots_with_count = |min_count: usize| -> Vec<usize> {
            iter_declared_counts().filter(|&(_, count)| count >= min_count).map(|(root, _)| root).collect()
        };

        let variable_count = file.count_variables();
        let max_count = iter_declared_counts().map(|(_, count)| count).max()?;
        if !is_majority(max_count, variable_count) {
            return None;
        }
        let candidates = list_roots_with_count(variable_count.div_ceil(2));
        if !candidates.iter().any(|&root| is_relevant(root)) {
            return Some(Vec::new());
        }
        let mut matched_roots = self.select_closest(file, list_roots_with_count(max_count));
        if max_count < variable_count {
            let contains_file = |root: &usize| is_within(file.get_dir(), self.graph.get_dir(*root));
            if !matched_roots.iter().all(contains_file) && self.is_module_test_input(file) {
                matched_roots.retain(contains_file);
            } else {
                self.add_sharing_roots(file, candidates, &mut matched_roots);
            }
        }
        Some(matched_roots)
    }

    /// Extends `matched_roots` for a `file` that several roots share. Adds roots from `candidates` as long as one of
    /// them declares a variable of `file` that no root in `matched_roots` declares.
    fn add_sharing_roots(&self, file: &VarFile, mut candidates: Vec<usize>, matched_roots: &mut Vec<usize>) {
        let Some(&best_root) = matched_roots.first() else { return };
        candidates.retain(|&root| {
            !self.is_only_one_in_test_directory(file, root) && self.is_in_same_subtree(file, root, best_root)
        });
        loop {
            let undeclared_names = self.list_undeclared_names(file, matched_roots);
            let count_declared =
                |root: usize| undeclared_names.iter().filter(|name| self.declares_variable(root, name)).count();
            candidates.retain(|&root| count_declared(root) > 0);
            let Some(max_count) = candidates.iter().map(|&root| count_declared(root)).max() else { return };
            let best_candidates = candidates.iter().copied().filter(|&root| count_declared(root) == max_count);
            matched_roots.extend(self.select_closest(file, best_candidates.collect()));
        }
    }

    /// Matches `file` when no root declares more than half of its variables. Such a file may still be in use, because
    /// Terraform only warns about undeclared variables.
    ///
    /// The first case that applies gives the result:
    ///
    /// 1. The root in the directory of `file`.
    /// 2. The enclosing root, if it declares half of the variables of `file`.
    /// 3. Of the roots that match other var files in that directory, the roots that declare the most variables of
    ///    `file`.
    fn match_by_location(&self, file: &VarFile) -> Vec<usize> {
        let declares_any_variable = |root: usize| self.count_declared_variables(file, root) > 0;
        if self.graph.find_node_by_dir(file.get_dir()).is_some() {
            return match self.find_root_by_dir(file.get_dir()) {
                Some(root) if declares_any_variable(root) || !file.has_valid_syntax() => vec![root],
                _ => Vec::new(),
            };
        }
        if let Some(root) = self.find_enclosing_root(file)
            && self.count_declared_variables(file, root) * 2 == file.count_variables()
            && !self.is_only_one_in_test_directory(file, root)
        {
            return vec![root];
        }
        if file.iter_variable_names().all(|name| self.get_declaring_roots(name).is_empty()) {
            return Vec::new();
        }
        let mut roots = self.get_sibling_roots(file).to_vec();
        roots.retain(|&root| declares_any_variable(root) && !self.is_only_one_in_test_directory(file, root));
        let max_count = roots.iter().map(|&root| self.count_declared_variables(file, root)).max();
        roots.retain(|&root| Some(self.count_declared_variables(file, root)) == max_count);
        self.select_closest(file, roots)
    }

    /// Matches a `file` with no known variables, such as an empty or encrypted one, with the roots that the other var
    /// files in its directory match.
    ///
    /// If those files match no root and `file` does not parse, the result is the root in the directory of `file`, or
    /// else the nearest root that declares any variable.
    fn match_by_siblings(&self, file: &VarFile) -> Vec<usize> {
        let mut candidates = self.get_sibling_roots(file).to_vec();
        if candidates.is_empty() && !file.has_valid_syntax() {
            if self.graph.find_node_by_dir(file.get_dir()).is_some() {
                return self.find_root_by_dir(file.get_dir()).into_iter().collect();
            }
            if UnreadableCause::from_parsed_file(&file.parsed_file) == Some(UnreadableCause::LegacyTerragrunt) {
                return Vec::new();
            }
            candidates
                .extend(self.roots.iter().filter(|&&root| !self.graph.get_outline(root).variable_names().is_empty()));
        }
        self.select_closest(file, candidates)
    }

    /// Breaks a tie between `roots`. Keeps the roots nearest to `file`, and then prefers a root whose directory name
    /// occurs in the path of `file`.
    fn select_closest(&self, file: &VarFile, roots: Vec<usize>) -> Vec<usize> {
        let roots = self.filter_by_min_distance(file, roots);
        if roots.len() < 2 {
            return roots;
        }
        let root_dirs: Vec<_> = roots.into_iter().map(|root| (root, self.graph.get_dir(root))).collect();
        RootNames::new(&root_dirs).select_roots(file, self.get_siblings(file))
    }

    /// Returns `true` if `file` is a test input of a child module, as `tests/aks/a.tfvars` is for `modules/aks`: their
    /// directories have the same name, and the module declares every variable of `file`.
    fn is_module_test_input(&self, file: &VarFile) -> bool {
        let dir_name = file.get_dir().file_name();
        let dir_name_bytes = dir_name.unwrap_or_default().as_encoded_bytes();
        self.graph.nodes.iter().enumerate().any(|(module, node)| {
            // The byte comparison is a prefilter, which is much faster than `file_name`.
            !node.is_root
                && node.listing.dir.as_os_str().as_encoded_bytes().ends_with(dir_name_bytes)
                && node.listing.dir.file_name() == dir_name
                && self.roots.binary_search(&module).is_err()
                && self.declares_all_variables(file, module)
        })
    }

    /// Returns the files in the directory of `file`, including `file`.
    fn get_siblings(&self, file: &VarFile) -> &[&'g VarFile] {
        let files_by_dir = self.files_by_dir.get_or_init(|| {
            let mut files_by_dir: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for file in self.files {
                files_by_dir.entry(file.get_dir().as_os_str()).or_default().push(file);
            }
            files_by_dir
        });
        files_by_dir.get(file.get_dir().as_os_str()).map_or(&[], Vec::as_slice)
    }

    /// Returns the sorted roots that the files in the directory of `file` match by their variables.
    fn get_sibling_roots(&self, file: &VarFile) -> &[usize] {
        self.sibling_roots.get_or_init(file.get_dir(), || {
            let mut roots = Vec::new();
            for sibling in self.get_siblings(file) {
                if sibling.iter_variable_names().next().is_some() {
                    roots.extend(self.match_by_variables(sibling, &|_| true).unwrap_or_default());
                }
            }
            roots.sort_unstable();
            roots.dedup();
            roots
        })
    }

    fn find_root_by_dir(&self, dir: &Path) -> Option<usize> {
        self.graph.find_node_by_dir(dir).filter(|node| self.roots.binary_search(node).is_ok())
    }

    /// Returns the innermost root whose directory contains `file`.
    fn find_enclosing_root(&self, file: &VarFile) -> Option<usize> {
        file.get_dir().ancestors().find_map(|dir| self.find_root_by_dir(dir))
    }

    fn declares_all_variables(&self, file: &VarFile, module: usize) -> bool {
        self.count_declared_variables(file, module) == file.count_variables()
    }

    fn compute_distance(&self, file: &VarFile, module: usize) -> PathDistance {
        PathDistance::from_dirs(file.get_dir(), self.graph.get_dir(module))
    }
}

/// Returns `true` if `count` is more than half of `total_count`.
fn is_majority(count: usize, total_count: usize) -> bool {
    count * 2 > total_count
}
