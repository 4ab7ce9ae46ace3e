//! Determines which configs apply in a run, and reports misnamed configs and policies that apply to nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::RootInstanceResult;
use super::configs::{find_project_index, read_config};
use super::coverage::AppliedConfig;
use super::run::AnalysisRun;
use crate::descriptors::Severity;
use crate::diagnostics::Finding;
use crate::discovery::{DiscoveredRoots, RootModule};
use crate::rules;
use crate::source::{SourceFile, SourceKind, Span, format_relative_path, is_within};
use crate::syntax::ParsedFile;
use crate::workspace::{CONFIG_FILE, Project};

/// Top-level keys that distinguish a config from a report, a baseline or a CI workflow with a similar file name.
const CONFIG_KEYS: [&str; 10] =
    ["check", "classification", "exclude", "fail_on", "label", "network", "root", "rule", "rules", "vm_sizes"];

/// A config that would apply to a project if the project had none of its own.
struct OuterConfig {
    path: PathBuf,
    /// The header of its first policy block, if it has a policy.
    policy_span: Option<Span>,
}

impl AnalysisRun<'_> {
    /// Returns the configs of the projects of `roots`, and those whose `exclude` may have removed a selected root
    /// module.
    pub(super) fn list_applied_configs(&self, roots: &[&RootModule]) -> Vec<AppliedConfig> {
        let mut is_applied: Vec<bool> = self
            .projects
            .iter()
            .map(|project| {
                !project.is_skipped
                    && !project.discovery_settings.exclude.is_empty()
                    && self.selection.contains_project(project)
            })
            .collect();
        for root in roots {
            is_applied[root.project_index] = true;
        }
        let mut configs = Vec::new();
        for (project, is_applied) in self.projects.iter().zip(is_applied) {
            if is_applied && let Some(path) = &project.config_path {
                let replaced_path =
                    self.list_outer_configs(project).into_iter().next().map(|outer_config| outer_config.path);
                configs.push(AppliedConfig { path: path.clone(), replaced_path });
            }
        }
        configs.sort_by(|left, right| left.path.cmp(&right.path));
        configs.dedup_by(|left, right| left.path == right.path);
        configs
    }

    /// Returns the valid configs above `project` in its repository, innermost first, up to one that excludes it.
    fn list_outer_configs(&self, project: &Project) -> Vec<OuterConfig> {
        let mut outer_configs = Vec::new();
        if project.config_path != Some(project.dir.join(CONFIG_FILE)) {
            return outer_configs;
        }
        let repository_root = self.workspace.file_system().find_repository_root(&project.dir);
        for dir in project
            .dir
            .ancestors()
            .skip(1)
            .take_while(|dir| repository_root.is_none_or(|root_dir| is_within(dir, root_dir)))
        {
            let mut unselected_project;
            let (outer_project, policy_span) =
                match self.projects.iter().position(|outer_project| outer_project.dir.as_os_str() == dir) {
                    Some(index) => (&self.projects[index], self.configs[index].policy.first_block_header_span),
                    None if self.workspace.file_system().is_file(&dir.join(CONFIG_FILE)) => {
                        unselected_project = self.workspace.find_enclosing_project(dir, dir);
                        let Ok(Ok(config)) = read_config(self.workspace, self.options, &mut unselected_project) else {
                            continue;
                        };
                        (&unselected_project, config.policy.first_block_header_span)
                    }
                    None => continue,
                };
            if outer_project.discovery_settings.is_excluded(dir, &project.dir) {
                break;
            }
            if let Some(path) = &outer_project.config_path {
                outer_configs.push(OuterConfig { path: path.clone(), policy_span });
            }
        }
        outer_configs
    }

    /// Returns the findings for misnamed, misplaced and nested configs in the project at `project_index`.
    pub(super) fn check_config_names_and_locations(
        &self,
        project_index: usize,
        discovered_roots: &DiscoveredRoots,
        results: &[RootInstanceResult],
    ) -> Vec<Finding> {
        let mut findings = self.check_config_names(project_index, discovered_roots);
        findings.extend(match self.configs[project_index].policy.first_block_header_span {
            Some(policy_span) => self.check_policy_is_used(project_index, policy_span, discovered_roots, results),
            None => self.check_outer_policy(project_index, results),
        });
        findings
    }

    /// Returns a finding for each file that looks like a config, and is not loaded because of its file name.
    fn check_config_names(&self, project_index: usize, discovered_roots: &DiscoveredRoots) -> Vec<Finding> {
        // With `--config`, the user has chosen the config file explicitly.
        if self.options.config_path.is_some() {
            return Vec::new();
        }
        let project = &self.projects[project_index];
        let would_apply_to_selected_root = |path: &Path| {
            discovered_roots.roots.iter().any(|root| {
                root.project_index == project_index
                    && !root.is_selected_only_by_data_file
                    && path.parent().is_some_and(|dir| is_within(root.module.get_root_dir(), dir))
            })
        };
        let mut findings = Vec::new();
        for path in project.iter_misnamed_configs() {
            if (self.selection.contains_path(path) || would_apply_to_selected_root(path))
                && self.count_projects_with_config(path) == 0
                && let Ok(file) = self.workspace.read_file(path, SourceKind::User)
                && is_config_like(&file)
            {
                let relative_path = format_relative_path(&file.path, &project.dir);
                findings.push(rules::build_misnamed_config_finding(&relative_path, file.make_span(0..0)));
            }
        }
        findings
    }

    /// Returns the number of projects whose config is the file at `canonical_path`.
    fn count_projects_with_config(&self, canonical_path: &Path) -> usize {
        self.projects.iter().filter(|project| project.get_canonical_config_path() == Some(canonical_path)).count()
    }

    /// Returns a finding if the project at `project_index` has a policy at `policy_span`, and no root module to check.
    fn check_policy_is_used(
        &self,
        project_index: usize,
        policy_span: Span,
        discovered_roots: &DiscoveredRoots,
        results: &[RootInstanceResult],
    ) -> Option<Finding> {
        let project = &self.projects[project_index];
        let is_unused = self.is_fully_selected(project)
            && self.options.config_path.is_none()
            && !discovered_roots
                .roots
                .iter()
                .any(|root| root.project_index == project_index && root.needs_evaluation())
            && !discovered_roots
                .unreadable_dirs
                .iter()
                .any(|(path, _)| find_project_index(self.projects, path) == Some(project_index))
            && self.count_projects_with_config(project.get_canonical_config_path()?) == 1;
        // Node pools elsewhere without a policy suggest that the config is in the wrong directory.
        let has_pools_without_policy = results.iter().any(|result| {
            result.pool_count > 0
                && self.configs[result.project_index].policy.first_block_header_span.is_none()
                && !is_within(&self.projects[result.project_index].dir, &project.dir)
        });
        let severity = if has_pools_without_policy { Severity::Warning } else { Severity::Note };
        is_unused.then(|| rules::build_unused_policy_finding(policy_span, severity))
    }

    /// Returns a finding if the config of the project at `project_index` has no policy, and replaces a config in a
    /// parent directory that has one.
    fn check_outer_policy(&self, project_index: usize, results: &[RootInstanceResult]) -> Option<Finding> {
        let project = &self.projects[project_index];
        let config_file = self.workspace.sources.find_by_path(project.config_path.as_ref()?)?;
        if !results.iter().any(|result| result.project_index == project_index && result.pool_count > 0) {
            return None;
        }
        self.list_outer_configs(project).into_iter().find_map(|outer_config| {
            let outer_path = format_relative_path(&outer_config.path, &self.options.working_dir);
            Some(rules::build_bypassed_policy_finding(
                config_file.make_span(0..0),
                &outer_path,
                outer_config.policy_span?,
            ))
        })
    }
}

/// Returns whether `file`, whose name resembles `.poolint.hcl`, may be intended as a config.
///
/// A JSON or YAML file needs one of `CONFIG_KEYS` at its top level. A YAML file whose name starts with `.` always
/// counts, and so does a file of any other type.
fn is_config_like(file: &Arc<SourceFile>) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match name.trim_start_matches('.').split_once('.').map(|(_, extension)| extension) {
        Some("json") => {
            let parsed_file = ParsedFile::parse_json_var_file(Arc::clone(file));
            CONFIG_KEYS.iter().any(|key| parsed_file.body.get_attribute(key).is_some())
        }
        Some("yaml" | "yml") if !name.starts_with('.') => {
            let text = file.get_text(file.get_offset_after_bom()..file.bytes.len());
            text.lines().filter_map(|line| line.split_once(':')).any(|(key, _)| CONFIG_KEYS.contains(&key))
        }
        _ => true,
    }
}
