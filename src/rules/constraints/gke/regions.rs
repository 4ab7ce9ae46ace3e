//! The constraints that keep the zones and the subnets of a cluster and its node pools in one region and network.

use super::check_inputs::{ClusterOrPool, PoolCheckInput};
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::model::gke::{GkePoolKind, NodeLocation, get_region};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

declare_checked_constraints! {
    input: ClusterOrPool<'_>;
    OWN_ZONE_IN_NODE_LOCATIONS {
        id: "gke-own-zone-in-node-locations",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "The `node_locations` of a zonal cluster do not contain its `location`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_primary_zone_not_repeated,
    }
    POOL_LOCATION_MISMATCH {
        id: "gke-pool-location-mismatch",
        rule: PoolSettingsConflict,
        // A warning, because the apply succeeds if the pool's `cluster` argument is a full id
        // (`projects/…/clusters/…`). The provider then creates the node pool in the cluster's location, and the next
        // plan replaces the node pool.
        severity: Warning,
        summary: "A node pool's `location` is its cluster's.",
        sources: [sources::PROVIDER_POOL_SOURCE_URL, sources::POOL_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_pool_location,
    }
    ZONE_OUTSIDE_REGION {
        id: "gke-zone-outside-region",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "Every zone in `node_locations` is in the cluster's region.",
        sources: [sources::CLUSTER_DOCS_URL, sources::POOL_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_node_locations,
    }
    SUBNET_OUTSIDE_REGION {
        id: "gke-subnet-outside-region",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "The `subnetwork` of a cluster or a node pool is in the cluster's region.",
        sources: [sources::SUBNETS_GUIDE_URL, "https://github.com/opstrace/opstrace/issues/1288"],
        verified_on: "2027-01-08",
        check: check_subnet_region,
    }
    SUBNET_OUTSIDE_NETWORK {
        id: "gke-subnet-outside-network",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster's `subnetwork` belongs to its `network`.",
        sources: ["https://github.com/hashicorp/terraform-provider-google/issues/7895"],
        verified_on: "2027-01-08",
        check: check_subnet_network,
    }
}

/// A region or a zone.
type Location = Symbolic<Option<Str>>;

const CLUSTER_LOCATION_LABEL: &str = "the cluster's location";
const SUBNET_LABEL: &str = "the subnet";
const SUBNET_REGION_HELP: &str = "set `subnetwork` to a subnet in the cluster's region";

/// Returns whether `location` and `other_location` are both set and in different regions.
///
/// The result has the origin of `location`, even if that is a default.
pub(super) fn is_in_different_region(location: &Location, other_location: &Location) -> Symbolic<bool> {
    let is_either_unset = location.as_known() == Some(&None) || other_location.as_known() == Some(&None);
    if is_either_unset || location.is_provably_equal(other_location) {
        return Symbolic::known_without_origin(false);
    }
    let is_different = location.zip_with(other_location, |location, other_location| match (location, other_location) {
        (Some(location), Some(other_location)) => get_region(location) != get_region(other_location),
        _ => false,
    });
    is_different.with_origin(&location.origin)
}

/// Returns the cluster's `location`, or the node pool's if the cluster's is unset or not in the model.
fn get_cluster_location(input: &PoolCheckInput) -> Location {
    input.cluster.location.or_if_unset(&input.settings.location)
}

fn check_primary_zone_not_repeated(input: &ClusterOrPool, violations: &mut Violations) {
    let ClusterOrPool::Cluster(input) = input else { return };
    let location = &input.cluster.location;
    for NodeLocation { zone, is_present } in &input.settings.node_locations {
        if !zone.is_provably_equal(location) {
            continue;
        }
        violations.add_if(
            &OWN_ZONE_IN_NODE_LOCATIONS,
            &[
                (&zone.is_set().logical_and(is_present), "the repeated zone"),
                (&location.is_set(), CLUSTER_LOCATION_LABEL),
            ],
            format_args!(
                "repeats its {} in `node_locations`, which the provider rejects",
                format_argument("location", location)
            ),
            "list only the additional zones in `node_locations`",
        );
    }
}

fn check_pool_location(input: &ClusterOrPool, violations: &mut Violations) {
    let ClusterOrPool::Pool(input) = input else { return };
    let pool_location = &input.settings.location;
    let cluster_location = &input.cluster.location;
    if input.settings.kind != GkePoolKind::Standalone
        || pool_location.as_known() == Some(&None)
        || pool_location.is_provably_equal(cluster_location)
    {
        return;
    }
    let is_different = pool_location.zip_with(cluster_location, |pool_location, cluster_location| {
        pool_location.is_some() && pool_location != cluster_location
    });
    let is_mismatch = cluster_location.is_set().logical_and(&is_different).with_origin(&pool_location.origin);
    violations.add_if(
        &POOL_LOCATION_MISMATCH,
        &[(&is_mismatch, "the node pool's location"), (&cluster_location.is_set(), CLUSTER_LOCATION_LABEL)],
        format_args!(
            "sets {}, but its cluster has {}",
            format_argument("location", pool_location),
            format_argument("location", cluster_location)
        ),
        "set `location` to the cluster's location, and select zones with `node_locations`",
    );
}

fn check_node_locations(input: &ClusterOrPool, violations: &mut Violations) {
    match input {
        ClusterOrPool::Cluster(input) => {
            let subnet_region = input.model.gke.get_subnet_region(&input.cluster.attachment.subnet);
            let zones = &input.settings.node_locations;
            check_zones_in_region(zones, &input.cluster.location, &[&subnet_region], violations);
        }
        ClusterOrPool::Pool(input) => {
            let subnet_region = input.model.gke.get_subnet_region(&input.cluster.attachment.subnet);
            let other_locations = [&input.settings.location, &subnet_region];
            let zones = &input.settings.node_locations;
            check_zones_in_region(zones, &get_cluster_location(input), &other_locations, violations);
        }
    }
}

/// Checks that `zones` are in the region of `cluster_location`.
///
/// `other_locations` are the subnet's region and, for a node pool, its own `location`. A zone in the same region as one
/// of them is skipped: if that region is not the cluster's, `SUBNET_OUTSIDE_REGION` or `POOL_LOCATION_MISMATCH` reports
/// it.
fn check_zones_in_region(
    zones: &[NodeLocation],
    cluster_location: &Location,
    other_locations: &[&Location],
    violations: &mut Violations,
) {
    let other_regions: Vec<_> =
        other_locations.iter().filter_map(|location| location.as_known()?.as_deref()).map(get_region).collect();
    let mut mismatches = Vec::new();
    for NodeLocation { zone, is_present } in zones {
        let is_skipped = matches!(zone.as_known(), Some(Some(name)) if other_regions.contains(&get_region(name)));
        if !is_skipped {
            mismatches.push(is_in_different_region(zone, cluster_location).logical_and(is_present));
        }
    }
    let mismatch_count = mismatches.iter().filter(|is_mismatch| is_mismatch.as_known() == Some(&true)).count();
    violations
        .add_if(
            &ZONE_OUTSIDE_REGION,
            &[
                (&Symbolic::logical_any(mismatches), "a zone in another region"),
                (&cluster_location.is_set(), CLUSTER_LOCATION_LABEL),
            ],
            format_args!(
                "has a zone in `node_locations` outside the region of the cluster's {}",
                format_argument("location", cluster_location)
            ),
            "list only zones of the cluster's region in `node_locations`",
        )
        .with_violation_size_for_baseline(i64::try_from(mismatch_count).ok());
}

fn check_subnet_region(input: &ClusterOrPool, violations: &mut Violations) {
    match input {
        ClusterOrPool::Cluster(input) => {
            let location = &input.cluster.location;
            let subnet = &input.cluster.attachment.subnet;
            let subnet_region = input.model.gke.get_subnet_region(subnet);
            violations.add_if(
                &SUBNET_OUTSIDE_REGION,
                &[
                    (&is_in_different_region(location, &subnet_region), CLUSTER_LOCATION_LABEL),
                    (&subnet_region.is_set(), "the subnet's region"),
                    // With an empty label, a condition is only listed as a related location.
                    (&subnet.is_set(), ""),
                ],
                format_args!(
                    "sets {}, but its `subnetwork` has {}",
                    format_argument("location", location),
                    format_argument("region", &subnet_region)
                ),
                SUBNET_REGION_HELP,
            );
        }
        ClusterOrPool::Pool(input) => {
            let location = get_cluster_location(input);
            let subnet = &input.settings.subnetwork;
            let subnet_region = input.model.gke.get_subnet_region(subnet);
            violations.add_if(
                &SUBNET_OUTSIDE_REGION,
                &[(&is_in_different_region(&subnet_region, &location).with_origin(&subnet.origin), SUBNET_LABEL)],
                format_args!(
                    "uses a `subnetwork` with {}, but its cluster has {}",
                    format_argument("region", &subnet_region),
                    format_argument("location", &location)
                ),
                SUBNET_REGION_HELP,
            );
        }
    }
}

fn check_subnet_network(input: &ClusterOrPool, violations: &mut Violations) {
    let ClusterOrPool::Cluster(input) = input else { return };
    let attachment = &input.cluster.attachment;
    violations.add_if(
        &SUBNET_OUTSIDE_NETWORK,
        &[(&attachment.has_network_mismatch, "the network"), (&attachment.subnet.is_set(), SUBNET_LABEL)],
        "has a `subnetwork` that does not belong to its `network`",
        "set `network` to the subnet's network, or `subnetwork` to a subnet of this network",
    );
}
