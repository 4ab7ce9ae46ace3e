//! Clusters and their node pools.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ecow::eco_format;

use super::key_lookup::find_definite_match;
use super::{
    Cloud, ConstrainedName, DecisionResult, KarpenterSettings, Label, LabelRequirement, ResourceInfo, SubnetRef,
    Symbolic, Taint, ValidationError, VersionSetting, VmSize,
};
use crate::descriptors::Constraint;
use crate::source::Str;
use crate::value::{Origin, UnknownReason, Value};

/// An index into `Model::clusters`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClusterId(pub usize);

/// An index into `Model::pools`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolId(pub usize);

/// A Kubernetes cluster.
pub struct Cluster {
    pub resource: Arc<ResourceInfo>,
    pub cloud: &'static Cloud,
    /// `false` if node pools refer to the cluster but this root module does not manage it, as with a data source.
    pub is_declared: bool,
    pub version: VersionSetting,
    /// Set if the cluster may have node pools that are not in the model.
    pub unmodeled_pools_reason: Option<UnknownReason>,
}

/// The operating system of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
}

/// A node pool, an EKS node group or a Karpenter NodePool.
///
/// Each `*_argument` field, here and in [`ScalingConfig`], is the provider's name for a setting, which messages quote.
/// If it is `None`, messages describe the setting instead.
pub struct Pool {
    pub resource: Arc<ResourceInfo>,
    pub cloud: &'static Cloud,
    pub cluster: ClusterId,
    /// Whether the pool is deleted right after the cluster is created, as with GKE's `remove_default_node_pool`.
    ///
    /// Only validation and IP capacity checks apply to such a pool.
    pub is_temporary: bool,
    pub name: Symbolic<Option<Str>>,
    /// Whether another pool of the cluster may have the same name, as when it is a prefix that the cloud makes unique.
    pub allows_duplicate_name: bool,
    /// The pool's name and the names derived from it, each with its required format.
    pub constrained_names: Vec<ConstrainedName>,
    pub vm_sizes: Vec<NodeSize>,
    pub vm_size_argument: Option<&'static str>,
    /// Whether `vm_size_argument` takes a list of VM sizes.
    pub is_vm_size_argument_list: bool,
    pub has_gpu: Symbolic<bool>,
    /// The number of GPUs that are attached in addition to the VM size, as with `guest_accelerator`.
    pub attached_gpu_count: Symbolic<i64>,
    pub labels: Vec<Label>,
    pub taints: Vec<Taint>,
    /// What is known about the node labels in addition to `labels`, such as the `requirements` of a Karpenter NodePool.
    /// If the model has workloads, this also includes the labels that the cloud adds.
    pub requirements: Vec<LabelRequirement>,
    /// Set for a Karpenter NodePool.
    pub karpenter: Option<Box<KarpenterSettings>>,
    pub scaling: ScalingConfig,
    /// The maximum number of pods per node, including the cloud's default.
    pub max_pods: Symbolic<Option<i64>>,
    pub max_pods_argument: Option<&'static str>,
    /// The allowed range of `max_pods`, and the constraint that requires it.
    pub max_pods_limits: Option<(&'static Constraint, RangeInclusive<i64>)>,
    /// Whether it is an AKS pool with `mode = "System"`, which accepts no custom `NoSchedule` or `NoExecute` taint.
    pub is_system: Symbolic<bool>,
    pub is_spot: Symbolic<bool>,
    pub has_public_ip: Symbolic<bool>,
    pub has_host_encryption: Symbolic<bool>,
    pub os: Symbolic<Os>,
    pub zones: Symbolic<Option<Vec<Str>>>,
    pub version: VersionSetting,
    pub version_argument: Option<&'static str>,
    pub subnets: Vec<Symbolic<Option<SubnetRef>>>,
    /// Whether a node starts with one IP address, and allocates more only as pods are scheduled.
    pub allocates_ips_lazily: bool,
    /// Every argument that the pool's resource block sets.
    pub arguments: Vec<PoolArgument>,
}

/// A VM size that a pool may use.
#[derive(Clone)]
pub struct NodeSize {
    pub name: Symbolic<Str>,
    /// Unknown if the catalog does not list the VM size.
    pub spec: Symbolic<VmSize>,
}

/// The node counts of a pool.
pub struct ScalingConfig {
    pub is_autoscaling: Symbolic<bool>,
    /// The explicit minimum. It and `max_count` apply only if `is_autoscaling` is true.
    pub min_count: Symbolic<Option<i64>>,
    pub max_count: Symbolic<Option<i64>>,
    pub desired_count: Symbolic<Option<i64>>,
    pub min_count_argument: Option<&'static str>,
    pub max_count_argument: Option<&'static str>,
    pub desired_count_argument: Option<&'static str>,
    /// The constraint that a `desired_count` outside `min_count` and `max_count` violates, if the cloud has one.
    pub desired_count_constraint: Option<&'static Constraint>,
    pub limits: Vec<CountLimit>,
    /// The number of nodes at creation, summed over all zones.
    pub initial_node_count: Symbolic<i64>,
    /// The maximum number of nodes, summed over all zones.
    pub max_node_count: Symbolic<i64>,
    /// The number of nodes that an upgrade adds at `max_node_count`.
    pub surge_node_count: Symbolic<i64>,
    /// The values that multiply the configured counts, such as a list of zones.
    pub zone_count_origins: Vec<Origin>,
}

/// A node count and the range that the cloud allows for it.
pub struct CountLimit {
    pub constraint: &'static Constraint,
    /// Identifies the count in the fingerprint of a finding, such as "minimum". A baseline file stores fingerprints, so
    /// changing this string invalidates existing baseline files.
    pub fingerprint_prefix: &'static str,
    /// The name of the argument that sets `value`. `None` if that depends on an unknown value.
    pub argument: Option<&'static str>,
    pub value: Symbolic<Option<i64>>,
    pub allowed_range: RangeInclusive<i64>,
}

/// One argument of a pool's resource, such as `upgrade_settings.max_surge`.
pub struct PoolArgument {
    pub path: Str,
    pub value: Value,
}

impl NodeSize {
    /// Returns the VM size called `name`, with its specification from the catalog of `cloud`.
    pub fn new(name: Symbolic<Str>, cloud: &Cloud) -> Self {
        let spec = name.and_then(|text, origin| match (cloud.find_vm_size)(text) {
            Some(spec) => Symbolic::new(spec, origin.clone()),
            None => Symbolic::new_unmodeled(
                eco_format!(
                    "the VM size `{}` is not in the catalog; describe it in a `vm_size` block of .poolint.hcl",
                    Symbolic::new(text, origin.clone()).to_display_text()
                ),
                origin.clone(),
            ),
        });
        Self { name, spec }
    }

