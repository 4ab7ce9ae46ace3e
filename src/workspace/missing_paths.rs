//! Distinguishes a path that is missing by mistake from one that a checkout, a download or a build step creates.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use super::Workspace;
use crate::source::{FileSystem, SourceKind, format_relative_path, is_within, join_normalized};

/// Directories that conventionally hold downloaded or generated files. Hidden ones, such as `.terraform`, do too.
const GENERATED_DIRECTORIES: [&str; 9] =
    ["generated", "vendor", "vendored", "third_party", "third-party", "node_modules", "downloads", "build", "dist"];
/// A test harness copies or links other files into these directories before it runs Terraform.
const FIXTURE_DIRECTORIES: [&str; 3] = ["fixture", "fixtures", "testdata"];
/// The manifests of Terrafile, a tool that downloads modules before `terraform init`.
const TERRAFILE_NAMES: [&str; 3] = ["Terrafile", "Terrafile.yml", "Terrafile.yaml"];

/// Returns `true` if `path` is in a download directory of Terraform or Terragrunt that does not contain `base_dir`.
pub(crate) fn is_downloaded_path(path: &Path, base_dir: &Path) -> bool {
    let mut ancestors = path.ancestors().take_while(|ancestor| !is_within(base_dir, ancestor));
    ancestors.any(|ancestor| ancestor.ends_with(".terraform") || ancestor.ends_with(".terragrunt-cache"))
}

/// Returns the outermost ancestor of `path` that has no entry in `file_system`, or `path` if there is none.
pub(super) fn find_outermost_missing<'p>(file_system: &dyn FileSystem, path: &'p Path) -> &'p Path {
    path.ancestors().take_while(|ancestor| !file_system.has_entry(ancestor)).last().unwrap_or(path)
}

impl Workspace {
    /// Returns `true` if a step before `terraform init` may create `path`, which the root module in `root_dir` needs.
    ///
    /// `is_directory` tells whether `path` is expected to be a directory.
    pub fn may_be_generated(&self, path: &Path, root_dir: &Path, is_directory: bool) -> bool {
        let file_system = self.file_system();
        let Some(existing_ancestor) = path.ancestors().find(|ancestor| file_system.path_exists(ancestor)) else {
            return true;
        };
        // `path` is outside the repository, where CI may check out another repository.
        if self.canonicalize_within_repository(existing_ancestor, root_dir).is_err() {
            return true;
        }
        // If `outermost_missing` is a dangling symlink, check whether its target may be generated. A target that
        // involves another symlink is not followed, so that a symlink loop cannot recurse forever.
        let outermost_missing =
            path.ancestors().take_while(|ancestor| *ancestor != existing_ancestor).last().unwrap_or(path);
        if let Ok(relative_target) = file_system.read_symlink(outermost_missing) {
            let target = join_normalized(existing_ancestor, &relative_target);
            if !target.ancestors().any(|ancestor| file_system.is_symlink(ancestor)) {
                return self.may_be_generated(&target, root_dir, is_directory);
            }
        }
        // Git stores no empty directory, so an empty `existing_ancestor` is probably an uninitialized submodule.
        if is_directory && is_empty_directory(file_system, existing_ancestor) {
            return true;
        }

        let relative_path = format_relative_path(path, root_dir);
        let mut dir_names: Vec<_> = relative_path.split('/').filter(|name| !matches!(*name, "." | "..")).collect();
        if !is_directory {
            dir_names.pop();
        }
        // The existing ancestors of `path` in the repository, innermost first.
        let ancestors: Vec<_> = existing_ancestor
            .ancestors()
            .take_while(|dir| self.canonicalize_within_repository(dir, root_dir).is_ok())
            .collect();
        dir_names.iter().any(|name| name.starts_with('.') || GENERATED_DIRECTORIES.contains(name))
            || is_in_fixture_directory(&ancestors)
            || (is_directory && is_in_missing_clone(path, outermost_missing))
            || ancestors.iter().any(|dir| self.is_in_uninitialized_submodule(path, dir))
            || ancestors.iter().any(|dir| self.is_listed_in_terrafile(&dir_names, dir))
            || self.is_listed_in_terrafile(&dir_names, root_dir)
            || self.is_git_ignored(path, is_directory, &ancestors)
    }

