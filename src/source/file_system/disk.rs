//! The file system of the operating system.

use std::ffi::OsStr;
use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{DirectoryWalk, FileKind, FileMetadata, FileSystem, WalkEntry, WalkError, WalkOptions, check_file_size};

/// The [`FileSystem`] that reads the disk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DiskFileSystem;

impl FileSystem for DiskFileSystem {
    fn read_file(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size_bytes = file.metadata()?.len();
        check_file_size(size_bytes, max_bytes)?;
        // Stopping at the size saves the system call that detects the end of the file. A pipe reports size 0.
        let read_limit = if size_bytes == 0 { max_bytes } else { size_bytes };
        let mut bytes = Vec::with_capacity(size_bytes as usize);
        file.take(read_limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list_directory(&self, dir: &Path, visit_entry: &mut dyn FnMut(&OsStr, FileKind)) -> io::Result<()> {
        for entry in fs::read_dir(dir)?.flatten() {
            if let Ok(file_type) = entry.file_type() {
                visit_entry(&entry.file_name(), to_file_kind(file_type));
            }
        }
        Ok(())
    }

    fn walk_directory<'a>(&'a self, dir: &Path, options: WalkOptions<'a>) -> DirectoryWalk<'a> {
        let walk = WalkDir::new(dir).follow_links(options.follows_symlinks).min_depth(1).max_depth(options.max_depth);
        let entry_filter = options.entry_filter;
        let entries = walk.into_iter().filter_entry(move |entry| entry_filter(entry.path(), entry.path_is_symlink()));
        Box::new(entries.map(|result| result.map(to_walk_entry).map_err(|error| to_walk_error(&error))))
    }

    fn get_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let metadata = fs::metadata(path)?;
        Ok(FileMetadata { kind: to_file_kind(metadata.file_type()), size_bytes: metadata.len() })
    }

    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(to_file_kind(fs::symlink_metadata(path)?.file_type()))
    }

    fn canonicalize_path(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read_symlink(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }
}

fn to_file_kind(file_type: FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::RegularFile
    } else if file_type.is_dir() {
        FileKind::Directory
    } else if file_type.is_symlink() {
        FileKind::Symlink
    } else {
        FileKind::Special
    }
}

fn to_walk_entry(entry: walkdir::DirEntry) -> WalkEntry {
    // walkdir has its own `FileType`, so `to_file_kind` does not apply.
    let kind = match entry.file_type() {
        file_type if file_type.is_file() => FileKind::RegularFile,
        file_type if file_type.is_dir() => FileKind::Directory,
        file_type if file_type.is_symlink() => FileKind::Symlink,
        _ => FileKind::Special,
    };
    WalkEntry { kind, is_symlink: entry.path_is_symlink(), depth: entry.depth(), path: entry.into_path() }
}

fn to_walk_error(error: &walkdir::Error) -> WalkError {
    match error.io_error() {
        Some(io_error) => WalkError::Io(io_error.kind()),
        None => WalkError::SymlinkLoop { depth: error.depth() },
    }
}
