//! Errors and warnings about the Terraform code, which evaluation records before it continues.

use super::{ModuleId, Origin};
use crate::source::{Span, Str};
use crate::syntax::SyntaxError;

/// The category of an [`EvalDiagnostic`], which determines the rule that reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvalDiagnosticKind {
    /// A syntax error.
    Syntax,
    /// A template or a Terraform 0.11 file that declares no node pool.
    UnsupportedSyntax,
    /// A variable file that was discovered automatically, and does not parse.
    UnreadableVarFile,
    /// An expression that fails to evaluate.
    InvalidExpression,
    /// Code that exceeds one of poolint's limits on size, depth or evaluation steps.
    LimitExceeded,
    /// An object that defines a key twice, with different values.
    DuplicateKey,
    /// A `dynamic` block that reads `each` and never its own iterator.
    UnusedIterator,
}

/// An error or a warning at one location in the Terraform code.
#[derive(Clone, Debug)]
pub struct EvalDiagnostic {
    pub kind: EvalDiagnosticKind,
    pub span: Span,
    pub message: Str,
    /// The origins of the values that caused the diagnostic, or of related code such as the first definition of a
    /// duplicate key.
    pub operands: Vec<Origin>,
    /// The module instance in which it occurred.
    pub module: ModuleId,
}

impl EvalDiagnostic {
    /// Returns the diagnostic for `error` in a file of `module`.
    pub fn from_syntax_error(error: &SyntaxError, module: ModuleId) -> Self {
        let kind = if error.exceeds_limit { EvalDiagnosticKind::LimitExceeded } else { EvalDiagnosticKind::Syntax };
        Self { kind, span: error.span, message: error.message.clone(), operands: Vec::new(), module }
    }
}
