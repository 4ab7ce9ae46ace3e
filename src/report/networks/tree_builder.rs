//! Builds the network tree of one model (one root module in one environment) from its networks, subnets, CIDR ranges
//! and node pools.
//!
//! A capacity (`IpCapacity`) is a set of ranges that node pools allocate IP addresses from, such as a subnet or a pod
//! range. A demand (`IpDemand`) is what one node pool allocates from a capacity.

use std::collections::BTreeMap;

use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cidr::{format_range, get_explicit_cidr, get_range_name, may_be_present};
use super::free_blocks::find_largest_free_blocks;
use super::node::{DisplayedRange, NetworkTreeNode, NodeKind, Remark};
use super::overlaps::OverlapsByRange;
use super::usage::{PoolUsageReport, RangeUsageReport};
use crate::model::{
    ClusterId, IpCapacity, Model, Network, NetworkId, Pool, PoolId, RangeId, ResourceInfo, SubnetId, SubnetRef,
    Symbolic,
};
use crate::report::format_truncated_list;
use crate::report::names::get_name_or_shortened_address;
use crate::source::Str;
use crate::value::{REDACTED, UnknownKind};

/// Why a subnet has no node under a network, and its name if it has one.
type UnresolvedSubnet = (Remark, Option<Str>);

struct NetworkTreeBuilder<'m> {
    model: &'m Model,
    overlaps: OverlapsByRange,
    /// The capacities that are not yet attached to a node, keyed by their sorted ranges.
    pending_capacities: BTreeMap<Vec<RangeId>, &'m IpCapacity>,
    /// Contains `(pool, range)` if `range` belongs to a capacity that has a demand for `pool`.
    counted_pool_ranges: FxHashSet<(PoolId, RangeId)>,
    ranges_with_capacity: FxHashSet<RangeId>,
    pools_by_subnet: FxHashMap<SubnetId, Vec<PoolId>>,
    /// The ranges of each cluster that belong to no subnet, such as its service range.
    ranges_by_cluster: FxHashMap<ClusterId, Vec<RangeId>>,
}

/// Returns the top-level nodes of `model`: its networks, its clusters, and the node pools with an unresolved subnet.
pub(super) fn build_nodes(model: &Model, overlaps: OverlapsByRange) -> Vec<NetworkTreeNode> {
    let mut builder = NetworkTreeBuilder::new(model, overlaps);
    let mut network_nodes: Vec<_> = model.networks.iter().map(|network| builder.build_network_node(network)).collect();
    let mut cluster_nodes: Vec<_> =
        (0..model.clusters.len()).filter_map(|index| builder.build_cluster_node(ClusterId(index))).collect();

    // Each remaining capacity spans the ranges of several nodes.
    let network_by_range: FxHashMap<RangeId, NetworkId> = iter_subnet_ranges(model).collect();
    for capacity in builder.pending_capacities.values() {
        let node = builder.build_shared_ranges_node(capacity);
        match capacity.ranges.iter().find_map(|range_id| network_by_range.get(range_id)) {
            Some(network_id) => network_nodes[network_id.0].children.push(node),
            None => cluster_nodes.push(node),
        }
    }
    // Omit a network that the root module only refers to, if it has no other remark and no subnets.
    network_nodes.retain(|node| node.remarks != [Remark::External] || !node.children.is_empty());
    network_nodes.into_iter().chain(cluster_nodes).chain(build_unresolved_subnets_node(model)).collect()
}

/// Returns the primary and secondary ranges of every subnet, each with the subnet's network.
fn iter_subnet_ranges(model: &Model) -> impl Iterator<Item = (RangeId, NetworkId)> {
    model.subnets.iter().flat_map(|subnet| {
        subnet.ranges.iter().chain(&subnet.secondary_ranges).map(|&range_id| (range_id, subnet.network))
    })
}

fn sort_range_ids(range_ids: &[RangeId]) -> Vec<RangeId> {
    let mut sorted_ids = range_ids.to_vec();
    sorted_ids.sort_unstable();
    sorted_ids
}

fn build_resource_node(kind: NodeKind, resource: &ResourceInfo) -> NetworkTreeNode {
    let mut node = NetworkTreeNode::new(kind);
    node.name = Some(get_name_or_shortened_address(resource).into());
    node.address = Some(resource.address.clone());
    if resource.exists.require_constant().is_err() {
        node.remarks.push(Remark::MayNotExist);
    }
    node
}

