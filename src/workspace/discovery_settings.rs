//! The settings of `.poolint.hcl` that concern files: `exclude`, `baseline`, and the `root` and `module` blocks.

use std::path::{Path, PathBuf};

use globset::{GlobMatcher, GlobSet};

use super::{Environment, RemoteSource};
use crate::source::Span;

/// The file-related settings of one project. Globs match paths relative to the project directory.
#[derive(Default)]
pub struct DiscoverySettings {
    pub exclude: GlobSet,
    pub roots: Vec<RootSettings>,
    pub module_paths: Vec<ModuleSourceOverride>,
    /// The absolute path of the project's baseline, which may not exist yet.
    pub baseline_path: Option<PathBuf>,
}

/// A `root` block: the directories that it matches are root modules, even if other modules call them.
pub struct RootSettings {
    pub dir_glob: GlobMatcher,
    /// The `environment` blocks. If there are any, they replace the discovered environments.
    pub environments: Vec<Environment>,
    pub header_span: Span,
}

/// A `module` block: a local directory that replaces a remote module source, at any version.
pub struct ModuleSourceOverride {
    pub source: RemoteSource,
    pub dir: PathBuf,
    /// The span of the value of the `path` argument.
    pub path_span: Span,
}

impl RootSettings {
    /// Returns `true` if the block matches `dir`. `project_dir` itself is matched by `.` and `**`, but not by `*`.
    pub fn matches_dir(&self, project_dir: &Path, dir: &Path) -> bool {
        let Ok(relative_path) = dir.strip_prefix(project_dir) else { return false };
        if relative_path.as_os_str().is_empty() {
            // The glob `.` is normalized to the empty string.
            return matches!(self.dir_glob.glob().glob(), "" | "**");
        }
        self.dir_glob.is_match(relative_path)
    }
}

impl DiscoverySettings {
    /// Returns the directory that replaces `remote`. A block for a whole repository covers its subdirectories too.
    pub(crate) fn find_module_dir(&self, remote: &RemoteSource) -> Option<PathBuf> {
        if let Some(module_path) = self.module_paths.iter().find(|path| path.source.is_same_module(remote)) {
            return Some(module_path.dir.clone());
        }
        let is_repository =
            |path: &&ModuleSourceOverride| path.source.package == remote.package && path.source.subdirectory.is_empty();
        Some(self.module_paths.iter().find(is_repository)?.dir.join(remote.subdirectory.as_str()))
    }

    /// Returns `true` if `exclude` matches `path`, or a directory that contains it, relative to `project_dir`.
    pub fn is_excluded(&self, project_dir: &Path, path: &Path) -> bool {
        !self.exclude.is_empty()
            && path
                .strip_prefix(project_dir)
                .is_ok_and(|relative_path| relative_path.ancestors().any(|ancestor| self.exclude.is_match(ancestor)))
    }
}
