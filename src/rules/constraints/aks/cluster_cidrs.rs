//! The combinations of CIDR arguments that azurerm rejects in a cluster's `network_profile`.

use std::fmt::{self, Display};

use super::arguments::{ConflictingArgument, add_argument_conflict, format_argument};
use super::check_inputs::AksClusterCheckInput;
use crate::descriptors::constraints::aks::{CLUSTER_VALIDATION_3_48_URL, CLUSTER_VALIDATION_URL};
use crate::model::Symbolic;
use crate::model::aks::{CidrSettings, NetworkMode, has_service_cidr};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;
use crate::source::Str;

const SERVICE_CIDR_LABEL: &str = "service CIDR block";
const SERVICE_CIDR_AND_DNS_IP_HELP: &str = "set both `service_cidr` and `dns_service_ip`, or neither";

declare_checked_constraints! {
    input: AksClusterCheckInput;

    SERVICE_CIDR_WITHOUT_DNS_IP {
        id: "aks-service-cidr-without-dns-ip",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`service_cidr` and `service_cidrs` require `dns_service_ip`.",
        sources: [CLUSTER_VALIDATION_URL],
        verified_on: "2027-01-08",
        check: check_missing_dns_service_ip,
    }
    DNS_IP_WITHOUT_SERVICE_CIDR {
        id: "aks-dns-ip-without-service-cidr",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`dns_service_ip` requires `service_cidr` or `service_cidrs`.",
        sources: [CLUSTER_VALIDATION_URL],
        verified_on: "2027-01-08",
        check: check_missing_service_cidr,
    }
    DOCKER_BRIDGE_CIDR_MISSING {
        id: "aks-docker-bridge-cidr-missing",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`service_cidr` requires `docker_bridge_cidr` before azurerm 3.49.",
        sources: [CLUSTER_VALIDATION_3_48_URL],
        verified_on: "2027-01-08",
        check: check_missing_docker_bridge_cidr,
    }
    POD_CIDR_WITHOUT_OVERLAY {
        id: "aks-pod-cidr-without-overlay",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "With `network_plugin = \"azure\"`, `pod_cidr` requires `network_plugin_mode = \"overlay\"`.",
        sources: [CLUSTER_VALIDATION_URL],
        verified_on: "2027-01-08",
        check: check_pod_cidr,
    }
    TWO_CIDRS_WITHOUT_DUAL_STACK {
        id: "aks-two-cidrs-without-dual-stack",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "Two `pod_cidrs` or two `service_cidrs` require two `ip_versions`.",
        sources: [CLUSTER_VALIDATION_URL],
        verified_on: "2027-01-08",
        check: check_dual_stack,
    }
}

fn check_missing_dns_service_ip(input: &AksClusterCheckInput, violations: &mut Violations) {
    let Some(settings) = &input.settings.cidr_settings else { return };
    violations.add_if(
        &SERVICE_CIDR_WITHOUT_DNS_IP,
        &[
            (&has_service_cidr(&settings.service_cidr, &settings.service_cidrs), SERVICE_CIDR_LABEL),
            (&settings.dns_service_ip.is_set().logical_not(), "`dns_service_ip` is not set"),
        ],
        format_args!("sets {} without `dns_service_ip`", format_service_cidr(settings)),
        SERVICE_CIDR_AND_DNS_IP_HELP,
    );
}

fn check_missing_service_cidr(input: &AksClusterCheckInput, violations: &mut Violations) {
    let Some(settings) = &input.settings.cidr_settings else { return };
    let lacks_service_cidr = has_service_cidr(&settings.service_cidr, &settings.service_cidrs).logical_not();
    violations.add_if(
        &DNS_IP_WITHOUT_SERVICE_CIDR,
        &[
            (&settings.dns_service_ip.is_set(), "DNS service IP address"),
            (&lacks_service_cidr, "`service_cidr` is not set"),
        ],
        format_args!("sets {} without `service_cidr`", format_argument("dns_service_ip", &settings.dns_service_ip)),
        SERVICE_CIDR_AND_DNS_IP_HELP,
    );
}

fn check_missing_docker_bridge_cidr(input: &AksClusterCheckInput, violations: &mut Violations) {
    let Some(settings) = &input.settings.cidr_settings else { return };
    if !settings.azurerm_versions.is_before(3, 49) || !settings.is_user_code {
        return;
    }
    violations.add_if(
        &DOCKER_BRIDGE_CIDR_MISSING,
        &[
            (&has_service_cidr(&settings.service_cidr, &settings.service_cidrs), SERVICE_CIDR_LABEL),
            // With an empty label, a condition is only listed as a related location.
            (&settings.dns_service_ip.is_set(), ""),
            (&settings.docker_bridge_cidr.is_set().logical_not(), "`docker_bridge_cidr` is not set"),
        ],
        format_args!(
            "sets {} without `docker_bridge_cidr`, which azurerm requires before version 3.49",
            format_service_cidr(settings)
        ),
        "set `docker_bridge_cidr`, or upgrade azurerm to 3.49 or later",
    );
}

fn check_pod_cidr(input: &AksClusterCheckInput, violations: &mut Violations) {
    let Some(settings) = &input.settings.cidr_settings else { return };
    violations.add_if(
        &POD_CIDR_WITHOUT_OVERLAY,
        &[
            (&settings.pod_cidr.is_set(), "pod CIDR block"),
            (&input.cluster.network_mode.is_mode(NetworkMode::NodeSubnet), "Azure CNI without overlay mode"),
        ],
        format_args!(
            "sets {}, which `network_plugin = \"azure\"` supports only in overlay mode",
            format_argument("pod_cidr", &settings.pod_cidr)
        ),
        "set `network_plugin_mode = \"overlay\"`, or remove `pod_cidr`",
    );
}

fn check_dual_stack(input: &AksClusterCheckInput, violations: &mut Violations) {
    let Some(settings) = &input.settings.cidr_settings else { return };
    let has_two_elements = |list: &Symbolic<Option<Vec<Str>>>| list.is_some_and(|elements| elements.len() == 2);
    add_argument_conflict(
        violations,
        &TWO_CIDRS_WITHOUT_DUAL_STACK,
        &[
            ConflictingArgument {
                name: "pod_cidrs",
                is_set: &has_two_elements(&settings.pod_cidrs),
                text: &format_argument("pod_cidrs", &settings.pod_cidrs),
            },
            ConflictingArgument {
                name: "service_cidrs",
                is_set: &has_two_elements(&settings.service_cidrs),
                text: &format_argument("service_cidrs", &settings.service_cidrs),
            },
        ],
        &[(&has_two_elements(&settings.ip_versions).logical_not(), "not dual-stack")],
        |arguments| format!("sets {arguments}, but two CIDR blocks require two `ip_versions`"),
        "set `ip_versions = [\"IPv4\", \"IPv6\"]`, or keep one CIDR block",
    );
}

/// Returns `service_cidr` with its value, or `service_cidrs` if `service_cidr` is unset.
fn format_service_cidr(settings: &CidrSettings) -> impl Display {
    fmt::from_fn(|formatter| {
        if settings.service_cidr.as_known() == Some(&None) {
            format_argument("service_cidrs", &settings.service_cidrs).fmt(formatter)
        } else {
            format_argument("service_cidr", &settings.service_cidr).fmt(formatter)
        }
    })
}
