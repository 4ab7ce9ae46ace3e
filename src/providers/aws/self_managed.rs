//! Reads a self-managed node group: an Auto Scaling group whose instances join an EKS cluster.

use super::arguments::{find_referenced_resource, is_any_true};
use super::cloud::EKS;
use super::cluster::EksClusters;
use super::kubelet::KubeletSettings;
use super::launch_template::LaunchTemplate;
use super::names;
use super::node_group::{NodeGroupDependencies, build_scaling_config};
use crate::descriptors::constraints::eks;
use crate::model::eks::SelfManagedNodeGroup;
use crate::model::{ClusterId, ConstrainedName, NodeSize, Pool, PoolId, ScalingConfig, Symbolic};
use crate::providers::builder::ModelBuilder;
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::BlockReader;
use crate::value::{Origin, Value};

/// The key of the tag that assigns an Auto Scaling group to a cluster is this prefix and the cluster's name.
const CLUSTER_TAG_PREFIX: &str = "kubernetes.io/cluster/";

/// Adds the `aws_autoscaling_group` `block` to the model of `builder`, resolving its references in `dependencies`.
///
/// Returns `None` if neither a tag nor the user data shows that its instances are Kubernetes nodes.
pub(super) fn read_autoscaling_group<'e, 'w>(
    builder: &mut ModelBuilder,
    block: &BlockReader<'e, 'w>,
    dependencies: &mut NodeGroupDependencies<'e, 'w>,
) -> Option<PoolId> {
    // Earlier errors are attributed to their modules now, so that `take_diagnostics` below does not discard them.
    builder.record_pending_evaluation_errors(None);
    let mixed_policy = block.get_block("mixed_instances_policy");
    let template = dependencies.launch_templates.find_template(&read_template_references(block, &mixed_policy), block);
    let kubelet = template.read_kubelet_settings();
    let cluster_name = read_cluster_tag(block);
    if cluster_name.is_none() && !kubelet.has_cluster_bootstrap {
        // The evaluation errors of an unrelated Auto Scaling group are not reported.
        builder.evaluator.take_diagnostics();
        return None;
    }
    let cluster_id = match cluster_name {
        Some(cluster_name) => dependencies.clusters.find_or_add_cluster(builder, &cluster_name, block),
        None => infer_cluster(builder, block, &mut dependencies.clusters, &kubelet),
    };
    let (name, _) = names::read_node_group_name(block, "name", "name_prefix");
    let resource = block.build_resource_info("self-managed node group", &name);
    let overrides = mixed_policy.get_block("launch_template").get_blocks("override");
    let mut pool = Pool {
        constrained_names: read_role_names(&template),
        vm_sizes: read_instance_types(&mixed_policy, &overrides, &template),
        vm_size_argument: Some("instance_type"),
        scaling: read_scaling_config(block, &overrides),
        is_spot: has_spot_capacity(&mixed_policy).logical_or(&template.is_spot()),
        subnets: dependencies.networks.read_subnet_ids(block, "vpc_zone_identifier"),
        name,
        // A self-managed node group may have the same name as a managed node group.
        allows_duplicate_name: true,
        ..Pool::new(resource, &EKS, cluster_id)
    };
    // Sets the fields of `pool` that depend on its instance types, its subnets, `template` and `kubelet`. The last
    // argument, `is_max_pods_capped`, is false because EKS does not compute the pod limit of a self-managed node group.
    dependencies.populate_derived_fields(
        &mut pool,
        &builder.model,
        &template,
        &kubelet,
        &Symbolic::known_without_origin(false),
    );
    // `poolint_ami_type` is not an argument of the aws provider. poolint's stubs of public modules, in `rules/modules`,
    // set it to the module's `ami_type` input.
    let ami_type = match template.get_declared_block() {
        Some(template_block) => template_block.get_non_empty_string("poolint_ami_type"),
        None => Symbolic::new_unset(),
    };
    let pool_id = builder.add_pool(pool, block);
    builder.model.eks.self_managed_node_groups.push(SelfManagedNodeGroup {
        pool: pool_id,
        ami_type,
        has_override_launch_template: overrides
            .iter()
            .any(|override_block| !override_block.get_blocks("launch_template_specification").is_empty()),
    });
    Some(pool_id)
}

/// Reads each argument that can reference the launch template or launch configuration of `block`.
fn read_template_references(block: &BlockReader, mixed_policy: &BlockReader) -> [Value; 5] {
    let template_block = block.get_block("launch_template");
    let specification = mixed_policy.get_block("launch_template").get_block("launch_template_specification");
    [
        template_block.get_value("id"),
        template_block.get_value("name"),
        specification.get_value("launch_template_id"),
        specification.get_value("launch_template_name"),
        block.get_value("launch_configuration"),
    ]
}

/// Returns the cluster name in the first tag key of `block` that starts with [`CLUSTER_TAG_PREFIX`].
fn read_cluster_tag(block: &BlockReader) -> Option<Value> {
    let tags = [block.get_blocks("tag"), block.get_blocks("tags")].concat();
    tags.iter()
        .map(|tag| tag.get_value("key"))
        .filter(|key| key.as_str().is_some() || key.as_unknown().is_some())
        .find_map(|key| {
            let partial_key = PartlyUnknownString::from_value(&key);
            let cluster_name = partial_key.text.strip_prefix(CLUSTER_TAG_PREFIX)?;
            Some(partial_key.get_substring(cluster_name))
        })
}

