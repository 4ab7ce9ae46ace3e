//! Reads VPCs, their secondary CIDR blocks, subnets and peering connections.

use std::sync::Arc;

use super::resource_types::{SUBNET, VPC, VPC_CIDR_BLOCK_ASSOCIATION, VPC_PEERING_CONNECTION};
use super::routes;
use super::vpc_ranges::{LEGACY_SUBNET_RANGE, SUBNET_RANGE, VPC_RANGE, add_vpc_constraints};
use crate::descriptors::constraints::eks;
use crate::eval::Evaluator;
use crate::model::eks::{AwsSubnet, SubnetElement};
use crate::model::{
    CidrRange, Model, Network, NetworkId, NonOverlapConstraint, RangeId, RangeRole, ResourceInfo, Subnet, SubnetId,
    SubnetRef, Symbolic,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::external::build_external_subnet_ref;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::providers::resource_index::{ResourceIndex, to_lookup_key};
use crate::source::Str;
use crate::value::Value;

/// An index of the VPCs and subnets that the root module declares or references.
#[derive(Default)]
pub(super) struct AwsNetworks {
    vpcs: ResourceIndex<NetworkId>,
    subnets: ResourceIndex<SubnetId>,
    vpc_ids: Vec<NetworkId>,
}

impl AwsNetworks {
    /// Adds the VPCs, subnets and peering connections to the model of `builder`.
    pub(crate) fn read_networks(builder: &mut ModelBuilder) -> Self {
        let mut networks = Self::default();
        for block in builder.iter_resources(VPC) {
            networks.add_vpc(builder, &block);
        }
        for block in builder.iter_resources(VPC_CIDR_BLOCK_ASSOCIATION) {
            networks.add_secondary_cidr_block(builder, &block);
        }
        if builder.has_resource_type(SUBNET) {
            let role = if is_provider_before_v3(builder) { &LEGACY_SUBNET_RANGE } else { &SUBNET_RANGE };
            for block in builder.iter_resources(SUBNET) {
                networks.add_subnet(builder, &block, role);
            }
        }
        for block in builder.iter_resources(VPC_PEERING_CONNECTION) {
            networks.add_peering(&mut builder.model, &block);
        }
        routes::mark_public_subnets(builder, &networks.subnets);
        for &vpc_id in &networks.vpc_ids {
            add_vpc_constraints(&mut builder.model, vpc_id);
        }
        networks
    }

    fn add_vpc(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let resource = block.build_resource_info("VPC", &read_name_tag(block));
        let address_spaces = Vec::from_iter(add_cidr_block(builder, block, &resource, &VPC_RANGE));
        let vpc_id = builder.model.add_network(Network::new(resource, address_spaces));
        self.vpcs.insert_resource(block, vpc_id);
        self.vpc_ids.push(vpc_id);
    }

    /// Returns the VPC whose id is the value of `argument` in `block`.
    fn find_vpc(&self, block: &BlockReader, argument: &str) -> Option<NetworkId> {
        let reference = block.get_value(argument);
        self.vpcs.find_by_reference(&reference, block).or_else(|| self.vpcs.find_by_name(&[to_lookup_key(&reference)]))
    }

    /// Returns the VPC in the `vpc_id` of `block`, which is added as an external VPC if it is not declared.
    fn find_or_add_vpc(&mut self, builder: &mut ModelBuilder, block: &BlockReader) -> NetworkId {
        if let Some(vpc_id) = self.find_vpc(block, "vpc_id") {
            return vpc_id;
        }
        let reference = block.get_value("vpc_id");
        let vpc_id = builder.add_external_network(block, &reference);
        // `vpc_id = ""` is a value that the user has yet to fill in. It is not indexed, because two blocks with an
        // empty `vpc_id` may mean different VPCs.
        if !reference.is_empty() {
            self.vpcs.insert_name(vec![to_lookup_key(&reference)], vpc_id);
        }
        self.vpc_ids.push(vpc_id);
        vpc_id
    }

    fn add_secondary_cidr_block(&mut self, builder: &mut ModelBuilder, block: &BlockReader) {
        let vpc_id = self.find_or_add_vpc(builder, block);
        // A finding has the address of the association, and its message names the VPC.
        let mut resource = block.build_resource_info("VPC", &Symbolic::new_unset());
        let info = Arc::get_mut(&mut resource).expect("a new `ResourceInfo` is not shared");
        let vpc_info = &builder.model[vpc_id].resource;
        info.name.clone_from(&vpc_info.name);
        info.display_name.clone_from(&vpc_info.display_name);
        if let Some(range_id) = add_cidr_block(builder, block, &resource, &VPC_RANGE) {
            builder.model[vpc_id].address_spaces.push(range_id);
        }
    }

    fn add_subnet(&mut self, builder: &mut ModelBuilder, block: &BlockReader, role: &'static RangeRole) {
        let vpc_id = self.find_or_add_vpc(builder, block);
        let name = read_name_tag(block);
        let resource = block.build_resource_info("subnet", &name);
        let settings = AwsSubnet {
            availability_zone: read_availability_zone(block),
            map_public_ip_on_launch: block.get_bool("map_public_ip_on_launch").unwrap_or(false),
            is_public: Symbolic::known_without_origin(false),
        };
        let range_id = add_cidr_block(builder, block, &resource, role);
        let model = &mut builder.model;
        if let Some(range_id) = range_id
            && model[vpc_id].is_declared
        {
            model[range_id].parents = model[vpc_id].address_spaces.clone();
        }
        let subnet_id = model.add_subnet(Subnet {
            resource,
            name,
            network: vpc_id,
            ranges: Vec::from_iter(range_id),
            secondary_ranges: Vec::new(),
        });
        model[vpc_id].subnets.push(subnet_id);
        model.eks.subnets.insert(subnet_id, settings);
        self.subnets.insert_resource(block, subnet_id);
    }

    /// Constrains only the two VPCs of `block`. Peering is not transitive, so two peers of one VPC may overlap.
    fn add_peering(&self, model: &mut Model, block: &BlockReader) {
        let (Some(requester_id), Some(accepter_id)) =
            (self.find_vpc(block, "vpc_id"), self.find_vpc(block, "peer_vpc_id"))
        else {
            return;
        };
        // A peering is checked only if it exists under the same condition as one of its VPCs.
        let exists = Symbolic::from_condition(&block.resource.instance.presence);
        let exists_with_vpc = |vpc_id: NetworkId| exists.is_provably_equal(&model[vpc_id].resource.exists);
        if requester_id == accepter_id || !(exists_with_vpc(requester_id) || exists_with_vpc(accepter_id)) {
            return;
        }
        model.add_peering(requester_id, accepter_id);
        model.non_overlap_constraints.push(NonOverlapConstraint {
            constraint: &eks::PEERED_VPC_OVERLAP,
            ranges: model[requester_id].address_spaces.clone(),
            other_ranges: Some(model[accepter_id].address_spaces.clone()),
            help: "change the `cidr_block` of one VPC: peered VPCs must not overlap",
        });
    }

    /// Resolves the subnet ids in the list `argument` of `block`.
    ///
    /// If the list may have more elements than the known ones, the result includes an unknown element.
    pub(crate) fn read_subnet_ids(&self, block: &BlockReader, argument: &str) -> Vec<SubnetElement> {
        let list = block.get_value(argument);
        // A list that comes from a block with an unknown `count` or `for_each` has a `representative_instance`: one
        // element that stands for all. Any other unknown list becomes a single unknown element.
        if list.as_unknown().is_some_and(|unknown| unknown.representative_instance.is_none()) {
            return vec![to_optional_string(&list).map(|_| None)];
        }
        let elements = block.get_list_items(argument).into_iter().map(|item| {
            let element = Symbolic::from_value(&item.value, &|reference| {
                Symbolic::new(self.resolve_subnet(reference, block), reference.origin.clone())
            });
            item.is_present.if_else(&element, &Symbolic::new_unset())
        });
        elements.collect()
    }

    /// Returns the subnet whose id is `reference`, or `None` if `reference` is empty.
    fn resolve_subnet(&self, reference: &Value, referrer: &BlockReader) -> Option<SubnetRef> {
        if reference.is_empty() {
            return None;
        }
        Some(match self.subnets.find_by_reference(reference, referrer) {
            Some(subnet_id) => SubnetRef::Declared(subnet_id),
            None => build_external_subnet_ref(reference),
        })
    }
}

/// Returns `true` if the aws provider is older than version 3. Version 3 requires Terraform 0.12, so a root module for
/// Terraform 0.11 (`is_legacy_module`) implies an older provider.
fn is_provider_before_v3(builder: &ModelBuilder) -> bool {
    let versions = builder.get_provider_versions("aws");
    versions.is_before(3, 0) || (builder.evaluator.is_legacy_module(Evaluator::ROOT) && !versions.is_at_least(3, 0))
}

/// Reads the `Name` tag of `block`, which is the only name that a VPC or a subnet has.
fn read_name_tag(block: &BlockReader) -> Symbolic<Option<Str>> {
    let tags = block.get_value("tags");
    if let Some(name) = tags.as_mapping().and_then(|tags| tags.get("Name")) {
        return to_optional_string(name);
    }
    match tags.find_unknown_reason() {
        Some(reason) => Symbolic::new_unknown(reason, tags.origin.clone()),
        None => Symbolic::new_unset(),
    }
}

/// Reads the zone name or zone id of `subnet`, if every non-empty branch of the two arguments has the same value.
///
/// A module may pass one input to `availability_zone` or to `availability_zone_id`, depending on its format.
fn read_availability_zone(subnet: &BlockReader) -> Option<Symbolic<Option<Str>>> {
    let arguments = ["availability_zone", "availability_zone_id"].map(|name| subnet.get_value(name));
    let mut zones = arguments.iter().flat_map(Value::collect_branches).filter(|zone| !zone.is_empty());
    let first_zone = zones.next()?;
    zones.all(|zone| to_lookup_key(zone) == to_lookup_key(first_zone)).then(|| to_optional_string(first_zone))
}

/// Adds the `cidr_block` of `block` with `role`, or returns `None` for an IPv6-only subnet.
///
/// An unset `cidr_block` is unknown, because IPAM allocates it.
fn add_cidr_block(
    builder: &mut ModelBuilder,
    block: &BlockReader,
    resource: &Arc<ResourceInfo>,
    role: &'static RangeRole,
) -> Option<RangeId> {
    let cidr_block = block.get_non_empty_string("cidr_block");
    let is_ipv6_only = block.get_bool("ipv6_native").as_known() == Some(&Some(true));
    builder.record_pending_evaluation_errors(Some(resource));
    if is_ipv6_only {
        return None;
    }
    let cidr_text = cidr_block.unwrap_or_symbolic(&Symbolic::new_unmodeled(
        format!("{} has no `cidr_block`, so its CIDR block is known only after apply", resource.display_name),
        cidr_block.origin.clone(),
    ));
    let range = CidrRange::new(resource, role, &Symbolic::known_without_origin(true), cidr_text);
    Some(builder.model.add_range(range.with_argument("cidr_block")))
}
