//! Declares the constraints of Kubernetes itself, and those that several clouds share.

const LABEL_GUIDE_URL: &str = "https://github.com/kubernetes/website/blob/3b6a7ecab88cf24312e393c1c61ff48db332d501/content/en/docs/concepts/overview/working-with-objects/labels.md";
const TAINT_PARSER_URL: &str =
    "https://github.com/kubernetes/kubernetes/blob/0138a19faba9a5c5379bcd8ba328cdd7cf139086/pkg/util/taints/taints.go";
const VERSION_SKEW_POLICY_URL: &str = "https://github.com/kubernetes/website/blob/3b6a7ecab88cf24312e393c1c61ff48db332d501/content/en/releases/version-skew-policy.md";
const AKS_UPGRADE_GUIDE_URL: &str = "https://github.com/MicrosoftDocs/azure-aks-docs/blob/31fa5fd0ff5eb81c290a1f023da94071f263554f/articles/aks/supported-kubernetes-versions.md";
const EKS_VERSION_ERROR_URL: &str = "https://github.com/badmintoncryer/cdk-preflight/blob/3b1c9661bea1316e52bfd3555a961718188723aa/rules/eks/pf-eks-nodegroup-version-matches-cluster/meta.yaml";
const GKE_CLUSTER_RESOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/resource_container_cluster.go";

