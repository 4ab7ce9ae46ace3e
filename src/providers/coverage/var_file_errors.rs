//! Reports the syntax errors and the unreadable values in the var files of the environment under evaluation.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`. A sample is a
//! root module or a var file that users copy and fill in.

use std::cell::LazyCell;

use ecow::eco_format;
use rustc_hash::FxHashSet;

use crate::eval::Evaluator;
use crate::providers::builder::ModelBuilder;
use crate::source::format_relative_path;
use crate::syntax::{Attribute, Expr, ExprKind, ParsedFile, SyntaxError};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, Origin, UnknownKind, UnknownReason, is_underscore_placeholder};
use crate::workspace::{BlockKind, Environment, UnreadableCause, VariableSource, is_sample_path, iter_sops_attributes};

/// Adds the errors in the var files of the current environment to the model of `builder`.
pub(in crate::providers) fn report_var_file_errors(builder: &mut ModelBuilder) {
    let Some(environment) = builder.evaluator.environment() else { return };
    for diagnostic in find_unreadable_var_files(builder, environment) {
        builder.add_diagnostic(diagnostic, None);
    }
    for diagnostic in find_disallowed_syntax(builder, environment) {
        builder.add_diagnostic(diagnostic, None);
    }
}

/// Returns a diagnostic for each var file of `environment` that does not parse, or in which a value that a node pool
/// needs is encrypted or is a template placeholder.
fn find_unreadable_var_files(builder: &ModelBuilder, environment: &Environment) -> Vec<EvalDiagnostic> {
    let root_dir = &builder.evaluator.get_module(Evaluator::ROOT).module.dir;
    let pool_unknown_reasons = LazyCell::new(|| builder.model.collect_all_pool_unknown_reasons());
    let mut diagnostics = Vec::new();
    for file in environment.iter_var_files() {
        let path = format_relative_path(&file.source.path, root_dir);
        let build_diagnostic = |cause: UnreadableCause, operands| EvalDiagnostic {
            kind: EvalDiagnosticKind::UnreadableVarFile,
            span: file.source.make_span(0..0),
            message: eco_format!("the var file `{path}` {cause}"),
            operands,
            module: Evaluator::ROOT,
        };
        if let Some(error) = file.get_first_error() {
            diagnostics.push(match UnreadableCause::from_parsed_file(file) {
                Some(cause) => build_diagnostic(cause, Vec::new()),
                None => EvalDiagnostic::from_syntax_error(error, Evaluator::ROOT),
            });
            continue;
        }
        // A file that parses may mix readable values with values that SOPS encrypted or that are template placeholders.
        // It is reported only if a node pool depends on one of those unreadable values.
        if iter_sops_attributes(file).next().is_some() {
            if pool_unknown_reasons.contains(&&UnknownReason::new(UnknownKind::VarFile, path.as_str())) {
                diagnostics.push(build_diagnostic(UnreadableCause::SOPS, Vec::new()));
            }
            continue;
        }
        let placeholder_origins = list_template_placeholder_origins(file, environment, &pool_unknown_reasons);
        if !placeholder_origins.is_empty() && !builder.evaluator.is_sample_root() && !is_sample_path(&path) {
            diagnostics.push(build_diagnostic(UnreadableCause::Template, placeholder_origins));
        }
    }
    diagnostics
}

/// Returns the origins of the template placeholders in `file`, a var file of `environment`, that cause
/// `unknown_reasons`.
fn list_template_placeholder_origins(
    file: &ParsedFile,
    environment: &Environment,
    unknown_reasons: &[&UnknownReason],
) -> Vec<Origin> {
    unknown_reasons
        .iter()
        .filter(|reason| reason.kind == UnknownKind::VarFilePlaceholder)
        .filter_map(|reason| {
            let variable_name = reason.name.strip_prefix("var.")?;
            // The last assignment of a variable takes effect.
            environment.iter_var_files().filter_map(|var_file| var_file.body.get_attribute(variable_name)).last()
        })
        .filter(|assignment| assignment.value_span.file == file.source.id)
        .map(|assignment| Origin::from_span(assignment.value_span))
        .collect()
}

