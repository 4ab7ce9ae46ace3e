//! Reads the node selector, node affinity and tolerations of a workload, from a typed resource or a manifest.

use super::cluster_resolver::ClusterResolver;
use super::label_keys::{ARCH_KEY, OS_KEY};
use super::requirements::{read_match_expressions, read_selector_map};
use crate::model::{
    ClusterId, DecisionResult, LabelRequirement, NodeSelectorTerm, SelectorOperator, Symbolic, Toleration, Undecided,
    Workload,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::{BlockReader, to_string_or_empty};
use crate::source::Str;
use crate::value::{UnknownKind, UnknownReason};

const GPU_RESOURCE_NAME: &str = "nvidia.com/gpu";
const POD_TEMPLATE_SPEC_PATH: &[&str] = &["spec", "template", "spec"];
/// Each workload kind, its resource type without `kubernetes_` and `_v1`, and the path to its pod spec.
const WORKLOAD_KINDS: [(&str, &str, &[&str]); 9] = [
    ("Pod", "pod", &["spec"]),
    ("Deployment", "deployment", POD_TEMPLATE_SPEC_PATH),
    ("StatefulSet", "stateful_set", POD_TEMPLATE_SPEC_PATH),
    ("DaemonSet", "daemon_set", POD_TEMPLATE_SPEC_PATH),
    ("DaemonSet", "daemonset", POD_TEMPLATE_SPEC_PATH),
    ("ReplicaSet", "replica_set", POD_TEMPLATE_SPEC_PATH),
    ("ReplicationController", "replication_controller", POD_TEMPLATE_SPEC_PATH),
    ("Job", "job", POD_TEMPLATE_SPEC_PATH),
    ("CronJob", "cron_job", &["spec", "job_template", "spec", "template", "spec"]),
];
/// The pods of every DaemonSet tolerate the taint `node.kubernetes.io/<condition>` for each of these node conditions.
const NODE_CONDITIONS: [&str; 7] = [
    "not-ready",
    "unreachable",
    "disk-pressure",
    "memory-pressure",
    "pid-pressure",
    "unschedulable",
    "network-unavailable",
];
/// Pairs of a label key and a taint key. GKE adds a toleration for the taint to a pod that selects nodes by the label.
const GKE_SELECTOR_TAINT_KEYS: [(&str, &str); 2] = [(ARCH_KEY, ARCH_KEY), (OS_KEY, "node.kubernetes.io/os")];

/// The kind of a workload, and how to find the fields of its pod spec.
#[derive(Clone, Copy)]
pub(super) struct WorkloadSchema {
    kind: &'static str,
    /// The nested blocks that lead to the pod spec, in the provider's spelling.
    pod_spec_path: &'static [&'static str],
    /// Whether fields have the names of the Kubernetes API, and not those of the Terraform provider.
    is_manifest: bool,
}

impl WorkloadSchema {
    /// Returns the schema of `resource_type`, if it is a workload resource of the kubernetes provider.
    pub(crate) fn from_resource_type(resource_type: &str) -> Option<Self> {
        let type_stem = resource_type.strip_prefix("kubernetes_")?.trim_end_matches("_v1");
        let &(kind, _, pod_spec_path) = WORKLOAD_KINDS.iter().find(|(_, stem, _)| *stem == type_stem)?;
        Some(Self { kind, pod_spec_path, is_manifest: false })
    }

    /// Returns the schema of a manifest of `manifest_kind`, if it is a workload.
    pub(crate) fn from_kind(manifest_kind: &str) -> Option<Self> {
        let &(kind, _, pod_spec_path) = WORKLOAD_KINDS.iter().find(|(kind, ..)| *kind == manifest_kind)?;
        Some(Self { kind, pod_spec_path, is_manifest: true })
    }

    /// Returns the name in this schema of the field that the Terraform provider calls `provider_name`.
    ///
    /// The Kubernetes API uses camel case, and plural names for repeated blocks.
    fn get_field_name(self, provider_name: &str) -> String {
        if !self.is_manifest {
            return provider_name.into();
        }
        let mut words = provider_name.split('_');
        let mut api_name = words.next().unwrap_or_default().to_owned();
        for word in words {
            api_name.push_str(&word[..1].to_uppercase());
            api_name.push_str(&word[1..]);
        }
        if matches!(provider_name, "toleration" | "container" | "init_container" | "node_selector_term") {
            api_name.push('s');
        }
        api_name
    }

    /// Returns the block at `path` below `parent`. `path` has the provider's spelling.
    fn get_nested_block<'e, 'w>(self, parent: &BlockReader<'e, 'w>, path: &[&str]) -> BlockReader<'e, 'w> {
        path.iter().fold(parent.clone(), |block, name| block.get_block(&self.get_field_name(name)))
    }
}

/// Adds the workload `object` of `schema` to the model of `builder`, if it selects nodes by label.
///
/// `block` is the resource that applies the workload, and `object` is either that same block or its decoded manifest.
pub(super) fn read_workload(
    builder: &mut ModelBuilder,
    cluster_resolver: &mut ClusterResolver,
    block: &BlockReader,
    object: &BlockReader,
    schema: WorkloadSchema,
) {
    let pod_spec = schema.get_nested_block(object, schema.pod_spec_path);
    let node_selector = read_selector_map(&pod_spec, &schema.get_field_name("node_selector"));
    let affinity_terms = read_affinity_terms(&pod_spec, schema);
    // A pod with a node name bypasses the scheduler.
    let has_node_name = pod_spec.get_non_empty_string(&schema.get_field_name("node_name")).is_set();
    if (node_selector.is_empty() && affinity_terms.is_empty()) || has_node_name.as_known() == Some(&true) {
        return;
    }
    let requirements = || node_selector.iter().chain(affinity_terms.iter().flat_map(|term| &term.requirements));
    let cluster = resolve_scheduling_cluster(cluster_resolver, block, &has_node_name, requirements());
    let mut tolerations = read_tolerations(&pod_spec, schema);
    if cluster.as_ref().is_ok_and(|&cluster| builder.model[cluster].cloud.id == "gcp") {
        for (label_key, taint_key) in GKE_SELECTOR_TAINT_KEYS {
            if requirements().any(|requirement| requirement.key.as_known().is_none_or(|key| key == label_key)) {
                tolerations.push(build_unconditional_toleration(taint_key));
            }
        }
    }
    let resource = block.build_kubernetes_object_info(schema.kind, object);
    builder.model.workloads.push(Workload { resource, cluster, node_selector, affinity_terms, tolerations });
}

