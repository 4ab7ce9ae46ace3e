//! The descriptors of the EKS and VPC limits that the aws adapter attaches to the model as data.
//!
//! The constraints that have their own check are in `rules::constraints::eks`.

/// The provider's implementation of `aws_eks_node_group`.
pub(crate) const PROVIDER_NODE_GROUP: &str = "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/eks/node_group.go";
const PROVIDER_CLUSTER: &str = "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/eks/cluster.go";
const PROVIDER_EKS_VALIDATORS: &str = "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/eks/validate.go";
const PROVIDER_VPC: &str = "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/ec2/vpc_.go";
/// The definition of the EKS API.
pub(crate) const EKS_API: &str = "https://github.com/boto/botocore/blob/d5523f5a7dd3c4354bf1a95f19c201ad8a213151/botocore/data/eks/2017-11-01/service-2.json";
const EC2_API: &str = "https://github.com/boto/botocore/blob/d5523f5a7dd3c4354bf1a95f19c201ad8a213151/botocore/data/ec2/2016-11-15/service-2.json";
const AUTO_SCALING_API: &str = "https://github.com/boto/botocore/blob/d5523f5a7dd3c4354bf1a95f19c201ad8a213151/botocore/data/autoscaling/2011-01-01/service-2.json";
const NODE_GROUP_GUIDE: &str = "https://github.com/awsdocs/amazon-eks-user-guide/blob/cecf8f2805a6cbf98b1042943260379e282b49e9/latest/ug/nodes/create-managed-node-group.adoc";
const VPC_CIDR_GUIDE: &str = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2f6b230672e98a0b2bfdab6d165ac4a/doc_source/vpc-cidr-blocks.md";
const SUBNET_CIDR_GUIDE: &str = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2f6b230672e98a0b2bfdab6d165ac4a/doc_source/subnet-sizing.md";

