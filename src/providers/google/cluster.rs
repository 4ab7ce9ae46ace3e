//! Reads the GKE clusters, and assigns each node pool to its cluster.

use std::sync::Arc;

use super::arguments::{read_nonzero_integer, to_optional_key};
use super::clouds::GKE;
use super::cluster_context::ClusterWithBlocks;
use super::locations::NodeZones;
use super::network::GoogleNetworks;
use super::pool::{self, PoolDeclaration};
use super::provider_versions::GoogleProviderVersions;
use super::resource_types::{CLUSTER, NODE_POOL};
use super::self_links::{ResourcePath, SelfLinkIndex};
use super::{cluster_settings, names, taints};
use crate::model::gke::{DEFAULT_POOL_NAME, GkeCluster, GkePoolKind, NetworkAttachment};
use crate::model::{Cluster, Symbolic, VersionSetting};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::value::{UnknownKind, UnknownReason};

const DEFAULT_MAX_PODS_PER_NODE: i64 = 110;

/// Adds the GKE clusters and node pools to the model of `builder`, and returns the clusters.
///
/// A network that a cluster refers to is added to `networks` if it is not there yet.
pub(super) fn read_clusters<'e, 'w>(
    builder: &mut ModelBuilder<'e, 'w>,
    networks: &mut GoogleNetworks,
) -> Vec<ClusterWithBlocks<'e, 'w>> {
    let mut reader = ClusterReader {
        clusters: Vec::new(),
        provider_versions: GoogleProviderVersions::from_modules(builder),
        link_index: SelfLinkIndex::new(CLUSTER, "location"),
    };
    for block in builder.iter_resources(CLUSTER) {
        reader.add_declared_cluster(builder, networks, &block);
    }
    for block in builder.iter_resources(NODE_POOL) {
        reader.add_standalone_pool(builder, networks, &block);
    }
    // The cluster settings are read last. Otherwise their evaluation errors would be attributed to the next node pool
    // that is read.
    for cluster_with_blocks in &mut reader.clusters {
        taints::add_gpu_taints(&mut builder.model, &cluster_with_blocks.cluster);
        if builder.model[cluster_with_blocks.cluster.id].is_declared {
            cluster_with_blocks.cluster.settings =
                Some(cluster_settings::read_settings(&cluster_with_blocks.block, &cluster_with_blocks.cluster));
        }
    }
    reader.clusters
}

struct ClusterReader<'e, 'w> {
    clusters: Vec<ClusterWithBlocks<'e, 'w>>,
    provider_versions: GoogleProviderVersions,
    /// Maps a cluster's name, id or self link to its index in `clusters`.
    link_index: SelfLinkIndex<usize>,
}

