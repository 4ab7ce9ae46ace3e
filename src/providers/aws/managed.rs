//! Reads an EKS managed node group.

use super::arguments::{is_argument_set, read_string_argument};
use super::cloud::EKS;
use super::launch_template::LaunchTemplate;
use super::node_group::{NodeGroupDependencies, build_scaling_config};
use super::{labels_and_taints, names};
use crate::descriptors::constraints::eks;
use crate::model::eks::{ManagedNodeGroup, UpdateConfig, parse_ami_arch};
use crate::model::{
    Arch, ConstrainedName, CountLimit, NodeSize, Os, Pool, PoolId, ScalingConfig, Symbolic, VersionSetting,
};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::{BlockReader, to_string_or_empty};
use crate::source::Str;
use crate::value::Origin;

const DEFAULT_INSTANCE_TYPE: &str = "t3.medium";

/// Adds the `aws_eks_node_group` `block` to the model of `builder`, resolving its references in `dependencies`.
pub(super) fn read_node_group<'e, 'w>(
    builder: &mut ModelBuilder,
    block: &BlockReader<'e, 'w>,
    dependencies: &mut NodeGroupDependencies<'e, 'w>,
) -> PoolId {
    let cluster_id = dependencies.clusters.find_or_add_cluster(builder, &block.get_value("cluster_name"), block);
    let template_block = block.get_block("launch_template");
    let template_references = ["id", "name"].map(|argument| template_block.get_value(argument));
    let template = dependencies.launch_templates.find_template(&template_references, block);
    let (name, may_be_prefix) = names::read_node_group_name(block, "node_group_name", "node_group_name_prefix");
    let resource = block.build_resource_info("node group", &name);
    let kubelet = template.read_kubelet_settings();
    let ami_type = block.get_non_empty_string("ami_type");
    let has_eks_optimized_ami = template.has_argument("image_id").logical_not();
    // Without `instance_types`, the instance type comes from the launch template or is the default.
    let has_instance_types = is_argument_set(block, "instance_types").as_known() == Some(&true);
    let mut pool = Pool {
        constrained_names: read_constrained_names(block),
        vm_sizes: read_instance_types(block, &template, &ami_type),
        vm_size_argument: has_instance_types.then_some("instance_types"),
        is_vm_size_argument_list: true,
        scaling: read_scaling_config(block),
        is_spot: block.get_non_empty_string("capacity_type").eq_ignore_case("SPOT"),
        os: ami_type.map(|ami_type| match ami_type {
            Some(ami_type) if ami_type.starts_with("WINDOWS") => Os::Windows,
            _ => Os::Linux,
        }),
        version: VersionSetting::new(block.get_non_empty_string("version"), &EKS),
        version_argument: Some("version"),
        subnets: dependencies.networks.read_subnet_ids(block, "subnet_ids"),
        labels: labels_and_taints::read_labels(block),
        taints: labels_and_taints::read_taints(block),
        name,
        allows_duplicate_name: may_be_prefix,
        ..Pool::new(resource.clone(), &EKS, cluster_id)
    };
    // Sets the fields of `pool` that depend on its instance types, its subnets, `template` and `kubelet`, such as
    // `has_gpu`, `zones` and `max_pods`.
    dependencies.populate_derived_fields(&mut pool, &builder.model, &template, &kubelet, &has_eks_optimized_ami);
    let pool_id = builder.add_pool(pool, block);

    let settings = read_node_group_settings(pool_id, block, &template_block, &template, ami_type);
    builder.model[pool_id].scaling.limits.extend(build_max_unavailable_limits(&settings.update_config));
    builder.model.eks.managed_node_groups.push(settings);
    builder.record_pending_evaluation_errors(Some(&resource));
    pool_id
}

/// Reads the settings of the node group `block` that the EKS constraints check. `template_block` is its nested
/// `launch_template` block, and `template` is the launch template that this nested block references.
fn read_node_group_settings(
    pool: PoolId,
    block: &BlockReader,
    template_block: &BlockReader,
    template: &LaunchTemplate,
    ami_type: Symbolic<Option<Str>>,
) -> ManagedNodeGroup {
    let remote_access = block.get_block("remote_access");
    let update_config = block.get_block("update_config");
    ManagedNodeGroup {
        pool,
        node_group_name: read_string_argument(block, "node_group_name"),
        node_group_name_prefix: read_string_argument(block, "node_group_name_prefix"),
        ami_type,
        release_version: read_string_argument(block, "release_version"),
        version: read_string_argument(block, "version"),
        disk_size: block.get_integer("disk_size"),
        has_instance_types: is_argument_set(block, "instance_types"),
        has_remote_access: remote_access.is_present(),
        ec2_ssh_key_origin: remote_access.get_value("ec2_ssh_key").origin,
        subnet_ids_origin: block.get_value("subnet_ids").origin,
        taint_origins: collect_taint_origins(block),
        update_config: UpdateConfig {
            is_present: update_config.is_present(),
            max_unavailable: update_config.get_integer("max_unavailable"),
            max_unavailable_percentage: update_config.get_integer("max_unavailable_percentage"),
        },
        has_launch_template: template_block.is_present(),
        launch_template: template.read_settings(),
    }
}