super::declare_constraints! {
    LABEL_KEY_SYNTAX {
        id: "label-key-syntax",
        rule: LabelInvalid,
        severity: Error,
        summary: "A node label key is an optional DNS prefix and a name of at most 63 letters, digits, `-`, `_` and `.`.",
        sources: [
            LABEL_GUIDE_URL,
            "https://github.com/badmintoncryer/cdk-preflight/blob/3b1c9661bea1316e52bfd3555a961718188723aa/rules/eks/pf-eks-nodegroup-label-key-format/meta.yaml",
        ],
        verified_on: "2027-01-08",
    }
    LABEL_VALUE_SYNTAX {
        id: "label-value-syntax",
        rule: LabelInvalid,
        severity: Error,
        summary: "A node label value is at most 63 letters, digits, `-`, `_` and `.`, with a letter or a digit at each end.",
        sources: [LABEL_GUIDE_URL],
        verified_on: "2027-01-08",
    }
    KUBELET_LABEL_DOMAIN {
        id: "kubelet-label-domain",
        rule: LabelReserved,
        severity: Error,
        summary: "The kubelet rejects most node labels in the `kubernetes.io` and `k8s.io` domains, and fails to start.",
        sources: [
            "https://github.com/kubernetes/website/blob/3b6a7ecab88cf24312e393c1c61ff48db332d501/content/en/docs/reference/command-line-tools-reference/kubelet.md",
            "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3346",
        ],
        verified_on: "2027-01-08",
    }
    TAINT_KEY_SYNTAX {
        id: "taint-key-syntax",
        rule: TaintInvalid,
        severity: Error,
        summary: "A taint key has the syntax of a label key.",
        sources: [
            TAINT_PARSER_URL,
            "https://github.com/badmintoncryer/cdk-preflight/blob/3b1c9661bea1316e52bfd3555a961718188723aa/rules/eks/pf-eks-nodegroup-taint-key-format/meta.yaml",
        ],
        verified_on: "2027-01-08",
    }
    TAINT_VALUE_SYNTAX {
        id: "taint-value-syntax",
        rule: TaintInvalid,
        severity: Error,
        summary: "A taint value has the syntax of a label value.",
        sources: [TAINT_PARSER_URL],
        verified_on: "2027-01-08",
    }
    TAINT_EFFECT {
        id: "taint-effect",
        rule: TaintInvalid,
        severity: Error,
        summary: "A taint effect is `NoSchedule`, `PreferNoSchedule` or `NoExecute`, in the provider's spelling.",
        sources: [
            TAINT_PARSER_URL,
            "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/eks/node_group.go",
        ],
        verified_on: "2027-01-08",
    }
    MIN_COUNT_ABOVE_MAX {
        id: "min-count-above-max",
        rule: PoolCount,
        severity: Error,
        summary: "An autoscaled node pool's minimum node count is at most its maximum.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-azurerm/blob/0c50f4d4a0b4231c782750824dd031a4905a6361/internal/services/containers/resources/kubernetes_cluster_node_pool/r_create.go",
            "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/resource_container_node_pool.go",
            "https://github.com/boto/botocore/blob/d5523f5a7dd3c4354bf1a95f19c201ad8a213151/botocore/data/autoscaling/2011-01-01/service-2.json",
            "https://github.com/sassoftware/viya4-iac-aws/issues/298",
            "https://github.com/ministryofjustice/cloud-platform-infrastructure/pull/4595",
        ],
        verified_on: "2027-01-08",
    }
    AUTOSCALING_RANGE_EMPTY {
        id: "autoscaling-range-empty",
        rule: PoolCount,
        severity: Warning,
        summary: "On DigitalOcean, Linode and Scaleway, an autoscaled node pool's minimum node count is at most its maximum.",
        sources: [
            "https://github.com/digitalocean/openapi/blob/149a01dedf767156f856c708c478bf23740fad64/specification/resources/kubernetes/models/node_pool.yml",
            "https://github.com/linode/terraform-provider-linode/blob/10346d4060a5c4bb1d2b5c2b4d5e93283ba912b5/docs/resources/lke_node_pool.md",
            "https://github.com/scaleway/terraform-provider-scaleway/blob/d7a312b1c41b5c76cdcdcc6f228d55edbf3932eb/docs/resources/k8s_pool.md",
        ],
        verified_on: "2027-01-08",
    }
    VERSION_TRUNCATED {
        id: "version-truncated",
        rule: VersionInvalid,
        severity: Error,
        summary: "A Kubernetes version keeps its trailing zero: the number `1.30` converts to the string `\"1.3\"`.",
        sources: ["https://github.com/hashicorp/terraform-provider-aws/issues/37722"],
        verified_on: "2027-01-08",
    }
    MINIMUM_VERSION_TRUNCATED {
        id: "minimum-version-truncated",
        rule: VersionInvalid,
        severity: Warning,
        summary: "A GKE version keeps its trailing zero, although an existing cluster ignores a `min_master_version` of `\"1.3\"` and is not upgraded.",
        sources: [GKE_CLUSTER_RESOURCE_URL],
        verified_on: "2027-01-08",
    }
    NODE_VERSION_TOO_OLD {
        id: "node-version-too-old",
        rule: VersionSkew,
        severity: Error,
        summary: "A node pool is at most three minor versions behind its control plane, or two on GKE and before Kubernetes 1.28.",
        sources: [
            VERSION_SKEW_POLICY_URL,
            AKS_UPGRADE_GUIDE_URL,
            EKS_VERSION_ERROR_URL,
            "https://cloud.google.com/kubernetes-engine/versioning",
        ],
        verified_on: "2027-01-08",
    }
    NODE_VERSION_TOO_NEW {
        id: "node-version-too-new",
        rule: VersionSkew,
        severity: Error,
        summary: "A node pool is not newer than its control plane.",
        sources: [VERSION_SKEW_POLICY_URL, "https://github.com/rancher/rancher/issues/33426", EKS_VERSION_ERROR_URL],
        verified_on: "2027-01-08",
    }
    NODE_VERSION_ABOVE_MINIMUM {
        id: "node-version-above-minimum",
        rule: VersionSkew,
        severity: Warning,
        summary: "A GKE node pool is not newer than `min_master_version`, unless the control plane has been upgraded past that minimum.",
        sources: [GKE_CLUSTER_RESOURCE_URL, "https://github.com/hashicorp/terraform-provider-google/issues/6405"],
        verified_on: "2027-01-08",
    }
    CIDR_NOTATION {
        id: "cidr-notation",
        rule: CidrInvalid,
        severity: Error,
        summary: "A CIDR block is an IP address and a prefix length.",
        sources: [
            "https://github.com/hashicorp/terraform-plugin-sdk/blob/1f5baf68d473d9fd471022485451e629d856c475/helper/validation/network.go",
            "https://github.com/hashicorp/terraform-provider-aws/blob/1666bf4cdcd065b8665545eba88ac5e5511f3a39/internal/service/ec2/vpc_.go",
        ],
        verified_on: "2027-01-08",
    }
}
