//! The limits on the CIDR blocks of a VPC and its subnets: prefix lengths, overlaps and secondary CIDR blocks.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use crate::descriptors::Constraint;
use crate::descriptors::constraints::eks;
use crate::model::{CidrReservation, Model, NetworkId, NonOverlapConstraint, RangeId, RangeRole, SubnetId};

/// The three private IPv4 ranges of RFC 1918.
pub(super) const RFC_1918_RANGES: [IpNet; 3] = [
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 8)),
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(172, 16, 0, 0), 12)),
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16)),
];

/// The role of a VPC's primary or secondary `cidr_block`.
pub(super) static VPC_RANGE: RangeRole = build_range_role("block", &eks::VPC_PREFIX_LENGTH);
/// The role of a subnet's `cidr_block`.
pub(super) static SUBNET_RANGE: RangeRole = build_range_role("range", &eks::SUBNET_PREFIX_LENGTH);
/// The role of a subnet's `cidr_block` before version 3 of the provider, which does not validate it.
pub(super) static LEGACY_SUBNET_RANGE: RangeRole = RangeRole {
    host_bits_constraint: Some(&eks::LEGACY_SUBNET_HOST_BITS),
    ..build_range_role("range", &eks::SUBNET_PREFIX_LENGTH)
};

const fn build_range_role(json_kind: &'static str, size_constraint: &'static Constraint) -> RangeRole {
    RangeRole {
        prefix_length_constraint: Some(size_constraint),
        ipv4_prefix_lengths: 16..=28,
        host_bits_constraint: Some(&eks::CIDR_HOST_BITS),
        ..RangeRole::new(json_kind, "AWS")
    }
}

/// Returns the CIDR blocks of the subnets `subnet_ids`.
pub(super) fn collect_subnet_ranges<'a>(
    model: &Model,
    subnet_ids: impl IntoIterator<Item = &'a SubnetId>,
) -> Vec<RangeId> {
    subnet_ids.into_iter().flat_map(|&subnet_id| &model[subnet_id].ranges).copied().collect()
}

/// Adds the constraints between the CIDR blocks of `vpc_id`, and between those of its subnets.
pub(super) fn add_vpc_constraints(model: &mut Model, vpc_id: NetworkId) {
    let subnet_ranges = collect_subnet_ranges(model, &model[vpc_id].subnets);
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &eks::SUBNET_OVERLAP,
        ranges: subnet_ranges,
        other_ranges: None,
        help: "change the `cidr_block` of one subnet: the subnets of a VPC must not overlap",
    });
    let vpc_ranges = model[vpc_id].address_spaces.clone();
    restrict_secondary_ranges(model, vpc_id, &vpc_ranges);
    model.non_overlap_constraints.push(NonOverlapConstraint {
        constraint: &eks::VPC_CIDR_OVERLAP,
        ranges: vpc_ranges,
        other_ranges: None,
        help: "change one `cidr_block`: the CIDR blocks of a VPC must not overlap",
    });
}

/// Reserves the RFC 1918 ranges that the secondary CIDR blocks of `vpc_id` cannot use. `vpc_ranges` are all of its CIDR
/// blocks, starting with the primary one.
///
/// All private CIDR blocks of a VPC must be in the same RFC 1918 range: a VPC with `10.0.0.0/16` cannot add
/// `172.16.0.0/16`. If the primary CIDR block is not private, the VPC cannot add any private CIDR block.
fn restrict_secondary_ranges(model: &mut Model, vpc_id: NetworkId, vpc_ranges: &[RangeId]) {
    let Some((restricting_index, allowed_range)) = find_restricting_range(model, vpc_id) else { return };
    let reason = match allowed_range {
        Some(_) => "a VPC cannot use once it has a CIDR block from another RFC 1918 range",
        None => "a VPC cannot use if its primary CIDR block is outside the RFC 1918 ranges",
    };
    let reservations: Vec<_> = RFC_1918_RANGES
        .into_iter()
        .filter(|private_range| Some(*private_range) != allowed_range)
        .map(|cidr| CidrReservation {
            constraint: &eks::VPC_CIDR_ASSOCIATION_RESTRICTED,
            cidr,
            reason,
            allows_supernet: false,
        })
        .collect();
    for &range_id in &vpc_ranges[restricting_index + 1..] {
        model[range_id].reservations.extend_from_slice(&reservations);
        model[range_id].reservation_cause_origin = model[vpc_ranges[restricting_index]].cidr.origin.clone();
    }
}

/// Returns the index of the first CIDR block of `vpc_id` that restricts the later ones, and its RFC 1918 range.
fn find_restricting_range(model: &Model, vpc_id: NetworkId) -> Option<(usize, Option<IpNet>)> {
    let vpc = &model[vpc_id];
    for (index, &range_id) in vpc.address_spaces.iter().enumerate() {
        let range = &model[range_id];
        let Some(Ok(cidr)) = range.cidr.as_known() else { continue };
        let private_range = RFC_1918_RANGES.into_iter().find(|private_range| private_range.contains(cidr));
        // A primary CIDR block with an invalid prefix length has its own finding, so it restricts nothing.
        let is_valid_primary =
            index == 0 && vpc.is_declared && VPC_RANGE.ipv4_prefix_lengths.contains(&cidr.prefix_len());
        if range.is_present.is_provably_equal(&vpc.resource.exists) && (private_range.is_some() || is_valid_primary) {
            return Some((index, private_range));
        }
    }
    None
}
