//! Reads the pod, service and control plane ranges of GKE clusters, and the IP addresses that their node pools use.

use std::sync::Arc;

use super::cluster_context::ClusterWithBlocks;
use super::ip_usage::IpUsageBuilder;
use super::network::GoogleNetworks;
use super::range_roles::{
    CONTROL_PLANE_RANGE, MANAGED_POD_RANGE, MANAGED_SERVICE_RANGE, ManagedRangeRoles, NAMED_CLUSTER_POD_RANGE,
    NAMED_SERVICE_RANGE, POD_RANGE, SECONDARY_RANGE,
};
use crate::model::gke::{GkeCluster, GkeClusterSettings, IpAllocationPolicy, UnresolvedRangeName, get_declared_subnet};
use crate::model::{CidrRange, Model, PoolId, RangeId, RangeRole, ResourceInfo, SecondaryRangeRef, SubnetId, Symbolic};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::source::Str;

/// GKE's default service range. It is not routed, so the clusters of a network can share it.
const DEFAULT_SERVICE_CIDR: &str = "34.118.224.0/20";

/// A subnet that a cluster may create nodes in, and the cluster's pod ranges in that subnet.
struct SubnetPodRanges {
    /// `None` if the subnet is not in the model.
    subnet: Option<SubnetId>,
    /// `None` if any of the ranges is not in the model.
    pod_ranges: Option<Vec<RangeId>>,
}

/// An argument of `resource` that selects a secondary range by name.
struct RangeNameArgument<'a> {
    resource: &'a Arc<ResourceInfo>,
    argument: &'static str,
    name: &'a Symbolic<Option<Str>>,
    /// The role that the selected range gets.
    role: &'static RangeRole,
}

/// Adds the IP ranges of clusters and node pools to the model.
struct RangeBuilder<'a> {
    model: &'a mut Model,
    networks: &'a mut GoogleNetworks,
    ip_usage: &'a mut IpUsageBuilder,
    /// Whether a file has a syntax error. The unparsed code may declare a node pool that creates a pod range.
    has_incomplete_module: bool,
}

/// Adds the IP ranges of `clusters` to the model of `builder` and to `networks`, and their demands to `ip_usage`.
pub(super) fn add_ip_ranges(
    builder: &mut ModelBuilder,
    networks: &mut GoogleNetworks,
    ip_usage: &mut IpUsageBuilder,
    clusters: &[ClusterWithBlocks],
) {
    let has_incomplete_module = builder.may_have_unparsed_resources();
    let mut range_builder = RangeBuilder { model: &mut builder.model, networks, ip_usage, has_incomplete_module };
    // A node pool may refer by name to a pod range that another node pool creates, so those ranges are added first.
    let mut created_pod_ranges = Vec::new();
    for cluster_with_blocks in clusters {
        for (pool_id, network_config) in &cluster_with_blocks.pool_network_configs {
            created_pod_ranges.push(range_builder.add_created_pod_ranges(
                &cluster_with_blocks.cluster,
                *pool_id,
                network_config,
            ));
        }
    }
    let mut created_pod_ranges = created_pod_ranges.into_iter();
    for cluster_with_blocks in clusters {
        let cluster_subnets = match &cluster_with_blocks.cluster.settings {
            Some(settings) => range_builder.add_cluster_ranges(cluster_with_blocks, settings),
            None => Vec::new(),
        };
        for ((pool_id, network_config), created_ranges) in
            cluster_with_blocks.pool_network_configs.iter().zip(created_pod_ranges.by_ref())
        {
            range_builder.add_pool_demands(
                cluster_with_blocks,
                *pool_id,
                network_config,
                created_ranges,
                &cluster_subnets,
            );
        }
    }
}

