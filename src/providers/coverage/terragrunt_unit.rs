//! Reports the parts of a Terragrunt unit that may declare or size node pools and cannot be evaluated.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use ecow::eco_format;

use super::module_purpose::{
    infer_module_purpose, is_pool_name, is_unrelated_name, list_path_components, split_name_words,
};
use super::unparsed_files::{declares_pools, is_definite_pool_block};
use crate::eval::Evaluator;
use crate::model::{CoverageGap, ResourceInfo, UnresolvedCause, UnresolvedModule};
use crate::providers::builder::ModelBuilder;
use crate::providers::registry::is_pool_type;
use crate::providers::resource_info;
use crate::source::{SourceKind, Span, Str};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, UnknownKind, UnknownReason, Value};
use crate::workspace::{
    GeneratedFile, ModulePurpose, ModuleSource, TerragruntUnit, UNKNOWN_SEGMENT, UnresolvedSource, VariableSource,
};

/// Words in the name of a generated file that conventionally declares no resource.
const SETTINGS_FILE_WORDS: [&str; 7] =
    ["backend", "provider", "providers", "state", "terraform", "version", "versions"];

/// Adds to the model of `builder` what cannot be evaluated in `unit`, the Terragrunt unit of its root module.
pub(in crate::providers) fn report_unread_parts(builder: &mut ModelBuilder, unit: &TerragruntUnit) {
    let has_read_pools = !builder.model.pools.is_empty() || !builder.model.unresolved_modules.is_empty();
    let is_source_reported =
        unit.unresolved_source.as_ref().is_some_and(|source| report_unresolved_source(builder, unit, source));
    let is_source_missing = unit.config.source.is_none() && unit.config.missing_config.is_some();
    let may_have_pools =
        has_read_pools || is_source_reported || (is_source_missing && may_missing_source_declare_pools(unit));
    let syntax_errors = if may_have_pools { list_syntax_errors(unit) } else { Vec::new() };
    if !syntax_errors.is_empty() {
        for diagnostic in syntax_errors {
            builder.add_diagnostic(diagnostic, None);
        }
        return;
    }
    // `missing_config` also makes the inputs and the generated files unknown, so they are not reported separately.
    if let Some(cause) = &unit.config.missing_config {
        if may_have_pools && !is_source_reported {
            let problem =
                format!("may declare node pools, but part of its configuration is missing{}", format_reason(cause));
            add_gap(builder, unit, cause.origin.span, "config", &problem);
        }
        return;
    }
    report_unknown_inputs(builder, unit);
    for block in unit.omitted_files.iter().flat_map(|file| &file.body.blocks) {
        if matches!(block.kind.as_str(), "resource" | "module") && is_definite_pool_block(block) {
            let problem = "has node pools in a file that declares a name which the built-in module stub also declares";
            add_gap(builder, unit, block.header_span, &block.labels.join("."), problem);
        }
    }
    for file in unit.unread_module_files.iter().filter(|file| may_generate_pools(file, may_have_pools)) {
        let problem = format!("may declare node pools in `generate \"{}\"`, whose file cannot be read", file.label);
        add_gap(builder, unit, file.contents.origin.span, &file.label, &problem);
        builder.model.unmodeled_pools_reason =
            Some(UnknownReason::new(UnknownKind::NotModeled, "a generated file may declare more node pools"));
    }
}

/// Returns the first syntax error in each Terragrunt file of `unit`, and the evaluation limits that it exceeds.
fn list_syntax_errors(unit: &TerragruntUnit) -> Vec<EvalDiagnostic> {
    let errors = unit.config.parsed_files.iter().filter_map(|file| file.get_first_error());
    let limit_errors = unit.config.diagnostics.iter().filter(|error| error.kind == EvalDiagnosticKind::LimitExceeded);
    let limit_errors = limit_errors.map(|error| EvalDiagnostic { module: Evaluator::ROOT, ..error.clone() });
    errors.map(|error| EvalDiagnostic::from_syntax_error(error, Evaluator::ROOT)).chain(limit_errors).collect()
}

