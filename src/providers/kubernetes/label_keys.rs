//! The well-known node labels of Kubernetes and Karpenter.

use crate::model::Arch;

/// The label for a node's CPU architecture.
pub(super) const ARCH_KEY: &str = "kubernetes.io/arch";
/// The label for a node's operating system.
pub(super) const OS_KEY: &str = "kubernetes.io/os";
/// The label for a node's VM size, machine type or instance type.
pub(super) const INSTANCE_TYPE_KEY: &str = "node.kubernetes.io/instance-type";
/// The label for a node's availability zone.
pub(super) const ZONE_KEY: &str = "topology.kubernetes.io/zone";
/// The label for the name of the Karpenter NodePool that launched a node.
pub(super) const NODE_POOL_NAME_KEY: &str = "karpenter.sh/nodepool";
/// The label for the purchase option of a Karpenter node, such as `spot` or `on-demand`.
pub(super) const CAPACITY_TYPE_KEY: &str = "karpenter.sh/capacity-type";

/// Returns the value of the [`ARCH_KEY`] label for `arch`.
pub(super) fn get_arch_label(arch: Arch) -> &'static str {
    match arch {
        Arch::Arm => "arm64",
        Arch::X86 => "amd64",
    }
}
