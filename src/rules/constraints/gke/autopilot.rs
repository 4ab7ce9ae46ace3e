//! The constraints on Autopilot clusters.

use super::check_inputs::GkeClusterCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: GkeClusterCheckInput<'_>;
    AUTOPILOT_STANDARD_ARGUMENT {
        id: "gke-autopilot-standard-argument",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster with `enable_autopilot` sets none of `node_pool`, `remove_default_node_pool`, `default_max_pods_per_node`, `network_policy`, `enable_shielded_nodes` and `cluster_autoscaling.enabled`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_standard_only_arguments,
    }
    AUTOPILOT_ZONAL {
        id: "gke-autopilot-zonal",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "The `location` of a cluster with `enable_autopilot` is a region.",
        sources: ["https://github.com/GoogleCloudPlatform/ai-on-gke/issues/628"],
        verified_on: "2027-01-08",
        check: check_regional_location,
    }
}

const AUTOPILOT_LABEL: &str = "Autopilot is enabled here";

/// The provider rejects each of `arguments` in an Autopilot cluster with any value, including `false`.
fn check_standard_only_arguments(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let Some(is_set) = &input.settings.standard_only_arguments else { return };
    let arguments = [
        (&input.cluster.has_inline_pools, "`node_pool`"),
        (&is_set.remove_default_node_pool, "`remove_default_node_pool`"),
        (&is_set.default_max_pods_per_node, "`default_max_pods_per_node`"),
        (&is_set.network_policy, "`network_policy`"),
        (&is_set.enable_shielded_nodes, "`enable_shielded_nodes`"),
        (&is_set.cluster_autoscaling_enabled, "`cluster_autoscaling.enabled`"),
    ];
    let set_arguments = arguments.iter().filter(|(is_set, _)| is_set.as_known() != Some(&false));
    let set_names: Vec<_> = set_arguments.map(|(_, quoted_name)| quoted_name.trim_matches('`')).collect();
    violations
        .add_if_any(
            &AUTOPILOT_STANDARD_ARGUMENT,
            &arguments,
            &[(&input.cluster.is_autopilot, AUTOPILOT_LABEL)],
            |names| format!("sets {names}, which the provider rejects with `enable_autopilot = true`"),
            "remove each argument that only a Standard cluster accepts, or set it to `null`",
        )
        .with_fingerprint_key(set_names.join(","));
}

fn check_regional_location(input: &GkeClusterCheckInput, violations: &mut Violations) {
    violations.add_if(
        &AUTOPILOT_ZONAL,
        &[(&input.settings.is_zonal, "this location is a zone"), (&input.cluster.is_autopilot, AUTOPILOT_LABEL)],
        format_args!(
            "sets {}, which is a zone, but a cluster with `enable_autopilot = true` must be regional",
            format_argument("location", &input.cluster.location)
        ),
        "set `location` to a region",
    );
}
