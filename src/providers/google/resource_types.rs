//! The resource types that the Google adapter reads.

/// A GKE cluster, with its default and inline node pools.
pub(super) const CLUSTER: &str = "google_container_cluster";
/// A GKE node pool that is declared outside its cluster.
pub(super) const NODE_POOL: &str = "google_container_node_pool";
/// A VPC network.
pub(super) const NETWORK: &str = "google_compute_network";
/// A subnet, with its secondary ranges.
pub(super) const SUBNET: &str = "google_compute_subnetwork";
/// One direction of a VPC network peering.
pub(super) const PEERING: &str = "google_compute_network_peering";
/// A global IP address, or a CIDR block that is allocated for private services access.
pub(super) const GLOBAL_ADDRESS: &str = "google_compute_global_address";
/// A Compute Engine VM, which may be a self-managed Kubernetes node.
pub(super) const INSTANCE: &str = "google_compute_instance";
/// A static route of a VPC network.
pub(super) const ROUTE: &str = "google_compute_route";