fn build_pool_node(model: &Model, pool: &Pool, pool_usage: Option<PoolUsageReport>) -> NetworkTreeNode {
    let mut node = build_resource_node(NodeKind::Pool, &pool.resource);
    node.pool_usage = pool_usage;
    node.cluster_name = Some(get_name_or_shortened_address(&model[pool.cluster].resource));
    if pool.is_temporary {
        node.remarks.push(Remark::TemporaryPool);
    }
    node
}

/// Returns what is known about the subnet of `subnet_ref`, or `None` if it is unset or has a node under a network.
fn classify_unresolved_subnet(subnet_ref: &Symbolic<Option<SubnetRef>>) -> Option<UnresolvedSubnet> {
    if subnet_ref.is_sensitive() {
        return Some((Remark::SensitiveSubnet, Some(REDACTED.into())));
    }
    match subnet_ref.require_constant() {
        Ok(Some(SubnetRef::Declared(_)) | None) => None,
        Ok(Some(external_ref @ SubnetRef::External { display_name: name, .. })) => {
            Some(match external_ref.get_unknown_reason() {
                // The name of an unknown subnet is shown if it is a reference such as `var.subnet_id`, not a phrase.
                Some(reason) if !reason.has_reference_or_path_name() => (Remark::UnknownSubnet, None),
                Some(reason) if reason.kind != UnknownKind::DataSource => (Remark::UnknownSubnet, Some(name.clone())),
                _ => (Remark::External, Some(name.clone())),
            })
        }
        Err(_) => Some((Remark::UnknownSubnet, None)),
    }
}

/// Returns a node with the node pools whose subnet is not in `model`, grouped by subnet, or `None` if there are none.
fn build_unresolved_subnets_node(model: &Model) -> Option<NetworkTreeNode> {
    let mut pool_nodes_by_subnet: BTreeMap<UnresolvedSubnet, Vec<NetworkTreeNode>> = BTreeMap::new();
    for pool in model.iter_pools_after_apply() {
        let mut subnets: Vec<_> = pool.subnets.iter().filter_map(classify_unresolved_subnet).collect();
        subnets.dedup();
        if pool.subnets.iter().all(|subnet_ref| subnet_ref.require_constant() == Ok(&None)) {
            subnets.push((Remark::DefaultSubnet, None));
        }
        for subnet in subnets {
            pool_nodes_by_subnet.entry(subnet).or_default().push(build_pool_node(model, pool, None));
        }
    }
    if pool_nodes_by_subnet.is_empty() {
        return None;
    }
    let subnet_nodes = pool_nodes_by_subnet.into_iter().map(|((remark, name), children)| NetworkTreeNode {
        name,
        remarks: vec![remark],
        children,
        ..NetworkTreeNode::new(NodeKind::Subnet)
    });
    Some(NetworkTreeNode { children: subnet_nodes.collect(), ..NetworkTreeNode::new(NodeKind::UnresolvedSubnets) })
}

/// Returns the non-temporary node pools on each subnet of `model`, except those whose subnet reference is sensitive.
fn group_pools_by_subnet(model: &Model) -> FxHashMap<SubnetId, Vec<PoolId>> {
    let mut pools_by_subnet: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (pool_id, pool) in (0..).map(PoolId).zip(&model.pools).filter(|(_, pool)| !pool.is_temporary) {
        for subnet_ref in pool.subnets.iter().filter(|subnet_ref| !subnet_ref.is_sensitive()) {
            if let Ok(Some(SubnetRef::Declared(subnet_id))) = subnet_ref.require_constant() {
                pools_by_subnet.entry(*subnet_id).or_default().push(pool_id);
            }
        }
    }
    pools_by_subnet
}

/// Returns the ranges of each cluster of `model` that belong to no subnet.
fn group_ranges_by_cluster(model: &Model) -> FxHashMap<ClusterId, Vec<RangeId>> {
    let subnet_range_ids: FxHashSet<_> = iter_subnet_ranges(model).map(|(range_id, _)| range_id).collect();
    let mut ranges_by_cluster: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (range_id, range) in (0..).map(RangeId).zip(&model.ranges) {
        if !subnet_range_ids.contains(&range_id) {
            for &cluster_id in &range.clusters {
                ranges_by_cluster.entry(cluster_id).or_default().push(range_id);
            }
        }
    }
    ranges_by_cluster
}

impl<'m> NetworkTreeBuilder<'m> {
    fn new(model: &'m Model, overlaps: OverlapsByRange) -> Self {
        let mut builder = Self {
            model,
            overlaps,
            pending_capacities: BTreeMap::new(),
            counted_pool_ranges: FxHashSet::default(),
            ranges_with_capacity: FxHashSet::default(),
            pools_by_subnet: group_pools_by_subnet(model),
            ranges_by_cluster: group_ranges_by_cluster(model),
        };
        for capacity in model.ip_capacities.iter().filter(|capacity| !capacity.ranges.is_empty()) {
            builder.pending_capacities.insert(sort_range_ids(&capacity.ranges), capacity);
            for &range_id in &capacity.ranges {
                builder.ranges_with_capacity.insert(range_id);
                builder.counted_pool_ranges.extend(capacity.demands.iter().map(|demand| (demand.pool, range_id)));
            }
        }
        builder
    }

