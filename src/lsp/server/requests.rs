//! Handles the client's requests. Each response is computed from the documents as they were when the request arrived.

use gen_lsp_types::{CompletionItem, CompletionParams, LspRequestMethod, Range, TextDocumentPositionParams};
use jiff::civil::Date;
use lsp_server::{ErrorCode, Request};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{from_value, to_value};

use super::Server;
use crate::analysis::Analysis;
use crate::lsp::completion::{self, CompletionTarget};
use crate::lsp::snapshot::Snapshot;
use crate::lsp::transport::{RequestError, RequestResult};
use crate::lsp::{code_actions, hover};

/// Returns a `ContentModified` error unless `is_current`, which is `false` if a newer edit canceled the analysis.
fn require_current_analysis(is_current: bool) -> Result<(), RequestError> {
    if is_current {
        Ok(())
    } else {
        Err(RequestError::new(ErrorCode::ContentModified, "a document was modified after the request"))
    }
}

impl Server {
    /// Returns the response to `request`, from an analysis for the date `today`.
    pub(crate) fn handle_request(&mut self, request: Request, today: Date) -> RequestResult {
        let Request { method, params, .. } = request;
        match LspRequestMethod::from(method.as_str()) {
            LspRequestMethod::TextDocumentHover => self.run_request_handler(params, today, hover::build_hover),
            LspRequestMethod::TextDocumentCodeAction => {
                self.run_request_handler(params, today, code_actions::build_code_actions)
            }
            LspRequestMethod::TextDocumentCompletion => {
                Ok(to_value(self.handle_completion(&from_value(params)?, today)?)?)
            }
            _ => Err(RequestError::new(ErrorCode::MethodNotFound, format!("unsupported method `{method}`"))),
        }
    }

    /// Deserializes `params`, updates the analysis, and calls `handler`. The result is null if there is no analysis.
    fn run_request_handler<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: serde_json::Value,
        today: Date,
        handler: fn(Snapshot, &Analysis, P) -> Option<R>,
    ) -> RequestResult {
        let params = from_value(params)?;
        require_current_analysis(self.refresh_diagnostics(today))?;
        Ok(to_value(self.analysis.as_ref().and_then(|analysis| handler(self.get_snapshot(), analysis, params)))?)
    }

    /// Returns the completions at the position in `params`. An empty or unterminated string literal does not evaluate
    /// to a VM size, so the analysis then runs on a patched copy of the document.
    fn handle_completion(
        &mut self,
        params: &CompletionParams,
        today: Date,
    ) -> Result<Vec<CompletionItem>, RequestError> {
        require_current_analysis(self.refresh_diagnostics(today))?;
        let TextDocumentPositionParams { text_document, position } = &params.text_document_position_params;
        let snapshot = self.get_snapshot();
        let Some(cursor) = snapshot.range_to_span(&text_document.uri, Range::new(*position, *position)) else {
            return Ok(Vec::new());
        };
        let file = snapshot.get_source_map().get(cursor.file);
        let Some(target) = CompletionTarget::find_at(&file, cursor.to_range().start) else { return Ok(Vec::new()) };
        let replacement_range = snapshot.span_to_range(target.span);
        let build_items = |server: &Self| match &server.analysis {
            Some(analysis) => {
                completion::build_vm_size_completions(server.get_snapshot(), analysis, target.span, replacement_range)
            }
            None => Vec::new(),
        };
        let Some(patched_source) = target.patched_source else { return Ok(build_items(self)) };
        let original_overlay = self.session.workspace().has_overlay(&file.path).then(|| file.bytes.clone());
        self.session.set_overlay(&file.path, Some(patched_source));
        let items = require_current_analysis(self.run_analysis()).map(|()| build_items(self));
        self.session.set_overlay(&file.path, original_overlay);
        self.has_stale_diagnostics = true;
        items
    }
}
