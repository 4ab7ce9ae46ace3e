//! Combines the instances of one `google_compute_instance` block into a node pool.

use std::sync::Arc;

use ecow::eco_format;

use super::clouds::COMPUTE_ENGINE;
use super::ip_usage::IpUsageBuilder;
use super::{machine, names};
use crate::model::gke::{ComputeInstance, get_declared_subnet};
use crate::model::{ClusterId, EffectFormat, NetworkId, Pool, ResourceInfo, ScalingConfig, Symbolic, Taint, Undecided};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_info;
use crate::source::Str;
use crate::value::Origin;

/// A self-managed node while the adapter reads it: its model data and its source blocks.
pub(super) struct InstanceWithBlocks<'e, 'w> {
    pub instance: ComputeInstance,
    pub block: BlockReader<'e, 'w>,
    pub network_interface: BlockReader<'e, 'w>,
    /// `None` if the network cannot be determined.
    pub network: Option<NetworkId>,
}

/// Adds `nodes`, which must not be empty, to the model of `builder` as one node pool of the cluster `cluster_id`.
///
/// The IP addresses of the nodes are recorded in `ip_usage`.
pub(super) fn add_pool(
    builder: &mut ModelBuilder,
    ip_usage: &mut IpUsageBuilder,
    cluster_id: ClusterId,
    nodes: &[InstanceWithBlocks],
) {
    let first_block = &nodes[0].block;
    let name = &first_block.resource.name;
    let Some(declaration) = first_block.resource.block.as_declared_block() else { return };
    let module_id = first_block.resource.block.scope.module;
    let mut resource = resource_info::from_block(builder.evaluator, module_id, declaration.base);
    if let Some(resource) = Arc::get_mut(&mut resource) {
        resource.name = Some(name.clone());
        resource.display_name = eco_format!("node pool `{name}`");
    }
    let iter_instances = || nodes.iter().map(|node| &node.instance);
    let has_gpu = Symbolic::logical_any(
        iter_instances().map(|instance| machine::has_gpu(&instance.machine_type, &instance.machine.guest_accelerators)),
    );
    let max_gpu_count = iter_instances().fold(Symbolic::known_without_origin(0), |max_count, instance| {
        let gpu_count = machine::count_attached_gpus(&instance.machine.guest_accelerators);
        max_count.zip_with(&gpu_count, |max_count, gpu_count| *max_count.max(gpu_count))
    });
    let pool = Pool {
        name: Symbolic::known_without_origin(Some(name.clone())),
        // `pool-name-invalid` validates each network tag against its required format.
        constrained_names: names::read_network_tags(first_block).collect(),
        vm_sizes: collect_unique_by(iter_instances().map(|instance| &instance.machine_type), |first, second| {
            first.name.is_provably_equal(&second.name)
        }),
        vm_size_argument: Some("machine_type"),
        taints: if has_gpu.as_known() == Some(&false) { Vec::new() } else { vec![build_unknown_gpu_taint(&has_gpu)] },
        has_gpu,
        attached_gpu_count: max_gpu_count,
        scaling: ScalingConfig::from_fixed_count(count_nodes(nodes, &resource)),
        is_spot: Symbolic::logical_any(nodes.iter().map(|node| is_spot(&node.block))),
        has_public_ip: Symbolic::logical_any(
            nodes.iter().map(|node| node.network_interface.get_block("access_config").is_present()),
        ),
        has_host_encryption: Symbolic::known_without_origin(true),
        zones: collect_zones(nodes),
        subnets: collect_unique_by(iter_instances().map(|instance| &instance.subnetwork), Symbolic::is_provably_equal),
        ..Pool::new(resource, &COMPUTE_ENGINE, cluster_id)
    };
    let subnet_ids: Option<Vec<_>> = pool.subnets.iter().map(get_declared_subnet).collect();
    let pool_id = builder.add_pool(pool, first_block);
    if let Some(subnet_ids) = subnet_ids {
        // `endpoint_count` is 0: no IP addresses are counted for control plane endpoints.
        ip_usage.add_node_ip_demand(&builder.model, &subnet_ids, pool_id, 0);
    }
}

/// Returns the number of `nodes`, which is unknown if one of them may be absent although `pool_resource` exists.
fn count_nodes(nodes: &[InstanceWithBlocks], pool_resource: &ResourceInfo) -> Symbolic<Option<i64>> {
    let mut existence_conditions = nodes.iter().map(|node| &node.instance.resource.exists);
    if let Some(exists) = existence_conditions.find(|exists| !exists.is_provably_equal(&pool_resource.exists))
        && let Err(Undecided::Unknown(reason)) = exists.require_known()
    {
        return Symbolic::new_unknown(reason, Origin::new_implicit_default());
    }
    Symbolic::new(Some(nodes.len() as i64), Origin::from_span(nodes[0].block.get_header_span()))
}

/// Returns the distinct zones of `nodes`, or an unset value if none sets `zone`.
fn collect_zones(nodes: &[InstanceWithBlocks]) -> Symbolic<Option<Vec<Str>>> {
    let mut zones = Symbolic::known_without_origin(Vec::<Str>::new());
    for node in nodes {
        zones = zones.zip_with(&node.instance.zone, |zones, zone| {
            let new_zone = zone.iter().filter(|zone| !zones.contains(zone));
            zones.iter().chain(new_zone).cloned().collect()
        });
    }
    zones.map(|zones| if zones.is_empty() { None } else { Some(zones.clone()) })
}

fn is_spot(block: &BlockReader) -> Symbolic<bool> {
    let scheduling = block.get_block("scheduling");
    let is_preemptible = scheduling.get_bool("preemptible").unwrap_or(false);
    scheduling.get_non_empty_string("provisioning_model").eq_ignore_case("SPOT").logical_or(&is_preemptible)
}

/// Returns clones of `items`, without those that are equal to an earlier item according to `is_equal`.
fn collect_unique_by<'i, T: Clone + 'i>(
    items: impl Iterator<Item = &'i T>,
    is_equal: impl Fn(&T, &T) -> bool,
) -> Vec<T> {
    let mut unique_items = Vec::new();
    for item in items {
        if !unique_items.iter().any(|earlier_item| is_equal(earlier_item, item)) {
            unique_items.push(item.clone());
        }
    }
    unique_items
}

/// Returns an unknown taint that may be present where `has_gpu` is true. A kubelet flag or an operator may taint a GPU
/// node outside Terraform.
fn build_unknown_gpu_taint(has_gpu: &Symbolic<bool>) -> Taint {
    fn build_unknown<T>() -> Symbolic<T> {
        Symbolic::new_unmodeled("a self-managed node gets its taints outside Terraform", Origin::new_implicit_default())
    }
    let is_present = has_gpu.logical_and(&build_unknown());
    Taint::new(is_present, build_unknown(), build_unknown(), build_unknown(), EffectFormat::Kubernetes)
}
