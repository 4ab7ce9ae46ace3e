//! Handles the client's notifications about documents, files and workspace folders.

use gen_lsp_types::{
    DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, LogMessageNotification, LogMessageParams, LspNotificationMethod, MessageType, Uri,
};
use lsp_server::Notification;
use serde_json::from_value;

use super::Server;
use crate::lsp::params::DidChangeParams;
use crate::lsp::transport::send_notification;
use crate::lsp::uri::uri_to_canonical_path;

impl Server {
    /// Applies `notification` and marks the diagnostics as stale. An unsupported method is ignored.
    pub(crate) fn handle_notification(&mut self, notification: Notification) {
        let Notification { method, params } = notification;
        let result = match LspNotificationMethod::from(method.as_str()) {
            LspNotificationMethod::Initialized => Ok(()),
            LspNotificationMethod::TextDocumentDidOpen => from_value(params).map(|params| self.handle_did_open(params)),
            LspNotificationMethod::TextDocumentDidChange => {
                from_value(params).map(|params| self.handle_did_change(params))
            }
            LspNotificationMethod::TextDocumentDidClose => {
                from_value(params).map(|params| self.handle_did_close(&params))
            }
            LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                from_value(params).map(|params| self.handle_did_change_watched_files(&params))
            }
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                from_value(params).map(|params| self.handle_did_change_workspace_folders(&params))
            }
            _ => return,
        };
        self.has_stale_diagnostics = true;
        if result.is_err() {
            let message = format!("invalid parameters for `{method}`");
            send_notification::<LogMessageNotification>(&LogMessageParams { kind: MessageType::Error, message });
        }
    }

    fn handle_did_open(&mut self, params: DidOpenTextDocumentParams) {
        let document = params.text_document;
        self.published_diagnostics.invalidate_uri(&document.uri);
        self.set_overlay(&document.uri, document.version, document.text);
    }

    fn handle_did_change(&mut self, mut params: DidChangeParams) {
        let document = &params.text_document;
        // The server requests full synchronization, so the last change holds the whole document.
        if let Some(change) = params.content_changes.pop()
            && change.range.is_none()
        {
            self.set_overlay(&document.text_document_identifier.uri, document.version, change.text);
        }
    }

    /// Makes the analysis read `text` instead of the file at `uri`.
    fn set_overlay(&mut self, uri: &Uri, version: i32, text: String) {
        if let Some(path) = self.documents.open_document(uri, version) {
            self.session.set_overlay(&path, Some(text.into_bytes()));
        }
    }

    fn handle_did_close(&mut self, params: &DidCloseTextDocumentParams) {
        if let Some(path) = self.documents.close_document(&params.text_document.uri) {
            self.session.set_overlay(&path, None);
        }
    }

    fn handle_did_change_watched_files(&mut self, params: &DidChangeWatchedFilesParams) {
        let paths: Vec<_> = params.changes.iter().filter_map(|change| uri_to_canonical_path(&change.uri)).collect();
        self.handle_disk_changes(Some(&paths));
    }

    fn handle_did_change_workspace_folders(&mut self, params: &DidChangeWorkspaceFoldersParams) {
        for folder in &params.event.removed {
            self.documents.remove_workspace_folder(&folder.uri);
        }
        for folder in &params.event.added {
            self.documents.add_workspace_folder(&folder.uri);
        }
    }
}
