//! Reads the taints of a GKE node pool, including those that GKE adds automatically.

use super::machine;
use crate::model::gke::{ARCH_TAINT_KEY, GkeCluster, SANDBOX_TAINT_KEY};
use crate::model::{Arch, EffectFormat, Model, NodeSize, Pool, Symbolic, Taint};
use crate::providers::node_settings;
use crate::providers::reader::BlockReader;
use crate::value::Origin;

/// Returns the `taint` blocks of `node_config`, and the automatic taints of Arm, gVisor and Windows nodes.
///
/// `machine_type` determines the architecture, and `is_windows` the operating system.
pub(super) fn read_taints(
    node_config: &BlockReader,
    machine_type: &NodeSize,
    is_windows: &Symbolic<bool>,
) -> Vec<Taint> {
    let arch_taint_behavior = node_config.get_block("taint_config").get_non_empty_string("architecture_taint_behavior");
    let is_arm = machine_type.spec.map(|spec| spec.arch == Arch::Arm);
    let has_arch_taint = is_arm.logical_and(&arch_taint_behavior.eq_ignore_case("NONE").logical_not());
    let mut taints = node_settings::read_taint_blocks(node_config, "taint", EffectFormat::UpperSnakeCase);
    taints.extend(Taint::new_automatic(&has_arch_taint, ARCH_TAINT_KEY, "arm64"));
    taints.extend(Taint::new_automatic(&machine::is_sandboxed(node_config), SANDBOX_TAINT_KEY, "gvisor"));
    taints.extend(Taint::new_automatic(is_windows, "node.kubernetes.io/os", "windows"));
    taints
}

/// Adds the automatic GPU taint to the node pools of `cluster` in `model`, which must already have all of them.
pub(super) fn add_gpu_taints(model: &mut Model, cluster: &GkeCluster) {
    let has_non_gpu_pool = has_non_gpu_pool(model, cluster);
    for gke_pool in &cluster.pools {
        let pool = &mut model[gke_pool.id];
        let has_gpu_taint = pool.has_gpu.logical_and(&has_non_gpu_pool);
        pool.taints.extend(Taint::new_automatic(&has_gpu_taint, "nvidia.com/gpu", "present"));
    }
}

/// Returns whether `cluster` has a permanent node pool without GPUs.
fn has_non_gpu_pool(model: &Model, cluster: &GkeCluster) -> Symbolic<bool> {
    let iter_pools_after_apply = || cluster.pools.iter().map(|pool| &model[pool.id]).filter(|pool| !pool.is_temporary);
    let always_exists = |pool: &Pool| pool.resource.exists.is_provably_equal(&model[cluster.id].resource.exists);
    if iter_pools_after_apply().any(|pool| always_exists(pool) && pool.has_gpu.require_constant() == Ok(&false)) {
        return Symbolic::known_without_origin(true);
    }
    let has_all_pools = model[cluster.id].unmodeled_pools_reason.is_none();
    if has_all_pools && iter_pools_after_apply().all(|pool| pool.has_gpu.require_constant() == Ok(&true)) {
        return Symbolic::known_without_origin(false);
    }
    Symbolic::new_unmodeled(
        "GKE taints a GPU node pool only if its cluster has a node pool without GPUs",
        Origin::new_implicit_default(),
    )
}
