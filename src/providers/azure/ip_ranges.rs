//! Connects AKS clusters to their virtual networks: the IP addresses that node pools use in each subnet, and the CIDR
//! blocks that a virtual network with a cluster must avoid.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::ClusterWithBlock;
use super::cluster_ranges::{ClusterRanges, add_cluster_ranges, add_network_overlap_constraints};
use super::reserved_cidrs::iter_aks_reservations;
use crate::descriptors::constraints::aks;
use crate::model::aks::{AksCluster, AksNodePool, NetworkMode};
use crate::model::{
    CidrReservation, IpCapacity, IpDemand, Model, NetworkId, Pool, RangeId, SubnetId, SubnetRef, Symbolic,
};

/// Azure reserves the first four IP addresses of a subnet and the last one.
const RESERVED_SUBNET_IP_COUNT: u32 = 5;
/// A node allocates the IP addresses of a pod subnet in batches of this size.
const POD_IP_BATCH_SIZE: i64 = 16;

/// Adds the CIDR blocks of the clusters in `clusters_with_blocks`, and the IP address demands of their node pools, to
/// `model`.
pub(super) fn add_ip_allocations(model: &mut Model, clusters_with_blocks: &[ClusterWithBlock]) {
    let mut subnet_capacities: BTreeMap<SubnetId, IpCapacity> = BTreeMap::new();
    let mut ranges_by_network: BTreeMap<NetworkId, Vec<ClusterRanges>> = BTreeMap::new();
    for ClusterWithBlock { cluster, block } in clusters_with_blocks {
        add_subnet_demands(&mut subnet_capacities, model, cluster);
        if let Some(block) = block {
            let ranges = add_cluster_ranges(model, cluster, &block.get_block("network_profile"));
            if let Some(network) = find_cluster_network(model, cluster) {
                ranges_by_network.entry(network).or_default().push(ranges);
            }
        }
    }
    for (network, cluster_ranges) in ranges_by_network {
        add_network_overlap_constraints(model, network, &cluster_ranges);
    }
    let networks_with_pools: BTreeSet<_> = subnet_capacities.keys().map(|&subnet| model[subnet].network).collect();
    for network in networks_with_pools {
        add_network_reservations(model, network);
    }
    model.ip_capacities.extend(subnet_capacities.into_values());
}

/// Adds the demand of each node pool of `cluster` to the `subnet_capacities` of its node subnet and its pod subnet.
fn add_subnet_demands(subnet_capacities: &mut BTreeMap<SubnetId, IpCapacity>, model: &Model, cluster: &AksCluster) {
    // In overlay mode, the apply fails if a subnet is too small for the maximum node count. No such check is known for
    // the other modes, so `must_fit_max_node_counts` is false if any cluster in the subnet is known to use another
    // mode.
    let is_overlay = cluster.network_mode.is_mode(NetworkMode::Overlay);
    let mut add_demand = |subnet: SubnetId, demand: IpDemand| {
        let capacity = subnet_capacities.entry(subnet).or_insert_with(|| IpCapacity {
            ranges: model[subnet].ranges.clone(),
            reserved_ip_count: RESERVED_SUBNET_IP_COUNT,
            demands: Vec::new(),
            must_fit_max_node_counts: is_overlay.clone(),
        });
        if is_overlay.as_known() == Some(&false) {
            capacity.must_fit_max_node_counts = is_overlay.clone();
        }
        capacity.demands.push(demand);
    };
    for node_pool in &cluster.node_pools {
        let pool = &model[node_pool.id];
        // An AKS node pool has exactly one element in `subnets`: its node subnet.
        if let Some(subnet) = get_declared_subnet(&pool.subnets[0]) {
            add_demand(subnet, compute_node_subnet_demand(pool, node_pool, &cluster.network_mode));
        }
        if let Some(subnet) = get_declared_subnet(&node_pool.pod_subnet) {
            add_demand(subnet, compute_pod_subnet_demand(pool, node_pool));
        }
    }
}

