//! Detects a file that fails to parse because it is a template or Terraform 0.11 code, not because it has an error.

use crate::eval::Evaluator;
use crate::syntax::{Hcl1Validity, ParsedFile, TemplateSyntax};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, ModuleId};

/// A syntax other than HCL 2 that a Terraform file is written in.
#[derive(Clone, Copy)]
pub(super) enum UnsupportedSyntax {
    /// A template that another tool renders before Terraform runs.
    Template(TemplateSyntax),
    /// The syntax of Terraform 0.11 and earlier.
    Hcl1,
}

/// Returns the syntax that explains the parse error of `parsed_file`, a file of the module instance `module_id`.
///
/// Returns `None` if the file parses, or if its error is an ordinary syntax error.
pub(super) fn detect_unsupported_syntax(
    evaluator: &Evaluator,
    module_id: ModuleId,
    parsed_file: &ParsedFile,
) -> Option<UnsupportedSyntax> {
    if parsed_file.get_first_error()?.exceeds_limit || parsed_file.is_json() {
        return None;
    }
    match parsed_file.get_template_syntax() {
        // `Placeholder` is unquoted text that the user must replace with a value. It is expected in a sample root
        // module, which users copy and fill in. In any other root module it is an ordinary syntax error.
        Some(TemplateSyntax::Placeholder) if !evaluator.is_sample_root() => None,
        Some(syntax) => Some(UnsupportedSyntax::Template(syntax)),
        None if parsed_file.get_hcl1_validity() != Hcl1Validity::Invalid && evaluator.is_legacy_module(module_id) => {
            Some(UnsupportedSyntax::Hcl1)
        }
        None => None,
    }
}

/// Returns `true` if `diagnostic` only results from reading a template or Terraform 0.11 code as HCL 2.
pub(super) fn is_caused_by_unsupported_syntax(evaluator: &Evaluator, diagnostic: &EvalDiagnostic) -> bool {
    match diagnostic.kind {
        EvalDiagnosticKind::InvalidExpression => evaluator.is_legacy_module(diagnostic.module),
        EvalDiagnosticKind::Syntax => {
            let files = &evaluator.get_module(diagnostic.module).module.files;
            files
                .iter()
                .find(|file| file.source.id == diagnostic.span.file)
                .is_some_and(|file| detect_unsupported_syntax(evaluator, diagnostic.module, file).is_some())
        }
        _ => false,
    }
}
