//! Collects the unknown values that the settings of a model's node pools depend on.

use super::{Model, Pool, Symbolic, SymbolicState};
use crate::value::UnknownReason;

impl Model {
    /// Returns the unknown values that determine which node pools exist, and their VM sizes, node counts and taints.
    pub fn collect_pool_sizing_unknown_reasons(&self) -> Vec<&UnknownReason> {
        let mut reasons = Vec::new();
        self.pools.iter().for_each(|pool| collect_sizing_unknown_reasons(pool, &mut reasons));
        reasons
    }

    /// Like [`Self::collect_pool_sizing_unknown_reasons`], plus names, labels, zones and versions, which other
    /// resources often share.
    pub fn collect_all_pool_unknown_reasons(&self) -> Vec<&UnknownReason> {
        let mut reasons = self.collect_pool_sizing_unknown_reasons();
        for pool in &self.pools {
            collect_unknown_reasons(&pool.name, &mut reasons);
            collect_unknown_reasons(&pool.zones, &mut reasons);
            collect_unknown_reasons(&pool.version.text, &mut reasons);
            for label in &pool.labels {
                collect_unknown_reasons(&label.is_present, &mut reasons);
                collect_unknown_reasons(&label.key, &mut reasons);
                collect_unknown_reasons(&label.value, &mut reasons);
            }
        }
        reasons
    }
}

fn collect_sizing_unknown_reasons<'m>(pool: &'m Pool, reasons: &mut Vec<&'m UnknownReason>) {
    let scaling = &pool.scaling;
    for flag in [&pool.resource.exists, &pool.is_spot, &scaling.is_autoscaling] {
        collect_unknown_reasons(flag, reasons);
    }
    for count in [&scaling.min_count, &scaling.max_count, &scaling.desired_count, &pool.max_pods] {
        collect_unknown_reasons(count, reasons);
    }
    for size in &pool.vm_sizes {
        collect_unknown_reasons(&size.name, reasons);
    }
    for taint in &pool.taints {
        collect_unknown_reasons(&taint.is_present, reasons);
        for text in [&taint.key, &taint.value, &taint.effect_text] {
            collect_unknown_reasons(text, reasons);
        }
    }
}

/// Appends the reason of every unknown value and unknown condition in `symbolic` to `reasons`.
pub(crate) fn collect_unknown_reasons<'m, T>(symbolic: &'m Symbolic<T>, reasons: &mut Vec<&'m UnknownReason>) {
    match &symbolic.state {
        SymbolicState::Known(_) => {}
        SymbolicState::Unknown(unknown) => reasons.push(&unknown.reason),
        SymbolicState::Conditional(condition, branches) => {
            reasons.push(&condition.reason);
            branches.iter().for_each(|branch| collect_unknown_reasons(branch, reasons));
        }
    }
}
