//! Evaluates the Terragrunt units of each project. The `discovery` module evaluates no expression, so it receives the
//! resulting root modules as an argument.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::discovery::Selection;
use crate::eval::evaluate_terragrunt_units;
use crate::workspace::{Module, Project, Workspace};

/// Returns, for each of `projects`, the root modules of its Terragrunt units, whether or not `selection` includes them.
pub(super) fn load_terragrunt_units(
    workspace: &Workspace,
    projects: &[Project],
    selection: &Selection,
) -> Vec<Vec<Module>> {
    workspace.set_repository_roots(projects);
    let modules_by_project = projects.par_iter().map(|project| {
        let configs = evaluate_terragrunt_units(workspace, project, selection.reads_env_vars);
        let modules = configs.into_par_iter().map(|config| Module::from_terragrunt_config(workspace, project, config));
        let mut modules: Vec<_> = modules.collect();
        remove_overwritten_units(project, &mut modules);
        modules
    });
    modules_by_project.collect()
}

/// Removes from `modules` the units of `project` that have no source and are in the source of another unit.
///
/// Terragrunt overwrites the `terragrunt.hcl` of a module with that of the unit. Only a module under `modules` or
/// `_modules` counts, because elsewhere the directory may also be applied directly.
fn remove_overwritten_units(project: &Project, modules: &mut Vec<Module>) {
    let has_source = |module: &Module| module.terragrunt_unit.as_ref().is_some_and(|unit| unit.config.source.is_some());
    let is_in_modules_dir = |dir: &Path| {
        dir.strip_prefix(&project.dir).is_ok_and(|path| path.iter().any(|name| name == "modules" || name == "_modules"))
    };
    let sources = modules.iter().filter(|module| has_source(module) && is_in_modules_dir(&module.dir));
    let source_dirs: FxHashSet<_> = sources.map(|module| module.dir.clone()).collect();
    modules.retain(|module| has_source(module) || !source_dirs.contains(&module.dir));
}
