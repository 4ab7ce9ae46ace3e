//! Loads the config of each project, and validates the paths and variables that it names.

use std::path::{Path, PathBuf};

use super::AnalysisOptions;
use super::terragrunt_units::load_terragrunt_units;
use crate::config::{self, Config, ConfigError};
use crate::discovery::{Selection, discover_roots};
use crate::error::{Error, IoOperation};
use crate::providers::RESOURCE_FILTER;
use crate::rules;
use crate::source::{FileKind, SourceKind, WalkOptions, format_relative_path, is_within, join_normalized};
use crate::suggest::format_suggestion;
use crate::workspace::{
    CONFIG_FILE, DiscoverySettings, Environment, Module, Project, RootSettings, VariableSource, Workspace,
};

/// The projects of an analysis. All fields are indexed by project index.
pub(super) struct ConfiguredProjects {
    pub projects: Vec<Project>,
    pub configs: Vec<Config>,
    /// The error of each config that could not be loaded. Its entry in `configs` is the default.
    errors: Vec<Option<ConfigError>>,
    /// Whether each project contains a selected path, or is inside a selected directory.
    is_selected: Vec<bool>,
}

/// Returns the config that `options` names, or else that of the project which contains the working directory.
pub(crate) fn read_local_config(workspace: &Workspace, options: &AnalysisOptions) -> Result<Config, Error> {
    let mut project = workspace.find_enclosing_project(&options.working_dir, &options.working_dir);
    if let Some(path) = resolve_explicit_config_path(options) {
        project.set_config_path(workspace.file_system(), path);
    }
    read_config(workspace, options, &mut project)?.map_err(|error| to_usage_error(workspace, options, &error))
}

impl ConfiguredProjects {
    /// Loads the configs of `projects`, and drops each project that an outer config excludes.
    ///
    /// `projects` lists each project before those inside it. `selected_paths` are canonical.
    pub(crate) fn load_configs(
        workspace: &Workspace,
        options: &AnalysisOptions,
        projects: Vec<Project>,
        selected_paths: &[PathBuf],
    ) -> Result<Self, Error> {
        workspace.set_repository_roots(&projects);
        let enclosing_indexes: Vec<usize> =
            selected_paths.iter().filter_map(|path| find_project_index(&projects, path)).collect();
        let mut configured_projects =
            Self { projects: Vec::new(), configs: Vec::new(), errors: Vec::new(), is_selected: Vec::new() };
        for (index, mut project) in projects.into_iter().enumerate() {
            let contains_selected_path = enclosing_indexes.contains(&index);
            let excludes_project = |outer_project: &Project| {
                outer_project.is_loaded_only_for_var_files == project.is_loaded_only_for_var_files
                    && outer_project.discovery_settings.is_excluded(&outer_project.dir, &project.dir)
            };
            if !contains_selected_path && configured_projects.projects.iter().any(excludes_project) {
                continue;
            }
            // `--config` does not replace the config of a project that is nested below the selected paths.
            if let Some(path) = resolve_explicit_config_path(options)
                && (contains_selected_path || (project.config_path.is_none() && !project.is_loaded_only_for_var_files))
            {
                project.set_config_path(workspace.file_system(), path);
            }
            let is_selected = contains_selected_path || selected_paths.iter().any(|path| is_within(&project.dir, path));
            let config = match read_config(workspace, options, &mut project) {
                Err(error) if !is_selected => {
                    let file = workspace.sources.add_unreadable_file(project.dir.join(CONFIG_FILE), SourceKind::User);
                    Err(ConfigError::new(file.make_span(0..0), error.to_string()))
                }
                config => config?,
            };
            configured_projects.is_selected.push(is_selected);
            configured_projects.errors.push(config.as_ref().err().cloned());
            configured_projects.configs.push(config.unwrap_or_default());
            configured_projects.projects.push(project);
        }
        Ok(configured_projects)
    }

    /// Sets `is_skipped` on each project whose config is invalid or does not match the files in `workspace`.
    ///
    /// Returns the errors, each with the index of its project.
    pub(crate) fn skip_invalid_projects(&mut self, workspace: &Workspace) -> Vec<(usize, ConfigError)> {
        let mut errors = Vec::new();
        for (index, project) in self.projects.iter().enumerate() {
            if !project.is_loaded_only_for_var_files
                && let Some(error) =
                    self.errors[index].clone().or_else(|| self.validate_discovery_settings(workspace, project).err())
            {
                errors.push((index, error));
            }
        }
        for project in &mut self.projects {
            project.is_skipped = project.is_loaded_only_for_var_files;
        }
        for (index, _) in &errors {
            self.projects[*index].is_skipped = true;
        }
        errors
    }

