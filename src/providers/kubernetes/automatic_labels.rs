//! Models the labels that the kubelet, the cloud and Karpenter add to nodes, as requirements that those nodes satisfy.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::label_keys::{ARCH_KEY, INSTANCE_TYPE_KEY, NODE_POOL_NAME_KEY, OS_KEY, get_arch_label};
use crate::model::{Arch, LabelRequirement, Os, Pool, SelectorOperator, Symbolic, Workload, is_in_domain};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::providers::{aws, google};
use crate::source::Str;
use crate::value::{Unknown, UnknownKind, UnknownReason, Value};

const EKS_NODE_GROUP_KEY: &str = "eks.amazonaws.com/nodegroup";
/// The domains of the labels that only the nodes of Karpenter have.
const KARPENTER_LABEL_DOMAINS: [&str; 2] = ["karpenter.sh", "karpenter.k8s.aws"];

/// Adds the automatic labels whose values can be determined to each node pool in the model of `builder`.
pub(super) fn add_automatic_labels(builder: &mut ModelBuilder) {
    // On AWS and Google Cloud, the model also has self-managed node pools, which lack the managed service's labels.
    let eks_node_groups: FxHashMap<_, _> =
        builder.iter_resources(aws::NODE_GROUP).map(|block| (&block.resource.instance.address, block)).collect();
    let gke_addresses: FxHashSet<_> = builder
        .iter_all_resources()
        .filter(|block| google::ADAPTER.pool_types.contains(&block.resource.ty.as_str()))
        .map(|block| &block.resource.instance.address)
        .collect();
    let karpenter_keys = collect_karpenter_keys(&builder.model.workloads);
    let karpenter_clusters: FxHashSet<_> =
        builder.model.pools.iter().filter(|pool| pool.karpenter.is_some()).map(|pool| pool.cluster).collect();

    for pool in &mut builder.model.pools {
        let mut requirements = build_vm_size_requirements(pool);
        if pool.karpenter.is_some() {
            requirements.push(require_label(NODE_POOL_NAME_KEY, get_pool_name_label(pool)));
            requirements.push(require_label_absent(EKS_NODE_GROUP_KEY));
        } else {
            let os_label = pool.os.map(|os| to_label_value(if *os == Os::Windows { "windows" } else { "linux" }));
            requirements.push(require_label(OS_KEY, os_label));
            let address = &pool.resource.address;
            match pool.cloud.id {
                "azure" => add_aks_requirements(pool, &mut requirements),
                "gcp" if gke_addresses.contains(address) => add_gke_requirements(pool, &mut requirements),
                "aws" if let Some(node_group) = eks_node_groups.get(address) => {
                    add_eks_requirements(pool, node_group, &mut requirements);
                }
                "digitalocean" => {
                    requirements.push(require_label("doks.digitalocean.com/node-pool", get_pool_name_label(pool)));
                }
                _ => {}
            }
            if karpenter_clusters.contains(&pool.cluster) {
                requirements.extend(karpenter_keys.iter().map(|key| require_label_absent(key)));
            }
        }
        requirements.retain(|requirement| !is_overridden(requirement, pool));
        pool.requirements.extend(requirements);
    }
}

/// Returns `true` if an explicit label of `pool` takes precedence over the automatic `requirement`.
///
/// If it is unknown whether `pool` sets the key, a `requirement` with the operator `In` is kept, and one with `NotIn`
/// or `DoesNotExist` counts as overridden.
fn is_overridden(requirement: &LabelRequirement, pool: &Pool) -> bool {
    match requirement.key.as_known().map(|key| pool.find_label(key)) {
        Some(Ok(explicit_label)) => explicit_label.is_some(),
        _ => requirement.operator.as_known() != Some(&SelectorOperator::In),
    }
}

/// Returns the label keys that `workloads` select by, and that only the nodes of Karpenter have.
fn collect_karpenter_keys(workloads: &[Workload]) -> BTreeSet<Str> {
    workloads
        .iter()
        .flat_map(Workload::iter_requirements)
        .filter_map(|requirement| requirement.key.as_known())
        .filter(|key| KARPENTER_LABEL_DOMAINS.iter().any(|domain| is_in_domain(key, domain)))
        .cloned()
        .collect()
}

