//! Tests of the expression evaluator: conformance with OpenTofu, unknown values, value origins and size limits.

mod conformance;
mod limits;
mod origins;
mod unknowns;

use std::path::{Path, PathBuf};

use crate::eval::{EvalScope, Evaluator};
use crate::source::{SourceKind, Span};
use crate::syntax::{SpanMapping, parse_expression};
use crate::value::{EvalDiagnosticKind, InstanceRef, Origin, Value, ValueKind};
use crate::workspace::{Environment, Module, Project, Workspace};

/// The stack size of the evaluating thread. A test thread's default stack overflows before the evaluator's depth limit.
const STACK_BYTES: usize = 256 << 20;

/// Returns the absolute form of `path`, which is relative to `fixtures/language`.
fn get_language_fixture_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/language").join(path)
}

/// The result of evaluating one expression in a root module. `output.NAME` refers to an output of that module.
struct Evaluation {
    workspace: Workspace,
    /// The value, or the message of the first error.
    result: Result<Value, String>,
    files_read: Vec<PathBuf>,
}

impl Evaluation {
    /// Evaluates `expression` in `fixtures/language/root`.
    fn new(expression: &str) -> Self {
        Self::in_directory(&get_language_fixture_path("root"), expression)
    }

    /// Evaluates `expression` in the root module at `dir`.
    fn in_directory(dir: &Path, expression: &str) -> Self {
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || Self::evaluate_on_current_thread(dir, expression)).unwrap().join().unwrap()
        })
    }

    fn evaluate_on_current_thread(dir: &Path, expression: &str) -> Self {
        let workspace = Workspace::default();
        let dir = dir.canonicalize().unwrap();
        let project = Project::find_enclosing(&dir, &dir);
        let environment = Environment::default();
        let empty_module = Module::new(dir.clone(), SourceKind::User, Vec::new());
        let root_module = workspace.load_module(&dir, SourceKind::User).unwrap_or(&empty_module);
        let evaluator = Evaluator::new(&workspace, &project, root_module, Some(&environment));

        let file = workspace.sources.add_file("expression".into(), expression.into(), SourceKind::User);
        let expr = parse_expression(&file.bytes, SpanMapping::Verbatim(file.make_span(0..file.bytes.len())));
        let outputs =
            Value::new(ValueKind::Instance(InstanceRef::Module(Evaluator::ROOT)), Origin::new_implicit_default());
        let result = evaluator.evaluate_expr(&expr, &EvalScope::new(Evaluator::ROOT).with_binding("output", outputs));

        // A duplicate object key is valid in Terraform, so it does not count as an error.
        let first_error = evaluator
            .take_diagnostics()
            .into_iter()
            .find(|diagnostic| diagnostic.kind != EvalDiagnosticKind::DuplicateKey);
        let result = match first_error {
            Some(diagnostic) => Err(diagnostic.message.into()),
            None => result.map_err(|error| error.format_message().into()),
        };
        let files_read = evaluator.take_files_read();
        drop(evaluator);
        Self { workspace, result, files_read }
    }

    #[track_caller]
    fn unwrap_value(&self) -> &Value {
        self.result.as_ref().unwrap()
    }

    /// Returns `span` as `file:line source_text`.
    fn describe_span(&self, span: Span) -> String {
        let file = self.workspace.sources.get(span.file);
        let file_name = file.path.file_name().unwrap().to_string_lossy();
        format!("{file_name}:{} {}", file.get_position(span.start).line, file.get_text(span.to_range()))
    }
}

/// Asserts that `format_result` returns `expected` for each `(expression, expected)` of `table`. Lists every mismatch.
#[track_caller]
fn assert_table(table: &[(&str, &str)], format_result: impl Fn(&Evaluation) -> String) {
    let mut mismatches = Vec::new();
    for &(expression, expected) in table {
        let actual = format_result(&Evaluation::new(expression));
        if actual != expected {
            mismatches.push(format!("{expression}\n  actual:   {actual}\n  expected: {expected}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
