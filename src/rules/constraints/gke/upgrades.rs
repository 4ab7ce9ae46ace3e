//! The constraints on how a node pool is upgraded.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    UPGRADE_LIMITS_ZERO {
        id: "gke-upgrade-limits-zero",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "With the `SURGE` strategy, `max_surge` or `max_unavailable` is above 0.",
        sources: [sources::POOL_DOCS_URL, sources::CLUSTER_TOOLKIT_URL],
        verified_on: "2027-01-08",
        check: check_surge_limits,
    }
    AUTO_UPGRADE_OFF_ON_CHANNEL {
        id: "gke-auto-upgrade-off-on-channel",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool of a cluster with a `release_channel` other than `UNSPECIFIED` has `auto_upgrade = true`.",
        sources: ["https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/pull/682"],
        verified_on: "2027-01-08",
        check: check_release_channel_auto_upgrade,
    }
}

fn check_surge_limits(input: &PoolCheckInput, violations: &mut Violations) {
    let upgrade_settings = &input.settings.upgrade_settings;
    let uses_surge = upgrade_settings.strategy.is_some_and(|strategy| strategy != "SURGE").logical_not();
    violations.add_if(
        &UPGRADE_LIMITS_ZERO,
        &[
            (&upgrade_settings.max_surge.is_some_and(|count| *count == 0), "no node may be added"),
            (&upgrade_settings.max_unavailable.is_some_and(|count| *count == 0), "no node may be unavailable"),
            // With an empty label, a condition is only listed as a related location.
            (&uses_surge, ""),
        ],
        "sets `max_surge = 0` and `max_unavailable = 0`, so it can never be upgraded",
        "set `max_surge` or `max_unavailable` to at least 1",
    );
}

fn check_release_channel_auto_upgrade(input: &PoolCheckInput, violations: &mut Violations) {
    let settings = input.settings;
    // Before provider 5.0, `auto_upgrade` defaults to false inside a `management` block.
    let defaults_to_false = settings
        .has_management_block
        .logical_and(&Symbolic::known_without_origin(settings.provider_versions.is_before(5, 0)));
    let auto_upgrade = settings.auto_upgrade.unwrap_or_symbolic(&defaults_to_false.logical_not());
    violations.add_if(
        &AUTO_UPGRADE_OFF_ON_CHANNEL,
        &[
            (&auto_upgrade.logical_not(), "auto-upgrade is disabled"),
            (&settings.release_channel.is_some_and(|channel| channel != "UNSPECIFIED"), "the release channel"),
        ],
        format_args!(
            "has `auto_upgrade = false`, which GKE rejects in a cluster with {}",
            format_argument("release_channel.channel", &settings.release_channel)
        ),
        "set `management.auto_upgrade = true`, or `release_channel.channel = \"UNSPECIFIED\"` on the cluster",
    );
}
