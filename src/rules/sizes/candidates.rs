//! Applies a policy check of one VM size to every instance type that a Karpenter NodePool's requirements allow.

use crate::model::NodeSize;
use crate::rules::prelude::*;
use crate::value::{UnknownKind, UnknownReason};

/// Runs `check` on each candidate, which is an instance type that the Karpenter requirements of `pool` allow. If `pool`
/// has no candidates, runs `check` on `vm_size`.
///
/// The check passes if every candidate passes. It fails if every candidate fails, or if one fails and the requirements
/// list its instance family explicitly. Otherwise it is undecided.
pub(super) fn check_vm_size_candidates(
    pool: &Pool,
    vm_size: &NodeSize,
    mut check: impl FnMut(&NodeSize) -> DecisionResult<Option<FindingBuilder>>,
) -> DecisionResult<Option<FindingBuilder>> {
    let Some(candidates) = pool.karpenter.as_ref().and_then(|karpenter| karpenter.vm_size_candidates.as_ref()) else {
        return check(vm_size);
    };
    let mut first_failure = None;
    let mut has_passing_size = false;
    let mut undecided_reason = None;
    for spec in &candidates.vm_sizes {
        let spec = Symbolic::new(*spec, candidates.origin.clone());
        let candidate = NodeSize { name: spec.map(|spec| spec.name.into()), spec };
        match check(&candidate) {
            Ok(Some(finding)) if candidates.has_explicit_families => return Ok(Some(finding)),
            Ok(Some(finding)) => first_failure = first_failure.or(Some((finding, candidate.name))),
            Ok(None) => has_passing_size = true,
            Err(reason) => undecided_reason = Some(reason),
        }
        if has_passing_size && let Some((_, failing_name)) = &first_failure {
            return Err(build_unmodeled_reason(&format!(
                "its `requirements` allow some instance types that violate the policy, such as `{}`",
                failing_name.to_display_text()
            )));
        }
    }
    if !candidates.are_all_families_in_catalog {
        return Err(build_unmodeled_reason("its `requirements` list an instance family that is not in the catalog"));
    }
    match undecided_reason {
        Some(reason) => Err(reason),
        None => Ok(first_failure.map(|(finding, _)| finding)),
    }
}

fn build_unmodeled_reason(description: &str) -> Undecided {
    Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, description))
}