    fn build_displayed_ranges(&self, range_ids: &[RangeId]) -> Vec<DisplayedRange> {
        let mut displayed_ranges = Vec::new();
        for range_id in range_ids {
            let range = &self.model[*range_id];
            if !may_be_present(range) {
                continue;
            }
            // `cidr` is `None` if `range` is unknown, sensitive or only a prefix length.
            let cidr = get_explicit_cidr(range);
            // An overlap would reveal the addresses of a sensitive range.
            let overlaps = match self.overlaps.get(range_id) {
                Some(overlaps) if cidr.is_some() => overlaps.clone(),
                _ => Vec::new(),
            };
            displayed_ranges.push(DisplayedRange { cidr, text: format_range(range), overlaps });
        }
        displayed_ranges
    }

    /// Sets the ranges of `node` to `range_ids`, and adds their usage if a capacity consists of exactly those ranges.
    fn attach_ranges(&mut self, node: &mut NetworkTreeNode, range_ids: &[RangeId]) {
        node.ranges = self.build_displayed_ranges(range_ids);
        if let Some(capacity) = self.pending_capacities.remove(&sort_range_ids(range_ids)) {
            self.attach_usage(node, capacity);
        } else if range_ids.iter().any(|range_id| self.ranges_with_capacity.contains(range_id)) {
            node.remarks.push(Remark::SharedUsage);
        }
    }

    /// Adds the usage of `capacity` to `node`, with a child for each node pool that allocates from it.
    fn attach_usage(&self, node: &mut NetworkTreeNode, capacity: &IpCapacity) {
        let range_usage = RangeUsageReport::from_capacity(self.model, capacity);
        for demand in &capacity.demands {
            let pool = &self.model[demand.pool];
            let pool_usage = PoolUsageReport::from_demand(self.model, capacity, demand);
            // A temporary node pool is deleted before the others are created, so it is listed only if its own usage is
            // the peak usage.
            let is_listed = !pool.is_temporary || pool_usage.used_ips.min == range_usage.used_ips.min.max(1);
            if is_listed && !pool.subnets.iter().any(Symbolic::is_sensitive) {
                node.children.push(build_pool_node(self.model, pool, Some(pool_usage)));
            }
        }
        node.range_usage = Some(range_usage);
    }

    /// Returns the node of `capacity`, which spans several subnets or ranges.
    fn build_shared_ranges_node(&self, capacity: &IpCapacity) -> NetworkTreeNode {
        let ranges = capacity.ranges.iter().map(|&range_id| &self.model[range_id]);
        let mut range_names: Vec<_> = ranges
            .map(|range| get_range_name(range).unwrap_or_else(|| get_name_or_shortened_address(&range.resource).into()))
            .collect();
        range_names.dedup();
        let mut node = NetworkTreeNode::new(NodeKind::SharedRanges);
        node.remarks.push(Remark::Relation(format!("across {}", format_truncated_list(&range_names))));
        self.attach_usage(&mut node, capacity);
        node
    }

    fn build_network_node(&mut self, network: &Network) -> NetworkTreeNode {
        let mut node = build_resource_node(NodeKind::Network, &network.resource);
        node.ranges = self.build_displayed_ranges(&network.address_spaces);
        if !network.is_declared {
            node.remarks.push(Remark::External);
        }
        if !network.peers.is_empty() {
            let peer_names: Vec<_> = network
                .peers
                .iter()
                .map(|&peer_id| get_name_or_shortened_address(&self.model[peer_id].resource))
                .collect();
            node.remarks.push(Remark::Relation(format!("peered with {}", format_truncated_list(&peer_names))));
        }
        node.children = network.subnets.iter().map(|&subnet_id| self.build_subnet_node(subnet_id)).collect();
        // Subnets are sorted by IP address, and those without a known CIDR block are last.
        node.children.sort_by_key(|subnet_node| {
            let cidr = subnet_node.ranges.first().and_then(|range| range.cidr);
            (cidr.is_none(), cidr)
        });
        if !node.ranges.is_empty() {
            node.free_blocks = Some(self.find_free_blocks(network, &node));
        }
        node
    }

