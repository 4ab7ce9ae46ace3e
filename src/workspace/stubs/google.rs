//! The built-in stubs of public GKE and VPC network modules: small modules with the same node pools and networks.
//!
//! Version bounds are `(inclusive, exclusive)`. The subdirectory `""` is the top-level module of a repository, and an
//! empty `registry_address` means that the module is not in the registry.
//!
//! "Fabric" is Google's Cloud Foundation Fabric repository.

use super::{ModuleStub, StubFiles, StubSubdirectories, StubVersionBounds, embed_files};

const fn build_gke_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    ModuleStub {
        registry_address: "terraform-google-modules/kubernetes-engine/google",
        repositories: &["terraform-google-kubernetes-engine"],
        subdirectories,
        versions,
        files,
    }
}

const fn build_network_stub(subdirectories: StubSubdirectories, files: StubFiles) -> ModuleStub {
    ModuleStub {
        registry_address: "terraform-google-modules/network/google",
        repositories: &["terraform-google-network"],
        subdirectories,
        versions: ("2.0.0", "18.2.0"),
        files,
    }
}

const fn build_fabric_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    ModuleStub { registry_address: "", repositories: &["cloud-foundation-fabric"], subdirectories, versions, files }
}

/// For each Standard cluster submodule, one stub per version range. Each `$file` is included in every stub of its
/// `$subdirectory`.
macro_rules! standard_cluster_stubs {
    ($($subdirectory:literal: $($file:literal),+;)*) => {
        &[$(
            build_gke_stub(&[$subdirectory], ("12.0.0", "17.2.0"), embed_files!["gke/main.tf", "gke/from-v12.tf", "gke/defaults-before-v26.tf", $($file),+]),
            build_gke_stub(&[$subdirectory], ("17.2.0", "24.0.0"), embed_files!["gke/main.tf", "gke/from-v17.tf", "gke/defaults-before-v26.tf", $($file),+]),
            build_gke_stub(&[$subdirectory], ("24.0.0", "26.0.0"), embed_files!["gke/main.tf", "gke/from-v24.tf", "gke/defaults-before-v26.tf", $($file),+]),
            build_gke_stub(&[$subdirectory], ("26.0.0", "33.0.0"), embed_files!["gke/main.tf", "gke/from-v26.tf", "gke/defaults-before-v33.tf", $($file),+]),
            build_gke_stub(&[$subdirectory], ("33.0.0", "35.0.0"), embed_files!["gke/main.tf", "gke/from-v26.tf", "gke/defaults-before-v35.tf", $($file),+]),
            build_gke_stub(&[$subdirectory], ("35.0.0", "44.3.0"), embed_files!["gke/main.tf", "gke/from-v26.tf", "gke/defaults-from-v35.tf", $($file),+]),
        )*]
    };
}

/// The stubs of the `safer-cluster` submodules, which have their own defaults and so use no `gke/defaults-*` file.
macro_rules! safer_cluster_stubs {
    ($($subdirectory:literal: $naming_file:literal;)*) => {
        &[$(
            safer_cluster_stubs!($subdirectory, ("12.0.0", "17.2.0"), "gke/from-v12.tf", $naming_file),
            safer_cluster_stubs!($subdirectory, ("17.2.0", "24.0.0"), "gke/from-v17.tf", $naming_file),
            safer_cluster_stubs!($subdirectory, ("24.0.0", "26.0.0"), "gke/from-v24.tf", $naming_file),
            safer_cluster_stubs!($subdirectory, ("26.0.0", "44.3.0"), "gke/from-v26.tf", $naming_file),
        )*]
    };
    ($subdirectory:literal, $versions:expr, $($file:literal),+) => {
        build_gke_stub(&[$subdirectory], $versions, embed_files!["gke/main.tf", "gke/standard.tf", "gke/safer.tf", "gke/beta.tf", $($file),+])
    };
}

/// The stubs of the Autopilot submodules. Their version ranges differ from those of the Standard submodules, because
/// they dropped the default control plane CIDR block in an earlier version.
macro_rules! autopilot_cluster_stubs {
    ($($subdirectory:literal: $access_file:literal;)*) => {
        &[$(
            autopilot_cluster_stubs!($subdirectory, ("20.0.0", "26.0.0"), "gke/defaults-before-v26.tf", $access_file),
            autopilot_cluster_stubs!($subdirectory, ("26.0.0", "30.3.0"), "gke/defaults-before-v33.tf", $access_file),
            autopilot_cluster_stubs!($subdirectory, ("30.3.0", "33.0.0"), "gke/defaults-autopilot-v30.3.tf", $access_file),
            autopilot_cluster_stubs!($subdirectory, ("33.0.0", "44.3.0"), "gke/defaults-from-v35.tf", $access_file),
        )*]
    };
    ($subdirectory:literal, $versions:expr, $($file:literal),+) => {
        build_gke_stub(&[$subdirectory], $versions, embed_files!["gke/main.tf", "gke/autopilot.tf", $($file),+])
    };
}

