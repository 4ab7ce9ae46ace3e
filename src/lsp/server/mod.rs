//! The state of an initialized server, and the analysis that keeps its diagnostics up to date.

mod notifications;
mod requests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{
    CompletionOptions, InitializeResult, MessageType, ServerCapabilities, ServerInfo, ShowMessageNotification,
    ShowMessageParams, TextDocumentSyncKind, WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};
use jiff::civil::Date;

use super::diagnostics::DiagnosticsByUri;
use super::document_store::DocumentStore;
use super::file_watcher::FileWatcher;
use super::params::InitializeParams;
use super::positions::PositionEncoding;
use super::snapshot::Snapshot;
use super::transport::{EventQueue, PendingEdits, send_notification};
use crate::analysis::{Analysis, AnalysisOptions, AnalysisSession, drop_in_background};
use crate::baseline::ConfiguredBaselines;
use crate::report::escape_control_chars;
use crate::source::{DiskFileSystem, FileSystem};
use crate::workspace::Project;

/// The message that the user sees after a panic.
pub(super) const PANIC_MESSAGE: &str =
    "the analysis failed with an internal error; it will run again on the next change";

/// The server's state between `initialize` and `shutdown`.
pub(super) struct Server {
    session: AnalysisSession,
    baselines: Arc<ConfiguredBaselines>,
    documents: DocumentStore,
    encoding: PositionEncoding,
    pending_edits: PendingEdits,
    file_watcher: FileWatcher,
    /// The last completed analysis. Its spans are valid only while `session` has no changes.
    analysis: Option<Analysis>,
    published_diagnostics: DiagnosticsByUri,
    /// Whether an event since the last publication may have changed the diagnostics.
    has_stale_diagnostics: bool,
    /// The last error shown to the user, so that it is not repeated on every keystroke.
    last_error_message: Option<String>,
}

impl Server {
    /// Returns a server for the client in `params`, which analyzes with `options` and posts file changes to
    /// `event_queue`.
    pub(crate) fn new(params: &InitializeParams, options: AnalysisOptions, event_queue: &EventQueue) -> Self {
        let mut documents = DocumentStore::default();
        for uri in params.list_workspace_uris() {
            documents.add_workspace_folder(uri);
        }
        let baselines = Arc::new(ConfiguredBaselines::default());
        Self {
            session: AnalysisSession::new(AnalysisOptions { accepted_findings: Some(baselines.clone()), ..options }),
            baselines,
            documents,
            encoding: PositionEncoding::from_client_encodings(params.get_position_encodings()),
            pending_edits: event_queue.pending_edits.clone(),
            file_watcher: FileWatcher::new(event_queue.sender.clone()),
            analysis: None,
            published_diagnostics: DiagnosticsByUri::default(),
            // Diagnostics must not be published before the client sends `initialized`.
            has_stale_diagnostics: false,
            last_error_message: None,
        }
    }

