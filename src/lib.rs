//! A linter for Kubernetes node pools in Terraform and OpenTofu.
//!
//! [`analyze_workspace`] checks a [`Workspace`] once, and an [`AnalysisSession`] checks it again as files change. A
//! [`Report`] formats the resulting [`Analysis`]. [`run_cli`] is the whole command line.
//!
//! `ARCHITECTURE.md` describes the private modules, each of which is one layer.

mod analysis;
mod baseline;
mod cli;
mod config;
mod descriptors;
mod diagnostics;
mod discovery;
mod error;
mod eval;
mod fix;
mod init;
mod link;
mod lsp;
mod model;
mod providers;
mod report;
mod rules;
mod source;
mod suggest;
mod syntax;
mod value;
mod workspace;

pub use analysis::{Analysis, AnalysisOptions, AnalysisSession, MergedFinding, analyze_workspace};
pub use cli::run_cli;
pub use descriptors::{Constraint, RuleId, Severity};
pub use diagnostics::Finding;
pub use error::Error;
pub use report::{Report, Terminal};
pub use rules::iter_constraints;
pub use workspace::Workspace;

/// Internals that the integration tests and the fuzz targets use. They may change in any release.
#[doc(hidden)]
pub mod testing {
    pub use crate::baseline::AcceptAllFindings;
    pub use crate::source::{SourceKind, SourceMap, format_relative_path};
    pub use crate::syntax::{Body, Expr, ExprKind, ParsedFile};
}
