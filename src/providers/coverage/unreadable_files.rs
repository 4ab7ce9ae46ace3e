//! Reports the files that a call such as `file()` or `templatefile()` cannot read, if they define node pools or their
//! settings.
//!
//! Other unreadable files, such as scripts and SSH keys, only evaluate to unknown values.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::eval::{Evaluator, FileError, UnreadableFile};
use crate::model::{CodeError, CoverageGap, Pool, ResourceInfo, collect_unknown_reasons};
use crate::providers::builder::ModelBuilder;
use crate::source::Str;
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, UnknownKind, UnknownReason, Value, ValueKind};

/// The arguments that set labels, taints and the maximum pod count.
///
/// An unreadable user data script must not be reported, but it makes `Pool::labels`, `Pool::taints` and
/// `Pool::max_pods` unknown. [`list_pool_unknown_reasons`] therefore inspects these arguments instead of those fields.
const NODE_SETTING_ARGUMENTS: [&str; 7] =
    ["labels", "node_labels", "taint", "taints", "node_taints", "max_pods", "max_pods_per_node"];

/// Returns the files that `evaluator` could not read, keyed by the `name` of the `UnknownReason` of their contents.
///
/// If several calls read one file, an unconditional call takes precedence.
pub(in crate::providers) fn index_unreadable_files(evaluator: &Evaluator) -> FxHashMap<Str, UnreadableFile> {
    let mut files = evaluator.list_unreadable_files();
    files.sort_by_key(|(_, file)| file.is_always_read);
    files.into_iter().collect()
}

/// Reports each unreadable file that a node pool in the model of `builder` depends on, for the first such node pool.
pub(in crate::providers) fn report_files_used_by_pools(builder: &mut ModelBuilder) {
    let mut unreported_files = index_unreadable_files(builder.evaluator);
    if unreported_files.is_empty() {
        return;
    }
    let mut dependencies = Vec::new();
    for pool in &builder.model.pools {
        for reason in list_pool_unknown_reasons(pool) {
            if reason.kind == UnknownKind::File
                && let Some(file) = unreported_files.remove(&reason.name)
            {
                dependencies.push((file, Arc::clone(&pool.resource)));
            }
        }
    }
    for (file, resource) in dependencies {
        report_unreadable_file(builder, &file, resource);
    }
}

/// Reports `file` as an error of `resource` if `terraform plan` always fails on it, and otherwise as a coverage gap.
pub(in crate::providers) fn report_unreadable_file(
    builder: &mut ModelBuilder,
    file: &UnreadableFile,
    resource: Arc<ResourceInfo>,
) {
    let path = &file.display_path;
    // A reusable module may read `file` from `path.root`, which is the directory of the root module that calls it.
    let is_in_caller_directory = builder.evaluator.is_in_caller_directory(file);
    let description = match file.error {
        _ if is_in_caller_directory => "is in the directory of a calling module",
        FileError::Missing => "does not exist",
        FileError::NotUtf8 => "is not valid UTF-8",
        FileError::Unavailable => "cannot be read from the repository",
    };
    let always_fails_plan = file.is_always_read
        && !is_in_caller_directory
        && file.call_span.is_user_code()
        && builder.evaluator.is_unreadable_in_every_checkout(&file.path, file.error);
    if always_fails_plan {
        let diagnostic = EvalDiagnostic {
            kind: EvalDiagnosticKind::InvalidExpression,
            span: file.call_span,
            message: format!("the file `{path}` {description}").into(),
            operands: vec![file.path_origin.clone()],
            module: file.module,
        };
        builder.model.code_errors.push(CodeError { diagnostic, resource });
        return;
    }
    let help = if is_in_caller_directory {
        "run poolint on a root module that calls this module, or pass the contents of the file in a variable"
    } else {
        "correct the path, or generate or decrypt the file inside the repository before poolint runs"
    };
    builder.model.coverage_gaps.push(CoverageGap {
        message: format!("{} depends on `{path}`, which {description}", resource.display_name),
        resource,
        span: file.call_span,
        label: "this value is unknown",
        fingerprint_key: path.clone(),
        help: help.into(),
    });
}

/// Returns the reasons of the unknowns that determine whether `pool` exists, and its name, location, version, VM sizes,
/// node counts, labels and taints.
fn list_pool_unknown_reasons(pool: &Pool) -> Vec<UnknownReason> {
    let mut field_reasons = Vec::new();
    collect_unknown_reasons(&pool.resource.exists, &mut field_reasons);
    collect_unknown_reasons(&pool.name, &mut field_reasons);
    collect_unknown_reasons(&pool.zones, &mut field_reasons);
    collect_unknown_reasons(&pool.version.text, &mut field_reasons);
    collect_unknown_reasons(&pool.is_spot, &mut field_reasons);
    for size in &pool.vm_sizes {
        collect_unknown_reasons(&size.name, &mut field_reasons);
    }
    for subnet in &pool.subnets {
        collect_unknown_reasons(subnet, &mut field_reasons);
    }
    for count in [&pool.scaling.min_count, &pool.scaling.max_count, &pool.scaling.desired_count] {
        collect_unknown_reasons(count, &mut field_reasons);
    }
    let mut reasons: Vec<UnknownReason> = field_reasons.into_iter().cloned().collect();
    for argument in &pool.arguments {
        if argument.path.split('.').any(|name| NODE_SETTING_ARGUMENTS.contains(&name)) {
            collect_value_unknown_reasons(&argument.value, &mut reasons);
        }
    }
    reasons
}

/// Appends to `reasons` the first unknown reason of `value`, and that of each branch if `value` is conditional.
fn collect_value_unknown_reasons(value: &Value, reasons: &mut Vec<UnknownReason>) {
    reasons.extend(value.find_unknown_reason());
    if let ValueKind::Conditional(_) = value.kind {
        reasons.extend(value.collect_branches().into_iter().filter_map(Value::find_unknown_reason));
    }
}
