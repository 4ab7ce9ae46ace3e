//! Evaluates one expression in a root module, for `poolint eval`.

use std::path::Path;

use super::AnalysisOptions;
use super::configs::ConfiguredProjects;
use super::terragrunt_units::load_terragrunt_units;
use super::thread_pool::get_thread_pool;
use crate::discovery::{build_command_line_environment, discover_roots};
use crate::error::{Error, IoOperation};
use crate::eval::{EvalScope, Evaluator};
use crate::providers::RESOURCE_FILTER;
use crate::source::{SourceKind, Span};
use crate::syntax::{SpanMapping, parse_expression};
use crate::value::{EvalDiagnosticKind, InstanceRef, Marks, Origin, REDACTED, Value, ValueKind};
use crate::workspace::{Environment, Module, Project, TERRAGRUNT_FILE, Workspace};

/// The result of evaluating an expression.
#[derive(Debug, PartialEq)]
pub(crate) enum ExpressionResult {
    /// The known value, as JSON. A sensitive value is redacted.
    Json(String),
    /// The reason why the value is unknown.
    Unknown(String),
    /// The message and the location of an evaluation error.
    Error(String, Span),
}

/// Evaluates `expression` in the module at `root_path`, in each environment that `options` selects.
///
/// The result is unknown if it differs between those environments.
pub(crate) fn evaluate_in_root(
    workspace: &Workspace,
    options: &AnalysisOptions,
    root_path: &Path,
    expression: &str,
) -> Result<ExpressionResult, Error> {
    let dir = workspace
        .file_system()
        .canonicalize_path(&options.working_dir.join(root_path))
        .map_err(|error| Error::from_io(IoOperation::Read, root_path, error))?;
    let evaluate = |project: &Project, module: &Module, environment: &Environment| {
        evaluate_expression_text(&Evaluator::new(workspace, project, module, Some(environment)), expression)
    };
    get_thread_pool()?.install(|| {
        let mut options = options.clone();
        options.selection.paths = vec![dir.clone()];
        options.selection.forced_root_dir = Some(dir.clone());
        // A directory without Terraform files needs no root discovery.
        if workspace.load_module(&dir, SourceKind::User).is_none()
            && !workspace.file_system().is_file(&dir.join(TERRAGRUNT_FILE))
        {
            let environment = build_command_line_environment(workspace, &options.selection)?;
            return Ok(evaluate(
                &workspace.find_enclosing_project(&dir, &options.working_dir),
                &Module::new(dir.clone(), SourceKind::User, Vec::new()),
                &environment,
            ));
        }
        let (selection, ConfiguredProjects { projects, .. }) = options.load_validated_projects(workspace)?;
        let unit_modules = load_terragrunt_units(workspace, &projects, &selection);
        let discovered_roots = discover_roots(workspace, &projects, &unit_modules, &selection, &RESOURCE_FILTER)?;
        let Some(root) = discovered_roots.roots.iter().find(|root| root.module.get_root_dir() == dir) else {
            return Err(Error::RootModuleNotFound { path: root_path.into() });
        };
        let project = &projects[root.project_index];
        let mut results = root.environments.iter().map(|environment| evaluate(project, root.module, environment));
        if let Some(first_result) = results.next()
            && results.all(|result| result == first_result)
        {
            return Ok(first_result);
        }
        let names: Vec<_> = root.environments.iter().map(|environment| environment.name.as_str()).collect();
        Ok(ExpressionResult::Unknown(format!(
            "it differs between environments; choose one with --env: {}",
            names.join(", ")
        )))
    })
}

fn evaluate_expression_text(evaluator: &Evaluator, expression: &str) -> ExpressionResult {
    let file = evaluator.workspace().sources.add_file("(expression)".into(), expression.into(), SourceKind::User);
    let expr = parse_expression(&file.bytes, SpanMapping::Verbatim(file.make_span(0..file.bytes.len())));
    // `expression` can read the outputs of the root module as `output.<name>`.
    let outputs = Value::new(ValueKind::Instance(InstanceRef::Module(Evaluator::ROOT)), Origin::new_implicit_default());
    let result = evaluator.evaluate_expr(&expr, &EvalScope::new(Evaluator::ROOT).with_binding("output", outputs));
    let result = result.and_then(|value| evaluator.dereference_instance(value));
    let diagnostic =
        evaluator.take_diagnostics().into_iter().find(|diagnostic| diagnostic.kind != EvalDiagnosticKind::DuplicateKey);
    match (diagnostic, result) {
        (Some(diagnostic), _) => ExpressionResult::Error(diagnostic.message.into(), diagnostic.span),
        (None, Err(error)) => ExpressionResult::Error(error.format_message().into(), error.span()),
        (None, Ok(value)) => match (value.find_unknown_reason(), value.get_deep_marks().contains(Marks::SENSITIVE)) {
            (Some(reason), _) => ExpressionResult::Unknown(reason.to_string()),
            (None, true) => ExpressionResult::Json(format!("\"{REDACTED}\"")),
            (None, false) => ExpressionResult::Json(value.to_json().unwrap_or_default()),
        },
    }
}
