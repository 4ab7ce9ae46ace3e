//! Checks the environment names in a policy against the environments that its project has.

use super::merged_results::collect_sorted_unique;
use super::run::AnalysisRun;
use crate::descriptors::Severity;
use crate::diagnostics::Finding;
use crate::discovery::{DiscoveredRoots, Selection, discover_roots};
use crate::error::Error;
use crate::providers::RESOURCE_FILTER;
use crate::rules;
use crate::source::is_within;
use crate::suggest::find_closest_match;
use crate::workspace::Project;

impl AnalysisRun<'_> {
    /// Returns a finding for each environment name in the policy of the project at `project_index` that matches no
    /// environment.
    ///
    /// A name is also reported if it is a segment of a qualified environment name that the policy does not match. For
    /// example, `pool.environment == "prod"` is false in the environment `eu/prod`.
    pub(super) fn check_environment_names(
        &self,
        project_index: usize,
        discovered_roots: &DiscoveredRoots,
    ) -> Result<Vec<Finding>, Error> {
        let project = &self.projects[project_index];
        let literals = self.configs[project_index].policy.collect_environment_names();
        let has_roots = discovered_roots
            .roots
            .iter()
            .any(|root| root.project_index == project_index && !root.is_selected_only_by_data_file);
        // A run with `--var-file` cannot know all environment names: other runs may pass var files from outside the
        // project.
        if literals.is_empty() || !has_roots || self.has_var_file_option() {
            return Ok(Vec::new());
        }
        let config_path = project.get_canonical_config_path();
        let has_same_config = |other_project: &Project| other_project.get_canonical_config_path() == config_path;
        // One config file may apply to several projects.
        let project_indexes: Vec<usize> =
            (0..self.projects.len()).filter(|&index| has_same_config(&self.projects[index])).collect();
        let mut names = list_environment_names(discovered_roots, &project_indexes);
        let all_discovered;
        // Discovering all root modules is necessary only if a name is missing from the selected ones.
        let is_fully_selected = project_indexes.iter().all(|&index| self.is_fully_selected(&self.projects[index]));
        if !is_fully_selected && literals.iter().any(|literal| !names.contains(&literal.name.as_str())) {
            let paths = project_indexes.iter().map(|&index| self.projects[index].dir.clone()).collect();
            all_discovered = discover_roots(
                self.workspace,
                self.projects,
                self.unit_modules,
                &Selection { paths, ..Selection::default() },
                &RESOURCE_FILTER,
            )?;
            names = list_environment_names(&all_discovered, &project_indexes);
        }
        // A config outside the project may also apply to projects that this run does not load. An unmatched name may be
        // an environment of those projects, so it is only a note unless it resembles a known name.
        let file_system = self.workspace.file_system();
        let is_external = config_path.is_some_and(|path| {
            !is_within(path, &project.dir)
                || file_system.find_repository_root(path) != file_system.find_repository_root(&project.dir)
        });
        let findings = literals.iter().filter_map(|literal| {
            let name = literal.name.as_str();
            let is_qualified = |environment_name: &&str| {
                environment_name.split('/').any(|segment| segment == name)
                    && literals.iter().all(|literal| literal.name != *environment_name)
            };
            let qualified_names: Vec<&str> = names.iter().copied().filter(is_qualified).collect();
            if names.contains(&name) {
                let has_mismatch = literal.is_environment_only_compared_with_literals && !qualified_names.is_empty();
                return has_mismatch.then(|| rules::build_path_prefixed_environment_finding(literal, &qualified_names));
            }
            let has_similar_name =
                !qualified_names.is_empty() || find_closest_match(name, names.iter().copied()).is_some();
            let severity = if is_external && !has_similar_name { Severity::Note } else { Severity::Error };
            Some(rules::build_unknown_environment_finding(literal, &names, severity))
        });
        Ok(findings.collect())
    }
}

/// Returns the sorted environment names that `discovered_roots` has in the projects at the sorted `project_indexes`.
fn list_environment_names<'p>(discovered_roots: &'p DiscoveredRoots, project_indexes: &[usize]) -> Vec<&'p str> {
    let roots = discovered_roots.roots.iter().filter(|root| project_indexes.binary_search(&root.project_index).is_ok());
    collect_sorted_unique(roots.flat_map(|root| &root.environments).map(|environment| environment.name.as_str()))
}
