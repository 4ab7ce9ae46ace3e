//! The built-in stubs of public EKS and VPC modules: small modules that declare the same node pools and networks.
//!
//! Version bounds are `(inclusive, exclusive)`. The subdirectory `""` is the top-level module of a repository.

use super::{ModuleStub, StubFiles, StubSubdirectories, StubVersionBounds, embed_files};

// The version ranges of `terraform-aws-modules/eks/aws` that have a stub each.
const V8_TO_13: StubVersionBounds = ("8.0.0", "14.0.0");
const V14_TO_16: StubVersionBounds = ("14.0.0", "17.0.0");
const V17: StubVersionBounds = ("17.0.0", "18.0.0");
const V18: StubVersionBounds = ("18.0.0", "19.0.0");
const V19: StubVersionBounds = ("19.0.0", "20.0.0");
const V20: StubVersionBounds = ("20.0.0", "21.0.0");
const V21: StubVersionBounds = ("21.0.0", "22.0.0");

const MANAGED_NODE_GROUP_DIRS: StubSubdirectories = &["modules/eks-managed-node-group"];
const SELF_MANAGED_NODE_GROUP_DIRS: StubSubdirectories = &["modules/self-managed-node-group"];

const fn build_eks_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    ModuleStub {
        registry_address: "terraform-aws-modules/eks/aws",
        repositories: &["terraform-aws-eks"],
        subdirectories,
        versions,
        files,
    }
}

const fn build_vpc_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    ModuleStub {
        registry_address: "terraform-aws-modules/vpc/aws",
        repositories: &["terraform-aws-vpc"],
        subdirectories: &[""],
        versions,
        files,
    }
}

const fn build_cloudposse_node_group_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    ModuleStub {
        registry_address: "cloudposse/eks-node-group/aws",
        repositories: &["terraform-aws-eks-node-group"],
        subdirectories: &[""],
        versions,
        files,
    }
}

/// The stub of the EKS module before v18. `$file` holds what is specific to `$versions`.
macro_rules! legacy_cluster_stub {
    ($versions:expr, $file:literal) => {
        build_eks_stub(&[""], $versions, embed_files!["eks-legacy/main.tf", "eks/outputs.tf", $file])
    };
}

/// The stub of the `node_groups` submodule of the EKS module before v18.
macro_rules! legacy_node_groups_stub {
    ($versions:expr, $file:literal) => {
        build_eks_stub(&["modules/node_groups"], $versions, embed_files!["eks-legacy/node-groups.tf", $file])
    };
}

/// The stub of the EKS module from v18 on. Each `$file` holds what is specific to `$versions`.
macro_rules! cluster_stub {
    ($versions:expr, $($file:literal),*) => {
        build_eks_stub(&[""], $versions, embed_files!["eks/main.tf", "eks/groups.tf", "eks/keys.tf", "eks/outputs.tf", $($file),*])
    };
}

/// The stub of a node group submodule of the EKS module from v18 on.
macro_rules! node_group_stub {
    ($subdirectories:expr, $versions:expr, $($file:literal),*) => {
        build_eks_stub($subdirectories, $versions, embed_files!["eks-group/main.tf", $($file),*])
    };
}

/// The AWS stubs. Those of one module are in increasing order of version.
pub(super) const STUBS: &[ModuleStub] = &[
    legacy_cluster_stub!(V8_TO_13, "eks-legacy/v13.tf"),
    legacy_cluster_stub!(V14_TO_16, "eks-legacy/v16.tf"),
    legacy_cluster_stub!(V17, "eks-legacy/v17.tf"),
    legacy_node_groups_stub!(V8_TO_13, "eks-legacy/v13.tf"),
    legacy_node_groups_stub!(V14_TO_16, "eks-legacy/v16.tf"),
    legacy_node_groups_stub!(V17, "eks-legacy/v17.tf"),
    cluster_stub!(V18, "eks/before-v21.tf", "eks/before-v20.tf", "eks/v18.tf"),
    cluster_stub!(V19, "eks/before-v21.tf", "eks/before-v20.tf", "eks/v19.tf"),
    cluster_stub!(V20, "eks/before-v21.tf", "eks/v20.tf"),
    cluster_stub!(V21, "eks/v21.tf"),
    node_group_stub!(
        MANAGED_NODE_GROUP_DIRS,
        V18,
        "eks-group/managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v18.tf"
    ),
    node_group_stub!(
        MANAGED_NODE_GROUP_DIRS,
        V19,
        "eks-group/managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v19.tf"
    ),
    node_group_stub!(
        MANAGED_NODE_GROUP_DIRS,
        V20,
        "eks-group/managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v20.tf"
    ),
    node_group_stub!(MANAGED_NODE_GROUP_DIRS, V21, "eks-group/managed.tf", "eks-group/v21.tf"),
    node_group_stub!(
        SELF_MANAGED_NODE_GROUP_DIRS,
        V18,
        "eks-group/self-managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v18.tf"
    ),
    node_group_stub!(
        SELF_MANAGED_NODE_GROUP_DIRS,
        V19,
        "eks-group/self-managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v19.tf"
    ),
    node_group_stub!(
        SELF_MANAGED_NODE_GROUP_DIRS,
        V20,
        "eks-group/self-managed.tf",
        "eks-group/before-v21.tf",
        "eks-group/v20.tf"
    ),
    node_group_stub!(SELF_MANAGED_NODE_GROUP_DIRS, V21, "eks-group/self-managed.tf", "eks-group/v21.tf"),
    build_vpc_stub(("2.0.0", "4.0.0"), embed_files!["aws-vpc/main.tf", "aws-vpc/subnets.tf", "aws-vpc/before-v4.tf"]),
    build_vpc_stub(("4.0.0", "7.0.0"), embed_files!["aws-vpc/main.tf", "aws-vpc/subnets.tf", "aws-vpc/from-v4.tf"]),
    ModuleStub {
        registry_address: "cloudposse/eks-cluster/aws",
        repositories: &["terraform-aws-eks-cluster"],
        subdirectories: &[""],
        versions: ("0.1.0", "5.0.0"),
        files: embed_files!["cloudposse-cluster/main.tf"],
    },
    build_cloudposse_node_group_stub(
        ("0.1.0", "0.25.0"),
        embed_files!["cloudposse-node-group/main.tf", "cloudposse-node-group/before-0.25.tf"],
    ),
    build_cloudposse_node_group_stub(
        ("0.25.0", "4.0.0"),
        embed_files!["cloudposse-node-group/main.tf", "cloudposse-node-group/from-0.25.tf"],
    ),
];
