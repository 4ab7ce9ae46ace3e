//! Reads the clusters and node pools of a managed Kubernetes service, given the schema of its provider.

use crate::descriptors::constraints::common;
use crate::model::{Cloud, Cluster, ClusterId, EffectFormat, NodeSize, Pool, ScalingConfig, Symbolic, VersionSetting};
use crate::providers::builder::ModelBuilder;
use crate::providers::node_settings;
use crate::providers::reader::{BlockReader, to_string_or_empty};
use crate::providers::resource_index::{ResourceIndex, to_lookup_key};
use crate::value::{Origin, UnknownKind, UnknownReason};

/// The resource types, argument names and provider-specific logic of one managed Kubernetes service.
pub(super) struct ServiceSchema {
    pub cloud: Cloud,
    pub cluster_type: &'static str,
    pub cluster_name_argument: &'static str,
    /// The type of the nested block with which a cluster resource declares node pools, if there is one.
    pub inline_pool_block_type: Option<&'static str>,
    pub pool_type: &'static str,
    pub pool_name_argument: &'static str,
    /// The node pool argument that holds the VM size.
    pub vm_size_argument: &'static str,
    /// Returns `true` if the lowercase name of a VM size shows that it has no GPU.
    pub is_non_gpu_vm_size: fn(&str) -> bool,
    /// Returns a node pool with the provider-specific settings of its block applied.
    pub apply_settings: fn(&BlockReader, Pool) -> Pool,
    /// Returns `true` if the cluster of a block may have node pools that are not modeled.
    pub has_unmodeled_pools: fn(&ModelBuilder, &BlockReader) -> bool,
}

impl ServiceSchema {
    /// Adds the clusters and node pools of this service to the model of `builder`.
    pub(crate) fn read_resources(&'static self, builder: &mut ModelBuilder) {
        let mut clusters = ResourceIndex::default();
        for block in builder.iter_resources(self.cluster_type) {
            let cluster = self.add_cluster(builder, &block);
            clusters.insert_resource(&block, cluster);
            if let Some(block_type) = self.inline_pool_block_type {
                for pool_block in block.get_blocks(block_type) {
                    self.add_pool(builder, &pool_block, cluster);
                }
            }
        }
        for block in builder.iter_resources(self.pool_type) {
            let cluster = self.resolve_or_add_cluster(builder, &mut clusters, &block);
            self.add_pool(builder, &block, cluster);
        }
    }

    fn add_cluster(&'static self, builder: &mut ModelBuilder, block: &BlockReader) -> ClusterId {
        let unmodeled_pools_reason = (self.has_unmodeled_pools)(builder, block).then(|| {
            UnknownReason::new(UnknownKind::NotModeled, "the cluster has virtual or externally managed node pools")
        });
        builder.model.add_cluster(Cluster {
            resource: block.build_resource_info("cluster", &block.get_string(self.cluster_name_argument)),
            cloud: &self.cloud,
            is_declared: true,
            version: VersionSetting::new_unset(),
            unmodeled_pools_reason,
        })
    }

    /// Returns the cluster that `cluster_id` of `pool_block` refers to. Adds an external one if `clusters` lacks it.
    fn resolve_or_add_cluster(
        &'static self,
        builder: &mut ModelBuilder,
        clusters: &mut ResourceIndex<ClusterId>,
        pool_block: &BlockReader,
    ) -> ClusterId {
        let reference = pool_block.get_value("cluster_id");
        if let Some(cluster) = clusters.find_by_reference(&reference, pool_block) {
            return cluster;
        }
        let name = [to_lookup_key(&reference)];
        if let Some(cluster) = clusters.find_by_name(&name) {
            return cluster;
        }
        let cluster = builder.add_external_cluster(pool_block, &reference, &self.cloud);
        clusters.insert_name(name.into(), cluster);
        cluster
    }

    fn add_pool(&'static self, builder: &mut ModelBuilder, block: &BlockReader, cluster: ClusterId) {
        let cloud = &self.cloud;
        let name = block.get_non_empty_string(self.pool_name_argument);
        let resource = block.build_resource_info("node pool", &name);
        let size_name = to_string_or_empty(&block.get_value(self.vm_size_argument));
        let may_have_gpu = size_name.map(|size_name| !(self.is_non_gpu_vm_size)(&size_name.to_lowercase()));
        let sizes = vec![NodeSize::new(size_name, cloud)];
        let pool = Pool {
            has_gpu: may_have_gpu.logical_and(&NodeSize::any_has_gpu(&sizes)),
            labels: node_settings::read_labels(block, "labels", cloud),
            taints: node_settings::read_taint_set(block, "taint", EffectFormat::Kubernetes),
            max_pods: build_unmodeled_setting(cloud, "maximum pod count"),
            has_public_ip: build_unmodeled_setting(cloud, "public IP addresses"),
            has_host_encryption: build_unmodeled_setting(cloud, "encryption settings"),
            zones: build_unmodeled_setting(cloud, "zones"),
            vm_sizes: sizes,
            name,
            ..Pool::new(resource, cloud, cluster)
        };
        builder.add_pool((self.apply_settings)(block, pool), block);
    }
}

/// Returns the `Cloud` with `id` and `service_name`, and the defaults that these services share.
pub(super) const fn build_cloud(id: &'static str, service_name: &'static str) -> Cloud {
    Cloud {
        // These services may label nodes through the API server, where the kubelet's restrictions do not apply.
        check_reserved_label: |_| None,
        min_count_above_max_constraint: &common::AUTOSCALING_RANGE_EMPTY,
        ..Cloud::new(id, service_name)
    }
}

/// Returns `true` if the lowercase `size_name` has no GPU, on a cloud where the name of every GPU size contains `gpu`.
pub(super) fn is_non_gpu_size_name(size_name: &str) -> bool {
    !size_name.contains("gpu")
}

/// Returns the unknown value of a node pool setting that is not read for `cloud`. `setting_name` is for messages.
pub(super) fn build_unmodeled_setting<T>(cloud: &Cloud, setting_name: &str) -> Symbolic<T> {
    let reason = format!("poolint does not read the {setting_name} of {} node pools", cloud.service_name);
    Symbolic::new_unmodeled(reason, Origin::new_implicit_default())
}

/// Returns the scaling of a node pool with `min_count` to `max_count` nodes if `is_autoscaling`, and else `node_count`.
///
/// With autoscaling, `node_count` is not validated against the bounds, since it drifts as the node pool scales.
pub(super) fn build_scaling_config(
    node_count: Symbolic<Option<i64>>,
    is_autoscaling: Symbolic<bool>,
    min_count: Symbolic<Option<i64>>,
    max_count: Symbolic<Option<i64>>,
) -> ScalingConfig {
    let fixed_scaling = ScalingConfig::from_fixed_count(node_count);
    ScalingConfig {
        initial_node_count: is_autoscaling.if_else(&min_count.unwrap_or(0), &fixed_scaling.initial_node_count),
        max_node_count: is_autoscaling.if_else(&max_count.unwrap_or(0), &fixed_scaling.max_node_count),
        is_autoscaling,
        min_count,
        max_count,
        ..fixed_scaling
    }
}
