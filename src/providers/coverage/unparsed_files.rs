//! Reports the Terraform files that do not parse.
//!
//! A template or a file of Terraform 0.11 code is not reported as a syntax error. Instead, each of its blocks that
//! declares node pools becomes a coverage gap. If the file affects no node pool, it is reported as a note.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use rustc_hash::FxHashSet;

use super::unresolved_modules::is_pool_module_call;
use crate::eval::Evaluator;
use crate::model::{CoverageGap, Model};
use crate::providers::builder::ModelBuilder;
use crate::providers::registry::is_pool_type;
use crate::providers::resource_info;
use crate::providers::unsupported_syntax::{UnsupportedSyntax, detect_unsupported_syntax};
use crate::source::Str;
use crate::syntax::{Block, ParsedFile, RecoveredBlock, SyntaxError, TemplateSyntax};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, ModuleId, UnknownKind, UnknownReason};
use crate::workspace::{BlockKind, MergedBlock, Module, ModuleSource};

/// The resource types that declare a node pool only if one of their string literals contains the paired text.
const CONDITIONAL_POOL_TYPES: [(&str, &str); 3] = [
    ("aws_autoscaling_group", "kubernetes.io/cluster/"),
    ("kubectl_manifest", "NodePool"),
    ("kubernetes_manifest", "NodePool"),
];

/// Reports the first syntax error in each file of `module`, for its instance `module_id`.
pub(in crate::providers) fn report_syntax_errors(builder: &mut ModelBuilder, module_id: ModuleId, module: &Module) {
    if !module.is_stub || module.terragrunt_unit.is_some() {
        for parsed_file in &module.files {
            let Some(error) = parsed_file.get_first_error() else { continue };
            match detect_unsupported_syntax(builder.evaluator, module_id, parsed_file) {
                Some(syntax) => report_unsupported_file(builder, module_id, parsed_file, error, syntax),
                None => builder.add_diagnostic(EvalDiagnostic::from_syntax_error(error, module_id), None),
            }
        }
    }
    if !module.are_all_declarations_parsed() {
        builder.model.unmodeled_pools_reason =
            Some(UnknownReason::new(UnknownKind::CodeError, "a file that does not parse may declare more node pools"));
    }
}

/// Reports `parsed_file` of the module instance `module_id`, which has `error` because it is written in `syntax`.
fn report_unsupported_file(
    builder: &mut ModelBuilder,
    module_id: ModuleId,
    parsed_file: &ParsedFile,
    error: &SyntaxError,
    syntax: UnsupportedSyntax,
) {
    let evaluator = builder.evaluator;
    let project = evaluator.project();
    if project.discovery_settings.is_excluded(&project.dir, &parsed_file.source.path) {
        return;
    }
    let file_name = Str::from(parsed_file.source.path.file_name().unwrap_or_default().to_string_lossy());
    let cause = format!("is {}, which does not parse as HCL 2", describe_syntax(syntax));

    let mut has_pool_block = false;
    for recovered_block in parsed_file.get_recovered_blocks() {
        if !is_pool_block(evaluator, module_id, parsed_file, recovered_block) {
            continue;
        }
        has_pool_block = true;
        let resource = resource_info::from_block(evaluator, module_id, &recovered_block.block);
        builder.model.coverage_gaps.push(CoverageGap {
            span: resource.span,
            label: "declares node pools",
            fingerprint_key: file_name.clone(),
            message: format!(
                "the node pools of {} are not fully checked: `{file_name}` {cause}",
                resource.display_name
            ),
            help: get_help(syntax).into(),
            resource,
        });
    }
    if has_pool_block {
        return;
    }

    if has_pool_setting_with_code_error(&builder.model) {
        builder.model.coverage_gaps.push(CoverageGap {
            resource: resource_info::from_module(evaluator, module_id),
            span: error.span,
            label: "not valid HCL 2",
            message: format!("node pool settings are unknown: `{file_name}` {cause}"),
            fingerprint_key: file_name,
            help: get_help(syntax).into(),
        });
    } else {
        let diagnostic = EvalDiagnostic {
            kind: EvalDiagnosticKind::UnsupportedSyntax,
            message: format!("this file {cause}").into(),
            ..EvalDiagnostic::from_syntax_error(error, module_id)
        };
        builder.add_diagnostic(diagnostic, None);
    }
}

