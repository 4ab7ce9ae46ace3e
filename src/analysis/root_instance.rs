//! The unit of analysis, a root module in one environment, with its inputs and its result.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::RootInstanceInfo;
use crate::discovery::RootModule;
use crate::model::{Model, ResourceInfo};
use crate::rules::RuleResults;
use crate::source::{Span, Str, format_relative_path};
use crate::workspace::{Environment, Module, Project};

/// A root module in one environment.
#[derive(Debug, PartialEq, Eq)]
pub struct RootInstance {
    pub root_dir: PathBuf,
    /// The root directory of its repository, or its project directory if it is in no repository.
    pub repository_root: PathBuf,
    /// `root_dir` relative to `repository_root`, which does not depend on the working directory.
    pub relative_root_path: String,
    /// `None` for a child module that is checked on its own, and for the findings about a project's own files.
    pub environment: Option<Str>,
    /// The var files of the environment.
    pub var_files: Vec<PathBuf>,
    /// The `baseline` setting of its project's config.
    pub baseline_path: Option<PathBuf>,
}

/// The inputs of the evaluation of one root instance.
#[derive(Clone, Copy)]
pub(super) struct InstanceInputs<'w> {
    pub root: &'w RootModule<'w>,
    /// The module of `root`, or one of its child modules that is checked on its own.
    pub module: &'w Module,
    /// `None` makes every input variable unknown.
    pub environment: Option<&'w Environment>,
}

/// The result of checking one root instance.
#[derive(Clone)]
pub(super) struct RootInstanceResult {
    pub project_index: usize,
    pub root_instance: Arc<RootInstance>,
    pub rule_results: RuleResults,
    /// Retained only if the options ask for it or a finding suggests a fix.
    pub model: Option<Arc<Model>>,
    pub pool_count: usize,
    pub cluster_count: usize,
    /// The locations of sensitive values, which reports redact.
    pub sensitive_spans: Vec<Span>,
    /// The paths that functions such as `file()` read.
    pub files_read: Vec<PathBuf>,
    pub pool_resources: Vec<Arc<ResourceInfo>>,
    /// The headers of the policy blocks that apply to at least one node pool.
    pub used_policy_block_spans: Vec<Span>,
    /// Whether a later run may reuse the result. If so, `model` is set unless the instance is a child module.
    pub is_cacheable: bool,
}

impl RootInstance {
    /// Returns the instance of the module in `root_dir` of `project`, in `environment`.
    pub(super) fn new(project: &Project, root_dir: &Path, environment: Option<&Environment>) -> Self {
        let var_files = environment.iter().flat_map(|environment| environment.iter_var_files());
        Self {
            root_dir: root_dir.into(),
            baseline_path: project.discovery_settings.baseline_path.clone(),
            repository_root: project.repository_root.clone(),
            relative_root_path: format_relative_path(root_dir, &project.repository_root),
            environment: environment.map(|environment| environment.name.clone()),
            var_files: var_files.map(|file| file.source.path.clone()).collect(),
        }
    }

    /// Returns the properties that policy blocks select root instances by.
    pub fn to_root_instance_info(&self) -> RootInstanceInfo<'_> {
        RootInstanceInfo {
            root_dir: &self.root_dir,
            environment: self.environment.as_deref().unwrap_or_default(),
            var_files: &self.var_files,
        }
    }

    /// Returns the name that distinguishes this instance from the others of `project` in a message.
    pub(super) fn format_display_name(&self, project: &Project) -> String {
        let root_path = format_relative_path(&self.root_dir, &project.dir);
        match self.environment.as_deref().filter(|name| *name != Environment::DEFAULT_NAME) {
            Some(name) if root_path == "." => format!("`{name}`"),
            Some(name) => format!("`{root_path}` (`{name}`)"),
            None => format!("`{root_path}`"),
        }
    }
}

impl RootInstanceResult {
    /// Returns `true` if a function such as `file()` read one of `paths`.
    pub(crate) fn has_read_any_path(&self, paths: &[PathBuf]) -> bool {
        has_overlapping_path(&self.files_read, paths)
    }
}

/// Returns `true` if one of `paths` equals, contains or is inside one of `files_read`.
///
/// `fileset()` reads a directory, so it depends on every file that is later added to it.
pub(super) fn has_overlapping_path(files_read: &[PathBuf], paths: &[PathBuf]) -> bool {
    files_read
        .iter()
        .any(|read_path| paths.iter().any(|path| path.starts_with(read_path) || read_path.starts_with(path)))
}
