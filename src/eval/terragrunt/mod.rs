//! The Terragrunt dialect: evaluates the files of each unit into a [`TerragruntConfig`]. Nothing is ever executed.
//!
//! One [`Evaluator`](super::Evaluator) evaluates one unit or one stack file. Each file that it reads becomes a module
//! instance with that single file, so that local values, functions and limits work as they do in Terraform code.

mod blocks;
mod files;
mod includes;
mod merge;
mod references;
mod sections;
mod sensitive_text;
mod stack;
#[cfg(test)]
mod tests;
mod unit;

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::workspace::{Project, TerragruntConfig, Workspace};
use files::{CopiedDirectories, EvaluationTarget};
pub(super) use files::{Dialect, UNIT_FILES};
use stack::{STACK_FILE, StackExpansion};
use unit::evaluate_unit;

/// What the evaluations of all units of a project share.
#[derive(Clone, Copy)]
struct ProjectContext<'w> {
    workspace: &'w Workspace,
    project: &'w Project,
    /// Whether `get_env` reads the environment of the process.
    reads_env_vars: bool,
}

/// Returns the configuration of every unit of `project`, sorted by directory, with stacks expanded.
///
/// `get_env` reads the environment of the process if `reads_env_vars` is `true`, and is otherwise unknown.
pub(crate) fn evaluate_terragrunt_units(
    workspace: &Workspace,
    project: &Project,
    reads_env_vars: bool,
) -> Vec<TerragruntConfig> {
    let entries =
        project.listings().iter().filter_map(|listing| Some((listing, project.get_terragrunt_file(listing)?)));
    let (stack_files, unit_files): (Vec<_>, Vec<_>) = entries
        .map(|(listing, entry)| (listing.dir.as_path(), entry))
        .partition(|(_, entry)| entry.path.ends_with(STACK_FILE));
    if stack_files.is_empty() && unit_files.is_empty() {
        return Vec::new();
    }
    let context = ProjectContext { workspace, project, reads_env_vars };
    let stacks: Vec<_> = stack_files
        .into_par_iter()
        .map(|(dir, entry)| (dir, StackExpansion::from_file(context, dir, workspace.load_terragrunt_file(entry))))
        .collect();
    // A directory that a stack copies is a template, and one that it copies to holds generated files.
    let stack_managed_dirs: FxHashSet<&Path> = stacks.iter().flat_map(|(_, stack)| stack.iter_directories()).collect();

    let standalone_units = unit_files.into_par_iter().filter(|(dir, _)| !stack_managed_dirs.contains(dir));
    let standalone_units = standalone_units.map(|(dir, entry)| {
        let target = EvaluationTarget::new(dir.into(), workspace.load_terragrunt_file(entry));
        evaluate_unit(context, &target, &CopiedDirectories::default(), None)
    });
    // Every stack of a cycle is the source of another one, so none of them would be reported otherwise.
    let root_stacks = stacks.par_iter().filter(|(dir, stack)| stack.has_cycle || !stack_managed_dirs.contains(dir));
    let stack_units = root_stacks.flat_map(|(_, stack)| stack.evaluate_units(context));
    let units: Vec<_> = standalone_units.chain(stack_units).collect();

    let included_file_ids: FxHashSet<_> = units.iter().flat_map(|unit| &unit.included_file_ids).copied().collect();
    let mut configs: Vec<_> = units.into_iter().map(|unit| unit.config).collect();
    configs.retain(|config| {
        config.stack_block_span.is_some() || !included_file_ids.contains(&config.parsed_files[0].source.id)
    });
    configs.sort_by(|left, right| left.directory.cmp(&right.directory));
    configs
}
