//! Reads VPC networks, subnets, secondary ranges and peerings, and resolves the references to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::arguments::is_null_or_empty;
use super::range_roles::{AUTO_MODE_RESERVATION, PRIMARY_RANGE, SECONDARY_RANGE, SERVICE_PEERING_RANGE};
use super::resource_types::{GLOBAL_ADDRESS, NETWORK, PEERING, SUBNET};
use super::scope::NameScope;
use super::self_links::{ResourcePath, SelfLinkIndex};
use crate::descriptors::constraints::gke;
use crate::model::gke::{NetworkAttachment, SubnetSettings, get_declared_subnet, get_region};
use crate::model::{
    CidrRange, Model, Network, NetworkId, NonOverlapConstraint, RangeId, RangeRole, ResourceInfo, Subnet, SubnetId,
    SubnetRef, Symbolic, SymbolicKey,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::external::build_external_subnet_ref;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::to_lookup_key;
use crate::source::Str;
use crate::value::{Marks, Origin, Value};

const CONTROL_PLANE_OVERLAP_HELP: &str =
    "set `master_ipv4_cidr_block` to a /28 that is unused in the network and its peered networks";
const SERVICE_PEERING_OVERLAP_HELP: &str =
    "change one of the CIDR blocks: a `VPC_PEERING` address must not overlap any other range of its network";
const SUBNET_OVERLAP_HELP: &str = "change one of the CIDR blocks: \
    the primary and secondary ranges of a network must not overlap, even in different regions";

/// The VPC networks and subnets of a root module, indexed by name, id and self link.
pub(super) struct GoogleNetworks {
    networks: SelfLinkIndex<NetworkId>,
    subnets: SelfLinkIndex<SubnetId>,
    /// The networks that this root module does not manage, by name, each with its project.
    external_networks: FxHashMap<SymbolicKey, Vec<(NameScope, NetworkId)>>,
    /// The origin of `auto_create_subnetworks` for each auto mode network.
    auto_mode_origins: FxHashMap<NetworkId, Origin>,
    /// Has an entry for every network.
    pub additional_ranges: BTreeMap<NetworkId, AdditionalRanges>,
}

/// The IP ranges of a network that no `google_compute_subnetwork` declares.
#[derive(Default)]
pub(super) struct AdditionalRanges {
    /// The pod and service ranges that GKE creates.
    pub gke_managed_ranges: Vec<RangeId>,
    pub control_plane_ranges: Vec<RangeId>,
    /// The ranges that are allocated to peered services, such as Cloud SQL.
    pub service_peering_ranges: Vec<RangeId>,
}

impl GoogleNetworks {
    /// Adds the network resources of `builder` to its model, and returns their index.
    pub(crate) fn from_resources(builder: &mut ModelBuilder) -> Self {
        let mut networks = Self {
            networks: SelfLinkIndex::new(NETWORK, "region"),
            subnets: SelfLinkIndex::new(SUBNET, "region"),
            external_networks: FxHashMap::default(),
            auto_mode_origins: FxHashMap::default(),
            additional_ranges: BTreeMap::new(),
        };
        for block in builder.iter_resources(NETWORK) {
            networks.add_network(builder, &block);
        }
        for block in builder.iter_resources(SUBNET) {
            networks.add_subnet(builder, &block);
        }
        for block in builder.iter_resources(PEERING) {
            networks.add_peering(builder, &block);
        }
        for block in builder.iter_resources(GLOBAL_ADDRESS) {
            networks.add_service_peering_range(builder, &block);
        }
        networks
    }

    fn add_network(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let resource = block.build_resource_info("network", &block.get_string("name"));
        let id = builder.model.add_network(Network::new(resource, Vec::new()));
        self.networks.add_resource(block, id);
        self.additional_ranges.entry(id).or_default();
        let is_auto_mode = block.get_bool("auto_create_subnetworks").unwrap_or(true);
        if is_auto_mode.require_constant() == Ok(&true) {
            self.auto_mode_origins.insert(id, is_auto_mode.origin);
        }
    }

    /// Returns the network that `link`, an argument of `referrer`, refers to.
    ///
    /// A network that this root module does not manage is added to the model of `builder` on its first use.
    pub(crate) fn find_or_add_network(
        &mut self,
        builder: &mut ModelBuilder,
        link: &Value,
        referrer: &BlockReader,
    ) -> NetworkId {
        let path = self.networks.parse_link(link, referrer, None);
        if let Some(id) = self.networks.resolve_link(link, &path, referrer) {
            return id;
        }
        let ResourcePath { project, name, .. } = path;
        let candidates = self.external_networks.entry(to_lookup_key(&name)).or_default();
        let is_same_project = |candidate_project: &NameScope| candidate_project.is_equal(&project, referrer.evaluator);
        if let Some(&(_, id)) = candidates.iter().find(|(candidate_project, _)| is_same_project(candidate_project)) {
            return id;
        }
        let id = builder.add_external_network(referrer, &name);
        candidates.push((project, id));
        self.additional_ranges.entry(id).or_default();
        id
    }

    fn add_subnet(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let name = block.get_string("name");
        let network_link = block.get_value("network");
        let network = self.find_or_add_network(builder, &network_link, block);
        let resource = block.build_resource_info("subnet", &name);
        // An auto mode network creates subnets that have the network's name. A subnet resource with that name is
        // assumed to be an import of such a subnet, so it may use the CIDR block that auto mode reserves.
        let is_auto_created = name.as_known().and_then(Option::as_ref) == network_link.as_str();
        let auto_mode_origin = if is_auto_created { None } else { self.auto_mode_origins.get(&network) };

        let model = &mut builder.model;
        let stack_type = block.get_non_empty_string("stack_type");
        let mut ranges = Vec::new();
        if stack_type.eq_ignore_case("IPV6_ONLY").as_known() != Some(&true) {
            ranges.push(model.add_range(read_subnet_range(block, &resource, &PRIMARY_RANGE, auto_mode_origin)));
        }
        let mut secondary_ranges = Vec::new();
        for range_block in block.get_blocks("secondary_ip_range") {
            let name = range_block.get_non_empty_string("range_name");
            let range = read_subnet_range(&range_block, &resource, &SECONDARY_RANGE, auto_mode_origin);
            secondary_ranges.push(model.add_range(CidrRange { name, ..range }));
        }
        let id = model.add_subnet(Subnet { resource: Arc::clone(&resource), name, network, ranges, secondary_ranges });
        model[network].subnets.push(id);
        self.subnets.add_resource(block, id);

        let allows_route_overlap = block.get_bool("allow_subnet_cidr_routes_overlap").unwrap_or(false);
        let settings = SubnetSettings {
            region: block.get_non_empty_string("region"),
            may_have_external_ranges: block.ignores_changes("secondary_ip_range"),
            allows_route_overlap: allows_route_overlap.as_known() != Some(&false),
        };
        model.gke.subnets.insert(id, settings);
        builder.record_pending_evaluation_errors(Some(&resource));
    }

    /// Adds the peering in `block`, if it exists under the same condition as one of its networks.
    fn add_peering(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let network = self.find_or_add_network(builder, &block.get_value("network"), block);
        let peer_network = self.find_or_add_network(builder, &block.get_value("peer_network"), block);
        let exists = Symbolic::from_condition(&block.resource.instance.presence);
        if [network, peer_network].iter().any(|&id| exists.is_provably_equal(&builder.model[id].resource.exists)) {
            builder.model.add_peering(network, peer_network);
        }
    }

    /// Adds the range of the global address in `block`, if it is for `VPC_PEERING` and sets `address`.
    fn add_service_peering_range(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let address = block.get_non_empty_string("address");
        let is_for_peering = block.get_non_empty_string("purpose").eq_ignore_case("VPC_PEERING");
        if is_for_peering.as_known() != Some(&true) || address.as_known() == Some(&None) {
            return;
        }
        let text = address.zip_with(&block.get_integer("prefix_length"), |address, prefix_length| {
            Some(eco_format!("{}/{}", address.as_ref()?, (*prefix_length)?))
        });
        // `text` gets the origin of `address`, so that a finding points to `address` even if it is a default and
        // `prefix_length` is set explicitly. `text` keeps its `PROPAGATING` marks, such as `SENSITIVE`.
        let origin = address.origin.with_marks_added(text.origin.marks & Marks::PROPAGATING);
        let text = text.with_origin(&origin);
        let resource = block.build_resource_info("global address", &block.get_string("name"));
        let range = CidrRange::new(&resource, &SERVICE_PEERING_RANGE, &text.is_set(), text.unwrap_or(Str::new()));
        let range_id = builder.model.add_range(range);
        let network = self.find_or_add_network(builder, &block.get_value("network"), block);
        self.additional_ranges.entry(network).or_default().service_peering_ranges.push(range_id);
    }

    /// Returns the subnet that `subnetwork` in `block` refers to. A bare name is in the region of `location`.
    pub(crate) fn resolve_subnet(
        &self,
        block: &BlockReader,
        location: &Symbolic<Option<Str>>,
    ) -> Symbolic<Option<SubnetRef>> {
        Symbolic::from_value(&block.get_value("subnetwork"), &|link| {
            let subnet =
                if is_null_or_empty(link) { None } else { Some(self.resolve_subnet_link(link, block, location)) };
            Symbolic::new(subnet, link.origin.clone())
        })
    }

    fn resolve_subnet_link(&self, link: &Value, block: &BlockReader, location: &Symbolic<Option<Str>>) -> SubnetRef {
        let known_location = location.as_known().and_then(Option::as_ref);
        let region = known_location.map(|location| SymbolicKey::Known(get_region(location).into()));
        let mut path = self.subnets.parse_link(link, block, region);
        if let Some(project) = NameScope::from_project_value(&block.get_value("subnetwork_project"), block.evaluator) {
            path.project = project;
        }
        match self.subnets.resolve_link(link, &path, block) {
            Some(id) => SubnetRef::Declared(id),
            None => build_external_subnet_ref(&path.name),
        }
    }

    /// Reads `network` and `subnetwork` of `block`, a resource in `location`. Adds an external network to `builder`.
    ///
    /// A block that sets neither argument is attached to the network `default` of its project.
    pub(crate) fn read_network_and_subnet(
        &mut self,
        builder: &mut ModelBuilder,
        block: &BlockReader,
        location: &Symbolic<Option<Str>>,
    ) -> NetworkAttachment {
        let subnet = self.resolve_subnet(block, location);
        let link = block.get_value("network");
        let mut has_network_mismatch = false;
        let network = if let Some(subnet_id) = get_declared_subnet(&subnet) {
            let subnet_network = builder.model[subnet_id].network;
            let path = self.networks.parse_link(&link, block, None);
            if let Some(linked_network) = self.networks.resolve_link(&link, &path, block) {
                has_network_mismatch = linked_network != subnet_network && builder.model[subnet_network].is_declared;
            }
            Some(subnet_network)
        } else if !is_null_or_empty(&link) {
            Some(self.find_or_add_network(builder, &link, block))
        } else if subnet.as_known() == Some(&None) {
            Some(self.find_or_add_network(builder, &Value::new("default", Origin::new_implicit_default()), block))
        } else {
            None
        };
        NetworkAttachment { subnet, network, has_network_mismatch: Symbolic::new(has_network_mismatch, link.origin) }
    }

    /// Returns the primary and secondary ranges of `network` in `model`, including those that GKE creates.
    pub(crate) fn collect_subnet_ranges(&self, model: &Model, network: NetworkId) -> Vec<RangeId> {
        let mut range_ids = self.additional_ranges[&network].gke_managed_ranges.clone();
        for &subnet in &model[network].subnets {
            range_ids.extend(&model[subnet].ranges);
            range_ids.extend(&model[subnet].secondary_ranges);
        }
        range_ids.sort_unstable();
        range_ids.dedup();
        range_ids
    }

    /// Adds the sets of ranges that must not overlap, within each network and between peered networks, to `model`.
    pub(crate) fn add_non_overlap_constraints(&self, model: &mut Model) {
        for (&network, additional_ranges) in &self.additional_ranges {
            let AdditionalRanges { control_plane_ranges, service_peering_ranges, .. } = additional_ranges;
            let subnet_ranges = self.collect_subnet_ranges(model, network);
            // Each control plane is in a network that Google manages and peers with this one.
            let mut peered_ranges: Vec<_> =
                model[network].peers.iter().flat_map(|&peer| self.collect_subnet_ranges(model, peer)).collect();
            peered_ranges.extend(control_plane_ranges);
            model.non_overlap_constraints.extend([
                NonOverlapConstraint {
                    constraint: &gke::CONTROL_PLANE_PEER_OVERLAP,
                    ranges: control_plane_ranges.clone(),
                    other_ranges: Some(peered_ranges),
                    help: CONTROL_PLANE_OVERLAP_HELP,
                },
                NonOverlapConstraint {
                    constraint: &gke::SERVICE_PEERING_OVERLAP,
                    ranges: service_peering_ranges.clone(),
                    other_ranges: Some(
                        [subnet_ranges.as_slice(), control_plane_ranges, service_peering_ranges].concat(),
                    ),
                    help: SERVICE_PEERING_OVERLAP_HELP,
                },
                NonOverlapConstraint {
                    constraint: &gke::CONTROL_PLANE_OVERLAP,
                    ranges: control_plane_ranges.clone(),
                    other_ranges: Some(subnet_ranges.clone()),
                    help: CONTROL_PLANE_OVERLAP_HELP,
                },
                NonOverlapConstraint {
                    constraint: &gke::SUBNET_OVERLAP,
                    ranges: subnet_ranges,
                    other_ranges: None,
                    help: SUBNET_OVERLAP_HELP,
                },
            ]);
        }
        let network_ids: Vec<_> = self.additional_ranges.keys().copied().collect();
        model.add_peering_constraints(&network_ids, |model, network| self.collect_subnet_ranges(model, network));
    }
}

/// Returns the `ip_cidr_range` of `block`, which is the subnet `resource` or one of its `secondary_ip_range` blocks.
///
/// If `auto_mode_origin`, the origin of the network's `auto_create_subnetworks`, is `Some`, the range must not overlap
/// the CIDR block that auto mode reserves.
fn read_subnet_range(
    block: &BlockReader,
    resource: &Arc<ResourceInfo>,
    role: &'static RangeRole,
    auto_mode_origin: Option<&Origin>,
) -> CidrRange {
    let default_cidr =
        Symbolic::new_unmodeled("Google Cloud selects the CIDR block", Origin::from_span(block.get_header_span()));
    let text = block.get_non_empty_string("ip_cidr_range").unwrap_or_symbolic(&default_cidr);
    let mut range = CidrRange::new(resource, role, &block.is_present(), text).with_argument("ip_cidr_range");
    if let Some(origin) = auto_mode_origin {
        range.reservations = vec![AUTO_MODE_RESERVATION];
        range.reservation_cause_origin = origin.clone();
    }
    range
}
