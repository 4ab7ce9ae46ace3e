//! Reads self-managed Kubernetes on Compute Engine: each `google_compute_instance` block of nodes is one node pool.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::arguments::read_name_from_self_link;
use super::clouds::COMPUTE_ENGINE;
use super::instance_pool::{self, InstanceWithBlocks};
use super::ip_usage::IpUsageBuilder;
use super::kubernetes_evidence::module_refers_to_kubernetes;
use super::network::GoogleNetworks;
use super::range_roles::{EXTERNAL_SUBNET_RANGE, INSTANCE_POD_RANGE};
use super::resource_types::{INSTANCE, ROUTE};
use super::{machine, names};
use crate::descriptors::constraints::gke;
use crate::model::gke::{ComputeInstance, ComputeRoute, get_declared_subnet};
use crate::model::{
    CidrRange, Cluster, ClusterId, Model, NetworkId, NodeSize, NonOverlapConstraint, RangeId, StaticIp, SubnetRef,
    Symbolic, VersionSetting,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::source::Str;
use crate::value::{ModuleId, Origin, UnknownKind, UnknownReason};

const NODE_ROLE_KEYWORDS: [&str; 4] = ["controller", "master", "worker", "node"];
/// The name of the self-managed cluster of the root module. The cluster of a child module is named after the module's
/// address.
const ROOT_CLUSTER_NAME: &str = "self-managed";
/// The metadata key from which a worker conventionally reads its pod range.
const POD_CIDR_METADATA_KEY: &str = "pod-cidr";

/// The self-managed clusters of a root module. Each module instance has at most one.
#[derive(Default)]
struct SelfManagedClusters {
    /// `None` for a module whose code does not refer to Kubernetes.
    clusters_by_module: FxHashMap<ModuleId, Option<ClusterId>>,
    /// The unknown primary range of each subnet that this root module does not manage.
    external_subnet_ranges: FxHashMap<(Option<SubnetRef>, Option<NetworkId>), RangeId>,
    /// The pod ranges by cluster index and network. Each cluster is checked separately, because two clusters with
    /// overlay networks may use the same ranges.
    pod_ranges: BTreeMap<(usize, Option<NetworkId>), Vec<RangeId>>,
}

/// Adds the self-managed clusters to the model of `builder`, with their references to `networks` and their `ip_usage`.
pub(super) fn read_instances(builder: &mut ModelBuilder, networks: &mut GoogleNetworks, ip_usage: &mut IpUsageBuilder) {
    let mut clusters = SelfManagedClusters::default();
    let instance_blocks: Vec<_> = builder.iter_resources(INSTANCE).collect();
    for blocks in instance_blocks.chunk_by(is_same_resource_block) {
        if !has_node_role_keyword(&blocks[0].resource.name) {
            continue;
        }
        let Some(cluster_id) = clusters.find_or_add_cluster(builder, &blocks[0]) else { continue };
        let nodes: Vec<_> = blocks.iter().map(|block| read_instance(builder, networks, block)).collect();
        instance_pool::add_pool(builder, ip_usage, cluster_id, &nodes);
        for node in nodes {
            clusters.add_static_ip(&mut builder.model, &node);
            clusters.add_pod_range(&mut builder.model, cluster_id, &node);
            builder.model.gke.instances.push(node.instance);
        }
    }
    if clusters.clusters_by_module.values().any(Option::is_some) && !builder.may_have_unparsed_resources() {
        for block in builder.iter_resources(ROUTE) {
            add_route(builder, networks, &block);
        }
    }
    clusters.add_non_overlap_constraints(&mut builder.model, networks);
}

/// Returns `true` if `first` and `second` are instances of the same resource block in the same module instance.
fn is_same_resource_block(first: &BlockReader, second: &BlockReader) -> bool {
    first.resource.block.scope.module == second.resource.block.scope.module
        && first.get_header_span() == second.get_header_span()
}

/// Returns `true` if a word of `resource_name` is one of `NODE_ROLE_KEYWORDS` or its plural.
fn has_node_role_keyword(resource_name: &str) -> bool {
    resource_name.split(|character: char| !character.is_ascii_alphabetic()).any(|word| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        NODE_ROLE_KEYWORDS.iter().any(|keyword| singular.eq_ignore_ascii_case(keyword))
    })
}

fn read_instance<'e, 'w>(
    builder: &mut ModelBuilder,
    networks: &mut GoogleNetworks,
    block: &BlockReader<'e, 'w>,
) -> InstanceWithBlocks<'e, 'w> {
    let resource = block.build_resource_info("instance", &block.get_string("name"));
    let network_interface = block.get_block("network_interface");
    let missing_machine_type = Symbolic::new_unmodeled("`machine_type` is not set", Origin::new_implicit_default());
    let machine_type_name = read_name_from_self_link(block, "machine_type").unwrap_or_symbolic(&missing_machine_type);
    let zone = block.get_non_empty_string("zone");
    let attachment = networks.read_network_and_subnet(builder, &network_interface, &zone);
    names::add_cloud_labels(&mut builder.model, &resource, block, "labels");
    // Evaluate every argument, because an expression such as `var.ips[count.index]` may fail for one instance only.
    block.for_each_argument(&mut |_, _| {});
    builder.record_pending_evaluation_errors(Some(&resource));
    let instance = ComputeInstance {
        resource,
        machine_type: NodeSize::new(machine_type_name, &COMPUTE_ENGINE),
        machine: machine::read_instance_machine(block),
        zone,
        subnetwork: attachment.subnet,
    };
    InstanceWithBlocks { instance, block: block.clone(), network_interface, network: attachment.network }
}

