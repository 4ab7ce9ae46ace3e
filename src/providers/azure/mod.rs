//! The adapter for azurerm 2.x to 5.x: AKS clusters and node pools, virtual networks, subnets and peerings.

mod arguments;
mod cloud;
mod cluster;
mod cluster_ranges;
mod ip_ranges;
mod network;
mod pool;
mod reserved_cidrs;
mod scaling;
mod vm_size_names;

use crate::providers::adapter::Adapter;
use crate::providers::builder::ModelBuilder;
pub(super) use cloud::AKS;
use cluster::ClusterReader;
use network::AzureNetworks;

const CLUSTER_TYPE: &str = "azurerm_kubernetes_cluster";
const NODE_POOL_TYPE: &str = "azurerm_kubernetes_cluster_node_pool";

/// The azurerm resource types that are modeled, and the function that reads them.
pub(super) const ADAPTER: Adapter =
    Adapter { pool_types: &[CLUSTER_TYPE, NODE_POOL_TYPE], other_types: &network::RESOURCE_TYPES, read_resources };

fn read_resources(builder: &mut ModelBuilder) {
    let networks = AzureNetworks::read_resources(builder);
    if !builder.has_resource_type(CLUSTER_TYPE) && !builder.has_resource_type(NODE_POOL_TYPE) {
        return;
    }
    let mut cluster_reader = ClusterReader::new(builder.get_provider_versions("azurerm"), networks);
    for block in builder.iter_resources(CLUSTER_TYPE) {
        cluster_reader.add_declared_cluster(builder, block);
    }
    for block in builder.iter_resources(NODE_POOL_TYPE) {
        cluster_reader.add_node_pool(builder, &block);
    }
    ip_ranges::add_ip_allocations(&mut builder.model, cluster_reader.clusters_with_blocks());
    builder.model.aks = cluster_reader.into_aks_model();
}
