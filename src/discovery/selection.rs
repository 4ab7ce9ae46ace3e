//! The input of discovery: the paths, variables and environments that the user selected.

use std::path::{Path, PathBuf};

use crate::source::{Str, is_within};
use crate::workspace::{CliInput, Project};

/// The command-line arguments that select root modules and set their variables.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The selected files and directories, as canonical paths.
    pub paths: Vec<PathBuf>,
    /// The `--var` and `--var-file` arguments, in command-line order.
    pub cli_inputs: Vec<CliInput>,
    /// The name, without its prefix, and the value of each `TF_VAR_` environment variable.
    pub tf_var_env_variables: Vec<(Str, String)>,
    /// Whether Terragrunt's `get_env` reads the environment of the process.
    pub reads_env_vars: bool,
    /// The `--env` arguments. If there are none, every environment is selected.
    pub environments: Vec<String>,
    /// A directory that is a root module even if another module calls it.
    pub forced_root_dir: Option<PathBuf>,
}

impl Selection {
    /// Returns `true` if `path` is a selected path, or is under one.
    pub fn contains_path(&self, path: &Path) -> bool {
        self.paths.iter().any(|selected_path| is_within(path, selected_path))
    }

    /// Returns `true` if all of `project` is selected, through its directory or its config file.
    pub fn contains_project(&self, project: &Project) -> bool {
        self.contains_path(&project.dir)
            || project.config_path.as_ref().is_some_and(|config_path| self.paths.contains(config_path))
    }
}
