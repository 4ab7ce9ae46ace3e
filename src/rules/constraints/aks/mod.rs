//! The constraints of AKS and of the azurerm provider, with one file for each topic.
//!
//! Some rules report only the first violation of a resource, so the order of the checks is significant.

mod add_ons;
mod arguments;
mod autoscaling;
mod check_inputs;
mod cluster_cidrs;
mod ephemeral_disk;
mod load_balancer;
mod network_plugin;
mod os_sku;
mod reference_tables;
mod spot;
mod subnets;
mod system_pool;
mod taints;
mod vm_size_features;
mod vm_size_support;
mod windows;

use crate::descriptors::Constraint;
use crate::model::Model;
use crate::model::aks::{AksCluster, AksNodePool};
use crate::rules::constraints::violation::{ConstraintViolation, Violations};
use check_inputs::{AksClusterCheckInput, NodePoolCheckInput, PoolInClusterCheckInput};

/// The constraints that each file of this module declares.
pub(super) static DESCRIPTOR_GROUPS: &[&[&Constraint]] = &[
    autoscaling::DESCRIPTORS,
    system_pool::DESCRIPTORS,
    spot::DESCRIPTORS,
    taints::DESCRIPTORS,
    windows::DESCRIPTORS,
    vm_size_support::DESCRIPTORS,
    vm_size_features::DESCRIPTORS,
    ephemeral_disk::DESCRIPTORS,
    os_sku::DESCRIPTORS,
    network_plugin::DESCRIPTORS,
    cluster_cidrs::DESCRIPTORS,
    add_ons::DESCRIPTORS,
    subnets::DESCRIPTORS,
    load_balancer::DESCRIPTORS,
];

/// Appends the violations of the AKS resources in `model` to `violations`.
pub(super) fn check_model(model: &Model, violations: &mut Vec<ConstraintViolation>) {
    let clusters = &model.aks.clusters;
    let mut node_pools: Vec<_> = clusters
        .iter()
        .flat_map(|cluster| cluster.node_pools.iter().map(move |node_pool| (cluster, node_pool)))
        .collect();
    // Findings with the same primary location are merged, and keep the fingerprint of the first. Checking the node
    // pools in the order of `model.pools` makes that fingerprint stable.
    node_pools.sort_unstable_by_key(|(_, node_pool)| node_pool.id.0);
    for (cluster, node_pool) in node_pools {
        check_node_pool(model, cluster, node_pool, violations);
    }
    for cluster in clusters {
        check_cluster(model, cluster, violations);
        check_pools_against_cluster(model, cluster, violations);
    }
}

fn check_node_pool(
    model: &Model,
    cluster: &AksCluster,
    node_pool: &AksNodePool,
    violations: &mut Vec<ConstraintViolation>,
) {
    let input = NodePoolCheckInput::new(model, cluster, node_pool);
    let violations = &mut Violations::new(&input.pool.resource, violations);
    let check_groups = [
        autoscaling::CHECKS,
        system_pool::CHECKS,
        spot::CHECKS,
        taints::CHECKS,
        windows::CHECKS,
        vm_size_support::CHECKS,
    ];
    run_checks(&check_groups, &input, violations);
    // A VM size that AKS rejects in every node pool has to be replaced, so its features are irrelevant.
    if !input.vm_size.spec.as_known().is_some_and(reference_tables::is_restricted_vm_size) {
        run_checks(&[vm_size_features::CHECKS, ephemeral_disk::CHECKS], &input, violations);
    }
    run_checks(&[os_sku::CHECKS], &input, violations);
}

fn check_cluster(model: &Model, cluster: &AksCluster, violations: &mut Vec<ConstraintViolation>) {
    let Some(settings) = &cluster.settings else { return };
    let input = AksClusterCheckInput { model, cluster, settings };
    let violations = &mut Violations::new(&model[cluster.id].resource, violations);
    run_checks(&[network_plugin::CHECKS, cluster_cidrs::CHECKS, add_ons::CHECKS], &input, violations);
}

/// Checks each node pool of `cluster` against the settings of `cluster` and of its default node pool.
fn check_pools_against_cluster(model: &Model, cluster: &AksCluster, violations: &mut Vec<ConstraintViolation>) {
    let (Some(cluster_settings), Some(default_pool)) = (&cluster.settings, cluster.get_default_pool()) else { return };
    for node_pool in &cluster.node_pools {
        let input = PoolInClusterCheckInput { model, cluster, cluster_settings, default_pool, node_pool };
        let violations = &mut Violations::new(&model[node_pool.id].resource, violations);
        run_checks(&[load_balancer::CHECKS, subnets::CHECKS], &input, violations);
    }
}

fn run_checks<Input, Check: Fn(&Input, &mut Violations)>(
    check_groups: &[&[Check]],
    input: &Input,
    violations: &mut Violations,
) {
    for check in check_groups.iter().copied().flatten() {
        check(input, violations);
    }
}