impl RangeBuilder<'_> {
    /// Adds the ranges of `resource` that GKE creates from `text`, the value of `argument`, and returns their ids.
    ///
    /// There are two ranges if `text` is a CIDR block in one branch and a prefix length such as `/14` in another.
    fn add_managed_ranges(
        &mut self,
        cluster: &GkeCluster,
        resource: &Arc<ResourceInfo>,
        argument: &'static str,
        text: &Symbolic<Option<Str>>,
        roles: &ManagedRangeRoles,
    ) -> Vec<RangeId> {
        let mut is_address_chosen_by_cloud = text.is_some_and(|text| text.starts_with('/'));
        // An unknown value counts as a CIDR block, unless another branch is a prefix length.
        if !is_address_chosen_by_cloud.collect_branches().iter().any(|branch| branch.as_known() == Some(&true)) {
            is_address_chosen_by_cloud = Symbolic::known_without_origin(false);
        }
        let is_cidr = text.is_set().logical_and(&is_address_chosen_by_cloud.logical_not());
        let is_default_service_cidr = text.eq_ignore_case(DEFAULT_SERVICE_CIDR).as_known() == Some(&true);
        let mut range_ids = Vec::new();
        for (is_present, role) in [(is_cidr, roles.cidr), (is_address_chosen_by_cloud, roles.prefix_length_only)] {
            if is_present.as_known() == Some(&false) {
                continue;
            }
            let range = CidrRange::new(resource, role, &is_present, text.unwrap_or(Str::new())).with_argument(argument);
            let range_id = self.add_cluster_range(cluster, range);
            if let Some(network) = cluster.attachment.network
                && !role.is_address_chosen_by_cloud
                && !is_default_service_cidr
            {
                self.networks.additional_ranges.entry(network).or_default().gke_managed_ranges.push(range_id);
            }
            range_ids.push(range_id);
        }
        range_ids
    }

    fn add_cluster_range(&mut self, cluster: &GkeCluster, range: CidrRange) -> RangeId {
        self.model.add_range(CidrRange { clusters: vec![cluster.id], ..range })
    }

    /// Adds the pod range that `create_pod_range` in `network_config` requests. Returns `None` if it requests none.
    fn add_created_pod_ranges(
        &mut self,
        cluster: &GkeCluster,
        pool_id: PoolId,
        network_config: &BlockReader,
    ) -> Option<Vec<RangeId>> {
        let creates_range = network_config.get_bool("create_pod_range").unwrap_or(false);
        if creates_range.require_constant() == Ok(&false) {
            return None;
        }
        let default_cidr = Symbolic::new_unmodeled("GKE selects the CIDR block", creates_range.origin.clone());
        let cidr = network_config.get_non_empty_string("pod_ipv4_cidr_block").or_if_unset(&default_cidr);
        let text = creates_range.if_else(&cidr, &Symbolic::new_unset());
        let resource = Arc::clone(&self.model[pool_id].resource);
        let range_ids = self.add_managed_ranges(cluster, &resource, "pod_ipv4_cidr_block", &text, &MANAGED_POD_RANGE);
        for &range_id in &range_ids {
            self.model[range_id].name = network_config.get_non_empty_string("pod_range");
        }
        if let Some(subnet) = get_declared_subnet(&self.model[pool_id].subnets[0]) {
            self.model[subnet].secondary_ranges.extend(&range_ids);
        }
        Some(range_ids)
    }

    /// Records `reference`, and assigns the secondary range of `subnet` that it selects to `cluster`.
    ///
    /// Returns `None` if the range cannot be identified.
    fn resolve_secondary_range(
        &mut self,
        cluster: &GkeCluster,
        subnet: Option<SubnetId>,
        reference: RangeNameArgument,
    ) -> Option<RangeId> {
        let RangeNameArgument { resource, argument, name, role } = reference;
        if name.as_known() == Some(&None) {
            return None;
        }
        let Some(subnet) = subnet else {
            let unresolved = UnresolvedRangeName { resource: Arc::clone(resource), argument, name: name.clone() };
            self.model.gke.unresolved_range_names.push(unresolved);
            return None;
        };
        if !self.model.gke.subnets[&subnet].may_have_external_ranges {
            self.model.secondary_range_refs.push(SecondaryRangeRef {
                resource: Arc::clone(resource),
                argument_name: argument,
                name: name.clone(),
                subnet,
            });
        }
        let range_id = find_secondary_range(self.model, subnet, name)?;
        let range = &mut self.model[range_id];
        if std::ptr::eq(range.role, &SECONDARY_RANGE) {
            range.role = role;
        }
        if !range.clusters.contains(&cluster.id) {
            range.clusters.push(cluster.id);
        }
        Some(range_id)
    }

    /// Resolves each pod range name in the list `argument` of `block`. Returns `None` if any cannot be identified.
    fn resolve_pod_range_names(
        &mut self,
        cluster: &GkeCluster,
        subnet: Option<SubnetId>,
        block: &BlockReader,
        argument: &'static str,
    ) -> Option<Vec<RangeId>> {
        let resource = &Arc::clone(&self.model[cluster.id].resource);
        // Every name is recorded, even after one that cannot be identified.
        let mut range_ids = Vec::new();
        for item in block.get_list_items(argument) {
            let name = &item.is_present.if_else(&to_optional_string(&item.value), &Symbolic::new_unset());
            let reference = RangeNameArgument { resource, argument, name, role: &POD_RANGE };
            range_ids.push(self.resolve_secondary_range(cluster, subnet, reference));
        }
        range_ids.into_iter().collect()
    }

    /// Adds the ranges that `cluster_with_blocks` declares, and returns its subnets. The first is the one in its
    /// `subnetwork` argument.
    fn add_cluster_ranges(
        &mut self,
        cluster_with_blocks: &ClusterWithBlocks,
        settings: &GkeClusterSettings,
    ) -> Vec<SubnetPodRanges> {
        let cluster = &cluster_with_blocks.cluster;
        let policy_block = cluster_with_blocks.block.get_block("ip_allocation_policy");
        let subnet = get_declared_subnet(&cluster.attachment.subnet);
        let default_ranges = self.add_default_pod_ranges(cluster, settings, subnet);
        let additional_config = policy_block.get_block("additional_pod_ranges_config");
        let additional_ranges = self.resolve_pod_range_names(cluster, subnet, &additional_config, "pod_range_names");
        let pod_ranges =
            default_ranges.zip(additional_ranges).map(|(default, additional)| [default, additional].concat());

        let mut cluster_subnets = vec![SubnetPodRanges { subnet, pod_ranges }];
        for config in policy_block.get_blocks("additional_ip_ranges_config") {
            let subnet = get_declared_subnet(&self.networks.resolve_subnet(&config, &cluster.location));
            let pod_ranges = self.resolve_pod_range_names(cluster, subnet, &config, "pod_ipv4_range_names");
            cluster_subnets.push(SubnetPodRanges { subnet, pod_ranges });
        }
        // With automatic IP address management, GKE creates more subnets and pod ranges as it needs them. An element
        // with both fields `None` represents them.
        let has_auto_ipam = policy_block.get_block("auto_ipam_config").get_bool("enabled").unwrap_or(false);
        if has_auto_ipam.require_constant() != Ok(&false) {
            cluster_subnets.push(SubnetPodRanges { subnet: None, pod_ranges: None });
        }
        self.add_service_range(cluster, &settings.ip_allocation_policy, subnet);
        self.add_control_plane_range(cluster, &settings.master_ipv4_cidr_block);
        cluster_subnets
    }

    /// Adds or resolves the default pod range of `cluster`. Returns `None` if that range is not in the model.
    fn add_default_pod_ranges(
        &mut self,
        cluster: &GkeCluster,
        settings: &GkeClusterSettings,
        subnet: Option<SubnetId>,
    ) -> Option<Vec<RangeId>> {
        let resource = &Arc::clone(&self.model[cluster.id].resource);
        let policy = &settings.ip_allocation_policy;
        let reference = RangeNameArgument {
            resource,
            argument: "cluster_secondary_range_name",
            name: &policy.cluster_secondary_range_name,
            role: &NAMED_CLUSTER_POD_RANGE,
        };
        let named_range = self.resolve_secondary_range(cluster, subnet, reference);
        let cidr_block = get_effective_cidr_block(policy, &policy.cluster_ipv4_cidr_block);
        let text = policy.is_present.if_else(&cidr_block, &settings.cluster_ipv4_cidr);
        let argument =
            if policy.is_present.as_known() == Some(&false) { "cluster_ipv4_cidr" } else { "cluster_ipv4_cidr_block" };
        let managed_ranges = self.add_managed_ranges(cluster, resource, argument, &text, &MANAGED_POD_RANGE);
        match named_range {
            Some(range_id) => Some(vec![range_id]),
            None if managed_ranges.is_empty() => None,
            None => Some(managed_ranges),
        }
    }

    fn add_service_range(&mut self, cluster: &GkeCluster, policy: &IpAllocationPolicy, subnet: Option<SubnetId>) {
        let resource = &Arc::clone(&self.model[cluster.id].resource);
        let name = &policy.services_secondary_range_name;
        let reference =
            RangeNameArgument { resource, argument: "services_secondary_range_name", name, role: &NAMED_SERVICE_RANGE };
        self.resolve_secondary_range(cluster, subnet, reference);
        let text = get_effective_cidr_block(policy, &policy.services_ipv4_cidr_block);
        self.add_managed_ranges(cluster, resource, "services_ipv4_cidr_block", &text, &MANAGED_SERVICE_RANGE);
        let uses_default = name.is_set().logical_or(&text.is_set()).logical_or(&cluster.uses_routes).logical_not();
        if uses_default.as_known() != Some(&false) {
            let default_cidr = Symbolic::known_without_origin(DEFAULT_SERVICE_CIDR.into());
            let range = CidrRange::new(resource, MANAGED_SERVICE_RANGE.cidr, &uses_default, default_cidr)
                .with_argument("services_ipv4_cidr_block");
            self.add_cluster_range(cluster, range);
        }
    }

    fn add_control_plane_range(&mut self, cluster: &GkeCluster, text: &Symbolic<Option<Str>>) {
        if text.as_known() == Some(&None) {
            return;
        }
        let resource = &self.model[cluster.id].resource;
        let range = CidrRange::new(resource, &CONTROL_PLANE_RANGE, &text.is_set(), text.unwrap_or(Str::new()))
            .with_argument("master_ipv4_cidr_block");
        let range_id = self.add_cluster_range(cluster, range);
        if let Some(network) = cluster.attachment.network {
            self.networks.additional_ranges.entry(network).or_default().control_plane_ranges.push(range_id);
        }
    }

    /// Records the node and pod IP addresses that the node pool `pool_id` allocates.
    ///
    /// `created_ranges` are the pod ranges that the node pool creates, if it creates any.
    fn add_pool_demands(
        &mut self,
        cluster_with_blocks: &ClusterWithBlocks,
        pool_id: PoolId,
        network_config: &BlockReader,
        created_ranges: Option<Vec<RangeId>>,
        cluster_subnets: &[SubnetPodRanges],
    ) {
        let cluster = &cluster_with_blocks.cluster;
        let subnet = get_declared_subnet(&self.model[pool_id].subnets[0]);
        let has_explicit_subnet = network_config.get_non_empty_string("subnetwork").as_known() != Some(&None);
        // Without `subnetwork`, GKE creates the node pool in any subnet of the cluster that has free IP addresses.
        let eligible_subnets = cluster_subnets
            .iter()
            .filter(|candidate| !has_explicit_subnet || (subnet.is_some() && candidate.subnet == subnet));

        let node_subnets = if has_explicit_subnet {
            subnet.map(|subnet| vec![subnet])
        } else {
            cluster_subnets.iter().map(|candidate| candidate.subnet).collect()
        };
        if let Some(node_subnets) = node_subnets
            && !node_subnets.is_empty()
        {
            let is_cluster_subnet =
                node_subnets.len() == 1 && get_declared_subnet(&cluster.attachment.subnet) == subnet;
            let endpoint_count = u32::from(is_cluster_subnet && has_endpoint_in_node_subnet(cluster));
            self.ip_usage.add_node_ip_demand(self.model, &node_subnets, pool_id, endpoint_count);
        }

        let range_name = network_config.get_non_empty_string("pod_range");
        let pod_ranges = if created_ranges.is_some() {
            created_ranges
        } else if range_name.as_known() != Some(&None) {
            let range_subnet = if has_explicit_subnet || cluster_subnets.len() == 1 { subnet } else { None };
            self.resolve_pool_pod_range(cluster, pool_id, range_subnet, &range_name).map(|range_id| vec![range_id])
        } else {
            let ranges_by_subnet: Option<Vec<_>> =
                eligible_subnets.map(|candidate| candidate.pod_ranges.as_deref()).collect();
            ranges_by_subnet.map(|ranges| ranges.concat())
        };
        let is_overprovisioning_disabled = is_overprovisioning_disabled(network_config, &cluster_with_blocks.block);
        if let Some(pod_ranges) = pod_ranges
            && !pod_ranges.is_empty()
        {
            let ips_per_node = compute_pod_ips_per_node(&self.model[pool_id].max_pods, &is_overprovisioning_disabled);
            self.ip_usage.add_pod_ip_demand(pod_ranges, pool_id, ips_per_node);
        }
    }

    /// Resolves `name`, the `pod_range` of the node pool `pool_id`, among the secondary ranges of `subnet`.
    fn resolve_pool_pod_range(
        &mut self,
        cluster: &GkeCluster,
        pool_id: PoolId,
        subnet: Option<SubnetId>,
        name: &Symbolic<Option<Str>>,
    ) -> Option<RangeId> {
        // A missing range is not reported if a file with a syntax error may create it.
        let subnet = subnet
            .filter(|&subnet| !self.has_incomplete_module || find_secondary_range(self.model, subnet, name).is_some());
        let resource = &Arc::clone(&self.model[pool_id].resource);
        let reference = RangeNameArgument { resource, argument: "pod_range", name, role: &POD_RANGE };
        self.resolve_secondary_range(cluster, subnet, reference)
    }
}

