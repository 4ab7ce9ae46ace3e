//! Tests of `poolint lsp` over the protocol, and of the incremental analysis session that it uses.

mod config;
mod editors;
mod features;
mod incomplete_code;
mod protocol;
mod sessions;

use poolint::{Analysis, AnalysisSession};
use serde_json::json;

use crate::support::lsp_client::LspClient;
use crate::support::{AKS_CLUSTER, TODAY, TestRepository, format_aks_pool};

/// Starts a server in `repository` without initializing it.
fn spawn_server(repository: &TestRepository) -> LspClient {
    LspClient::spawn(&mut repository.create_command(&["lsp", "--today", TODAY]), &repository.dir)
}

/// Starts a server and initializes it with `repository` as its only workspace folder.
fn start_server(repository: &TestRepository) -> LspClient {
    spawn_server(repository).initialize_session(&[""], json!({}))
}

/// Creates an in-process analysis session for `repository`.
fn create_session(repository: &TestRepository) -> AnalysisSession {
    AnalysisSession::new(repository.create_analysis_options())
}

/// Runs the analysis of `session` without cancellation.
fn run_session(session: &mut AnalysisSession) -> Analysis {
    session.run_analysis(&|| false).unwrap().unwrap()
}

/// Returns a root module whose node pool sets `name = var.name` on the zero-based line 11.
fn format_root_with_name_variable() -> String {
    format!("{AKS_CLUSTER}variable \"name\" {{}}\n\n{}", format_aks_pool("apps", "name = var.name"))
}
