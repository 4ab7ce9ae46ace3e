//! The URLs that the GKE and Google Cloud constraints cite as their sources.

/// The provider's implementation of `google_container_cluster`.
pub(crate) const PROVIDER_CLUSTER_SOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/resource_container_cluster.go";
/// The implementation of `google_container_cluster` in provider 6.10.
pub(crate) const PROVIDER_CLUSTER_SOURCE_V6_10_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/72ca3b4fa394af51936356c4b03fdc487182aad3/google/services/container/resource_container_cluster.go";
/// The provider's acceptance tests of `google_container_cluster`.
pub(crate) const CLUSTER_TESTS_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/resource_container_cluster_test.go";
/// The provider's implementation of `google_container_node_pool`.
pub(crate) const PROVIDER_POOL_SOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/resource_container_node_pool.go";
/// The provider's implementation of the `node_config` block.
pub(crate) const PROVIDER_NODE_CONFIG_SOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/container/node_config.go";
/// The provider's implementation of `google_compute_subnetwork`.
pub(crate) const PROVIDER_SUBNET_SOURCE_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/google/services/compute/resource_compute_subnetwork.go";
/// The documentation of `google_container_cluster`.
pub(crate) const CLUSTER_DOCS_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/website/docs/r/container_cluster.html.markdown";
/// The documentation of `google_container_cluster` in provider 4.x.
pub(crate) const CLUSTER_DOCS_V4_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/8f7a25cfbd4e7e10e744dea8d402ed4ebc8fc68e/website/docs/r/container_cluster.html.markdown";
/// The documentation of `google_container_node_pool`.
pub(crate) const POOL_DOCS_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/website/docs/r/container_node_pool.html.markdown";
/// The documentation of `google_compute_subnetwork`.
pub(crate) const SUBNET_DOCS_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/website/docs/r/compute_subnetwork.html.markdown";
/// The documentation of `google_compute_instance`.
pub(crate) const INSTANCE_DOCS_URL: &str = "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/website/docs/r/compute_instance.html.markdown";
/// The changelog of the google provider.
pub(crate) const PROVIDER_CHANGELOG_URL: &str =
    "https://github.com/hashicorp/terraform-provider-google/blob/e0751db135ccff7ab683477fd3885de283101818/CHANGELOG.md";
/// The definition of the GKE API.
pub(crate) const CONTAINER_API_URL: &str = "https://github.com/googleapis/googleapis/blob/376e6be375320fe2b5c3539e2de10752406fff4b/google/container/v1/cluster_service.proto";
/// The definition of the Compute Engine API.
pub(crate) const COMPUTE_API_URL: &str = "https://github.com/googleapis/googleapis/blob/376e6be375320fe2b5c3539e2de10752406fff4b/google/cloud/compute/v1/compute.proto";
/// The node pool module of Google's Cluster Toolkit.
pub(crate) const CLUSTER_TOOLKIT_URL: &str = "https://github.com/GoogleCloudPlatform/cluster-toolkit/blob/a7165750089a093395db838c58eabef7ff2bdf52/modules/compute/gke-node-pool/main.tf";
/// The GKE guide to the maximum pods per node.
pub(crate) const MAX_PODS_GUIDE_URL: &str = "https://cloud.google.com/kubernetes-engine/docs/how-to/flexible-pod-cidr";
/// The GKE guide to compact placement.
pub(crate) const COMPACT_PLACEMENT_GUIDE_URL: &str =
    "https://cloud.google.com/kubernetes-engine/docs/how-to/compact-placement";
/// The guide to GKE Sandbox.
pub(crate) const SANDBOX_GUIDE_URL: &str = "https://cloud.google.com/kubernetes-engine/docs/concepts/sandbox-pods";
/// The guide to VPC subnets.
pub(crate) const SUBNETS_GUIDE_URL: &str = "https://cloud.google.com/vpc/docs/subnets";
