//! The descriptors of the AKS and Azure limits that the azurerm adapter (in `providers`) attaches to the model.
//!
//! The two network peering constraints also apply to Google Cloud. The `pub(crate)` URL constants are also cited by the
//! constraints in `rules::constraints::aks`.

use crate::descriptors::declare_constraints;

/// The azurerm source code of `azurerm_kubernetes_cluster_node_pool`.
pub(crate) const NODE_POOL_RESOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/8d8282ef5bee6861b43a9532e948498e3355c0cb/internal/services/containers/kubernetes_cluster_node_pool_resource.go";
/// The azurerm source code of the `default_node_pool` block.
pub(crate) const DEFAULT_NODE_POOL_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/8d8282ef5bee6861b43a9532e948498e3355c0cb/internal/services/containers/kubernetes_nodepool.go";
/// The source code of the `default_node_pool` block in azurerm 3.48.
pub(crate) const DEFAULT_NODE_POOL_3_48_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/37a4b2577652ea0b52a7fe0562bcfd6eeb8610fc/internal/services/containers/kubernetes_nodepool.go";
/// The azurerm source code that validates `azurerm_kubernetes_cluster`.
pub(crate) const CLUSTER_VALIDATION_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/8d8282ef5bee6861b43a9532e948498e3355c0cb/internal/services/containers/kubernetes_cluster_validate.go";
/// The source code that validates `azurerm_kubernetes_cluster` in azurerm 3.48.
pub(crate) const CLUSTER_VALIDATION_3_48_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/37a4b2577652ea0b52a7fe0562bcfd6eeb8610fc/internal/services/containers/kubernetes_cluster_validate.go";
const NAME_VALIDATION_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/8d8282ef5bee6861b43a9532e948498e3355c0cb/internal/services/containers/validate/kubernetes.go";
/// The azurerm documentation of `azurerm_kubernetes_cluster`.
pub(crate) const CLUSTER_DOCUMENTATION_URL: &str = "https://github.com/hashicorp/terraform-provider-azurerm/blob/8d8282ef5bee6861b43a9532e948498e3355c0cb/website/docs/r/kubernetes_cluster.html.markdown";
/// The AKS release notes.
pub(crate) const RELEASE_NOTES_URL: &str =
    "https://github.com/Azure/AKS/blob/3cc2f527711fc62669d75c8a82a264e1c5462286/CHANGELOG.md";
const VIRTUAL_NETWORK_FAQ_URL: &str = "https://github.com/MicrosoftDocs/azure-docs/blob/98af06ebcfa2ac14f1073f817e34e18db4cf7f52/articles/virtual-network/virtual-networks-faq.md";

