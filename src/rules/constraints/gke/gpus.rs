//! The constraints on the `guest_accelerator` blocks of a node pool or an instance.

use super::check_inputs::MachineCheckInput;
use super::formatting::{format_argument, format_machine_type, format_value};
use super::reference_tables::{BUILT_IN_GPUS, N1_GPU_TYPES};
use crate::model::gke::GuestAccelerator;
use crate::model::{NodeSize, Symbolic, VmSize};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: MachineCheckInput<'_>;
    GPU_TYPE {
        id: "gce-gpu-type",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "The `type` of a `guest_accelerator` is the GPU that is built into the `machine_type`, or a T4, P4, P100 or V100 on N1.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-google/issues/8387",
            "https://github.com/kubernetes/test-infra/pull/35205",
            "https://github.com/skypilot-org/skypilot/issues/212",
        ],
        verified_on: "2027-01-08",
        check: check_gpu_type,
    }
    GPU_COUNT {
        id: "gce-gpu-count",
        rule: VmSizeIncompatible,
        severity: Warning,
        summary: "The `count` of a `guest_accelerator` is the number of GPUs that are built into the `machine_type`.",
        sources: ["https://github.com/GoogleCloudPlatform/vertex-ai-samples/issues/3372"],
        verified_on: "2027-01-08",
        check: check_gpu_count,
    }
}

/// The only series to which GPUs can be attached. Other series have built-in GPUs or none.
const ATTACHABLE_GPU_SERIES: &str = "n1";

fn check_gpu_type(input: &MachineCheckInput, violations: &mut Violations) {
    let machine_type = input.machine_type;
    for accelerator in &input.settings.guest_accelerators {
        let gpu_type = &accelerator.gpu_type;
        // Each branch gets the origin of `gpu_type`, so that the finding points to that argument.
        let is_unsupported = is_accelerator_unsupported(machine_type, accelerator)
            .and_then(|is_unsupported, _| Symbolic::new(*is_unsupported, gpu_type.origin.clone()));
        let gpu_type_text = gpu_type.to_display_text();
        violations
            .add_if(
                &GPU_TYPE,
                &[
                    (&is_unsupported, "the GPU type"),
                    // Always true: this condition only adds a label at the machine type.
                    (&machine_type.spec.map(|_| true), "the machine type"),
                    // With an empty label, a condition is only listed as a related location.
                    (&accelerator.is_requested, ""),
                ],
                format_args!(
                    "has a `guest_accelerator` of type `{gpu_type_text}`, which {} does not support",
                    format_machine_type(machine_type)
                ),
                "set `machine_type` to an N1 type for a T4, P4, P100 or V100, \
                 and for any other GPU to the A or G series type that has it built in",
            )
            .with_fingerprint_key(format_args!("{gpu_type_text} {}", input.machine_type_key));
    }
}

fn check_gpu_count(input: &MachineCheckInput, violations: &mut Violations) {
    let machine_type = input.machine_type;
    for accelerator in &input.settings.guest_accelerators {
        let built_in_count = machine_type.spec.map(count_built_in_gpus);
        let is_different = accelerator.count.zip_with(&built_in_count, |count, built_in_count| count != built_in_count);
        violations
            .add_if(
                &GPU_COUNT,
                &[
                    (&is_different, "the GPU count"),
                    (&built_in_count.is_set(), "the machine type"),
                    (&accelerator.is_requested, ""),
                    (&is_accelerator_unsupported(machine_type, accelerator).logical_not(), ""),
                ],
                format_args!(
                    "sets {}, but the GPU count of {} is fixed at {}",
                    format_argument("guest_accelerator.count", &accelerator.count),
                    format_machine_type(machine_type),
                    format_value(&built_in_count)
                ),
                format_args!(
                    "set `count` to {}, or set `machine_type` to a type with the requested number of GPUs",
                    format_value(&built_in_count)
                ),
            )
            .with_fingerprint_key(&input.machine_type_key);
    }
}

/// Returns whether `machine_type` supports no GPU at all, or not the GPU type of `accelerator`.
fn is_accelerator_unsupported(machine_type: &NodeSize, accelerator: &GuestAccelerator) -> Symbolic<bool> {
    let supports_no_gpu = machine_type.spec.map(|spec| spec.family != ATTACHABLE_GPU_SERIES && !spec.has_gpu());
    supports_no_gpu.logical_or(
        &accelerator.gpu_type.zip_with(&machine_type.spec, |gpu_type, spec| is_gpu_type_unsupported(spec, gpu_type)),
    )
}

/// Returns `true` if the tables show that `spec` does not support `gpu_type`.
fn is_gpu_type_unsupported(spec: &VmSize, gpu_type: &str) -> bool {
    // The suffix selects a virtual workstation license for the same hardware.
    let gpu_type = gpu_type.trim_end_matches("-vws");
    match find_built_in_gpu_type(spec) {
        Some(built_in_type) => built_in_type != gpu_type,
        None if spec.family == ATTACHABLE_GPU_SERIES => BUILT_IN_GPUS.iter().any(|gpu| gpu.gpu_type == gpu_type),
        None => N1_GPU_TYPES.iter().any(|n1_gpu_type| n1_gpu_type == gpu_type),
    }
}

fn find_built_in_gpu_type(spec: &VmSize) -> Option<&'static str> {
    // Every custom machine type has the name `custom`, so only its series can match a prefix.
    let name = if spec.name == "custom" { &format!("{}-", spec.family) } else { spec.name };
    let gpu = BUILT_IN_GPUS.iter().find(|gpu| name.starts_with(&gpu.machine_type_prefix))?;
    Some(&gpu.gpu_type)
}

/// Returns the number of GPUs that are built into `spec`, or `None` if it has none or the number is not known.
fn count_built_in_gpus(spec: &VmSize) -> Option<i64> {
    find_built_in_gpu_type(spec)?;
    spec.gpu_count.map(i64::from)
}
