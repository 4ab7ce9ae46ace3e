//! The steps of discovery: find the root modules, select some, match var files to them, and build their environments.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::VariableInputs;
use super::module_graph::ModuleGraph;
use super::precedence::sort_by_load_order;
use super::standalone_modules::find_modules_with_own_var_file;
use super::terragrunt::{UnitRoot, index_possible_inputs, list_unit_roots};
use super::validation::{retain_selected_environments, validate_variable_names};
use super::var_file_matcher::VarFileMatcher;
use super::{DiscoveredRoots, ModuleTree, ResourceFilter, RootModule, Selection};
use crate::error::Error;
use crate::source::{is_within, join_normalized};
use crate::workspace::{
    Environment, Module, Project, VarFile, VariableSource, Workspace, is_terraform_file, is_terragrunt_file,
};

/// Returns the root modules of `projects` that `selection` selects, with their environments.
///
/// `unit_modules` has the root modules of the Terragrunt units of each project. `resource_filter` tells which resources
/// make a module worth evaluating. Fails if `selection` names an unreadable var file, an undeclared variable or an
/// unknown environment.
pub(crate) fn discover_roots<'w>(
    workspace: &'w Workspace,
    projects: &'w [Project],
    unit_modules: &'w [Vec<Module>],
    selection: &Selection,
    resource_filter: &ResourceFilter,
) -> Result<DiscoveredRoots<'w>, Error> {
    workspace.set_repository_roots(projects);
    let units = &list_unit_roots(unit_modules);
    let graph = ModuleGraph::new(workspace, projects, units, selection);
    let inputs = VariableInputs::from_selection(workspace, selection)?;
    let possible_inputs = index_possible_inputs(units);
    let discovery =
        RootDiscovery { workspace, projects, selection, resource_filter, inputs, graph, units, possible_inputs };
    let mut discovered =
        DiscoveredRoots { selected_non_terraform_paths: discovery.collect_data_paths(), ..DiscoveredRoots::default() };
    discovery.add_roots(&mut discovered)?;
    for project in projects.iter().filter(|project| !project.is_skipped) {
        discovery.add_unreadable_dirs(&mut discovered, project);
    }
    validate_variable_names(selection, &discovered.roots)?;
    retain_selected_environments(selection, &mut discovered.roots)?;
    Ok(discovered)
}

/// The state of one call of [`discover_roots`]. A `usize` called `root`, `module` or `node` is a node index in `graph`.
pub(super) struct RootDiscovery<'a, 'w> {
    pub workspace: &'w Workspace,
    pub projects: &'w [Project],
    pub graph: ModuleGraph<'w>,
    pub units: &'a [UnitRoot<'w>],
    pub selection: &'a Selection,
    pub resource_filter: &'a ResourceFilter,
    pub inputs: VariableInputs,
    /// The result of [`index_possible_inputs`].
    possible_inputs: FxHashMap<&'w Path, Vec<VariableSource>>,
}

