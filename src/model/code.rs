//! Errors in the Terraform code, and code that poolint could not evaluate.

use std::sync::Arc;

use super::ResourceInfo;
use crate::source::{Span, Str};
use crate::value::EvalDiagnostic;

/// An error that evaluation reported.
pub struct CodeError {
    pub diagnostic: EvalDiagnostic,
    /// The resource or module that was being evaluated when the error occurred.
    pub resource: Arc<ResourceInfo>,
}

/// A call of a module that could not be loaded. A call is recorded if the module probably declares node pools, or if
/// the call makes `terraform init` fail.
pub struct UnresolvedModule {
    pub resource: Arc<ResourceInfo>,
    /// The `source` argument of the call.
    pub source: Str,
    pub source_span: Span,
    pub cause: UnresolvedCause,
}

/// The reason why a module could not be loaded.
#[derive(Clone, Copy)]
pub enum UnresolvedCause {
    /// A remote source with no local copy.
    NotDownloaded,
    /// A local source in a Git submodule, or in a directory that a download step creates.
    NotCheckedOut,
    /// A local source that exists in no checkout.
    MissingDirectory,
}

/// Code that defines node pools or sets their VM sizes or node counts, and that poolint did not evaluate. It is
/// reported as `pools-unchecked`.
pub struct CoverageGap {
    pub resource: Arc<ResourceInfo>,
    /// The source text that shows that node pools are involved.
    pub span: Span,
    /// The label of `span`.
    pub label: &'static str,
    /// Distinguishes the findings of one `resource` in their fingerprints, which identify them in a baseline file. It
    /// is a path or a name, never a sentence.
    pub fingerprint_key: Str,
    pub message: String,
    /// How to supply the missing input.
    pub help: String,
}
