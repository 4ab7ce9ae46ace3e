//! Reads the service and pod CIDR blocks of an AKS cluster, and requires that they overlap no other CIDR block.

use std::sync::LazyLock;

use super::reserved_cidrs::iter_aks_reservations;
use crate::descriptors::constraints::aks;
use crate::model::aks::{AksCluster, NetworkMode, has_service_cidr};
use crate::model::{
    CidrRange, IpCapacity, IpDemand, Model, NetworkId, NonOverlapConstraint, RangeId, RangeRole, StaticIp, Symbolic,
};
use crate::providers::reader::{BlockReader, to_string_or_empty};

/// Overlay and kubenet assign a /24 of the pod CIDR block to each node.
const POD_CIDR_IPS_PER_NODE: i64 = 256;

/// The two arguments of `network_profile` that set one kind of CIDR block.
struct CidrArguments {
    /// The argument that takes one CIDR block.
    name: &'static str,
    /// The argument that takes a list, for a dual-stack cluster.
    list_name: &'static str,
    /// The CIDR block that AKS uses if neither argument is set.
    default_cidr: &'static str,
    role: RangeRole,
}

static SERVICE_CIDR_ARGUMENTS: LazyLock<CidrArguments> = LazyLock::new(|| CidrArguments {
    name: "service_cidr",
    list_name: "service_cidrs",
    default_cidr: "10.0.0.0/16",
    role: RangeRole {
        prefix_length_constraint: Some(&aks::SERVICE_CIDR_SIZE),
        ipv4_prefix_lengths: 12..=32,
        reservations: Vec::leak(iter_aks_reservations(&aks::SERVICE_CIDR_RESERVED).collect()),
        ..RangeRole::new("service range", "AKS")
    },
});

static POD_CIDR_ARGUMENTS: LazyLock<CidrArguments> = LazyLock::new(|| CidrArguments {
    name: "pod_cidr",
    list_name: "pod_cidrs",
    default_cidr: "10.244.0.0/16",
    role: RangeRole {
        reservations: Vec::leak(iter_aks_reservations(&aks::POD_CIDR_RESERVED).collect()),
        ..RangeRole::new("pod range", "AKS")
    },
});

/// The service and pod CIDR blocks of one cluster.
pub(super) struct ClusterRanges {
    service_ranges: Vec<RangeId>,
    pod_ranges: Vec<RangeId>,
    /// Whether the cluster is known to use overlay mode.
    is_overlay: bool,
}

/// Adds the CIDR blocks and the DNS service IP address in the `network_profile` of `cluster` to `model`.
pub(super) fn add_cluster_ranges(
    model: &mut Model,
    cluster: &AksCluster,
    network_profile: &BlockReader,
) -> ClusterRanges {
    let has_service_range = Symbolic::known_without_origin(true);
    let service_ranges = add_ranges(model, cluster, network_profile, &SERVICE_CIDR_ARGUMENTS, &has_service_range);
    let has_pod_range = cluster.network_mode.and_then(|mode, origin| match mode {
        // There is no default with a user-installed CNI plugin, but the control plane routes to a `pod_cidr` if set.
        NetworkMode::BringYourOwnCni => network_profile.get_non_empty_string("pod_cidr").is_set(),
        _ => Symbolic::new(*mode != NetworkMode::NodeSubnet, origin.clone()),
    });
    let pod_ranges = add_ranges(model, cluster, network_profile, &POD_CIDR_ARGUMENTS, &has_pod_range);
    add_dns_service_ip(model, cluster, network_profile, &service_ranges);
    add_pod_range_capacity(model, cluster, &pod_ranges);
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &aks::SERVICE_CIDR_OVERLAPS_POD_CIDR,
        ranges: service_ranges.clone(),
        other_ranges: Some(pod_ranges.clone()),
        help: "change `service_cidr` or `pod_cidr`: they must not overlap",
    });
    let is_overlay = cluster.network_mode.as_known() == Some(&NetworkMode::Overlay);
    ClusterRanges { service_ranges, pod_ranges, is_overlay }
}

/// Adds the CIDR blocks that `arguments` set, or else their default. They are present only where `is_used` is true.
fn add_ranges(
    model: &mut Model,
    cluster: &AksCluster,
    network_profile: &BlockReader,
    arguments: &'static CidrArguments,
    is_used: &Symbolic<bool>,
) -> Vec<RangeId> {
    let resource = model[cluster.id].resource.clone();
    let single_cidr = network_profile.get_non_empty_string(arguments.name);
    let list_items = network_profile.get_list_items(arguments.list_name);
    let single_cidr_or_default = single_cidr.unwrap_or(arguments.default_cidr.into());
    let mut range_ids = Vec::new();
    let mut add_range = |mut range: CidrRange| {
        if range.is_present.as_known() != Some(&false) {
            range.clusters.push(cluster.id);
            range_ids.push(model.add_range(range));
        }
    };
    // The default applies only if the list is empty too.
    let is_single_cidr_used =
        if list_items.is_empty() { is_used.clone() } else { is_used.logical_and(&single_cidr.is_set()) };
    let single_range = CidrRange::new(&resource, &arguments.role, &is_single_cidr_used, single_cidr_or_default.clone());
    add_range(single_range.with_argument(arguments.name));
    for item in &list_items {
        let text = to_string_or_empty(&item.value);
        let repeats_single_cidr =
            single_cidr.as_known() != Some(&None) && single_cidr_or_default.is_provably_equal(&text);
        if !repeats_single_cidr {
            let range = CidrRange::new(&resource, &arguments.role, &is_used.logical_and(&item.is_present), text);
            add_range(range.with_list_argument(arguments.list_name));
        }
    }
    range_ids
}

