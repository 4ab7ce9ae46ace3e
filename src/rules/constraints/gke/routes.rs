//! The constraint on the destination of a route in the network of a self-managed cluster.

use super::check_inputs::RouteCheckInput;
use super::formatting::{format_argument, format_value};
use crate::model::CidrRange;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: RouteCheckInput<'_>;
    ROUTE_INSIDE_SUBNET {
        id: "gce-route-inside-subnet",
        rule: CidrOverlap,
        severity: Error,
        summary: "A route's `dest_range` is not equal to or inside a range of a subnet.",
        sources: ["https://github.com/SUSE/ha-sap-terraform-deployments/issues/655"],
        verified_on: "2027-01-08",
        check: check_destination_outside_subnets,
    }
}

/// A destination may contain the range of a subnet, but must not be contained in one.
fn check_destination_outside_subnets(input: &RouteCheckInput, violations: &mut Violations) {
    let RouteCheckInput { model, route } = *input;
    let Some(range) = find_containing_range(input) else { return };
    // `gce-node-pod-cidr-overlap` reports a node's pod range that is inside a subnet.
    let mut pod_ranges = model.gke.instance_pod_ranges.iter().map(|&range_id| &model[range_id]);
    if pod_ranges.any(|pod_range| pod_range.cidr.as_known() == Some(&Ok(route.destination))) {
        return;
    }
    violations
        .add_if(
            &ROUTE_INSIDE_SUBNET,
            &[
                (&route.dest_range.is_set(), "the destination"),
                // Always true: this condition only adds a label at the CIDR block.
                (&range.text.map(|_| true), "the CIDR block that contains it"),
                // With an empty label, a condition is only listed as a related location.
                (&range.is_present, ""),
            ],
            format_args!(
                "sets {}, which is inside {}",
                format_argument("dest_range", &route.dest_range),
                range.resource.display_name
            ),
            "set `dest_range` to a CIDR block outside every subnet",
        )
        .with_fingerprint_key(format_value(&route.dest_range));
}

/// Returns the first range that contains the destination, among the subnets that do not allow overlapping routes.
fn find_containing_range<'m>(input: &RouteCheckInput<'m>) -> Option<&'m CidrRange> {
    let RouteCheckInput { model, route } = *input;
    let subnet_ids = model[route.network].subnets.iter().filter(|id| !model.gke.subnets[*id].allows_route_overlap);
    subnet_ids
        .flat_map(|&subnet_id| model[subnet_id].ranges.iter().chain(&model[subnet_id].secondary_ranges))
        .map(|&range_id| &model[range_id])
        .find(|range| matches!(range.cidr.as_known(), Some(Ok(cidr)) if cidr.contains(&route.destination)))
}
