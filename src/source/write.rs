//! Writes and locks files on disk. A failed write never leaves a truncated file.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::{DiskFileSystem, FileSystem};
use crate::error::{Error, IoOperation};

/// Paths that refer to an open file descriptor, even if that is redirected to a regular file.
const STREAM_PATHS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/fd"];
const FALLBACK_LOCK_FILE_NAME: &str = "poolint-baseline.lock";

/// A device number and an inode number.
pub(crate) type Inode = (u64, u64);

/// Replaces or creates the file at `path`, so that a concurrent reader gets either the old content or `bytes`.
///
/// An existing file keeps its mode. A symlink is preserved, and its target is replaced.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace_file(path, bytes).map_err(|source| Error::from_io(IoOperation::Write, path, source))
}

/// Replaces the content of the existing file at `path` with `bytes`: atomically or, to preserve hard links, in place.
pub(crate) fn rewrite_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if find_inode_if_hard_linked(path).is_none() {
        return write_atomically(path, bytes);
    }
    overwrite_in_place(path, bytes).map_err(|source| Error::from_io(IoOperation::Write, path, source))
}

/// Writes `bytes` to a new file at `path`, and fails if it exists. A partially written file is removed.
pub(crate) fn create_new_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let result = File::create_new(path)?.write_all(bytes);
    if result.is_err() {
        // The write error is the one to report.
        let _ = fs::remove_file(path);
    }
    result
}

/// Fails if the existing file at `path` is read-only. The mode is checked too, since the root user can open any file.
pub(crate) fn check_writable(path: &Path) -> Result<(), Error> {
    let open_for_writing = || {
        if fs::metadata(path)?.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        File::options().write(true).open(path)
    };
    open_for_writing().map(drop).map_err(|source| Error::from_io(IoOperation::Write, path, source))
}

/// An exclusive lock between processes, which is released on drop.
#[must_use]
pub(crate) struct FileLock {
    _file: File,
}

/// Blocks until no other process is updating the file at `path`, and returns the lock.
///
/// The parent directory of `path` is locked, because an atomic write replaces the file and would discard a lock on the
/// file itself. If the directory cannot be locked, as on Windows and NFS, a file in the temporary directory is locked
/// instead.
pub(crate) fn lock_for_update(path: &Path) -> Result<FileLock, Error> {
    let to_error = |source| Error::from_io(IoOperation::Lock, path, source);
    let acquire_lock = |file: File| file.lock().map(|()| FileLock { _file: file });
    let canonical_path = DiskFileSystem.canonicalize_existing_prefix(&std::path::absolute(path).map_err(to_error)?);
    let dir = canonical_path.parent().unwrap_or(&canonical_path);
    if let Ok(lock) = fs::create_dir_all(dir).and_then(|()| File::open(dir)).and_then(acquire_lock) {
        return Ok(lock);
    }
    let lock_path = std::env::temp_dir().join(FALLBACK_LOCK_FILE_NAME);
    File::options().create(true).append(true).read(true).open(lock_path).and_then(acquire_lock).map_err(to_error)
}

/// Returns the inode of `path` if the file has more than one hard link.
#[cfg(unix)]
pub(crate) fn find_inode_if_hard_linked(path: &Path) -> Option<Inode> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path).ok()?;
    (metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
}

/// Returns `None`: hard links are detected only on Unix.
#[cfg(not(unix))]
pub fn find_inode_if_hard_linked(_: &Path) -> Option<Inode> {
    None
}

/// Writes `bytes` into the existing file at `path`, and restores the original content if that fails.
fn overwrite_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut original_bytes = Vec::new();
    file.read_to_end(&mut original_bytes)?;
    let mut write_content = |content: &[u8]| {
        // The file grows first, so that a full disk fails the write before any original byte is replaced.
        let (head, tail) = content.split_at(content.len().min(original_bytes.len()));
        file.set_len(original_bytes.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(tail)?;
        file.rewind()?;
        file.write_all(head)?;
        file.set_len(content.len() as u64)?;
        file.sync_all()
    };
    let result = write_content(bytes);
    if result.is_err() {
        write_content(&original_bytes)?;
    }
    result
}

/// Writes `bytes` to a temporary file, and renames that to `path`.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.is_symlink() {
        <dyn FileSystem>::check_symlink_target(&DiskFileSystem, path)?;
    }
    let old_metadata = fs::metadata(path).ok();
    // A pipe or a stream cannot be replaced by a rename.
    let is_stream = STREAM_PATHS.iter().any(|stream_path| path.starts_with(stream_path));
    if old_metadata.as_ref().is_some_and(|metadata| is_stream || !metadata.is_file()) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let target_path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let dir = target_path.parent().unwrap_or(&target_path);
    fs::create_dir_all(dir)?;
    let mut temp_file = tempfile::Builder::new().prefix(".poolint").make_in(dir, |path| File::create_new(path))?;
    if let Some(metadata) = old_metadata {
        copy_mode_and_owner(&metadata, temp_file.as_file())?;
    }
    temp_file.write_all(bytes)?;
    temp_file.as_file().sync_all()?;
    temp_file.persist(target_path)?;
    Ok(())
}

/// Gives `file` the permissions and the owner that `metadata` records.
fn copy_mode_and_owner(metadata: &Metadata, file: &File) -> io::Result<()> {
    file.set_permissions(metadata.permissions())?;
    // A run as root in a container must not change the owner of the user's file. For other users `fchown` may fail.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()));
    }
    Ok(())
}
