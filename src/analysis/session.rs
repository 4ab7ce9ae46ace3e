//! Incremental analysis for the language server: each run repeats only the work that file changes invalidate.
//!
//! Every run discovers all selected root modules again, so its result equals that of a run with an empty cache.

use std::path::Path;

use super::cache::AnalysisCache;
use super::configs::ConfiguredProjects;
use super::pipeline::analyze_projects;
use super::progress::ProgressCounters;
use super::thread_pool::get_thread_pool;
use super::{Analysis, AnalysisOptions, EvaluatedModel};
use crate::config::{Config, ConfigError, PolicyEvaluator};
use crate::discovery::Selection;
use crate::error::Error;
use crate::workspace::{CONFIG_FILE, Workspace, is_terraform_file, is_terragrunt_file};

/// A workspace and the caches that successive analyses of it share.
pub struct AnalysisSession {
    workspace: Workspace,
    options: AnalysisOptions,
    /// Valid until a file is created or deleted, or a config changes.
    loaded_projects: Option<(Selection, ConfiguredProjects)>,
    config_errors: Vec<ConfigError>,
    cache: AnalysisCache,
    has_changes: bool,
}

impl AnalysisSession {
    /// Returns a session that analyzes with `options`, and always retains the models.
    pub fn new(options: AnalysisOptions) -> Self {
        Self {
            workspace: Workspace::default(),
            options: AnalysisOptions { retains_models: true, ..options },
            loaded_projects: None,
            config_errors: Vec::new(),
            cache: AnalysisCache::default(),
            has_changes: true,
        }
    }

    /// Returns the workspace, including its overlays, which hold the unsaved content of files that are open in the
    /// editor.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Returns the options of the next analysis.
    pub fn options(&self) -> &AnalysisOptions {
        &self.options
    }

    /// Returns `true` if the next analysis may differ from the last completed one.
    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    /// Returns the errors of the invalid configs. The last analysis skipped their projects, and checked the others.
    pub fn config_errors(&self) -> &[ConfigError] {
        &self.config_errors
    }

    /// Returns the policy evaluator and the project config for `evaluated`, a model of the last analysis.
    pub fn build_policy_evaluator<'s>(
        &'s self,
        evaluated: &'s EvaluatedModel,
    ) -> Option<(PolicyEvaluator<'s>, &'s Config)> {
        let (_, ConfiguredProjects { projects, configs, .. }) = self.loaded_projects.as_ref()?;
        let (project, config) =
            projects.iter().zip(configs).find(|(project, _)| project.dir == evaluated.project_dir)?;
        let target = evaluated.root_instance.to_root_instance_info();
        Some((PolicyEvaluator::new(&config.policy, &evaluated.model, &self.workspace, project, target), config))
    }

    /// Replaces the options with `options`, and clears the caches.
    pub fn set_options(&mut self, options: AnalysisOptions) {
        self.options = AnalysisOptions { retains_models: true, ..options };
        self.invalidate_all();
    }

    /// Replaces the file at the canonical `path` with the unsaved `content`, or removes its overlay if that is `None`.
    pub fn set_overlay(&mut self, path: &Path, content: Option<Vec<u8>>) {
        let may_be_created_or_deleted = self.workspace.has_overlay(path) != content.is_some();
        let was_read = self.workspace.sources.find_by_path(path).is_some();
        if self.workspace.set_overlay(path, content) {
            self.record_change(path, was_read, may_be_created_or_deleted);
        }
    }

    /// Records that the file or directory at the canonical `path` was modified, created or deleted on disk.
    pub fn handle_disk_change(&mut self, path: &Path) {
        if self.workspace.has_overlay(path) {
            return;
        }
        let was_read = self.workspace.invalidate_path(path);
        self.record_change(path, was_read, true);
    }

    /// Clears all cached files and results. The overlays are kept.
    pub fn invalidate_all(&mut self) {
        self.workspace.invalidate_all();
        self.invalidate_projects();
    }

    fn invalidate_projects(&mut self) {
        self.loaded_projects = None;
        self.cache = AnalysisCache::default();
        self.has_changes = true;
    }

    /// Invalidates whatever depends on `path`. `was_read` is `true` if the workspace had loaded that file.
    fn record_change(&mut self, path: &Path, was_read: bool, may_be_created_or_deleted: bool) {
        let is_outdated = |(_, configured_projects): &(_, ConfiguredProjects)| {
            self.workspace.is_directory_listing_outdated(&configured_projects.projects, path)
        };
        if may_be_created_or_deleted && self.loaded_projects.as_ref().is_none_or(is_outdated) {
            self.invalidate_all();
        } else if path.ends_with(CONFIG_FILE) || (was_read && self.may_affect_config(path)) {
            self.invalidate_projects();
        } else {
            // `terraform init` writes `modules.json` last, so a change to that file means that new modules have been
            // downloaded.
            self.has_changes |= self.cache.invalidate_path(path)
                || was_read
                || is_terraform_file(path)
                || path.extension().is_some_and(|extension| extension == "hcl")
                || path.ends_with("modules.json");
        }
    }

    /// Returns `true` if `path` may be a config or a data file that a config reads.
    ///
    /// A config can have any file name, through `--config` or a symlink.
    fn may_affect_config(&self, path: &Path) -> bool {
        let mut projects =
            self.loaded_projects.iter().flat_map(|(_, configured_projects)| &configured_projects.projects);
        !is_terraform_file(path) && !is_terragrunt_file(path) && projects.any(|project| project.config_path.is_some())
    }

    /// Runs an analysis. Returns `None` if `is_canceled` returns `true`; the next run reuses the completed work.
    pub fn run_analysis(&mut self, is_canceled: &(dyn Fn() -> bool + Sync)) -> Option<Result<Analysis, Error>> {
        let result =
            get_thread_pool().and_then(|thread_pool| thread_pool.install(|| self.load_and_analyze(is_canceled)));
        if is_canceled() {
            return None;
        }
        self.cache.evict_unused();
        self.has_changes = false;
        Some(result)
    }

    fn load_and_analyze(&mut self, is_canceled: &(dyn Fn() -> bool + Sync)) -> Result<Analysis, Error> {
        let Self { workspace, options, loaded_projects, config_errors, cache, .. } = self;
        let (selection, configured_projects) = match loaded_projects {
            Some(loaded) => loaded,
            None => loaded_projects.insert(options.load_projects(workspace)?),
        };
        *config_errors =
            configured_projects.skip_invalid_projects(workspace).into_iter().map(|(_, error)| error).collect();
        analyze_projects(
            workspace,
            options,
            (selection, configured_projects),
            cache,
            is_canceled,
            &ProgressCounters::default(),
        )
    }
}
