//! Builds the environments of a root module from its var files, the config and the command line.

use std::path::Path;

use super::Selection;
use super::precedence::merge_variable_sources;
use super::var_file_groups::group_into_environments;
use crate::error::{Error, IoOperation};
use crate::source::{SourceKind, Str};
use crate::workspace::{CliInput, Environment, FileEntry, Module, Project, VarFile, VariableSource, Workspace};

/// The variable values from outside the repository, which apply to every root module.
pub(super) struct VariableInputs {
    /// The `TF_VAR_` values, which every var file overrides.
    tf_var_sources: Vec<VariableSource>,
    /// The `--var` and `--var-file` arguments in command-line order, which override every other source.
    command_line: Vec<LoadedCliInput>,
    /// The environment name that the last `--var-file` gives, if there is one.
    environment_name: Option<Str>,
}

enum LoadedCliInput {
    Variable(VariableSource),
    File(VarFile),
}

impl VariableInputs {
    /// Loads the inputs of `selection` into `workspace`. Fails if a `--var-file` cannot be read.
    pub(crate) fn from_selection(workspace: &Workspace, selection: &Selection) -> Result<Self, Error> {
        // The text becomes a source file with a synthetic path, such as `--var region`, so that it has spans.
        let build_raw_value = |path_prefix: &str, name: &Str, text: &str| VariableSource::RawValue {
            name: name.clone(),
            text: workspace.sources.add_file(format!("{path_prefix}{name}").into(), text.into(), SourceKind::External),
        };
        let tf_var_sources =
            selection.tf_var_env_variables.iter().map(|(name, text)| build_raw_value("TF_VAR_", name, text)).collect();
        let mut command_line = Vec::new();
        let mut environment_name = None;
        for input in &selection.cli_inputs {
            command_line.push(match input {
                CliInput::Variable { name, text } => LoadedCliInput::Variable(build_raw_value("--var ", name, text)),
                CliInput::VarFile(path) => {
                    let file = read_explicit_var_file(workspace, path)?;
                    environment_name = Some(file.get_environment_name());
                    LoadedCliInput::File(file)
                }
            });
        }
        Ok(Self { tf_var_sources, command_line, environment_name })
    }

    /// Returns `true` if the command line has a `--var-file`.
    pub(crate) fn has_var_file_option(&self) -> bool {
        self.environment_name.is_some()
    }

    /// Returns the `TF_VAR_` values.
    pub(crate) fn tf_var_sources(&self) -> &[VariableSource] {
        &self.tf_var_sources
    }

    /// Returns the environments of `root`, a root module of `project`.
    ///
    /// The first of these that is present defines the environments: the `--var-file` options, the config's
    /// `environment` blocks, or `environment_files`. Before its own values, each environment applies `base_sources`,
    /// then the `TF_VAR_` values, then `auto_loaded_files`.
    pub(crate) fn build_environments(
        &self,
        workspace: &Workspace,
        project: &Project,
        root: &Module,
        base_sources: Vec<VariableSource>,
        environment_files: &[&VarFile],
    ) -> Result<Vec<Environment>, Error> {
        let command_line_sources = self.build_command_line_sources(&root.dir);
        if let Some(name) = &self.environment_name {
            let variable_sources = merge_variable_sources(base_sources, command_line_sources);
            return Ok(vec![Environment { name: name.clone(), variable_sources, workspace: None }]);
        }
        let mut environments = project
            .iter_root_settings(root.get_root_dir())
            .flat_map(|settings| &settings.environments)
            .map(|block| load_environment_block(workspace, block, root.get_root_dir(), &base_sources))
            .collect::<Result<Vec<_>, _>>()?;
        if environments.is_empty() {
            environments = group_into_environments(&root.dir, &base_sources, environment_files);
        }
        for environment in &mut environments {
            environment.variable_sources.extend_from_slice(&command_line_sources);
        }
        Ok(environments)
    }

    fn build_command_line_sources(&self, root_dir: &Path) -> Vec<VariableSource> {
        let mut sources = Vec::new();
        for input in &self.command_line {
            match input {
                LoadedCliInput::Variable(source) => sources.push(source.clone()),
                LoadedCliInput::File(file) => sources.extend(file.build_variable_sources(root_dir)),
            }
        }
        sources
    }
}

/// Returns an environment with only the command-line values of `selection`, for a directory that has no module.
///
/// Var files are read from `workspace`.
pub(crate) fn build_command_line_environment(
    workspace: &Workspace,
    selection: &Selection,
) -> Result<Environment, Error> {
    let inputs = VariableInputs::from_selection(workspace, selection)?;
    let command_line_sources = inputs.build_command_line_sources(Path::new("/"));
    Ok(Environment {
        variable_sources: [inputs.tf_var_sources, command_line_sources].concat(),
        ..Environment::default()
    })
}

/// Returns the `environment` block `block` with its var files loaded from `root_dir`, on top of `base_sources`.
fn load_environment_block(
    workspace: &Workspace,
    block: &Environment,
    root_dir: &Path,
    base_sources: &[VariableSource],
) -> Result<Environment, Error> {
    let mut block_sources = Vec::new();
    for source in &block.variable_sources {
        match source {
            VariableSource::ConfiguredPath { path, .. } => {
                let file = read_explicit_var_file(workspace, &root_dir.join(path))?;
                block_sources.extend(file.build_variable_sources(root_dir));
            }
            _ => block_sources.push(source.clone()),
        }
    }
    Ok(Environment {
        name: block.name.clone(),
        variable_sources: merge_variable_sources(base_sources.to_vec(), block_sources),
        workspace: block.workspace.clone(),
    })
}

/// Reads the var file at `path`, which the command line or the config names.
fn read_explicit_var_file(workspace: &Workspace, path: &Path) -> Result<VarFile, Error> {
    let source =
        workspace.read_explicit_path(path).map_err(|error| Error::from_io(IoOperation::ReadVarFile, path, error))?;
    Ok(VarFile::from_entry(workspace, &FileEntry { path: source.path.clone(), is_regular_file: true }))
}
