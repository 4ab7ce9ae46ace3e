//! An environment: one set of values for the variables of a root module.

use std::path::PathBuf;
use std::sync::Arc;

use super::{BlockKind, Module, Project};
use crate::source::{SourceFile, Span, Str};
use crate::syntax::ParsedFile;
use crate::value::Value;

/// The inputs with which a root module is evaluated, such as those of `prod.tfvars`.
#[derive(Clone, Default)]
pub struct Environment {
    pub name: Str,
    /// In increasing order of precedence.
    pub variable_sources: Vec<VariableSource>,
    /// The value of `terraform.workspace`, if the config sets it.
    pub workspace: Option<Value>,
}

/// Something that sets root module variables.
#[derive(Clone)]
pub enum VariableSource {
    /// A var file.
    File(Arc<ParsedFile>),
    /// A var file with an [`UnreadableCause`](super::UnreadableCause), such as encryption. It may set any variable.
    UnreadableFile(Arc<ParsedFile>),
    /// `--var` or `TF_VAR_`. `text` is a string, or an expression if the variable has a collection type.
    RawValue { name: Str, text: Arc<SourceFile> },
    /// An object whose attributes Terragrunt passes as text, such as `inputs`. An unknown may set any variable.
    TerragruntInputs(Value),
    /// A value from the config, a null Terragrunt input, or an unknown for an encrypted value.
    Value { name: Str, value: Value },
    /// A var file that the config names, relative to the root module. Discovery replaces it with the loaded file.
    ConfiguredPath { path: PathBuf, span: Span },
}

/// A `--var` or `--var-file` argument.
#[derive(Clone, Debug)]
pub enum CliInput {
    Variable { name: Str, text: String },
    VarFile(PathBuf),
}

impl Environment {
    /// The name of the environment that has no var file of its own.
    pub const DEFAULT_NAME: &str = "default";

    /// Returns the var files, readable or not, in increasing order of precedence.
    pub fn iter_var_files(&self) -> impl Iterator<Item = &Arc<ParsedFile>> {
        self.variable_sources.iter().filter_map(|source| match source {
            VariableSource::File(file) | VariableSource::UnreadableFile(file) => Some(file),
            _ => None,
        })
    }
}

/// Returns `true` if `module`, which no other module calls, shows no sign of being applied directly: it has no backend,
/// no `provider` block, no variable values in `environment`, and no `root` block in the config of `project`.
pub(crate) fn is_reusable_module(project: &Project, module: &Module, environment: &Environment) -> bool {
    environment.variable_sources.is_empty()
        && !module.has_backend()
        && module.iter_blocks(BlockKind::Provider).next().is_none()
        && project.iter_root_settings(&module.dir).next().is_none()
}
