//! A project: the directory tree that one config applies to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{CONFIG_FILE, DirectoryListing, DiscoverySettings, FileEntry, RootSettings};
use crate::source::{DiskFileSystem, FileSystem};

/// The directory tree that one `.poolint.hcl` applies to, or a repository that has no config. A project excludes the
/// projects nested in it.
pub struct Project {
    pub dir: PathBuf,
    /// The project's config file. To change it, call [`Self::set_config_path`], which updates the canonical path too.
    pub config_path: Option<PathBuf>,
    pub discovery_settings: DiscoverySettings,
    /// Equal to `dir` if the project is not in a repository.
    pub repository_root: PathBuf,
    /// Whether none of its root modules is evaluated, because its config is invalid or `is_loaded_only_for_var_files`
    /// is set.
    pub is_skipped: bool,
    /// Whether the user did not select this project, and it is loaded only because a selected project may use its var
    /// files.
    pub is_loaded_only_for_var_files: bool,
    pub(super) listings: Vec<DirectoryListing>,
    canonical_config_path: Option<PathBuf>,
    /// The directories that have module files, by their last component.
    module_dirs_by_name: OnceLock<FxHashMap<OsString, Vec<PathBuf>>>,
}

impl Project {
    /// Returns the project at `dir`, with no directory listed. `has_config` tells whether `dir` has a config file.
    pub(super) fn new(file_system: &dyn FileSystem, dir: &Path, has_config: bool) -> Self {
        let mut project = Self {
            dir: dir.into(),
            config_path: None,
            discovery_settings: DiscoverySettings::default(),
            repository_root: file_system.find_repository_root(dir).unwrap_or(dir).into(),
            is_skipped: false,
            is_loaded_only_for_var_files: false,
            listings: Vec::new(),
            canonical_config_path: None,
            module_dirs_by_name: OnceLock::new(),
        };
        if has_config {
            project.set_config_path(file_system, dir.join(CONFIG_FILE));
        }
        project
    }

    /// Returns the project on disk that contains `dir`, with no directory listed. `working_dir` is the fallback
    /// project directory. To include unsaved editor buffers, use
    /// [`find_enclosing_project`](super::Workspace::find_enclosing_project).
    pub fn find_enclosing(dir: &Path, working_dir: &Path) -> Self {
        let location = ProjectLocation::find_enclosing(&DiskFileSystem, dir, working_dir);
        Self::new(&DiskFileSystem, location.dir, location.has_config)
    }

    /// Returns the canonical form of `config_path`, which is equal for projects that share a config.
    pub fn get_canonical_config_path(&self) -> Option<&Path> {
        self.canonical_config_path.as_deref()
    }

    /// Makes the file at `path` in `file_system` the config of the project.
    pub fn set_config_path(&mut self, file_system: &dyn FileSystem, path: PathBuf) {
        self.canonical_config_path = Some(file_system.canonicalize_existing_prefix(&path));
        self.config_path = Some(path);
    }

    /// Returns the listings of the project's directories, each before those of its subdirectories.
    pub(crate) fn listings(&self) -> &[DirectoryListing] {
        &self.listings
    }

    /// Returns the listing of `dir`, if it is one of the project's directories.
    pub(super) fn find_listing(&self, dir: &Path) -> Option<&DirectoryListing> {
        self.listings.iter().find(|listing| listing.dir.as_os_str() == dir)
    }

    /// Returns `true` if the config excludes `path`, or a directory that contains it.
    pub(crate) fn is_excluded(&self, path: &Path) -> bool {
        self.discovery_settings.is_excluded(&self.dir, path)
    }

    /// Returns `true` if `listing` has a module file that the config does not exclude.
    pub(crate) fn has_included_module_file(&self, listing: &DirectoryListing) -> bool {
        listing.module_files.iter().any(|entry| !self.is_excluded(&entry.path))
    }