    /// Returns the first config error of a project that `selection` includes, or that has a selected root module.
    pub(crate) fn find_selected_config_error(
        &mut self,
        workspace: &Workspace,
        selection: &Selection,
    ) -> Result<Option<ConfigError>, Error> {
        let errors = self.skip_invalid_projects(workspace);
        if let Some((_, error)) = errors.iter().find(|(index, _)| self.is_selected[*index]) {
            return Ok(Some(error.clone()));
        }
        if errors.is_empty() {
            return Ok(None);
        }
        let path_selection = Selection { paths: selection.paths.clone(), ..Selection::default() };
        let unit_modules = load_terragrunt_units(workspace, &self.projects, selection);
        let blocked_indexes =
            discover_roots(workspace, &self.projects, &unit_modules, &path_selection, &RESOURCE_FILTER)?
                .invalid_config_project_indexes;
        Ok(errors.into_iter().find(|(index, _)| blocked_indexes.contains(index)).map(|(_, error)| error))
    }

    /// Returns the built-in rule names and check ids, and the names of the custom checks of every project.
    pub(crate) fn list_rule_names(&self) -> Vec<&str> {
        let checks = self.configs.iter().flat_map(|config| &config.policy.checks).map(|check| check.name.as_str());
        checks.chain(rules::iter_rule_and_constraint_names()).collect()
    }