/// Returns the origin of each `taint` block of `block` that is definitely present.
fn collect_taint_origins(block: &BlockReader) -> Vec<Origin> {
    let taints = block.get_blocks("taint");
    let presences = taints.iter().map(BlockReader::is_present);
    presences.filter(|is_present| is_present.as_known() == Some(&true)).map(|is_present| is_present.origin).collect()
}

/// Reads the name and the name prefix of `block`, and those of its IAM role.
fn read_constrained_names(block: &BlockReader) -> Vec<ConstrainedName> {
    let formats =
        [("node_group_name", &names::NODE_GROUP_NAME), ("node_group_name_prefix", &names::NODE_GROUP_NAME_PREFIX)];
    formats
        .map(|(argument, format)| ConstrainedName { text: block.get_non_empty_string(argument), format })
        .into_iter()
        .chain(names::read_derived_role_names(&block.get_value("node_role_arn"), block))
        .collect()
}

fn read_scaling_config(block: &BlockReader) -> ScalingConfig {
    let scaling_config = block.get_block("scaling_config");
    let counts =
        ["min_size", "max_size", "desired_size"].map(|argument| (argument, scaling_config.get_integer(argument)));
    let desired_size_constraint = if block.ignores_nested_changes("scaling_config", "desired_size") {
        &eks::INITIAL_DESIRED_SIZE_OUT_OF_BOUNDS
    } else {
        &eks::DESIRED_SIZE_OUT_OF_BOUNDS
    };
    build_scaling_config(counts, 1, &eks::SCALING_CONFIG_OUT_OF_RANGE, desired_size_constraint)
}

fn build_max_unavailable_limits(update_config: &UpdateConfig) -> [CountLimit; 2] {
    let arguments = [
        ("`max_unavailable`", "max_unavailable", &update_config.max_unavailable),
        ("`max_unavailable_percentage`", "max_unavailable_percentage", &update_config.max_unavailable_percentage),
    ];
    arguments.map(|(fingerprint_prefix, argument, value)| CountLimit {
        constraint: &eks::MAX_UNAVAILABLE_OUT_OF_RANGE,
        fingerprint_prefix,
        argument: Some(argument),
        value: value.clone(),
        allowed_range: 1..=100,
    })
}

/// Returns the instance type of a node group with `ami_type` that sets none.
///
/// The API reference names one x86 default. EKS also accepts an Arm `ami_type` alone, with an undocumented default.
fn get_default_instance_type(ami_type: &Symbolic<Option<Str>>) -> Symbolic<Str> {
    let arm_default = Symbolic::new_unmodeled(
        "the node group has an Arm `ami_type` and no `instance_types`",
        ami_type.origin.clone(),
    );
    let is_arm = ami_type.is_some_and(|ami_type| parse_ami_arch(ami_type) == Some(Arch::Arm));
    is_arm.if_else(&arm_default, &Symbolic::known_without_origin(DEFAULT_INSTANCE_TYPE.into()))
}

/// Reads the `instance_types` of `block`, or else the `instance_type` of `template`, or else the default.
fn read_instance_types(
    block: &BlockReader,
    template: &LaunchTemplate,
    ami_type: &Symbolic<Option<Str>>,
) -> Vec<NodeSize> {
    let fallback_type = template.read_instance_type().unwrap_or_symbolic(&get_default_instance_type(ami_type));
    let items = block.get_list_items("instance_types");
    let Some((first_item, remaining_items)) = items.split_first() else {
        return vec![NodeSize::new(fallback_type, &EKS)];
    };
    let is_list_set = is_argument_set(block, "instance_types");
    let mut first_type = to_string_or_empty(&first_item.value);
    if is_list_set.as_unknown().is_none() {
        first_type = first_item.is_present.if_else(&first_type, &is_list_set.if_else(&first_type, &fallback_type));
    }
    // Where an element is absent it repeats `first_type`, which adds no instance type to the node group.
    let remaining_types =
        remaining_items.iter().map(|item| item.is_present.if_else(&to_string_or_empty(&item.value), &first_type));
    std::iter::once(first_type.clone()).chain(remaining_types).map(|name| NodeSize::new(name, &EKS)).collect()
}
