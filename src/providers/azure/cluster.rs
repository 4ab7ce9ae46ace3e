//! Reads AKS clusters, and assigns each node pool to its cluster.

use super::arguments::{RenamedArgument, bypasses_azurerm, read_version};
use super::cloud::AKS;
use super::network::AzureNetworks;
use super::pool::NodePoolReader;
use crate::model::aks::{AksCluster, AksModel, CidrSettings, ClusterSettings, NetworkMode};
use crate::model::{Cluster, Symbolic};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::{ResourceIndex, to_lookup_key};
use crate::value::{UnknownKind, UnknownReason, Value};
use crate::workspace::VersionRange;

/// A cluster that is being read, with the block that declares it.
pub(super) struct ClusterWithBlock<'e, 'w> {
    pub cluster: AksCluster,
    /// `None` for a cluster that the root module does not manage.
    pub block: Option<BlockReader<'e, 'w>>,
}

/// Collects the AKS clusters and node pools of one root module.
pub(super) struct ClusterReader<'e, 'w> {
    azurerm_versions: VersionRange,
    networks: AzureNetworks,
    clusters_with_blocks: Vec<ClusterWithBlock<'e, 'w>>,
    /// Maps a cluster resource, or the id of an external cluster, to its index in `clusters_with_blocks`.
    cluster_indexes: ResourceIndex<usize>,
}

impl<'e, 'w> ClusterReader<'e, 'w> {
    /// Returns a reader for a configuration that allows `azurerm_versions`. It resolves subnet ids in `networks`.
    pub(crate) fn new(azurerm_versions: VersionRange, networks: AzureNetworks) -> Self {
        Self { azurerm_versions, networks, clusters_with_blocks: Vec::new(), cluster_indexes: ResourceIndex::default() }
    }

    /// Returns the clusters that have been added.
    pub(crate) fn clusters_with_blocks(&self) -> &[ClusterWithBlock<'e, 'w>] {
        &self.clusters_with_blocks
    }

    /// Adds the `azurerm_kubernetes_cluster` in `block`, with its default node pool, to the model of `builder`.
    pub(crate) fn add_declared_cluster(&mut self, builder: &mut ModelBuilder, block: BlockReader<'e, 'w>) {
        let resource = block.build_resource_info("cluster", &block.get_string("name"));
        let network_profile = block.get_block("network_profile");
        let id = builder.model.add_cluster(Cluster {
            resource: resource.clone(),
            cloud: &AKS,
            is_declared: true,
            version: read_version(&block, "kubernetes_version"),
            unmodeled_pools_reason: find_unmodeled_pools_reason(&block),
        });
        let (network_data_plane, data_plane_argument_name) = RenamedArgument::NETWORK_DATA_PLANE
            .read_value_and_name(self.azurerm_versions, |name| network_profile.get_non_empty_string(name));
        let cluster = AksCluster {
            id,
            network_mode: read_network_mode(&network_profile),
            network_data_plane,
            data_plane_argument_name,
            settings: None,
            node_pools: Vec::new(),
        };
        builder.record_pending_evaluation_errors(Some(&resource));

        // azurerm requires exactly one `default_node_pool`, so several dynamic blocks are alternatives.
        let default_pool_block = block.get_block("default_node_pool");
        let cluster_index = self.clusters_with_blocks.len();
        self.cluster_indexes.insert_resource(&block, cluster_index);
        self.clusters_with_blocks.push(ClusterWithBlock { cluster, block: Some(block) });
        if default_pool_block.is_present().as_known() != Some(&false) {
            self.add_pool_to_cluster(builder, cluster_index, &default_pool_block, true);
        }
    }

    /// Adds the `azurerm_kubernetes_cluster_node_pool` in `block` to the model of `builder`.
    pub(crate) fn add_node_pool(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let cluster_id = block.get_value("kubernetes_cluster_id");
        let cluster_index = self
            .cluster_indexes
            .find_by_reference(&cluster_id, block)
            .or_else(|| self.cluster_indexes.find_by_name(&[to_lookup_key(&cluster_id)]))
            .unwrap_or_else(|| self.add_external_cluster(builder, block, &cluster_id));
        self.add_pool_to_cluster(builder, cluster_index, block, false);
    }

    /// Reads the cluster settings that depend on the list of node pools, and returns the completed clusters.
    pub(crate) fn into_aks_model(self) -> AksModel {
        let mut clusters = Vec::with_capacity(self.clusters_with_blocks.len());
        for ClusterWithBlock { mut cluster, block } in self.clusters_with_blocks {
            cluster.settings = block.map(|block| read_cluster_settings(&block, &cluster, self.azurerm_versions));
            clusters.push(cluster);
        }
        AksModel { clusters }
    }

