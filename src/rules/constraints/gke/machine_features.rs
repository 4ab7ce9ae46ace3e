//! The constraints on what a machine type supports: Confidential VM, disk types, local SSDs and custom memory sizes.

use super::check_inputs::MachineCheckInput;
use super::formatting::{format_argument, format_machine_type};
use super::reference_tables::{
    SERIES_WITHOUT_CONFIDENTIAL_VM, SERIES_WITHOUT_LOCAL_SSD, SERIES_WITHOUT_SEV, UNSUPPORTED_DISK_TYPES,
};
use crate::descriptors::constraints::gke::sources;
use crate::model::gke::CustomMachineType;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: MachineCheckInput<'_>;
    CONFIDENTIAL_MACHINE_TYPE {
        id: "gce-confidential-machine-type",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "A confidential node has a `machine_type` that supports its `confidential_instance_type`.",
        sources: ["https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/2418"],
        verified_on: "2027-01-08",
        check: check_confidential_vm,
    }
    PERSISTENT_DISK_UNSUPPORTED {
        id: "gce-persistent-disk-unsupported",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "A boot disk's `disk_type` is a Persistent Disk type only if the series of the `machine_type` supports that type.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-google/issues/20247",
            "https://github.com/DataBiosphere/dsub/issues/301",
            "https://github.com/astronomer/astronomer/issues/2463",
        ],
        verified_on: "2027-01-08",
        check: check_boot_disk_type,
    }
    HYPERDISK_UNSUPPORTED {
        id: "gce-hyperdisk-unsupported",
        rule: VmSizeIncompatible,
        // Google enables Hyperdisk on some of these series for individual projects.
        severity: Warning,
        summary: "A boot disk's `disk_type` is not `hyperdisk-balanced` on C2, C2D, E2, N1, N2D, T2A or T2D.",
        sources: [sources::CLUSTER_DOCS_URL, "https://github.com/rancher/harvester-cloud/issues/249"],
        verified_on: "2027-01-08",
    }
    LOCAL_SSD_UNSUPPORTED {
        id: "gce-local-ssd-unsupported",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "An E2 `machine_type` has no local SSD.",
        sources: ["https://github.com/hashicorp/terraform-provider-google/issues/16020"],
        verified_on: "2027-01-08",
        check: check_local_ssd,
    }
    CUSTOM_TYPE_MEMORY {
        id: "gce-custom-type-memory",
        rule: VmSizeUnsupported,
        severity: Error,
        summary: "A `machine_type` that starts with `custom-` has at most 6.5 GB of memory for each vCPU, unless it ends in `-ext`.",
        sources: [sources::INSTANCE_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_custom_memory,
    }
}

const DEFAULT_CONFIDENTIAL_TYPE: &str = "SEV";
const PERSISTENT_DISK_PREFIX: &str = "pd-";
const MAX_N1_GIB_PER_VCPU: f64 = 6.5;
const MACHINE_TYPE_LABEL: &str = "the machine type";

fn check_confidential_vm(input: &MachineCheckInput, violations: &mut Violations) {
    let MachineCheckInput { machine_type, settings, .. } = input;
    if settings.is_confidential.as_known() == Some(&false) {
        return;
    }
    let confidential_type = &settings.confidential_instance_type;
    let uses_sev = confidential_type.is_some_and(|name| name != DEFAULT_CONFIDENTIAL_TYPE).logical_not();
    let is_unsupported = SERIES_WITHOUT_CONFIDENTIAL_VM
        .contains_machine_type(machine_type)
        .logical_or(&SERIES_WITHOUT_SEV.contains_machine_type(machine_type).logical_and(&uses_sev))
        .with_origin(&machine_type.spec.origin);
    violations
        .add_if(
            &CONFIDENTIAL_MACHINE_TYPE,
            &[
                (&is_unsupported, MACHINE_TYPE_LABEL),
                (&settings.is_confidential, "Confidential VM is enabled here"),
                // Always true, and without a label: this only adds `confidential_instance_type` as a related location.
                (&confidential_type.to_true_with_origin(), ""),
            ],
            format_args!(
                "has `{}` enabled with the type {}, which {} does not support",
                input.arguments.confidential_vm,
                confidential_type.unwrap_or(DEFAULT_CONFIDENTIAL_TYPE.into()).to_display_text(),
                format_machine_type(machine_type)
            ),
            "set `machine_type` to an N2D, C2D or C3D type for SEV, \
             or to a C3 type with `confidential_instance_type = \"TDX\"`",
        )
        .with_fingerprint_key(&input.machine_type_key);
}

