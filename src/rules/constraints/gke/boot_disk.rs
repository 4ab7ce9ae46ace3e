//! The constraints on the boot disk arguments of a node pool.

use super::check_inputs::PoolCheckInput;
use super::formatting::{format_argument, format_value};
use crate::descriptors::constraints::gke::sources;
use crate::model::gke::NodeConfig;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    BOOT_DISK_TOO_SMALL {
        id: "gke-boot-disk-too-small",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`disk_size_gb` and `boot_disk.size_gb` are at least 10.",
        sources: [sources::PROVIDER_NODE_CONFIG_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_min_size,
    }
    BOOT_DISK_MISMATCH {
        id: "gke-boot-disk-mismatch",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "`boot_disk.disk_type` and `boot_disk.size_gb` equal `disk_type` and `disk_size_gb` where both are set.",
        sources: [sources::CLUSTER_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_arguments_match,
    }
}

/// The lowest minimum that Google documents.
const MIN_DISK_SIZE_GB: i64 = 10;
/// The size that the help text recommends: the API requires at least 12 GB, and at least 15 GB from GKE 1.36.
const RECOMMENDED_MIN_DISK_SIZE_GB: i64 = 15;

fn check_min_size(input: &PoolCheckInput, violations: &mut Violations) {
    let NodeConfig { top_level_boot_disk, nested_boot_disk, .. } = &input.settings.node_config;
    let size_gb = top_level_boot_disk.size_gb.or_if_unset(&nested_boot_disk.size_gb);
    let argument =
        if top_level_boot_disk.size_gb.as_known() == Some(&None) { "boot_disk.size_gb" } else { "disk_size_gb" };
    violations.add_if(
        &BOOT_DISK_TOO_SMALL,
        &[(&size_gb.is_some_and(|size_gb| *size_gb < MIN_DISK_SIZE_GB), "the boot disk size")],
        format_args!(
            "sets {}, which is below the minimum of {MIN_DISK_SIZE_GB} GB",
            format_argument(argument, &size_gb)
        ),
        format_args!("set `{argument}` to at least {RECOMMENDED_MIN_DISK_SIZE_GB}"),
    );
}

fn check_arguments_match(input: &PoolCheckInput, violations: &mut Violations) {
    let NodeConfig { top_level_boot_disk, nested_boot_disk, .. } = &input.settings.node_config;
    let argument_pairs = [
        ("disk_type", &top_level_boot_disk.disk_type, "boot_disk.disk_type", &nested_boot_disk.disk_type),
        ("disk_size_gb", &top_level_boot_disk.size_text, "boot_disk.size_gb", &nested_boot_disk.size_text),
    ];
    for (top_level_argument, top_level_value, nested_argument, nested_value) in argument_pairs {
        if top_level_value.is_provably_equal(nested_value) {
            continue;
        }
        violations
            .add_if(
                &BOOT_DISK_MISMATCH,
                &[
                    (&nested_value.is_set(), "the value in `boot_disk`"),
                    (&top_level_value.is_set(), "the value in `node_config`"),
                    // With an empty label, a condition is only listed as a related location.
                    (&nested_value.zip_with(top_level_value, |nested, top_level| nested != top_level), ""),
                ],
                format_args!(
                    "sets `{nested_argument}` to `{}`, but `{top_level_argument}` to `{}`",
                    format_value(nested_value),
                    format_value(top_level_value)
                ),
                format_args!("remove `{top_level_argument}` or `{nested_argument}`"),
            )
            .with_fingerprint_key(top_level_argument);
    }
}
