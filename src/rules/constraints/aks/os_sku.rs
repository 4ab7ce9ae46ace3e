//! The Kubernetes versions that support each `os_sku`.

use std::fmt::{self, Display};

use super::check_inputs::NodePoolCheckInput;
use super::reference_tables::{OS_SKU_VERSIONS, OsSkuVersions};
use crate::descriptors::constraints::aks::RELEASE_NOTES_URL;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    WINDOWS_2019_VERSION {
        id: "aks-windows-2019-version",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`os_sku = \"Windows2019\"` requires Kubernetes 1.32 or earlier.",
        sources: [RELEASE_NOTES_URL],
        verified_on: "2027-01-08",
    }
    OS_SKU_VERSION {
        id: "aks-os-sku-version",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A versioned `os_sku`, such as `Ubuntu2404`, is supported in the node pool's Kubernetes version.",
        sources: ["https://learn.microsoft.com/azure/aks/upgrade-os-version"],
        verified_on: "2027-01-08",
        check: check_os_sku_version,
    }
}

/// Reports [`WINDOWS_2019_VERSION`] for `Windows2019`, and [`OS_SKU_VERSION`] for every other `os_sku`.
fn check_os_sku_version(input: &NodePoolCheckInput, violations: &mut Violations) {
    let os_sku = &input.node_pool.os_sku;
    if os_sku.as_known() == Some(&None) {
        return;
    }
    let version = input.pool.version.parsed.or_if_unset(&input.model[input.cluster.id].version.parsed);
    for row in OS_SKU_VERSIONS.iter() {
        let is_selected = os_sku.eq_ignore_case(&row.os_sku);
        if is_selected.as_known() == Some(&false) {
            continue;
        }
        let is_unsupported = version.is_some_and(|version| !row.supports_version(version.minor));
        let constraint = if row.os_sku == "Windows2019" { &WINDOWS_2019_VERSION } else { &OS_SKU_VERSION };
        violations
            .add_if(
                constraint,
                &[(&is_selected, "OS SKU"), (&is_unsupported, "this Kubernetes version does not support it")],
                format_args!(
                    "sets `os_sku = \"{}\"`, which AKS supports only on Kubernetes {}",
                    row.os_sku,
                    format_version_range(row)
                ),
                "set `os_sku` to a value that the node pool's Kubernetes version supports",
            )
            .with_fingerprint_key(&row.os_sku);
    }
}

fn format_version_range(row: &OsSkuVersions) -> impl Display {
    fmt::from_fn(|formatter| match (row.min_minor_version, row.max_minor_version) {
        (Some(min), Some(max)) => write!(formatter, "1.{min} to 1.{max}"),
        (None, Some(max)) => write!(formatter, "1.{max} and earlier"),
        (min, None) => write!(formatter, "1.{} and later", min.unwrap_or(0)),
    })
}
