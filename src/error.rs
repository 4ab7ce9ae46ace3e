//! The error that stops a command, with exit status 2. An error in the checked code is a finding instead.

use std::fmt;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

/// The maximum number of environment names that a message lists.
const MAX_LISTED_ENVIRONMENTS: usize = 12;

/// The reason why a command could not run. `Display` gives the message for the user.
///
/// It is `Clone` so that a cache can store a failed read.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A file system operation on `path` failed.
    #[error("cannot {operation} {}: {source}", path.display())]
    Io { operation: IoOperation, path: PathBuf, source: Arc<io::Error> },
    /// A read or a write of a standard stream failed.
    #[error(transparent)]
    Stream(Arc<io::Error>),
    /// The operating system did not start the worker threads. Holds its error message.
    #[error("cannot start threads: {0}; set RAYON_NUM_THREADS=1, or raise the memory limit")]
    ThreadPool(String),

    /// A config file is invalid. `line` and `column` are 1-based.
    #[error("{display_path}:{line}:{column}: {message}")]
    InvalidConfig { display_path: String, line: u32, column: u32, message: String },
    /// The baseline file at `path` is missing or invalid.
    #[error("cannot read the baseline {}: {source}", path.display())]
    InvalidBaseline { path: PathBuf, source: BaselineError },

    /// `name` is neither a rule name nor a check id.
    #[error("there is no rule `{name}`{}", format_hint(suggestion.as_deref()))]
    UnknownRule { name: String, suggestion: Option<String> },
    /// `--var` sets a variable that no selected root module declares.
    #[error("no root module declares the variable `{name}`{}", format_hint(suggestion.as_deref()))]
    UnknownVariable { name: String, suggestion: Option<String> },
    /// `--env` names an environment that no selected root module has. `available_names` is sorted and unique.
    #[error(
        "no root module has the environment `{name}`{}{}",
        format_environment_list(available_names),
        format_hint(suggestion.as_deref())
    )]
    UnknownEnvironment { name: String, suggestion: Option<String>, available_names: Vec<String> },
    /// The first argument is not an existing path, and is similar to the subcommand `suggestion`.
    #[error("there is no path or command `{name}`; did you mean `poolint {suggestion}`?")]
    UnknownCommand { name: String, suggestion: String },
    /// The subcommand `name` follows an option, so it was parsed as a path.
    #[error("the command `{name}` must come before the options")]
    MisplacedCommand { name: String },
    /// A `--var` argument has no `=`. The message omits the argument, because it may be a secret.
    #[error("--var takes NAME=VALUE")]
    InvalidVariableAssignment,
    /// `--stdin-filename` names a directory.
    #[error("--stdin-filename takes a file, and {} is a directory", path.display())]
    StdinFilenameIsDirectory { path: PathBuf },
    /// The output `path` that `option` names would overwrite an input file.
    #[error("{option} {} names a file that poolint reads; choose another path", path.display())]
    OutputOverwritesInput { option: String, path: PathBuf },
    /// Discovery found no root module at the `--root` of `poolint eval`.
    #[error("{} is excluded, or has no such environment", path.display())]
    RootModuleNotFound { path: PathBuf },
    /// A file that `--fix` would write changed on disk after it was read.
    #[error("{} changed while poolint ran", path.display())]
    ConcurrentModification { path: PathBuf },

    /// `poolint init` was given `--config`.
    #[error("init writes the project's own .poolint.hcl, and takes no --config")]
    InitWithConfigOption,
    /// `poolint init` found an existing config file.
    #[error("{display_path} exists, and init does not overwrite it; move or delete it first")]
    ConfigExists { display_path: String },
    /// `poolint init` found no node pools.
    #[error("the project declares no node pools to infer a policy from")]
    NoNodePools,
}

impl Error {
    /// Returns the error for an `operation` on `path` that failed with `source`.
    pub fn from_io(operation: IoOperation, path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Io { operation, path: path.into(), source: Arc::new(source) }
    }
}

/// Converts the error of a standard stream. The error of a file needs its path: see [`Error::from_io`].
impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        Self::Stream(Arc::new(source))
    }
}

/// The operation of an [`Error::Io`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoOperation {
    Read,
    ReadVarFile,
    ReadBaseline,
    Write,
    Lock,
}

/// Formats the words between "cannot" and the path.
impl fmt::Display for IoOperation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read => "read",
            Self::ReadVarFile => "read the var file",
            Self::ReadBaseline => "read the baseline",
            Self::Write => "write",
            Self::Lock => "lock",
        })
    }
}

/// The cause of an [`Error::InvalidBaseline`].
#[derive(Clone, Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("there is no such file; create it with --write-baseline")]
    NotFound,
    #[error("it is not a regular file")]
    NotRegularFile,
    #[error(transparent)]
    InvalidJson(Arc<serde_json::Error>),
    /// Format versions start at 1.
    #[error("there is no version 0")]
    ZeroVersion,
    /// A later release of poolint wrote the file.
    #[error("it has version {version}, and this poolint reads up to version {max_version}; upgrade poolint")]
    NewerVersion { version: u64, max_version: u64 },
}

impl From<serde_json::Error> for BaselineError {
    fn from(source: serde_json::Error) -> Self {
        Self::InvalidJson(Arc::new(source))
    }
}

/// Returns the "did you mean" suffix of a message, or an empty string if there is no `suggestion`.
pub(crate) fn format_hint(suggestion: Option<&str>) -> String {
    suggestion.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Returns the suffix of a message that lists the first [`MAX_LISTED_ENVIRONMENTS`] of `names`.
fn format_environment_list(names: &[String]) -> String {
    if names.is_empty() {
        return "; no root module was found".into();
    }
    let quoted_names: Vec<_> = names.iter().take(MAX_LISTED_ENVIRONMENTS).map(|name| format!("`{name}`")).collect();
    let list = quoted_names.join(", ");
    match names.len() - quoted_names.len() {
        0 => format!("; available environments: {list}"),
        omitted_count => format!("; available environments: {list} and {omitted_count} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_unknown_environment(available_names: Vec<String>) -> String {
        Error::UnknownEnvironment { name: "production".into(), suggestion: None, available_names }.to_string()
    }

    #[test]
    fn unknown_environment_lists_available_names() {
        assert_eq!(
            format_unknown_environment(vec!["dev".into(), "prod".into()]),
            "no root module has the environment `production`; available environments: `dev`, `prod`"
        );
    }

    #[test]
    fn environment_list_is_truncated() {
        let message = format_unknown_environment((1..=20).map(|number| format!("env{number}")).collect());
        assert!(message.ends_with("`env11`, `env12` and 8 more"), "{message}");
    }
}