impl<'e, 'w> ClusterReader<'e, 'w> {
    fn add_declared_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        networks: &mut GoogleNetworks,
        block: &BlockReader<'e, 'w>,
    ) {
        let resource = block.build_resource_info("cluster", &block.get_string("name"));
        let location = block.get_non_empty_string("location");
        let is_autopilot = block.get_bool("enable_autopilot").unwrap_or(false);
        let provider_versions = self.provider_versions.select_for_resource(block);
        let id = builder.model.add_cluster(Cluster {
            resource: Arc::clone(&resource),
            cloud: &GKE,
            is_declared: true,
            unmodeled_pools_reason: find_unmodeled_pools_reason(block, &is_autopilot),
            version: VersionSetting::new(block.get_non_empty_string("min_master_version"), &GKE),
        });
        names::add_cloud_labels(&mut builder.model, &resource, block, "resource_labels");
        self.link_index.add_resource(block, self.clusters.len());
        let default_zones = NodeZones::from_cluster(block);
        let private_config = block.get_block("private_cluster_config");
        let cluster = GkeCluster {
            id,
            provider_versions,
            attachment: networks.read_network_and_subnet(builder, block, &location),
            location,
            is_autopilot,
            uses_routes: cluster_settings::uses_routes(block, provider_versions),
            has_private_nodes: private_config.get_bool("enable_private_nodes").unwrap_or(false),
            is_imported: cluster_settings::is_imported(block, builder.has_resource_type(NODE_POOL)),
            // Recent provider and GKE versions create no default node pool without `initial_node_count` or
            // `node_config`. In contrast, `remove_default_node_pool` deletes a node pool that was created.
            omits_default_pool: cluster_settings::omits_default_pool(
                block,
                provider_versions,
                &builder.model[id].version,
            ),
            removes_default_pool: block.get_bool("remove_default_node_pool").unwrap_or(false),
            has_inline_pools: block.get_block("node_pool").is_present(),
            settings: None,
            pools: Vec::new(),
        };
        let mut cluster_with_blocks = ClusterWithBlocks {
            cluster,
            block: block.clone(),
            default_zones,
            default_max_pods: read_nonzero_integer(block, "default_max_pods_per_node")
                .unwrap_or(DEFAULT_MAX_PODS_PER_NODE),
            pool_network_configs: Vec::new(),
        };
        builder.record_pending_evaluation_errors(Some(&resource));
        add_inline_or_default_pools(builder, networks, &mut cluster_with_blocks);
        self.clusters.push(cluster_with_blocks);
    }

    fn add_standalone_pool(
        &mut self,
        builder: &mut ModelBuilder,
        networks: &GoogleNetworks,
        block: &BlockReader<'e, 'w>,
    ) {
        let link = block.get_value("cluster");
        let path = self.link_index.parse_link(&link, block, to_optional_key(&block.get_value("location")));
        let cluster_index = match self.link_index.resolve_link(&link, &path, block) {
            Some(cluster_index) => cluster_index,
            None => self.add_external_cluster(builder, block, path),
        };
        let name = block.get_non_empty_string("name");
        let declaration = PoolDeclaration {
            block,
            kind: GkePoolKind::Standalone,
            resource: block.build_resource_info(pool::KIND_NAME, &name),
            name,
            provider_versions: self.provider_versions.select_for_resource(block),
            is_temporary: false,
        };
        pool::add_pool(builder, networks, &mut self.clusters[cluster_index], declaration);
    }

    /// Adds the cluster at `path`, which `pool_block` refers to and this root module does not manage.
    ///
    /// Returns its index in `clusters`.
    fn add_external_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        pool_block: &BlockReader<'e, 'w>,
        path: ResourcePath,
    ) -> usize {
        let cluster_index = self.clusters.len();
        let id = builder.add_external_cluster(pool_block, &path.name, &GKE);
        self.link_index.add_path(path, cluster_index);
        // An unresolved link may refer to an imported cluster of this root module.
        let is_imported =
            self.clusters.iter().any(|cluster_with_blocks| cluster_with_blocks.cluster.is_definitely_imported());
        let model = &builder.model;
        let cluster = GkeCluster {
            id,
            provider_versions: self.provider_versions.select_for_resource(pool_block),
            location: Symbolic::new_unset(),
            attachment: NetworkAttachment {
                subnet: model.build_unknown_for_external_cluster(id),
                network: None,
                has_network_mismatch: Symbolic::known_without_origin(false),
            },
            is_autopilot: Symbolic::known_without_origin(false),
            uses_routes: Symbolic::known_without_origin(false),
            has_private_nodes: model.build_unknown_for_external_cluster(id),
            is_imported: Symbolic::known_without_origin(is_imported),
            omits_default_pool: Symbolic::known_without_origin(false),
            removes_default_pool: Symbolic::known_without_origin(false),
            has_inline_pools: Symbolic::known_without_origin(false),
            settings: None,
            pools: Vec::new(),
        };
        self.clusters.push(ClusterWithBlocks {
            cluster,
            block: pool_block.build_empty_block_reader(),
            default_zones: NodeZones {
                names: model.build_unknown_for_external_cluster(id),
                count: model.build_unknown_for_external_cluster(id),
                count_origins: Vec::new(),
            },
            default_max_pods: model.build_unknown_for_external_cluster(id),
            pool_network_configs: Vec::new(),
        });
        cluster_index
    }
}