    /// Returns the Terragrunt file of `listing`, unless the config excludes it.
    pub(crate) fn get_terragrunt_file<'l>(&self, listing: &'l DirectoryListing) -> Option<&'l FileEntry> {
        listing.terragrunt_file.as_ref().filter(|entry| !self.is_excluded(&entry.path))
    }

    /// Returns the `root` blocks of the config that match `dir`.
    pub fn iter_root_settings<'p>(&'p self, dir: &'p Path) -> impl Iterator<Item = &'p RootSettings> {
        self.discovery_settings.roots.iter().filter(move |settings| settings.matches_dir(&self.dir, dir))
    }

    /// Returns the directories that have a module file which the config does not exclude.
    pub fn iter_module_dirs(&self) -> impl Iterator<Item = &Path> {
        self.listings.iter().filter(|listing| self.has_included_module_file(listing)).map(|listing| &*listing.dir)
    }

    /// Returns those of [`Self::iter_module_dirs`] whose paths end with `suffix`.
    pub(super) fn find_module_dirs_by_suffix(&self, suffix: &Path) -> Vec<PathBuf> {
        let dirs_by_name = self.module_dirs_by_name.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for dir in self.iter_module_dirs() {
                index.entry(dir.file_name().unwrap_or_default().into()).or_default().push(dir.into());
            }
            index
        });
        let candidates = suffix.file_name().and_then(|name| dirs_by_name.get(name));
        candidates.into_iter().flatten().filter(|dir| dir.ends_with(suffix)).cloned().collect()
    }

    /// Returns the directories that have a Terragrunt unit file or stack file which the config does not exclude.
    pub fn iter_terragrunt_dirs(&self) -> impl Iterator<Item = &Path> {
        self.listings.iter().filter(|listing| self.get_terragrunt_file(listing).is_some()).map(|listing| &*listing.dir)
    }

    /// Returns the directories that have a module file called `file_name`.
    pub fn list_dirs_with_module_file(&self, file_name: &str) -> Vec<&Path> {
        self.listings
            .iter()
            .filter(|listing| listing.module_files.iter().any(|entry| entry.get_file_name() == file_name))
            .map(|listing| &*listing.dir)
            .collect()
    }

    /// Returns the regular YAML files that the config does not exclude.
    pub fn iter_yaml_files(&self) -> impl Iterator<Item = &Path> {
        let entries = self.listings.iter().flat_map(|listing| &listing.yaml_files);
        entries.filter(|entry| entry.is_regular_file && !self.is_excluded(&entry.path)).map(|entry| &*entry.path)
    }

    /// Returns the regular, non-excluded files whose names resemble `.poolint.hcl`, in directories without a config.
    pub fn iter_misnamed_configs(&self) -> impl Iterator<Item = &Path> {
        let listings = self.listings.iter().filter(|listing| !listing.has_config);
        let entries = listings.flat_map(|listing| &listing.misnamed_configs);
        entries.filter(|entry| entry.is_regular_file && !self.is_excluded(&entry.path)).map(|entry| &*entry.path)
    }
}

/// The directory of a project, before its [`Project`] is constructed.
#[derive(Clone, Copy)]
pub(super) struct ProjectLocation<'p> {
    pub dir: &'p Path,
    pub has_config: bool,
}

impl<'p> ProjectLocation<'p> {
    /// Returns the location of the project that contains `dir`. That is the first to exist of: the innermost ancestor
    /// with a config, the repository root, `working_dir` if it contains `dir`, and `dir` itself.
    pub(crate) fn find_enclosing(file_system: &dyn FileSystem, dir: &'p Path, working_dir: &'p Path) -> Self {
        if let Some(config_dir) = dir.ancestors().find(|ancestor| file_system.has_entry(&ancestor.join(CONFIG_FILE))) {
            return Self { dir: config_dir, has_config: true };
        }
        let fallback_dir = if dir.starts_with(working_dir) { working_dir } else { dir };
        Self { dir: file_system.find_repository_root(dir).unwrap_or(fallback_dir), has_config: false }
    }
}
