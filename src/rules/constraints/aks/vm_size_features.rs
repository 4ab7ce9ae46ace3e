//! The node pool settings that only some VM sizes support: Windows, FIPS, host encryption and multi-instance GPUs.

use super::arguments::format_argument;
use super::check_inputs::NodePoolCheckInput;
use super::reference_tables::{VmFeature, iter_multi_instance_gpu_models, lacks_feature};
use crate::model::{Arch, Symbolic};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const ARM_LABEL: &str = "Arm64 VM size";

declare_checked_constraints! {
    input: NodePoolCheckInput;

    WINDOWS_ON_ARM {
        id: "aks-windows-on-arm",
        rule: VmSizeIncompatible,
        severity: Warning,
        summary: "A node pool with `os_type = \"Windows\"` has an x86 `vm_size`.",
        sources: ["https://learn.microsoft.com/azure/aks/use-arm64-vms"],
        verified_on: "2027-01-08",
        check: check_windows_on_arm,
    }
    FIPS_ON_ARM {
        id: "aks-fips-on-arm",
        rule: VmSizeIncompatible,
        severity: Warning,
        summary: "`fips_enabled` with an Arm `vm_size` requires an Azure Linux `os_sku`.",
        sources: ["https://learn.microsoft.com/azure/aks/use-arm64-vms"],
        verified_on: "2027-01-08",
        check: check_fips_on_arm,
    }
    HOST_ENCRYPTION_UNSUPPORTED {
        id: "aks-host-encryption-unsupported",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "`host_encryption_enabled` requires a `vm_size` outside the Dv2 and Dv3 series.",
        sources: [
            "https://learn.microsoft.com/azure/aks/enable-host-encryption",
            "https://github.com/Azure/karpenter-provider-azure/blob/bc928691356e46ba8b2e67f612cef2f2980f0806/pkg/fake/zz_generated.sku.southcentralus.go",
        ],
        verified_on: "2027-01-08",
        check: check_host_encryption,
    }
    GPU_INSTANCE_UNSUPPORTED {
        id: "aks-gpu-instance-unsupported",
        rule: VmSizeIncompatible,
        severity: Warning,
        summary: "`gpu_instance` requires a `vm_size` with A100, H100 or H200 GPUs.",
        sources: [
            "https://learn.microsoft.com/azure/aks/concepts-gpu-partitioning",
            "https://learn.microsoft.com/azure/aks/multi-instance-gpu-overview",
        ],
        verified_on: "2027-01-08",
        check: check_gpu_instance,
    }
}

fn check_windows_on_arm(input: &NodePoolCheckInput, violations: &mut Violations) {
    violations
        .add_if(
            &WINDOWS_ON_ARM,
            &[(&is_arm(input), ARM_LABEL), input.get_windows_condition()],
            format_args!(
                "sets {}, an Arm64 VM size, which AKS does not support with `os_type = \"Windows\"`",
                input.format_vm_size()
            ),
            "set `vm_size` to an x86-64 VM size",
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn check_fips_on_arm(input: &NodePoolCheckInput, violations: &mut Violations) {
    let node_pool = input.node_pool;
    let is_azure_linux = node_pool.os_sku.is_some_and(|os_sku| os_sku.to_lowercase().starts_with("azurelinux"));
    violations
        .add_if(
            &FIPS_ON_ARM,
            &[
                (&is_arm(input), ARM_LABEL),
                (&node_pool.fips_enabled, "FIPS is enabled"),
                (&is_azure_linux.logical_not(), "not Azure Linux"),
                // `WINDOWS_ON_ARM` reports a Windows node pool.
                // With an empty label, a condition is only listed as a related location.
                (&input.is_windows.logical_not(), ""),
            ],
            format_args!(
                "sets `fips_enabled = true` with {}, but AKS supports FIPS on Arm64 only with Azure Linux 3",
                input.format_vm_size()
            ),
            "set `os_sku = \"AzureLinux3\"`, or set `vm_size` to an x86-64 VM size",
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn check_host_encryption(input: &NodePoolCheckInput, violations: &mut Violations) {
    let lacks_host_encryption = input.vm_size.spec.map(|size| lacks_feature(size, VmFeature::HostEncryption));
    let host_encryption_name = input.node_pool.argument_names.host_encryption_enabled;
    violations
        .add_if(
            &HOST_ENCRYPTION_UNSUPPORTED,
            &[
                (&lacks_host_encryption, "does not support host encryption"),
                (&input.pool.has_host_encryption, "host encryption is enabled"),
            ],
            format_args!("sets `{host_encryption_name} = true`, which {} does not support", input.format_vm_size()),
            "set `vm_size` to a VM size with an `s` in its name, such as `Standard_D2s_v3`, or to a newer series",
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn check_gpu_instance(input: &NodePoolCheckInput, violations: &mut Violations) {
    let gpu_instance = &input.node_pool.gpu_instance;
    let has_gpu_instance = gpu_instance.is_set();
    if has_gpu_instance.as_known() == Some(&false) {
        return;
    }
    let lacks_multi_instance_gpu = input.vm_size.spec.map(|size| match size.gpu_model {
        Some(gpu_model) => !iter_multi_instance_gpu_models().any(|supported_model| supported_model == gpu_model),
        // A GPU whose model the catalog does not list may support it.
        None => !size.has_gpu(),
    });
    let supported_models: Vec<_> = iter_multi_instance_gpu_models().collect();
    violations
        .add_if(
            &GPU_INSTANCE_UNSUPPORTED,
            &[(&lacks_multi_instance_gpu, "has no multi-instance GPU"), (&has_gpu_instance, "GPU instance profile")],
            format_args!(
                "sets {}, which {} does not support",
                format_argument("gpu_instance", gpu_instance),
                input.format_vm_size()
            ),
            format_args!(
                "remove `gpu_instance`, or set `vm_size` to a VM size with one of these GPUs: {}",
                supported_models.join(", ")
            ),
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn is_arm(input: &NodePoolCheckInput) -> Symbolic<bool> {
    input.vm_size.spec.map(|size| size.arch == Arch::Arm)
}
