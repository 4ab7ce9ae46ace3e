//! `subnet-zones`: reports the violations of the constraints on the availability zones of subnets.

use crate::rules::prelude::*;
use crate::rules::violations;

/// All violations share the deduplication key `"zones"`, so only the first violation of each resource is reported.
pub(super) const RULE: Rule =
    Rule::new(RuleId::SubnetZones, |cx| violations::report_constraint_violations(cx, Some("zones")));
