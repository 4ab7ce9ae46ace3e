//! The settings that conflict with a cluster's `ip_family`.

use super::check_inputs::EksClusterCheckInput;
use super::format::format_argument;
use super::sources::EKS_API;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: EksClusterCheckInput;
    SERVICE_IPV4_CIDR_WITH_IPV6 {
        id: "eks-service-ipv4-cidr-with-ipv6",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster with `ip_family = \"ipv6\"` sets no `service_ipv4_cidr`.",
        sources: [EKS_API],
        verified_on: "2027-01-08",
        check: check_service_ipv4_cidr,
    }
}

fn check_service_ipv4_cidr(input: &EksClusterCheckInput, violations: &mut Violations) {
    let cluster = input.cluster;
    violations.add_if(
        &SERVICE_IPV4_CIDR_WITH_IPV6,
        &[(&cluster.service_ipv4_cidr.is_set(), "an IPv4 CIDR block"), (&cluster.is_ipv6, "the cluster uses IPv6")],
        format_args!(
            "sets {}, which EKS does not support with `ip_family = \"ipv6\"`",
            format_argument("service_ipv4_cidr", &cluster.service_ipv4_cidr)
        ),
        "remove `service_ipv4_cidr`: EKS assigns the IPv6 service CIDR block",
    );
}
