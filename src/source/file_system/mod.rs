//! The read-only interface through which poolint reads code, configs, var files and data files.

mod disk;
mod overlay;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::normalize_path;

pub(crate) use disk::DiskFileSystem;
pub(crate) use overlay::OverlayFileSystem;

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    RegularFile,
    Directory,
    Symlink,
    /// A pipe, a socket or a device. Reading one may block forever.
    Special,
}

/// The type and the size of a file.
#[derive(Clone, Copy, Debug)]
pub struct FileMetadata {
    pub kind: FileKind,
    pub size_bytes: u64,
}

/// The parameters of [`FileSystem::walk_directory`].
#[derive(Clone, Copy)]
pub struct WalkOptions<'a> {
    /// The maximum [`WalkEntry::depth`].
    pub max_depth: usize,
    pub follows_symlinks: bool,
    /// Takes the path of an entry and whether it is a symlink. If it returns `false`, the walk omits the entry and
    /// its descendants.
    pub entry_filter: &'a dyn Fn(&Path, bool) -> bool,
}

impl Default for WalkOptions<'_> {
    fn default() -> Self {
        Self { max_depth: usize::MAX, follows_symlinks: false, entry_filter: &|_, _| true }
    }
}

/// A file or a directory that [`FileSystem::walk_directory`] found.
#[derive(Debug)]
pub struct WalkEntry {
    pub path: PathBuf,
    /// For a symlink that the walk follows, the type of its target.
    pub kind: FileKind,
    pub is_symlink: bool,
    /// 1 for a child of the start directory.
    pub depth: usize,
}

/// An entry that [`FileSystem::walk_directory`] could not read. The walk continues after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkError {
    /// The symlink at `depth` points to one of its own ancestors.
    SymlinkLoop {
        depth: usize,
    },
    Io(io::ErrorKind),
}

/// The iterator that [`FileSystem::walk_directory`] returns.
pub(crate) type DirectoryWalk<'a> = Box<dyn Iterator<Item = Result<WalkEntry, WalkError>> + 'a>;

/// A tree of files. No method returns an operating system handle, so an implementation need not be backed by a disk.
///
/// A *canonical* path is absolute, and has no symlink, `.` or `..` component.
pub trait FileSystem: Send + Sync {
    /// Returns the content of the file at `path`, or a `FileTooLarge` error if its size exceeds `max_bytes`.
    fn read_file(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>>;

    /// Calls `visit_entry` with the name and the type of each entry of `dir`, in unspecified order.
    fn list_directory(&self, dir: &Path, visit_entry: &mut dyn FnMut(&OsStr, FileKind)) -> io::Result<()>;

    /// Returns the descendants of `dir` that `options` selects, each directory before its entries.
    fn walk_directory<'a>(&'a self, dir: &Path, options: WalkOptions<'a>) -> DirectoryWalk<'a>;

    /// Returns the metadata of `path`, following symlinks.
    fn get_metadata(&self, path: &Path) -> io::Result<FileMetadata>;

    /// Returns the type of `path`, without following a symlink in its last component.
    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind>;

    /// Returns the canonical form of `path`, which must exist.
    fn canonicalize_path(&self, path: &Path) -> io::Result<PathBuf>;

    /// Returns the target of the symlink at `path`.
    fn read_symlink(&self, path: &Path) -> io::Result<PathBuf>;

    /// Returns `true` if `path` exists. A dangling symlink does not.
    fn path_exists(&self, path: &Path) -> bool {
        self.get_metadata(path).is_ok()
    }

    /// Returns `true` if there is a directory entry at `path`, even a dangling symlink.
    fn has_entry(&self, path: &Path) -> bool {
        self.get_entry_kind(path).is_ok()
    }

    /// Returns `true` if `path` is a regular file, or a symlink to one.
    fn is_file(&self, path: &Path) -> bool {
        self.get_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::RegularFile)
    }

    /// Returns `true` if `path` is a directory, or a symlink to one.
    fn is_dir(&self, path: &Path) -> bool {
        self.get_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Directory)
    }

    /// Returns `true` if the last component of `path` is a symlink.
    fn is_symlink(&self, path: &Path) -> bool {
        self.get_entry_kind(path).is_ok_and(|kind| kind == FileKind::Symlink)
    }

    /// Returns the absolute `path` with its longest existing prefix canonicalized, and the remainder normalized.
    fn canonicalize_existing_prefix(&self, path: &Path) -> PathBuf {
        let resolved_path = path
            .ancestors()
            .find_map(|prefix| Some(self.canonicalize_path(prefix).ok()?.join(path.strip_prefix(prefix).ok()?)));
        normalize_path(resolved_path.as_deref().unwrap_or(path))
    }
}

/// Returns a `FileTooLarge` error if `size_bytes` exceeds `max_bytes`.
fn check_file_size(size_bytes: u64, max_bytes: u64) -> io::Result<()> {
    if size_bytes > max_bytes {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {} MiB", max_bytes >> 20)));
    }
    Ok(())
}
