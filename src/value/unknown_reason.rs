//! The reasons why a value is unknown, and the message that tells the user how to make it known.

use std::fmt;

use crate::source::Str;

/// Why a value is unknown: the input that is missing, or the limitation that applies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnknownReason {
    pub kind: UnknownKind,
    /// A reference such as `var.size`, a path or a function name if [`Self::has_reference_or_path_name`] is `true`, and
    /// otherwise a phrase for the message.
    ///
    /// A name that is not a phrase is hashed into the fingerprint that identifies a `policy-undecided` finding in a
    /// baseline.
    pub name: Str,
}

/// The category of an [`UnknownReason`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UnknownKind {
    /// A root module variable that has no value.
    Variable,
    /// A result that depends on the empty default of a root module variable, which CI may override.
    EmptyDefault,
    /// A root module variable that a variable file sets to a placeholder for another tool, such as `{{ name }}`.
    VarFilePlaceholder,
    /// A template placeholder in the named file, which is not a variable file.
    TemplatePlaceholder,
    /// A variable file that cannot be read.
    VarFile,
    /// A variable of a module that may be the unresolved source of a Terragrunt unit.
    Terragrunt,
    /// An output of another Terragrunt unit, such as `dependency.vpc.outputs.id`.
    Dependency,
    /// The environment variable that Terragrunt's `get_env` reads, when the run does not read the environment.
    EnvVar,
    /// `terraform.workspace`, when the environment sets no workspace.
    Workspace,
    /// A file that a function such as `file()` cannot read.
    File,
    /// An attribute of a data source.
    DataSource,
    /// An attribute that the provider computes during apply.
    Computed,
    /// An output of a module whose source is not available.
    Module,
    /// A reference to a name that is not declared.
    Undeclared,
    /// The result of a function that poolint does not evaluate.
    Function,
    /// Something that poolint has no built-in data or logic for.
    NotModeled,
    /// Code that fails to parse or to evaluate.
    CodeError,
}

impl UnknownReason {
    /// Returns a reason of `kind` with `name`.
    pub fn new(kind: UnknownKind, name: impl Into<Str>) -> Self {
        Self { kind, name: name.into() }
    }

    /// Returns `true` if `name` is a reference such as `var.size`, a path or a function name, rather than a phrase.
    pub fn has_reference_or_path_name(&self) -> bool {
        !matches!(self.kind, UnknownKind::NotModeled | UnknownKind::CodeError | UnknownKind::EmptyDefault)
    }
}

/// Formats the reason as a clause, followed by the remedy if there is one.
impl fmt::Display for UnknownReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match self.kind {
            UnknownKind::Variable => write!(formatter, "`{name}` has no value; set it with --var or --var-file"),
            UnknownKind::EmptyDefault => write!(
                formatter,
                "{name} depends on a variable with an empty default; set the variable with --var or --var-file"
            ),
            UnknownKind::VarFilePlaceholder => {
                write!(formatter, "the variable file has a placeholder for `{name}`; set it with --var or --var-file")
            }
            UnknownKind::TemplatePlaceholder => {
                write!(formatter, "the value is a template placeholder in `{name}`; run poolint on the rendered file")
            }
            UnknownKind::VarFile => {
                write!(formatter, "the variable file `{name}` cannot be read; pass a readable copy with --var-file")
            }
            UnknownKind::Terragrunt => write!(
                formatter,
                "a Terragrunt unit with an unresolved source may set `{name}`; set it with --var or --var-file"
            ),
            UnknownKind::Dependency => {
                write!(formatter, "`{name}` comes from another Terragrunt unit, which poolint does not link")
            }
            UnknownKind::EnvVar => {
                write!(formatter, "`get_env` reads the environment variable `{name}`; pass --env-vars to use its value")
            }
            UnknownKind::Workspace => {
                write!(formatter, "`{name}` is unknown; set `workspace` in an `environment` block of .poolint.hcl")
            }
            UnknownKind::File => write!(formatter, "the file `{name}` cannot be read from the repository"),
            UnknownKind::DataSource => write!(formatter, "`{name}` is read from a data source during `terraform plan`"),
            UnknownKind::Computed => write!(formatter, "`{name}` is known only after apply"),
            UnknownKind::Module => {
                write!(formatter, "`{name}` depends on a module that is not installed; run `terraform get`")
            }
            UnknownKind::Undeclared => write!(formatter, "`{name}` is not declared in this module"),
            UnknownKind::Function => write!(formatter, "poolint does not evaluate the function `{name}()`"),
            UnknownKind::NotModeled | UnknownKind::CodeError => formatter.write_str(name),
        }
    }
}
