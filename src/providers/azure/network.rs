//! Reads Azure virtual networks, subnets and peerings, and resolves the ids that refer to them.

use std::sync::Arc;

use crate::descriptors::constraints::aks;
use crate::model::{
    CidrRange, CidrReservation, Model, Network, NetworkId, NonOverlapConstraint, RangeId, RangeRole, ResourceInfo,
    Subnet, SubnetId, SubnetRef, Symbolic, SymbolicKey,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::external::build_external_subnet_ref;
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::{BlockReader, to_string_or_empty};
use crate::providers::resource_index::{ResourceIndex, iter_referenced_resources, to_lookup_key};
use crate::value::Value;

const NETWORK_TYPE: &str = "azurerm_virtual_network";
const SUBNET_TYPE: &str = "azurerm_subnet";
const PEERING_TYPE: &str = "azurerm_virtual_network_peering";
/// The resource types that this module reads.
pub(super) const RESOURCE_TYPES: [&str; 3] = [NETWORK_TYPE, SUBNET_TYPE, PEERING_TYPE];

/// The arguments by which a subnet or a peering identifies its virtual network.
const PARENT_NETWORK_ARGUMENTS: &[&str] = &["resource_group_name", "virtual_network_name"];

/// The CIDR blocks that no Azure virtual network may use.
const AZURE_RESERVED_CIDRS: &[CidrReservation] = &[
    build_azure_reservation([224, 0, 0, 0], 4, "is reserved for multicast"),
    build_azure_reservation([127, 0, 0, 0], 8, "is reserved for loopback"),
    build_azure_reservation([169, 254, 0, 0], 16, "is reserved for link-local addresses"),
    build_azure_reservation([168, 63, 129, 16], 32, "is reserved for Azure DNS"),
];

const fn build_azure_reservation(octets: [u8; 4], prefix_length: u8, reason: &'static str) -> CidrReservation {
    CidrReservation::from_ipv4(&aks::AZURE_NETWORK_CIDR_RESERVED, octets, prefix_length, reason)
}

static ADDRESS_SPACE_ROLE: RangeRole =
    RangeRole { reservations: AZURE_RESERVED_CIDRS, ..RangeRole::new("address space", "Azure") };

static SUBNET_RANGE_ROLE: RangeRole = RangeRole {
    prefix_length_constraint: Some(&aks::AZURE_SUBNET_SIZE),
    ipv4_prefix_lengths: 2..=29,
    ipv6_prefix_lengths: 64..=64,
    reservations: AZURE_RESERVED_CIDRS,
    ..RangeRole::new("range", "Azure")
};

/// Where to find the names that identify a resource of one type, from the resource group to its own name.
struct QualifiedNameFormat {
    resource_type: &'static str,
    /// The arguments that hold the names, in a resource or a data source.
    arguments: &'static [&'static str],
    /// The segments that precede the names in an Azure resource id.
    id_segments: &'static [&'static str],
}

const NETWORK_NAME_FORMAT: QualifiedNameFormat = QualifiedNameFormat {
    resource_type: NETWORK_TYPE,
    arguments: &["resource_group_name", "name"],
    id_segments: &["resourceGroups", "virtualNetworks"],
};

const SUBNET_NAME_FORMAT: QualifiedNameFormat = QualifiedNameFormat {
    resource_type: SUBNET_TYPE,
    arguments: &["resource_group_name", "virtual_network_name", "name"],
    id_segments: &["resourceGroups", "virtualNetworks", "subnets"],
};

impl QualifiedNameFormat {
    /// Returns the qualified name of the resource that `referrer` refers to by `id`.
    ///
    /// The names come from the data source that `id` is an attribute of, or else from the text of `id`.
    fn resolve_qualified_name(&self, id: &Value, referrer: &BlockReader) -> Option<Vec<SymbolicKey>> {
        let data_source = iter_referenced_resources(id)
            .map(|resource_id| referrer.evaluator.get_resource(resource_id))
            .find(|resource| resource.is_data && resource.ty == self.resource_type);
        if let Some(data_source) = data_source {
            let block = BlockReader::from_resource(referrer.evaluator, data_source);
            return Some(read_lookup_keys(&block, self.arguments));
        }
        let partial_id = PartlyUnknownString::from_value(id);
        let segments: Vec<_> = partial_id.text.split('/').collect();
        let find_name_after = |preceding_segment: &str| {
            let pair = segments.windows(2).find(|pair| pair[0].eq_ignore_ascii_case(preceding_segment))?;
            Some(to_lookup_key(&partial_id.get_substring(pair[1])))
        };
        self.id_segments.iter().copied().map(find_name_after).collect()
    }
}

