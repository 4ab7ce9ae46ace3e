//! Evaluates `vm_sizes` blocks for one VM size. The rules and the language server's hover and completion share it.

use super::{GlobPattern, PolicyEvaluator, PolicyScope, PoolContext, VmSizeLimit, VmSizeMetric, VmSizePolicy};
use crate::model::{DecisionResult, NodeSize, Pool, Symbolic, find_definite_match};
use crate::source::{Span, Str};

/// The reason why a `vm_sizes` block rejects the name of a VM size.
pub enum VmSizeNameRejection {
    /// The name matches the `deny` pattern at this span.
    Denied(Span),
    /// The name matches no pattern of the `allow` list at this span.
    NotAllowed(Span),
}

impl VmSizePolicy {
    /// Returns the reason why `allow` or `deny` rejects the VM size `name`, or `None` if neither does.
    pub fn check_vm_size_name(&self, name: &Symbolic<Str>) -> DecisionResult<Option<VmSizeNameRejection>> {
        let allow_match = self.allow.as_ref().map(|allow| (allow, GlobPattern::find_first_match(&allow.value, name)));
        match (GlobPattern::find_first_match(&self.deny, name), allow_match) {
            (Ok(Some(pattern)), _) => Ok(Some(VmSizeNameRejection::Denied(pattern.span))),
            (_, Some((allow, Ok(None)))) => Ok(Some(VmSizeNameRejection::NotAllowed(allow.span))),
            (Err(reason), _) | (_, Some((_, Err(reason)))) => Err(reason),
            (Ok(None), _) => Ok(None),
        }
    }

    /// Returns whether any setting of this block rejects `size` for `pool`, regardless of `when`.
    fn rejects_size(&self, pool: &Pool, size: &NodeSize) -> DecisionResult<bool> {
        let check_limit =
            |limit: &VmSizeLimit| Ok(limit.is_violated_by(*limit.get_actual_value(pool, size).require_constant()?));
        let mut violations: Vec<_> = self.limits.iter().map(check_limit).collect();
        if let Some(max_total_vcpus) = self.max_total_vcpus {
            violations.push(compute_max_total_vcpus(pool, size).map(|total| total > max_total_vcpus.value));
        }
        violations.push(self.check_vm_size_name(&size.name).map(|rejection| rejection.is_some()));
        // The result is `true` if any of `violations` is `Ok(true)`, and otherwise undecided if any of them is `Err`.
        Ok(find_definite_match(&violations, Clone::clone)?.is_some())
    }
}

/// Returns the total vCPU count of `pool` at its maximum node count, with nodes of `size`.
fn compute_max_total_vcpus(pool: &Pool, size: &NodeSize) -> DecisionResult<f64> {
    let vcpu_count = size.spec.require_constant()?.vcpu_count;
    let max_node_count = *pool.scaling.max_node_count.require_constant()?;
    Ok(f64::from(vcpu_count) * max_node_count as f64)
}

impl VmSizeLimit {
    /// Returns the value of the limit's metric for one node of `size` in `pool`.
    pub fn get_actual_value(&self, pool: &Pool, size: &NodeSize) -> Symbolic<f64> {
        match self.metric {
            VmSizeMetric::Vcpus => size.spec.map(|spec| spec.vcpu_count.into()),
            VmSizeMetric::MemoryGib => size.spec.map(|spec| spec.memory_gib),
            VmSizeMetric::Gpus => pool.count_gpus(size).map(|count| (*count).into()),
        }
    }

    /// Returns `true` if `actual_value` is outside the limit.
    pub fn is_violated_by(&self, actual_value: f64) -> bool {
        if self.is_maximum { actual_value > self.bound.value } else { actual_value < self.bound.value }
    }
}

impl<'a> PolicyEvaluator<'a> {
    /// Returns the scope of a `vm_sizes` block that would reject `size` for `pool`, or `None` if definitely no block
    /// would.
    pub fn find_rejecting_scope(&self, pool: &'a Pool, size: &NodeSize) -> DecisionResult<Option<&'a PolicyScope>> {
        let evaluate_when = |scope: &PolicyScope| match scope.when.as_ref().filter(|when| when.depends_on_vm_size()) {
            Some(when) => {
                self.evaluate_condition(when, &PoolContext { vm_size: Some(size), ..self.build_pool_context(pool) })
            }
            None => self.applies_to_pool(scope, pool),
        };
        let rejecting_block =
            find_definite_match(&self.policy.vm_size_policies, |block| match block.rejects_size(pool, size) {
                Ok(false) => Ok(false),
                is_rejected => Ok(*evaluate_when(&block.scope).require_constant()? && is_rejected?),
            });
        Ok(rejecting_block?.map(|block| &block.scope))
    }
}
