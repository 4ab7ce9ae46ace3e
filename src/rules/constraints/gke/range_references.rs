//! The constraint on the name of a secondary range whose subnet is not in the model.
//!
//! If the subnet is in the model, the rule `range-unknown` looks the name up instead.

use super::formatting::{format_argument, format_value};
use crate::descriptors::constraints::gke::sources;
use crate::model::gke::UnresolvedRangeName;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: UnresolvedRangeName;
    CIDR_AS_RANGE_NAME {
        id: "gke-cidr-as-range-name",
        rule: RangeUnknown,
        severity: Error,
        summary: "`cluster_secondary_range_name`, `services_secondary_range_name` and `pod_range` hold the name of a secondary range, not a CIDR block.",
        sources: [
            sources::CONTAINER_API_URL,
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/681",
        ],
        verified_on: "2027-01-08",
        check: check_name_is_not_cidr,
    }
}

fn check_name_is_not_cidr(input: &UnresolvedRangeName, violations: &mut Violations) {
    let UnresolvedRangeName { argument, name, .. } = input;
    if name.as_known().is_none() {
        return;
    }
    violations
        .add_if(
            &CIDR_AS_RANGE_NAME,
            &[(&name.is_some_and(|name| name.contains('/')), "expected the name of a secondary range")],
            format_args!("has {}, which is not the name of a secondary range", format_argument(argument, name)),
            format_args!("in `{argument}`, use the `range_name` of a secondary range instead of its CIDR block"),
        )
        .with_fingerprint_key(format_value(name));
}