/// Returns the cluster on whose node pools the pods of the resource `block` are scheduled.
///
/// The result is undecided if `has_node_name` is unknown, or if one of `requirements` selects virtual nodes.
fn resolve_scheduling_cluster<'r>(
    cluster_resolver: &mut ClusterResolver,
    block: &BlockReader,
    has_node_name: &Symbolic<bool>,
    requirements: impl Iterator<Item = &'r LabelRequirement>,
) -> DecisionResult<ClusterId> {
    // `require_constant` fails unless every branch of `has_node_name` is known and has the same value.
    has_node_name.require_constant()?;
    let cluster = cluster_resolver.resolve_cluster(block)?;
    let mut values = requirements.flat_map(|requirement| &requirement.values);
    if values.any(|value| value.eq_ignore_case("virtual-kubelet").as_known() == Some(&true)) {
        let description = "the workload selects `virtual-kubelet` nodes, which belong to no node pool";
        return Err(Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, description)));
    }
    Ok(cluster)
}

/// Returns the terms of the required node affinity of `pod_spec`.
fn read_affinity_terms(pod_spec: &BlockReader, schema: WorkloadSchema) -> Vec<NodeSelectorTerm> {
    let path = ["affinity", "node_affinity", "required_during_scheduling_ignored_during_execution"];
    let terms = schema.get_nested_block(pod_spec, &path).get_blocks(&schema.get_field_name("node_selector_term"));
    terms.iter().map(|term| read_affinity_term(term, schema)).collect()
}

fn read_affinity_term(term: &BlockReader, schema: WorkloadSchema) -> NodeSelectorTerm {
    let mut requirements = read_match_expressions(term, &schema.get_field_name("match_expressions"));
    // Node names are not modeled, so a field selector becomes a requirement on an unknown label key.
    for field in term.get_blocks(&schema.get_field_name("match_fields")) {
        requirements.push(LabelRequirement {
            is_present: field.is_present(),
            key: Symbolic::new_unmodeled("a node affinity term selects a node by name", field.get_value("key").origin),
            ..LabelRequirement::new_implicit("", SelectorOperator::Exists, Vec::new())
        });
    }
    NodeSelectorTerm { is_present: term.is_present(), requirements }
}

/// Returns the explicit tolerations of `pod_spec`, and those that Kubernetes controllers add.
fn read_tolerations(pod_spec: &BlockReader, schema: WorkloadSchema) -> Vec<Toleration> {
    let mut tolerations = Vec::new();
    for block in pod_spec.get_blocks(&schema.get_field_name("toleration")) {
        let [key, operator, value, effect] =
            ["key", "operator", "value", "effect"].map(|name| to_string_or_empty(&block.get_value(name)));
        tolerations.push(Toleration { is_present: block.is_present(), key, operator, value, effect });
    }
    if schema.kind == "DaemonSet" {
        for condition in NODE_CONDITIONS {
            tolerations.push(build_unconditional_toleration(format!("node.kubernetes.io/{condition}")));
        }
    }
    let has_runtime_class = pod_spec.get_non_empty_string(&schema.get_field_name("runtime_class_name")).is_set();
    if has_runtime_class.as_known() != Some(&false) {
        let origin = has_runtime_class.origin.clone();
        let key = Symbolic::new_unmodeled("the pod's RuntimeClass may add tolerations", origin);
        tolerations.push(Toleration::new_implicit(has_runtime_class, key));
    }
    for block_type in ["container", "init_container"] {
        for container in pod_spec.get_blocks(&schema.get_field_name(block_type)) {
            add_extended_resource_tolerations(&container, &mut tolerations);
        }
    }
    tolerations
}

/// Appends a toleration to `tolerations` for each extended resource, such as a GPU, that `container` requests.
///
/// If a pod requests the resource `nvidia.com/gpu`, the ExtendedResourceToleration admission controller makes the pod
/// tolerate the taints with the key `nvidia.com/gpu`.
fn add_extended_resource_tolerations(container: &BlockReader, tolerations: &mut Vec<Toleration>) {
    let resources = container.get_block("resources");
    for (name, quantity) in ["limits", "requests"].into_iter().flat_map(|field| resources.get_entries(field)) {
        let name = to_string_or_empty(&name);
        match name.as_known() {
            Some(text) if text.contains('/') => tolerations.push(Toleration::new_implicit(quantity.is_present, name)),
            Some(_) => {}
            None => {
                // A resource with an unknown name may be a GPU, so the presence of that toleration is unknown too.
                let is_present = name.map(|_| true);
                tolerations.push(Toleration::new_implicit(
                    is_present,
                    Symbolic::known_without_origin(GPU_RESOURCE_NAME.into()),
                ));
            }
        }
    }
}

fn build_unconditional_toleration(taint_key: impl Into<Str>) -> Toleration {
    Toleration::new_implicit(Symbolic::known_without_origin(true), Symbolic::known_without_origin(taint_key.into()))
}
