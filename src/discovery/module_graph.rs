//! The call graph of the modules in a run. It shows which are root modules, and which a selected path affects.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Selection;
use super::terragrunt::UnitRoot;
use crate::source::{Str, is_within, join_normalized};
use crate::workspace::{
    DirectoryListing, Module, ModuleCall, ModuleOutline, ModuleSource, Project, Workspace, is_module_file,
};

/// A directory that has module files.
pub(super) struct ModuleNode<'w> {
    pub project_index: usize,
    pub listing: &'w DirectoryListing,
    pub is_root: bool,
    /// Whether it has the files of a Terragrunt unit, which is a root module outside this graph.
    pub is_unit_dir: bool,
    /// Whether a Terragrunt unit consists of it or calls it.
    pub is_run_by_unit: bool,
    /// Whether the config excludes all its module files.
    is_excluded: bool,
    /// `None` for an excluded module without callers, which is never read.
    callees: Option<Vec<usize>>,
    callers: Vec<usize>,
}

/// The modules of all projects, and the calls between them. A node is identified by its index in `nodes`.
pub(super) struct ModuleGraph<'w> {
    workspace: &'w Workspace,
    projects: &'w [Project],
    /// Sorted by project index.
    pub nodes: Vec<ModuleNode<'w>>,
    node_index_by_dir: FxHashMap<&'w OsStr, usize>,
    called_modules_by_variable: OnceLock<VariableIndex<'w>>,
}

/// For each variable name, the nodes that declare it.
pub(super) type VariableIndex<'w> = FxHashMap<&'w Str, Vec<usize>>;

/// The edges that a traversal of the graph follows.
#[derive(Clone, Copy)]
enum Direction {
    ToCallees,
    ToCallers,
}

impl<'w> ModuleGraph<'w> {
    /// Returns the graph of the modules in `projects`, read from `workspace`. `selection` may force a root module.
    ///
    /// A module that only the Terragrunt `units` run is not a root module.
    pub(crate) fn new(
        workspace: &'w Workspace,
        projects: &'w [Project],
        units: &[UnitRoot],
        selection: &Selection,
    ) -> Self {
        let mut graph = Self {
            workspace,
            projects,
            nodes: Vec::new(),
            node_index_by_dir: FxHashMap::default(),
            called_modules_by_variable: OnceLock::new(),
        };
        graph.add_nodes();
        graph.mark_unit_nodes(units);
        graph.add_edges();
        graph.mark_roots(selection);
        graph
    }

