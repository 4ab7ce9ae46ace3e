//! The table of all files that a run has read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

use super::{FileId, SourceFile, SourceKind, is_within};

/// A thread-safe table of files, by id and by path. A path keeps its [`FileId`] for the lifetime of the table.
#[derive(Default)]
pub struct SourceMap(RwLock<FileTable>);

#[derive(Default)]
struct FileTable {
    files: Vec<Arc<SourceFile>>,
    ids_by_path: FxHashMap<OsString, FileId>,
}

impl SourceMap {
    /// Records `bytes` as the content of `path`, replacing any earlier content, and returns the file.
    ///
    /// `source_kind` applies only if `path` is new to the table.
    pub fn add_file(&self, path: PathBuf, bytes: Vec<u8>, source_kind: SourceKind) -> Arc<SourceFile> {
        self.insert_file(path, Some(bytes), source_kind)
    }

    /// Records `path` without content, so that a finding can point to it. [`Self::find_by_path`] does not return it.
    pub fn add_unreadable_file(&self, path: PathBuf, source_kind: SourceKind) -> Arc<SourceFile> {
        self.insert_file(path, None, source_kind)
    }

    /// Drops the content of the files at or under `path`, and returns their ids.
    pub fn invalidate_path(&mut self, path: &Path) -> Vec<FileId> {
        let table = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut invalidated_ids = Vec::new();
        for file in table.files.iter_mut().filter(|file| is_within(&file.path, path)) {
            *file = Arc::new(SourceFile::new(file.id, file.path.clone(), None));
            invalidated_ids.push(file.id);
        }
        invalidated_ids
    }

    /// Returns `true` if `predicate` is true for any file.
    pub fn has_matching_file(&self, predicate: impl Fn(&SourceFile) -> bool) -> bool {
        self.read_table().files.iter().any(|file| predicate(file))
    }

    /// Returns the number of files, including those without content.
    pub fn count_files(&self) -> usize {
        self.read_table().files.len()
    }

    /// Returns the files whose content is loaded.
    pub fn collect_files(&self) -> Vec<Arc<SourceFile>> {
        self.read_table().files.iter().filter(|file| file.is_loaded).cloned().collect()
    }

    /// Returns the file `id`. Panics if `id` is not from this table.
    pub fn get(&self, id: FileId) -> Arc<SourceFile> {
        Arc::clone(&self.read_table().files[id.to_index()])
    }

    /// Returns the file that was recorded under exactly `path`, if its content is loaded.
    pub fn find_by_path(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let table = self.read_table();
        let file = &table.files[table.ids_by_path.get(path.as_os_str())?.to_index()];
        file.is_loaded.then(|| Arc::clone(file))
    }

    fn read_table(&self) -> RwLockReadGuard<'_, FileTable> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn insert_file(&self, path: PathBuf, bytes: Option<Vec<u8>>, source_kind: SourceKind) -> Arc<SourceFile> {
        let table = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let next_id = FileId::new(table.files.len(), source_kind);
        let id = *table.ids_by_path.entry(path.clone().into()).or_insert(next_id);
        let file = Arc::new(SourceFile::new(id, path, bytes));
        match table.files.get_mut(id.to_index()) {
            Some(old_file) => *old_file = Arc::clone(&file),
            None => table.files.push(Arc::clone(&file)),
        }
        file
    }
}