fn find_secondary_range(model: &Model, subnet: SubnetId, name: &Symbolic<Option<Str>>) -> Option<RangeId> {
    model[subnet].secondary_ranges.iter().copied().find(|&range_id| model[range_id].name.is_provably_equal(name))
}

/// Returns `cidr_block`, or an unset value if `policy` also names a secondary range. The provider rejects that
/// combination.
fn get_effective_cidr_block(policy: &IpAllocationPolicy, cidr_block: &Symbolic<Option<Str>>) -> Symbolic<Option<Str>> {
    let range_name = policy.cluster_secondary_range_name.or_if_unset(&policy.services_secondary_range_name);
    if range_name.is_set().as_known() == Some(&true) { Symbolic::new_unset() } else { cidr_block.clone() }
}

/// Returns `pod_cidr_overprovision_config.disabled` of `network_config`, or else the value of `cluster_block`.
fn is_overprovisioning_disabled(network_config: &BlockReader, cluster_block: &BlockReader) -> Symbolic<bool> {
    let read_flag = |block: &BlockReader| block.get_block("pod_cidr_overprovision_config").get_bool("disabled");
    read_flag(network_config).or_if_unset(&read_flag(&cluster_block.get_block("ip_allocation_policy"))).unwrap_or(false)
}

/// Returns the size of a node's pod CIDR: `max_pods` rounded up to a power of two, and doubled by overprovisioning.
fn compute_pod_ips_per_node(
    max_pods: &Symbolic<Option<i64>>,
    is_overprovisioning_disabled: &Symbolic<bool>,
) -> Symbolic<i64> {
    max_pods.unwrap_or(0).zip_with(is_overprovisioning_disabled, |&max_pods, &is_disabled| {
        let Ok(max_pods) = u16::try_from(max_pods) else { return 0 };
        let ip_count = i64::from(u32::from(max_pods).next_power_of_two());
        if is_disabled { ip_count } else { ip_count * 2 }
    })
}

/// Returns `true` if the private endpoint of `cluster` uses an IP address of the node subnet.
///
/// It does in a private cluster that has neither a CIDR block nor a subnet for its control plane.
fn has_endpoint_in_node_subnet(cluster: &GkeCluster) -> bool {
    let Some(settings) = &cluster.settings else { return false };
    cluster.has_private_nodes.as_known() == Some(&true)
        && settings.master_ipv4_cidr_block.as_known() == Some(&None)
        && settings.private_endpoint_subnetwork.as_known() == Some(&None)
}
