//! The settings of a Compute Engine VM, which is either a GKE node or a self-managed node.

use std::sync::Arc;

use crate::model::{NodeSize, ResourceInfo, SubnetRef, Symbolic};
use crate::source::Str;

const MIB_PER_GIB: f64 = 1024.0;
/// The sizes that replace the vCPU count in the name of a shared-core E2 machine type.
const SHARED_CORE_SIZES: [&str; 3] = ["micro", "small", "medium"];
const SHARED_CORE_VCPU_COUNT: u32 = 2;

/// A `google_compute_instance` that is a self-managed Kubernetes node.
pub struct ComputeInstance {
    pub resource: Arc<ResourceInfo>,
    pub machine_type: NodeSize,
    pub machine: MachineSettings,
    pub zone: Symbolic<Option<Str>>,
    /// `network_interface.subnetwork`
    pub subnetwork: Symbolic<Option<SubnetRef>>,
}

/// The features of a VM that its machine type must support.
pub struct MachineSettings {
    /// The `guest_accelerator` blocks that may request a GPU.
    pub guest_accelerators: Vec<GuestAccelerator>,
    pub boot_disk_type: Symbolic<Option<Str>>,
    /// The boot disk uses confidential storage, which makes Hyperdisk available on series that otherwise lack it.
    pub has_confidential_disk: Symbolic<bool>,
    pub has_local_ssd: Symbolic<bool>,
    /// The VM is a Confidential VM.
    pub is_confidential: Symbolic<bool>,
    pub confidential_instance_type: Symbolic<Option<Str>>,
}

/// A `guest_accelerator` block.
pub struct GuestAccelerator {
    /// The block is present, and its `count` is above 0.
    pub is_requested: Symbolic<bool>,
    /// The `type` argument, or its last segment if it is a self link. Empty if it is unset.
    pub gpu_type: Symbolic<Str>,
    pub count: Symbolic<Option<i64>>,
}

/// A parsed machine type name of the form `[SERIES-]custom-VCPUS-MIB[-ext]`.
pub(crate) struct CustomMachineType<'n> {
    /// `None` if the name has no series prefix, which means N1.
    pub series: Option<&'n str>,
    pub vcpu_count: u32,
    pub memory_gib: f64,
    /// The name ends in `-ext`.
    pub has_extended_memory: bool,
}

impl<'n> CustomMachineType<'n> {
    /// Returns the parts of `name`, or `None` if it is not the name of a custom machine type.
    pub(crate) fn parse(name: &'n str) -> Option<Self> {
        let (prefix, suffix) = name.split_once("custom-")?;
        let series = if prefix.is_empty() { None } else { Some(prefix.strip_suffix('-')?) };
        let (vcpus, memory_mib) = suffix.strip_suffix("-ext").unwrap_or(suffix).split_once('-')?;
        Some(Self {
            series,
            vcpu_count: if SHARED_CORE_SIZES.contains(&vcpus) { SHARED_CORE_VCPU_COUNT } else { vcpus.parse().ok()? },
            memory_gib: f64::from(memory_mib.parse::<u32>().ok()?) / MIB_PER_GIB,
            has_extended_memory: suffix.ends_with("-ext"),
        })
    }
}