/// Returns a diagnostic for each block, reference and function call in the var files of `environment`. These parse as
/// HCL, but Terraform rejects them in a var file.
fn find_disallowed_syntax(builder: &ModelBuilder, environment: &Environment) -> Vec<EvalDiagnostic> {
    let evaluator = builder.evaluator;
    if evaluator.is_sample_root() {
        return Vec::new();
    }
    let mut diagnostics = Vec::new();
    // Terraform evaluates only the last assignment of a variable, so the sources are visited in reverse.
    let mut assigned_names = FxHashSet::default();
    for variable_source in environment.variable_sources.iter().rev() {
        let file = match variable_source {
            VariableSource::File(file) => file,
            VariableSource::RawValue { name, .. } | VariableSource::Value { name, .. } => {
                assigned_names.insert(name);
                continue;
            }
            VariableSource::UnreadableFile(_)
            | VariableSource::TerragruntInputs(_)
            | VariableSource::ConfiguredPath { .. } => continue,
        };
        if file.get_first_error().is_some() {
            continue;
        }
        if let Some(block) = file.body.blocks.iter().find(|block| block.kind != "terragrunt")
            // Terraform 0.11 allows blocks in a var file.
            && !evaluator.is_legacy_module(Evaluator::ROOT)
        {
            let error = SyntaxError::new(block.header_span, "a var file cannot contain a block; write `name = value`");
            diagnostics.push(EvalDiagnostic::from_syntax_error(&error, Evaluator::ROOT));
        }
        for assignment in &file.body.attributes {
            if assigned_names.insert(&assignment.name) {
                diagnostics.extend(check_constant_assignment(builder, file, assignment));
            }
        }
    }
    diagnostics
}

/// Returns a diagnostic if `assignment`, in the var file `file`, gives a declared variable a non-constant value.
fn check_constant_assignment(
    builder: &ModelBuilder,
    file: &ParsedFile,
    assignment: &Attribute,
) -> Option<EvalDiagnostic> {
    let name = &assignment.name;
    let value_span = assignment.value_span;
    // This prefilter avoids parsing string values, which `describe_non_constant` accepts.
    let is_string = file.source.bytes.get(value_span.to_range()).is_some_and(|text| text.starts_with(b"\""));
    let root_module = builder.evaluator.get_module(Evaluator::ROOT).module;
    if is_string || root_module.find_block(BlockKind::Variable, name, "").is_none() {
        return None;
    }
    let description = describe_non_constant(assignment.value())?;
    let is_already_reported = builder.model.code_errors.iter().any(|error| value_span.contains(error.diagnostic.span));
    if is_already_reported {
        return None;
    }
    Some(EvalDiagnostic {
        kind: EvalDiagnosticKind::InvalidExpression,
        // The value may be an unquoted credential, which a snippet of its span would print.
        span: assignment.name_span,
        message: eco_format!("the value of `{name}` contains {description}, which a var file does not allow"),
        operands: Vec::new(),
        module: Evaluator::ROOT,
    })
}

/// Describes the first reference or function call in `value`.
///
/// String templates are not searched, since their interpolations may be placeholders that another tool substitutes.
fn describe_non_constant(value: &Expr) -> Option<&'static str> {
    match &value.kind {
        // A name such as `__poolName__` is a template placeholder, not a reference.
        ExprKind::Reference(name, _) if !is_underscore_placeholder(name) => Some("a reference or an unquoted string"),
        ExprKind::Call { .. } => Some("a function call"),
        ExprKind::Tuple(items) => items.iter().find_map(describe_non_constant),
        ExprKind::Object(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).find_map(describe_non_constant)
        }
        _ => None,
    }
}