    /// Returns the response to `initialize`, which lists the server's capabilities.
    pub(crate) fn build_initialize_result(&self) -> InitializeResult {
        let workspace_folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
        let capabilities = ServerCapabilities {
            position_encoding: Some(self.encoding.to_lsp_kind()),
            text_document_sync: Some(TextDocumentSyncKind::Full.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec!["\"".into()]),
                ..CompletionOptions::default()
            }),
            workspace: Some(WorkspaceOptions {
                workspace_folders: Some(workspace_folders),
                ..WorkspaceOptions::default()
            }),
            ..ServerCapabilities::default()
        };
        let server_info = ServerInfo { name: "poolint".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        InitializeResult { capabilities, server_info: Some(server_info) }
    }

    /// Invalidates the cached contents of `paths`, or of every file if `paths` is `None`.
    pub(crate) fn handle_disk_changes(&mut self, paths: Option<&[PathBuf]>) {
        match paths {
            Some(paths) => {
                for path in paths {
                    if self.baselines.invalidate_path(path) {
                        self.session.invalidate_all();
                    }
                    self.session.handle_disk_change(path);
                }
            }
            None => {
                self.baselines.invalidate_all();
                self.session.invalidate_all();
            }
        }
        self.has_stale_diagnostics |= self.session.has_changes();
    }

    fn get_snapshot(&self) -> Snapshot<'_> {
        Snapshot { session: &self.session, documents: &self.documents, encoding: self.encoding }
    }

    /// Publishes up-to-date diagnostics for the date `today`. Returns `false` if a newer edit canceled the analysis.
    pub(crate) fn refresh_diagnostics(&mut self, today: Date) -> bool {
        if !self.has_stale_diagnostics {
            return true;
        }
        if !self.update_analysis_paths(today) {
            self.analysis = None;
        } else if self.session.has_changes() && !self.run_analysis() {
            return false;
        }
        let diagnostics =
            self.analysis.as_ref().map(|analysis| DiagnosticsByUri::from_analysis(self.get_snapshot(), analysis));
        self.published_diagnostics.publish_changes(diagnostics.unwrap_or_default(), &self.documents);
        self.has_stale_diagnostics = false;
        true
    }

    /// Makes the session analyze, and the file watcher watch, the paths that the client has open. Also sets the
    /// session's date to `today`. Returns `true` if there is a path to analyze.
    fn update_analysis_paths(&mut self, today: Date) -> bool {
        let paths = self.documents.list_analysis_paths();
        let has_paths = !paths.is_empty();
        let current_options = self.session.options();
        if paths == current_options.selection.paths && today == current_options.today {
            return has_paths;
        }
        let mut options = current_options.clone();
        // The editor's working directory is unrelated to the project: it may be the user's home directory.
        if let Some(first_path) = paths.first() {
            options.working_dir = get_dir_or_parent(first_path).into();
        }
        self.watch_repositories(&paths, &options.working_dir);
        options.selection.paths = paths;
        options.today = today;
        self.session.set_options(options);
        has_paths
    }

    /// Watches the repositories that contain `paths`.
    fn watch_repositories(&mut self, paths: &[PathBuf], working_dir: &Path) {
        let repository_roots = paths
            .iter()
            .map(|path| Project::find_enclosing(get_dir_or_parent(path), working_dir).repository_root)
            .filter(|repository_root| DiskFileSystem.is_dir(repository_root));
        if let Err(error) = self.file_watcher.set_watched_dirs(repository_roots.collect()) {
            show_message(
                MessageType::Warning,
                &format!("cannot watch files, so changes on disk may be missed: {error}"),
            );
        }
    }

    /// Runs the analysis and applies the baselines. Returns `false` if a newer edit canceled it.
    fn run_analysis(&mut self) -> bool {
        drop_in_background(self.analysis.take());
        let pending_edits = &self.pending_edits;
        match self.session.run_analysis(&|| pending_edits.has_edits()) {
            None => return false,
            Some(Ok(mut analysis)) => {
                match self.baselines.filter_findings(
                    &mut analysis,
                    &self.session.workspace().sources,
                    self.session.options(),
                ) {
                    Ok(_) => self.last_error_message = None,
                    Err(error) => self.show_error(&error.to_string()),
                }
                self.analysis = Some(analysis);
            }
            Some(Err(error)) => self.show_error(&error.to_string()),
        }
        true
    }

    /// Discards all cached state, which a panic may have left inconsistent, and clears the diagnostics, which would
    /// otherwise look current.
    pub(crate) fn recover_from_panic(&mut self) {
        self.session.invalidate_all();
        self.analysis = None;
        self.has_stale_diagnostics = false;
        self.published_diagnostics.publish_changes(DiagnosticsByUri::default(), &self.documents);
        self.show_error(PANIC_MESSAGE);
    }

    /// Shows `message` to the user, unless it repeats the previous error.
    fn show_error(&mut self, message: &str) {
        if self.last_error_message.replace(message.into()).is_none_or(|previous_message| previous_message != message) {
            show_message(MessageType::Error, message);
        }
    }
}

/// Returns `path` if it is a directory, and otherwise its parent.
fn get_dir_or_parent(path: &Path) -> &Path {
    if DiskFileSystem.is_dir(path) { path } else { path.parent().unwrap_or(path) }
}

fn show_message(kind: MessageType, message: &str) {
    let message = format!("poolint: {}", escape_control_chars(message));
    send_notification::<ShowMessageNotification>(&ShowMessageParams { kind, message });
}
