//! Networks, subnets and CIDR ranges, and the constraints between them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ecow::eco_format;
use ipnet::IpNet;

use super::{ClusterId, PoolId, ResourceInfo, Symbolic, ValidationError};
use crate::descriptors::Constraint;
use crate::descriptors::constraints::common;
use crate::source::{Span, Str};
use crate::value::{Origin, SymbolId, UnknownReason};

/// An index into `Model::networks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetworkId(pub usize);

/// An index into `Model::subnets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubnetId(pub usize);

/// An index into `Model::ranges`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RangeId(pub usize);

/// A virtual network or VPC.
pub struct Network {
    pub resource: Arc<ResourceInfo>,
    /// `false` if subnets refer to the network but this root module does not manage it.
    pub is_declared: bool,
    /// Empty if the cloud has no network-level CIDR blocks, or if the network is not declared.
    pub address_spaces: Vec<RangeId>,
    pub subnets: Vec<SubnetId>,
    pub peers: Vec<NetworkId>,
}

/// A subnet that the root module manages.
pub struct Subnet {
    pub resource: Arc<ResourceInfo>,
    pub name: Symbolic<Option<Str>>,
    pub network: NetworkId,
    pub ranges: Vec<RangeId>,
    /// The secondary ranges of a Google Cloud subnetwork, for pods and services.
    pub secondary_ranges: Vec<RangeId>,
}

/// A name or an id that may be unknown. Equal keys always identify the same resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SymbolicKey {
    Known(Str),
    Unknown(SymbolId, UnknownReason),
}

/// The subnet that a node pool or cluster refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SubnetRef {
    Declared(SubnetId),
    /// A subnet that this root module does not manage.
    External {
        key: SymbolicKey,
        display_name: Str,
        /// The last path segment of a partly unknown id, if it is known and not sensitive.
        known_name: Option<Str>,
    },
}

/// A subnet that a data source reads.
pub struct DataSourceSubnet {
    pub address: Str,
    pub name: Symbolic<Option<Str>>,
}

/// The purpose of a CIDR range, and the cloud's limits for that purpose.
#[derive(Debug)]
pub struct RangeRole {
    /// The value of `kind` in `networks --format json`, such as "service range". It is a stable identifier.
    pub json_kind: &'static str,
    /// The cloud service that sets the limits, as messages name it.
    pub service_name: &'static str,
    /// The constraint that a prefix length outside `ipv4_prefix_lengths` or `ipv6_prefix_lengths` violates.
    pub prefix_length_constraint: Option<&'static Constraint>,
    pub ipv4_prefix_lengths: RangeInclusive<u8>,
    pub ipv6_prefix_lengths: RangeInclusive<u8>,
    /// The constraint that a CIDR block with host bits set violates, if the cloud has one.
    pub host_bits_constraint: Option<&'static Constraint>,
    /// Whether the range is given as a prefix length such as `/14`, and the cloud chooses its address.
    pub is_address_chosen_by_cloud: bool,
    pub reservations: &'static [CidrReservation],
    /// An IPv4 range must be inside one of these CIDR blocks. Otherwise it violates the paired constraint.
    pub allowed_cidrs: Option<(&'static Constraint, &'static [IpNet])>,
}

/// A reserved CIDR block that a range must not overlap.
#[derive(Clone, Debug)]
pub struct CidrReservation {
    pub constraint: &'static Constraint,
    pub cidr: IpNet,
    /// A clause that follows "which" in a message, such as "is reserved by AKS".
    pub reason: &'static str,
    /// Whether a range that strictly contains `cidr` is allowed.
    pub allows_supernet: bool,
}

/// One CIDR block of a network, a subnet or a cluster.
pub struct CidrRange {
    pub resource: Arc<ResourceInfo>,
    pub role: &'static RangeRole,
    /// The name of the argument that sets `text`, such as `service_cidr`. `None` if no single argument does.
    pub argument_name: Option<&'static str>,
    /// Whether that argument is a list, of which `text` is one element.
    pub is_list_element: bool,
    /// The name by which other resources select the range, such as that of a secondary range.
    pub name: Symbolic<Option<Str>>,
    /// The clusters whose pods, services or control plane use the range.
    pub clusters: Vec<ClusterId>,
    /// Whether `resource` exists and has this range.
    pub is_present: Symbolic<bool>,
    pub text: Symbolic<Str>,
    /// The parsed `text` with its host bits cleared, or its syntax error.
    pub cidr: Symbolic<Result<IpNet, ValidationError>>,
    /// Reservations in addition to those of `role`.
    pub reservations: Vec<CidrReservation>,
    /// The setting that causes `reservations` to apply, if there is one.
    pub reservation_cause_origin: Origin,
    /// If not empty, one of these ranges must contain this one.
    pub parents: Vec<RangeId>,
}

