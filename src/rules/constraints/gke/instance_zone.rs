//! The constraint that a self-managed node is in the region of its subnet.

use super::check_inputs::InstanceCheckInput;
use super::formatting::format_argument;
use super::regions::is_in_different_region;
use crate::descriptors::constraints::gke::sources;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: InstanceCheckInput<'_>;
    ZONE_OUTSIDE_SUBNET_REGION {
        id: "gce-zone-outside-subnet-region",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "An instance's `zone` is in the region of its `subnetwork`.",
        sources: [sources::SUBNETS_GUIDE_URL],
        verified_on: "2027-01-08",
        check: check_zone_in_subnet_region,
    }
}

fn check_zone_in_subnet_region(input: &InstanceCheckInput, violations: &mut Violations) {
    let zone = &input.instance.zone;
    let subnet_region = input.model.gke.get_subnet_region(&input.instance.subnetwork);
    violations.add_if(
        &ZONE_OUTSIDE_SUBNET_REGION,
        &[
            (&is_in_different_region(zone, &subnet_region), "the instance's zone"),
            (&subnet_region.is_set(), "the subnet's region"),
        ],
        format_args!(
            "sets {}, but its `subnetwork` has {}",
            format_argument("zone", zone),
            format_argument("region", &subnet_region)
        ),
        "set `zone` to a zone in the subnet's region",
    );
}
