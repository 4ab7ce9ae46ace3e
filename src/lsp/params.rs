//! The parameters of the messages for which the types in `gen_lsp_types` are too strict or too lenient.

use gen_lsp_types::{PositionEncodingKind, Range, Uri, VersionedTextDocumentIdentifier, WorkspaceFolder};
use serde::Deserialize;

/// The parameters of `initialize` that the server uses. The others are not deserialized, so that a capability in an
/// outdated format, such as `"tagSupport": true`, does not fail the request.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct InitializeParams {
    capabilities: ClientCapabilities,
    workspace_folders: Option<Vec<WorkspaceFolder>>,
    /// Deprecated, but a client without workspace folders sends only this.
    root_uri: Option<Uri>,
}

#[derive(Deserialize)]
struct ClientCapabilities {
    general: Option<GeneralCapabilities>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GeneralCapabilities {
    position_encodings: Option<Vec<PositionEncodingKind>>,
}

impl InitializeParams {
    /// Returns the URIs of `workspaceFolders` or, if there are none, `rootUri`.
    pub(crate) fn list_workspace_uris(&self) -> Vec<&Uri> {
        match &self.workspace_folders {
            Some(folders) if !folders.is_empty() => folders.iter().map(|folder| &folder.uri).collect(),
            _ => self.root_uri.iter().collect(),
        }
    }

    /// Returns the position encodings that the client supports.
    pub(crate) fn get_position_encodings(&self) -> &[PositionEncodingKind] {
        self.capabilities.general.as_ref().and_then(|general| general.position_encodings.as_deref()).unwrap_or_default()
    }
}

/// The parameters of `textDocument/didChange`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DidChangeParams {
    pub text_document: VersionedTextDocumentIdentifier,
    pub content_changes: Vec<ContentChange>,
}

/// One change to a document. A malformed `range` is an error, whereas the untagged enum in `gen_lsp_types` would
/// ignore it and treat `text` as the whole document.
#[derive(Deserialize)]
pub(super) struct ContentChange {
    /// The range that `text` replaces, or `None` for the whole document.
    pub range: Option<Range>,
    pub text: String,
}