/// The virtual networks and subnets of one root module, indexed by resource and by qualified name.
#[derive(Default)]
pub(super) struct AzureNetworks {
    network_index: ResourceIndex<NetworkId>,
    subnet_index: ResourceIndex<SubnetId>,
    /// Every network in `network_index`, including those that the root module only refers to.
    network_ids: Vec<NetworkId>,
}

impl AzureNetworks {
    /// Adds every virtual network, subnet and peering to the model of `builder`, and returns their index.
    pub(crate) fn read_resources(builder: &mut ModelBuilder) -> Self {
        let mut networks = Self::default();
        for block in builder.iter_resources(NETWORK_TYPE) {
            networks.add_network(builder, &block);
        }
        for block in builder.iter_resources(SUBNET_TYPE) {
            let network = networks.find_or_add_parent_network(builder, &block);
            let network_name = read_lookup_keys(&block, PARENT_NETWORK_ARGUMENTS);
            let subnet = networks.add_subnet(builder, &block, network, network_name);
            networks.subnet_index.insert_resource(&block, subnet);
        }
        for block in builder.iter_resources(PEERING_TYPE) {
            networks.add_peering(builder, &block);
        }
        networks.add_overlap_constraints(&mut builder.model);
        networks
    }

    /// Returns the subnet whose id is in the argument `name` of `block`.
    pub(crate) fn resolve_subnet(&self, block: &BlockReader, name: &str) -> Symbolic<Option<SubnetRef>> {
        Symbolic::from_value(&block.get_value(name), &|id| {
            if id.is_null() || id.as_str().is_some_and(|text| text.is_empty()) {
                return Symbolic::new(None, id.origin.clone());
            }
            let subnet_ref = match find_by_id(&self.subnet_index, &SUBNET_NAME_FORMAT, id, block) {
                Some(subnet) => SubnetRef::Declared(subnet),
                None => build_external_subnet_ref(id),
            };
            Symbolic::new(Some(subnet_ref), id.origin.clone())
        })
    }

    /// Adds the `azurerm_virtual_network` in `block`, with its inline `subnet` blocks.
    fn add_network(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let resource = block.build_resource_info("network", &block.get_string("name"));
        let address_spaces =
            add_ranges(builder, &resource, read_range_list(block, "address_space", &resource, &ADDRESS_SPACE_ROLE));
        let qualified_name = read_lookup_keys(block, NETWORK_NAME_FORMAT.arguments);
        let network = builder.model.add_network(Network::new(resource, address_spaces));
        self.register_network(network, qualified_name.clone());
        self.network_index.insert_resource(block, network);
        for subnet_block in block.get_blocks("subnet") {
            self.add_subnet(builder, &subnet_block, network, qualified_name.clone());
        }
    }

    fn register_network(&mut self, network: NetworkId, qualified_name: Vec<SymbolicKey>) {
        self.network_index.insert_name(qualified_name, network);
        self.network_ids.push(network);
    }

    /// Returns the virtual network of the subnet or peering in `block`. An undeclared one is added as external.
    fn find_or_add_parent_network(&mut self, builder: &mut ModelBuilder, block: &BlockReader) -> NetworkId {
        let network_name = block.get_value("virtual_network_name");
        let qualified_name = read_lookup_keys(block, PARENT_NETWORK_ARGUMENTS);
        let known_network = self
            .network_index
            .find_by_reference(&network_name, block)
            .or_else(|| self.network_index.find_by_name(&qualified_name));
        if let Some(network) = known_network {
            return network;
        }
        let network = builder.add_external_network(block, &network_name);
        self.register_network(network, qualified_name);
        network
    }

    /// Adds the subnet in `block` to `network`, whose qualified name is `network_name`.
    fn add_subnet(
        &mut self,
        builder: &mut ModelBuilder,
        block: &BlockReader,
        network: NetworkId,
        network_name: Vec<SymbolicKey>,
    ) -> SubnetId {
        let name = block.get_string("name");
        let resource = block.build_resource_info("subnet", &name);
        let ranges = add_ranges(builder, &resource, read_subnet_ranges(block, &resource));
        let model = &mut builder.model;
        for &range in &ranges {
            model[range].parents = model[network].address_spaces.clone();
        }
        let subnet = model.add_subnet(Subnet { resource, name, network, ranges, secondary_ranges: Vec::new() });
        model[network].subnets.push(subnet);
        let mut qualified_name = network_name;
        qualified_name.push(to_lookup_key(&block.get_value("name")));
        self.subnet_index.insert_name(qualified_name, subnet);
        subnet
    }

