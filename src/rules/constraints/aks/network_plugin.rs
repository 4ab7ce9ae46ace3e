//! The constraints that follow from a cluster's network plugin, network policy and data plane.

use super::arguments::{ConflictingArgument, add_argument_conflict, format_argument};
use super::check_inputs::AksClusterCheckInput;
use crate::descriptors::constraints::aks::CLUSTER_DOCUMENTATION_URL;
use crate::model::aks::NetworkMode;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const MAX_KUBENET_NODE_COUNT: i64 = 400;

declare_checked_constraints! {
    input: AksClusterCheckInput;

    AZURE_PLUGIN_REQUIRED {
        id: "aks-azure-plugin-required",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`network_plugin_mode = \"overlay\"`, `network_policy = \"azure\"` and `network_data_plane = \"cilium\"` require `network_plugin = \"azure\"`.",
        sources: [CLUSTER_DOCUMENTATION_URL],
        verified_on: "2027-01-08",
        check: check_azure_plugin,
    }
    CILIUM_POLICY_WITHOUT_DATA_PLANE {
        id: "aks-cilium-policy-without-data-plane",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`network_policy = \"cilium\"` requires `network_data_plane = \"cilium\"`.",
        sources: [CLUSTER_DOCUMENTATION_URL, "https://github.com/AdminTurnedDevOps/DevOps-The-Hard-Way-Azure/pull/2"],
        verified_on: "2027-01-08",
        check: check_cilium_policy,
    }
    KUBENET_NODE_LIMIT {
        id: "aks-kubenet-node-limit",
        rule: PoolCount,
        severity: Error,
        summary: "A cluster with `network_plugin = \"kubenet\"` has at most 400 nodes, counting each autoscaled node pool at its `max_count`.",
        sources: ["https://github.com/kubernetes-sigs/cloud-provider-azure/pull/4184"],
        verified_on: "2027-01-08",
        check: check_kubenet_node_count,
    }
}

fn check_azure_plugin(input: &AksClusterCheckInput, violations: &mut Violations) {
    let AksClusterCheckInput { cluster, settings, .. } = input;
    let has_other_plugin =
        cluster.network_mode.map(|mode| matches!(mode, NetworkMode::Kubenet | NetworkMode::BringYourOwnCni));
    let network_plugin = format_argument("network_plugin", &settings.network_plugin);
    add_argument_conflict(
        violations,
        &AZURE_PLUGIN_REQUIRED,
        &[
            ConflictingArgument {
                name: "network_plugin_mode",
                is_set: &settings.network_plugin_mode.eq_ignore_case("overlay"),
                text: &"`network_plugin_mode = \"overlay\"`",
            },
            ConflictingArgument {
                name: "network_policy",
                is_set: &settings.network_policy.eq_ignore_case("azure"),
                text: &"`network_policy = \"azure\"`",
            },
            ConflictingArgument {
                name: "network_data_plane",
                is_set: &cluster.network_data_plane.eq_ignore_case("cilium"),
                text: &format_args!("`{} = \"cilium\"`", cluster.data_plane_argument_name),
            },
        ],
        &[(&has_other_plugin, "not the `azure` network plugin")],
        |arguments| format!("sets {arguments}, which AKS does not support with {network_plugin}"),
        "set `network_plugin = \"azure\"`",
    );
}

fn check_cilium_policy(input: &AksClusterCheckInput, violations: &mut Violations) {
    let data_plane_name = input.cluster.data_plane_argument_name;
    violations.add_if(
        &CILIUM_POLICY_WITHOUT_DATA_PLANE,
        &[
            (&input.settings.network_policy.eq_ignore_case("cilium"), "Cilium network policy"),
            (&input.cluster.network_data_plane.eq_ignore_case("cilium").logical_not(), "not the Cilium data plane"),
        ],
        format_args!("sets `network_policy = \"cilium\"`, which requires `{data_plane_name} = \"cilium\"`"),
        format_args!("set `{data_plane_name} = \"cilium\"`"),
    );
}

/// AKS counts an autoscaled node pool at its `max_count`, and fails with `KubenetNodeCountTotalExceedsLimit`.
fn check_kubenet_node_count(input: &AksClusterCheckInput, violations: &mut Violations) {
    let AksClusterCheckInput { model, cluster, .. } = *input;
    // Only the node pools that exist whenever the cluster does are counted.
    let max_node_counts: Vec<_> = cluster
        .node_pools
        .iter()
        .map(|node_pool| &model[node_pool.id])
        .filter(|pool| pool.resource.exists.is_provably_equal(&model[cluster.id].resource.exists))
        .map(|pool| &pool.scaling.max_node_count)
        .collect();
    // The first element of `compute_bounds` is the minimum, in which an unknown count is 0.
    let lower_bounds = max_node_counts.iter().map(|count| count.compute_bounds().0);
    let total_node_count = lower_bounds.fold(0, i64::saturating_add);
    if total_node_count <= MAX_KUBENET_NODE_COUNT {
        return;
    }
    let is_kubenet = cluster.network_mode.is_mode(NetworkMode::Kubenet);
    // These conditions are always true. They add a label to each node count.
    let count_locations: Vec<_> = max_node_counts.iter().map(|count| count.to_true_with_origin()).collect();
    let mut conditions = vec![(&is_kubenet, "kubenet needs one route for each node")];
    conditions.extend(count_locations.iter().map(|count| (count, "maximum node count")));
    violations
        .add_if(
            &KUBENET_NODE_LIMIT,
            &conditions,
            format_args!(
                "has {total_node_count} nodes at maximum node count, which exceeds the limit of \
                 {MAX_KUBENET_NODE_COUNT} for `network_plugin = \"kubenet\"`"
            ),
            "decrease `max_count` or `node_count`, or set `network_plugin = \"azure\"` and \
             `network_plugin_mode = \"overlay\"`",
        )
        .with_violation_size_for_baseline(total_node_count);
}