/// A node uses one IP address of its subnet, plus `max_pods` if its pods get their IP addresses from that subnet.
fn compute_node_subnet_demand(pool: &Pool, node_pool: &AksNodePool, network_mode: &Symbolic<NetworkMode>) -> IpDemand {
    let pods_use_node_subnet =
        network_mode.is_mode(NetworkMode::NodeSubnet).logical_and(&node_pool.has_pod_subnet_id.logical_not());
    // `zip_with` adds the origin of `network_mode`, so that a finding also points to `network_plugin`.
    let node_and_pod_ip_count =
        pool.max_pods.unwrap_or(0).zip_with(network_mode, |max_pods, _| max_pods.saturating_add(1));
    IpDemand {
        pool: node_pool.id,
        ips_per_node: pods_use_node_subnet.if_else(&node_and_pod_ip_count, &Symbolic::known_without_origin(1)),
        max_ips_per_node: None,
    }
}

/// A node uses at least one batch of its pod subnet, and at most `max_pods` rounded up to whole batches.
fn compute_pod_subnet_demand(pool: &Pool, node_pool: &AksNodePool) -> IpDemand {
    let round_up_to_batch =
        |count: &i64| count.saturating_add(POD_IP_BATCH_SIZE - 1) / POD_IP_BATCH_SIZE * POD_IP_BATCH_SIZE;
    IpDemand {
        pool: node_pool.id,
        ips_per_node: node_pool.pod_subnet.map(|_| POD_IP_BATCH_SIZE),
        max_ips_per_node: Some(pool.max_pods.unwrap_or(0).map(round_up_to_batch)),
    }
}

/// Returns the subnet that `subnet_ref` refers to in every branch, if the root module declares it.
fn get_declared_subnet(subnet_ref: &Symbolic<Option<SubnetRef>>) -> Option<SubnetId> {
    match subnet_ref.require_constant() {
        Ok(Some(SubnetRef::Declared(subnet))) => Some(*subnet),
        _ => None,
    }
}

/// Returns the virtual network of `cluster`. All its subnets are in one network, so any of them identifies it.
fn find_cluster_network(model: &Model, cluster: &AksCluster) -> Option<NetworkId> {
    let get_node_subnet = |node_pool: &AksNodePool| &model[node_pool.id].subnets[0];
    // If the default node pool has no `vnet_subnet_id`, AKS creates a virtual network, which is not in the model.
    if get_node_subnet(cluster.node_pools.first()?).as_known() == Some(&None) {
        return None;
    }
    let subnet = cluster.node_pools.iter().map(get_node_subnet).find_map(get_declared_subnet)?;
    Some(model[subnet].network)
}

/// Requires that the subnets of `network`, which has AKS node pools, avoid the CIDR blocks that AKS reserves.
///
/// Address spaces are checked more leniently than subnets, because it is not documented whether AKS rejects an overlap
/// outside every subnet. If `network` has several address spaces, an address space without subnets is skipped. An
/// address space may also strictly contain a reserved block.
fn add_network_reservations(model: &mut Model, network: NetworkId) {
    let subnet_ranges: Vec<_> =
        model[network].subnets.iter().flat_map(|&subnet| &model[subnet].ranges).copied().collect();
    let address_spaces = model[network].address_spaces.clone();
    for &address_space in &address_spaces {
        if address_spaces.len() == 1 || subnet_ranges.iter().any(|&range| contains_range(model, address_space, range)) {
            let reservations = iter_aks_reservations(&aks::NETWORK_CIDR_RESERVED)
                .map(|reservation| CidrReservation { allows_supernet: true, ..reservation });
            model[address_space].reservations.extend(reservations);
        }
    }
    for range in subnet_ranges {
        model[range].reservations.extend(iter_aks_reservations(&aks::NETWORK_CIDR_RESERVED));
    }
}

/// Returns `true` if both CIDR blocks are known and valid, and `outer` contains `inner`.
fn contains_range(model: &Model, outer: RangeId, inner: RangeId) -> bool {
    match (model[outer].cidr.as_known(), model[inner].cidr.as_known()) {
        (Some(Ok(outer_cidr)), Some(Ok(inner_cidr))) => outer_cidr.contains(inner_cidr),
        _ => false,
    }
}
