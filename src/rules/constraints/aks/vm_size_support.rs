//! The VM sizes that AKS does not run: in any node pool, in a System node pool, or in overlay mode.

use super::arguments::format_argument;
use super::check_inputs::NodePoolCheckInput;
use super::reference_tables::{VmFeature, is_restricted_vm_size, lacks_feature};
use crate::model::aks::NetworkMode;
use crate::model::{Symbolic, VmSize};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

const MIN_SYSTEM_POOL_VCPU_COUNT: u32 = 2;
const MIN_SYSTEM_POOL_MEMORY_GIB: f64 = 4.0;
const LARGER_SIZE_HELP: &str = "set `vm_size` to a VM size with at least 2 vCPUs and 4 GiB of memory";

declare_checked_constraints! {
    input: NodePoolCheckInput;

    VM_SIZE_RESTRICTED {
        id: "aks-vm-size-restricted",
        rule: VmSizeUnsupported,
        severity: Error,
        summary: "`vm_size` is not one of the sizes that AKS excludes from every node pool, such as `Standard_B1s`.",
        sources: [
            "https://github.com/Azure/karpenter-provider-azure/blob/01a54834957e0e3bd01e2d54354efe0b41612b67/pkg/providers/instancetype/skus.go",
        ],
        verified_on: "2027-01-08",
        check: check_restricted_size,
    }
    SYSTEM_POOL_VM_SIZE {
        id: "aks-system-pool-vm-size",
        rule: VmSizeUnsupported,
        severity: Error,
        summary: "The `vm_size` of a System node pool has at least 2 vCPUs and 4 GiB of memory.",
        sources: [
            "https://learn.microsoft.com/azure/aks/quotas-skus-regions",
            "https://github.com/MicrosoftDocs/azure-dev-docs/issues/216",
        ],
        verified_on: "2027-01-08",
        check: check_system_pool_size,
    }
    DCSV2_WITH_OVERLAY {
        id: "aks-dcsv2-with-overlay",
        rule: VmSizeUnsupported,
        severity: Error,
        summary: "A cluster with `network_plugin_mode = \"overlay\"` has no `vm_size` of the DCsv2 series.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay"],
        verified_on: "2027-01-08",
        check: check_overlay_support,
    }
}

/// Checks each branch of a conditional `vm_size` separately, because one restricted VM size is enough for an error.
///
/// The conditional is checked as a whole if its condition may also decide whether the node pool exists, or if the
/// condition fails to evaluate.
fn check_restricted_size(input: &NodePoolCheckInput, violations: &mut Violations) {
    let spec = &input.vm_size.spec;
    if input.pool.resource.exists.as_known().is_some() && spec.get_error_reason().is_none() {
        for (_, branch) in spec.collect_branches_with_conditions() {
            check_restricted_size_branch(branch, violations);
        }
    } else {
        check_restricted_size_branch(spec, violations);
    }
}

fn check_restricted_size_branch(spec: &Symbolic<VmSize>, violations: &mut Violations) {
    let is_restricted = spec.map(is_restricted_vm_size);
    if is_restricted.as_known() == Some(&false) {
        return;
    }
    let size_name = spec.map(|size| Str::from(size.name));
    violations
        .add_if(
            &VM_SIZE_RESTRICTED,
            &[(&is_restricted, "too small for AKS")],
            format_args!("sets {}, which AKS rejects in every node pool", format_argument("vm_size", &size_name)),
            LARGER_SIZE_HELP,
        )
        .with_fingerprint_key(size_name.to_display_text());
}

fn check_system_pool_size(input: &NodePoolCheckInput, violations: &mut Violations) {
    let is_too_small = input
        .vm_size
        .spec
        .map(|size| size.vcpu_count < MIN_SYSTEM_POOL_VCPU_COUNT || size.memory_gib < MIN_SYSTEM_POOL_MEMORY_GIB);
    violations
        .add_if(
            &SYSTEM_POOL_VM_SIZE,
            &[(&is_too_small, "too few vCPUs or too little memory"), input.get_system_pool_condition()],
            format_args!("sets {}, which is too small for {}", input.format_vm_size(), input.describe_system_pool()),
            LARGER_SIZE_HELP,
        )
        .with_fingerprint_key(&input.vm_size_name);
}

fn check_overlay_support(input: &NodePoolCheckInput, violations: &mut Violations) {
    let lacks_overlay = input.vm_size.spec.map(|size| lacks_feature(size, VmFeature::Overlay));
    let is_overlay = input.cluster.network_mode.is_mode(NetworkMode::Overlay);
    violations
        .add_if(
            &DCSV2_WITH_OVERLAY,
            &[(&lacks_overlay, "does not support overlay mode"), (&is_overlay, "overlay mode")],
            format_args!(
                "sets {}, which AKS does not support with `network_plugin_mode = \"overlay\"`",
                input.format_vm_size()
            ),
            "set `vm_size` to a VM size of a newer confidential computing series, such as DCasv5",
        )
        .with_fingerprint_key(&input.vm_size_name);
}