declare_constraints! {
    POOL_NAME {
        id: "aks-pool-name",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "A node pool's `name` and `temporary_name_for_rotation` are 1 to 12 lowercase letters and digits, begin with a letter, and are not `aksmanagedap`.",
        sources: [NAME_VALIDATION_URL, RELEASE_NOTES_URL],
        verified_on: "2027-01-08",
    }
    WINDOWS_POOL_NAME {
        id: "aks-windows-pool-name",
        rule: PoolNameInvalid,
        severity: Error,
        summary: "A Windows node pool's `name` is 1 to 6 lowercase letters and digits, and begins with a letter.",
        sources: [
            "https://learn.microsoft.com/azure/aks/create-node-pools",
            "https://github.com/jenkins-infra/azure/pull/284",
        ],
        verified_on: "2027-01-08",
    }
    VERSION_FORMAT {
        id: "aks-version-format",
        rule: VersionInvalid,
        severity: Error,
        summary: "`kubernetes_version` and `orchestrator_version` have the form `1.33` or `1.33.2`.",
        sources: [
            "https://learn.microsoft.com/azure/aks/supported-kubernetes-versions",
            "https://github.com/Azure/azure-powershell/issues/8526",
        ],
        verified_on: "2027-01-08",
    }
    NODE_COUNT_RANGE {
        id: "aks-node-count-range",
        rule: PoolCount,
        severity: Error,
        summary: "`node_count`, `min_count` and `max_count` are 0 to 1000, or 1 to 1000 in `default_node_pool`.",
        sources: [NODE_POOL_RESOURCE_URL, DEFAULT_NODE_POOL_URL],
        verified_on: "2027-01-08",
    }
    NODE_COUNT_OUTSIDE_BOUNDS {
        id: "aks-node-count-outside-bounds",
        rule: PoolCount,
        severity: Warning,
        summary: "An autoscaled `default_node_pool` has a `node_count` from `min_count` to `max_count`, which azurerm checks only on creation.",
        sources: [DEFAULT_NODE_POOL_URL],
        verified_on: "2027-01-08",
    }
    MAX_PODS_RANGE {
        id: "aks-max-pods-range",
        rule: PoolMaxPods,
        severity: Error,
        summary: "`max_pods` is 10 to 250.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning"],
        verified_on: "2027-01-08",
    }
    LABEL_PREFIX {
        id: "aks-label-prefix",
        rule: LabelReserved,
        severity: Error,
        summary: "No key of `node_labels` begins with `kubernetes.azure.com/`.",
        sources: [
            "https://learn.microsoft.com/azure/aks/use-labels",
            "https://github.com/ams0/aks-nvme-ssd-provisioner/issues/5",
        ],
        verified_on: "2027-01-08",
    }
    KUBERNETES_LABEL {
        id: "aks-kubernetes-label",
        rule: LabelReserved,
        severity: Error,
        summary: "No key of `node_labels` is a well-known Kubernetes label, such as `kubernetes.io/os` or `node.kubernetes.io/instance-type`.",
        sources: ["https://learn.microsoft.com/azure/aks/use-labels", "https://github.com/Azure/AKS/issues/2866"],
        verified_on: "2027-01-08",
    }
    PRIORITY_LABEL_WITHOUT_SPOT {
        id: "aks-priority-label-without-spot",
        rule: LabelReserved,
        severity: Note,
        summary: "Only a Spot node pool has `kubernetes.azure.com/scalesetpriority` in `node_labels`, although AKS accepts it on others.",
        sources: ["https://learn.microsoft.com/azure/aks/use-labels"],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_SIZE {
        id: "aks-service-cidr-size",
        rule: CidrSize,
        severity: Warning,
        summary: "An IPv4 `service_cidr` is no larger than a /12.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning"],
        verified_on: "2027-01-08",
    }
    AZURE_SUBNET_SIZE {
        id: "azure-subnet-size",
        rule: CidrSize,
        severity: Error,
        summary: "A subnet's `address_prefixes` are /2 to /29 for IPv4, and /64 for IPv6.",
        sources: [VIRTUAL_NETWORK_FAQ_URL, "https://github.com/MicrosoftDocs/azure-docs/issues/35668"],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_RESERVED {
        id: "aks-service-cidr-reserved",
        rule: CidrReserved,
        severity: Error,
        summary: "`service_cidr` does not overlap 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 or 192.0.2.0/24.",
        sources: [
            "https://learn.microsoft.com/azure/aks/concepts-network-cni-overview",
            "https://github.com/Azure/AKS/issues/2234",
        ],
        verified_on: "2027-01-08",
    }
    POD_CIDR_RESERVED {
        id: "aks-pod-cidr-reserved",
        rule: CidrReserved,
        severity: Warning,
        summary: "`pod_cidr` does not overlap 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 or 192.0.2.0/24; existing clusters are exempt.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-network-cni-overview", RELEASE_NOTES_URL],
        verified_on: "2027-01-08",
    }
    NETWORK_CIDR_RESERVED {
        id: "aks-network-cidr-reserved",
        rule: CidrReserved,
        severity: Error,
        summary: "The subnets of a cluster's virtual network do not overlap 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 or 192.0.2.0/24.",
        sources: ["https://learn.microsoft.com/azure/aks/configure-kubenet", RELEASE_NOTES_URL],
        verified_on: "2027-01-08",
    }
    AZURE_NETWORK_CIDR_RESERVED {
        id: "azure-network-cidr-reserved",
        rule: CidrReserved,
        severity: Error,
        summary: "`address_space` and `address_prefixes` do not overlap 224.0.0.0/4, 127.0.0.0/8, 169.254.0.0/16 or 168.63.129.16/32.",
        sources: [VIRTUAL_NETWORK_FAQ_URL],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_OVERLAPS_SUBNET {
        id: "aks-service-cidr-overlaps-subnet",
        rule: CidrOverlap,
        severity: Error,
        summary: "`service_cidr` overlaps no subnet of the cluster's virtual network.",
        sources: ["https://github.com/Azure/AKS/issues/1117", "https://github.com/Azure/AKS/issues/3551"],
        verified_on: "2027-01-08",
    }
    POD_CIDR_OVERLAPS_SUBNET {
        id: "aks-pod-cidr-overlaps-subnet",
        rule: CidrOverlap,
        severity: Error,
        summary: "In overlay mode, `pod_cidr` overlaps no subnet of the cluster's virtual network.",
        sources: [RELEASE_NOTES_URL, "https://github.com/Azure/AKS-Construction/issues/403"],
        verified_on: "2027-01-08",
    }
    SERVICE_CIDR_OVERLAPS_POD_CIDR {
        id: "aks-service-cidr-overlaps-pod-cidr",
        rule: CidrOverlap,
        severity: Warning,
        summary: "`service_cidr` does not overlap `pod_cidr`.",
        sources: ["https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay"],
        verified_on: "2027-01-08",
    }
    CIDR_OVERLAPS_PEERED_NETWORK {
        id: "aks-cidr-overlaps-peered-network",
        rule: CidrOverlap,
        severity: Warning,
        summary: "A `service_cidr` or `pod_cidr` other than the default overlaps no peered network, which pods could then not reach.",
        sources: ["https://github.com/Azure/AKS/issues/1175", "https://github.com/Azure/AKS/issues/3159"],
        verified_on: "2027-01-08",
    }
    DEFAULT_CIDR_OVERLAPS_PEERED_NETWORK {
        id: "aks-default-cidr-overlaps-peered-network",
        rule: CidrOverlap,
        severity: Note,
        summary: "The default `service_cidr` (10.0.0.0/16) and `pod_cidr` (10.244.0.0/16) overlap no peered network.",
        sources: ["https://github.com/Azure/AKS/issues/1175", "https://github.com/Azure/AKS/issues/3159"],
        verified_on: "2027-01-08",
    }
    AZURE_SUBNETS_OVERLAP {
        id: "azure-subnets-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "The subnets of a virtual network do not overlap.",
        sources: [VIRTUAL_NETWORK_FAQ_URL, "https://github.com/Azure/azure-cli/issues/10917"],
        verified_on: "2027-01-08",
    }
    PEERED_NETWORKS_OVERLAP {
        id: "peered-networks-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "On Azure and Google Cloud, two peered networks do not overlap.",
        sources: [
            VIRTUAL_NETWORK_FAQ_URL,
            "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/website/docs/r/compute_network_peering.html.markdown",
        ],
        verified_on: "2027-01-08",
    }
    PEERS_OF_NETWORK_OVERLAP {
        id: "peers-of-network-overlap",
        rule: CidrOverlap,
        severity: Error,
        summary: "On Azure and Google Cloud, two networks that are peered with the same network do not overlap.",
        sources: [
            "https://github.com/Azure/ResourceModules/issues/731",
            "https://cloud.google.com/kubernetes-engine/docs/troubleshooting/network-isolation",
        ],
        verified_on: "2027-01-08",
    }
}