    /// Adds the cluster that `pool_block` refers to by `cluster_id`, and returns its index in `clusters_with_blocks`.
    fn add_external_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        pool_block: &BlockReader,
        cluster_id: &Value,
    ) -> usize {
        let id = builder.add_external_cluster(pool_block, cluster_id, &AKS);
        let cluster = AksCluster {
            id,
            network_mode: builder.model.build_unknown_for_external_cluster(id),
            network_data_plane: builder.model.build_unknown_for_external_cluster(id),
            data_plane_argument_name: "network_data_plane",
            settings: None,
            node_pools: Vec::new(),
        };
        let cluster_index = self.clusters_with_blocks.len();
        self.cluster_indexes.insert_name(vec![to_lookup_key(cluster_id)], cluster_index);
        self.clusters_with_blocks.push(ClusterWithBlock { cluster, block: None });
        cluster_index
    }

    fn add_pool_to_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        cluster_index: usize,
        block: &BlockReader,
        is_default: bool,
    ) {
        let cluster = &mut self.clusters_with_blocks[cluster_index].cluster;
        let pool_reader = NodePoolReader {
            block,
            cluster,
            networks: &self.networks,
            azurerm_versions: self.azurerm_versions,
            is_default,
        };
        let node_pool = pool_reader.add_to_model(builder);
        cluster.node_pools.push(node_pool);
    }
}

fn read_network_mode(network_profile: &BlockReader) -> Symbolic<NetworkMode> {
    let is_overlay = network_profile.get_non_empty_string("network_plugin_mode").eq_ignore_case("overlay");
    network_profile.get_non_empty_string("network_plugin").and_then(|plugin, plugin_origin| {
        match plugin.as_ref().map(|plugin| plugin.to_lowercase()).as_deref() {
            Some("azure") => is_overlay.and_then(|is_overlay, mode_origin| {
                if *is_overlay {
                    Symbolic::new(NetworkMode::Overlay, mode_origin.clone())
                } else {
                    Symbolic::new(NetworkMode::NodeSubnet, plugin_origin.clone())
                }
            }),
            Some("kubenet") => Symbolic::new(NetworkMode::Kubenet, plugin_origin.clone()),
            Some(_) => Symbolic::new(NetworkMode::BringYourOwnCni, plugin_origin.clone()),
            None => Symbolic::known_without_origin(NetworkMode::Unspecified),
        }
    })
}

/// Returns why the cluster in `block` may have nodes outside its node pools.
///
/// Node pools that azapi or a CLI command creates are not detected here. They are in `Model::coverage_gaps`, and affect
/// every cluster.
fn find_unmodeled_pools_reason(block: &BlockReader) -> Option<UnknownReason> {
    let provisioning_mode = block.get_block("node_provisioning_profile").get_non_empty_string("mode");
    if provisioning_mode.eq_ignore_case("Auto").as_known() == Some(&false) {
        return None;
    }
    Some(UnknownReason::new(
        UnknownKind::NotModeled,
        "the cluster may use node auto-provisioning (`node_provisioning_profile`)",
    ))
}

fn read_cluster_settings(block: &BlockReader, cluster: &AksCluster, azurerm_versions: VersionRange) -> ClusterSettings {
    let network_profile = block.get_block("network_profile");
    let has_single_pool = cluster.node_pools.len() == 1;
    ClusterSettings {
        network_plugin: network_profile.get_non_empty_string("network_plugin"),
        network_plugin_mode: network_profile.get_non_empty_string("network_plugin_mode"),
        network_policy: network_profile.get_non_empty_string("network_policy"),
        // If a module creates the cluster directly through the Azure API, azurerm's CIDR validation does not apply.
        cidr_settings: (!bypasses_azurerm(block)).then(|| read_cidr_settings(&network_profile, azurerm_versions)),
        has_ingress_application_gateway: has_single_pool
            .then(|| block.get_block("ingress_application_gateway").is_present()),
        load_balancer_sku: match cluster.get_default_pool() {
            Some(_) => network_profile.get_non_empty_string("load_balancer_sku"),
            None => Symbolic::new_unset(),
        },
    }
}

fn read_cidr_settings(network_profile: &BlockReader, azurerm_versions: VersionRange) -> CidrSettings {
    CidrSettings {
        azurerm_versions,
        is_user_code: network_profile.get_header_span().is_user_code(),
        service_cidr: network_profile.get_non_empty_string("service_cidr"),
        service_cidrs: network_profile.get_string_list("service_cidrs"),
        dns_service_ip: network_profile.get_non_empty_string("dns_service_ip"),
        pod_cidr: network_profile.get_non_empty_string("pod_cidr"),
        pod_cidrs: network_profile.get_string_list("pod_cidrs"),
        docker_bridge_cidr: network_profile.get_non_empty_string("docker_bridge_cidr"),
        ip_versions: network_profile.get_string_list("ip_versions"),
    }
}