/// A reference from a cluster or a node pool to a named secondary range of its subnet.
pub struct SecondaryRangeRef {
    pub resource: Arc<ResourceInfo>,
    /// The name of the argument that contains `name`, such as `cluster_secondary_range_name`.
    pub argument_name: &'static str,
    pub name: Symbolic<Option<Str>>,
    pub subnet: SubnetId,
}

/// Ranges that must not overlap: any two of `ranges`, or, if `other_ranges` is set, one from each list.
pub struct NonOverlapConstraint {
    pub constraint: &'static Constraint,
    pub ranges: Vec<RangeId>,
    pub other_ranges: Option<Vec<RangeId>>,
    /// The help text of a finding.
    pub help: &'static str,
}

/// A supply of IP addresses, such as a subnet or a pod range, and the node pools that use it.
pub struct IpCapacity {
    pub ranges: Vec<RangeId>,
    /// The number of IP addresses that the cloud reserves in each range.
    pub reserved_ip_count: u32,
    pub demands: Vec<IpDemand>,
    /// Whether the apply fails if the maximum node counts need more IP addresses than there are.
    pub must_fit_max_node_counts: Symbolic<bool>,
}

/// The IP addresses that each node of one pool uses from an [`IpCapacity`].
pub struct IpDemand {
    pub pool: PoolId,
    /// The minimum number per node.
    pub ips_per_node: Symbolic<i64>,
    /// The maximum number per node, if it is larger.
    pub max_ips_per_node: Option<Symbolic<i64>>,
}

/// A single IP address that must be inside a range.
pub struct StaticIp {
    pub resource: Arc<ResourceInfo>,
    /// The name of the argument that sets `text`, such as `dns_service_ip`.
    pub argument_name: &'static str,
    pub text: Symbolic<Option<Str>>,
    pub range: RangeId,
    /// The offsets from the start of `range` that are not allowed. A negative offset counts from the end, so -1 is the
    /// last IP address.
    pub reserved_offsets: &'static [i8],
}

impl SymbolicKey {
    /// Returns a message that explains why the settings of the resource with this key are unknown.
    ///
    /// `kind_name` is a noun such as "subnet". `name` is the resource's display name, which ends in `[*]` for an
    /// instance of a block whose `count` or `for_each` is unknown.
    pub fn format_unresolved_resource_reason(&self, kind_name: &str, name: &str) -> String {
        match (name.strip_suffix("[*]"), self) {
            (Some(block), _) => format!("the {kind_name} is one of `{block}`, whose instances are unknown"),
            // `name` is an unknown input, which may select a resource that this root module does manage.
            (None, Self::Unknown(_, reason)) if reason.name == name => {
                format!("the {kind_name} depends on `{name}`, which is unknown")
            }
            (None, _) => format!("the {kind_name} `{name}` is not managed by this root module"),
        }
    }
}

impl SubnetRef {
    /// Returns the unknown value that prevents identifying the subnet, if there is one.
    pub fn get_unknown_reason(&self) -> Option<UnknownReason> {
        if let Self::External { key: SymbolicKey::Unknown(_, reason), .. } = self { Some(reason.clone()) } else { None }
    }
}

impl Network {
    /// Returns a declared network with `address_spaces` and no subnets or peers.
    pub fn new(resource: Arc<ResourceInfo>, address_spaces: Vec<RangeId>) -> Self {
        Self { resource, is_declared: true, address_spaces, subnets: Vec::new(), peers: Vec::new() }
    }
}

impl RangeRole {
    /// Returns a role without limits, which an adapter then overrides.
    pub const fn new(json_kind: &'static str, service_name: &'static str) -> Self {
        Self {
            json_kind,
            service_name,
            prefix_length_constraint: None,
            ipv4_prefix_lengths: 0..=32,
            ipv6_prefix_lengths: 0..=128,
            host_bits_constraint: None,
            is_address_chosen_by_cloud: false,
            reservations: &[],
            allowed_cidrs: None,
        }
    }

    /// Returns the allowed prefix lengths for the IP version of `cidr`.
    pub fn get_prefix_lengths(&self, cidr: &IpNet) -> &RangeInclusive<u8> {
        if cidr.addr().is_ipv4() { &self.ipv4_prefix_lengths } else { &self.ipv6_prefix_lengths }
    }

    fn parse_cidr(&self, text: &str) -> Result<IpNet, ValidationError> {
        let address_prefix = if self.is_address_chosen_by_cloud { "0.0.0.0" } else { "" };
        let cidr: IpNet = eco_format!("{address_prefix}{text}").parse().map_err(|_| {
            ValidationError::new(
                &common::CIDR_NOTATION,
                "is not valid CIDR notation",
                "use an IP address and a prefix length, such as 10.20.0.0/16",
            )
        })?;
        Ok(cidr.trunc())
    }
}

