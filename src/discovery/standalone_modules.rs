//! Finds standalone modules: called modules that are also applied directly, as their own var files show.

use super::module_graph::ModuleGraph;
use super::test_paths::is_in_test_directory_relative_to;
use super::var_file_matcher::VarFileMatcher;
use crate::workspace::VarFile;

/// Returns the `called_modules` that have their own var file: a file that matches the module, and matches no root
/// module other than the examples and tests of that module.
///
/// `called_modules` are sorted nodes of `graph`. `matcher` holds the var files, and the root modules found so far.
pub(super) fn find_modules_with_own_var_file(
    graph: &ModuleGraph,
    matcher: &VarFileMatcher,
    called_modules: &[usize],
) -> Vec<usize> {
    let is_test_of =
        |node: usize, module: usize| is_in_test_directory_relative_to(graph.get_dir(node), graph.get_dir(module));
    let has_only_test_callers = |&module: &usize| {
        !graph.nodes[module].is_run_by_unit
            && graph.get_callers(module).iter().all(|&caller| is_test_of(caller, module))
    };
    let test_only_modules: Vec<usize> = called_modules.iter().copied().filter(has_only_test_callers).collect();

    let mut standalone_modules = Vec::new();
    for file in matcher.files() {
        if file.is_sample() || matcher.is_auto_loaded_by_root(file) {
            continue;
        }
        let enclosing_module = find_enclosing_called_module(graph, called_modules, file);
        let candidates = enclosing_module.into_iter().chain(test_only_modules.iter().copied()).filter(|&module| {
            !graph.nodes[module].is_unit_dir
                && !is_in_test_directory_relative_to(file.get_dir(), graph.get_dir(module))
                && matcher.declares_most_variables(file, module)
        });
        let mut modules = matcher.filter_by_min_distance(file, candidates.collect());
        if !modules.is_empty() {
            let matching_roots = matcher.find_matching_roots(file);
            modules.retain(|&module| matching_roots.iter().all(|&root| is_test_of(root, module)));
            standalone_modules.append(&mut modules);
        }
    }
    standalone_modules
}

/// Returns the innermost module that contains `file`, if it is one of the sorted `called_modules`.
fn find_enclosing_called_module(graph: &ModuleGraph, called_modules: &[usize], file: &VarFile) -> Option<usize> {
    let module = file.get_dir().ancestors().find_map(|dir| graph.find_node_by_dir(dir))?;
    // Terraform ignores the `terraform.tfvars` of a child module, so that file may be left over from development.
    let is_auto_loaded_by_module = file.is_auto_loaded() && file.get_dir() == graph.get_dir(module);
    (called_modules.binary_search(&module).is_ok() && !is_auto_loaded_by_module).then_some(module)
}
