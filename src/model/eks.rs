//! The settings of EKS clusters, node groups and AWS subnets that the cloud-independent types lack.
//!
//! Fields are named after the arguments of the aws provider. A `has_*` field tells whether that argument is set.

use rustc_hash::FxHashMap;

use super::{Arch, ClusterId, PoolId, SubnetId, SubnetRef, Symbolic};
use crate::source::Str;
use crate::value::Origin;

/// One element of a list of subnet ids. It is `None` where the element is absent or empty.
pub(crate) type SubnetElement = Symbolic<Option<SubnetRef>>;

/// The EKS-specific settings of the clusters and node groups in a model, in declaration order.
#[derive(Default)]
pub struct EksModel {
    /// The clusters that the root module declares.
    pub clusters: Vec<EksCluster>,
    pub managed_node_groups: Vec<ManagedNodeGroup>,
    pub self_managed_node_groups: Vec<SelfManagedNodeGroup>,
    /// Has an entry for each AWS subnet that the root module declares.
    pub subnets: FxHashMap<SubnetId, AwsSubnet>,
}

/// An optional string argument that may be known to be set while its value is unknown, as a resource's id is.
pub struct StringArgument {
    /// Whether the argument is neither null nor empty.
    pub is_set: Symbolic<bool>,
    pub value: Symbolic<Option<Str>>,
}

/// The settings of an `aws_eks_cluster`.
pub struct EksCluster {
    pub cluster: ClusterId,
    /// Whether `kubernetes_network_config.ip_family` is `ipv6`.
    pub is_ipv6: Symbolic<bool>,
    pub service_ipv4_cidr: Symbolic<Option<Str>>,
    pub has_outpost_config: Symbolic<bool>,
    /// The elements of `vpc_config.subnet_ids`.
    pub subnet_ids: Vec<SubnetElement>,
    /// The origin of `vpc_config.subnet_ids` as a whole.
    pub subnet_ids_origin: Origin,
    /// Whether each element of `subnet_ids` is one id, and no unknown part of the list can add more.
    pub is_subnet_count_known: bool,
}

/// The settings of an `aws_eks_node_group`.
pub struct ManagedNodeGroup {
    pub pool: PoolId,
    pub node_group_name: StringArgument,
    pub node_group_name_prefix: StringArgument,
    pub ami_type: Symbolic<Option<Str>>,
    pub release_version: StringArgument,
    pub version: StringArgument,
    pub disk_size: Symbolic<Option<i64>>,
    pub has_instance_types: Symbolic<bool>,
    pub has_remote_access: Symbolic<bool>,
    /// The origin of `remote_access.ec2_ssh_key`.
    pub ec2_ssh_key_origin: Origin,
    /// The origin of `subnet_ids` as a whole. Its elements are in [`Pool::subnets`](super::Pool::subnets).
    pub subnet_ids_origin: Origin,
    /// The origins of the `taint` blocks that are definitely present, including duplicates.
    pub taint_origins: Vec<Origin>,
    pub update_config: UpdateConfig,
    pub has_launch_template: Symbolic<bool>,
    /// Every argument is unset if the node group has no launch template.
    pub launch_template: LaunchTemplateSettings,
}

/// The `update_config` block of a managed node group.
pub struct UpdateConfig {
    pub is_present: Symbolic<bool>,
    pub max_unavailable: Symbolic<Option<i64>>,
    pub max_unavailable_percentage: Symbolic<Option<i64>>,
}

/// The settings of the `aws_launch_template` that a managed node group references.
pub struct LaunchTemplateSettings {
    pub image_id: StringArgument,
    /// The `ami_id` input of terraform-aws-modules/eks, if the call does not enable the module's bootstrap user data.
    /// The nodes then probably never join the cluster.
    ///
    /// It is unset for a hand-written launch template, where omitting user data is more likely to be deliberate.
    pub ami_id_without_user_data: StringArgument,
    pub instance_type: StringArgument,
    pub instance_initiated_shutdown_behavior: StringArgument,
    /// Whether `hibernation_options.configured` is true.
    pub is_hibernation_configured: Symbolic<bool>,
    /// Whether `iam_instance_profile` sets `arn` or `name`.
    pub has_iam_instance_profile: Symbolic<bool>,
    pub has_vpc_security_group_ids: Symbolic<bool>,
    /// Whether any `network_interfaces` block sets `security_groups`.
    pub has_interface_security_groups: Symbolic<bool>,
    /// Whether any `network_interfaces` block sets `subnet_id`.
    pub has_interface_subnet_id: Symbolic<bool>,
    pub associate_public_ip_address: Symbolic<Option<bool>>,
}

