//! The constraints on how a Standard cluster creates or removes its default node pool.

use super::check_inputs::GkeClusterCheckInput;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: GkeClusterCheckInput<'_>;
    DEFAULT_POOL_EMPTY {
        id: "gke-default-pool-empty",
        rule: PoolCount,
        // A warning, because only creating the cluster fails. An existing cluster keeps working.
        severity: Warning,
        summary: "A new Standard cluster without a `node_pool` has an `initial_node_count` of at least 1, unless provider 8.9 and GKE 1.36.4 or later create it without a default node pool.",
        sources: [
            sources::CLUSTER_DOCS_URL,
            sources::PROVIDER_CHANGELOG_URL,
            "https://github.com/hashicorp/terraform-provider-google/issues/2104",
        ],
        verified_on: "2027-01-08",
        check: check_initial_node_count,
    }
    IMPORTED_DEFAULT_POOL_EMPTY {
        id: "gke-imported-default-pool-empty",
        rule: PoolCount,
        severity: Note,
        summary: "An imported cluster without an `initial_node_count` cannot be created again from the same code before provider 8.9 and GKE 1.36.4.",
        sources: [sources::CLUSTER_DOCS_URL, "https://github.com/hashicorp/terraform-provider-google/issues/2104"],
        verified_on: "2027-01-08",
    }
    INLINE_POOL_WITH_DEFAULT_POOL {
        id: "gke-inline-pool-with-default-pool",
        rule: PoolSettingsConflict,
        // A warning, because only creating the cluster fails. `terraform import` of a working cluster produces
        // `node_pool` blocks together with a top-level `initial_node_count` or `node_config`.
        severity: Warning,
        summary: "A new cluster with a `node_pool` block has no `initial_node_count` or `node_config` of its own.",
        sources: [sources::CONTAINER_API_URL, "https://github.com/hashicorp/terraform/pull/13402"],
        verified_on: "2027-01-08",
        check: check_inline_pools_exclude_default_pool,
    }
    REMOVED_DEFAULT_POOL_MISSING {
        id: "gke-removed-default-pool-missing",
        rule: PoolSettingsConflict,
        // A warning, because only creating the cluster fails. An existing cluster keeps working.
        severity: Warning,
        summary: "Before provider 8.9, a new cluster with `remove_default_node_pool` and `node_pool` blocks names one of them `default-pool`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL, sources::PROVIDER_CHANGELOG_URL],
        verified_on: "2027-01-08",
        check: check_removed_pool_exists,
    }
}

const INLINE_POOL_LABEL: &str = "an inline node pool";

fn has_initial_nodes(input: &GkeClusterCheckInput) -> Symbolic<bool> {
    input.settings.initial_node_count.is_some_and(|count| *count > 0)
}

/// Checks `DEFAULT_POOL_EMPTY`, or `IMPORTED_DEFAULT_POOL_EMPTY` for an imported cluster.
fn check_initial_node_count(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let cluster = input.cluster;
    // A cluster counts as imported if its arguments are those that `terraform import` produces.
    let (constraint, is_applicable, message, help) = if cluster.is_definitely_imported() {
        (
            &IMPORTED_DEFAULT_POOL_EMPTY,
            Symbolic::known_without_origin(true),
            "has no `initial_node_count` above 0, which is typical after `terraform import`, \
             so this configuration cannot create it again",
            "to create the cluster, set `initial_node_count = 1` and `remove_default_node_pool = true`; \
             if it exists, change nothing, because a new `initial_node_count` replaces the cluster",
        )
    } else {
        (
            &DEFAULT_POOL_EMPTY,
            cluster.is_imported.logical_not(),
            "has neither an `initial_node_count` above 0 nor a `node_pool` block, so GKE cannot create it",
            "set `initial_node_count = 1`, even with `remove_default_node_pool = true`; \
             changing it replaces an existing cluster",
        )
    };
    violations.add_if(
        constraint,
        &[
            (&has_initial_nodes(input).logical_not(), "the default node pool has no nodes"),
            // With an empty label, a condition is only listed as a related location.
            (&cluster.has_inline_pools.logical_not(), ""),
            (&input.is_standard, ""),
            (&is_applicable, ""),
            (&cluster.omits_default_pool.logical_not(), ""),
        ],
        message,
        help,
    );
}

fn check_inline_pools_exclude_default_pool(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let has_node_config = &input.settings.has_node_config;
    let configures_default_pool = Symbolic::logical_any([has_initial_nodes(input), has_node_config.clone()]);
    violations.add_if(
        &INLINE_POOL_WITH_DEFAULT_POOL,
        &[
            (&configures_default_pool, "this configures the default node pool"),
            (&input.cluster.has_inline_pools, INLINE_POOL_LABEL),
            // Always true: this condition only adds `node_config` to the finding as a related location.
            (&has_node_config.to_true_with_origin(), ""),
            (&input.is_standard, ""),
        ],
        "combines `node_pool` blocks with a top-level `initial_node_count` or `node_config`, \
         which GKE rejects at creation",
        "move `initial_node_count` and `node_config` into a `node_pool` block",
    );
}

fn check_removed_pool_exists(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let cluster = input.cluster;
    violations.add_if(
        &REMOVED_DEFAULT_POOL_MISSING,
        &[
            (&cluster.removes_default_pool, "this removes `default-pool`"),
            (&cluster.has_inline_pools, INLINE_POOL_LABEL),
            (&input.settings.has_inline_default_pool.logical_not(), ""),
            (&Symbolic::known_without_origin(cluster.provider_versions.is_before(8, 9)), ""),
            (&input.is_standard, ""),
        ],
        "sets `remove_default_node_pool = true`, but none of its `node_pool` blocks is named `default-pool`",
        "remove `remove_default_node_pool`",
    );
}