    /// Records the peering in `block`, if it definitely connects the complete address spaces of two known networks.
    fn add_peering(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let local_network = self.find_or_add_parent_network(builder, block);
        let remote_id = block.get_value("remote_virtual_network_id");
        let Some(remote_network) = find_by_id(&self.network_index, &NETWORK_NAME_FORMAT, &remote_id, block) else {
            return;
        };
        let peering_exists = Symbolic::from_condition(&block.resource.instance.presence);
        let shares_existence_condition_with_a_network = [local_network, remote_network]
            .iter()
            .any(|&network| peering_exists.is_provably_equal(&builder.model[network].resource.exists));
        // Networks that peer only some subnets, or only over IPv6, may overlap in their other CIDR blocks.
        let peers_all_subnets = block.get_bool("peer_complete_virtual_networks_enabled").unwrap_or(true);
        let is_ipv6_only = block.get_bool("only_ipv6_peering_enabled").unwrap_or(false);
        if shares_existence_condition_with_a_network
            && peers_all_subnets.as_known() == Some(&true)
            && is_ipv6_only.as_known() == Some(&false)
        {
            builder.model.add_peering(local_network, remote_network);
        }
    }

    /// Requires that the subnets of each network do not overlap, and that peered address spaces do not.
    fn add_overlap_constraints(&self, model: &mut Model) {
        for &network in &self.network_ids {
            let ranges = model[network].subnets.iter().flat_map(|&subnet| &model[subnet].ranges).copied().collect();
            model.non_overlap_constraints.push(NonOverlapConstraint {
                constraint: &aks::AZURE_SUBNETS_OVERLAP,
                ranges,
                other_ranges: None,
                help: "change `address_prefixes` of one subnet: the subnets of a virtual network must not overlap",
            });
        }
        model.add_peering_constraints(&self.network_ids, |model, network| model[network].address_spaces.clone());
    }
}

/// Returns the entry of `index` that `referrer` refers to by `id`, either directly or by its qualified name.
fn find_by_id<Id: Copy>(
    index: &ResourceIndex<Id>,
    name_format: &QualifiedNameFormat,
    id: &Value,
    referrer: &BlockReader,
) -> Option<Id> {
    index
        .find_by_reference(id, referrer)
        .or_else(|| index.find_by_name(&name_format.resolve_qualified_name(id, referrer)?))
}

fn read_lookup_keys(block: &BlockReader, argument_names: &[&str]) -> Vec<SymbolicKey> {
    argument_names.iter().map(|name| to_lookup_key(&block.get_value(name))).collect()
}

/// Returns a range of `resource` with `role` for each element of the list `argument` of `block`.
fn read_range_list(
    block: &BlockReader,
    argument: &'static str,
    resource: &Arc<ResourceInfo>,
    role: &'static RangeRole,
) -> Vec<CidrRange> {
    let items = block.get_list_items(argument);
    let ranges =
        items.iter().map(|item| CidrRange::new(resource, role, &item.is_present, to_string_or_empty(&item.value)));
    ranges.map(|range| range.with_list_argument(argument)).collect()
}

/// Returns the ranges of the subnet `resource`: the `address_prefixes` of `block`, followed by `address_prefix`, which
/// older azurerm versions have.
fn read_subnet_ranges(block: &BlockReader, resource: &Arc<ResourceInfo>) -> Vec<CidrRange> {
    let mut ranges = read_range_list(block, "address_prefixes", resource, &SUBNET_RANGE_ROLE);
    let legacy_prefix = block.get_value("address_prefix");
    if !legacy_prefix.is_null() {
        let is_present = block.get_string("address_prefix").is_set();
        let range = CidrRange::new(resource, &SUBNET_RANGE_ROLE, &is_present, to_string_or_empty(&legacy_prefix));
        ranges.push(range.with_argument("address_prefix"));
    }
    ranges
}

/// Adds the `ranges` of `resource` to the model of `builder`, and attributes pending evaluation errors to `resource`.
fn add_ranges(builder: &mut ModelBuilder, resource: &Arc<ResourceInfo>, ranges: Vec<CidrRange>) -> Vec<RangeId> {
    let range_ids = ranges.into_iter().map(|range| builder.model.add_range(range)).collect();
    builder.record_pending_evaluation_errors(Some(resource));
    range_ids
}
