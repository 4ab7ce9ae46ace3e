//! Adds the service CIDR block and the remote network CIDR blocks of an EKS cluster to the model.

use super::vpc_ranges::{RFC_1918_RANGES, collect_subnet_ranges};
use crate::descriptors::constraints::eks;
use crate::model::eks::{EksCluster, get_declared_subnet};
use crate::model::{CidrRange, CidrReservation, Model, NonOverlapConstraint, RangeId, RangeRole};
use crate::providers::reader::{BlockReader, to_string_or_empty};
use crate::source::Str;

static SERVICE_RANGE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&eks::SERVICE_CIDR_PREFIX_LENGTH),
    ipv4_prefix_lengths: 12..=24,
    host_bits_constraint: Some(&eks::CIDR_HOST_BITS),
    allowed_cidrs: Some((&eks::SERVICE_CIDR_NOT_PRIVATE, &RFC_1918_RANGES)),
    reservations: &[CidrReservation {
        allows_supernet: true,
        ..CidrReservation::from_ipv4(
            &eks::SERVICE_CIDR_SHARED_ADDRESS_SPACE,
            [100, 64, 0, 0],
            10,
            // This clause follows "overlaps CIDR, which" in the message.
            "the EKS API reference does not allow for `service_ipv4_cidr`",
        )
    }],
    ..RangeRole::new("service range", "EKS")
};
static REMOTE_NODE_RANGE: RangeRole = build_remote_range_role("remote node range");
static REMOTE_POD_RANGE: RangeRole = build_remote_range_role("remote pod range");

const fn build_remote_range_role(json_kind: &'static str) -> RangeRole {
    RangeRole { host_bits_constraint: Some(&eks::CIDR_HOST_BITS), ..RangeRole::new(json_kind, "EKS") }
}

/// Adds the CIDR blocks of the cluster `block`, whose settings are `settings`, and their non-overlap constraints.
pub(super) fn add_cluster_ranges(model: &mut Model, settings: &EksCluster, block: &BlockReader) {
    let service_ranges = Vec::from_iter(add_service_range(model, settings));
    let remote_ranges = add_remote_ranges(model, settings, block);
    let vpc_ranges = collect_vpc_ranges(model, settings);
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &eks::REMOTE_NETWORK_OVERLAP,
        ranges: remote_ranges,
        other_ranges: Some([service_ranges.as_slice(), &vpc_ranges].concat()),
        help: "change `cidrs` in `remote_network_config`: they must not overlap the VPC or `service_ipv4_cidr`",
    });
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &eks::SERVICE_CIDR_OVERLAP,
        ranges: service_ranges,
        other_ranges: Some(vpc_ranges),
        help: "set `service_ipv4_cidr` to a CIDR block outside the VPC, or remove it so that EKS assigns one",
    });
}

/// Adds `service_ipv4_cidr`, unless it is unset or the cluster uses IPv6.
fn add_service_range(model: &mut Model, settings: &EksCluster) -> Option<RangeId> {
    let is_present = settings.service_ipv4_cidr.is_set().logical_and(&settings.is_ipv6.logical_not());
    let cidr_text = settings.service_ipv4_cidr.unwrap_or(Str::new());
    let range = CidrRange::new(&model[settings.cluster].resource, &SERVICE_RANGE, &is_present, cidr_text)
        .with_argument("service_ipv4_cidr");
    if range.is_present.as_known() == Some(&false) {
        return None;
    }
    Some(model.add_range(CidrRange { clusters: vec![settings.cluster], ..range }))
}

/// Adds the `cidrs` of `remote_network_config`, which belong to hybrid nodes and their pods.
fn add_remote_ranges(model: &mut Model, settings: &EksCluster, block: &BlockReader) -> Vec<RangeId> {
    let resource = model[settings.cluster].resource.clone();
    let remote_network_config = block.get_block("remote_network_config");
    let mut range_ids = Vec::new();
    for (block_type, argument_path, role) in [
        ("remote_node_networks", "remote_node_networks.cidrs", &REMOTE_NODE_RANGE),
        ("remote_pod_networks", "remote_pod_networks.cidrs", &REMOTE_POD_RANGE),
    ] {
        for cidr in remote_network_config.get_block(block_type).get_list_items("cidrs") {
            let range = CidrRange::new(&resource, role, &cidr.is_present, to_string_or_empty(&cidr.value));
            range_ids.push(model.add_range(range.with_list_argument(argument_path)));
        }
    }
    range_ids
}

/// Returns the CIDR blocks of the cluster's VPC. If the root module does not declare the VPC, returns the CIDR blocks
/// of the VPC's declared subnets instead.
fn collect_vpc_ranges(model: &Model, settings: &EksCluster) -> Vec<RangeId> {
    let Some(subnet_id) = settings.subnet_ids.iter().find_map(get_declared_subnet) else { return Vec::new() };
    let vpc = &model[model[subnet_id].network];
    if vpc.is_declared { vpc.address_spaces.clone() } else { collect_subnet_ranges(model, &vpc.subnets) }
}