/// Requires that `dns_service_ip` is in the first IPv4 range of `service_ranges`, or in the first range if none is.
fn add_dns_service_ip(
    model: &mut Model,
    cluster: &AksCluster,
    network_profile: &BlockReader,
    service_ranges: &[RangeId],
) {
    let is_service_cidr_set = has_service_cidr(
        &network_profile.get_non_empty_string("service_cidr"),
        &network_profile.get_string_list("service_cidrs"),
    );
    let is_ipv6 = |range: RangeId| matches!(model[range].cidr.as_known(), Some(Ok(cidr)) if cidr.addr().is_ipv6());
    let Some(&range) = service_ranges.iter().find(|&&range| !is_ipv6(range)).or(service_ranges.first()) else { return };
    let dns_service_ip = network_profile.get_non_empty_string("dns_service_ip");
    model.static_ips.push(StaticIp {
        resource: model[cluster.id].resource.clone(),
        argument_name: "dns_service_ip",
        // `dns_service_ip` without `service_cidr` violates a constraint of its own.
        text: is_service_cidr_set.if_else(&dns_service_ip, &Symbolic::new_unset()),
        range,
        // The first IP address belongs to the `kubernetes` Service.
        reserved_offsets: &[1],
    });
}

/// Adds the demand of each node pool of `cluster` for the IP addresses of `pod_ranges`.
fn add_pod_range_capacity(model: &mut Model, cluster: &AksCluster, pod_ranges: &[RangeId]) {
    if pod_ranges.is_empty() {
        return;
    }
    // How a user-installed CNI plugin divides the pod CIDR block among nodes is unknown.
    let network_modes = cluster.network_mode.collect_branches();
    if network_modes.iter().any(|mode| mode.as_known() == Some(&NetworkMode::BringYourOwnCni)) {
        return;
    }
    let demands = cluster.node_pools.iter().map(|node_pool| IpDemand {
        pool: node_pool.id,
        ips_per_node: Symbolic::new(POD_CIDR_IPS_PER_NODE, cluster.network_mode.origin.clone()),
        max_ips_per_node: None,
    });
    model.ip_capacities.push(IpCapacity {
        ranges: pod_ranges.to_vec(),
        reserved_ip_count: 0,
        demands: demands.collect(),
        must_fit_max_node_counts: cluster.network_mode.is_mode(NetworkMode::Overlay),
    });
}

/// Requires that the CIDR blocks of `clusters`, which are all in `network`, overlap neither its subnets nor its peers.
pub(super) fn add_network_overlap_constraints(model: &mut Model, network: NetworkId, clusters: &[ClusterRanges]) {
    add_subnet_overlap_constraints(model, network, clusters);
    add_peer_overlap_constraints(model, network, clusters);
}

fn add_subnet_overlap_constraints(model: &mut Model, network: NetworkId, clusters: &[ClusterRanges]) {
    let subnet_ranges: Vec<_> =
        model[network].subnets.iter().flat_map(|&subnet| &model[subnet].ranges).copied().collect();
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &aks::SERVICE_CIDR_OVERLAPS_SUBNET,
        ranges: clusters.iter().flat_map(|cluster| &cluster.service_ranges).copied().collect(),
        other_ranges: Some(subnet_ranges.clone()),
        help: "set `service_cidr` to a CIDR block that overlaps no subnet of the cluster's virtual network, and \
               `dns_service_ip` to an IP address in it",
    });
    // The sources that the constraint cites confirm only for overlay mode that AKS rejects a pod CIDR block that
    // overlaps a subnet.
    let overlay_clusters = clusters.iter().filter(|cluster| cluster.is_overlay);
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &aks::POD_CIDR_OVERLAPS_SUBNET,
        ranges: overlay_clusters.flat_map(|cluster| &cluster.pod_ranges).copied().collect(),
        other_ranges: Some(subnet_ranges),
        help: "set `pod_cidr` to a CIDR block that overlaps no subnet of the cluster's virtual network",
    });
}

/// AKS accepts an overlap with a peered network, which only matters if pods connect to that network. The constraint
/// for a default CIDR block therefore has a lower severity than that for a CIDR block that the user chose.
fn add_peer_overlap_constraints(model: &mut Model, network: NetworkId, clusters: &[ClusterRanges]) {
    let peer_ranges: Vec<_> =
        model[network].peers.iter().flat_map(|&peer| &model[peer].address_spaces).copied().collect();
    let mut default_ranges = Vec::new();
    let mut custom_ranges = Vec::new();
    let mut classify_range = |range: RangeId, arguments: &CidrArguments| {
        if model[range].text.as_known().is_some_and(|text| text == arguments.default_cidr) {
            default_ranges.push(range);
        } else {
            custom_ranges.push(range);
        }
    };
    for &range in clusters.iter().flat_map(|cluster| &cluster.service_ranges) {
        classify_range(range, &SERVICE_CIDR_ARGUMENTS);
    }
    for &range in clusters.iter().flat_map(|cluster| &cluster.pod_ranges) {
        classify_range(range, &POD_CIDR_ARGUMENTS);
    }
    for (constraint, ranges) in [
        (&aks::CIDR_OVERLAPS_PEERED_NETWORK, custom_ranges),
        (&aks::DEFAULT_CIDR_OVERLAPS_PEERED_NETWORK, default_ranges),
    ] {
        model.non_overlap_constraints.push(NonOverlapConstraint {
            constraint,
            ranges,
            other_ranges: Some(peer_ranges.clone()),
            help: "change `service_cidr` or `pod_cidr`: pods cannot reach a peered network that either overlaps",
        });
    }
}