    /// Returns the unknown VM size of a pool that sets none.
    pub fn new_unspecified(cloud: &Cloud) -> Self {
        Self::new(
            Symbolic::new_unmodeled("the node pool does not set a VM size", Origin::new_implicit_default()),
            cloud,
        )
    }

    /// Returns whether any of `sizes` has a GPU.
    pub fn any_has_gpu(sizes: &[Self]) -> Symbolic<bool> {
        let gpu_flags = sizes.iter().map(|size| size.spec.map(|spec| spec.has_gpu()));
        gpu_flags
            .reduce(|result, next| result.logical_or(&next))
            .unwrap_or_else(|| Symbolic::known_without_origin(false))
    }
}

impl ScalingConfig {
    /// Returns the config of a pool with `count` nodes and no autoscaling.
    pub fn from_fixed_count(count: Symbolic<Option<i64>>) -> Self {
        Self {
            is_autoscaling: Symbolic::known_without_origin(false),
            min_count: Symbolic::new_unset(),
            max_count: Symbolic::new_unset(),
            min_count_argument: None,
            max_count_argument: None,
            desired_count_argument: None,
            desired_count_constraint: None,
            limits: Vec::new(),
            initial_node_count: count.unwrap_or(0),
            max_node_count: count.unwrap_or(0),
            surge_node_count: Symbolic::known_without_origin(0),
            zone_count_origins: Vec::new(),
            desired_count: count,
        }
    }

    /// Returns `true` if any of the counts comes from a sensitive value.
    pub fn is_sensitive(&self) -> bool {
        self.is_autoscaling.is_sensitive()
            || [&self.min_count, &self.max_count, &self.desired_count].into_iter().any(Symbolic::is_sensitive)
            || [&self.initial_node_count, &self.max_node_count, &self.surge_node_count]
                .into_iter()
                .any(Symbolic::is_sensitive)
    }

    /// Returns the configured minimum and maximum node count. Without autoscaling, both are `desired_count`.
    pub fn get_count_bounds(&self) -> [Symbolic<Option<i64>>; 2] {
        [&self.min_count, &self.max_count].map(|bound| self.is_autoscaling.if_else(bound, &self.desired_count))
    }
}

impl Pool {
    /// Returns a pool of `cluster` with default settings, which an adapter then overrides.
    pub fn new(resource: Arc<ResourceInfo>, cloud: &'static Cloud, cluster: ClusterId) -> Self {
        Self {
            resource,
            cloud,
            cluster,
            is_temporary: false,
            name: Symbolic::new_unset(),
            allows_duplicate_name: false,
            constrained_names: Vec::new(),
            vm_sizes: Vec::new(),
            vm_size_argument: None,
            is_vm_size_argument_list: false,
            has_gpu: Symbolic::known_without_origin(false),
            attached_gpu_count: Symbolic::known_without_origin(0),
            labels: Vec::new(),
            taints: Vec::new(),
            requirements: Vec::new(),
            karpenter: None,
            scaling: ScalingConfig::from_fixed_count(Symbolic::new_unset()),
            max_pods: Symbolic::new_unset(),
            max_pods_argument: None,
            max_pods_limits: None,
            is_system: Symbolic::known_without_origin(false),
            is_spot: Symbolic::known_without_origin(false),
            has_public_ip: Symbolic::known_without_origin(false),
            has_host_encryption: Symbolic::known_without_origin(false),
            os: Symbolic::known_without_origin(Os::Linux),
            zones: Symbolic::new_unset(),
            version: VersionSetting::new_unset(),
            version_argument: None,
            subnets: Vec::new(),
            allocates_ips_lazily: false,
            arguments: Vec::new(),
        }
    }

