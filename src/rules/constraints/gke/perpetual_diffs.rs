//! The constraints on arguments that GKE changes by itself, so that every plan shows a diff.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::model::gke::{ARCH_TAINT_KEY, SANDBOX_TAINT_KEY};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    NODE_COUNT_WITH_AUTOSCALING {
        id: "gke-node-count-with-autoscaling",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "A node pool with `autoscaling` does not set `node_count`, which every apply restores.",
        sources: [sources::POOL_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_node_count_with_autoscaling,
    }
    VERSION_WITH_AUTO_UPGRADE {
        id: "gke-version-with-auto-upgrade",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "A node pool with `auto_upgrade` does not set `version`, which every apply restores.",
        sources: [sources::POOL_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_version_with_auto_upgrade,
    }
    AUTOMATIC_TAINT_UNLISTED {
        id: "gke-automatic-taint-unlisted",
        rule: PoolPerpetualDiff,
        severity: Note,
        summary: "Before provider 5.0, a node pool that sets `taint` also lists the taints that GKE adds.",
        sources: [sources::CLUSTER_DOCS_V4_URL],
        verified_on: "2027-01-08",
        check: check_automatic_taints_listed,
    }
}

fn check_node_count_with_autoscaling(input: &PoolCheckInput, violations: &mut Violations) {
    let node_count = &input.settings.node_count;
    violations.add_if(
        &NODE_COUNT_WITH_AUTOSCALING,
        &[
            (&node_count.is_set(), "a fixed node count"),
            (&input.pool.scaling.is_autoscaling, "autoscaling is enabled here"),
            // With an empty label, a condition is only listed as a related location.
            (&input.settings.ignores_node_count_changes.logical_not(), ""),
        ],
        format_args!(
            "sets {} together with `autoscaling`, so every apply reverts the autoscaler's changes",
            format_argument("node_count", node_count)
        ),
        "replace `node_count` with `initial_node_count`",
    );
}

fn check_version_with_auto_upgrade(input: &PoolCheckInput, violations: &mut Violations) {
    if input.settings.ignores_version_changes {
        return;
    }
    let version = &input.pool.version.text;
    violations.add_if(
        &VERSION_WITH_AUTO_UPGRADE,
        &[
            (&version.is_set(), "a pinned version"),
            (&input.settings.auto_upgrade.unwrap_or(false), "auto-upgrade is enabled here"),
        ],
        format_args!(
            "sets {} together with `auto_upgrade = true`, so every plan after an upgrade tries to revert it",
            format_argument("version", version)
        ),
        "remove `version`, or set `auto_upgrade = false`",
    );
}

fn check_automatic_taints_listed(input: &PoolCheckInput, violations: &mut Violations) {
    let PoolCheckInput { pool, settings, .. } = input;
    if !settings.provider_versions.is_before(5, 0) || settings.ignores_node_config_changes {
        return;
    }
    let Some(first_explicit_taint) = pool.iter_explicit_taints().next() else { return };
    // The provider suppresses the diff for the gVisor taint and, from version 4.49, for the Arm taint.
    let is_diff_suppressed =
        |key: &Str| key == SANDBOX_TAINT_KEY || (key == ARCH_TAINT_KEY && !settings.provider_versions.is_before(4, 49));
    for taint in &pool.taints {
        if !taint.is_automatic || taint.key.as_known().is_some_and(is_diff_suppressed) {
            continue;
        }
        let is_listed = Symbolic::logical_any(pool.iter_explicit_taints().map(|explicit_taint| {
            let has_same_key = explicit_taint.key.zip_with(&taint.key, |explicit_key, key| explicit_key == key);
            explicit_taint.is_present.logical_and(&has_same_key)
        }));
        let taint_text = taint.to_display_text();
        violations
            .add_if(
                &AUTOMATIC_TAINT_UNLISTED,
                &[
                    (&first_explicit_taint.is_present, "the node pool sets `taint`"),
                    (&taint.is_present, ""),
                    (&is_listed.logical_not(), ""),
                ],
                format_args!(
                    "sets `taint` without `{taint_text}`, which GKE adds, so every plan replaces the node pool"
                ),
                "add a `taint` block for it, or upgrade the provider to 5.0 or later",
            )
            .with_fingerprint_key(&taint_text);
    }
}
