//! The limits on the name, the taints and the instance types of a managed node group.

use super::check_inputs::NodeGroupCheckInput;
use super::format::format_argument;
use super::sources::{EKS_API, PROVIDER_NODE_GROUP};
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const MAX_TAINT_COUNT: usize = 50;
/// The API reference says 20, but EKS accepts 40, which is also the limit in eksctl.
const MAX_INSTANCE_TYPE_COUNT: usize = 40;

declare_checked_constraints! {
    input: NodeGroupCheckInput;
    NAME_WITH_NAME_PREFIX {
        id: "eks-name-with-name-prefix",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`node_group_name` and `node_group_name_prefix` are not both set.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
        check: check_name_with_prefix,
    }
    TOO_MANY_TAINTS {
        id: "eks-too-many-taints",
        rule: TaintNotAllowed,
        severity: Error,
        summary: "A managed node group has at most 50 `taint` blocks.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
        check: check_taint_count,
    }
    TOO_MANY_INSTANCE_TYPES {
        id: "eks-too-many-instance-types",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "`instance_types` has at most 40 elements.",
        sources: [
            EKS_API,
            "https://github.com/eksctl-io/eksctl/blob/54f9390e2cc20c457260826f9c306d94fecedd95/pkg/eks/nodegroup_service.go",
        ],
        verified_on: "2027-01-08",
        check: check_instance_type_count,
    }
}

fn check_name_with_prefix(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let name = &input.node_group.node_group_name;
    let prefix = &input.node_group.node_group_name_prefix;
    violations.add_if(
        &NAME_WITH_NAME_PREFIX,
        &[(&prefix.is_set, "`node_group_name_prefix` is set"), (&name.is_set, "`node_group_name` is set")],
        format_args!(
            "sets both {} and {}, which are mutually exclusive",
            format_argument("node_group_name", &name.value),
            format_argument("node_group_name_prefix", &prefix.value)
        ),
        "remove `node_group_name` or `node_group_name_prefix`",
    );
}

fn check_taint_count(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let taint_origins = &input.node_group.taint_origins;
    let Some(excess_origin) = taint_origins.get(MAX_TAINT_COUNT) else { return };
    let taint_count = taint_origins.len();
    violations
        .add_if(
            &TOO_MANY_TAINTS,
            &[(&Symbolic::new(true, excess_origin.clone()), "the first taint over the limit")],
            format_args!("has {taint_count} `taint` blocks, which exceeds the EKS limit of {MAX_TAINT_COUNT}"),
            format_args!("remove `taint` blocks until at most {MAX_TAINT_COUNT} remain"),
        )
        .with_violation_size_for_baseline(i64::try_from(taint_count).ok());
}

fn check_instance_type_count(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let known_types = input.pool.vm_sizes.iter().filter(|size| size.name.as_known().is_some());
    let Some(excess_type) = known_types.clone().nth(MAX_INSTANCE_TYPE_COUNT) else { return };
    let type_count = known_types.count();
    violations
        .add_if(
            &TOO_MANY_INSTANCE_TYPES,
            &[(&excess_type.name.to_true_with_origin(), "the first instance type over the limit")],
            format_args!("has {type_count} `instance_types`, which exceeds the EKS limit of {MAX_INSTANCE_TYPE_COUNT}"),
            format_args!("list at most {MAX_INSTANCE_TYPE_COUNT} `instance_types`, or split the node group"),
        )
        .with_violation_size_for_baseline(i64::try_from(type_count).ok());
}
