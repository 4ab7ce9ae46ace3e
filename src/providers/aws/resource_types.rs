//! The names of the resource types that the adapter reads.

/// An EKS cluster. The data source has the same name.
pub(super) const CLUSTER: &str = "aws_eks_cluster";
/// An EKS managed node group.
pub(crate) const NODE_GROUP: &str = "aws_eks_node_group";
/// An EKS add-on, such as the VPC CNI or CoreDNS.
pub(super) const ADDON: &str = "aws_eks_addon";
/// A selection of pods that run on Fargate, outside any node group.
pub(super) const FARGATE_PROFILE: &str = "aws_eks_fargate_profile";

/// An Auto Scaling group, which is a self-managed node group if its instances join a cluster.
pub(super) const AUTOSCALING_GROUP: &str = "aws_autoscaling_group";
/// The EC2 instance settings of a node group.
pub(super) const LAUNCH_TEMPLATE: &str = "aws_launch_template";
/// The predecessor of launch templates, which only Auto Scaling groups use.
pub(super) const LAUNCH_CONFIGURATION: &str = "aws_launch_configuration";
/// The regional setting that encrypts every new EBS volume.
pub(super) const EBS_ENCRYPTION_BY_DEFAULT: &str = "aws_ebs_encryption_by_default";

/// A VPC with its primary CIDR block.
pub(super) const VPC: &str = "aws_vpc";
/// A secondary CIDR block of a VPC.
pub(super) const VPC_CIDR_BLOCK_ASSOCIATION: &str = "aws_vpc_ipv4_cidr_block_association";
/// A peering between two VPCs.
pub(super) const VPC_PEERING_CONNECTION: &str = "aws_vpc_peering_connection";
/// A subnet of a VPC.
pub(super) const SUBNET: &str = "aws_subnet";
/// A route that is declared outside its route table.
pub(super) const ROUTE: &str = "aws_route";
/// The association of a subnet with a route table.
pub(super) const ROUTE_TABLE_ASSOCIATION: &str = "aws_route_table_association";
