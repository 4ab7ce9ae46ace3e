//! The constraints on a node pool with a compact placement policy.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_machine_type;
use super::reference_tables::SERIES_WITHOUT_COMPACT_PLACEMENT;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    COMPACT_PLACEMENT_ZONES {
        id: "gke-compact-placement-zones",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with a `COMPACT` `placement_policy` is in one zone.",
        sources: [sources::COMPACT_PLACEMENT_GUIDE_URL, sources::CLUSTER_TOOLKIT_URL],
        verified_on: "2027-01-08",
        check: check_single_zone,
    }
    COMPACT_PLACEMENT_MACHINE_TYPE {
        id: "gke-compact-placement-machine-type",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with a `COMPACT` `placement_policy` has a `machine_type` whose series supports it.",
        sources: [sources::COMPACT_PLACEMENT_GUIDE_URL, "https://github.com/dstackai/dstack/issues/2591"],
        verified_on: "2027-01-08",
        check: check_machine_series,
    }
    COMPACT_PLACEMENT_BLUE_GREEN {
        id: "gke-compact-placement-blue-green",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with a `COMPACT` `placement_policy` does not use the `BLUE_GREEN` upgrade `strategy`.",
        sources: [sources::CLUSTER_TOOLKIT_URL],
        verified_on: "2027-01-08",
        check: check_upgrade_strategy,
    }
}

const COMPACT_LABEL: &str = "compact placement is enabled here";

fn check_single_zone(input: &PoolCheckInput, violations: &mut Violations) {
    let is_compact = &input.settings.has_compact_placement;
    if is_compact.as_known() == Some(&false) {
        return;
    }
    let has_multiple_zones = input.settings.zone_count.map(|zone_count| *zone_count > 1);
    // These conditions are always true. They add a label to each argument that determines the zones.
    let zone_arguments: Vec<_> =
        input.pool.scaling.zone_count_origins.iter().map(|origin| Symbolic::new(true, origin.clone())).collect();
    // With an empty label, a condition is only listed as a related location.
    let mut conditions = vec![(is_compact, COMPACT_LABEL), (&has_multiple_zones, "")];
    conditions.extend(zone_arguments.iter().map(|argument| (argument, "this selects more than one zone")));
    violations.add_if(
        &COMPACT_PLACEMENT_ZONES,
        &conditions,
        "sets `placement_policy.type = \"COMPACT\"`, but runs in more than one zone",
        "set `node_locations` to a single zone",
    );
}

fn check_machine_series(input: &PoolCheckInput, violations: &mut Violations) {
    let is_compact = &input.settings.has_compact_placement;
    if is_compact.as_known() == Some(&false) {
        return;
    }
    // A GKE node pool has exactly one machine type.
    let machine_type = &input.pool.vm_sizes[0];
    violations.add_if(
        &COMPACT_PLACEMENT_MACHINE_TYPE,
        &[
            (is_compact, COMPACT_LABEL),
            (&SERIES_WITHOUT_COMPACT_PLACEMENT.contains_machine_type(machine_type), "the machine type"),
        ],
        format_args!(
            "sets `placement_policy.type = \"COMPACT\"`, which {} does not support",
            format_machine_type(machine_type)
        ),
        "set `machine_type` to a type from a series such as C3, C4 or N2",
    );
}

fn check_upgrade_strategy(input: &PoolCheckInput, violations: &mut Violations) {
    let settings = input.settings;
    violations.add_if(
        &COMPACT_PLACEMENT_BLUE_GREEN,
        &[
            (&settings.has_compact_placement, COMPACT_LABEL),
            (&settings.upgrade_settings.strategy.eq_ignore_case("BLUE_GREEN"), "the upgrade strategy"),
        ],
        "sets `placement_policy.type = \"COMPACT\"`, which GKE does not support with `strategy = \"BLUE_GREEN\"`",
        "set `upgrade_settings.strategy = \"SURGE\"`",
    );
}