/// Reports `source` of `unit` and returns `true` if its module appears to declare node pools.
fn report_unresolved_source(builder: &mut ModelBuilder, unit: &TerragruntUnit, source: &UnresolvedSource) -> bool {
    let address = source.address.get_display_text();
    let mut similar_modules =
        source.similar_dirs.iter().filter_map(|dir| builder.evaluator.resolver().load_directory(dir, SourceKind::User));
    let has_pools = source.possible_addresses.iter().any(|address| may_address_declare_pools(unit, address))
        || similar_modules.any(|module| declares_pools(builder.evaluator, module));
    if !has_pools {
        return false;
    }
    builder.model.unmodeled_pools_reason = Some(UnknownReason::new(UnknownKind::Module, address.clone()));
    let cause = match &source.address {
        ModuleSource::Local(path) if path.contains(UNKNOWN_SEGMENT) => {
            let reason = unit.config.source.as_ref().map(|source| format_reason(&source.address)).unwrap_or_default();
            let problem = format!("may declare node pools, but its `source` is unknown{reason}");
            add_gap(builder, unit, source.span, "source", &problem);
            return true;
        }
        ModuleSource::Local(_) if source.is_missing => UnresolvedCause::MissingDirectory,
        ModuleSource::Local(_) => UnresolvedCause::NotCheckedOut,
        ModuleSource::Remote(_) => {
            let problem = "appears to declare node pools, which are not checked because its `source` is remote";
            let gap = add_gap(builder, unit, source.span, address, problem);
            gap.label = "this remote source is not downloaded";
            gap.help = "map the source to a local copy in a `module` block of .poolint.hcl".into();
            return true;
        }
    };
    let resource = build_unit_info(builder, unit);
    let module = UnresolvedModule { resource, source: address.clone(), source_span: source.span, cause };
    builder.model.unresolved_modules.push(module);
    true
}

/// Reports the first variable source of `unit` that may set any variable and makes the size of a node pool unknown or,
/// if there is none, the first input that does so because a file cannot be read.
fn report_unknown_inputs(builder: &mut ModelBuilder, unit: &TerragruntUnit) {
    let sources = unit.variable_sources.iter().rev().filter_map(|source| match source {
        VariableSource::TerragruntInputs(inputs) => Some(inputs),
        _ => None,
    });
    let pool_reasons = builder.model.collect_pool_sizing_unknown_reasons();
    let mut errors = builder.model.code_errors.iter();
    let has_invalid_expression = errors.any(|error| error.diagnostic.kind == EvalDiagnosticKind::InvalidExpression);
    let cause = sources.chain([&unit.config.inputs]).find_map(|inputs| {
        let reason = match inputs.as_mapping() {
            Some(mapping) => mapping.unknown_remainder.clone()?,
            None => inputs.find_unknown_reason()?,
        };
        let is_reported = reason.kind == UnknownKind::CodeError && has_invalid_expression;
        (pool_reasons.contains(&&reason) && !is_reported).then_some((inputs.origin.span, reason))
    });
    if let Some((span, reason)) = cause {
        let problem =
            format!("has node pools whose settings are not checked, because any variable may be set here: {reason}");
        add_gap(builder, unit, span, "inputs", &problem);
    } else if let Some(value) = find_unread_file_value(&unit.config.inputs, &pool_reasons) {
        let problem = format!("has node pools whose settings are not checked{}", format_reason(value));
        add_gap(builder, unit, value.origin.span, "inputs", &problem);
    }
}

/// Returns the innermost part of `value` that is unknown because of an unreadable file, for one of `reasons`.
fn find_unread_file_value<'v>(value: &'v Value, reasons: &[&UnknownReason]) -> Option<&'v Value> {
    let reason = value.find_unknown_reason()?;
    let items = value.as_sequence().into_iter().flat_map(|sequence| &sequence.items);
    let entries = value.as_mapping().into_iter().flat_map(|mapping| mapping.entries());
    let mut elements = items.chain(entries.map(|entry| &entry.value));
    let is_cause = reason.kind == UnknownKind::File && reasons.contains(&&reason);
    elements.find_map(|element| find_unread_file_value(element, reasons)).or(is_cause.then_some(value))
}

/// Returns `true` if the names of `address` and `unit` suggest node pools or, if the module's name is unknown, allow
/// them.
fn may_address_declare_pools(unit: &TerragruntUnit, address: &ModuleSource) -> bool {
    let purpose = infer_unit_purpose(unit, address);
    let is_name_unknown = address.to_path_suffix().is_none() && address.get_display_text().contains(UNKNOWN_SEGMENT);
    purpose == ModulePurpose::NodePools || (is_name_unknown && may_declare_pools(purpose))
}