    /// Validates the `module` and `root` blocks of `project` against the files in `workspace`.
    fn validate_discovery_settings(&self, workspace: &Workspace, project: &Project) -> Result<(), ConfigError> {
        for module_path in &project.discovery_settings.module_paths {
            if !contains_modules(workspace, &module_path.dir) {
                return Err(ConfigError::new(module_path.path_span, "there are no Terraform files at this path"));
            }
        }
        for settings in &project.discovery_settings.roots {
            let roots = self.load_matching_roots(workspace, project, settings)?;
            // The variables of a Terragrunt unit are declared in its source, which only evaluation finds.
            let matches_unit = project.iter_terragrunt_dirs().any(|dir| settings.matches_dir(&project.dir, dir));
            for environment in &settings.environments {
                validate_unique_environment(project, settings, environment, &roots)?;
                for variable_source in &environment.variable_sources {
                    if !matches_unit || matches!(variable_source, VariableSource::ConfiguredPath { .. }) {
                        validate_variable_source(workspace, project, variable_source, &roots)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the modules that the `root` block `settings` of `project` matches. Fails if it matches no directory.
    fn load_matching_roots<'w>(
        &self,
        workspace: &'w Workspace,
        project: &Project,
        settings: &RootSettings,
    ) -> Result<Vec<&'w Module>, ConfigError> {
        // One config file may apply to several projects.
        let projects = self.projects.iter().filter(|candidate| candidate.config_path == project.config_path);
        let (matched_dirs, unmatched_dirs): (Vec<_>, Vec<_>) = projects
            .flat_map(|project| {
                project.iter_module_dirs().chain(project.iter_terragrunt_dirs()).map(move |dir| (&project.dir, dir))
            })
            .partition(|(project_dir, dir)| settings.matches_dir(project_dir, dir));
        if matched_dirs.is_empty() {
            let pattern = settings.dir_glob.glob().glob();
            let paths: Vec<_> =
                unmatched_dirs.iter().map(|(project_dir, dir)| format_relative_path(dir, project_dir)).collect();
            let suggestion = format_suggestion(pattern, paths.iter().map(String::as_str));
            let message = format!("`{pattern}` matches no directory with Terraform files in the project{suggestion}");
            return Err(ConfigError::new(settings.header_span, message));
        }
        Ok(matched_dirs.iter().filter_map(|(_, dir)| workspace.load_module(dir, SourceKind::User)).collect())
    }
}

fn resolve_explicit_config_path(options: &AnalysisOptions) -> Option<PathBuf> {
    options.config_path.as_ref().map(|path| join_normalized(&options.working_dir, path))
}

/// Returns the index of the innermost of `projects` that contains `path`.
pub(super) fn find_project_index(projects: &[Project], path: &Path) -> Option<usize> {
    let enclosing_projects = projects.iter().enumerate().filter(|(_, project)| path.starts_with(&project.dir));
    enclosing_projects.max_by_key(|(_, project)| project.dir.as_os_str().len()).map(|(index, _)| index)
}

/// Parses the config of `project`, and sets its `discovery_settings`.
///
/// The outer error is for a file that cannot be read, and the inner one for invalid content.
pub(super) fn read_config(
    workspace: &Workspace,
    options: &AnalysisOptions,
    project: &mut Project,
) -> Result<Result<Config, ConfigError>, Error> {
    let Some(path) = &project.config_path else { return Ok(Ok(Config::default())) };
    let file = workspace
        .read_config(path)
        .map_err(|error| Error::from_io(IoOperation::Read, format_relative_path(path, &options.working_dir), error))?;
    let selectors: Vec<_> = rules::iter_rule_and_constraint_names().collect();
    Ok(config::parse_config(workspace, project, &file, &selectors).and_then(|(config, mut settings)| {
        canonicalize_module_paths(workspace, &mut settings, file.path.parent().unwrap_or(&project.dir))?;
        project.discovery_settings = settings;
        Ok(config)
    }))
}

/// Canonicalizes the `path` of each `module` block in `settings`, which were read from a config in `config_dir`.
fn canonicalize_module_paths(
    workspace: &Workspace,
    settings: &mut DiscoverySettings,
    config_dir: &Path,
) -> Result<(), ConfigError> {
    for module_path in &mut settings.module_paths {
        module_path.dir = workspace.file_system().canonicalize_path(&module_path.dir).map_err(|error| {
            let configured_path = module_path.dir.strip_prefix(config_dir).unwrap_or(&module_path.dir);
            ConfigError::new(module_path.path_span, format!("cannot read `{}`: {error}", configured_path.display()))
        })?;
    }
    Ok(())
}

/// Converts `error` to an error that ends the run, with a path relative to the working directory of `options`.
pub(super) fn to_usage_error(workspace: &Workspace, options: &AnalysisOptions, error: &ConfigError) -> Error {
    let file = workspace.sources.get(error.span.file);
    let display_path = format_relative_path(&file.path, &options.working_dir);
    let position = file.get_position(error.span.start);
    Error::InvalidConfig { display_path, line: position.line, column: position.column, message: error.message.clone() }
}

/// Returns `true` if `dir` has Terraform files. Subdirectories count, because `dir` may be a repository of modules.
fn contains_modules(workspace: &Workspace, dir: &Path) -> bool {
    let is_module = |dir: &Path| workspace.load_module(dir, SourceKind::User).is_some();
    let mut entries =
        workspace.file_system().walk_directory(dir, WalkOptions { max_depth: 3, ..WalkOptions::default() }).flatten();
    is_module(dir) || entries.any(|entry| entry.kind == FileKind::Directory && is_module(&entry.path))
}

/// Fails if a `root` block before `settings` defines the name of `environment` for one of `roots`.
fn validate_unique_environment(
    project: &Project,
    settings: &RootSettings,
    environment: &Environment,
    roots: &[&Module],
) -> Result<(), ConfigError> {
    let mut earlier_environments = roots
        .iter()
        .flat_map(|root| project.iter_root_settings(&root.dir))
        .filter(|root_settings| root_settings.header_span.start < settings.header_span.start)
        .flat_map(|root_settings| &root_settings.environments);
    if earlier_environments.any(|earlier| earlier.name == environment.name) {
        let message = format!(
            "an earlier `root` block already defines the environment `{}` for one of these directories",
            environment.name
        );
        return Err(ConfigError::new(settings.header_span, message));
    }
    Ok(())
}

/// Fails if `variable_source` is a var file that one of `roots` cannot read, or a variable that none declares.
fn validate_variable_source(
    workspace: &Workspace,
    project: &Project,
    variable_source: &VariableSource,
    roots: &[&Module],
) -> Result<(), ConfigError> {
    match variable_source {
        VariableSource::ConfiguredPath { path, span } => roots.iter().try_for_each(|root| {
            workspace.read_explicit_path(&root.dir.join(path)).map(drop).map_err(|error| {
                let root_path = format_relative_path(&root.dir, &project.dir);
                ConfigError::new(
                    *span,
                    format!("cannot read `{}` from the root module `{root_path}`: {error}", path.display()),
                )
            })
        }),
        VariableSource::Value { name, value } if !roots.iter().any(|root| root.may_use_variable(name)) => {
            let name_span = value.origin.iter_references().next().map_or(value.origin.span, |reference| reference.span);
            let suggestion = format_suggestion(name, roots.iter().flat_map(|root| root.iter_variable_names()));
            Err(ConfigError::new(
                name_span,
                format!("no root module of this `root` block declares the variable `{name}`{suggestion}"),
            ))
        }
        _ => Ok(()),
    }
}
