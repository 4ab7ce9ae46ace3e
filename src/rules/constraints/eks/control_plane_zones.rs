//! The requirements on the availability zones of the subnets in a cluster's `vpc_config`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::check_inputs::EksClusterCheckInput;
use super::sources::NETWORK_GUIDE;
use crate::descriptors::parse_table;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

/// An availability zone in which EKS runs no control plane.
#[derive(Deserialize)]
struct UnsupportedZone {
    zone_id: String,
}

static UNSUPPORTED_ZONES: LazyLock<Vec<UnsupportedZone>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/eks/unsupported_control_plane_zones.csv")));

declare_checked_constraints! {
    input: EksClusterCheckInput;
    CLUSTER_SINGLE_ZONE {
        id: "eks-cluster-single-zone",
        rule: SubnetZones,
        severity: Error,
        summary: "`vpc_config.subnet_ids` has subnets in at least two availability zones.",
        sources: [NETWORK_GUIDE],
        verified_on: "2027-01-08",
        check: check_zone_count,
    }
    CLUSTER_ZONE_UNSUPPORTED {
        id: "eks-cluster-zone-unsupported",
        rule: SubnetZones,
        severity: Error,
        summary: "`vpc_config.subnet_ids` has no subnet in `use1-az3`, `usw1-az2` or `cac1-az3`.",
        sources: [NETWORK_GUIDE],
        verified_on: "2027-01-08",
        check: check_unsupported_zones,
    }
}

/// Returns `true` if the cluster may be a local cluster, which runs on one Outpost and therefore in one zone.
fn may_run_on_outpost(input: &EksClusterCheckInput) -> bool {
    input.cluster.has_outpost_config.as_known() != Some(&false)
}

fn check_zone_count(input: &EksClusterCheckInput, violations: &mut Violations) {
    let cluster = input.cluster;
    if may_run_on_outpost(input) || cluster.subnet_ids.is_empty() {
        return;
    }
    let has_single_zone = has_single_zone(input);
    // These conditions are always true. They add each subnet and its zone to the finding as a related location.
    let mut related_locations: Vec<_> = cluster.subnet_ids.iter().map(Symbolic::to_true_with_origin).collect();
    related_locations.extend(input.subnet_zones.iter().map(Symbolic::to_true_with_origin));
    related_locations.push(Symbolic::new(true, cluster.subnet_ids_origin.clone()));
    let mut conditions = vec![(&has_single_zone, "the only availability zone")];
    conditions.extend(related_locations.iter().map(|condition| (condition, "")));
    violations.add_if(
        &CLUSTER_SINGLE_ZONE,
        &conditions,
        "has `vpc_config.subnet_ids` in only one availability zone, but EKS requires at least two",
        "add a subnet in another availability zone to `vpc_config.subnet_ids`",
    );
}

/// Returns whether all subnets of the cluster are in one zone, which may be provable even if that zone is unknown.
fn has_single_zone(input: &EksClusterCheckInput) -> Symbolic<bool> {
    let EksClusterCheckInput { eks, cluster, subnet_zones } = input;
    if let [subnet] = cluster.subnet_ids.as_slice()
        && cluster.is_subnet_count_known
    {
        return Symbolic::new(matches!(subnet.as_known(), Some(Some(_))), cluster.subnet_ids_origin.clone());
    }
    if let [first_zone, _, ..] = subnet_zones.as_slice()
        && first_zone.as_known() != Some(&None)
        && first_zone.collect_branches().len() == 1
        && subnet_zones.iter().all(|zone| zone.is_provably_equal(first_zone))
    {
        // Always true, with the origin of `first_zone`.
        return first_zone.to_true_with_origin();
    }
    eks.collect_subnet_zones(&cluster.subnet_ids).is_some_and(|zones| zones.len() == 1)
}

fn check_unsupported_zones(input: &EksClusterCheckInput, violations: &mut Violations) {
    if may_run_on_outpost(input) {
        return;
    }
    // An unknown zone already makes `check_zone_count` undecided, and is not counted a second time here.
    for zone in input.subnet_zones.iter().filter(|zone| zone.as_unknown().is_none()) {
        let zone_id = zone.unwrap_or(Str::new()).to_display_text();
        violations
            .add_if(
                &CLUSTER_ZONE_UNSUPPORTED,
                &[(&zone.is_some_and(|zone| is_unsupported_zone(zone)), "an unsupported availability zone")],
                format_args!(
                    "has a subnet in availability zone `{zone_id}`, where EKS does not support control planes"
                ),
                "remove the subnet from `vpc_config.subnet_ids`; node groups can still use it",
            )
            .with_fingerprint_key(&zone_id);
    }
}

fn is_unsupported_zone(zone_id: &str) -> bool {
    UNSUPPORTED_ZONES.iter().any(|row| row.zone_id == zone_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_lists_only_unsupported_zones() {
        assert!(is_unsupported_zone("use1-az3"));
        assert!(!is_unsupported_zone("use1-az1"));
    }
}
