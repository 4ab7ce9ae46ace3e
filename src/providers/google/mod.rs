//! The adapter for the google and google-beta providers, 3.x to 8.x: GKE, VPC networks and self-managed nodes.

mod arguments;
mod clouds;
mod cluster;
mod cluster_context;
mod cluster_settings;
mod instance_pool;
mod instances;
mod ip_ranges;
mod ip_usage;
mod kubernetes_evidence;
mod locations;
mod machine;
mod machine_types;
mod names;
mod network;
mod pool;
mod pool_settings;
mod provider_versions;
mod range_roles;
mod resource_types;
mod scope;
mod self_links;
mod taints;

use crate::providers::adapter::Adapter;
use crate::providers::builder::ModelBuilder;

use ip_usage::IpUsageBuilder;
use network::GoogleNetworks;
use resource_types::{CLUSTER, GLOBAL_ADDRESS, INSTANCE, NETWORK, NODE_POOL, PEERING, ROUTE, SUBNET};

/// The adapter for Google Cloud resources.
pub(super) const ADAPTER: Adapter = Adapter {
    pool_types: &[CLUSTER, NODE_POOL],
    other_types: &[NETWORK, SUBNET, PEERING, GLOBAL_ADDRESS, INSTANCE, ROUTE],
    read_resources,
};

fn read_resources(builder: &mut ModelBuilder) {
    let mut networks = GoogleNetworks::from_resources(builder);
    let mut ip_usage = IpUsageBuilder::default();
    if builder.has_resource_type(CLUSTER) || builder.has_resource_type(NODE_POOL) {
        let clusters = cluster::read_clusters(builder, &mut networks);
        ip_ranges::add_ip_ranges(builder, &mut networks, &mut ip_usage, &clusters);
        builder.model.gke.clusters.extend(clusters.into_iter().map(|cluster_with_blocks| cluster_with_blocks.cluster));
    }
    instances::read_instances(builder, &mut networks, &mut ip_usage);
    networks.add_non_overlap_constraints(&mut builder.model);
    ip_usage.add_to_model(&mut builder.model);
}
