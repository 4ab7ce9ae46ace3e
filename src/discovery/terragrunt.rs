//! Turns Terragrunt units into root modules, and finds the units that a selection affects.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::root_discovery::RootDiscovery;
use super::{ModuleTree, RootModule};
use crate::error::Error;
use crate::source::{is_within, join_normalized};
use crate::value::{Mapping, MappingEntry, MappingKind, Origin, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::{Environment, Module, TerragruntUnit, VariableSource, is_terraform_file};

/// The root module of a Terragrunt unit.
#[derive(Clone, Copy)]
pub(super) struct UnitRoot<'w> {
    pub project_index: usize,
    pub module: &'w Module,
    pub unit: &'w TerragruntUnit,
}

/// Returns the units of `modules_by_project`, which has the root modules of the Terragrunt units of each project.
pub(super) fn list_unit_roots(modules_by_project: &[Vec<Module>]) -> Vec<UnitRoot<'_>> {
    let units = modules_by_project.iter().enumerate().flat_map(|(project_index, modules)| {
        modules.iter().filter_map(move |module| {
            Some(UnitRoot { project_index, module, unit: module.terragrunt_unit.as_deref()? })
        })
    });
    units.collect()
}

/// For each module that may be the unresolved source of some of `units`, returns unknowns for the inputs that they set.
///
/// Such a module is checked as a root module, and those inputs may override its defaults.
pub(super) fn index_possible_inputs<'w>(units: &[UnitRoot<'w>]) -> FxHashMap<&'w Path, Vec<VariableSource>> {
    let mut sources_by_dir: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for root in units {
        let Some(source) = &root.unit.unresolved_source else { continue };
        let make_reason = |name: &str| UnknownReason::new(UnknownKind::Terragrunt, format!("var.{name}"));
        for dir in &source.similar_dirs {
            let inputs = root.unit.config.inputs.as_mapping();
            let entries = inputs.into_iter().flat_map(Mapping::entries).map(|entry| {
                entry.with_value(Value::new(Unknown::new_unique(make_reason(&entry.key)), entry.key_origin.clone()))
            });
            let may_set_others = inputs.is_none_or(|inputs| inputs.unknown_remainder.is_some())
                || !root.unit.variable_sources.is_empty();
            let entries: Vec<MappingEntry> = entries.collect();
            let unknown_inputs = Mapping::new(MappingKind::Object, entries, may_set_others.then(|| make_reason("*")));
            let unknown_inputs = Value::new(unknown_inputs, Origin::from_span(source.span));
            sources_by_dir.entry(dir.as_path()).or_default().push(VariableSource::TerragruntInputs(unknown_inputs));
        }
    }
    sources_by_dir
}

impl<'w> RootDiscovery<'_, 'w> {
    /// Returns `true` if the selection includes a file that `root` depends on.
    ///
    /// `is_affected` tells for each node whether the selection includes a file of that module or of a callee.
    pub(super) fn is_unit_selected(&self, root: UnitRoot, is_affected: &[bool]) -> bool {
        let (selection, config) = (self.selection, &root.unit.config);
        if selection.contains_project(&self.projects[root.project_index]) {
            return true;
        }
        let similar_dirs = root.unit.unresolved_source.iter().flat_map(|source| &source.similar_dirs);
        let similar_nodes = similar_dirs.filter_map(|dir| self.graph.find_node_by_dir(dir));
        let var_file_paths = self.list_unit_var_file_paths(root);
        let paths_read = || config.iter_paths_read().chain(var_file_paths.iter().map(PathBuf::as_path));
        let dirs = [&config.directory, &config.files_directory, &root.module.dir];
        self.graph.find_unit_nodes(root).into_iter().chain(similar_nodes).any(|node| is_affected[node])
            || dirs.iter().any(|dir| selection.contains_path(dir))
            || selection.paths.iter().any(|path| {
                (is_terraform_file(path) && dirs.iter().any(|dir| path.parent() == Some(dir)))
                    || paths_read().any(|read_path| is_within(read_path, path) || is_within(path, read_path))
            })
    }

    /// Returns the paths that any unit reads, which include its var files.
    pub(super) fn collect_unit_paths(&self) -> FxHashSet<PathBuf> {
        let mut paths = FxHashSet::default();
        for &root in self.units {
            paths.extend(root.unit.config.files_read.iter().cloned().chain(self.list_unit_var_file_paths(root)));
        }
        paths
    }

    /// Returns the var files that `root` loads, and those that `environment` blocks in the config list for it.
    fn list_unit_var_file_paths(&self, root: UnitRoot) -> Vec<PathBuf> {
        let dir = root.module.get_root_dir();
        let blocks =
            self.projects[root.project_index].iter_root_settings(dir).flat_map(|settings| &settings.environments);
        let configured_paths = blocks.flat_map(|block| &block.variable_sources).filter_map(|source| match source {
            VariableSource::ConfiguredPath { path, .. } => Some(join_normalized(dir, path)),
            _ => None,
        });
        configured_paths.chain(root.unit.var_file_paths.iter().cloned()).collect()
    }

    /// Returns `root` with its environment. If not `is_selected`, it is reported only if it reads a selected data file.
    pub(super) fn build_unit_root(&self, root: UnitRoot<'w>, is_selected: bool) -> Result<RootModule<'w>, Error> {
        let UnitRoot { project_index, module, unit } = root;
        let project = &self.projects[project_index];
        let inputs = [VariableSource::TerragruntInputs(unit.config.inputs.clone())];
        let base_sources = [&inputs, self.inputs.tf_var_sources(), &unit.variable_sources].concat();
        let mut environments = self.inputs.build_environments(self.workspace, project, module, base_sources, &[])?;
        if let [environment] = environments.as_mut_slice()
            && environment.name == Environment::DEFAULT_NAME
        {
            environment.name = unit.environment_name.clone();
        }
        Ok(RootModule {
            project_index,
            module,
            environments,
            module_tree: ModuleTree::from_root(self.workspace, project, module, self.resource_filter),
            is_selected_only_by_data_file: !is_selected,
        })
    }
}
