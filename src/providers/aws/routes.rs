//! Finds the public subnets, whose default route leads to an internet gateway.

use rustc_hash::FxHashMap;

use super::arguments::{find_referenced_resource, is_any_true};
use super::resource_types::{NODE_GROUP, ROUTE, ROUTE_TABLE_ASSOCIATION};
use crate::model::{SubnetId, Symbolic};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::ResourceIndex;
use crate::value::ResourceId;

/// Sets `is_public` for each of `subnets` that is associated with a declared route table.
pub(super) fn mark_public_subnets(builder: &mut ModelBuilder, subnets: &ResourceIndex<SubnetId>) {
    // Only a constraint on managed node groups reads `is_public`.
    if !builder.has_resource_type(NODE_GROUP) {
        return;
    }
    let standalone_routes = read_standalone_routes(builder);
    for association in builder.iter_resources(ROUTE_TABLE_ASSOCIATION) {
        if let Some(subnet_id) = subnets.find_by_reference(&association.get_value("subnet_id"), &association)
            && let Some(table) = find_route_table(&association)
            && let Some(subnet) = builder.model.eks.subnets.get_mut(&subnet_id)
        {
            let inline_routes =
                table.get_blocks("route").into_iter().map(|route| is_default_internet_route(&route, "cidr_block"));
            let routes = inline_routes.chain(standalone_routes.get(&table.resource.id).into_iter().flatten().cloned());
            let association_exists = Symbolic::from_condition(&association.resource.instance.presence);
            subnet.is_public = is_any_true(routes).logical_and(&association_exists);
        }
    }
}

/// Returns, by route table, whether each `aws_route` is a default route to an internet gateway.
fn read_standalone_routes(builder: &ModelBuilder) -> FxHashMap<ResourceId, Vec<Symbolic<bool>>> {
    let mut routes_by_table: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for route in builder.iter_resources(ROUTE) {
        if let Some(table) = find_route_table(&route) {
            let is_internet_route = is_default_internet_route(&route, "destination_cidr_block");
            routes_by_table.entry(table.resource.id).or_default().push(is_internet_route);
        }
    }
    routes_by_table
}

/// Returns whether `route` exists, leads to an internet gateway and has `0.0.0.0/0` in `destination_argument`.
fn is_default_internet_route(route: &BlockReader, destination_argument: &str) -> Symbolic<bool> {
    if find_referenced_resource(&route.get_value("gateway_id"), &["aws_internet_gateway"], route).is_none() {
        return Symbolic::known_without_origin(false);
    }
    let exists = Symbolic::from_condition(&route.resource.instance.presence).logical_and(&route.is_present());
    route.get_non_empty_string(destination_argument).eq_ignore_case("0.0.0.0/0").logical_and(&exists)
}

fn find_route_table<'e, 'w>(block: &BlockReader<'e, 'w>) -> Option<BlockReader<'e, 'w>> {
    find_referenced_resource(&block.get_value("route_table_id"), &["aws_route_table"], block)
}