/// Infers the cluster of `block`, which has no cluster tag. The candidates are, in order: the cluster that the user
/// data references, the root module's only declared cluster, and a new external cluster.
fn infer_cluster(
    builder: &mut ModelBuilder,
    block: &BlockReader,
    clusters: &mut EksClusters,
    kubelet: &KubeletSettings,
) -> ClusterId {
    let mut unknown_segments = kubelet.user_data_segments.iter().filter(|segment| !segment.is_known());
    let referenced_cluster = unknown_segments.find_map(|segment| clusters.find_cluster(segment, block));
    if let Some(cluster_id) = referenced_cluster.or(clusters.get_single_cluster()) {
        return cluster_id;
    }
    // The cluster has no known name, so messages call it "cluster of ADDRESS".
    let placeholder_name =
        Value::new(format!("of {}", block.resource.instance.address), Origin::new_implicit_default());
    clusters.find_or_add_cluster(builder, &placeholder_name, block)
}

/// Reads the node counts of `block`. They are unknown if its capacity is measured in another unit than instances.
fn read_scaling_config(block: &BlockReader, overrides: &[BlockReader]) -> ScalingConfig {
    let [min_size, max_size, mut desired_capacity] =
        ["min_size", "max_size", "desired_capacity"].map(|argument| block.get_integer(argument));
    let desired_capacity_constraint = if block.ignores_changes("desired_capacity") {
        // The provider omits `desired_capacity = 0` when it creates the group, and `ignore_changes` prevents an update.
        // AWS therefore never receives the 0, which counts as unset.
        desired_capacity = desired_capacity.map(|capacity| capacity.filter(|capacity| *capacity != 0));
        &eks::INITIAL_DESIRED_CAPACITY_OUT_OF_BOUNDS
    } else {
        &eks::DESIRED_CAPACITY_OUT_OF_BOUNDS
    };
    let counts = [("min_size", min_size), ("max_size", max_size), ("desired_capacity", desired_capacity)];
    let mut scaling = build_scaling_config(counts, 0, &eks::AUTOSCALING_SIZE_NEGATIVE, desired_capacity_constraint);
    let is_weighted = has_weighted_capacity(block, overrides);
    for node_count in [&mut scaling.initial_node_count, &mut scaling.max_node_count] {
        let unknown_count = Symbolic::new_unmodeled(
            "with `weighted_capacity` or `desired_capacity_type`, `min_size` and `max_size` are not node counts",
            node_count.origin.clone(),
        );
        *node_count = is_weighted.if_else(&unknown_count, node_count);
    }
    scaling
}

/// Returns whether the capacity of `block` is measured in vCPUs, in memory, or in the weights of its `overrides`.
fn has_weighted_capacity(block: &BlockReader, overrides: &[BlockReader]) -> Symbolic<bool> {
    let has_capacity_type = block.get_non_empty_string("desired_capacity_type").is_some_and(|unit| unit != "units");
    let weight_conditions = overrides.iter().map(|override_block| {
        let has_weight = override_block.get_integer("weighted_capacity").is_some_and(|weight| *weight > 1);
        has_weight.logical_and(&override_block.is_present())
    });
    is_any_true(weight_conditions.chain([has_capacity_type]))
}

/// Returns whether `mixed_policy` launches Spot Instances.
///
/// This is unknown if `instances_distribution` omits the On-Demand percentage: the provider documents a default of
/// 100, but sends 0.
fn has_spot_capacity(mixed_policy: &BlockReader) -> Symbolic<bool> {
    let distribution = mixed_policy.get_block("instances_distribution");
    let has_distribution = distribution.is_present();
    let unknown_percentage = Symbolic::new_unmodeled(
        "`instances_distribution` does not set `on_demand_percentage_above_base_capacity`",
        has_distribution.origin.clone(),
    );
    let default_percentage = has_distribution.if_else(&unknown_percentage, &Symbolic::known_without_origin(100));
    let on_demand_percentage = distribution.get_integer("on_demand_percentage_above_base_capacity");
    on_demand_percentage.unwrap_or_symbolic(&default_percentage).map(|percentage| *percentage < 100)
}

/// Reads the `name` and `name_prefix` of the IAM role in the instance profile of `template`, if they are derived from
/// other values, as in `"${var.cluster_name}-node"`.
fn read_role_names(template: &LaunchTemplate) -> Vec<ConstrainedName> {
    let Some(template_block) = template.get_declared_block() else { return Vec::new() };
    let profile_arn = template_block.get_block("iam_instance_profile").get_value("arn");
    match find_referenced_resource(&profile_arn, &["aws_iam_instance_profile"], template_block) {
        Some(profile) => names::read_derived_role_names(&profile.get_value("role"), &profile),
        None => Vec::new(),
    }
}

/// Reads the instance types in the `overrides` of `mixed_policy`, which replace the instance type of `template`.
fn read_instance_types(
    mixed_policy: &BlockReader,
    overrides: &[BlockReader],
    template: &LaunchTemplate,
) -> Vec<NodeSize> {
    let unknown_type = Symbolic::new_unmodeled(
        "the Auto Scaling group has no `instance_type`, and selects instance types by `instance_requirements`",
        mixed_policy.is_present().origin,
    );
    let template_type = template.read_instance_type().unwrap_or_symbolic(&unknown_type);
    if overrides.is_empty() {
        return vec![NodeSize::new(template_type, &EKS)];
    }
    let sizes = overrides.iter().map(|override_block| {
        let override_type = override_block.get_non_empty_string("instance_type").unwrap_or_symbolic(&unknown_type);
        NodeSize::new(override_block.is_present().if_else(&override_type, &template_type), &EKS)
    });
    sizes.collect()
}
