//! In-memory files on top of another file system: unsaved editor buffers, standard input, and fixes to verify.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DirectoryWalk, FileKind, FileMetadata, FileSystem, WalkOptions, check_file_size};

/// A [`FileSystem`] in which in-memory files (overlays) replace or add to the files of a base file system.
///
/// Neither an overlay's file nor its parent directories need to exist in the base.
pub(crate) struct OverlayFileSystem {
    base: Arc<dyn FileSystem>,
    /// The content of each overlay, by canonical path.
    overlays: BTreeMap<PathBuf, Vec<u8>>,
}

impl OverlayFileSystem {
    /// Returns a file system with the files of `base` and no overlays.
    pub(crate) fn new(base: Arc<dyn FileSystem>) -> Self {
        Self { base, overlays: BTreeMap::new() }
    }

    /// Sets the overlay at `canonical_path` to `content`, or removes it if `content` is `None`.
    pub(crate) fn set_overlay(&mut self, canonical_path: &Path, content: Option<Vec<u8>>) {
        match content {
            Some(content) => self.overlays.insert(canonical_path.into(), content),
            None => self.overlays.remove(canonical_path),
        };
    }

    /// Returns `true` if there is an overlay at `canonical_path`.
    pub(crate) fn has_overlay(&self, canonical_path: &Path) -> bool {
        self.overlays.contains_key(canonical_path)
    }

    /// Returns the sorted paths of the overlays that start with `prefix`.
    fn iter_overlay_paths<'a>(&'a self, prefix: &'a Path) -> impl Iterator<Item = &'a Path> {
        let overlays = self.overlays.range::<Path, _>((Bound::Included(prefix), Bound::Unbounded));
        overlays.map(|(path, _)| path.as_path()).take_while(move |path| path.starts_with(prefix))
    }

    /// Returns `true` if there is an overlay at or below `path`.
    fn contains_overlay(&self, path: &Path) -> bool {
        self.iter_overlay_paths(path).next().is_some()
    }

    /// Returns the entries of `dir` that are overlays or contain one, sorted by name.
    fn list_overlay_entries<'a>(&'a self, dir: &'a Path) -> Vec<(&'a OsStr, FileKind)> {
        let mut entries = Vec::new();
        for path in self.iter_overlay_paths(dir) {
            let mut components = path.iter().skip(dir.iter().count());
            if let Some(name) = components.next() {
                let kind = if components.next().is_some() { FileKind::Directory } else { FileKind::RegularFile };
                entries.push((name, kind));
            }
        }
        entries.dedup();
        entries
    }
}

impl FileSystem for OverlayFileSystem {
    fn read_file(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let Some(content) = self.overlays.get(path) else { return self.base.read_file(path, max_bytes) };
        check_file_size(content.len() as u64, max_bytes)?;
        Ok(content.clone())
    }

    fn list_directory(&self, dir: &Path, visit_entry: &mut dyn FnMut(&OsStr, FileKind)) -> io::Result<()> {
        let overlay_entries = self.list_overlay_entries(dir);
        for &(name, kind) in &overlay_entries {
            visit_entry(name, kind);
        }
        let result = self.base.list_directory(dir, &mut |name, kind| {
            if overlay_entries.binary_search_by(|(overlay_name, _)| (*overlay_name).cmp(name)).is_err() {
                visit_entry(name, kind);
            }
        });
        match result {
            Err(error) if error.kind() == ErrorKind::NotFound && self.contains_overlay(dir) => Ok(()),
            result => result,
        }
    }

    /// Walks only the base file system, so `fileset` does not match a new file until it is saved.
    fn walk_directory<'a>(&'a self, dir: &Path, options: WalkOptions<'a>) -> DirectoryWalk<'a> {
        self.base.walk_directory(dir, options)
    }

    fn get_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        if let Some(content) = self.overlays.get(path) {
            return Ok(FileMetadata { kind: FileKind::RegularFile, size_bytes: content.len() as u64 });
        }
        match self.base.get_metadata(path) {
            Err(_) if self.contains_overlay(path) => Ok(FileMetadata { kind: FileKind::Directory, size_bytes: 0 }),
            result => result,
        }
    }

    fn get_entry_kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.has_overlay(path) {
            return Ok(FileKind::RegularFile);
        }
        match self.base.get_entry_kind(path) {
            Err(_) if self.contains_overlay(path) => Ok(FileKind::Directory),
            result => result,
        }
    }

    fn canonicalize_path(&self, path: &Path) -> io::Result<PathBuf> {
        let result = self.base.canonicalize_path(path);
        if result.is_ok() || self.overlays.is_empty() {
            return result;
        }
        let canonical_path = self.base.canonicalize_existing_prefix(path);
        if self.contains_overlay(&canonical_path) { Ok(canonical_path) } else { result }
    }

    fn read_symlink(&self, path: &Path) -> io::Result<PathBuf> {
        self.base.read_symlink(path)
    }

    /// Overlays are not symlinks, so they do not affect the result.
    fn canonicalize_existing_prefix(&self, path: &Path) -> PathBuf {
        self.base.canonicalize_existing_prefix(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::DiskFileSystem;

    fn list_entries(file_system: &dyn FileSystem, dir: &Path) -> Vec<(String, FileKind)> {
        let mut entries = Vec::new();
        file_system.list_directory(dir, &mut |name, kind| entries.push((name.display().to_string(), kind))).unwrap();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries
    }

    #[test]
    fn overlays_replace_and_add_files() {
        let temp_dir = tempfile::tempdir().unwrap();
        let dir = DiskFileSystem.canonicalize_path(temp_dir.path()).unwrap();
        std::fs::write(dir.join("main.tf"), "saved").unwrap();
        let mut file_system = OverlayFileSystem::new(Arc::new(DiskFileSystem));
        file_system.set_overlay(&dir.join("main.tf"), Some("unsaved".into()));
        file_system.set_overlay(&dir.join("new/a.tf"), Some(Vec::new()));
        file_system.set_overlay(&dir.join("new/b.tf"), Some(Vec::new()));

        assert_eq!(file_system.read_file(&dir.join("main.tf"), 7).unwrap(), b"unsaved");
        assert_eq!(file_system.read_file(&dir.join("main.tf"), 6).unwrap_err().kind(), ErrorKind::FileTooLarge);
        let expected = [("main.tf".to_owned(), FileKind::RegularFile), ("new".to_owned(), FileKind::Directory)];
        assert_eq!(list_entries(&file_system, &dir), expected);
        assert_eq!(list_entries(&file_system, &dir.join("new")).len(), 2);
        assert!(file_system.is_dir(&dir.join("new")));
        assert_eq!(file_system.canonicalize_path(&dir.join("new/./a.tf")).unwrap(), dir.join("new/a.tf"));

        file_system.set_overlay(&dir.join("main.tf"), None);
        assert_eq!(file_system.read_file(&dir.join("main.tf"), 7).unwrap(), b"saved");
    }
}