    /// Returns the text of the file `file_name` in `dir`, or an empty string if it cannot be read.
    fn read_text_or_empty(&self, dir: &Path, file_name: &str) -> String {
        match self.read_in_repository(&dir.join(file_name), dir, SourceKind::User) {
            Ok(file) => file.get_text(file.get_offset_after_bom()..file.bytes.len()).into_owned(),
            Err(_) => String::new(),
        }
    }

    /// Returns `true` if `path` is in a submodule that the `.gitmodules` of `dir` lists, and that is not checked out.
    fn is_in_uninitialized_submodule(&self, path: &Path, dir: &Path) -> bool {
        let text = self.read_text_or_empty(dir, ".gitmodules");
        let settings = text.lines().filter_map(|line| line.split_once('='));
        settings.filter(|(key, _)| key.trim() == "path").any(|(_, value)| {
            let submodule_dir = join_normalized(dir, Path::new(value.trim().trim_matches('"')));
            is_within(path, &submodule_dir) && !self.file_system().path_exists(&submodule_dir.join(".git"))
        })
    }

    /// Returns `true` if a Terrafile in `dir` has one of `dir_names` as a key. Each key names a directory that the
    /// Terrafile tool creates.
    fn is_listed_in_terrafile(&self, dir_names: &[&str], dir: &Path) -> bool {
        TERRAFILE_NAMES.iter().any(|file_name| {
            let text = self.read_text_or_empty(dir, file_name);
            let mut keys = text.lines().filter_map(|line| line.trim_end().strip_suffix(':'));
            keys.any(|key| dir_names.contains(&key.trim_matches(['"', '\''])))
        })
    }

    /// Returns `true` if a `.gitignore` in `ancestors` ignores `path`. `ancestors` are innermost first, because the
    /// innermost matching `.gitignore` takes precedence.
    fn is_git_ignored(&self, path: &Path, is_directory: bool, ancestors: &[&Path]) -> bool {
        for dir in ancestors {
            let mut builder = GitignoreBuilder::new(dir);
            for line in self.read_text_or_empty(dir, ".gitignore").lines() {
                // Git skips an invalid pattern too.
                let _ = builder.add_line(None, line);
            }
            let Ok(gitignore) = builder.build() else { continue };
            let pattern_match = gitignore.matched_path_or_any_parents(path, is_directory);
            if !pattern_match.is_none() {
                return pattern_match.is_ignore();
            }
        }
        false
    }
}

fn is_empty_directory(file_system: &dyn FileSystem, dir: &Path) -> bool {
    let mut is_empty = true;
    file_system.list_directory(dir, &mut |_, _| is_empty = false).is_ok() && is_empty
}

/// Returns `true` if one of `ancestors` has a name in [`FIXTURE_DIRECTORIES`]. The last element of `ancestors`, the
/// repository root, is skipped.
fn is_in_fixture_directory(ancestors: &[&Path]) -> bool {
    ancestors.iter().rev().skip(1).any(|dir| FIXTURE_DIRECTORIES.iter().any(|name| dir.ends_with(name)))
}

/// Returns `true` if a directory of `path` below `outermost_missing` is named `terraform-PROVIDER-NAME`.
///
/// Module repositories have such names, so `outermost_missing` is probably a directory that they are cloned into.
fn is_in_missing_clone(path: &Path, outermost_missing: &Path) -> bool {
    let Ok(relative_path) = path.strip_prefix(outermost_missing) else { return false };
    let mut names = relative_path.iter().filter_map(|name| name.to_str());
    names.any(|name| name.strip_prefix("terraform-").is_some_and(|suffix| suffix.contains('-')))
}
