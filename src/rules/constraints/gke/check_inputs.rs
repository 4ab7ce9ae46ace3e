//! The inputs of the GKE checks, with one type for each kind of resource that a constraint applies to.

use crate::model::gke::{ComputeInstance, ComputeRoute, GkeCluster, GkeClusterSettings, GkePool, MachineSettings};
use crate::model::{Model, NodeSize, Pool, Subnet, Symbolic};
use crate::source::Str;

/// A GKE cluster that the root module manages.
pub(super) struct GkeClusterCheckInput<'m> {
    pub model: &'m Model,
    pub cluster: &'m GkeCluster,
    pub settings: &'m GkeClusterSettings,
    /// The cluster is not an Autopilot cluster.
    pub is_standard: Symbolic<bool>,
}

/// A GKE node pool.
pub(super) struct PoolCheckInput<'m> {
    pub model: &'m Model,
    pub pool: &'m Pool,
    pub settings: &'m GkePool,
    pub cluster: &'m GkeCluster,
}

/// The input of a check of a constraint on arguments that both clusters and node pools have.
pub(super) enum ClusterOrPool<'m> {
    Cluster(&'m GkeClusterCheckInput<'m>),
    Pool(&'m PoolCheckInput<'m>),
}

/// The VMs of a GKE node pool, or one self-managed node.
pub(super) struct MachineCheckInput<'m> {
    pub machine_type: &'m NodeSize,
    /// The name of `machine_type` as a fingerprint key, redacted if it is sensitive.
    pub machine_type_key: Str,
    pub settings: &'m MachineSettings,
    pub arguments: &'static MachineArguments,
}

/// The names of the arguments and blocks that set [`MachineSettings`] in one resource type.
pub(super) struct MachineArguments {
    pub boot_disk_type: &'static str,
    pub local_ssd: &'static str,
    pub confidential_vm: &'static str,
}

/// A self-managed node.
pub(super) struct InstanceCheckInput<'m> {
    pub model: &'m Model,
    pub instance: &'m ComputeInstance,
}

/// The subnet of a GKE cluster.
pub(super) struct SubnetCheckInput<'m> {
    pub model: &'m Model,
    pub subnet: &'m Subnet,
}

/// A route of a root module with self-managed nodes.
pub(super) struct RouteCheckInput<'m> {
    pub model: &'m Model,
    pub route: &'m ComputeRoute,
}

impl MachineArguments {
    /// The names in the `node_config` block of a GKE node pool.
    pub(crate) const NODE_POOL: Self =
        Self { boot_disk_type: "disk_type", local_ssd: "local_ssd_count", confidential_vm: "confidential_nodes" };
    /// The names in a `google_compute_instance`.
    pub(crate) const INSTANCE: Self = Self {
        boot_disk_type: "boot_disk.initialize_params.type",
        local_ssd: "scratch_disk",
        confidential_vm: "confidential_instance_config",
    };
}

impl<'m> MachineCheckInput<'m> {
    /// Returns the check input for VMs of `machine_type` with `settings`, which are set by `arguments`.
    pub(crate) fn new(
        machine_type: &'m NodeSize,
        settings: &'m MachineSettings,
        arguments: &'static MachineArguments,
    ) -> Self {
        Self { machine_type, machine_type_key: machine_type.name.to_display_text(), settings, arguments }
    }
}
