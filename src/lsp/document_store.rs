//! Tracks the client's workspace folders and open documents, and maps their URIs to canonical paths.
//!
//! An editor identifies a file by the path that it opened, including any symlinks, so URIs sent to it use that path.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use rustc_hash::FxHashMap;

use super::uri::{path_to_uri, uri_to_canonical_path, uri_to_path};
use crate::source::{DiskFileSystem, FileSystem, is_within};
use crate::workspace::is_terraform_file;

/// A document that is open in the editor.
pub(super) struct OpenDocument {
    pub uri: Uri,
    /// The canonical path.
    pub path: PathBuf,
    pub version: i32,
}

struct WorkspaceFolderPaths {
    /// The path in the client's URI, which may contain symlinks.
    client_path: PathBuf,
    canonical_path: PathBuf,
}

/// The workspace folders and documents that the client has open.
#[derive(Default)]
pub(super) struct DocumentStore {
    workspace_folders: Vec<WorkspaceFolderPaths>,
    /// Keyed by URI. Through symlinks, two documents may be the same file.
    open_documents: BTreeMap<String, OpenDocument>,
    /// The URIs of files that are not open, by canonical path. They are cached because every related location of every
    /// diagnostic needs a URI.
    closed_uri_cache: RefCell<FxHashMap<OsString, Option<Uri>>>,
}

impl DocumentStore {
    /// Adds the workspace folder at `uri`, unless that is not a `file:` URI.
    pub(crate) fn add_workspace_folder(&mut self, uri: &Uri) {
        self.closed_uri_cache.take();
        if let Some(client_path) = uri_to_path(uri) {
            let canonical_path = DiskFileSystem.canonicalize_existing_prefix(&client_path);
            self.workspace_folders.push(WorkspaceFolderPaths { client_path, canonical_path });
        }
    }

    /// Removes the workspace folder at `uri`.
    pub(crate) fn remove_workspace_folder(&mut self, uri: &Uri) {
        self.closed_uri_cache.take();
        if let Some(client_path) = uri_to_path(uri) {
            self.workspace_folders.retain(|folder| folder.client_path != client_path);
        }
    }

    /// Records that `uri` is open at `version`. Returns its canonical path, or `None` if it is not a `file:` URI.
    pub(crate) fn open_document(&mut self, uri: &Uri, version: i32) -> Option<PathBuf> {
        let path = self.resolve_path(uri)?;
        self.open_documents.insert(uri.0.clone(), OpenDocument { uri: uri.clone(), path: path.clone(), version });
        Some(path)
    }

    /// Records that `uri` is closed. Returns its canonical path, unless the file is still open under another URI.
    pub(crate) fn close_document(&mut self, uri: &Uri) -> Option<PathBuf> {
        let path = self.open_documents.remove(&uri.0)?.path;
        self.open_documents.values().all(|document| document.path != path).then_some(path)
    }

    /// Returns the open document at `uri`.
    pub(crate) fn get_document(&self, uri: &Uri) -> Option<&OpenDocument> {
        self.open_documents.get(&uri.0)
    }

    /// Returns the canonical path of `uri`, which for an open document is the path that it had when it was opened.
    pub(crate) fn resolve_path(&self, uri: &Uri) -> Option<PathBuf> {
        self.get_document(uri).map(|document| document.path.clone()).or_else(|| uri_to_canonical_path(uri))
    }

    /// Returns the URIs under which `canonical_path` is open or, if there are none, its URI in the innermost workspace
    /// folder.
    pub(crate) fn get_uris(&self, canonical_path: &Path) -> Vec<Uri> {
        let documents = self.open_documents.values().filter(|document| document.path.as_os_str() == canonical_path);
        let uris: Vec<_> = documents.map(|document| document.uri.clone()).collect();
        if !uris.is_empty() {
            return uris;
        }
        let mut cache = self.closed_uri_cache.borrow_mut();
        cache
            .entry(canonical_path.into())
            .or_insert_with(|| self.build_workspace_uri(canonical_path))
            .iter()
            .cloned()
            .collect()
    }

    fn build_workspace_uri(&self, canonical_path: &Path) -> Option<Uri> {
        let innermost_folder = self
            .workspace_folders
            .iter()
            .filter_map(|folder| Some((folder, canonical_path.strip_prefix(&folder.canonical_path).ok()?)))
            .min_by_key(|(_, relative_path)| relative_path.as_os_str().len());
        match innermost_folder {
            Some((folder, relative_path)) => path_to_uri(&folder.client_path.join(relative_path)),
            None => path_to_uri(canonical_path),
        }
    }

    /// Returns the paths to analyze: the workspace folders, and the open Terraform files that are outside them or in a
    /// hidden directory, which a directory walk would not find.
    pub(crate) fn list_analysis_paths(&self) -> Vec<PathBuf> {
        let workspace_dirs = self.workspace_folders.iter().map(|folder| &folder.canonical_path);
        let is_hidden = |dir: &Path| dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_found_by_walk = |path: &Path| {
            workspace_dirs.clone().any(|workspace_dir| {
                is_within(path, workspace_dir)
                    && !path.ancestors().skip(1).take_while(|dir| dir != workspace_dir).any(is_hidden)
            })
        };
        let is_in_module_cache = |path: &Path| path.ancestors().any(|dir| dir.ends_with(".terraform"));
        let open_paths = self.open_documents.values().map(|document| &document.path);
        let extra_paths =
            open_paths.filter(|path| is_terraform_file(path) && !is_found_by_walk(path) && !is_in_module_cache(path));
        workspace_dirs.clone().filter(|dir| DiskFileSystem.is_dir(dir)).chain(extra_paths).cloned().collect()
    }
}
