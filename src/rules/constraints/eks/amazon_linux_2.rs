//! EKS publishes no Amazon Linux 2 AMIs for recent Kubernetes versions.

use std::sync::LazyLock;

use serde::Deserialize;

use super::check_inputs::AmiCheckInput;
use super::format::format_argument;
use super::sources::{AL2_GUIDE, EKS_API};
use crate::descriptors::parse_table;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

/// The Amazon Linux 2 AMI types that start with `ami_type_prefix`, and the first Kubernetes version without such AMIs.
#[derive(Deserialize)]
struct Al2AmiTypes {
    ami_type_prefix: String,
    first_unsupported_minor_version: u32,
}

static AL2_AMI_TYPES: LazyLock<Vec<Al2AmiTypes>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/eks/al2_ami_types.csv")));

declare_checked_constraints! {
    input: AmiCheckInput;
    AL2_UNSUPPORTED_VERSION {
        id: "eks-al2-unsupported-version",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node group with an `AL2_` `ami_type` has a `version` of at most 1.32.",
        sources: [AL2_GUIDE, "https://github.com/Azure/telescope/pull/1134"],
        verified_on: "2027-01-08",
        check: check_kubernetes_version,
    }
    AL2_UNSUPPORTED_CLUSTER_VERSION {
        id: "eks-al2-unsupported-cluster-version",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node group with an `AL2_` `ami_type` and no `version` cannot be created or replaced in a cluster of version 1.33 or later.",
        sources: [AL2_GUIDE, EKS_API],
        verified_on: "2027-01-08",
    }
}

fn check_kubernetes_version(input: &AmiCheckInput, violations: &mut Violations) {
    let AmiCheckInput { pool, cluster, ami_type, is_eks_optimized } = input;
    if ami_type.as_known() == Some(&None) {
        return;
    }
    // A node group without `version` gets the cluster's version when it is created, and keeps that version when the
    // cluster is upgraded. Such a node group may still work, so its constraint is only a warning.
    let may_inherit_version =
        pool.version.parsed.collect_branches().iter().any(|version| version.as_known() == Some(&None));
    let constraint = if may_inherit_version { &AL2_UNSUPPORTED_CLUSTER_VERSION } else { &AL2_UNSUPPORTED_VERSION };
    let version = pool.version.parsed.or_if_unset(&cluster.version.parsed);
    // With a custom AMI, `eks-ami-settings-with-image-id` reports the `ami_type` instead.
    let may_be_eks_optimized = Symbolic::known_without_origin(is_eks_optimized.as_known() != Some(&false));
    for row in AL2_AMI_TYPES.iter() {
        let is_al2 = ami_type.is_some_and(|ami_type| ami_type.starts_with(&row.ami_type_prefix));
        let is_unsupported = version.is_some_and(|version| version.minor >= row.first_unsupported_minor_version);
        violations
            .add_if(
                constraint,
                &[
                    (&is_al2.logical_and(&may_be_eks_optimized), "an Amazon Linux 2 AMI type"),
                    (&is_unsupported, "the Kubernetes version"),
                ],
                format_args!(
                    "uses {}, but EKS has no Amazon Linux 2 AMI for Kubernetes 1.{} or later",
                    format_argument("ami_type", ami_type),
                    row.first_unsupported_minor_version
                ),
                "set `ami_type` to an `AL2023_*` or `BOTTLEROCKET_*` type",
            )
            .with_fingerprint_key(ami_type.unwrap_or(Str::new()).to_display_text());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_matches_al2_but_not_al2023() {
        let is_listed = |ami_type: &str| AL2_AMI_TYPES.iter().any(|row| ami_type.starts_with(&row.ami_type_prefix));
        assert!(is_listed("AL2_x86_64"));
        assert!(!is_listed("AL2023_x86_64_STANDARD"));
    }
}
