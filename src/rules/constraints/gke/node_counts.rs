//! The constraints on the node counts and the autoscaling limits of a node pool.
//!
//! The rule `pool-count` reports only the first violation of each node pool, so the constraints are declared in order
//! of priority.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::Constraint;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    NODE_COUNT_WITH_INITIAL_COUNT {
        id: "gke-node-count-with-initial-count",
        rule: PoolCount,
        // A warning, because the provider checks this only when it creates the node pool.
        severity: Warning,
        summary: "A new node pool does not set both `node_count` and `initial_node_count`.",
        sources: [sources::PROVIDER_POOL_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_single_node_count,
    }
    IMPORTED_NODE_COUNT_WITH_INITIAL_COUNT {
        id: "gke-imported-node-count-with-initial-count",
        rule: PoolCount,
        severity: Note,
        summary: "An imported node pool with both `node_count` and `initial_node_count` cannot be created again from the same code.",
        sources: [sources::PROVIDER_POOL_SOURCE_URL],
        verified_on: "2027-01-08",
    }
    MIXED_AUTOSCALING_LIMITS {
        id: "gke-mixed-autoscaling-limits",
        rule: PoolCount,
        severity: Error,
        summary: "`autoscaling` does not combine `min_node_count` or `max_node_count` with `total_min_node_count` or `total_max_node_count`.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
        check: check_limits_not_mixed,
    }
    TOTAL_MIN_WITHOUT_MAX {
        id: "gke-total-min-without-max",
        rule: PoolCount,
        severity: Error,
        summary: "`autoscaling` with a `total_min_node_count` above 0 has a `total_max_node_count`.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
        check: check_total_min_has_max,
    }
    AUTOSCALING_MAX_ZERO {
        id: "gke-autoscaling-max-zero",
        rule: PoolCount,
        // Only a note, because users set the maximum to 0 on purpose to scale an existing node pool to zero.
        severity: Note,
        summary: "A new node pool with `autoscaling` has a `max_node_count` or a `total_max_node_count` above 0.",
        sources: ["https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/pull/1554"],
        verified_on: "2027-01-08",
        check: check_max_above_zero,
    }
    POOL_STARTS_BELOW_MIN {
        id: "gke-pool-starts-below-min",
        rule: PoolCount,
        severity: Note,
        summary: "A node pool with an `autoscaling` minimum sets `initial_node_count`, or it starts with no nodes.",
        sources: ["https://github.com/hashicorp/terraform-provider-google/pull/3485"],
        verified_on: "2027-01-08",
        check: check_pool_starts_with_nodes,
    }
}

/// Checks `NODE_COUNT_WITH_INITIAL_COUNT`, or `IMPORTED_NODE_COUNT_WITH_INITIAL_COUNT` in an imported cluster.
fn check_single_node_count(input: &PoolCheckInput, violations: &mut Violations) {
    let PoolCheckInput { settings, cluster, .. } = input;
    let (constraint, is_applicable) = if cluster.is_definitely_imported() {
        (&IMPORTED_NODE_COUNT_WITH_INITIAL_COUNT, Symbolic::known_without_origin(true))
    } else {
        (&NODE_COUNT_WITH_INITIAL_COUNT, cluster.is_imported.logical_not())
    };
    violations.add_if(
        constraint,
        &[
            (&settings.initial_node_count.is_set(), "the initial node count"),
            (&settings.node_count.is_set(), "the fixed node count"),
            // With an empty label, a condition is only listed as a related location.
            (&is_applicable, ""),
        ],
        format_args!(
            "sets both {} and {}, which the provider rejects at creation",
            format_argument("node_count", &settings.node_count),
            format_argument("initial_node_count", &settings.initial_node_count)
        ),
        "remove `node_count` if the node pool autoscales, and otherwise remove `initial_node_count`",
    );
}

fn check_limits_not_mixed(input: &PoolCheckInput, violations: &mut Violations) {
    let limits = &input.settings.autoscaling;
    let has_per_zone_limit = Symbolic::logical_any([limits.max_node_count.is_set(), limits.min_node_count.is_set()]);
    let has_total_limit =
        Symbolic::logical_any([limits.total_max_node_count.is_set(), limits.total_min_node_count.is_set()]);
    violations.add_if(
        &MIXED_AUTOSCALING_LIMITS,
        &[
            (&has_per_zone_limit, "a per-zone limit"),
            (&has_total_limit, "a total limit"),
            // Always true: these two conditions only add the minimums to the finding as related locations.
            (&limits.min_node_count.to_true_with_origin(), ""),
            (&limits.total_min_node_count.to_true_with_origin(), ""),
        ],
        "combines the per-zone `min_node_count` or `max_node_count` with `total_min_node_count` or \
         `total_max_node_count`, which GKE rejects",
        "set either `min_node_count` and `max_node_count`, or `total_min_node_count` and `total_max_node_count`",
    );
}

fn check_total_min_has_max(input: &PoolCheckInput, violations: &mut Violations) {
    let has_total_min = input.settings.autoscaling.total_min_node_count.is_set();
    add_missing_max_violation(input, &TOTAL_MIN_WITHOUT_MAX, &has_total_min, violations);
}

fn check_max_above_zero(input: &PoolCheckInput, violations: &mut Violations) {
    let limits = &input.settings.autoscaling;
    let has_min = limits.total_min_node_count.is_set().logical_or(&limits.min_node_count.is_set());
    add_missing_max_violation(input, &AUTOSCALING_MAX_ZERO, &has_min.logical_not(), violations);
}

/// Adds a violation of `constraint` if `is_applicable` is true and the node pool autoscales without a maximum.
fn add_missing_max_violation(
    input: &PoolCheckInput,
    constraint: &'static Constraint,
    is_applicable: &Symbolic<bool>,
    violations: &mut Violations,
) {
    let limits = &input.settings.autoscaling;
    violations.add_if(
        constraint,
        &[
            (&limits.max_node_count.is_set().logical_not(), "no per-zone maximum"),
            (&limits.total_max_node_count.is_set().logical_not(), "no total maximum"),
            (&input.pool.scaling.is_autoscaling, "autoscaling is enabled here"),
            (is_applicable, ""),
        ],
        "autoscales to at most 0 nodes, because `max_node_count` and `total_max_node_count` are 0 or unset",
        "set `max_node_count` or `total_max_node_count` to at least 1",
    );
}

fn check_pool_starts_with_nodes(input: &PoolCheckInput, violations: &mut Violations) {
    let scaling = &input.pool.scaling;
    let has_total_limits = input.settings.autoscaling.total_max_node_count.as_known() != Some(&None);
    let min_argument = if has_total_limits { "total_min_node_count" } else { "min_node_count" };
    violations.add_if(
        &POOL_STARTS_BELOW_MIN,
        &[
            (&scaling.min_count.is_some_and(|count| *count > 0), "the autoscaling minimum"),
            (&scaling.desired_count.is_some_and(|count| *count == 0), ""),
        ],
        format_args!(
            "starts with 0 nodes despite {}, because the cluster autoscaler does not scale up to the minimum",
            format_argument(min_argument, &scaling.min_count)
        ),
        "set `initial_node_count` to at least 1",
    );
}