impl CidrReservation {
    /// Returns a reservation of the block `octets`/`prefix_length` that allows no supernet.
    pub const fn from_ipv4(
        constraint: &'static Constraint,
        octets: [u8; 4],
        prefix_length: u8,
        reason: &'static str,
    ) -> Self {
        let [a, b, c, d] = octets;
        Self {
            constraint,
            cidr: IpNet::V4(ipnet::Ipv4Net::new_assert(std::net::Ipv4Addr::new(a, b, c, d), prefix_length)),
            reason,
            allows_supernet: false,
        }
    }

    /// Returns `true` if the reservation forbids a range with the block `cidr`.
    pub fn conflicts_with(&self, cidr: &IpNet) -> bool {
        self.cidr.contains(cidr) || (!self.allows_supernet && cidr.contains(&self.cidr))
    }
}

impl CidrRange {
    /// Returns a range of `resource` whose CIDR block is parsed from `text`.
    pub fn new(
        resource: &Arc<ResourceInfo>,
        role: &'static RangeRole,
        is_present: &Symbolic<bool>,
        text: Symbolic<Str>,
    ) -> Self {
        let cidr = text.map(|text| role.parse_cidr(text));
        let is_present = resource.exists.logical_and(is_present);
        Self {
            resource: Arc::clone(resource),
            role,
            argument_name: None,
            is_list_element: false,
            name: Symbolic::new_unset(),
            clusters: Vec::new(),
            is_present,
            text,
            cidr,
            reservations: Vec::new(),
            reservation_cause_origin: Origin::new_implicit_default(),
            parents: Vec::new(),
        }
    }

    /// Returns the range as the value of the string argument `argument_name`.
    pub fn with_argument(self, argument_name: &'static str) -> Self {
        Self { argument_name: Some(argument_name), is_list_element: false, ..self }
    }

    /// Returns the range as an element of the list argument `argument_name`.
    pub fn with_list_argument(self, argument_name: &'static str) -> Self {
        Self { argument_name: Some(argument_name), is_list_element: true, ..self }
    }

    /// Returns `cidr`, a value of this range, as text. That is only its prefix length if the cloud chooses the address.
    pub fn format_cidr(&self, cidr: &IpNet) -> Str {
        if self.role.is_address_chosen_by_cloud { eco_format!("/{}", cidr.prefix_len()) } else { eco_format!("{cidr}") }
    }

    /// Returns the name by which a help text refers to the range, such as "`service_cidr`".
    pub fn format_argument_name(&self) -> Str {
        match self.argument_name {
            Some(argument_name) if self.is_list_element => eco_format!("this element of `{argument_name}`"),
            Some(argument_name) => eco_format!("`{argument_name}`"),
            None => "the CIDR block".into(),
        }
    }

    /// Returns the name of the range with the value `cidr` for a message, such as
    /// `` `service_cidr = "10.0.0.0/16"` of cluster `main` ``.
    pub fn format_display_name(&self, cidr: &IpNet) -> Str {
        // The configured text is what a user can search for. It differs from `cidr` if it has host bits set.
        let branches = self.text.collect_branches();
        let mut texts = branches.iter().filter(|branch| !branch.is_sensitive()).filter_map(|branch| branch.as_known());
        match texts.find(|text| self.role.parse_cidr(text).is_ok_and(|parsed_cidr| parsed_cidr == *cidr)) {
            Some(text) => self.format_display_name_with_text(text),
            None => self.format_display_name_with_text(&self.format_cidr(cidr)),
        }
    }

    /// Returns the name of the range with the value `text`, which may be malformed, for a message.
    pub fn format_display_name_with_text(&self, text: &str) -> Str {
        let is_default = self.text.origin.span == Span::DUMMY;
        let value = match self.argument_name {
            Some(argument_name) if self.is_list_element => eco_format!("{text:?} in `{argument_name}`"),
            Some(argument_name) if is_default => eco_format!("the default `{argument_name} = {text:?}`"),
            Some(argument_name) => eco_format!("`{argument_name} = {text:?}`"),
            None => eco_format!("the CIDR block {text:?}"),
        };
        let resource_name = &self.resource.display_name;
        match self.name.as_known() {
            Some(Some(name)) if !self.name.is_sensitive() => {
                eco_format!("{value} in secondary range `{name}` of {resource_name}")
            }
            _ => eco_format!("{value} of {resource_name}"),
        }
    }

    /// Returns the first reservation that forbids the value `cidr` for this range.
    pub fn find_reserved_conflict(&self, cidr: &IpNet) -> Option<&CidrReservation> {
        self.role.reservations.iter().chain(&self.reservations).find(|reservation| reservation.conflicts_with(cidr))
    }
}
