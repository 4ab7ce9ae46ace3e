//! The constraints between the subnets of a node pool and those of its cluster's default node pool.

use super::arguments::{ConflictingArgument, add_argument_conflict};
use super::check_inputs::PoolInClusterCheckInput;
use crate::descriptors::constraints::aks::NODE_POOL_RESOURCE_URL;
use crate::model::{Model, NetworkId, SubnetRef, Symbolic};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolInClusterCheckInput;

    SUBNET_IN_OTHER_NETWORK {
        id: "aks-subnet-in-other-network",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "Every `vnet_subnet_id` and `pod_subnet_id` of a cluster is in one virtual network.",
        sources: [
            "https://learn.microsoft.com/azure/aks/node-pool-unique-subnet",
            "https://learn.microsoft.com/azure/aks/configure-azure-cni-dynamic-ip-allocation",
        ],
        verified_on: "2027-01-08",
        check: check_virtual_network,
    }
    SUBNET_WITH_MANAGED_NETWORK {
        id: "aks-subnet-with-managed-network",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool sets `vnet_subnet_id` only if `default_node_pool` does.",
        sources: ["https://github.com/MicrosoftDocs/azure-docs/issues/116169"],
        verified_on: "2027-01-08",
        check: check_subnet_with_managed_network,
    }
    POD_SUBNET_MISMATCH {
        id: "aks-pod-subnet-mismatch",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "Either every node pool of a cluster sets `pod_subnet_id`, or none does.",
        sources: ["https://learn.microsoft.com/azure/aks/configure-azure-cni-dynamic-ip-allocation"],
        verified_on: "2027-01-08",
        check: check_pod_subnet,
    }
    POOL_SUBNET_UNSET {
        id: "aks-pool-subnet-unset",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "A node pool sets `vnet_subnet_id` if `default_node_pool` does.",
        sources: [NODE_POOL_RESOURCE_URL, "https://github.com/hashicorp/terraform-provider-azurerm/pull/8677"],
        verified_on: "2027-01-08",
        check: check_inherited_subnet,
    }
}

fn check_virtual_network(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    let PoolInClusterCheckInput { model, default_pool, node_pool, .. } = *input;
    // An AKS node pool has one element in `subnets`, which is its `vnet_subnet_id`.
    let cluster_network = get_declared_network(model, &model[default_pool.id].subnets[0]);
    let is_in_other_network = |subnet_ref| {
        get_declared_network(model, subnet_ref).zip_with(&cluster_network, |network, cluster_network| {
            network.is_some() && cluster_network.is_some() && network != cluster_network
        })
    };
    add_argument_conflict(
        violations,
        &SUBNET_IN_OTHER_NETWORK,
        &[
            ConflictingArgument {
                name: "vnet_subnet_id",
                is_set: &is_in_other_network(&model[node_pool.id].subnets[0]),
                text: &"`vnet_subnet_id`",
            },
            ConflictingArgument {
                name: "pod_subnet_id",
                is_set: &is_in_other_network(&node_pool.pod_subnet),
                text: &"`pod_subnet_id`",
            },
        ],
        &[(&cluster_network.is_set(), "the subnet of the default node pool")],
        |arguments| format!("sets {arguments} to a subnet outside its cluster's virtual network"),
        "use a subnet in the same virtual network as the `vnet_subnet_id` of `default_node_pool`",
    );
}

/// Without a `vnet_subnet_id` in `default_node_pool`, AKS creates and manages the cluster's virtual network.
fn check_subnet_with_managed_network(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    let PoolInClusterCheckInput { default_pool, node_pool, .. } = input;
    if node_pool.is_default {
        return;
    }
    violations.add_if(
        &SUBNET_WITH_MANAGED_NETWORK,
        &[
            (&node_pool.has_vnet_subnet_id, "node subnet"),
            (&default_pool.has_vnet_subnet_id.logical_not(), "not set in `default_node_pool`"),
        ],
        "sets `vnet_subnet_id`, which AKS rejects because `default_node_pool` does not set it",
        "set `vnet_subnet_id` in `default_node_pool` too, or remove it from this node pool",
    );
}

fn check_pod_subnet(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    let PoolInClusterCheckInput { default_pool, node_pool, .. } = input;
    let violates_managed_network = node_pool.has_vnet_subnet_id.as_known() == Some(&true)
        && default_pool.has_vnet_subnet_id.as_known() == Some(&false);
    // `SUBNET_WITH_MANAGED_NETWORK` already reports that the subnets of the two node pools differ.
    if node_pool.is_default || violates_managed_network {
        return;
    }
    let is_mismatch = node_pool
        .has_pod_subnet_id
        .zip_with(&default_pool.has_pod_subnet_id, |is_set, is_set_in_default_pool| is_set != is_set_in_default_pool);
    let message = match node_pool.has_pod_subnet_id.as_known() {
        Some(true) => "sets `pod_subnet_id`, but `default_node_pool` does not",
        Some(false) => "does not set `pod_subnet_id`, but `default_node_pool` does",
        None => "differs from `default_node_pool` in whether it sets `pod_subnet_id`",
    };
    violations.add_if(
        &POD_SUBNET_MISMATCH,
        &[(&is_mismatch, "only one of the two node pools has a pod subnet")],
        message,
        "set `pod_subnet_id` in every node pool of the cluster, or in none",
    );
}

fn check_inherited_subnet(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    let PoolInClusterCheckInput { default_pool, node_pool, .. } = input;
    if node_pool.is_default || node_pool.ignored_changes.vnet_subnet_id || node_pool.azurerm_versions.is_none() {
        return;
    }
    let inherits_subnet = default_pool.has_vnet_subnet_id.logical_and(&node_pool.has_vnet_subnet_id.logical_not());
    violations.add_if(
        &POOL_SUBNET_UNSET,
        // With an empty label, a condition is only listed as a related location.
        &[(&inherits_subnet, "")],
        "does not set `vnet_subnet_id` and inherits it from `default_node_pool`, so every plan shows a diff",
        "set `vnet_subnet_id` in this node pool",
    );
}

/// Returns the virtual network of `subnet_ref`, if the root module declares both the subnet and the network.
fn get_declared_network(model: &Model, subnet_ref: &Symbolic<Option<SubnetRef>>) -> Symbolic<Option<NetworkId>> {
    subnet_ref.map(|subnet_ref| {
        let Some(SubnetRef::Declared(subnet)) = subnet_ref else { return None };
        let network = model[*subnet].network;
        model[network].is_declared.then_some(network)
    })
}
