//! `vm-size-denied`: the policy's `deny` list matches a VM size, or its `allow` list does not.

use super::candidates::check_vm_size_candidates;
use super::{format_change_vm_size_help, format_vm_size_dedup_key, format_vm_size_message_prefix};
use crate::config::{VmSizeNameRejection, VmSizePolicy};
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::VmSizeDenied, check_denied_sizes);

fn check_denied_sizes(cx: &mut RuleContext) {
    for size_policy in &cx.policy.vm_size_policies {
        if size_policy.allow.is_none() && size_policy.deny.is_empty() {
            continue;
        }
        for pool in cx.model.iter_pools_after_apply() {
            for (index, size) in pool.get_vm_sizes_or_unknown().iter().enumerate() {
                cx.run_policy_check(pool, &size_policy.scope, &format_vm_size_dedup_key(index), |path_condition| {
                    check_vm_size_candidates(pool, size, |candidate| {
                        check_size_allowed(pool, path_condition.select_branch(&candidate.name), size_policy)
                    })
                });
            }
        }
    }
}

fn check_size_allowed(
    pool: &Pool,
    size_name: &Symbolic<Str>,
    size_policy: &VmSizePolicy,
) -> DecisionResult<Option<FindingBuilder>> {
    let (policy_span, problem, policy_label) = match size_policy.check_vm_size_name(size_name)? {
        Some(VmSizeNameRejection::Denied(span)) => (span, "matches the `deny` list", "denied here"),
        Some(VmSizeNameRejection::NotAllowed(span)) => (span, "is not in the `allow` list", "the allowed values"),
        None => return Ok(None),
    };
    let display_text = size_name.to_display_text();
    let message = format!(
        "{}, which {problem} of {}",
        format_vm_size_message_prefix(pool, &display_text),
        size_policy.scope.display_name
    );
    let finding = FindingBuilder::new(message)
        .add_primary_label(&size_name.origin, "not allowed")
        .add_policy_label(policy_span, policy_label)
        .with_fingerprint_key(display_text)
        .with_help(format!("{} that the policy allows", format_change_vm_size_help(pool)));
    Ok(Some(finding))
}
