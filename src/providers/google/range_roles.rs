//! The prefix lengths and the reserved CIDR blocks that apply to each kind of Google Cloud IP range.
//!
//! The `json_kind` of each role, such as "pod range", is its `kind` in the output of `networks --format json`, so it
//! must not change.

use crate::descriptors::constraints::gke;
use crate::model::{CidrReservation, RangeRole};

const PROHIBITED_SUBNET_RANGES: &[CidrReservation] = &[
    build_prohibited_range([0, 0, 0, 0], 8, "is reserved for the local network"),
    build_prohibited_range([127, 0, 0, 0], 8, "is reserved for loopback addresses"),
    build_prohibited_range([169, 254, 0, 0], 16, "is reserved for link-local addresses"),
    build_prohibited_range([224, 0, 0, 0], 4, "is reserved for multicast"),
    build_prohibited_range([199, 36, 153, 4], 30, "is reserved for `restricted.googleapis.com`"),
    build_prohibited_range([199, 36, 153, 8], 30, "is reserved for `private.googleapis.com`"),
    // 240.0.0.0/4 is allowed, although it contains the broadcast address.
    CidrReservation {
        allows_supernet: true,
        ..build_prohibited_range([255, 255, 255, 255], 32, "is the broadcast address")
    },
];

/// The CIDR block from which an auto mode network allocates its subnets.
pub(super) const AUTO_MODE_RESERVATION: CidrReservation = CidrReservation::from_ipv4(
    &gke::AUTO_MODE_RANGE,
    [10, 128, 0, 0],
    9,
    "is reserved unless the network sets `auto_create_subnetworks = false`",
);

/// The `ip_cidr_range` of a subnet.
pub(super) static PRIMARY_RANGE: RangeRole = build_subnet_range_role("range", "Google Cloud");
/// A `secondary_ip_range` that no cluster or node pool refers to.
pub(super) static SECONDARY_RANGE: RangeRole = build_subnet_range_role("secondary range", "Google Cloud");
/// A `google_compute_global_address` with the purpose `VPC_PEERING`.
pub(super) static SERVICE_PEERING_RANGE: RangeRole = RangeRole::new("range", "Google Cloud");
/// The unknown primary range of a subnet that this root module does not manage.
pub(super) static EXTERNAL_SUBNET_RANGE: RangeRole = RangeRole::new("range", "Google Cloud");
/// The `pod-cidr` metadata value of a self-managed node.
pub(super) static INSTANCE_POD_RANGE: RangeRole = RangeRole::new("pod range", "Kubernetes");

/// A pod range of a GKE cluster or node pool.
pub(super) static POD_RANGE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&gke::POD_RANGE_SIZE),
    ipv4_prefix_lengths: 0..=24,
    ..build_subnet_range_role("pod range", "GKE")
};
/// The range that `cluster_secondary_range_name` selects. Unlike other pod ranges, it may be as small as a /28, the
/// smallest pod CIDR block of one node.
pub(super) static NAMED_CLUSTER_POD_RANGE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&gke::POD_RANGE_SIZE),
    ipv4_prefix_lengths: 0..=28,
    ..build_subnet_range_role("pod range", "GKE")
};
/// The range that `services_secondary_range_name` selects.
pub(super) static NAMED_SERVICE_RANGE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&gke::SERVICE_RANGE_SIZE),
    ipv4_prefix_lengths: 16..=28,
    ..build_subnet_range_role("service range", "GKE")
};
/// The `master_ipv4_cidr_block` of a private cluster.
pub(super) static CONTROL_PLANE_RANGE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&gke::CONTROL_PLANE_RANGE_SIZE),
    ipv4_prefix_lengths: 28..=28,
    host_bits_constraint: Some(&gke::CONTROL_PLANE_HOST_BITS),
    ..RangeRole::new("control-plane range", "GKE")
};

/// The roles of a range that GKE creates, for each of the two forms that its argument accepts.
pub(super) struct ManagedRangeRoles {
    /// For a CIDR block, such as `10.0.0.0/14`.
    pub cidr: &'static RangeRole,
    /// For a prefix length alone, such as `/14`.
    pub prefix_length_only: &'static RangeRole,
}

/// A pod range that GKE creates.
pub(super) static MANAGED_POD_RANGE: ManagedRangeRoles = ManagedRangeRoles {
    cidr: &POD_RANGE,
    prefix_length_only: &RangeRole {
        prefix_length_constraint: Some(&gke::POD_RANGE_SIZE),
        ipv4_prefix_lengths: 0..=24,
        is_address_chosen_by_cloud: true,
        ..RangeRole::new("pod range", "GKE")
    },
};
/// A service range that GKE creates.
pub(super) static MANAGED_SERVICE_RANGE: ManagedRangeRoles = ManagedRangeRoles {
    cidr: &RangeRole {
        prefix_length_constraint: Some(&gke::SERVICE_RANGE_SIZE),
        ipv4_prefix_lengths: 16..=27,
        ..build_subnet_range_role("service range", "GKE")
    },
    prefix_length_only: &RangeRole {
        prefix_length_constraint: Some(&gke::SERVICE_RANGE_SIZE),
        ipv4_prefix_lengths: 16..=27,
        is_address_chosen_by_cloud: true,
        ..RangeRole::new("service range", "GKE")
    },
};

const fn build_prohibited_range(octets: [u8; 4], prefix_length: u8, reason: &'static str) -> CidrReservation {
    CidrReservation::from_ipv4(&gke::PROHIBITED_RANGE, octets, prefix_length, reason)
}

/// Returns a role with the limits that apply to every primary and secondary range of a subnet.
const fn build_subnet_range_role(json_kind: &'static str, service_name: &'static str) -> RangeRole {
    RangeRole {
        prefix_length_constraint: Some(&gke::SUBNET_RANGE_SIZE),
        ipv4_prefix_lengths: 0..=29,
        reservations: PROHIBITED_SUBNET_RANGES,
        ..RangeRole::new(json_kind, service_name)
    }
}