super::declare_constraints! {
    SCALING_CONFIG_OUT_OF_RANGE {
        id: "eks-scaling-config-out-of-range",
        rule: PoolCount,
        severity: Error,
        summary: "In `scaling_config`, `min_size` and `desired_size` are at least 0, and `max_size` is at least 1.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
    }
    DESIRED_SIZE_OUT_OF_BOUNDS {
        id: "eks-desired-size-out-of-bounds",
        rule: PoolCount,
        severity: Error,
        summary: "`scaling_config.desired_size` is between `min_size` and `max_size`.",
        sources: [
            "https://github.com/sassoftware/viya4-iac-aws/issues/298",
            "https://github.com/ministryofjustice/cloud-platform-infrastructure/pull/4595",
        ],
        verified_on: "2027-01-08",
    }
    INITIAL_DESIRED_SIZE_OUT_OF_BOUNDS {
        id: "eks-initial-desired-size-out-of-bounds",
        rule: PoolCount,
        severity: Warning,
        summary: "A `desired_size` that `ignore_changes` covers is between `min_size` and `max_size`, or the node group cannot be created or replaced.",
        sources: [
            "https://github.com/sassoftware/viya4-iac-aws/issues/298",
            "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2508",
        ],
        verified_on: "2027-01-08",
    }
    MAX_UNAVAILABLE_OUT_OF_RANGE {
        id: "eks-max-unavailable-out-of-range",
        rule: PoolCount,
        severity: Error,
        summary: "In `update_config`, `max_unavailable` and `max_unavailable_percentage` are between 1 and 100.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
    }
    AUTOSCALING_SIZE_NEGATIVE {
        id: "aws-autoscaling-size-negative",
        rule: PoolCount,
        severity: Warning,
        summary: "`min_size`, `max_size` and `desired_capacity` of an `aws_autoscaling_group` are at least 0.",
        sources: [AUTO_SCALING_API],
        verified_on: "2027-01-08",
    }
    DESIRED_CAPACITY_OUT_OF_BOUNDS {
        id: "aws-desired-capacity-out-of-bounds",
        rule: PoolCount,
        severity: Error,
        summary: "`desired_capacity` of an `aws_autoscaling_group` is between `min_size` and `max_size`.",
        sources: [AUTO_SCALING_API, "https://github.com/banzaicloud/pipeline/issues/3017"],
        verified_on: "2027-01-08",
    }
    INITIAL_DESIRED_CAPACITY_OUT_OF_BOUNDS {
        id: "aws-initial-desired-capacity-out-of-bounds",
        rule: PoolCount,
        severity: Warning,
        summary: "A `desired_capacity` that `ignore_changes` covers is between `min_size` and `max_size`, or the Auto Scaling group cannot be created or replaced.",
        sources: [
            AUTO_SCALING_API,
            "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/autoscaling/group.go",
        ],
        verified_on: "2027-01-08",
    }
    CLUSTER_NAME_INVALID {
        id: "eks-cluster-name-invalid",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "A cluster's `name` is at most 100 letters, digits, `-` and `_`, and starts with a letter or a digit.",
        sources: [PROVIDER_EKS_VALIDATORS, EKS_API],
        verified_on: "2027-01-08",
    }
    NODE_GROUP_NAME_INVALID {
        id: "eks-node-group-name-invalid",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "`node_group_name` is at most 63 letters, digits, `-` and `_`, and starts with a letter or a digit.",
        sources: [PROVIDER_NODE_GROUP, NODE_GROUP_GUIDE],
        verified_on: "2027-01-08",
    }
    NODE_GROUP_NAME_PREFIX_INVALID {
        id: "eks-node-group-name-prefix-invalid",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "`node_group_name_prefix` is at most 37 letters, digits, `-` and `_`, and starts with a letter or a digit.",
        sources: [PROVIDER_NODE_GROUP, NODE_GROUP_GUIDE],
        verified_on: "2027-01-08",
    }
    IAM_ROLE_NAME_TOO_LONG {
        id: "aws-iam-role-name-too-long",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "The `name` of a cluster's or a node group's IAM role is at most 64 characters, and its `name_prefix` at most 38.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/iam/role.go",
        ],
        verified_on: "2027-01-08",
    }
    VERSION_FORMAT {
        id: "eks-version-format",
        rule: VersionInvalid,
        severity: Error,
        summary: "`version` is a minor version such as `\"1.33\"`, with no patch number and no `v`.",
        sources: ["https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1669"],
        verified_on: "2027-01-08",
    }
    LABEL_VALUE_EMPTY {
        id: "eks-label-value-empty",
        rule: LabelInvalid,
        severity: Error,
        summary: "A value in a managed node group's `labels` is not empty.",
        sources: [EKS_API, "https://github.com/aws-controllers-k8s/community/issues/2208"],
        verified_on: "2027-01-08",
    }
    LABEL_PREFIX_RESERVED {
        id: "eks-label-prefix-reserved",
        rule: LabelReserved,
        severity: Error,
        summary: "A key in a managed node group's `labels` does not start with `kubernetes.io/`, `k8s.io/` or `eks.amazonaws.com/`.",
        sources: [
            "https://github.com/aws/containers-roadmap/issues/1451",
            "https://github.com/badmintoncryer/cdk-preflight/blob/3b1c9661bea1316e52bfd3555a961718188723aa/rules/eks/pf-eks-nodegroup-label-reserved-prefix/meta.yaml",
        ],
        verified_on: "2027-01-08",
    }
    TAINT_KEY_TOO_LONG {
        id: "eks-taint-key-too-long",
        rule: TaintInvalid,
        severity: Error,
        summary: "`taint.key` is at most 63 characters, including its prefix.",
        sources: [PROVIDER_NODE_GROUP],
        verified_on: "2027-01-08",
    }
    CIDR_HOST_BITS {
        id: "aws-cidr-host-bits",
        rule: CidrInvalid,
        severity: Error,
        summary: "The `cidr_block` of a VPC or a subnet, `service_ipv4_cidr` and the `cidrs` of `remote_network_config` have no host bits set.",
        sources: [
            PROVIDER_VPC,
            "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/ec2/vpc_subnet.go",
            PROVIDER_CLUSTER,
            "https://github.com/hashicorp/terraform-plugin-sdk/blob/1f5baf68d473d9fd471022485451e629d856c475/helper/validation/network.go",
        ],
        verified_on: "2027-01-08",
    }
    LEGACY_SUBNET_HOST_BITS {
        id: "aws-legacy-subnet-host-bits",
        rule: CidrInvalid,
        severity: Warning,
        summary: "A subnet's `cidr_block` has no host bits set: before version 3 the provider accepts them, EC2 clears them, and each plan replaces the subnet.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-aws/blob/2f23a59662cc53a1c9403517dc1312d2846b5434/aws/resource_aws_subnet.go",
            EC2_API,
        ],
        verified_on: "2027-01-08",
    }
    VPC_PREFIX_LENGTH {
        id: "aws-vpc-prefix-length",
        rule: CidrSize,
        severity: Error,
        summary: "A VPC's `cidr_block` has a prefix length between /16 and /28.",
        sources: [PROVIDER_VPC, VPC_CIDR_GUIDE],
        verified_on: "2027-01-08",
    }
    SUBNET_PREFIX_LENGTH {
        id: "aws-subnet-prefix-length",
        rule: CidrSize,
        severity: Error,
        summary: "A subnet's `cidr_block` has a prefix length between /16 and /28.",
        sources: [EC2_API, SUBNET_CIDR_GUIDE],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_PREFIX_LENGTH {
        id: "eks-service-cidr-prefix-length",
        rule: CidrSize,
        severity: Error,
        summary: "`service_ipv4_cidr` has a prefix length between /12 and /24.",
        sources: [PROVIDER_CLUSTER, EKS_API],
        verified_on: "2027-01-08",
    }
    VPC_CIDR_ASSOCIATION_RESTRICTED {
        id: "aws-vpc-cidr-association-restricted",
        rule: CidrReserved,
        severity: Error,
        summary: "A secondary VPC `cidr_block` is in no RFC 1918 range other than that of the VPC's existing blocks.",
        sources: [VPC_CIDR_GUIDE],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_NOT_PRIVATE {
        id: "eks-service-cidr-not-private",
        rule: CidrReserved,
        severity: Error,
        summary: "`service_ipv4_cidr` is within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.",
        sources: [PROVIDER_EKS_VALIDATORS, EKS_API],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_SHARED_ADDRESS_SPACE {
        id: "eks-service-cidr-shared-address-space",
        rule: CidrReserved,
        severity: Warning,
        summary: "`service_ipv4_cidr` is not in 100.64.0.0/10, which recent providers accept and the EKS API reference does not allow.",
        sources: [PROVIDER_EKS_VALIDATORS, EKS_API, "https://github.com/aws/containers-roadmap/issues/1137"],
        verified_on: "2027-01-08",
    }
    VPC_CIDR_OVERLAP {
        id: "aws-vpc-cidr-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "The CIDR blocks of one VPC do not overlap.",
        sources: [VPC_CIDR_GUIDE],
        verified_on: "2027-01-08",
    }
    SUBNET_OVERLAP {
        id: "aws-subnet-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "The subnets of one VPC do not overlap.",
        sources: [EC2_API, SUBNET_CIDR_GUIDE],
        verified_on: "2027-01-08",
    }
    PEERED_VPC_OVERLAP {
        id: "aws-peered-vpc-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "The two VPCs of an `aws_vpc_peering_connection` do not overlap.",
        sources: [EC2_API],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_OVERLAP {
        id: "eks-service-cidr-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "`service_ipv4_cidr` overlaps no CIDR block of the cluster's VPC.",
        sources: [EKS_API],
        verified_on: "2027-01-08",
    }
    REMOTE_NETWORK_OVERLAP {
        id: "eks-remote-network-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "The `cidrs` of `remote_network_config` overlap neither the cluster's VPC nor `service_ipv4_cidr`.",
        sources: [
            EKS_API,
            "https://github.com/awsdocs/amazon-eks-user-guide/blob/cecf8f2805a6cbf98b1042943260379e282b49e9/latest/ug/nodes/hybrid-nodes-networking.adoc",
        ],
        verified_on: "2027-01-08",
    }
}
