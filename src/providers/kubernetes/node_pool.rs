//! Reads a Karpenter NodePool of API version `v1` or `v1beta1` as a node pool.

use super::cluster_resolver::ClusterResolver;
use super::label_keys::{CAPACITY_TYPE_KEY, OS_KEY, ZONE_KEY};
use super::node_pool_labels::read_node_labels;
use super::{instance_types, requirements};
use crate::model::{
    Cloud, DecisionResult, EffectFormat, KarpenterSettings, LabelRequirement, Os, Pool, ScalingConfig,
    SelectorOperator, Symbolic,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::embedded::node_pool_documents::NODE_POOL_KIND;
use crate::providers::reader::BlockReader;
use crate::providers::{aws, azure, node_settings};
use crate::source::Str;
use crate::value::Origin;

/// Adds the NodePool `object`, which the resource `block` applies, to the model of `builder`.
pub(super) fn read_node_pool(
    builder: &mut ModelBuilder,
    cluster_resolver: &mut ClusterResolver,
    block: &BlockReader,
    object: &BlockReader,
) {
    let spec = object.get_block("spec");
    let metadata = object.get_block("metadata");
    let template = spec.get_block("template");
    let node_spec = template.get_block("spec");
    let fallback_cloud = infer_cloud(&node_spec.get_block("nodeClassRef"));
    let cluster = cluster_resolver.resolve_or_add_cluster(builder, block, fallback_cloud);
    let cloud = builder.model[cluster].cloud;

    let requirements = requirements::read_match_expressions(&node_spec, "requirements");
    let is_v1beta1 =
        object.get_non_empty_string("apiVersion").eq_ignore_case("karpenter.sh/v1beta1").as_known() == Some(&true);
    let (sizes, size_candidates) =
        instance_types::resolve_vm_sizes(&requirements, cloud, &node_spec.get_value("requirements").origin);
    let karpenter_settings = KarpenterSettings {
        startup_taints: node_settings::read_taint_blocks(&node_spec, "startupTaints", EffectFormat::Kubernetes),
        object_labels: node_settings::read_labels(&metadata, "labels", cloud),
        vcpu_limit: spec.get_block("limits").get_integer("cpu"),
        vm_size_candidates: size_candidates,
    };
    let allows_linux = allows_label_value(&requirements, OS_KEY, "linux");
    let pool = Pool {
        name: metadata.get_non_empty_string("name"),
        has_gpu: instance_types::has_gpu(&sizes, karpenter_settings.vm_size_candidates.as_ref()),
        labels: read_node_labels(&template.get_block("metadata"), &requirements, cloud, is_v1beta1),
        taints: node_settings::read_taint_blocks(&node_spec, "taints", EffectFormat::Kubernetes),
        scaling: read_scaling_config(&spec),
        is_spot: allows_label_value(&requirements, CAPACITY_TYPE_KEY, "spot")
            .unwrap_or_symbolic(&build_unmodeled_value("the NodePool has no `karpenter.sh/capacity-type` requirement")),
        os: allows_linux.map(|allows_linux| if *allows_linux == Some(false) { Os::Windows } else { Os::Linux }),
        zones: read_zones(&requirements),
        max_pods: build_node_class_setting(),
        has_public_ip: build_node_class_setting(),
        has_host_encryption: build_node_class_setting(),
        subnets: vec![build_node_class_setting()],
        karpenter: Some(Box::new(karpenter_settings)),
        requirements,
        vm_sizes: sizes,
        ..Pool::new(block.build_kubernetes_object_info(NODE_POOL_KIND, object), cloud, cluster)
    };
    builder.add_pool(pool, block);
}

/// Reads the node counts from `spec`. Only a static NodePool has `replicas`, but any can set `limits.nodes`.
fn read_scaling_config(spec: &BlockReader) -> ScalingConfig {
    let replicas = spec.get_integer("replicas");
    let node_limit = spec.get_block("limits").get_integer("nodes").or_if_unset(&replicas);
    let unbounded_count = build_unmodeled_value("the NodePool has no `limits.cpu`, `limits.nodes` or `replicas`");
    ScalingConfig {
        max_node_count: node_limit.unwrap_or_symbolic(&unbounded_count),
        ..ScalingConfig::from_fixed_count(replicas)
    }
}

/// Infers the cloud from `node_class_ref`, for a NodePool whose cluster the root module does not manage.
fn infer_cloud(node_class_ref: &BlockReader) -> &'static Cloud {
    let has_azure_kind = node_class_ref.get_non_empty_string("kind").eq_ignore_case("AKSNodeClass");
    let has_azure_group = node_class_ref.get_non_empty_string("group").eq_ignore_case("karpenter.azure.com");
    if has_azure_kind.logical_or(&has_azure_group).as_known() == Some(&true) { &azure::AKS } else { &aws::EKS }
}

fn build_unmodeled_value<T>(reason: &str) -> Symbolic<T> {
    Symbolic::new_unmodeled(reason, Origin::new_implicit_default())
}

/// Returns the unknown value of a setting that the node class, such as an EC2NodeClass, defines.
fn build_node_class_setting<T>() -> Symbolic<T> {
    build_unmodeled_value(
        "a NodePool's subnets, IP addresses and disks are set by its node class, which poolint does not read",
    )
}

/// Returns the operator and the values of each of `requirements` whose key may be `key`, with their origin.
///
/// The result is undecided for a requirement that is partly unknown.
fn iter_requirements_for_key<'r>(
    requirements: &'r [LabelRequirement],
    key: &str,
) -> impl Iterator<Item = (DecisionResult<(SelectorOperator, Vec<&'r str>)>, &'r Origin)> {
    requirements
        .iter()
        .filter(move |requirement| requirement.key.as_known().is_none_or(|known_key| known_key == key))
        .map(|requirement| {
            let selector = requirement.key.require_constant().and_then(|_| requirement.require_constant());
            (selector, &requirement.collection_origin)
        })
}

/// Returns whether `requirements` allow a node with the label `key=value`, or unset if none of them is about `key`.
fn allows_label_value(requirements: &[LabelRequirement], key: &str, value: &str) -> Symbolic<Option<bool>> {
    let is_allowed = iter_requirements_for_key(requirements, key)
        .map(|(selector, origin)| {
            let is_match = selector.map(|(operator, values)| operator.matches_label(&values, Some(value)));
            Symbolic::from_result(is_match, origin.clone())
        })
        .reduce(|conjunction, is_match| conjunction.logical_and(&is_match));
    match is_allowed {
        Some(is_allowed) => is_allowed.map(|is_allowed| Some(*is_allowed)),
        None => Symbolic::new_unset(),
    }
}

/// Returns the zones that one of `requirements` lists. Otherwise they depend on the subnets of the node class.
fn read_zones(requirements: &[LabelRequirement]) -> Symbolic<Option<Vec<Str>>> {
    for (selector, origin) in iter_requirements_for_key(requirements, ZONE_KEY) {
        if let Ok((SelectorOperator::In, zones)) = selector {
            return Symbolic::new(Some(zones.into_iter().map(Str::from).collect()), origin.clone());
        }
    }
    build_node_class_setting()
}
