//! Finds the hard links to a file. Editing the file changes their content too.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::source::{
    DiskFileSystem, FileKind, FileSystem, Inode, WalkOptions, find_inode_if_hard_linked, find_repository_root,
};

/// The files that have several hard links, by repository root and inode. Each repository is walked once, on first use.
#[derive(Default)]
pub(super) struct HardLinks(FxHashMap<PathBuf, FxHashMap<Inode, Vec<PathBuf>>>);

impl HardLinks {
    /// Returns the other paths in the repository of `path` that name the same file.
    pub(crate) fn find_other_links(&mut self, path: &Path) -> Vec<PathBuf> {
        let Some((inode, repository_root)) = find_inode_if_hard_linked(path).zip(find_repository_root(path)) else {
            return Vec::new();
        };
        let paths_by_inode = self.0.entry(repository_root.into()).or_insert_with(|| index_repository(repository_root));
        paths_by_inode.get(&inode).into_iter().flatten().filter(|alias| *alias != path).cloned().collect()
    }
}

/// Returns the paths of the files under `repository_root` that have several hard links, by inode.
fn index_repository(repository_root: &Path) -> FxHashMap<Inode, Vec<PathBuf>> {
    let mut paths_by_inode: FxHashMap<Inode, Vec<PathBuf>> = FxHashMap::default();
    let entry_filter = |path: &Path, _: bool| !path.ends_with(".git") && !path.ends_with(".terraform");
    let entries = DiskFileSystem
        .walk_directory(repository_root, WalkOptions { entry_filter: &entry_filter, ..WalkOptions::default() });
    for entry in entries.flatten().filter(|entry| entry.kind == FileKind::RegularFile) {
        if let Some(inode) = find_inode_if_hard_linked(&entry.path) {
            paths_by_inode.entry(inode).or_default().push(entry.path);
        }
    }
    paths_by_inode
}
