//! The azurerm constraints on `min_count` and `max_count`. The provider cannot tell an unset argument from 0.

use super::arguments::{ConflictingArgument, add_argument_conflict, format_argument};
use super::check_inputs::NodePoolCheckInput;
use crate::descriptors::Constraint;
use crate::descriptors::constraints::aks::{DEFAULT_NODE_POOL_URL, NODE_POOL_RESOURCE_URL};
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    BOUNDS_WITHOUT_AUTOSCALING {
        id: "aks-bounds-without-autoscaling",
        rule: PoolCount,
        severity: Error,
        summary: "`min_count` and `max_count` require `auto_scaling_enabled = true`.",
        sources: [NODE_POOL_RESOURCE_URL, DEFAULT_NODE_POOL_URL],
        verified_on: "2027-01-08",
        check: check_bounds_without_autoscaling,
    }
    AUTOSCALING_WITHOUT_MAX_COUNT {
        id: "aks-autoscaling-without-max-count",
        rule: PoolCount,
        severity: Error,
        summary: "An autoscaled node pool that is a System pool or has a positive `min_count` sets a positive `max_count`.",
        sources: [NODE_POOL_RESOURCE_URL, DEFAULT_NODE_POOL_URL],
        verified_on: "2027-01-08",
        check: check_max_count,
    }
    AUTOSCALING_ZERO_TO_ZERO {
        id: "aks-autoscaling-zero-to-zero",
        rule: PoolCount,
        severity: Warning,
        summary: "An autoscaled User node pool sets a positive `max_count`: azurerm accepts 0 on creation, and rejects it on every update.",
        sources: [NODE_POOL_RESOURCE_URL],
        verified_on: "2027-01-08",
    }
    AUTOSCALING_WITHOUT_MIN_COUNT {
        id: "aks-autoscaling-without-min-count",
        rule: PoolCount,
        severity: Error,
        summary: "An autoscaled `default_node_pool` sets `min_count`.",
        sources: [DEFAULT_NODE_POOL_URL],
        verified_on: "2027-01-08",
        check: check_min_count,
    }
}

fn check_bounds_without_autoscaling(input: &NodePoolCheckInput, violations: &mut Violations) {
    if !input.uses_azurerm() {
        return;
    }
    let scaling = &input.pool.scaling;
    let auto_scaling_name = input.node_pool.argument_names.auto_scaling_enabled;
    add_argument_conflict(
        violations,
        &BOUNDS_WITHOUT_AUTOSCALING,
        &[
            ConflictingArgument {
                name: "min_count",
                is_set: &is_positive(&scaling.min_count),
                text: &format_argument("min_count", &scaling.min_count),
            },
            ConflictingArgument {
                name: "max_count",
                is_set: &is_positive(&scaling.max_count),
                text: &format_argument("max_count", &scaling.max_count),
            },
        ],
        &[(&scaling.is_autoscaling.logical_not(), "autoscaling is disabled")],
        |bounds| format!("sets {bounds}, which azurerm rejects without `{auto_scaling_name} = true`"),
        format_args!("set `{auto_scaling_name} = true`, or set `min_count` and `max_count` to `null`"),
    );
}

/// Reports [`AUTOSCALING_WITHOUT_MAX_COUNT`] or [`AUTOSCALING_ZERO_TO_ZERO`].
fn check_max_count(input: &NodePoolCheckInput, violations: &mut Violations) {
    let pool = input.pool;
    // azurerm creates a User node pool whose `min_count` and `max_count` are both 0, and only rejects its updates.
    let is_rejected_on_creation =
        is_positive(&pool.scaling.min_count).as_known() == Some(&true) || pool.is_system.as_known() == Some(&true);
    let constraint = if is_rejected_on_creation { &AUTOSCALING_WITHOUT_MAX_COUNT } else { &AUTOSCALING_ZERO_TO_ZERO };
    check_required_bound(input, violations, constraint, "max_count", &pool.scaling.max_count);
}

fn check_min_count(input: &NodePoolCheckInput, violations: &mut Violations) {
    if input.node_pool.is_default {
        let min_count = &input.pool.scaling.min_count;
        check_required_bound(input, violations, &AUTOSCALING_WITHOUT_MIN_COUNT, "min_count", min_count);
    }
}

/// Adds a violation of `constraint` if the node pool autoscales and `bound`, its argument `name`, is not positive.
fn check_required_bound(
    input: &NodePoolCheckInput,
    violations: &mut Violations,
    constraint: &'static Constraint,
    name: &str,
    bound: &Symbolic<Option<i64>>,
) {
    if !input.uses_azurerm() {
        return;
    }
    let auto_scaling_name = input.node_pool.argument_names.auto_scaling_enabled;
    violations.add_if(
        constraint,
        &[
            (&is_positive(bound).logical_not(), "not a positive node count"),
            (&input.pool.scaling.is_autoscaling, "autoscaling is enabled"),
        ],
        format_args!("sets `{auto_scaling_name} = true` without a positive `{name}`"),
        format_args!("set `{name}` to at least 1"),
    );
}

fn is_positive(bound: &Symbolic<Option<i64>>) -> Symbolic<bool> {
    bound.is_some_and(|count| *count > 0)
}