/// Returns `true` if the missing configuration of `unit` may set a source that declares node pools.
///
/// If only the last `include` is missing, its label names the module, as in `include "load_balancer"`.
fn may_missing_source_declare_pools(unit: &TerragruntUnit) -> bool {
    let purpose = infer_unit_purpose(unit, &ModuleSource::Local(Str::new()));
    if purpose != ModulePurpose::Unknown {
        return purpose == ModulePurpose::NodePools;
    }
    let missing_span = unit.config.missing_config.as_ref().map(|cause| cause.origin.span);
    let last_include = unit.config.parsed_files[0].body.iter_blocks("include").last();
    let missing_include = last_include.filter(|block| Some(block.header_span) == missing_span);
    !missing_include.is_some_and(|block| is_unrelated_name(&block.labels[0]))
}

/// Infers what the module at `address` declares, from the names of the directory and the inputs of `unit`.
///
/// If those are inconclusive, it uses the unit's label in a stack, and parent directories as in `node_pools/spot`.
fn infer_unit_purpose(unit: &TerragruntUnit, address: &ModuleSource) -> ModulePurpose {
    let input_names: Vec<_> = unit.iter_module_specific_inputs().map(|entry| entry.key.as_str()).collect();
    let stack_label = find_stack_label(unit).unwrap_or_default();
    let name = if is_unrelated_name(&stack_label) { stack_label.clone() } else { get_unit_name(unit) };
    let purpose = infer_module_purpose(address, &name, &input_names);
    let source_parent = list_path_components(address).into_iter().nth_back(1).unwrap_or_default();
    let unit_parent = unit.config.directory.iter().nth_back(1).and_then(|name| name.to_str()).unwrap_or_default();
    let has_pool_name = [stack_label.as_str(), source_parent, unit_parent].into_iter().any(is_pool_name);
    if purpose == ModulePurpose::Unknown && has_pool_name { ModulePurpose::NodePools } else { purpose }
}

/// Returns the label of the block that declares `unit`, if it is the unit of a stack.
fn find_stack_label(unit: &TerragruntUnit) -> Option<Str> {
    let span = unit.config.stack_block_span?;
    let file = unit.config.parsed_files.iter().find(|file| file.source.id == span.file)?;
    // The blocks are in source order.
    let index = file.body.blocks.partition_point(|block| block.header_span.start < span.start);
    let block = file.body.blocks.get(index).filter(|block| block.header_span == span)?;
    Some(block.labels[0].clone())
}

fn may_declare_pools(purpose: ModulePurpose) -> bool {
    matches!(purpose, ModulePurpose::NodePools | ModulePurpose::Unknown)
}

/// Returns `true` if the unread `file` names a node pool type or, if its text is unknown, `unit_may_have_pools`.
fn may_generate_pools(file: &GeneratedFile, unit_may_have_pools: bool) -> bool {
    if let Some(text) = file.format_known_text() {
        return text.split(|character: char| !character.is_alphanumeric() && character != '_').any(is_pool_type);
    }
    let name = file.path.as_str().unwrap_or(&file.label);
    let is_settings_file = split_name_words(name).iter().any(|word| SETTINGS_FILE_WORDS.contains(&word.as_str()));
    !is_settings_file
        && (unit_may_have_pools
            || infer_module_purpose(&ModuleSource::Local(Str::new()), &file.label, &[]) == ModulePurpose::NodePools)
}

/// Returns the reason why `value` is unknown as the suffix of a message, or an empty string if it is known.
fn format_reason(value: &Value) -> String {
    value.find_unknown_reason().map(|reason| format!(": {reason}")).unwrap_or_default()
}

/// Adds and returns a coverage gap at `span` of `unit`. `problem` is the predicate of its message.
fn add_gap<'b>(
    builder: &'b mut ModelBuilder,
    unit: &TerragruntUnit,
    span: Span,
    fingerprint_key: &str,
    problem: &str,
) -> &'b mut CoverageGap {
    let resource = build_unit_info(builder, unit);
    builder.model.coverage_gaps.push_mut(CoverageGap {
        span: if span.is_user_code() { span } else { resource.span },
        label: "this cannot be evaluated",
        fingerprint_key: fingerprint_key.into(),
        message: format!("{} {problem}", resource.display_name),
        help: "supply the missing value, or suppress this finding with `# poolint: ignore[pools-unchecked]`".into(),
        resource,
    })
}

fn build_unit_info(builder: &ModelBuilder, unit: &TerragruntUnit) -> Arc<ResourceInfo> {
    let mut info = resource_info::from_module(builder.evaluator, Evaluator::ROOT);
    if let Some(info) = Arc::get_mut(&mut info) {
        info.display_name = eco_format!("the Terragrunt unit `{}`", get_unit_name(unit));
    }
    info
}

fn get_unit_name(unit: &TerragruntUnit) -> Str {
    unit.config.directory.file_name().unwrap_or_default().to_string_lossy().into()
}