    /// Returns the largest unallocated CIDR blocks of `network`. Its subnets count as allocated. If a cluster has a
    /// node pool in `network`, the cluster's own ranges, such as its service range, count as allocated too.
    ///
    /// Returns `None` if a range of `network_node` or of its subnets is unknown, because that range could be anywhere.
    fn find_free_blocks(&self, network: &Network, network_node: &NetworkTreeNode) -> Option<Vec<String>> {
        let address_spaces: Vec<IpNet> = network_node.ranges.iter().map(|range| range.cidr).collect::<Option<_>>()?;
        let subnet_ranges = network_node.children.iter().flat_map(|subnet_node| &subnet_node.ranges);
        let mut allocated_cidrs: Vec<IpNet> = subnet_ranges.map(|range| range.cidr).collect::<Option<_>>()?;
        let pool_ids = network.subnets.iter().filter_map(|subnet_id| self.pools_by_subnet.get(subnet_id)).flatten();
        let cluster_ids: FxHashSet<_> = pool_ids.map(|&pool_id| self.model[pool_id].cluster).collect();
        let cluster_range_ids = cluster_ids.iter().filter_map(|id| self.ranges_by_cluster.get(id)).flatten();
        allocated_cidrs.extend(cluster_range_ids.filter_map(|&range_id| get_explicit_cidr(&self.model[range_id])));
        Some(find_largest_free_blocks(&address_spaces, &allocated_cidrs).iter().map(ToString::to_string).collect())
    }

    fn build_subnet_node(&mut self, subnet_id: SubnetId) -> NetworkTreeNode {
        let model = self.model;
        let subnet = &model[subnet_id];
        let mut node = build_resource_node(NodeKind::Subnet, &subnet.resource);
        self.attach_ranges(&mut node, &subnet.ranges);
        for &pool_id in self.pools_by_subnet.get(&subnet_id).into_iter().flatten() {
            // If no capacity of the subnet has a demand for this node pool, the number of IP addresses that it uses is
            // unknown.
            if !subnet.ranges.iter().any(|&range_id| self.counted_pool_ranges.contains(&(pool_id, range_id))) {
                node.children.push(build_pool_node(model, &model[pool_id], Some(PoolUsageReport::UNKNOWN)));
                if let Some(usage) = &mut node.range_usage {
                    usage.used_ips.max = None;
                }
            }
        }
        for &range_id in &subnet.secondary_ranges {
            if may_be_present(&model[range_id]) {
                node.children.push(self.build_secondary_range_node(range_id));
            }
        }
        node
    }

    /// Returns the node of a subnet's secondary range. If it has no usage to show, a remark names its clusters.
    fn build_secondary_range_node(&mut self, range_id: RangeId) -> NetworkTreeNode {
        let mut node = self.build_range_node(&[range_id]);
        let cluster_ids = &self.model[range_id].clusters;
        if !cluster_ids.is_empty() && node.range_usage.is_none() {
            let cluster_names: Vec<_> =
                cluster_ids.iter().map(|&id| get_name_or_shortened_address(&self.model[id].resource)).collect();
            node.remarks.push(Remark::Relation(format!("of cluster {}", format_truncated_list(&cluster_names))));
        }
        node
    }

    /// Returns one node for `range_ids`, which must be non-empty and have the same role.
    fn build_range_node(&mut self, range_ids: &[RangeId]) -> NetworkTreeNode {
        let first_range = &self.model[range_ids[0]];
        let mut node = NetworkTreeNode::new(NodeKind::Range(first_range.role.json_kind));
        node.name = get_range_name(first_range);
        node.address = Some(first_range.resource.address.clone());
        self.attach_ranges(&mut node, range_ids);
        node
    }

    /// Returns the node of a cluster, or `None` if it has no range outside a subnet.
    fn build_cluster_node(&mut self, cluster_id: ClusterId) -> Option<NetworkTreeNode> {
        let model = self.model;
        let mut range_ids = self.ranges_by_cluster.get(&cluster_id)?.clone();
        range_ids.retain(|&range_id| may_be_present(&model[range_id]));
        if range_ids.is_empty() {
            return None;
        }
        // An unnamed range shares the node of the preceding range if both have the same role. `json_kind` is the name
        // of that role, such as "service range".
        let range_groups = range_ids.chunk_by(|&previous_id, &next_id| {
            model[previous_id].role.json_kind == model[next_id].role.json_kind
                && get_range_name(&model[next_id]).is_none()
        });
        let mut node = build_resource_node(NodeKind::Cluster, &model[cluster_id].resource);
        node.children = range_groups.map(|group_ids| self.build_range_node(group_ids)).collect();
        Some(node)
    }
}
