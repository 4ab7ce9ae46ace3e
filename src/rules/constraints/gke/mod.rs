//! The constraints of GKE, Compute Engine and the google provider, with one file for each topic.

mod autopilot;
mod boot_disk;
mod check_inputs;
mod compact_placement;
mod control_plane;
mod default_pool;
mod default_pool_version;
mod formatting;
mod gpus;
mod instance_zone;
mod ip_allocation;
mod local_ssds;
mod machine_features;
mod max_pods;
mod node_config;
mod node_counts;
mod perpetual_diffs;
mod pool_name;
mod range_references;
mod reference_tables;
mod regions;
mod routes;
mod secondary_ranges;
mod upgrades;

use crate::descriptors::Constraint;
use crate::model::Model;
use crate::model::gke::{ComputeInstance, GkeCluster, GkePool, get_declared_subnet};
use crate::rules::constraints::violation::{ConstraintViolation, Violations};

use check_inputs::{
    ClusterOrPool, GkeClusterCheckInput, InstanceCheckInput, MachineArguments, MachineCheckInput, PoolCheckInput,
    RouteCheckInput, SubnetCheckInput,
};

/// The constraints that each file of this module declares.
pub(super) static DESCRIPTOR_GROUPS: &[&[&Constraint]] = &[
    autopilot::DESCRIPTORS,
    default_pool::DESCRIPTORS,
    default_pool_version::DESCRIPTORS,
    max_pods::DESCRIPTORS,
    node_counts::DESCRIPTORS,
    perpetual_diffs::DESCRIPTORS,
    upgrades::DESCRIPTORS,
    pool_name::DESCRIPTORS,
    node_config::DESCRIPTORS,
    compact_placement::DESCRIPTORS,
    boot_disk::DESCRIPTORS,
    local_ssds::DESCRIPTORS,
    regions::DESCRIPTORS,
    ip_allocation::DESCRIPTORS,
    range_references::DESCRIPTORS,
    control_plane::DESCRIPTORS,
    gpus::DESCRIPTORS,
    machine_features::DESCRIPTORS,
    instance_zone::DESCRIPTORS,
    secondary_ranges::DESCRIPTORS,
    routes::DESCRIPTORS,
];

/// Appends the violations of the Google Cloud resources in `model` to `violations`.
pub(super) fn check_model(model: &Model, violations: &mut Vec<ConstraintViolation>) {
    let clusters = &model.gke.clusters;
    let mut pools: Vec<_> =
        clusters.iter().flat_map(|cluster| cluster.pools.iter().map(move |pool| (cluster, pool))).collect();
    // Check the node pools in the order of the model, as the rules do.
    pools.sort_unstable_by_key(|(_, pool)| pool.id.0);
    for (cluster, pool) in pools {
        check_pool(model, cluster, pool, violations);
    }
    for cluster in clusters {
        check_cluster(model, cluster, violations);
    }
    for range_name in &model.gke.unresolved_range_names {
        for check in range_references::CHECKS {
            check(range_name, &mut Violations::new(&range_name.resource, violations));
        }
    }
    check_cluster_subnets(model, violations);
    for instance in &model.gke.instances {
        check_instance(model, instance, violations);
    }
    for route in &model.gke.routes {
        for check in routes::CHECKS {
            check(&RouteCheckInput { model, route }, &mut Violations::new(&route.resource, violations));
        }
    }
}

fn check_pool(model: &Model, cluster: &GkeCluster, settings: &GkePool, violations: &mut Vec<ConstraintViolation>) {
    let pool = &model[settings.id];
    let violations = &mut Violations::new(&pool.resource, violations);
    let input = PoolCheckInput { model, pool, settings, cluster };
    let check_groups = [
        node_counts::CHECKS,
        perpetual_diffs::CHECKS,
        upgrades::CHECKS,
        compact_placement::CHECKS,
        node_config::CHECKS,
        boot_disk::CHECKS,
        local_ssds::CHECKS,
        pool_name::CHECKS,
        default_pool_version::CHECKS,
    ];
    for check in check_groups.into_iter().flatten() {
        check(&input, violations);
    }
    check_cluster_or_pool(&ClusterOrPool::Pool(&input), violations);
    let machine = &settings.node_config.machine;
    check_machine(&MachineCheckInput::new(&pool.vm_sizes[0], machine, &MachineArguments::NODE_POOL), violations);
}

fn check_cluster(model: &Model, cluster: &GkeCluster, violations: &mut Vec<ConstraintViolation>) {
    let Some(settings) = &cluster.settings else { return };
    let violations = &mut Violations::new(&model[cluster.id].resource, violations);
    let input = GkeClusterCheckInput { model, cluster, settings, is_standard: cluster.is_autopilot.logical_not() };
    let check_groups = [autopilot::CHECKS, default_pool::CHECKS, ip_allocation::CHECKS, control_plane::CHECKS];
    for check in check_groups.into_iter().flatten() {
        check(&input, violations);
    }
    check_cluster_or_pool(&ClusterOrPool::Cluster(&input), violations);
}

fn check_cluster_or_pool(input: &ClusterOrPool, violations: &mut Violations) {
    for check in [regions::CHECKS, max_pods::CHECKS].into_iter().flatten() {
        check(input, violations);
    }
}

/// Checks each subnet that is the `subnetwork` of a cluster, once. Other subnets are out of scope.
fn check_cluster_subnets(model: &Model, violations: &mut Vec<ConstraintViolation>) {
    let mut subnet_ids: Vec<_> =
        model.gke.clusters.iter().filter_map(|cluster| get_declared_subnet(&cluster.attachment.subnet)).collect();
    subnet_ids.sort_unstable();
    subnet_ids.dedup();
    for subnet_id in subnet_ids {
        let subnet = &model[subnet_id];
        for check in secondary_ranges::CHECKS {
            check(&SubnetCheckInput { model, subnet }, &mut Violations::new(&subnet.resource, violations));
        }
    }
}

fn check_instance(model: &Model, instance: &ComputeInstance, violations: &mut Vec<ConstraintViolation>) {
    let violations = &mut Violations::new(&instance.resource, violations);
    let machine = MachineCheckInput::new(&instance.machine_type, &instance.machine, &MachineArguments::INSTANCE);
    check_machine(&machine, violations);
    for check in instance_zone::CHECKS {
        check(&InstanceCheckInput { model, instance }, violations);
    }
}

fn check_machine(input: &MachineCheckInput, violations: &mut Violations) {
    for check in [gpus::CHECKS, machine_features::CHECKS].into_iter().flatten() {
        check(input, violations);
    }
}
