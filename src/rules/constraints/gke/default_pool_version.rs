//! The constraints on a cluster's `node_version`, which is the version of its default node pool.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::gke::GkePoolKind;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    NODE_VERSION_ON_REMOVED_POOL {
        id: "gke-node-version-on-removed-pool",
        rule: PoolSettingsConflict,
        // A warning, because the provider checks this only when it creates the cluster.
        severity: Warning,
        summary: "A new cluster does not set both `node_version` and `remove_default_node_pool`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_removed_pool_has_no_version,
    }
    NODE_VERSION_MISMATCH {
        id: "gke-node-version-mismatch",
        rule: VersionSkew,
        // A warning, because the provider checks this only when it creates the cluster, and `node_version` differs from
        // `min_master_version` during an upgrade.
        severity: Warning,
        summary: "The `node_version` of a new cluster equals its `min_master_version`, apart from a `-gke.N` suffix.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_version_matches_control_plane,
    }
}

const NODE_VERSION_LABEL: &str = "the version of the default node pool";

fn check_removed_pool_has_no_version(input: &PoolCheckInput, violations: &mut Violations) {
    if input.settings.kind != GkePoolKind::Default {
        return;
    }
    let node_version = &input.pool.version.text;
    violations.add_if(
        &NODE_VERSION_ON_REMOVED_POOL,
        &[
            (&node_version.is_set(), NODE_VERSION_LABEL),
            (&input.cluster.removes_default_pool, "this removes the default node pool"),
        ],
        format_args!(
            "has {}, which the provider rejects with `remove_default_node_pool = true`",
            format_argument("node_version", node_version)
        ),
        "remove `node_version`, and set `version` on the other node pools",
    );
}

/// The provider compares the two versions as strings, without their `-gke.N` suffixes.
fn check_version_matches_control_plane(input: &PoolCheckInput, violations: &mut Violations) {
    let node_version = &input.pool.version;
    let master_version = &input.model[input.cluster.id].version;
    if input.settings.kind != GkePoolKind::Default || node_version.text.is_provably_equal(&master_version.text) {
        return;
    }
    let is_different = node_version.text.zip_with(&master_version.text, |node_version, master_version| {
        strip_gke_suffix(node_version.as_ref()) != strip_gke_suffix(master_version.as_ref())
    });
    let has_invalid_version = node_version.error.is_set().logical_or(&master_version.error.is_set());
    violations.add_if(
        &NODE_VERSION_MISMATCH,
        &[
            (&node_version.text.is_set(), NODE_VERSION_LABEL),
            (&is_different.with_origin(&master_version.text.origin), "the version of the control plane"),
            // With an empty label, a condition is only listed as a related location.
            (&input.cluster.removes_default_pool.logical_not(), ""),
            (&has_invalid_version.logical_not(), ""),
        ],
        format_args!(
            "has {}, which differs from the cluster's {}, so the provider cannot create the cluster",
            format_argument("node_version", &node_version.text),
            format_argument("min_master_version", &master_version.text)
        ),
        "set `node_version` and `min_master_version` to the same version, or remove `node_version`",
    );
}

fn strip_gke_suffix(version: Option<&Str>) -> Option<&str> {
    version?.split('-').next()
}