/// Returns the reason why the cluster in `block` may have nodes outside its declared node pools, if it may.
fn find_unmodeled_pools_reason(block: &BlockReader, is_autopilot: &Symbolic<bool>) -> Option<UnknownReason> {
    let has_auto_provisioning = block.get_block("cluster_autoscaling").get_bool("enabled").unwrap_or(false);
    if is_autopilot.logical_or(&has_auto_provisioning).require_constant() == Ok(&false) {
        return None;
    }
    let description = if is_autopilot.require_constant() == Ok(&true) {
        "Autopilot provisions the cluster's nodes"
    } else {
        "node auto-provisioning may create node pools in the cluster"
    };
    Some(UnknownReason::new(UnknownKind::NotModeled, description))
}

/// Adds the `node_pool` blocks of `cluster_with_blocks` or, if it has none, its default node pool.
fn add_inline_or_default_pools(
    builder: &mut ModelBuilder,
    networks: &GoogleNetworks,
    cluster_with_blocks: &mut ClusterWithBlocks,
) {
    let cluster_block = cluster_with_blocks.block.clone();
    let cluster = &cluster_with_blocks.cluster;
    let may_have_default_pool = Symbolic::known_without_origin(!cluster.is_definitely_imported())
        .logical_and(&cluster.omits_default_pool.logical_not());
    let has_default_pool = cluster.has_inline_pools.logical_not().logical_and(&may_have_default_pool);
    for block in cluster_block.get_blocks("node_pool") {
        if let Some(declaration) = build_pool_declaration(
            &cluster_with_blocks.cluster,
            &block,
            GkePoolKind::Inline,
            &Symbolic::known_without_origin(true),
        ) {
            pool::add_pool(builder, networks, cluster_with_blocks, declaration);
        }
    }
    if let Some(declaration) =
        build_pool_declaration(&cluster_with_blocks.cluster, &cluster_block, GkePoolKind::Default, &has_default_pool)
    {
        pool::add_pool(builder, networks, cluster_with_blocks, declaration);
    }
}

/// Returns the inline or default node pool that `block` declares in `cluster`, or `None` if GKE never creates it.
///
/// `is_requested` is the condition under which a Standard cluster creates the node pool.
fn build_pool_declaration<'b, 'e, 'w>(
    cluster: &GkeCluster,
    block: &'b BlockReader<'e, 'w>,
    kind: GkePoolKind,
    is_requested: &Symbolic<bool>,
) -> Option<PoolDeclaration<'b, 'e, 'w>> {
    let name = if kind == GkePoolKind::Default {
        Symbolic::known_without_origin(Some(DEFAULT_POOL_NAME.into()))
    } else {
        block.get_non_empty_string("name")
    };
    let is_created = cluster.is_autopilot.logical_not().logical_and(is_requested);
    if is_created.as_known() == Some(&false) {
        return None;
    }
    let is_removed = cluster.removes_default_pool.logical_and(&name.eq_ignore_case(DEFAULT_POOL_NAME));
    let is_temporary = is_removed.require_constant() == Ok(&true);
    // A node pool that is always removed stays in the model, because GKE validates and creates it first.
    let exists = if is_temporary { is_created } else { is_created.logical_and(&is_removed.logical_not()) };
    let mut resource = block.build_resource_info(pool::KIND_NAME, &name);
    if let Some(resource) = Arc::get_mut(&mut resource) {
        resource.exists = resource.exists.logical_and(&exists);
    }
    if resource.exists.require_constant() == Ok(&false) {
        return None;
    }
    Some(PoolDeclaration { block, kind, resource, name, provider_versions: cluster.provider_versions, is_temporary })
}
