//! The arguments that EKS rejects in a managed node group with a launch template, and in that launch template.

use super::check_inputs::NodeGroupCheckInput;
use super::format::format_argument;
use super::sources::{EKS_API, LAUNCH_TEMPLATE_GUIDE};
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const LAUNCH_TEMPLATE_LABEL: &str = "the node group has a launch template";

declare_checked_constraints! {
    input: NodeGroupCheckInput;
    DISK_SIZE_WITH_LAUNCH_TEMPLATE {
        id: "eks-disk-size-with-launch-template",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node group with a `launch_template` does not set `disk_size`.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_disk_size,
    }
    REMOTE_ACCESS_WITH_LAUNCH_TEMPLATE {
        id: "eks-remote-access-with-launch-template",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node group with a `launch_template` has no `remote_access` block.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_remote_access,
    }
    INSTANCE_TYPES_WITH_TEMPLATE_TYPE {
        id: "eks-instance-types-with-template-type",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node group does not set `instance_types` if its launch template sets `instance_type`.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_instance_types,
    }
    LAUNCH_TEMPLATE_INSTANCE_PROFILE {
        id: "eks-launch-template-instance-profile",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A managed node group's launch template has no `iam_instance_profile`.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_instance_profile,
    }
    LAUNCH_TEMPLATE_SUBNET {
        id: "eks-launch-template-subnet",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A managed node group's launch template sets no `network_interfaces.subnet_id`.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_subnet_id,
    }
    LAUNCH_TEMPLATE_SHUTDOWN_BEHAVIOR {
        id: "eks-launch-template-shutdown-behavior",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A managed node group's launch template sets no `instance_initiated_shutdown_behavior`.",
        sources: [LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_shutdown_behavior,
    }
    LAUNCH_TEMPLATE_HIBERNATION {
        id: "eks-launch-template-hibernation",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A managed node group's launch template does not enable `hibernation_options`.",
        sources: [EKS_API, LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_hibernation,
    }
    LAUNCH_TEMPLATE_SECURITY_GROUP_CONFLICT {
        id: "eks-launch-template-security-group-conflict",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A launch template does not set both `vpc_security_group_ids` and `network_interfaces.security_groups`.",
        sources: [LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_security_groups,
    }
}

fn check_disk_size(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let node_group = input.node_group;
    violations.add_if(
        &DISK_SIZE_WITH_LAUNCH_TEMPLATE,
        &[
            (&node_group.disk_size.is_some_and(|disk_size| *disk_size != 0), "`disk_size` is set"),
            (&node_group.has_launch_template, LAUNCH_TEMPLATE_LABEL),
        ],
        format_args!(
            "sets {}, which EKS does not support with a `launch_template`",
            format_argument("disk_size", &node_group.disk_size)
        ),
        "remove `disk_size`, and set `block_device_mappings.ebs.volume_size` in the launch template",
    );
}

fn check_remote_access(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let node_group = input.node_group;
    violations.add_if(
        &REMOTE_ACCESS_WITH_LAUNCH_TEMPLATE,
        &[
            (&node_group.has_remote_access, "`remote_access` is set"),
            (&Symbolic::new(true, node_group.ec2_ssh_key_origin.clone()), "the `ec2_ssh_key` of `remote_access`"),
            (&node_group.has_launch_template, LAUNCH_TEMPLATE_LABEL),
        ],
        "sets `remote_access`, which EKS does not support with a `launch_template`",
        "remove `remote_access` and set `key_name` in the launch template, or use no launch template",
    );
}

fn check_instance_types(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let instance_type = &input.node_group.launch_template.instance_type;
    violations.add_if(
        &INSTANCE_TYPES_WITH_TEMPLATE_TYPE,
        &[
            (&input.node_group.has_instance_types, "the node group sets `instance_types`"),
            (&instance_type.is_set, "the launch template sets `instance_type`"),
        ],
        format_args!(
            "sets `instance_types`, which EKS does not support with {} in the launch template",
            format_argument("instance_type", &instance_type.value)
        ),
        "remove `instance_types` from the node group, or `instance_type` from the launch template",
    );
}

fn check_instance_profile(input: &NodeGroupCheckInput, violations: &mut Violations) {
    violations.add_if(
        &LAUNCH_TEMPLATE_INSTANCE_PROFILE,
        &[(&input.node_group.launch_template.has_iam_instance_profile, "`iam_instance_profile` is set")],
        "has a launch template with `iam_instance_profile`, which EKS rejects",
        "remove `iam_instance_profile`: the nodes use the node group's `node_role_arn`",
    );
}

fn check_subnet_id(input: &NodeGroupCheckInput, violations: &mut Violations) {
    violations.add_if(
        &LAUNCH_TEMPLATE_SUBNET,
        &[(&input.node_group.launch_template.has_interface_subnet_id, "`subnet_id` is set")],
        "has a launch template with `network_interfaces.subnet_id`, which EKS rejects",
        "remove `subnet_id`: the nodes use the node group's `subnet_ids`",
    );
}

fn check_shutdown_behavior(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let shutdown_behavior = &input.node_group.launch_template.instance_initiated_shutdown_behavior;
    violations.add_if(
        &LAUNCH_TEMPLATE_SHUTDOWN_BEHAVIOR,
        &[(&shutdown_behavior.is_set, "`instance_initiated_shutdown_behavior` is set")],
        format_args!(
            "has a launch template with {}, which EKS rejects",
            format_argument("instance_initiated_shutdown_behavior", &shutdown_behavior.value)
        ),
        "remove `instance_initiated_shutdown_behavior` from the launch template",
    );
}

fn check_hibernation(input: &NodeGroupCheckInput, violations: &mut Violations) {
    violations.add_if(
        &LAUNCH_TEMPLATE_HIBERNATION,
        &[(&input.node_group.launch_template.is_hibernation_configured, "hibernation is enabled")],
        "has a launch template with `hibernation_options.configured = true`, which EKS rejects",
        "remove `hibernation_options` from the launch template",
    );
}

fn check_security_groups(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let template = &input.node_group.launch_template;
    violations.add_if(
        &LAUNCH_TEMPLATE_SECURITY_GROUP_CONFLICT,
        &[
            (&template.has_vpc_security_group_ids, "the security groups of the instance"),
            (&template.has_interface_security_groups, "the security groups of a network interface"),
        ],
        "has a launch template with both `vpc_security_group_ids` and `network_interfaces.security_groups`",
        "move the ids from `vpc_security_group_ids` to `network_interfaces.security_groups`",
    );
}
