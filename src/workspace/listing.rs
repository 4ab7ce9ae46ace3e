//! Lists directories, and sorts their files by the role that they have for poolint.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::file_names::{
    CONFIG_FILE, TERRAGRUNT_FILE, TERRAGRUNT_JSON_FILE, TERRAGRUNT_STACK_FILE, is_cache_marker, is_module_file,
    is_skipped_directory_name, is_var_file, may_be_node_pool_json, resembles_config_name,
};
use super::preprocessed_files::parse_preprocessed_name;
use crate::source::{FileKind, FileSystem};
use crate::syntax::is_yaml_file;

/// The entries of one directory that poolint reads. Each list is sorted by name.
#[derive(Default, PartialEq)]
pub(crate) struct DirectoryListing {
    pub dir: PathBuf,
    pub module_files: Vec<FileEntry>,
    pub var_files: Vec<FileEntry>,
    /// The Terragrunt unit file or stack file.
    pub terragrunt_file: Option<FileEntry>,
    /// The error message, if the directory could not be listed.
    pub read_error: Option<String>,
    /// YAML files, and JSON files that may be Kubernetes manifests.
    pub(super) yaml_files: Vec<FileEntry>,
    /// Templates and encrypted files, such as `main.tf.j2` or `prod.tfvars.gpg`.
    pub(super) preprocessed_files: Vec<FileEntry>,
    /// Files whose names resemble `.poolint.hcl`.
    pub(super) misnamed_configs: Vec<FileEntry>,
    /// Excludes symlinks, and the directories that tools create, such as `.terraform`.
    pub(super) subdirectories: Vec<PathBuf>,
    pub(super) has_config: bool,
    pub(super) has_git_entry: bool,
    has_cache_marker: bool,
}

/// A directory entry that is not a directory.
#[derive(PartialEq)]
pub(crate) struct FileEntry {
    pub path: PathBuf,
    /// `false` for a symlink, a pipe or a device.
    pub is_regular_file: bool,
}

impl FileEntry {
    /// Returns the last component of the path. If that is not UTF-8, returns only its last valid UTF-8 part, which is
    /// enough to check the extension.
    pub(crate) fn get_file_name(&self) -> &str {
        let path_bytes = self.path.as_os_str().as_encoded_bytes();
        let name = path_bytes.rsplit(|byte| std::path::is_separator(char::from(*byte))).next().unwrap_or_default();
        name.utf8_chunks().last().map_or("", |chunk| chunk.valid())
    }

    /// Returns `true` if the file name ends in `.json`.
    pub(crate) fn is_json(&self) -> bool {
        self.get_file_name().ends_with(".json")
    }
}

impl DirectoryListing {
    /// Lists `dir` in `file_system`. A failure is recorded in `read_error`.
    pub(super) fn from_dir(file_system: &dyn FileSystem, dir: PathBuf) -> Self {
        let mut listing = Self::default();
        if let Err(error) = file_system.list_directory(&dir, &mut |name, kind| listing.add_entry(&dir, name, kind)) {
            listing.read_error = Some(error.to_string());
        }
        for entries in [
            &mut listing.module_files,
            &mut listing.var_files,
            &mut listing.yaml_files,
            &mut listing.preprocessed_files,
            &mut listing.misnamed_configs,
        ] {
            entries.sort_unstable_by(|left, right| left.path.as_os_str().cmp(right.path.as_os_str()));
        }
        listing.subdirectories.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        listing.dir = dir;
        listing
    }

    /// Adds the entry `os_name` of `dir` to the lists that it belongs in. No path is allocated for an ignored entry.
    fn add_entry(&mut self, dir: &Path, os_name: &OsStr, kind: FileKind) {
        let is_dir = kind == FileKind::Directory;
        let is_regular_file = kind == FileKind::RegularFile;
        let make_entry = || FileEntry { path: dir.join(os_name), is_regular_file };
        let name = os_name.to_string_lossy();
        if !is_dir && name != CONFIG_FILE && resembles_config_name(&name) {
            self.misnamed_configs.push(make_entry());
        }
        // A preprocessed file is a template or an encrypted file, such as `main.tf.j2`.
        if is_regular_file && parse_preprocessed_name(&name).is_some() {
            self.preprocessed_files.push(make_entry());
        }
        match name.as_ref() {
            ".git" => self.has_git_entry = true,
            CONFIG_FILE => self.has_config = true,
            name if is_dir && is_skipped_directory_name(name) => {}
            _ if is_dir => self.subdirectories.push(dir.join(os_name)),
            // Emacs lock files and AppleDouble files.
            name if name.starts_with(".#") || name.starts_with("._") => {}
            // Terraform loads hidden var files, and ignores hidden module files.
            name if is_var_file(name) => self.var_files.push(make_entry()),
            name if name.starts_with('.') => {}
            name if is_cache_marker(name) => self.has_cache_marker = true,
            TERRAGRUNT_FILE | TERRAGRUNT_STACK_FILE => self.terragrunt_file = Some(make_entry()),
            TERRAGRUNT_JSON_FILE => {
                self.terragrunt_file.get_or_insert_with(make_entry);
            }
            name if is_module_file(name) => self.module_files.push(make_entry()),
            name if is_yaml_file(name) || (name.ends_with(".json") && may_be_node_pool_json(&dir.join(os_name))) => {
                self.yaml_files.push(make_entry());
            }
            _ => {}
        }
    }
}

/// Lists `dir` and its descendants in parallel, and returns each directory before its subdirectories.
///
/// A cache, a virtual environment or another Git checkout is skipped if its path relative to `dir` has a component that
/// starts with a dot, as in `.branches/topic`.
pub(super) fn list_directory_tree(file_system: &dyn FileSystem, dir: &Path) -> Vec<DirectoryListing> {
    list_subtree(file_system, dir, false)
}

/// `is_hidden` tells whether `dir`, or an ancestor below the start of the walk, has a name that starts with a dot.
fn list_subtree(file_system: &dyn FileSystem, dir: &Path, is_hidden: bool) -> Vec<DirectoryListing> {
    let listing = DirectoryListing::from_dir(file_system, dir.into());
    if is_hidden && (listing.has_git_entry || listing.has_cache_marker) {
        return Vec::new();
    }
    let subtrees: Vec<_> = listing
        .subdirectories
        .par_iter()
        .map(|subdirectory| list_subtree(file_system, subdirectory, is_hidden || has_hidden_name(subdirectory)))
        .collect();
    std::iter::once(listing).chain(subtrees.into_iter().flatten()).collect()
}

fn has_hidden_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
