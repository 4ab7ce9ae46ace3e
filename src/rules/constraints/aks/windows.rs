//! The settings that a Windows node pool is incompatible with.

use super::check_inputs::NodePoolCheckInput;
use crate::descriptors::constraints::aks::NODE_POOL_RESOURCE_URL;
use crate::model::aks::NetworkMode;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    WINDOWS_SYSTEM_POOL {
        id: "aks-windows-system-pool",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool with `os_type = \"Windows\"` has `mode = \"User\"`.",
        sources: [
            "https://learn.microsoft.com/azure/aks/use-system-pools",
            "https://learn.microsoft.com/azure/aks/create-node-pools",
        ],
        verified_on: "2027-01-08",
        check: check_system_mode,
    }
    WINDOWS_WITH_KUBENET {
        id: "aks-windows-with-kubenet",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster with `network_plugin = \"kubenet\"` has no Windows node pool.",
        sources: [
            "https://learn.microsoft.com/azure/aks/configure-kubenet",
            "https://github.com/jenkins-infra/azure/pull/108",
        ],
        verified_on: "2027-01-08",
        check: check_network_plugin,
    }
    WINDOWS_WITH_CILIUM {
        id: "aks-windows-with-cilium",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A cluster with `network_data_plane = \"cilium\"` has no Windows node pool.",
        sources: ["https://learn.microsoft.com/azure/aks/azure-cni-powered-by-cilium"],
        verified_on: "2027-01-08",
        check: check_data_plane,
    }
    WINDOWS_WITH_LINUX_OS_CONFIG {
        id: "aks-windows-with-linux-os-config",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool with `os_type = \"Windows\"` has no `linux_os_config`.",
        sources: [NODE_POOL_RESOURCE_URL],
        verified_on: "2027-01-08",
        check: check_linux_os_config,
    }
}

fn check_system_mode(input: &NodePoolCheckInput, violations: &mut Violations) {
    violations.add_if(
        &WINDOWS_SYSTEM_POOL,
        &[input.get_windows_condition(), input.get_system_pool_condition()],
        format_args!("sets `os_type = \"Windows\"`, which AKS rejects on {}", input.describe_system_pool()),
        "set `mode = \"User\"` or `os_type = \"Linux\"`",
    );
}

fn check_network_plugin(input: &NodePoolCheckInput, violations: &mut Violations) {
    let is_kubenet = input.cluster.network_mode.is_mode(NetworkMode::Kubenet);
    violations.add_if(
        &WINDOWS_WITH_KUBENET,
        &[input.get_windows_condition(), (&is_kubenet, "the cluster's network plugin")],
        "sets `os_type = \"Windows\"`, which AKS does not support with `network_plugin = \"kubenet\"`",
        "set `network_plugin = \"azure\"` in the cluster's `network_profile`",
    );
}

fn check_data_plane(input: &NodePoolCheckInput, violations: &mut Violations) {
    let is_cilium = input.cluster.network_data_plane.eq_ignore_case("cilium");
    let data_plane_name = input.cluster.data_plane_argument_name;
    violations.add_if(
        &WINDOWS_WITH_CILIUM,
        &[input.get_windows_condition(), (&is_cilium, "the cluster's data plane")],
        format_args!("sets `os_type = \"Windows\"`, which AKS does not support with `{data_plane_name} = \"cilium\"`"),
        format_args!("set `os_type = \"Linux\"`, or remove `{data_plane_name}` from the cluster's `network_profile`"),
    );
}

fn check_linux_os_config(input: &NodePoolCheckInput, violations: &mut Violations) {
    violations.add_if(
        &WINDOWS_WITH_LINUX_OS_CONFIG,
        &[input.get_windows_condition(), (&input.node_pool.has_linux_os_config, "only valid for Linux")],
        "has a `linux_os_config` block, which is not valid with `os_type = \"Windows\"`",
        "remove the `linux_os_config` block",
    );
}
