//! Checks EKS clusters and node groups against the constraints of EKS and the aws provider, with one file per topic.

mod amazon_linux_2;
mod architecture;
mod check_inputs;
mod control_plane_zones;
mod custom_ami;
mod format;
mod ip_family;
mod launch_template;
mod node_group;
mod public_subnets;
mod sources;
mod update_config;

use crate::descriptors::Constraint;
use crate::model::Model;
use crate::rules::constraints::violation::{ConstraintViolation, Violations};
use check_inputs::{AmiCheckInput, EksClusterCheckInput, NodeGroupCheckInput};

/// The constraints that each file of this module declares.
pub(super) static DESCRIPTOR_GROUPS: &[&[&Constraint]] = &[
    control_plane_zones::DESCRIPTORS,
    ip_family::DESCRIPTORS,
    node_group::DESCRIPTORS,
    update_config::DESCRIPTORS,
    launch_template::DESCRIPTORS,
    custom_ami::DESCRIPTORS,
    public_subnets::DESCRIPTORS,
    amazon_linux_2::DESCRIPTORS,
    architecture::DESCRIPTORS,
];

/// Appends the violations of the EKS resources in `model` to `violations`.
pub(super) fn check_model(model: &Model, violations: &mut Vec<ConstraintViolation>) {
    let eks = &model.eks;
    for cluster in &eks.clusters {
        let subnet_zones = cluster.subnet_ids.iter().map(|element| eks.get_subnet_zone(element)).collect();
        let input = EksClusterCheckInput { eks, cluster, subnet_zones };
        check_cluster(&input, &mut Violations::new(&model[cluster.cluster].resource, violations));
    }
    for node_group in &eks.managed_node_groups {
        let pool = &model[node_group.pool];
        let pool_violations = &mut Violations::new(&pool.resource, violations);
        check_managed_node_group(&NodeGroupCheckInput { eks, pool, node_group }, pool_violations);
        let is_eks_optimized = node_group.launch_template.image_id.is_set.logical_not();
        let input =
            AmiCheckInput { pool, cluster: &model[pool.cluster], ami_type: &node_group.ami_type, is_eks_optimized };
        check_ami(&input, pool_violations);
    }
    for node_group in &eks.self_managed_node_groups {
        // An instance type with its own launch template does not use the AMI of `ami_type`.
        if node_group.has_override_launch_template {
            continue;
        }
        let pool = &model[node_group.pool];
        let ami_type = &node_group.ami_type;
        let input =
            AmiCheckInput { pool, cluster: &model[pool.cluster], ami_type, is_eks_optimized: ami_type.is_set() };
        check_ami(&input, &mut Violations::new(&pool.resource, violations));
    }
}

fn check_cluster(input: &EksClusterCheckInput, violations: &mut Violations) {
    for check in [control_plane_zones::CHECKS, ip_family::CHECKS].into_iter().flatten() {
        check(input, violations);
    }
}

fn check_managed_node_group(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let check_groups = [
        node_group::CHECKS,
        update_config::CHECKS,
        launch_template::CHECKS,
        custom_ami::CHECKS,
        public_subnets::CHECKS,
    ];
    for check in check_groups.into_iter().flatten() {
        check(input, violations);
    }
}

fn check_ami(input: &AmiCheckInput, violations: &mut Violations) {
    for check in [amazon_linux_2::CHECKS, architecture::CHECKS].into_iter().flatten() {
        check(input, violations);
    }
}
