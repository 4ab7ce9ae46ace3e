//! Determines which baseline entries a run has checked. Only those can be reported as stale or removed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::BaselineEntry;
use crate::analysis::{Analysis, AnalysisOptions, RootInstance};
use crate::descriptors::RuleId;
use crate::rules;
use crate::source::{DiskFileSystem, FileSystem, Str};
use crate::workspace::{CliInput, Project, is_skipped_directory_name};

/// A finding of one of these rules means that part of its root module was not checked.
const INCOMPLETE_ANALYSIS_RULES: [RuleId; 2] = [RuleId::SyntaxError, RuleId::LimitExceeded];

/// The root modules, environments and rules that one analysis checked completely.
pub(super) struct BaselineScope<'r> {
    options: &'r AnalysisOptions,
    /// The root modules that were checked, by path relative to the repository root.
    checked_roots: FxHashSet<Str>,
    /// The root modules that have a finding of [`INCOMPLETE_ANALYSIS_RULES`].
    incomplete_roots: FxHashSet<Str>,
    /// The repository root and the canonical path of each selected directory.
    selected_directories: Vec<(PathBuf, PathBuf)>,
}

impl<'r> BaselineScope<'r> {
    /// Returns the scope of `analysis`, which ran with `options`.
    pub(crate) fn from_analysis(analysis: &Analysis, options: &'r AnalysisOptions) -> Self {
        let get_root_path = |root_instance: &Arc<RootInstance>| Str::from(root_instance.relative_root_path.as_str());
        let checked_roots = analysis
            .root_instances
            .iter()
            .filter(|root_instance| root_instance.environment.is_some())
            .map(get_root_path)
            .collect();
        let incomplete_roots = analysis
            .findings
            .iter()
            .filter(|merged| INCOMPLETE_ANALYSIS_RULES.contains(&merged.finding.rule))
            .flat_map(|merged| &merged.occurrences)
            .map(|occurrence| get_root_path(&occurrence.root_instance))
            .collect();
        let working_dir = &options.working_dir;
        let selected_paths = if options.selection.paths.is_empty() {
            std::slice::from_ref(working_dir)
        } else {
            &options.selection.paths
        };
        let mut selected_directories = Vec::new();
        for selected_path in selected_paths {
            let path = working_dir.join(selected_path);
            if DiskFileSystem.is_dir(&path)
                && let Ok(dir) = DiskFileSystem.canonicalize_path(&path)
            {
                selected_directories.push((Project::find_enclosing(&dir, working_dir).repository_root, dir));
            }
        }
        Self { options, checked_roots, incomplete_roots, selected_directories }
    }

    /// Returns `true` if the analysis would have found the violation of `entry`, if it still existed.
    pub(crate) fn contains_entry(&self, entry: &BaselineEntry) -> bool {
        let AnalysisOptions { selection, selected_rules, ignored_rules, .. } = self.options;
        let has_every_environment = selection.environments.is_empty()
            && !selection.cli_inputs.iter().any(|cli_input| matches!(cli_input, CliInput::VarFile(_)));
        let matches_entry = |name: &Str| name == entry.rule.as_str() || Some(name) == entry.check.as_ref();
        // A format 1 entry has no check id, so it may be for any check of its rule.
        let may_match_entry = |name: &Str| {
            matches_entry(name)
                || (entry.check.is_none()
                    && rules::find_constraint(name).is_some_and(|constraint| constraint.rule == entry.rule))
        };
        has_every_environment
            && !ignored_rules.iter().any(may_match_entry)
            && (selected_rules.is_empty() || selected_rules.iter().any(matches_entry))
            && !self.incomplete_roots.contains(&entry.root)
            && (self.checked_roots.contains(&entry.root)
                || self
                    .selected_directories
                    .iter()
                    .any(|(repository_root, dir)| is_discoverable(dir, &repository_root.join(entry.root.as_str()))))
    }
}

/// Returns `true` if a walk of `dir` would have found `root_dir`, if that were still a root module.
fn is_discoverable(dir: &Path, root_dir: &Path) -> bool {
    let is_skipped =
        |relative_path: &Path| relative_path.iter().any(|name| is_skipped_directory_name(&name.to_string_lossy()));
    root_dir
        .strip_prefix(dir)
        .is_ok_and(|relative_path| !is_skipped(relative_path) || !DiskFileSystem.path_exists(root_dir))
}