/// Checks `PERSISTENT_DISK_UNSUPPORTED` and `HYPERDISK_UNSUPPORTED`.
fn check_boot_disk_type(input: &MachineCheckInput, violations: &mut Violations) {
    let MachineCheckInput { machine_type, settings, .. } = input;
    let disk_type = &settings.boot_disk_type;
    if disk_type.as_known() == Some(&None) {
        return;
    }
    let argument = input.arguments.boot_disk_type;
    for (prefix, unsupported_series) in UNSUPPORTED_DISK_TYPES.iter() {
        let (constraint, advice) = if prefix.starts_with(PERSISTENT_DISK_PREFIX) {
            (&PERSISTENT_DISK_UNSUPPORTED, "a type that the series supports, such as `hyperdisk-balanced`")
        } else {
            (
                &HYPERDISK_UNSUPPORTED,
                "`pd-balanced`, unless Google has enabled Hyperdisk on this series for the project",
            )
        };
        violations
            .add_if(
                constraint,
                &[
                    (&disk_type.is_some_and(|disk_type| disk_type.starts_with(prefix.as_str())), "the boot disk type"),
                    (&unsupported_series.contains_machine_type(machine_type), MACHINE_TYPE_LABEL),
                    // Confidential storage makes Hyperdisk available on series that otherwise lack it.
                    (&settings.has_confidential_disk.logical_not(), ""),
                ],
                format_args!(
                    "has {}, which {} does not support",
                    format_argument(argument, disk_type),
                    format_machine_type(machine_type)
                ),
                format_args!("set `{argument}` to {advice}"),
            )
            .with_fingerprint_key(&input.machine_type_key);
    }
}

fn check_local_ssd(input: &MachineCheckInput, violations: &mut Violations) {
    let MachineCheckInput { machine_type, settings, .. } = input;
    if settings.has_local_ssd.as_known() == Some(&false) {
        return;
    }
    violations
        .add_if(
            &LOCAL_SSD_UNSUPPORTED,
            &[
                (&SERIES_WITHOUT_LOCAL_SSD.contains_machine_type(machine_type), MACHINE_TYPE_LABEL),
                (&settings.has_local_ssd, "a local SSD is requested here"),
            ],
            format_args!("requests a local SSD, which {} does not support", format_machine_type(machine_type)),
            format_args!(
                "set `machine_type` to a type from a series such as N2, or remove `{}`",
                input.arguments.local_ssd
            ),
        )
        .with_fingerprint_key(&input.machine_type_key);
}

fn check_custom_memory(input: &MachineCheckInput, violations: &mut Violations) {
    let exceeds_limit = input.machine_type.name.map(|name| {
        CustomMachineType::parse(name).is_some_and(|custom_type| {
            custom_type.series.is_none()
                && !custom_type.has_extended_memory
                && custom_type.memory_gib > f64::from(custom_type.vcpu_count) * MAX_N1_GIB_PER_VCPU
        })
    });
    violations
        .add_if(
            &CUSTOM_TYPE_MEMORY,
            &[(&exceeds_limit, "too much memory for the vCPU count")],
            format_args!(
                "sets {}, which exceeds the limit of {MAX_N1_GIB_PER_VCPU} GB of memory per vCPU",
                format_machine_type(input.machine_type)
            ),
            "append `-ext` to `machine_type` for extended memory, or increase its vCPU count",
        )
        .with_fingerprint_key(&input.machine_type_key);
}