/// The settings of an `aws_autoscaling_group` whose instances join a cluster.
pub struct SelfManagedNodeGroup {
    pub pool: PoolId,
    /// The `ami_type` by which terraform-aws-modules/eks looks up the AMI. It is unset for any other AMI.
    pub ami_type: Symbolic<Option<Str>>,
    /// Whether an `override` of `mixed_instances_policy` has its own launch template, and therefore its own AMI.
    pub has_override_launch_template: bool,
}

/// The settings of an `aws_subnet`.
pub struct AwsSubnet {
    /// The subnet's `availability_zone` or `availability_zone_id`. `None` if neither argument is set, or if the zone
    /// depends on an unknown condition or differs between the two arguments.
    pub availability_zone: Option<Symbolic<Option<Str>>>,
    pub map_public_ip_on_launch: Symbolic<bool>,
    /// Whether the subnet's default route leads to an internet gateway. Computed only if there is a managed node group.
    pub is_public: Symbolic<bool>,
}

impl EksModel {
    /// Returns the result of `get_setting` for the subnet that `element` references, or `default` if it is unset.
    ///
    /// The result is unknown for a subnet that the root module does not declare.
    pub fn get_subnet_setting<T: Clone>(
        &self,
        element: &SubnetElement,
        default: T,
        get_setting: impl Fn(&AwsSubnet) -> Symbolic<T>,
    ) -> Symbolic<T> {
        element.and_then(|subnet_ref, origin| match subnet_ref {
            Some(SubnetRef::Declared(subnet_id)) => get_setting(&self.subnets[subnet_id]),
            Some(SubnetRef::External { key, display_name: name, .. }) => {
                Symbolic::new_unmodeled(key.format_unresolved_resource_reason("subnet", name), origin.clone())
            }
            None => Symbolic::known_without_origin(default.clone()),
        })
    }

    /// Returns the availability zone of the subnet that `element` references.
    pub fn get_subnet_zone(&self, element: &SubnetElement) -> Symbolic<Option<Str>> {
        self.get_subnet_setting(element, None, |subnet| match &subnet.availability_zone {
            Some(zone) => zone.clone(),
            None => Symbolic::new_unmodeled(
                "a subnet's `availability_zone` is unset or depends on an unknown condition",
                element.origin.clone(),
            ),
        })
    }

    /// Returns the distinct availability zones of the subnets in `elements`, sorted, or `None` if there are none.
    pub fn collect_subnet_zones(&self, elements: &[SubnetElement]) -> Symbolic<Option<Vec<Str>>> {
        let mut zones: Symbolic<Option<Vec<Str>>> = Symbolic::new_unset();
        for element in elements {
            zones = zones.zip_with(&self.get_subnet_zone(element), |previous_zones, zone| {
                let mut merged_zones: Vec<_> = previous_zones.iter().flatten().chain(zone).cloned().collect();
                merged_zones.sort_unstable();
                merged_zones.dedup();
                (!merged_zones.is_empty()).then_some(merged_zones)
            });
        }
        zones
    }
}

/// Returns the subnet that `element` references in every branch, if the root module declares it.
pub(crate) fn get_declared_subnet(element: &SubnetElement) -> Option<SubnetId> {
    match element.require_constant() {
        Ok(Some(SubnetRef::Declared(subnet_id))) => Some(*subnet_id),
        _ => None,
    }
}

/// Returns the CPU architecture in the name of `ami_type`, such as `AL2023_ARM_64_STANDARD`. `CUSTOM` has none.
pub(crate) fn parse_ami_arch(ami_type: &str) -> Option<Arch> {
    if ami_type.contains("_x86_64") {
        Some(Arch::X86)
    } else if ami_type.contains("_ARM_64") {
        Some(Arch::Arm)
    } else {
        None
    }
}
