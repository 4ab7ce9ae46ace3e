//! Reads the GPU, disk and Confidential VM settings of a GKE node pool or a Compute Engine instance.

use super::arguments::{read_name_from_self_link, read_nonzero_integer};
use crate::model::gke::{BootDisk, GuestAccelerator, LocalSsdCounts, MachineSettings, NodeConfig};
use crate::model::{NodeSize, Symbolic};
use crate::providers::reader::BlockReader;
use crate::source::Str;

/// Returns the `guest_accelerator` blocks of `parent` that may request a GPU.
pub(super) fn read_accelerators(parent: &BlockReader) -> Vec<GuestAccelerator> {
    let mut accelerators = Vec::new();
    for block in parent.get_blocks("guest_accelerator") {
        let count = block.get_integer("count");
        let is_requested = count.is_some_and(|count| *count > 0).logical_and(&block.is_present());
        if is_requested.as_known() != Some(&false) {
            let gpu_type = read_name_from_self_link(&block, "type").unwrap_or(Str::new());
            accelerators.push(GuestAccelerator { is_requested, gpu_type, count });
        }
    }
    accelerators
}

/// Returns whether `machine_type` has a built-in GPU or one of `accelerators` requests a GPU.
pub(super) fn has_gpu(machine_type: &NodeSize, accelerators: &[GuestAccelerator]) -> Symbolic<bool> {
    let has_built_in_gpu = NodeSize::any_has_gpu(std::slice::from_ref(machine_type));
    accelerators.iter().fold(has_built_in_gpu, |has_gpu, accelerator| has_gpu.logical_or(&accelerator.is_requested))
}

/// Returns the total number of GPUs that `accelerators` request.
pub(super) fn count_attached_gpus(accelerators: &[GuestAccelerator]) -> Symbolic<i64> {
    let zero = Symbolic::known_without_origin(0_i64);
    accelerators.iter().fold(zero.clone(), |total, accelerator| {
        let count = accelerator.is_requested.if_else(&accelerator.count.unwrap_or(0), &zero);
        total.zip_with(&count, |total, count| total.saturating_add(*count))
    })
}

/// Returns the machine settings of the `google_compute_instance` in `block`.
pub(super) fn read_instance_machine(block: &BlockReader) -> MachineSettings {
    let confidential_config = block.get_block("confidential_instance_config");
    let confidential_instance_type = confidential_config.get_non_empty_string("confidential_instance_type");
    let disk_params = block.get_block("boot_disk").get_block("initialize_params");
    MachineSettings {
        guest_accelerators: read_accelerators(block),
        boot_disk_type: disk_params.get_non_empty_string("type"),
        has_confidential_disk: disk_params.get_bool("enable_confidential_compute").unwrap_or(false),
        has_local_ssd: block.get_block("scratch_disk").is_present(),
        is_confidential: confidential_config
            .get_bool("enable_confidential_compute")
            .unwrap_or_symbolic(&confidential_instance_type.is_set()),
        confidential_instance_type,
    }
}

/// Returns whether the `sandbox_config` block of `node_config` selects gVisor.
pub(super) fn is_sandboxed(node_config: &BlockReader) -> Symbolic<bool> {
    let sandbox_config = node_config.get_block("sandbox_config");
    let sandbox_type = sandbox_config.get_non_empty_string("type");
    sandbox_type.or_if_unset(&sandbox_config.get_non_empty_string("sandbox_type")).eq_ignore_case("gvisor")
}

/// Returns the settings in `node_config`, whose `guest_accelerators` are already read.
///
/// The `confidential_nodes` block of `cluster_block` applies to every node pool of that cluster.
pub(super) fn read_node_config(
    node_config: &BlockReader,
    cluster_block: &BlockReader,
    guest_accelerators: Vec<GuestAccelerator>,
) -> NodeConfig {
    let top_level_boot_disk = read_boot_disk(node_config, "disk_size_gb");
    let nested_boot_disk = read_boot_disk(&node_config.get_block("boot_disk"), "size_gb");
    let local_ssds = read_local_ssd_counts(node_config);
    let pool_confidential_nodes = node_config.get_block("confidential_nodes");
    let cluster_confidential_nodes = cluster_block.get_block("confidential_nodes");
    let machine = MachineSettings {
        guest_accelerators,
        boot_disk_type: top_level_boot_disk.disk_type.or_if_unset(&nested_boot_disk.disk_type),
        has_confidential_disk: node_config.get_bool("enable_confidential_storage").unwrap_or(false),
        has_local_ssd: local_ssds.is_any_count_set(),
        is_confidential: Symbolic::logical_any([
            pool_confidential_nodes.get_bool("enabled").unwrap_or(false),
            cluster_confidential_nodes.get_bool("enabled").unwrap_or(false),
        ]),
        confidential_instance_type: pool_confidential_nodes
            .get_non_empty_string("confidential_instance_type")
            .or_if_unset(&cluster_confidential_nodes.get_non_empty_string("confidential_instance_type")),
    };
    NodeConfig {
        spot: node_config.get_bool("spot").unwrap_or(false),
        flex_start: node_config.get_bool("flex_start").unwrap_or(false),
        image_type: node_config.get_non_empty_string("image_type"),
        is_sandboxed: is_sandboxed(node_config),
        labels_origin: node_config.get_value("labels").origin,
        top_level_boot_disk,
        nested_boot_disk,
        local_ssds,
        machine,
    }
}

fn read_boot_disk(block: &BlockReader, size_argument: &str) -> BootDisk {
    BootDisk {
        disk_type: block.get_non_empty_string("disk_type"),
        size_gb: read_nonzero_integer(block, size_argument),
        size_text: block.get_non_empty_string(size_argument),
    }
}

fn read_local_ssd_counts(node_config: &BlockReader) -> LocalSsdCounts {
    let ephemeral_config = node_config.get_block("ephemeral_storage_local_ssd_config");
    let raw_block_config = node_config.get_block("local_nvme_ssd_block_config");
    LocalSsdCounts {
        scsi_count: read_nonzero_integer(node_config, "local_ssd_count"),
        ephemeral_count: read_nonzero_integer(&ephemeral_config, "local_ssd_count"),
        raw_block_count: read_nonzero_integer(&raw_block_config, "local_ssd_count"),
        data_cache_count: read_nonzero_integer(&ephemeral_config, "data_cache_count"),
    }
}
