//! Finds the `local-exec` provisioners that create or resize node pools with a CLI command, or that apply a NodePool.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::embedded_manifests;
use super::pool_commands::find_pool_command;
use crate::eval::{BlockInstance, Evaluator};
use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::embedded::node_pool_documents::find_node_pool_documents;
use crate::providers::embedded::shell::parse_commands;
use crate::providers::partly_unknown_string::{PartlyUnknownString, to_literal_text};
use crate::providers::reader::BlockReader;
use crate::source::Span;
use crate::syntax::{Block, ExprKind, TemplatePart};
use crate::value::{Marks, Origin, Value};
use crate::workspace::Module;

const PROVISIONER_BLOCK_TYPE: &str = "provisioner";
const LOCAL_EXEC: &str = "local-exec";
const SCRIPT_EXTENSIONS: [&str; 3] = [".sh", ".bash", ".ps1"];

/// Returns `false` if no file of `module` contains the text `local-exec`. This is the prefilter of [`has_local_exec`].
pub(super) fn may_have_local_exec(module: &Module) -> bool {
    module.files.iter().any(|file| memmem::find(&file.source.bytes, LOCAL_EXEC.as_bytes()).is_some())
}

/// Returns `true` if `resource_block` has a `local-exec` provisioner, or one without a label, as in JSON syntax.
pub(super) fn has_local_exec(resource_block: &Block) -> bool {
    let Some(body) = resource_block.body() else { return false };
    body.iter_blocks(PROVISIONER_BLOCK_TYPE).any(|block| block.labels[0].is_empty() || block.labels[0] == LOCAL_EXEC)
}

/// Returns a coverage gap of `resource` for the first provisioner of `reader` that affects a node pool.
pub(super) fn find_coverage_gap(reader: &BlockReader, resource: &Arc<ResourceInfo>) -> Option<CoverageGap> {
    let evaluator = reader.evaluator;
    let instances = evaluator.expand_nested_blocks(&reader.resource.block, PROVISIONER_BLOCK_TYPE);
    for (instance, provisioner) in instances.iter().zip(reader.get_blocks(PROVISIONER_BLOCK_TYPE)) {
        let Some(local_exec) = select_creation_time_local_exec(instance, provisioner) else { continue };
        let argument_span =
            instance.find_attribute("command").map_or(instance.header_span, |command| command.name_span);
        let command = find_unexpanded_script(evaluator, instance).unwrap_or_else(|| local_exec.get_value("command"));
        for script in command.collect_branches() {
            let gap = find_inline_script_gap(evaluator, script, argument_span, resource)
                .or_else(|| find_script_file_gap(&local_exec, script, argument_span, resource));
            if gap.is_some() {
                return gap;
            }
        }
    }
    None
}

/// Returns a reader for the arguments of the provisioner block `instance`, which `provisioner` reads.
///
/// Returns `None` if it is of a type other than `local-exec`, or has `when = destroy`.
fn select_creation_time_local_exec<'e, 'w>(
    instance: &BlockInstance,
    provisioner: BlockReader<'e, 'w>,
) -> Option<BlockReader<'e, 'w>> {
    let Some(declaration) = instance.as_declared_block().filter(|block| !block.base.labels[0].is_empty()) else {
        // In JSON syntax, the label is the key of a nested object.
        let local_exec = provisioner.get_block(LOCAL_EXEC);
        let is_destroy_time = local_exec.get_non_empty_string("when").eq_ignore_case("destroy");
        return (is_destroy_time.as_known() != Some(&true)).then_some(local_exec);
    };
    if declaration.base.labels[0] != LOCAL_EXEC {
        return None;
    }
    let when_expression = declaration.get_attribute("when").map(|attribute| attribute.value());
    let when_keyword = when_expression.and_then(|expression| expression.as_name().or(expression.as_str()));
    when_keyword.is_none_or(|keyword| keyword != "destroy").then_some(provisioner)
}

/// Returns the literal text of the `command` template of `provisioner`, if it has a `for` directive over an unknown
/// collection. Evaluating such a template would give a value with no known text.
fn find_unexpanded_script(evaluator: &Evaluator, provisioner: &BlockInstance) -> Option<Value> {
    let template = provisioner.find_attribute("command")?.value();
    let ExprKind::Template(parts) = &template.kind else { return None };
    let has_unknown_loop = parts.iter().any(|part| {
        let TemplatePart::For(header, _) = part else { return false };
        evaluator.evaluate_expr(&header.collection, &provisioner.scope).is_ok_and(|collection| !collection.is_known())
    });
    if !has_unknown_loop {
        return None;
    }
    Some(Value::new(to_literal_text(template)?.as_str(), Origin::from_span(template.span)))
}

/// Returns a coverage gap of `resource` if the text of `script` has a node pool command or a NodePool manifest.
///
/// The gap points to that text, or to `fallback_span` if the text is sensitive or is not in the user's code.
fn find_inline_script_gap(
    evaluator: &Evaluator,
    script: &Value,
    fallback_span: Span,
    resource: &Arc<ResourceInfo>,
) -> Option<CoverageGap> {
    let script_string = PartlyUnknownString::from_value(script);
    let locate_range = |range| {
        let span =
            script_string.locate_substring(&script_string.text[range], &evaluator.workspace().sources).origin.span;
        if span.is_user_code() && !script.origin.has_any_mark(Marks::SENSITIVE) { span } else { fallback_span }
    };
    if let Some(command) = find_pool_command(&script_string.text) {
        return Some(build_command_gap(resource, locate_range(command.range), &command.name));
    }
    let document = find_node_pool_documents(script_string.text.as_bytes()).into_iter().next()?;
    Some(embedded_manifests::build_coverage_gap(resource, locate_range(document.kind_range)))
}

/// Returns a coverage gap of `resource` at `span` if `script` runs a script file that has a node pool command.
fn find_script_file_gap(
    local_exec: &BlockReader,
    script: &Value,
    span: Span,
    resource: &Arc<ResourceInfo>,
) -> Option<CoverageGap> {
    let commands = parse_commands(&PartlyUnknownString::from_value(script).text);
    let words = commands.iter().flatten().map(|word| &word.text);
    let mut script_paths = words.filter(|word| SCRIPT_EXTENSIONS.iter().any(|extension| word.ends_with(extension)));
    script_paths.find_map(|path| {
        let working_dir = local_exec.get_value("working_dir").as_str().cloned().unwrap_or_default();
        let file = local_exec.evaluator.read_file(&Path::new(&*working_dir).join(path))?;
        let command = find_pool_command(&file.get_text(file.get_offset_after_bom()..file.bytes.len()))?;
        Some(build_command_gap(resource, span, &command.name))
    })
}

fn build_command_gap(resource: &Arc<ResourceInfo>, span: Span, command_name: &str) -> CoverageGap {
    CoverageGap {
        resource: Arc::clone(resource),
        span,
        label: "this command is not evaluated",
        fingerprint_key: command_name.into(),
        message: format!(
            "{} runs `{command_name}` in a `local-exec` provisioner, so that node pool is not checked",
            resource.display_name
        ),
        help: "declare the node pool as a resource, or suppress this finding with `# poolint: ignore[pools-unchecked]`"
            .into(),
    }
}
