//! The instance types of a node group must have the CPU architecture of its AMI.

use std::fmt::{self, Display};

use super::check_inputs::AmiCheckInput;
use super::format::format_argument;
use crate::model::eks::parse_ami_arch;
use crate::model::{Arch, NodeSize, Symbolic};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: AmiCheckInput;
    AMI_ARCHITECTURE_MISMATCH {
        id: "eks-ami-architecture-mismatch",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "Each instance type has the architecture of `ami_type`, which defaults to x86.",
        sources: [
            "https://github.com/HHS/simpler-grants-gov/pull/12404",
            "https://github.com/eksctl-io/eksctl/issues/7754",
        ],
        verified_on: "2027-01-08",
        check: check_architectures,
    }
    MIXED_ARCHITECTURES {
        id: "eks-mixed-architectures",
        rule: VmSizeIncompatible,
        severity: Error,
        summary: "The instance types of a node group have one architecture, because they share one AMI.",
        sources: ["https://github.com/eksctl-io/eksctl/issues/8235"],
        verified_on: "2027-01-08",
    }
}

/// Compares each instance type with the AMI or, if the AMI's architecture is not known, with the first instance type.
///
/// The loop stops at the first definite violation. The instance types with unknown names come last, so that they add no
/// undecided check if a known instance type is a definite violation.
fn check_architectures(input: &AmiCheckInput, violations: &mut Violations) {
    let ami_arch = get_ami_arch(input);
    let is_ami_arch_known = matches!(ami_arch.as_known(), Some(Some(_)));
    let named_instance_types =
        input.pool.vm_sizes.iter().filter(|instance_type| instance_type.name.as_unknown().is_none());
    let unknown_instance_types =
        input.pool.vm_sizes.iter().filter(|instance_type| instance_type.name.as_unknown().is_some());
    let first_instance_type =
        named_instance_types.clone().find(|instance_type| instance_type.spec.as_known().is_some());
    for instance_type in named_instance_types.chain(unknown_instance_types) {
        if !is_ami_arch_known
            && let Some(first_instance_type) = first_instance_type
            && let (Some(spec), Some(first_spec)) = (instance_type.spec.as_known(), first_instance_type.spec.as_known())
            && spec.arch != first_spec.arch
        {
            add_mixed_architectures(instance_type, first_instance_type, violations);
            return;
        }
        let is_mismatch = instance_type
            .spec
            .and_then(|spec, origin| ami_arch.is_some_and(|ami_arch| *ami_arch != spec.arch).with_origin(origin));
        violations
            .add_if(
                &AMI_ARCHITECTURE_MISMATCH,
                &[(&is_mismatch, "the instance type"), (&ami_arch.is_set(), "the AMI type")],
                format_args!(
                    "uses instance type {}, whose architecture does not match {}",
                    format_instance_type(instance_type),
                    format_ami_type(input)
                ),
                get_mismatch_help(instance_type),
            )
            .with_fingerprint_key(instance_type.name.to_display_text());
        if is_mismatch.as_known() == Some(&true) {
            return;
        }
    }
}

/// Always adds a violation: both conditions are true, and only add a label at each instance type.
fn add_mixed_architectures(instance_type: &NodeSize, first_instance_type: &NodeSize, violations: &mut Violations) {
    violations
        .add_if(
            &MIXED_ARCHITECTURES,
            &[
                (&instance_type.spec.to_true_with_origin(), "has a different architecture"),
                (&first_instance_type.spec.to_true_with_origin(), "the first instance type"),
            ],
            format_args!(
                "mixes CPU architectures in the instance types {} and {}",
                format_instance_type(first_instance_type),
                format_instance_type(instance_type)
            ),
            "use instance types of one architecture, and create a separate node group for the other",
        )
        .with_fingerprint_key(instance_type.name.to_display_text());
}

/// Returns the architecture of the AMI, or `None` for a custom AMI. The default EKS-optimized AMI is for x86.
fn get_ami_arch(input: &AmiCheckInput) -> Symbolic<Option<Arch>> {
    input.ami_type.and_then(|ami_type, origin| match ami_type {
        Some(ami_type) => Symbolic::new(parse_ami_arch(ami_type), origin.clone()),
        None => {
            input.is_eks_optimized.if_else(&Symbolic::known_without_origin(Some(Arch::X86)), &Symbolic::new_unset())
        }
    })
}

fn get_mismatch_help(instance_type: &NodeSize) -> &'static str {
    match instance_type.spec.as_known().map(|spec| spec.arch) {
        Some(Arch::Arm) => {
            "set `ami_type` to an arm64 type such as \"AL2023_ARM_64_STANDARD\", or use x86_64 instance types"
        }
        Some(Arch::X86) => {
            "set `ami_type` to an x86_64 type such as \"AL2023_x86_64_STANDARD\", or use arm64 instance types"
        }
        None => "set `ami_type` to match the instance types: EKS does not infer it from them",
    }
}

/// Formats the name of `instance_type`, followed by its architecture if that is known.
fn format_instance_type(instance_type: &NodeSize) -> impl Display {
    fmt::from_fn(move |formatter| {
        write!(formatter, "`{}`", instance_type.name.to_display_text())?;
        match instance_type.spec.as_known().map(|spec| spec.arch) {
            Some(Arch::Arm) => formatter.write_str(" (arm64)"),
            Some(Arch::X86) => formatter.write_str(" (x86_64)"),
            None => Ok(()),
        }
    })
}

fn format_ami_type(input: &AmiCheckInput) -> impl Display {
    fmt::from_fn(move |formatter| match input.ami_type.as_known() {
        Some(None) => formatter.write_str("the default `ami_type` (x86_64)"),
        _ => format_argument("ami_type", input.ami_type).fmt(formatter),
    })
}
