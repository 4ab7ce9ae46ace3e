//! The repository boundary. The checked code is untrusted, and must not make poolint read or write outside it.

use std::io;
use std::path::{Component, Path};

use super::{DiskFileSystem, FileSystem, is_within, normalize_path};

const GIT_DIRECTORY: &str = ".git";

impl dyn FileSystem + '_ {
    /// Returns the innermost ancestor of `path` that has a `.git` entry.
    pub fn find_repository_root<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|dir| self.has_entry(&dir.join(GIT_DIRECTORY)))
    }

    /// Fails if `path` is in a repository, and a symlink among its components resolves outside that repository.
    ///
    /// The user may name a path anywhere, but an untrusted commit can replace a path in the repository with a symlink.
    pub fn check_symlink_target(&self, path: &Path) -> io::Result<()> {
        let absolute_path = normalize_path(&std::path::absolute(path)?);
        let repository_root = absolute_path.parent().and_then(|dir| self.find_repository_root(dir));
        let (Some(repository_root), Ok(canonical_path)) = (repository_root, self.canonicalize_path(path)) else {
            return Ok(());
        };
        let canonical_root = self.canonicalize_path(repository_root)?;
        let has_no_symlink = absolute_path
            .strip_prefix(repository_root)
            .is_ok_and(|relative_path| canonical_path == canonical_root.join(relative_path));
        if has_no_symlink || check_inside_repository(&canonical_path, &canonical_root).is_ok() {
            return Ok(());
        }
        Err(io::Error::other("a symlink on this path points outside the repository; name its target directly"))
    }
}

/// Returns the innermost ancestor of `path` that has a `.git` entry on disk.
pub(crate) fn find_repository_root(path: &Path) -> Option<&Path> {
    <dyn FileSystem>::find_repository_root(&DiskFileSystem, path)
}

/// Fails unless `canonical_path` is under `repository_root` and outside `.git`, where CI stores its access token.
pub(crate) fn check_inside_repository(canonical_path: &Path, repository_root: &Path) -> io::Result<()> {
    let is_git_directory = |component: Component| component.as_os_str().eq_ignore_ascii_case(GIT_DIRECTORY);
    if is_within(canonical_path, repository_root)
        && !canonical_path.components().skip(repository_root.components().count()).any(is_git_directory)
    {
        return Ok(());
    }
    Err(io::Error::other("it is outside the repository"))
}
