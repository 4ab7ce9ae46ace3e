//! The settings of Google Cloud subnets and routes, and the references to them.

use std::sync::Arc;

use ipnet::IpNet;

use crate::model::{NetworkId, ResourceInfo, SubnetId, SubnetRef, Symbolic};
use crate::source::Str;

/// The network and the subnet that a cluster or an instance is attached to.
pub struct NetworkAttachment {
    pub subnet: Symbolic<Option<SubnetRef>>,
    /// `None` if the network cannot be determined.
    pub network: Option<NetworkId>,
    /// The `subnetwork` argument refers to a subnet of another network than the `network` argument does.
    pub has_network_mismatch: Symbolic<bool>,
}

/// The settings of a `google_compute_subnetwork`.
pub struct SubnetSettings {
    pub region: Symbolic<Option<Str>>,
    /// `ignore_changes` covers `secondary_ip_range`, so secondary ranges may be added outside Terraform.
    pub may_have_external_ranges: bool,
    /// `allow_subnet_cidr_routes_overlap` may be true.
    pub allows_route_overlap: bool,
}

/// The name of a secondary range of a subnet that is not in the model.
pub struct UnresolvedRangeName {
    /// The cluster or the node pool that refers to the range.
    pub resource: Arc<ResourceInfo>,
    /// The argument that holds `name`, such as `pod_range`.
    pub argument: &'static str,
    pub name: Symbolic<Option<Str>>,
}

/// A `google_compute_route` whose destination is known.
pub struct ComputeRoute {
    pub resource: Arc<ResourceInfo>,
    pub network: NetworkId,
    pub dest_range: Symbolic<Option<Str>>,
    /// The parsed `dest_range`.
    pub destination: IpNet,
}

/// Returns the id of `subnet` if it always refers to the same subnet of the model.
pub(crate) fn get_declared_subnet(subnet: &Symbolic<Option<SubnetRef>>) -> Option<SubnetId> {
    match subnet.require_constant() {
        Ok(Some(SubnetRef::Declared(subnet_id))) => Some(*subnet_id),
        _ => None,
    }
}
