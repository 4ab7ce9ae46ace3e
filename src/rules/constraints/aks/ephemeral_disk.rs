//! The constraints on `os_disk_type = "Ephemeral"`, which stores the OS disk on a local disk of the VM.

use super::arguments::format_argument;
use super::check_inputs::NodePoolCheckInput;
use super::reference_tables::{VmFeature, lacks_feature};
use crate::model::{Symbolic, VmSize};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const EPHEMERAL_LABEL: &str = "ephemeral OS disk";

declare_checked_constraints! {
    input: NodePoolCheckInput;

    EPHEMERAL_DISK_WITH_DEALLOCATE {
        id: "aks-ephemeral-disk-with-deallocate",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with `os_disk_type = \"Ephemeral\"` does not set `scale_down_mode = \"Deallocate\"`.",
        sources: ["https://learn.microsoft.com/azure/aks/scale-down-mode"],
        verified_on: "2027-01-08",
        check: check_scale_down_mode,
    }
    EPHEMERAL_DISK_UNSUPPORTED {
        id: "aks-ephemeral-disk-unsupported",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "`os_disk_type = \"Ephemeral\"` requires a `vm_size` that supports ephemeral OS disks.",
        sources: ["https://github.com/Azure/AKS/issues/2694"],
        verified_on: "2027-01-08",
        check: check_vm_size_support,
    }
    EPHEMERAL_DISK_TOO_LARGE {
        id: "aks-ephemeral-disk-too-large",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "With `os_disk_type = \"Ephemeral\"`, `os_disk_size_gb` fits the cache, temporary or NVMe disk of the `vm_size`.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-storage", "https://github.com/Azure/AKS/issues/2635"],
        verified_on: "2027-01-08",
        check: check_disk_size,
    }
}

/// The size of the largest ephemeral OS disk that a VM size supports.
struct EphemeralDiskLimit {
    max_size_gib: u32,
    /// Whether the catalog lacks the size of a local disk, so that the actual limit may be higher.
    is_lower_bound: bool,
}

impl EphemeralDiskLimit {
    fn from_vm_size(size: &VmSize) -> Self {
        if lacks_feature(size, VmFeature::EphemeralOsDisk) {
            return Self { max_size_gib: 0, is_lower_bound: false };
        }
        Self {
            max_size_gib: size.local_disk_gib.max(size.cache_gib).unwrap_or(0),
            is_lower_bound: size.local_disk_gib.is_none() || size.cache_gib.is_none(),
        }
    }
}

/// Returns whether the OS disk of `input` is ephemeral, or `None` if it is known not to be.
fn find_ephemeral_condition(input: &NodePoolCheckInput) -> Option<Symbolic<bool>> {
    let is_ephemeral = input.node_pool.os_disk_type.eq_ignore_case("Ephemeral");
    (is_ephemeral.as_known() != Some(&false)).then_some(is_ephemeral)
}

fn check_scale_down_mode(input: &NodePoolCheckInput, violations: &mut Violations) {
    let Some(is_ephemeral) = find_ephemeral_condition(input) else { return };
    let deallocates_nodes = input.node_pool.scale_down_mode.eq_ignore_case("Deallocate");
    violations.add_if(
        &EPHEMERAL_DISK_WITH_DEALLOCATE,
        &[(&is_ephemeral, EPHEMERAL_LABEL), (&deallocates_nodes, "deallocates nodes on scale-down")],
        "sets `scale_down_mode = \"Deallocate\"`, which AKS does not support with `os_disk_type = \"Ephemeral\"`",
        "set `scale_down_mode = \"Delete\"` or `os_disk_type = \"Managed\"`",
    );
}

fn check_vm_size_support(input: &NodePoolCheckInput, violations: &mut Violations) {
    let Some(is_ephemeral) = find_ephemeral_condition(input) else { return };
    let limit = input.vm_size.spec.map(EphemeralDiskLimit::from_vm_size);
    let is_unsupported = limit.map(|limit| limit.max_size_gib == 0 && !limit.is_lower_bound);
    violations
        .add_if(
            &EPHEMERAL_DISK_UNSUPPORTED,
            &[(&is_unsupported, "does not support ephemeral OS disks"), (&is_ephemeral, EPHEMERAL_LABEL)],
            format_args!("sets `os_disk_type = \"Ephemeral\"`, which {} does not support", input.format_vm_size()),
            "set `os_disk_type = \"Managed\"`, or set `vm_size` to a VM size with a `d` in its name, such as \
             `Standard_D4ds_v5`",
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn check_disk_size(input: &NodePoolCheckInput, violations: &mut Violations) {
    let Some(is_ephemeral) = find_ephemeral_condition(input) else { return };
    let limit = input.vm_size.spec.map(EphemeralDiskLimit::from_vm_size);
    let disk_size = &input.node_pool.os_disk_size_gb;
    let is_too_large = disk_size.and_then(|size_gib, origin| {
        limit.and_then(|limit, _| {
            let exceeds_limit = size_gib.is_some_and(|size_gib| size_gib > i64::from(limit.max_size_gib));
            if exceeds_limit && limit.is_lower_bound {
                let reason = format!("the catalog does not have the local disk sizes of {}", input.vm_size_name);
                return Symbolic::new_unmodeled(reason, origin.clone());
            }
            // `EPHEMERAL_DISK_UNSUPPORTED` reports a limit of 0.
            Symbolic::new(exceeds_limit && limit.max_size_gib > 0, origin.clone())
        })
    });
    violations
        .add_if(
            &EPHEMERAL_DISK_TOO_LARGE,
            &[
                (&is_too_large, "exceeds the limit"),
                // Always true: this condition only adds a label at the VM size.
                (&limit.map(|_| true), "the local disks of this VM size set the limit"),
                (&is_ephemeral, EPHEMERAL_LABEL),
            ],
            format_args!(
                "sets {}, which exceeds the limit of {} GiB for an ephemeral OS disk with {}",
                format_argument("os_disk_size_gb", disk_size),
                limit.map(|limit| limit.max_size_gib).to_display_text(),
                input.format_vm_size()
            ),
            "decrease `os_disk_size_gb`, set a larger `vm_size`, or set `os_disk_type = \"Managed\"`",
        )
        .with_fingerprint_key(&input.vm_size_name)
        .with_violation_size_for_baseline(disk_size.as_known().copied().flatten());
}
