//! The requirements on a managed node group that uses a custom AMI in place of an EKS-optimized one.

use super::check_inputs::NodeGroupCheckInput;
use super::format::format_argument;
use super::sources::{EKS_API, LAUNCH_TEMPLATE_GUIDE};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodeGroupCheckInput;
    CUSTOM_AMI_WITHOUT_LAUNCH_TEMPLATE {
        id: "eks-custom-ami-without-launch-template",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`ami_type = \"CUSTOM\"` requires a `launch_template`.",
        sources: [
            "https://github.com/badmintoncryer/cdk-preflight/blob/3b1c9661bea1316e52bfd3555a961718188723aa/rules/eks/pf-eks-nodegroup-custom-ami-type-needs-lt/meta.yaml",
        ],
        verified_on: "2027-01-08",
        check: check_missing_launch_template,
    }
    AMI_SETTINGS_WITH_IMAGE_ID {
        id: "eks-ami-settings-with-image-id",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "If its launch template sets `image_id`, a node group sets no `version`, no `release_version` and no `ami_type` other than `CUSTOM`.",
        sources: [
            EKS_API,
            "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3459",
            "https://github.com/rancher/eks-operator/pull/185",
        ],
        verified_on: "2027-01-08",
        check: check_ami_settings,
    }
    CUSTOM_AMI_WITHOUT_BOOTSTRAP {
        id: "eks-custom-ami-without-bootstrap",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A managed node group of the EKS module with an `ami_id` has `enable_bootstrap_user_data` or other user data, unless the image joins the cluster by itself.",
        sources: [LAUNCH_TEMPLATE_GUIDE],
        verified_on: "2027-01-08",
        check: check_missing_bootstrap,
    }
}

fn check_missing_launch_template(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let node_group = input.node_group;
    violations.add_if(
        &CUSTOM_AMI_WITHOUT_LAUNCH_TEMPLATE,
        &[
            (&node_group.ami_type.eq_ignore_case("CUSTOM"), "requires a launch template"),
            // With an empty label, a condition is only listed as a related location.
            (&node_group.has_launch_template.logical_not(), ""),
        ],
        "sets `ami_type = \"CUSTOM\"` without a `launch_template`",
        "add a `launch_template` that sets `image_id`, or set `ami_type` to an EKS-optimized AMI type",
    );
}

/// Reports the arguments that select an EKS-optimized AMI as one violation, because `image_id` invalidates them all.
fn check_ami_settings(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let node_group = input.node_group;
    let image_id = &node_group.launch_template.image_id;
    if image_id.is_set.as_known() == Some(&false) {
        return;
    }
    let has_ami_type = node_group.ami_type.is_some_and(|ami_type| ami_type != "CUSTOM");
    let arguments = [
        ("ami_type", &has_ami_type, &node_group.ami_type),
        ("release_version", &node_group.release_version.is_set, &node_group.release_version.value),
        ("version", &node_group.version.is_set, &node_group.version.value),
    ];
    let formatted_arguments = arguments.map(|(name, is_set, value)| (is_set, format_argument(name, value).to_string()));
    let set_argument_names: Vec<_> =
        arguments.iter().filter(|(_, is_set, _)| is_set.as_known() == Some(&true)).map(|(name, ..)| *name).collect();
    violations
        .add_if_any(
            &AMI_SETTINGS_WITH_IMAGE_ID,
            &formatted_arguments.each_ref().map(|(is_set, text)| (*is_set, text.as_str())),
            &[(&image_id.is_set, "the launch template sets `image_id`")],
            |argument_list| {
                let image_id = format_argument("image_id", &image_id.value);
                format!("sets {argument_list}, which EKS does not support with {image_id} in the launch template")
            },
            "remove `version` and `release_version`, and remove `ami_type` or set it to \"CUSTOM\"; \
             in a module call, set `ami_id`",
        )
        .with_fingerprint_key(set_argument_names.join(","));
}

fn check_missing_bootstrap(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let ami_id = &input.node_group.launch_template.ami_id_without_user_data;
    violations.add_if(
        &CUSTOM_AMI_WITHOUT_BOOTSTRAP,
        &[(&ami_id.is_set, "a custom AMI")],
        format_args!(
            "sets {} without bootstrap user data, so its nodes do not join the cluster",
            format_argument("ami_id", &ami_id.value)
        ),
        "set `enable_bootstrap_user_data = true`: EKS adds no bootstrap user data to a custom AMI",
    );
}
