//! The settings that only GKE and Compute Engine have. The adapter fills them, and the constraints read them.

mod cluster;
mod machine;
mod names;
mod network;
mod pool;

use rustc_hash::FxHashMap;

use super::{RangeId, SubnetId, SubnetRef, Symbolic};
use crate::source::Str;

pub(crate) use cluster::{GkeCluster, GkeClusterSettings, IpAllocationPolicy, StandardOnlyArguments};
pub(crate) use machine::{ComputeInstance, CustomMachineType, GuestAccelerator, MachineSettings};
pub(crate) use names::{ARCH_TAINT_KEY, DEFAULT_POOL_NAME, SANDBOX_TAINT_KEY, build_rfc_1035_format, get_region};
pub(crate) use network::{ComputeRoute, NetworkAttachment, SubnetSettings, UnresolvedRangeName, get_declared_subnet};
pub(crate) use pool::{
    AutoscalingLimits, BootDisk, GkePool, GkePoolKind, LocalSsdCounts, NodeConfig, NodeLocation, UpgradeSettings,
};

/// The Google-specific settings of the resources in a model.
#[derive(Default)]
pub struct GkeModel {
    /// The GKE clusters, including those that node pools only refer to.
    pub clusters: Vec<GkeCluster>,
    /// The settings of each `google_compute_subnetwork`.
    pub subnets: FxHashMap<SubnetId, SubnetSettings>,
    /// The secondary range names that cannot be looked up, because their subnet is not in the model.
    pub unresolved_range_names: Vec<UnresolvedRangeName>,
    /// The Compute Engine instances that are self-managed Kubernetes nodes.
    pub instances: Vec<ComputeInstance>,
    /// The `pod-cidr` metadata values of `instances`.
    pub instance_pod_ranges: Vec<RangeId>,
    /// The routes with a known destination, if the model has a self-managed cluster.
    pub routes: Vec<ComputeRoute>,
}

impl GkeModel {
    /// Returns the `region` of `subnet`, or an unset value if that subnet is not in the model.
    pub fn get_subnet_region(&self, subnet: &Symbolic<Option<SubnetRef>>) -> Symbolic<Option<Str>> {
        match get_declared_subnet(subnet) {
            Some(subnet_id) => self.subnets[&subnet_id].region.clone(),
            None => Symbolic::new_unset(),
        }
    }
}
