//! The evaluated configuration of a Terragrunt unit, as plain data.

use std::path::PathBuf;
use std::sync::Arc;

use crate::source::{SourceKind, Span, Str};
use crate::syntax::ParsedFile;
use crate::value::{EvalDiagnostic, Value};
use crate::workspace::{FileEntry, Workspace};

/// The configuration of one unit, merged with that of its included files.
///
/// Each [`Value`] keeps its origin and its marks, and may be unknown or conditional.
pub(crate) struct TerragruntConfig {
    /// The directory that relative paths start at. For a unit of a stack, it does not exist on disk.
    pub directory: PathBuf,
    /// The directory whose files Terragrunt copies over the module. It differs from `directory` only in a stack.
    pub files_directory: PathBuf,
    /// The `unit` block header, if a stack file declares the unit.
    pub stack_block_span: Option<Span>,
    /// Every Terragrunt file that was read, and never empty. The first is the unit's file or, if a stack's block cannot
    /// be expanded, the stack file.
    pub parsed_files: Vec<Arc<ParsedFile>>,
    /// `None` if no file sets `terraform.source`, so that the unit's own files are the module. For a stack's block
    /// that cannot be expanded, it is the `source` of that block.
    pub source: Option<TerragruntSource>,
    /// An object, or an unknown. If the object has an `unknown_remainder`, it may set any other variable too.
    pub inputs: Value,
    /// The `extra_arguments` blocks that may apply to `plan` or `apply`, in increasing order of precedence.
    pub extra_arguments: Vec<ExtraArguments>,
    /// The `generate` blocks that are not disabled.
    pub generated_files: Vec<GeneratedFile>,
    /// Whether an `exclude` block with `no_run`, or the `skip` of older versions, prevents every `apply`.
    pub is_excluded: bool,
    /// An unknown, located at its cause, if part of the configuration is missing: a file has a syntax error, or an
    /// `include` or a stack's block cannot be resolved. That part may set the source, any input and any var file.
    pub missing_config: Option<Value>,
    /// The errors of all evaluated expressions, whether or not a node pool depends on them. The unknown that replaces
    /// a failed expression has the span of its diagnostic.
    pub diagnostics: Vec<EvalDiagnostic>,
    /// The paths that includes and functions such as `file()` have accessed, whether or not they exist.
    pub files_read: Vec<PathBuf>,
    /// The spans of the text that flows into `sensitive()`.
    pub sensitive_spans: Vec<Span>,
}

/// The `source` argument of a `terraform` block.
#[derive(Clone)]
pub(crate) struct TerragruntSource {
    /// A string in Terragrunt's syntax, or an unknown, which may have known `segments`.
    pub address: Value,
    /// The span of the argument's expression.
    pub span: Span,
}

/// An `extra_arguments` block. An argument that is not set is `None`.
#[derive(Clone)]
pub(crate) struct ExtraArguments {
    /// An unknown if `commands` is unknown, so that the block may not apply.
    pub unknown_commands: Option<Value>,
    /// A map of strings.
    pub env_vars: Option<Value>,
    /// A list of strings, such as `["-var", "size=2"]`.
    pub arguments: Option<Value>,
    /// A list of paths.
    pub required_var_files: Option<Value>,
    /// A list of paths.
    pub optional_var_files: Option<Value>,
}

/// A `generate` block, which writes a file into the copy of the module.
#[derive(Clone)]
pub(crate) struct GeneratedFile {
    pub label: Str,
    /// A string that is relative to the module, or an unknown.
    pub path: Value,
    /// A string, or an unknown, which may have known `segments`. It is unknown if `disable` is.
    pub contents: Value,
    /// `overwrite`, `overwrite_terragrunt`, `skip` or `error`. `None` if it is unknown or not set.
    pub if_exists: Option<Str>,
}

impl Workspace {
    /// Returns the Terragrunt file of `entry`, which is parsed on first use.
    pub(crate) fn load_terragrunt_file(&self, entry: &FileEntry) -> Arc<ParsedFile> {
        let parse = if entry.is_json() { ParsedFile::parse_json_body } else { ParsedFile::parse_hcl };
        self.load_parsed_file(entry, SourceKind::User, parse)
    }
}