/// Returns `true` if a code error makes the existence, VM size, node count or taints of a node pool in `model` unknown.
fn has_pool_setting_with_code_error(model: &Model) -> bool {
    model.collect_pool_sizing_unknown_reasons().iter().any(|reason| reason.kind == UnknownKind::CodeError)
}

fn describe_syntax(syntax: UnsupportedSyntax) -> &'static str {
    match syntax {
        UnsupportedSyntax::Template(TemplateSyntax::GoOrJinja) => "a Go or Jinja template",
        UnsupportedSyntax::Template(TemplateSyntax::Erb) => "an ERB template",
        UnsupportedSyntax::Template(TemplateSyntax::Substitution) => "a template with unquoted substitution tokens",
        UnsupportedSyntax::Template(TemplateSyntax::Placeholder) => "a sample with unquoted placeholders",
        UnsupportedSyntax::Hcl1 => "Terraform 0.11 code",
    }
}

fn get_help(syntax: UnsupportedSyntax) -> &'static str {
    match syntax {
        UnsupportedSyntax::Template(_) => {
            "run poolint on the rendered file, or add this file to `exclude` in .poolint.hcl"
        }
        UnsupportedSyntax::Hcl1 => {
            "convert the file with `terraform 0.12upgrade`, or add it to `exclude` in .poolint.hcl"
        }
    }
}

/// Returns `true` if the resource type of `block`, or the names in a module call, show that it declares node pools.
pub(crate) fn is_definite_pool_block(block: &Block) -> bool {
    if block.kind != "module" {
        return is_pool_type(&block.labels[0]);
    }
    let call = MergedBlock::from_block(block);
    is_pool_module_call(&parse_literal_source(&call), &call)
}

/// Returns `true` if `recovered_block`, in `parsed_file` of the module instance `module_id`, declares node pools.
fn is_pool_block(
    evaluator: &Evaluator,
    module_id: ModuleId,
    parsed_file: &ParsedFile,
    recovered_block: &RecoveredBlock,
) -> bool {
    let block = &recovered_block.block;
    if block.kind == "module" {
        return calls_pool_module(evaluator, evaluator.get_module(module_id).module, block);
    }
    // The body of the block may not parse, so its string tokens are the only structure to match.
    let has_string_with = |text| {
        recovered_block.string_spans.iter().any(|span| parsed_file.source.get_text(span.to_range()).contains(text))
    };
    is_pool_type(&block.labels[0])
        || CONDITIONAL_POOL_TYPES
            .iter()
            .any(|&(resource_type, text)| block.labels[0] == resource_type && has_string_with(text))
}

/// Returns `true` if `module`, or a module that it calls, declares node pools. `evaluator` resolves the calls.
pub(super) fn declares_pools(evaluator: &Evaluator, module: &Module) -> bool {
    has_pool_resource(module)
        || module.iter_blocks(BlockKind::Module).any(|block| calls_pool_module(evaluator, module, block))
}

fn has_pool_resource(module: &Module) -> bool {
    module.iter_blocks(BlockKind::Resource).any(|block| is_pool_type(&block.labels[0]))
}

/// Returns `true` if the module that `call_block` of `caller` names, or one that it calls, declares node pools.
fn calls_pool_module(evaluator: &Evaluator, caller: &Module, call_block: &Block) -> bool {
    let mut pending_calls = vec![(caller, MergedBlock::from_block(call_block))];
    let mut visited_dirs = FxHashSet::default();
    while let Some((caller, call)) = pending_calls.pop() {
        let source = parse_literal_source(&call);
        let Some(resolution) = evaluator.resolver().resolve_call(caller, &source, &call) else {
            if is_pool_module_call(&source, &call) {
                return true;
            }
            continue;
        };
        let module = resolution.module;
        if !visited_dirs.insert(&module.dir) {
            continue;
        }
        if has_pool_resource(module) {
            return true;
        }
        pending_calls
            .extend(module.iter_blocks(BlockKind::Module).map(|block| (module, MergedBlock::from_block(block))));
    }
    false
}

/// Parses the `source` and `version` arguments of `call`, if they are string literals.
fn parse_literal_source(call: &MergedBlock) -> ModuleSource {
    let get_literal = |name| call.get_attribute(name)?.value().as_str().map(Str::as_str);
    ModuleSource::parse(get_literal("source").unwrap_or("(unknown)"), get_literal("version"))
}
