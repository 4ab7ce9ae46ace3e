//! The `update_config` block of a managed node group must set exactly one limit on unavailable nodes.

use super::check_inputs::NodeGroupCheckInput;
use super::format::format_argument;
use super::sources::PROVIDER_NODE_GROUP;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const HELP: &str = "set exactly one of `max_unavailable` and `max_unavailable_percentage`";

declare_checked_constraints! {
    input: NodeGroupCheckInput;
    UPDATE_CONFIG_TWO_LIMITS {
        id: "eks-update-config-two-limits",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`update_config` does not set both `max_unavailable` and `max_unavailable_percentage`.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
        check: check_two_limits,
    }
    UPDATE_CONFIG_WITHOUT_LIMIT {
        id: "eks-update-config-without-limit",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`update_config` sets `max_unavailable` or `max_unavailable_percentage`.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
        check: check_missing_limit,
    }
}

fn check_two_limits(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let update_config = &input.node_group.update_config;
    violations.add_if(
        &UPDATE_CONFIG_TWO_LIMITS,
        &[
            (&update_config.max_unavailable.is_set(), "`max_unavailable` is set"),
            (&update_config.max_unavailable_percentage.is_set(), "`max_unavailable_percentage` is set"),
        ],
        format_args!(
            "sets both {} and {}, which are mutually exclusive",
            format_argument("max_unavailable", &update_config.max_unavailable),
            format_argument("max_unavailable_percentage", &update_config.max_unavailable_percentage)
        ),
        HELP,
    );
}

fn check_missing_limit(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let update_config = &input.node_group.update_config;
    let has_limit =
        update_config.max_unavailable.is_set().logical_or(&update_config.max_unavailable_percentage.is_set());
    violations.add_if(
        &UPDATE_CONFIG_WITHOUT_LIMIT,
        // With an empty label, a condition is only listed as a related location.
        &[(&update_config.is_present, "`update_config` sets no limit"), (&has_limit.logical_not(), "")],
        "has an `update_config` block with neither `max_unavailable` nor `max_unavailable_percentage`",
        HELP,
    );
}