/// For each Fabric cluster module, one stub per version range. `$mode_file` selects Standard or Autopilot.
macro_rules! fabric_cluster_stubs {
    ($($subdirectory:literal: $mode_file:literal;)*) => {
        &[$(
            fabric_cluster_stubs!($subdirectory, ("22.0.0", "26.0.0"), $mode_file, "fabric-cluster/names-before-v26.tf", "fabric-cluster/private-cluster-config.tf"),
            fabric_cluster_stubs!($subdirectory, ("26.0.0", "33.0.0"), $mode_file, "fabric-cluster/names-before-v33.tf", "fabric-cluster/private-cluster-config.tf"),
            fabric_cluster_stubs!($subdirectory, ("33.0.0", "36.1.0"), $mode_file, "fabric-cluster/names-from-v33.tf", "fabric-cluster/private-cluster-config.tf"),
            fabric_cluster_stubs!($subdirectory, ("36.1.0", "57.1.0"), $mode_file, "fabric-cluster/names-from-v33.tf", "fabric-cluster/access-config.tf"),
        )*]
    };
    ($subdirectory:literal, $versions:expr, $($file:literal),+) => {
        build_fabric_stub(&[$subdirectory], $versions, embed_files!["fabric-cluster/main.tf", $($file),+])
    };
}

/// The stubs of the Fabric `gke-nodepool` module, one for each of `$versions`.
macro_rules! fabric_node_pool_stubs {
    ($($versions:expr => $($file:literal),+;)*) => {
        &[$(build_fabric_stub(&["modules/gke-nodepool"], $versions, embed_files!["fabric-nodepool/main.tf", $($file),+])),*]
    };
}

/// The Google Cloud stubs, in groups. Those of one module are in increasing order of version.
pub(super) const STUB_GROUPS: &[&[ModuleStub]] = &[
    standard_cluster_stubs! {
        "": "gke/standard.tf", "gke/public.tf", "gke/stable.tf", "gke/plain-names.tf";
        "modules/private-cluster": "gke/standard.tf", "gke/private.tf", "gke/stable.tf", "gke/plain-names.tf";
        "modules/private-cluster-update-variant": "gke/standard.tf", "gke/private.tf", "gke/stable.tf", "gke/update-variant.tf";
        "modules/beta-public-cluster": "gke/standard.tf", "gke/public.tf", "gke/beta.tf", "gke/plain-names.tf";
        "modules/beta-public-cluster-update-variant": "gke/standard.tf", "gke/public.tf", "gke/beta.tf", "gke/update-variant.tf";
        "modules/beta-private-cluster": "gke/standard.tf", "gke/private.tf", "gke/beta.tf", "gke/plain-names.tf";
        "modules/beta-private-cluster-update-variant": "gke/standard.tf", "gke/private.tf", "gke/beta.tf", "gke/update-variant.tf";
    },
    safer_cluster_stubs! {
        "modules/safer-cluster": "gke/plain-names.tf";
        "modules/safer-cluster-update-variant": "gke/update-variant.tf";
    },
    autopilot_cluster_stubs! {
        "modules/beta-autopilot-public-cluster": "gke/public.tf";
        "modules/beta-autopilot-private-cluster": "gke/private.tf";
    },
    fabric_cluster_stubs! {
        "modules/gke-cluster-standard": "fabric-cluster/standard.tf";
        "modules/gke-cluster-autopilot": "fabric-cluster/autopilot.tf";
    },
    fabric_node_pool_stubs! {
        ("19.0.0", "27.0.0") => "fabric-nodepool/taint-list.tf", "fabric-nodepool/labels-before-v32.tf",
            "fabric-nodepool/disk-before-v35.1.tf", "fabric-nodepool/pod-range.tf";
        ("27.0.0", "32.0.0") => "fabric-nodepool/taint-map.tf", "fabric-nodepool/labels-before-v32.tf",
            "fabric-nodepool/disk-before-v35.1.tf", "fabric-nodepool/pod-range.tf";
        ("32.0.0", "35.1.0") => "fabric-nodepool/taint-map.tf", "fabric-nodepool/labels-from-v32.tf",
            "fabric-nodepool/disk-before-v35.1.tf", "fabric-nodepool/pod-range.tf";
        ("35.1.0", "39.1.0") => "fabric-nodepool/taint-map.tf", "fabric-nodepool/labels-from-v32.tf",
            "fabric-nodepool/disk-from-v35.1.tf", "fabric-nodepool/pod-range.tf";
        ("39.1.0", "57.1.0") => "fabric-nodepool/taint-map.tf", "fabric-nodepool/labels-from-v32.tf",
            "fabric-nodepool/disk-from-v35.1.tf", "fabric-nodepool/network-config.tf";
    },
    &[
        build_gke_stub(
            &["modules/gke-standard-cluster"],
            ("38.0.0", "44.3.0"),
            embed_files!["gke-resources/standard-cluster.tf"],
        ),
        build_gke_stub(
            &["modules/gke-autopilot-cluster"],
            ("38.0.0", "44.3.0"),
            embed_files!["gke-resources/autopilot-cluster.tf"],
        ),
        build_gke_stub(&["modules/gke-node-pool"], ("38.0.0", "44.3.0"), embed_files!["gke-resources/node-pool.tf"]),
        build_network_stub(&[""], embed_files!["google-network/main.tf"]),
        build_network_stub(&["modules/vpc"], embed_files!["google-network/vpc.tf"]),
        build_network_stub(&["modules/subnets", "modules/subnets-beta"], embed_files!["google-network/subnets.tf"]),
        build_network_stub(&["modules/network-peering"], embed_files!["google-network/peering.tf"]),
        build_fabric_stub(&["modules/net-vpc"], ("19.0.0", "57.1.0"), embed_files!["fabric-vpc/main.tf"]),
    ],
];