/// Adds the route in `block`, if its `dest_range` is a known CIDR block.
fn add_route(builder: &mut ModelBuilder, networks: &mut GoogleNetworks, block: &BlockReader) {
    let dest_range = block.get_non_empty_string("dest_range");
    let Some(Some(text)) = dest_range.as_known() else { return };
    let Ok(destination) = text.parse() else { return };
    let network = networks.find_or_add_network(builder, &block.get_value("network"), block);
    let resource = block.build_resource_info("route", &block.get_string("name"));
    builder.model.gke.routes.push(ComputeRoute { resource, network, dest_range, destination });
}

impl SelfManagedClusters {
    /// Returns the cluster of the module that declares `block`, or `None` if that module does not refer to Kubernetes.
    fn find_or_add_cluster(&mut self, builder: &mut ModelBuilder, block: &BlockReader) -> Option<ClusterId> {
        let module = builder.evaluator.get_module(block.resource.block.scope.module);
        *self.clusters_by_module.entry(module.id).or_insert_with(|| {
            if !module_refers_to_kubernetes(module.module) {
                return None;
            }
            let address = &module.instance.address;
            let name = if address.is_empty() { ROOT_CLUSTER_NAME.into() } else { address.clone() };
            Some(builder.model.add_cluster(Cluster {
                resource: block.build_external_resource_info("cluster", name),
                cloud: &COMPUTE_ENGINE,
                is_declared: true,
                version: VersionSetting::new_unset(),
                unmodeled_pools_reason: Some(UnknownReason::new(
                    UnknownKind::NotModeled,
                    "any machine may join a self-managed cluster",
                )),
            }))
        })
    }

    /// Adds the `network_ip` of `node`, if it is set and the subnet is known.
    fn add_static_ip(&mut self, model: &mut Model, node: &InstanceWithBlocks) {
        let text = node.network_interface.get_non_empty_string("network_ip");
        if text.as_known() == Some(&None) {
            return;
        }
        let subnet = &node.instance.subnetwork;
        let Ok(subnet_ref) = subnet.require_constant() else { return };
        let range = match get_declared_subnet(subnet).and_then(|subnet_id| model[subnet_id].ranges.first()) {
            Some(&range_id) => range_id,
            None => self.find_or_add_external_range(model, node, subnet_ref.as_ref()),
        };
        model.static_ips.push(StaticIp {
            resource: Arc::clone(&node.instance.resource),
            argument_name: "network_ip",
            text,
            range,
            // Google Cloud reserves the first two and the last two IP addresses of a primary range.
            reserved_offsets: &[0, 1, -2, -1],
        });
    }

    /// Returns the unknown primary range of `subnet`, or of the default subnet if `subnet` is `None`.
    fn find_or_add_external_range(
        &mut self,
        model: &mut Model,
        node: &InstanceWithBlocks,
        subnet: Option<&SubnetRef>,
    ) -> RangeId {
        *self.external_subnet_ranges.entry((subnet.cloned(), node.network)).or_insert_with(|| {
            let name = subnet.map_or("default", |subnet| model.get_subnet_name(subnet));
            let resource = node.block.build_external_resource_info("subnet", name.into());
            let text = Symbolic::new_unmodeled(
                eco_format!("the {} is not managed by this root module", resource.display_name),
                Origin::new_implicit_default(),
            );
            model.add_range(CidrRange::new(
                &resource,
                &EXTERNAL_SUBNET_RANGE,
                &Symbolic::known_without_origin(true),
                text,
            ))
        })
    }

    /// Adds the pod range in the `metadata` of `node`, if it has one.
    fn add_pod_range(&mut self, model: &mut Model, cluster_id: ClusterId, node: &InstanceWithBlocks) {
        for (key, item) in node.block.get_entries("metadata") {
            if key.as_str().is_none_or(|key| key != POD_CIDR_METADATA_KEY) {
                continue;
            }
            let text = to_optional_string(&item.value).unwrap_or(Str::new());
            let is_present = item.is_present.logical_and(&text.map(|text| !text.is_empty()));
            let range = CidrRange::new(&node.instance.resource, &INSTANCE_POD_RANGE, &is_present, text)
                .with_argument(POD_CIDR_METADATA_KEY);
            let range_id = model.add_range(CidrRange { clusters: vec![cluster_id], ..range });
            model.gke.instance_pod_ranges.push(range_id);
            self.pod_ranges.entry((cluster_id.0, node.network)).or_default().push(range_id);
        }
    }

    /// Requires that the pod ranges of each cluster overlap neither each other nor a subnet of their network.
    fn add_non_overlap_constraints(self, model: &mut Model, networks: &GoogleNetworks) {
        for ((_, network), pod_ranges) in self.pod_ranges {
            let subnet_ranges =
                network.map(|network| networks.collect_subnet_ranges(model, network)).unwrap_or_default();
            for other_ranges in [None, Some(subnet_ranges)] {
                model.non_overlap_constraints.push(NonOverlapConstraint {
                    constraint: &gke::NODE_POD_CIDR_OVERLAP,
                    ranges: pod_ranges.clone(),
                    other_ranges,
                    help: "set `pod-cidr` in each node's `metadata` to a distinct CIDR block outside every subnet",
                });
            }
        }
    }
}
