//! The options of an analysis, and the loading of the projects that they select.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;

use super::RootInstance;
use super::configs::{ConfiguredProjects, to_usage_error};
use crate::descriptors::FailOn;
use crate::diagnostics::Finding;
use crate::discovery::Selection;
use crate::error::{Error, IoOperation};
use crate::source::Str;
use crate::suggest::find_closest_match;
use crate::workspace::Workspace;

/// The findings that a baseline removes after the analysis.
///
/// If two findings describe the same problem, the rules normally report only one. If the baseline then removed that
/// finding, the problem would go unreported. The rules therefore call `is_accepted`, and also report the second finding
/// if the baseline accepts the first.
pub trait AcceptedFindings: Debug + Send + Sync {
    /// Returns `true` if the baseline accepts `finding` in `root_instance`.
    fn is_accepted(&self, root_instance: &RootInstance, finding: &Finding) -> bool;
}

/// What an analysis checks and reports.
#[derive(Clone, Debug)]
pub struct AnalysisOptions {
    /// A canonical, absolute path.
    pub working_dir: PathBuf,
    /// Its paths may be relative to `working_dir`. If it has no path, `working_dir` is checked.
    pub selection: Selection,
    /// The date that expiry dates and end-of-support dates are compared with.
    pub today: Date,
    /// If not empty, the only rules and check ids to report. Selecting a disabled rule enables it.
    pub selected_rules: Vec<Str>,
    /// The rules and check ids that are not reported.
    pub ignored_rules: Vec<Str>,
    /// Overrides the `fail_on` setting of every project.
    pub fail_on: Option<FailOn>,
    /// Replaces the `.poolint.hcl` of the projects that contain the selected paths.
    pub config_path: Option<PathBuf>,
    /// The baseline that the caller will apply to the result.
    pub accepted_findings: Option<Arc<dyn AcceptedFindings>>,
    /// Whether to fill [`Analysis::models`](super::Analysis::models).
    pub retains_models: bool,
    /// Additional directories to search for root modules that read the selected paths.
    pub extra_search_dirs: Vec<PathBuf>,
}

impl AnalysisOptions {
    /// Returns options that check all of `working_dir` as of `today`, with the configured rules.
    pub fn new(working_dir: PathBuf, today: Date) -> Self {
        Self {
            working_dir,
            selection: Selection::default(),
            today,
            selected_rules: Vec::new(),
            ignored_rules: Vec::new(),
            fail_on: None,
            config_path: None,
            accepted_findings: None,
            retains_models: false,
            extra_search_dirs: Vec::new(),
        }
    }

    /// Returns the selection with canonical paths, and the projects of those paths with their configs.
    pub(super) fn load_projects(&self, workspace: &Workspace) -> Result<(Selection, ConfiguredProjects), Error> {
        let file_system = workspace.file_system();
        let paths = self.canonicalize_selected_paths(workspace)?;
        let search_dirs: Vec<&Path> = paths
            .iter()
            .chain(&self.extra_search_dirs)
            .map(|path| if file_system.is_dir(path) { path } else { path.parent().unwrap_or(path) })
            .collect();
        let projects = workspace.find_projects(&search_dirs, &self.working_dir);
        let configured_projects = ConfiguredProjects::load_configs(workspace, self, projects, &paths)?;
        Ok((Selection { paths, ..self.selection.clone() }, configured_projects))
    }

    /// Returns the canonical form of each selected path, or `working_dir` if that leaves none.
    fn canonicalize_selected_paths(&self, workspace: &Workspace) -> Result<Vec<PathBuf>, Error> {
        let file_system = workspace.file_system();
        let mut paths = Vec::new();
        for selected_path in &self.selection.paths {
            let path = self.working_dir.join(selected_path);
            let canonical_path = file_system.canonicalize_path(&path);
            if file_system.is_symlink(&path)
                && !file_system.is_dir(&path)
                && let (Some(dir), Some(file_name)) = (path.parent(), path.file_name())
            {
                // A symlink to a file belongs to the module in its own directory, and also to that of its target.
                if let Ok(canonical_dir) = file_system.canonicalize_path(dir) {
                    paths.push(canonical_dir.join(file_name));
                }
                // A Git hook also passes symlinks that dangle or leave the repository. Those are not usage errors:
                // the root module that needs one reports it as a finding.
                if let Ok(target_path) = canonical_path
                    && file_system.check_symlink_target(&path).is_ok()
                {
                    paths.push(target_path);
                }
            } else {
                paths.push(canonical_path.map_err(|error| Error::from_io(IoOperation::Read, selected_path, error))?);
            }
        }
        if paths.is_empty() {
            paths.push(self.working_dir.clone());
        }
        Ok(paths)
    }

    /// Like [`Self::load_projects`], but fails if a selected project has an invalid config or a rule name is unknown.
    pub(super) fn load_validated_projects(
        &self,
        workspace: &Workspace,
    ) -> Result<(Selection, ConfiguredProjects), Error> {
        let (selection, mut configured_projects) = self.load_projects(workspace)?;
        if let Some(error) = configured_projects.find_selected_config_error(workspace, &selection)? {
            return Err(to_usage_error(workspace, self, &error));
        }
        let known_names = configured_projects.list_rule_names();
        if let Some(name) =
            self.selected_rules.iter().chain(&self.ignored_rules).find(|name| !known_names.contains(&name.as_str()))
        {
            return Err(build_unknown_rule_error(name, known_names));
        }
        Ok((selection, configured_projects))
    }
}

/// Returns the error for the unknown rule `name`, which suggests the closest of `known_names`.
pub(crate) fn build_unknown_rule_error<'n>(name: &str, known_names: impl IntoIterator<Item = &'n str>) -> Error {
    Error::UnknownRule { name: name.into(), suggestion: find_closest_match(name, known_names).map(String::from) }
}
