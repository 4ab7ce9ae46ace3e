//! The parts of a node group that are computed in the same way for managed and self-managed ones.

use super::arguments::is_any_true;
use super::cluster::EksClusters;
use super::ip_capacity::compute_pod_capacity;
use super::kubelet::KubeletSettings;
use super::launch_template::{LaunchTemplate, LaunchTemplates};
use super::network::AwsNetworks;
use crate::descriptors::Constraint;
use crate::model::{CountLimit, Model, NodeSize, Os, Pool, ScalingConfig, Symbolic};
use crate::providers::builder::ModelBuilder;

/// The resources that node groups reference.
pub(super) struct NodeGroupDependencies<'e, 'w> {
    pub networks: AwsNetworks,
    pub clusters: EksClusters,
    pub launch_templates: LaunchTemplates<'e, 'w>,
}

impl<'e, 'w> NodeGroupDependencies<'e, 'w> {
    /// Adds the networks and clusters to the model of `builder`, and indexes them and the launch templates.
    pub(crate) fn from_builder(builder: &mut ModelBuilder<'e, 'w>) -> Self {
        let networks = AwsNetworks::read_networks(builder);
        let clusters = EksClusters::read_clusters(builder, &networks);
        Self { networks, clusters, launch_templates: LaunchTemplates::from_builder(builder) }
    }

    /// Sets the fields of `pool` that depend on its instance types, its subnets, its `template` and its `kubelet`.
    ///
    /// `is_max_pods_capped` is true where EKS computes the pod limit, which it caps at 110 or 250.
    pub(crate) fn populate_derived_fields(
        &self,
        pool: &mut Pool,
        model: &Model,
        template: &LaunchTemplate,
        kubelet: &KubeletSettings,
        is_max_pods_capped: &Symbolic<bool>,
    ) {
        if kubelet.is_windows {
            pool.os = Symbolic::known_without_origin(Os::Windows);
        }
        kubelet.add_labels_and_taints(pool, &model[pool.cluster].version);
        pool.has_gpu = NodeSize::any_has_gpu(&pool.vm_sizes);
        pool.max_pods = self.compute_max_pods(pool, kubelet, is_max_pods_capped);
        // `false` is the default that `get_subnet_setting` returns for an unset `element`.
        let subnet_assigns_public_ip = is_any_true(pool.subnets.iter().map(|element| {
            model.eks.get_subnet_setting(element, false, |subnet| subnet.map_public_ip_on_launch.clone())
        }));
        pool.has_public_ip = template.read_associate_public_ip_address().unwrap_or_symbolic(&subnet_assigns_public_ip);
        pool.has_host_encryption = template.is_encrypted();
        pool.zones = model.eks.collect_subnet_zones(&pool.subnets);
        pool.allocates_ips_lazily = true;
    }

    /// Returns the pod limit that `kubelet` sets, or else the default for the instance types of `pool`.
    fn compute_max_pods(
        &self,
        pool: &Pool,
        kubelet: &KubeletSettings,
        is_capped: &Symbolic<bool>,
    ) -> Symbolic<Option<i64>> {
        if let Some(max_pods) = &kubelet.max_pods {
            return max_pods.clone();
        }
        if kubelet.unknown_reason.is_some() {
            return Symbolic::new_unmodeled("the user data may set the kubelet's `maxPods`", pool.name.origin.clone());
        }
        self.clusters.make_unknown_unless_default_cni(pool.cluster, compute_default_max_pods(pool, is_capped))
    }
}

/// Returns the lowest pod limit among the instance types of `pool`, which applies to all of its nodes.
fn compute_default_max_pods(pool: &Pool, is_capped: &Symbolic<bool>) -> Symbolic<Option<i64>> {
    let limits = pool.vm_sizes.iter().map(|size| {
        size.spec.zip_with(is_capped, |spec, is_capped| {
            let pod_capacity = compute_pod_capacity(spec, &pool.os)?;
            let cap = if spec.vcpu_count > 30 { 250 } else { 110 };
            Some(if *is_capped { pod_capacity.min(cap) } else { pod_capacity })
        })
    });
    limits
        .reduce(|min_limit, limit| min_limit.zip_with(&limit, |left, right| *left.min(right)))
        .unwrap_or_else(Symbolic::new_unset)
}

/// Returns the scaling configuration of a node group from its minimum, maximum and desired node count.
///
/// Each count is paired with the name of its argument. A negative count, or a maximum below `lowest_max_count`,
/// violates `range_constraint`. A desired count outside `min_count..=max_count` violates `desired_count_constraint`.
pub(super) fn build_scaling_config(
    counts: [(&'static str, Symbolic<Option<i64>>); 3],
    lowest_max_count: i64,
    range_constraint: &'static Constraint,
    desired_count_constraint: &'static Constraint,
) -> ScalingConfig {
    let [(min_argument, min_count), (max_argument, max_count), (desired_argument, desired_count)] = counts;
    let build_limit = |fingerprint_prefix, argument, count: &Symbolic<Option<i64>>, lower_bound: i64| CountLimit {
        constraint: range_constraint,
        fingerprint_prefix,
        argument: Some(argument),
        value: count.clone(),
        allowed_range: lower_bound..=i64::MAX,
    };
    ScalingConfig {
        limits: vec![
            build_limit("minimum", min_argument, &min_count, 0),
            build_limit("maximum", max_argument, &max_count, lowest_max_count),
            build_limit("node count", desired_argument, &desired_count, 0),
        ],
        is_autoscaling: Symbolic::known_without_origin(true),
        desired_count_constraint: Some(desired_count_constraint),
        initial_node_count: desired_count.unwrap_or_symbolic(&min_count.unwrap_or(0)),
        max_node_count: max_count.unwrap_or(0),
        surge_node_count: Symbolic::known_without_origin(0),
        zone_count_origins: Vec::new(),
        min_count,
        max_count,
        desired_count,
        min_count_argument: Some(min_argument),
        max_count_argument: Some(max_argument),
        desired_count_argument: Some(desired_argument),
    }
}
