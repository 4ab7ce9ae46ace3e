//! A node in a public subnet needs a public IP address to reach the control plane.

use super::check_inputs::NodeGroupCheckInput;
use super::sources::NETWORK_GUIDE;
use crate::model::Symbolic;
use crate::model::eks::get_declared_subnet;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodeGroupCheckInput;
    PUBLIC_SUBNET_WITHOUT_PUBLIC_IP {
        id: "eks-public-subnet-without-public-ip",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A managed node group in a public subnet requires `map_public_ip_on_launch` on the subnet or `associate_public_ip_address` in its launch template.",
        sources: [NETWORK_GUIDE, "https://github.com/sassoftware/viya4-iac-aws/issues/271"],
        verified_on: "2027-01-08",
        check: check_public_subnets,
    }
}

/// Checks the declared subnets of the node group, and stops at the first one that is definitely a violation.
fn check_public_subnets(input: &NodeGroupCheckInput, violations: &mut Violations) {
    let NodeGroupCheckInput { eks, pool, node_group } = input;
    // Always true, like `subnet_ref.map(|_| true)` below: both conditions only add a label to the finding.
    let subnet_ids_location = Symbolic::new(true, node_group.subnet_ids_origin.clone());
    let template_omits_public_ip =
        node_group.launch_template.associate_public_ip_address.unwrap_or(false).logical_not();
    for subnet_ref in pool.subnets.iter().filter(|subnet_ref| get_declared_subnet(subnet_ref).is_some()) {
        // In both calls, `false` is the result for an unset `subnet_ref`.
        let is_public = eks.get_subnet_setting(subnet_ref, false, |subnet| subnet.is_public.clone());
        let subnet_omits_public_ip =
            eks.get_subnet_setting(subnet_ref, false, |subnet| subnet.map_public_ip_on_launch.logical_not());
        violations.add_if(
            &PUBLIC_SUBNET_WITHOUT_PUBLIC_IP,
            &[
                (&subnet_omits_public_ip, "`map_public_ip_on_launch` is false"),
                (&subnet_ref.map(|_| true), "a public subnet"),
                (&subnet_ids_location, "the subnets of the node group"),
                // With an empty label, a condition is only listed as a related location.
                (&is_public, ""),
                (&template_omits_public_ip, ""),
            ],
            "is in a public subnet with `map_public_ip_on_launch = false`, so its nodes get no public IP address",
            "set `subnet_ids` to private subnets, or set `map_public_ip_on_launch = true` on the public subnets",
        );
        if is_public.logical_and(&subnet_omits_public_ip).as_known() == Some(&true) {
            break;
        }
    }
}
