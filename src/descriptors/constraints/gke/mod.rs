//! The limits of GKE and Google Cloud that the adapter attaches to the model, such as name formats and range sizes.
//!
//! The constraints with checks of their own are in `rules::constraints::gke`.

pub(crate) mod sources;

super::declare_constraints! {
    MAX_PODS_RANGE {
        id: "gke-max-pods-range",
        rule: PoolMaxPods,
        severity: Error,
        summary: "`max_pods_per_node` and `default_max_pods_per_node` are from 8 to 512.",
        sources: [sources::MAX_PODS_GUIDE_URL],
        verified_on: "2027-01-08",
    }
    NEGATIVE_NODE_COUNT {
        id: "gke-negative-node-count",
        rule: PoolCount,
        severity: Error,
        summary: "`node_count` and the limits in `autoscaling` are not negative.",
        sources: [sources::PROVIDER_POOL_SOURCE_URL],
        verified_on: "2027-01-08",
    }
    POOL_NAME_FORMAT {
        id: "gke-pool-name-format",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "A node pool's `name` is 1 to 40 lower-case letters, digits and `-`, with a letter first and no `-` last.",
        sources: ["https://github.com/hashicorp/terraform-provider-google/issues/3411"],
        verified_on: "2027-01-08",
    }
    NAME_PREFIX_FORMAT {
        id: "gke-name-prefix-format",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "A `name_prefix` is at most 31 lower-case letters, digits and `-`, or 14 before provider 8.0, with a letter first.",
        sources: [
            sources::PROVIDER_POOL_SOURCE_URL,
            sources::PROVIDER_CHANGELOG_URL,
            "https://github.com/hashicorp/terraform-provider-google/issues/3411",
        ],
        verified_on: "2027-01-08",
    }
    RESERVED_LABEL {
        id: "gke-reserved-label",
        rule: LabelReserved,
        severity: Error,
        summary: "`labels` has neither `sandbox.gke.io/runtime` nor a key that starts with `kubernetes.io/`.",
        sources: [
            sources::CLUSTER_DOCS_URL,
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/252",
        ],
        verified_on: "2027-01-08",
    }
    POD_RANGE_SIZE {
        id: "gke-pod-range-size",
        rule: CidrSize,
        severity: Error,
        summary: "A pod range is a /24 or larger, or a /28 or larger if `cluster_secondary_range_name` selects it.",
        sources: [sources::MAX_PODS_GUIDE_URL, "https://github.com/GoogleCloudPlatform/oss-test-infra/pull/1650"],
        verified_on: "2027-01-08",
    }
    SERVICE_RANGE_SIZE {
        id: "gke-service-range-size",
        rule: CidrSize,
        severity: Error,
        summary: "A service range is from /16 to /27, or to /28 if `services_secondary_range_name` selects it.",
        sources: ["https://github.com/rancher/rancher/issues/32207"],
        verified_on: "2027-01-08",
    }
    CONTROL_PLANE_RANGE_SIZE {
        id: "gke-control-plane-range-size",
        rule: CidrSize,
        severity: Error,
        summary: "`master_ipv4_cidr_block` is a /28.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
    }
    CONTROL_PLANE_HOST_BITS {
        id: "gke-control-plane-host-bits",
        rule: CidrInvalid,
        severity: Error,
        summary: "`master_ipv4_cidr_block` has no host bits set.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
    }
    CONTROL_PLANE_OVERLAP {
        id: "gke-control-plane-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "`master_ipv4_cidr_block` overlaps no primary or secondary range of the cluster's network.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
    }
    CONTROL_PLANE_PEER_OVERLAP {
        id: "gke-control-plane-peer-overlap",
        rule: CidrOverlap,
        severity: Warning,
        summary: "`master_ipv4_cidr_block` overlaps neither another cluster's in the same network nor a range of a peered network.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
    }
    NETWORK_TAG_FORMAT {
        id: "gce-network-tag-format",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "Each of `tags` is 1 to 63 lower-case letters, digits and `-`, with a letter first and no `-` last.",
        sources: [sources::COMPUTE_API_URL, sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
    }
    LABEL_FORMAT {
        id: "gce-label-format",
        rule: LabelInvalid,
        severity: Error,
        summary: "A key or a value in `resource_labels`, or in an instance's `labels`, is at most 63 lower-case letters, digits, `_` and `-`, and a key starts with a letter.",
        sources: [
            "https://github.com/cloudfoundry-incubator/kubo-deployment/issues/159",
            "https://github.com/scylladb/scylla-cluster-tests/issues/13147",
        ],
        verified_on: "2027-01-08",
    }
    SUBNET_RANGE_SIZE {
        id: "gce-subnet-range-size",
        rule: CidrSize,
        severity: Warning,
        summary: "The `ip_cidr_range` of a subnet or a secondary range is a /29 or larger.",
        sources: [sources::SUBNETS_GUIDE_URL],
        verified_on: "2027-01-08",
    }
    PROHIBITED_RANGE {
        id: "gce-prohibited-range",
        rule: CidrReserved,
        severity: Warning,
        summary: "A primary or secondary range overlaps none of 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16, 199.36.153.4/30, 199.36.153.8/30 and 224.0.0.0/4, and is not 255.255.255.255/32.",
        sources: [sources::SUBNETS_GUIDE_URL],
        verified_on: "2027-01-08",
    }
    AUTO_MODE_RANGE {
        id: "gce-auto-mode-range",
        rule: CidrReserved,
        severity: Error,
        summary: "A subnet that is added to a network with `auto_create_subnetworks` does not overlap 10.128.0.0/9.",
        sources: ["https://github.com/cloudfoundry/bosh-google-cpi-release/issues/262"],
        verified_on: "2027-01-08",
    }
    SUBNET_OVERLAP {
        id: "gce-subnet-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "No two primary or secondary ranges of a network overlap, in any region.",
        sources: [sources::SUBNET_DOCS_URL, "https://github.com/tranquilitybase-io/tb-gcp/issues/160"],
        verified_on: "2027-01-08",
    }
    SERVICE_PEERING_OVERLAP {
        id: "gce-service-peering-overlap",
        rule: CidrOverlap,
        severity: Warning,
        summary: "A `google_compute_global_address` for `VPC_PEERING` overlaps no other range of its network.",
        sources: ["https://github.com/GoogleCloudPlatform/cloud-foundation-fabric/issues/576"],
        verified_on: "2027-01-08",
    }
    NODE_POD_CIDR_OVERLAP {
        id: "gce-node-pod-cidr-overlap",
        rule: CidrOverlap,
        // Compute Engine does not read this metadata key. Only the routes to the range fail.
        severity: Warning,
        summary: "The `pod-cidr` in an instance's `metadata` overlaps neither another node's nor a subnet.",
        sources: ["https://github.com/SUSE/ha-sap-terraform-deployments/issues/655"],
        verified_on: "2027-01-08",
    }
}