/// Returns the requirements for the instance type and architecture labels of `pool`, if its cloud has a VM catalog.
fn build_vm_size_requirements(pool: &Pool) -> Vec<LabelRequirement> {
    if pool.cloud.catalog.is_none() || pool.vm_sizes.is_empty() {
        return Vec::new();
    }
    // AKS has labeled nodes both with the lowercase VM size and with the catalog's spelling, so all spellings match.
    let mut size_labels = Vec::new();
    for size in &pool.vm_sizes {
        size_labels.push(size.name.map(|name| to_label_value(name)));
        size_labels.push(size.name.map(|name| Some(name.to_lowercase())));
        if let Some(spec) = size.spec.as_known() {
            size_labels.push(Symbolic::known_without_origin(to_label_value(spec.name)));
        }
    }
    let arch_labels = match pool.karpenter.as_ref().and_then(|karpenter| karpenter.vm_size_candidates.as_ref()) {
        Some(candidates) if candidates.are_all_families_in_catalog => [Arch::X86, Arch::Arm]
            .into_iter()
            .filter(|arch| candidates.vm_sizes.iter().any(|size| size.arch == *arch))
            .map(|arch| Symbolic::known_without_origin(to_label_value(get_arch_label(arch))))
            .collect(),
        _ => pool.vm_sizes.iter().map(|size| size.spec.map(|spec| to_label_value(get_arch_label(spec.arch)))).collect(),
    };
    vec![
        LabelRequirement::new_implicit(INSTANCE_TYPE_KEY, SelectorOperator::In, size_labels),
        LabelRequirement::new_implicit(ARCH_KEY, SelectorOperator::In, arch_labels),
    ]
}

fn add_aks_requirements(pool: &Pool, requirements: &mut Vec<LabelRequirement>) {
    let name = get_pool_name_label(pool);
    let mode = pool.is_system.map(|is_system| to_label_value(if *is_system { "system" } else { "user" }));
    requirements.extend([
        require_label("kubernetes.azure.com/agentpool", name.clone()),
        require_label("agentpool", name),
        require_label("kubernetes.azure.com/mode", mode),
    ]);
    requirements.extend(require_label_iff(&pool.is_spot, "kubernetes.azure.com/scalesetpriority", "spot"));
}

fn add_gke_requirements(pool: &Pool, requirements: &mut Vec<LabelRequirement>) {
    requirements.extend([
        require_label("cloud.google.com/gke-nodepool", get_pool_name_label(pool)),
        allow_label_only_if(&pool.is_spot, "cloud.google.com/gke-spot", "true"),
        allow_label_only_if(&pool.is_spot, "cloud.google.com/gke-preemptible", "true"),
        LabelRequirement {
            is_present: pool.has_gpu.logical_not(),
            ..require_label_absent("cloud.google.com/gke-accelerator")
        },
    ]);
}

fn add_eks_requirements(pool: &Pool, node_group: &BlockReader, requirements: &mut Vec<LabelRequirement>) {
    let name = node_group.get_non_empty_string("node_group_name").or_if_unset(&get_generated_group_name(node_group));
    requirements.push(require_label(EKS_NODE_GROUP_KEY, name));
    requirements.extend(require_label_iff(&pool.is_spot, "eks.amazonaws.com/capacityType", "SPOT"));
}

/// Returns the name that the provider generates for `node_group`: `node_group_name_prefix` and a non-empty suffix.
fn get_generated_group_name(node_group: &BlockReader) -> Symbolic<Option<Str>> {
    let prefix = node_group.get_value("node_group_name_prefix");
    let attribute_address = format!("{}.node_group_name", node_group.resource.instance.address);
    let suffix =
        Unknown { min_length: 1, ..Unknown::new_unique(UnknownReason::new(UnknownKind::Computed, attribute_address)) };
    let mut segments = Vec::new();
    if prefix.as_str().is_some() {
        segments.push(prefix.clone());
    }
    segments.push(Value::new(suffix, prefix.origin.clone()));
    to_optional_string(&Value::new(Unknown::from_concatenation(&segments), prefix.origin))
}

/// Returns the name of `pool` as a label value, which is unknown if the name is unset.
fn get_pool_name_label(pool: &Pool) -> Symbolic<Option<Str>> {
    let generated_name = Symbolic::new_unmodeled("the cloud generates the node pool's name", pool.name.origin.clone());
    pool.name.unwrap_or_symbolic(&generated_name).map(|name| to_label_value(name))
}

fn to_label_value(text: &str) -> Option<Str> {
    Some(text.into())
}

/// Returns the requirement that a node has the label `key=value`.
fn require_label(key: &str, value: Symbolic<Option<Str>>) -> LabelRequirement {
    LabelRequirement::new_implicit(key, SelectorOperator::In, vec![value])
}

fn require_label_absent(key: &str) -> LabelRequirement {
    LabelRequirement::new_implicit(key, SelectorOperator::DoesNotExist, Vec::new())
}

/// Returns the requirement that a node does not have the label `key=value` if `condition` is false.
///
/// `is_present` says whether a requirement applies, not whether the label exists, so it is set to `!condition`.
fn allow_label_only_if(condition: &Symbolic<bool>, key: &str, value: &str) -> LabelRequirement {
    let values = vec![Symbolic::known_without_origin(to_label_value(value))];
    LabelRequirement {
        is_present: condition.logical_not(),
        ..LabelRequirement::new_implicit(key, SelectorOperator::NotIn, values)
    }
}

/// Returns the requirements that a node has the label `key=value` if and only if `condition` is true.
fn require_label_iff(condition: &Symbolic<bool>, key: &str, value: &str) -> [LabelRequirement; 2] {
    let required_label = require_label(key, Symbolic::known_without_origin(to_label_value(value)));
    [allow_label_only_if(condition, key, value), LabelRequirement { is_present: condition.clone(), ..required_label }]
}