    /// Returns the label with `key`. The result is `Ok(None)` only if the pool definitely has none.
    pub fn find_label(&self, key: &str) -> DecisionResult<Option<&Label>> {
        find_definite_match(&self.labels, |label| Ok(label.has_key(key)? && *label.is_present.require_constant()?))
    }

    /// Returns a taint that passes `predicate`. The result is `Ok(None)` only if the pool definitely has none.
    pub fn find_taint(&self, predicate: impl Fn(&Taint) -> DecisionResult<bool>) -> DecisionResult<Option<&Taint>> {
        find_definite_match(&self.taints, |taint| Ok(predicate(taint)? && *taint.is_present.require_constant()?))
    }

    /// Returns the pool's VM sizes, or one unknown VM size if it sets none, so that a VM size policy is undecided
    /// instead of passing.
    pub fn get_vm_sizes_or_unknown(&self) -> Cow<'_, [NodeSize]> {
        if self.vm_sizes.is_empty() {
            vec![NodeSize::new_unspecified(self.cloud)].into()
        } else {
            self.vm_sizes.as_slice().into()
        }
    }

    /// Returns the number of GPUs on a node with `size`, which is one of the pool's VM sizes.
    pub fn count_gpus(&self, size: &NodeSize) -> Symbolic<u32> {
        let size_gpu_count = size.spec.and_then(|spec, origin| match spec.gpu_count {
            None if spec.has_gpu() => {
                Symbolic::new_unmodeled("the catalog has no GPU count for the VM size", origin.clone())
            }
            count => Symbolic::new(count.unwrap_or(0), origin.clone()),
        });
        // The attached GPUs may repeat those that the VM size includes, so the two counts are not added.
        size_gpu_count.zip_with(&self.attached_gpu_count, |built_in_count, attached_count| {
            u32::try_from(*attached_count).unwrap_or(0).max(*built_in_count)
        })
    }

    /// Replaces the catalog's specification of each VM size for which `find_spec` returns one.
    pub fn override_vm_size_specs(&mut self, find_spec: impl Fn(&Str, &Origin) -> Option<Symbolic<VmSize>>) {
        let mut is_changed = false;
        for size in &mut self.vm_sizes {
            let mut names = size.name.collect_branches().into_iter();
            if names.any(|name| name.as_known().is_some_and(|text| find_spec(text, &name.origin).is_some())) {
                let get_catalog_spec = |name: &Str, origin: &Origin| {
                    NodeSize::new(Symbolic::new(name.clone(), origin.clone()), self.cloud).spec
                };
                size.spec = size
                    .name
                    .and_then(|name, origin| find_spec(name, origin).unwrap_or_else(|| get_catalog_spec(name, origin)));
                is_changed = true;
            }
        }
        if is_changed && self.has_gpu.as_known() != Some(&true) {
            self.has_gpu = NodeSize::any_has_gpu(&self.vm_sizes);
        }
    }

    /// Sets `is_treated_as_valid` on each label and taint whose syntax errors all pass `is_accepted`, so that the other
    /// rules do not skip it. `is_accepted` returns `true` for an error that does not fail the run, such as a suppressed
    /// error.
    pub fn treat_as_valid_where(&mut self, is_accepted: impl Fn(&Constraint) -> bool) {
        let are_all_accepted = |errors: &[&Symbolic<Option<ValidationError>>]| {
            let branches = errors.iter().flat_map(|error| error.collect_branches());
            branches.filter_map(|error| error.as_known()?.as_ref()).all(|error| is_accepted(error.constraint))
        };
        for label in &mut self.labels {
            label.is_treated_as_valid = are_all_accepted(&[&label.key_error, &label.value_error]);
        }
        for taint in &mut self.taints {
            taint.is_treated_as_valid = are_all_accepted(&[&taint.key_error, &taint.value_error, &taint.effect_error]);
        }
    }

    /// Returns the explicit taints and the Karpenter startup taints.
    pub fn iter_declared_taints(&self) -> impl Iterator<Item = &Taint> {
        self.iter_explicit_taints().chain(self.karpenter.iter().flat_map(|karpenter| &karpenter.startup_taints))
    }

    /// Returns the taints that the configuration sets, without those that the cloud adds.
    pub fn iter_explicit_taints(&self) -> impl Iterator<Item = &Taint> {
        self.taints.iter().filter(|taint| !taint.is_automatic)
    }
}