impl<'w> RootDiscovery<'_, 'w> {
    /// Returns the selected paths that contain no Terraform file.
    fn collect_data_paths(&self) -> Vec<PathBuf> {
        let has_terraform_file = |path: &PathBuf| {
            is_terraform_file(path)
                || is_terragrunt_file(path)
                || self.graph.nodes.iter().any(|node| is_within(&node.listing.dir, path))
                || self.units.iter().any(|root| is_within(root.module.get_root_dir(), path))
        };
        self.selection.paths.iter().filter(|path| !has_terraform_file(path)).cloned().collect()
    }

    /// Adds the selected root modules to `discovered`, and the var files that they do not use.
    fn add_roots(&self, discovered: &mut DiscoveredRoots<'w>) -> Result<(), Error> {
        let unit_paths = self.collect_unit_paths();
        let files_by_project: Vec<_> =
            self.projects.par_iter().map(|project| self.read_var_files(project, &unit_paths)).collect();
        let roots_by_project: Vec<_> = files_by_project
            .par_iter()
            .enumerate()
            .map(|(project_index, files)| self.find_roots(project_index, files))
            .collect();
        let matchers: Vec<_> = self
            .projects
            .iter()
            .zip(&files_by_project)
            .map(|(project, files)| self.build_var_file_matcher(project, files, &roots_by_project))
            .collect();

        let mut roots = roots_by_project.concat();
        let is_affected = self.graph.compute_affected_nodes(self.selection);
        let selected_roots = self.select_roots(&roots, &matchers, &is_affected);
        let units = self.units.par_iter().filter(|root| !root.unit.config.is_excluded);
        let mut units: Vec<_> = units.map(|&root| (root, self.is_unit_selected(root, &is_affected))).collect();
        let selected_units = units.iter().filter(|(_, is_selected)| *is_selected);
        let project_indexes = selected_roots.iter().map(|&root| self.graph.nodes[root].project_index);
        for project_index in project_indexes.chain(selected_units.map(|(root, _)| root.project_index)) {
            let project = &self.projects[project_index];
            if project.is_skipped && !project.is_loaded_only_for_var_files {
                discovered.invalid_config_project_indexes.push(project_index);
            }
        }
        // `selected_non_terraform_paths` are the selected paths without Terraform files, such as a YAML file. Only
        // evaluation shows which root modules read them, so every root module is included if
        // `selected_non_terraform_paths` is not empty.
        let has_data_paths = !discovered.selected_non_terraform_paths.is_empty();
        let is_included = |root: usize| {
            !self.graph.get_project(root).is_skipped && (has_data_paths || selected_roots.contains(&root))
        };
        roots.retain(|&root| is_included(root));
        self.graph.load_reachable_modules(&roots);

        // For each project, and each of its var files, the roots that match the file.
        let matches_by_project: Vec<_> = matchers
            .par_iter()
            .map(|matcher| matcher.match_all_files(|file, root| self.is_selected_file(file) || is_included(root)))
            .collect();
        let mut files_by_root: FxHashMap<usize, Vec<&VarFile>> = FxHashMap::default();
        for (file, matching_roots) in files_by_project.iter().flatten().zip(matches_by_project.iter().flatten()) {
            for &root in matching_roots {
                files_by_root.entry(root).or_default().push(file);
            }
        }
        discovered.roots = self.build_roots(&roots, &files_by_root, &selected_roots)?;
        units.retain(|(root, is_selected)| {
            !self.projects[root.project_index].is_skipped && (has_data_paths || *is_selected)
        });
        let unit_roots = units.into_par_iter().map(|(root, is_selected)| self.build_unit_root(root, is_selected));
        for root in unit_roots.collect::<Vec<_>>() {
            discovered.roots.push(root?);
        }

        // `--var-file` replaces the discovered var files, so none of them counts as unused.
        if self.inputs.has_var_file_option() {
            return Ok(());
        }
        for (index, project) in self.projects.iter().enumerate() {
            if !project.is_skipped || project.is_loaded_only_for_var_files {
                self.add_unused_files(
                    discovered,
                    index,
                    &matchers[index],
                    &matches_by_project[index],
                    &selected_roots,
                )?;
            }
        }
        Ok(())
    }

    /// Returns the var files of `project`, except excluded files and backend configuration files.
    ///
    /// A file in `unit_paths` belongs to Terragrunt units, and is returned only if it is inside another root module.
    fn read_var_files(&self, project: &Project, unit_paths: &FxHashSet<PathBuf>) -> Vec<VarFile> {
        let is_in_root = |path: &Path| {
            let node = path.ancestors().find_map(|dir| self.graph.find_node_by_dir(dir));
            node.is_some_and(|node| self.graph.nodes[node].is_root)
        };
        let entries = project.listings().par_iter().flat_map(|listing| &listing.var_files);
        entries
            .filter(|entry| !project.is_excluded(&entry.path))
            .filter(|entry| !unit_paths.contains(&entry.path) || is_in_root(&entry.path))
            .map(|entry| VarFile::from_entry(self.workspace, entry))
            .filter(|file| !file.is_backend_config())
            .collect()
    }

    /// Returns the sorted roots of the project at `project_index`, whose var files are `files`.
    fn find_roots(&self, project_index: usize, files: &[VarFile]) -> Vec<usize> {
        let project_nodes = self.graph.get_project_nodes(project_index);
        let mut roots: Vec<usize> = project_nodes.clone().filter(|&node| self.graph.nodes[node].is_root).collect();
        if !files.is_empty() {
            let called_modules: Vec<usize> = project_nodes.filter(|&node| self.graph.is_called_module(node)).collect();
            let matcher = VarFileMatcher::new(&self.graph, roots.clone(), files);
            roots.extend(find_modules_with_own_var_file(&self.graph, &matcher, &called_modules));
            roots.sort_unstable();
            roots.dedup();
        }
        roots
    }

    /// Returns a matcher of `files`, the var files of `project`, against the root modules of `project` and of the
    /// projects nested in it.
    ///
    /// A root module with its own `.poolint.hcl` forms a nested project, but may still use var files in the outer
    /// project.
    fn build_var_file_matcher<'g>(
        &'g self,
        project: &Project,
        files: &'g [VarFile],
        roots_by_project: &[Vec<usize>],
    ) -> VarFileMatcher<'g, 'w> {
        let mut roots = Vec::new();
        if !files.is_empty() {
            for (inner_project, inner_roots) in self.projects.iter().zip(roots_by_project) {
                if is_within(&inner_project.dir, &project.dir)
                    && (inner_project.repository_root == project.repository_root
                        || self.workspace.file_system().find_repository_root(&inner_project.dir).is_none())
                {
                    roots.extend(inner_roots);
                }
            }
        }
        VarFileMatcher::new(&self.graph, roots, files)
    }

    /// Returns those of `roots` that contain or call a selected path, and the roots that use a selected var file.
    ///
    /// `is_affected` tells for each node whether it contains or calls a selected path.
    fn select_roots(
        &self,
        roots: &[usize],
        matchers: &[VarFileMatcher<'_, 'w>],
        is_affected: &[bool],
    ) -> FxHashSet<usize> {
        let has_selected_var_file =
            |root: usize| self.iter_configured_var_files(root).any(|path| self.selection.contains_path(&path));
        let mut selected_roots: FxHashSet<usize> =
            roots.iter().copied().filter(|&root| is_affected[root] || has_selected_var_file(root)).collect();
        for matcher in matchers {
            let selected_files = matcher.files().par_iter().filter(|file| self.is_selected_file(file));
            selected_roots.par_extend(selected_files.flat_map_iter(|file| matcher.find_matching_roots(file)));
        }
        selected_roots
    }

    /// Returns `true` if `file`, or its target if it is a symlink, is selected.
    pub(crate) fn is_selected_file(&self, file: &VarFile) -> bool {
        self.selection.contains_path(&file.path) || self.selection.contains_path(&file.parsed_file.source.path)
    }

    /// Builds `roots` in parallel. A root that is not in `selected_roots` is reported only if it reads a selected data
    /// file, such as a YAML file.
    fn build_roots(
        &self,
        roots: &[usize],
        files_by_root: &FxHashMap<usize, Vec<&VarFile>>,
        selected_roots: &FxHashSet<usize>,
    ) -> Result<Vec<RootModule<'w>>, Error> {
        let results = roots.par_iter().map(|&root| {
            let files = files_by_root.get(&root).into_iter().flatten().copied();
            Ok(RootModule {
                is_selected_only_by_data_file: !selected_roots.contains(&root),
                ..self.build_root(root, files)?
            })
        });
        // Collecting into a `Result` in parallel would return whichever error occurs first in time.
        results.collect::<Vec<_>>().into_iter().collect()
    }

    /// Returns the module at `node` as a root module that uses the var files `files`.
    pub(crate) fn build_root<'f>(
        &self,
        node: usize,
        files: impl Iterator<Item = &'f VarFile>,
    ) -> Result<RootModule<'w>, Error> {
        let project = self.graph.get_project(node);
        let module = self.graph.get_module(node);
        let (mut auto_loaded_files, environment_files): (Vec<_>, Vec<_>) =
            files.partition(|file| file.is_auto_loaded() && file.get_dir() == module.dir);
        sort_by_load_order(&mut auto_loaded_files);
        let mut base_sources = self.possible_inputs.get(module.dir.as_path()).cloned().unwrap_or_default();
        base_sources.extend_from_slice(self.inputs.tf_var_sources());
        base_sources.extend(auto_loaded_files.iter().flat_map(|file| file.build_variable_sources(&module.dir)));
        let environments =
            self.inputs.build_environments(self.workspace, project, module, base_sources, &environment_files)?;
        Ok(RootModule {
            project_index: self.graph.nodes[node].project_index,
            module,
            environments,
            module_tree: ModuleTree::from_root(self.workspace, project, module, self.resource_filter),
            is_selected_only_by_data_file: false,
        })
    }

    fn iter_environment_blocks(&self, root: usize) -> impl Iterator<Item = &'w Environment> + use<'w> {
        let root_settings = self.graph.get_project(root).iter_root_settings(self.graph.get_dir(root));
        root_settings.flat_map(|settings| &settings.environments)
    }

    /// Returns `true` if the config has an `environment` block for `root`.
    pub(crate) fn has_environment_blocks(&self, root: usize) -> bool {
        self.iter_environment_blocks(root).next().is_some()
    }

    /// Returns the canonical path and the configured path of each var file that an `environment` block of `root` lists.
    pub(crate) fn iter_configured_var_files(&self, root: usize) -> impl Iterator<Item = PathBuf> + use<'w> {
        let root_dir = self.graph.get_dir(root);
        let file_system = self.workspace.file_system();
        let sources = self.iter_environment_blocks(root).flat_map(|environment| &environment.variable_sources);
        let paths = sources.filter_map(move |source| match source {
            VariableSource::ConfiguredPath { path, .. } => Some(join_normalized(root_dir, path)),
            _ => None,
        });
        paths.flat_map(move |path| file_system.canonicalize_path(&path).into_iter().chain([path]))
    }

    /// Adds the selected unreadable directories of `project` to `discovered`.
    fn add_unreadable_dirs(&self, discovered: &mut DiscoveredRoots, project: &Project) {
        let is_project_selected = self.selection.contains_project(project);
        for listing in project.listings() {
            if !is_project_selected && !self.selection.contains_path(&listing.dir) {
                continue;
            }
            if let Some(message) = &listing.read_error
                && !project.is_excluded(&listing.dir)
            {
                discovered.unreadable_dirs.push((listing.dir.clone(), message.clone()));
            }
        }
    }
}
