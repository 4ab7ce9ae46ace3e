//! The hover text for a VM size: its hardware, its retirement date, and whether the policy allows it.

use jiff::civil::Date;

use super::markdown::{format_code_span, format_section};
use crate::analysis::{AnalysisSession, EvaluatedModel};
use crate::config::PolicyScope;
use crate::lsp::cursor::find_branches_at;
use crate::model::{Arch, DecisionResult, Pool, Undecided, VmSize};
use crate::report::format_count;
use crate::source::Span;

/// Returns the span and the Markdown text of each VM size in `evaluated_model` that is defined or referenced at
/// `cursor`.
pub(super) fn build_sections(
    session: &AnalysisSession,
    evaluated_model: &EvaluatedModel,
    cursor: Span,
) -> Vec<(Span, String)> {
    let Some((policy_evaluator, config)) = session.build_policy_evaluator(evaluated_model) else { return Vec::new() };
    let mut sections = Vec::new();
    for pool in &evaluated_model.model.pools {
        for (span, name) in pool.vm_sizes.iter().flat_map(|size| find_branches_at(&size.name, cursor)) {
            let Some(known_name) = name.as_known() else { continue };
            let size = config.resolve_vm_size(name.clone(), pool.cloud);
            let mut items = Vec::new();
            if let Some(spec) = size.spec.as_known() {
                items.push(format_vm_size_spec(spec));
                items.extend(format_retirement(spec, session.options().today));
            } else {
                items.push("not in the catalog".into());
            }
            if !policy_evaluator.policy.vm_size_policies.is_empty() && can_show_vm_size_policy_result(pool) {
                items.push(format_policy_result(policy_evaluator.find_rejecting_scope(pool, &size)));
            }
            sections.push((span, format_section(&format_code_span(known_name), items)));
        }
    }
    sections
}

/// Returns `true` if the editor may show whether the policy allows a VM size for `pool`.
///
/// The policy does not apply to a temporary pool, which is deleted right after its cluster is created. For a pool with
/// a sensitive node count, the result of the policy's `max_total_vcpus` would partly reveal that count.
pub(in crate::lsp) fn can_show_vm_size_policy_result(pool: &Pool) -> bool {
    !pool.is_temporary && !pool.scaling.is_sensitive()
}

/// Returns the vCPU count, architecture, memory and GPUs of `size` as plain text.
pub(in crate::lsp) fn format_vm_size_spec(size: &VmSize) -> String {
    let arch = if size.arch == Arch::Arm { "Arm" } else { "x86-64" };
    let mut text = format!("{} ({arch}), {} GiB", format_count(size.vcpu_count as usize, "vCPU"), size.memory_gib);
    if size.has_gpu() {
        match size.gpu_count {
            Some(count) if count > 0 => text += &format!(", {}", format_count(count as usize, "GPU")),
            _ => text += ", GPU",
        }
        if let Some(gpu_model) = size.gpu_model {
            text += &format!(" ({gpu_model})");
        }
    }
    text
}

fn format_retirement(size: &VmSize, today: Date) -> Option<String> {
    let date = size.retired_on?;
    let replacement =
        size.replacement.map(|name| format!("; replace it with {}", format_code_span(name))).unwrap_or_default();
    Some(format!("{} on {date}{replacement}", if date <= today { "retired" } else { "retires" }))
}

fn format_policy_result(rejecting_scope: DecisionResult<Option<&PolicyScope>>) -> String {
    match rejecting_scope {
        Ok(None) => "allowed by the policy".into(),
        Ok(Some(scope)) => format!("rejected by the policy block {}", format_code_span(&scope.display_name)),
        Err(Undecided::Unknown(reason)) => {
            format!("the policy is undecided: {}", format_code_span(&reason.to_string()))
        }
        Err(Undecided::NotApplicable) => "the policy is undecided".into(),
    }
}
