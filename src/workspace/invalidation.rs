//! Sets overlays, and drops the cached data that a changed file makes stale.
//!
//! An overlay is in-memory content that replaces a file on disk, such as an unsaved editor buffer.

use std::path::Path;
use std::sync::RwLock;

use rustc_hash::FxHashSet;

use super::{DirectoryListing, Project, Workspace, WorkspaceCache, is_terraform_file};
use crate::source::{FileId, SourceFile, SourceMap, is_within};

impl Workspace {
    /// Replaces the file at `canonical_path` with the in-memory `content`, or removes that overlay if it is `None`.
    ///
    /// Returns `false` if `content` equals the loaded content of the file, so that nothing was invalidated.
    pub fn set_overlay(&mut self, canonical_path: &Path, content: Option<Vec<u8>>) -> bool {
        let is_unchanged = match (&content, self.sources.find_by_path(canonical_path)) {
            (Some(content), Some(file)) => file.bytes == *content,
            _ => false,
        };
        self.file_system.set_overlay(canonical_path, content);
        if !is_unchanged {
            self.invalidate_path(canonical_path);
        }
        !is_unchanged
    }

    /// Returns `true` if there is an overlay at `canonical_path`.
    pub fn has_overlay(&self, canonical_path: &Path) -> bool {
        self.file_system.has_overlay(canonical_path)
    }

    /// Drops what was derived from the files at or under `canonical_path`. Returns `true` if any had been read.
    pub fn invalidate_path(&mut self, canonical_path: &Path) -> bool {
        let stale_ids: FxHashSet<FileId> = self.sources.invalidate_path(canonical_path).into_iter().collect();
        let is_stale_file = |file: &SourceFile| stale_ids.contains(&file.id);
        // A new or previously unreadable file is not among the loaded files of its module, so the directory decides.
        let module_dir = if is_terraform_file(canonical_path) { canonical_path.parent() } else { None };
        let is_stale_dir =
            |dir: &Path| Some(dir.as_os_str()) == module_dir.map(Path::as_os_str) || is_within(dir, canonical_path);

        let cache = &mut self.cache;
        cache.parsed_files.retain(|path, file| !is_stale_file(&file.source) && !is_within(path, canonical_path));
        cache
            .modules
            .retain(|dir, module| !is_stale_dir(dir) && !module.files.iter().any(|file| is_stale_file(&file.source)));
        cache.module_outlines.retain(|dir, outline| !is_stale_dir(dir) && !outline.iter_files().any(is_stale_file));
        // `canonical_path` may have become a symlink, or ceased to be one, which can affect any other path.
        cache.canonical_paths = Default::default();
        !stale_ids.is_empty()
    }

    /// Returns `true` if a change at `canonical_path` may have made a directory listing of `projects` stale.
    pub fn is_directory_listing_outdated(&self, projects: &[Project], canonical_path: &Path) -> bool {
        let innermost_listing =
            canonical_path.ancestors().find_map(|dir| projects.iter().find_map(|project| project.find_listing(dir)));
        innermost_listing.is_some_and(|listing| {
            listing.dir == canonical_path
                || *listing != DirectoryListing::from_dir(self.file_system(), listing.dir.clone())
        })
    }

    /// Drops everything except the overlays, as is needed after files are created or deleted.
    pub fn invalidate_all(&mut self) {
        self.sources = SourceMap::default();
        self.cache = WorkspaceCache::default();
        self.repository_roots = RwLock::default();
    }
}