    /// Returns the project that contains `node`.
    pub(crate) fn get_project(&self, node: usize) -> &'w Project {
        &self.projects[self.nodes[node].project_index]
    }

    /// Returns the nodes of the project at `project_index`.
    pub(crate) fn get_project_nodes(&self, project_index: usize) -> Range<usize> {
        let start = self.nodes.partition_point(|node| node.project_index < project_index);
        let end = self.nodes.partition_point(|node| node.project_index <= project_index);
        start..end
    }

    /// Returns the outline of the module at `node`: its calls, variable names and backend, without a full load.
    pub(crate) fn get_outline(&self, node: usize) -> &'w ModuleOutline {
        self.workspace.load_module_outline(self.nodes[node].listing)
    }

    /// Returns the module at `node`, which is fully loaded on first use.
    pub(crate) fn get_module(&self, node: usize) -> &'w Module {
        self.workspace.load_module_from_listing(self.nodes[node].listing)
    }

    /// Returns the node whose directory is exactly `dir`.
    pub(crate) fn find_node_by_dir(&self, dir: &Path) -> Option<usize> {
        self.node_index_by_dir.get(dir.as_os_str()).copied()
    }

    /// Returns the nodes of the source and the own files of the unit `root`, and of the modules that it calls directly.
    pub(crate) fn find_unit_nodes(&self, root: UnitRoot) -> Vec<usize> {
        let dirs = [&root.module.dir, &root.unit.config.files_directory];
        let project = &self.projects[root.project_index];
        let mut nodes: Vec<_> = dirs.iter().filter_map(|dir| self.find_node_by_dir(dir)).collect();
        nodes.extend(self.find_called_nodes(project, &root.module.dir, root.module.calls()));
        nodes
    }

    /// Returns the directory of `node`.
    pub(crate) fn get_dir(&self, node: usize) -> &'w Path {
        &self.nodes[node].listing.dir
    }

    /// Returns the nodes that call `node` directly.
    pub(crate) fn get_callers(&self, node: usize) -> &[usize] {
        &self.nodes[node].callers
    }

    /// Returns `true` if the only reason that `node` is not a root module is that other modules call it.
    pub(crate) fn is_called_module(&self, node: usize) -> bool {
        !self.nodes[node].is_root && !self.nodes[node].is_excluded && !self.replaces_remote_module(node)
    }

    /// Returns the index of the variables that `nodes` declare.
    pub(crate) fn build_variable_index(&self, nodes: impl Iterator<Item = usize>) -> VariableIndex<'w> {
        let mut index = VariableIndex::default();
        for node in nodes {
            for name in self.get_outline(node).variable_names() {
                index.entry(name).or_default().push(node);
            }
        }
        index
    }

    /// Returns the called modules that declare the variable `name`.
    pub(crate) fn get_declaring_called_modules(&self, name: &Str) -> &[usize] {
        let index = self.called_modules_by_variable.get_or_init(|| {
            self.build_variable_index((0..self.nodes.len()).filter(|&node| self.is_called_module(node)))
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Loads `roots` and their transitive callees in parallel, without listing their directories again.
    pub(crate) fn load_reachable_modules(&self, roots: &[usize]) {
        let mut is_reached = vec![false; self.nodes.len()];
        for &root in roots {
            self.mark_reachable(root, Direction::ToCallees, &mut is_reached);
        }
        (0..self.nodes.len()).into_par_iter().filter(|&node| is_reached[node]).for_each(|node| {
            self.get_module(node);
        });
    }

    /// Returns, for each node, whether `selection` includes a file of that module or of a transitive callee.
    pub(crate) fn compute_affected_nodes(&self, selection: &Selection) -> Vec<bool> {
        let mut is_affected = vec![false; self.nodes.len()];
        for path in &selection.paths {
            if path.file_name().is_some_and(|name| is_module_file(&name.to_string_lossy()))
                && let Some(node) = path.parent().and_then(|dir| self.find_node_by_dir(dir))
            {
                self.mark_reachable(node, Direction::ToCallers, &mut is_affected);
            }
        }
        for node in 0..self.nodes.len() {
            if self.is_selected(node, selection) {
                self.mark_reachable(node, Direction::ToCallers, &mut is_affected);
            }
        }
        is_affected
    }

    /// Returns `true` if `selection` includes the directory of `node`, its project, or the target of a symlink in it.
    fn is_selected(&self, node: usize, selection: &Selection) -> bool {
        let was_read = self.nodes[node].callees.is_some();
        selection.contains_path(self.get_dir(node))
            || selection.contains_project(self.get_project(node))
            || (was_read && self.get_outline(node).symlink_targets().iter().any(|path| selection.contains_path(path)))
    }

    fn add_nodes(&mut self) {
        for (project_index, project) in self.projects.iter().enumerate() {
            for listing in project.listings().iter().filter(|listing| !listing.module_files.is_empty()) {
                self.node_index_by_dir.insert(listing.dir.as_os_str(), self.nodes.len());
                self.nodes.push(ModuleNode {
                    project_index,
                    listing,
                    is_root: false,
                    is_unit_dir: false,
                    is_run_by_unit: false,
                    is_excluded: !project.has_included_module_file(listing),
                    callees: None,
                    callers: Vec::new(),
                });
            }
        }
    }

    /// Marks the nodes that `units` run. As with a caller, a unit outside a project that has a config does not count.
    fn mark_unit_nodes(&mut self, units: &[UnitRoot]) {
        for &root in units {
            for node in self.find_unit_nodes(root) {
                let project = self.get_project(node);
                let is_unit_dir = self.get_dir(node) == root.unit.config.files_directory;
                self.nodes[node].is_unit_dir |= is_unit_dir;
                self.nodes[node].is_run_by_unit |=
                    project.config_path.is_none() || is_within(root.module.get_root_dir(), &project.dir);
            }
        }
    }

    /// Reads the calls of each module that is not excluded, and of each excluded module that those call.
    fn add_edges(&mut self) {
        let mut pending_nodes: Vec<usize> = (0..self.nodes.len())
            .filter(|&node| !self.nodes[node].is_excluded || self.nodes[node].is_run_by_unit)
            .collect();
        while !pending_nodes.is_empty() {
            let callee_lists: Vec<Vec<usize>> = pending_nodes.par_iter().map(|&node| self.find_callees(node)).collect();
            for (&caller, callees) in pending_nodes.iter().zip(callee_lists) {
                for &callee in &callees {
                    self.nodes[callee].callers.push(caller);
                }
                self.nodes[caller].callees = Some(callees);
            }
            let is_pending = |node: &ModuleNode| node.callees.is_none() && !node.callers.is_empty();
            pending_nodes = (0..self.nodes.len()).filter(|&node| is_pending(&self.nodes[node])).collect();
        }
    }

    fn list_included_nodes(&self) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&node| !self.nodes[node].is_excluded).collect()
    }

    fn find_callees(&self, node: usize) -> Vec<usize> {
        self.find_called_nodes(self.get_project(node), self.get_dir(node), self.get_outline(node).calls())
    }

    /// Returns the nodes that `calls`, of a module in `caller_dir` of `project`, name.
    fn find_called_nodes(&self, project: &Project, caller_dir: &Path, calls: &[ModuleCall]) -> Vec<usize> {
        let settings = &project.discovery_settings;
        let source_dirs = calls.iter().filter_map(|call| match &call.source {
            ModuleSource::Local(path) => Some(join_normalized(caller_dir, Path::new(path.as_str()))),
            ModuleSource::Remote(remote) => settings.find_module_dir(remote),
        });
        let mut source_dirs: Vec<PathBuf> = source_dirs.collect();
        source_dirs.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        source_dirs.dedup();
        // Canonicalization takes system calls, and is needed only for a source that passes through a symlink.
        let callees = source_dirs.iter().filter_map(|dir| {
            self.find_node_by_dir(dir)
                .or_else(|| self.find_node_by_dir(&self.workspace.file_system().canonicalize_path(dir).ok()?))
        });
        callees.collect()
    }

    fn mark_roots(&mut self, selection: &Selection) {
        let included_nodes = self.list_included_nodes();
        let mut is_reached = vec![false; self.nodes.len()];
        for node in (0..self.nodes.len()).filter(|&node| self.nodes[node].is_run_by_unit) {
            self.mark_reachable(node, Direction::ToCallees, &mut is_reached);
        }
        for &node in &included_nodes {
            let is_uncalled = !self.nodes[node].is_run_by_unit
                && !self.replaces_remote_module(node)
                && !self.is_called_within_project(node);
            if !self.nodes[node].is_unit_dir && (is_uncalled || self.is_declared_root(node, selection)) {
                self.nodes[node].is_root = true;
                self.mark_reachable(node, Direction::ToCallees, &mut is_reached);
            }
        }
        // If the modules of a cycle are called only by each other, no root module reaches them. The first module of the
        // cycle then becomes a root module.
        for &node in &included_nodes {
            if !is_reached[node] && !self.replaces_remote_module(node) {
                self.nodes[node].is_root = true;
                self.mark_reachable(node, Direction::ToCallees, &mut is_reached);
            }
        }
    }

    /// Returns `true` if `node` has a caller. If its project has a config, only callers in that project count, so
    /// that a call from outside cannot exempt a root module from the project's policy.
    fn is_called_within_project(&self, node: usize) -> bool {
        let project = self.get_project(node);
        let mut callers = self.get_callers(node).iter();
        callers.any(|&caller| project.config_path.is_none() || is_within(self.get_dir(caller), &project.dir))
    }

    /// Returns `true` if `selection`, a `root` block or a backend makes `node` a root module, even if it is called.
    ///
    /// The source of a Terragrunt unit often has a backend block, which the unit fills in.
    fn is_declared_root(&self, node: usize, selection: &Selection) -> bool {
        let dir = self.get_dir(node);
        selection.forced_root_dir.as_deref() == Some(dir)
            || self.get_project(node).iter_root_settings(dir).next().is_some()
            || (self.get_outline(node).has_backend()
                && !self.nodes[node].is_run_by_unit
                && !self.replaces_remote_module(node))
    }

    /// Returns `true` if `node` is at or under the `path` of a `module` block in any config.
    ///
    /// If `path` is the project directory or an ancestor, only the module directly at `path` matches. Otherwise every
    /// module of the project would match.
    fn replaces_remote_module(&self, node: usize) -> bool {
        let dir = self.get_dir(node);
        self.projects.iter().any(|project| {
            project.discovery_settings.module_paths.iter().any(|module_path| {
                dir == module_path.dir
                    || (is_within(dir, &module_path.dir) && !is_within(&project.dir, &module_path.dir))
            })
        })
    }

    /// Sets `is_reached` for `start_node` and for the nodes that it reaches in `direction`.
    fn mark_reachable(&self, start_node: usize, direction: Direction, is_reached: &mut [bool]) {
        let mut pending_nodes = vec![start_node];
        while let Some(node) = pending_nodes.pop() {
            if is_reached[node] {
                continue;
            }
            is_reached[node] = true;
            pending_nodes.extend_from_slice(match direction {
                Direction::ToCallees => self.nodes[node].callees.as_deref().unwrap_or_default(),
                Direction::ToCallers => self.get_callers(node),
            });
        }
    }
}
