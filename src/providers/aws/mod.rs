//! The adapter for the aws provider: EKS clusters, managed and self-managed node groups, VPCs, subnets and peerings.

mod addons;
mod arguments;
mod cloud;
mod cluster;
mod cluster_ranges;
mod cni;
mod ip_capacity;
mod kubelet;
mod labels_and_taints;
mod launch_template;
mod managed;
mod names;
mod network;
mod node_group;
mod resource_types;
mod routes;
mod self_managed;
mod user_data;
mod user_data_parser;
mod vpc_ranges;

use super::adapter::Adapter;
use super::builder::ModelBuilder;

pub(super) use cloud::EKS;
pub(super) use resource_types::NODE_GROUP;

/// The resource types of the aws provider that the model needs, and the function that reads them.
pub(super) const ADAPTER: Adapter = Adapter {
    pool_types: &[NODE_GROUP],
    other_types: &[
        resource_types::CLUSTER,
        resource_types::AUTOSCALING_GROUP,
        resource_types::ADDON,
        resource_types::FARGATE_PROFILE,
        resource_types::LAUNCH_TEMPLATE,
        resource_types::EBS_ENCRYPTION_BY_DEFAULT,
        resource_types::VPC,
        resource_types::VPC_CIDR_BLOCK_ASSOCIATION,
        resource_types::SUBNET,
        resource_types::VPC_PEERING_CONNECTION,
        resource_types::ROUTE,
        resource_types::ROUTE_TABLE_ASSOCIATION,
    ],
    read_resources,
};

fn read_resources(builder: &mut ModelBuilder) {
    let mut dependencies = node_group::NodeGroupDependencies::from_builder(builder);
    let mut pool_ids = Vec::new();
    for block in builder.iter_resources(NODE_GROUP) {
        pool_ids.push(managed::read_node_group(builder, &block, &mut dependencies));
    }
    for block in builder.iter_resources(resource_types::AUTOSCALING_GROUP) {
        if let Some(pool_id) = self_managed::read_autoscaling_group(builder, &block, &mut dependencies) {
            pool_ids.push(pool_id);
        }
    }
    names::qualify_duplicate_names(&mut builder.model, &pool_ids);
    ip_capacity::add_ip_capacities(&mut builder.model, &pool_ids, &dependencies.clusters);
}
