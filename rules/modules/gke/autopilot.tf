# Stub for terraform-google-modules/kubernetes-engine/google: the Autopilot cluster submodules, which have no node
# pools.

resource "google_container_cluster" "primary" {
  project                = var.project_id
  name                   = var.name
  location               = local.location
  node_locations         = local.node_locations
  network                = local.network
  subnetwork             = local.subnetwork
  cluster_ipv4_cidr      = var.cluster_ipv4_cidr
  min_master_version     = local.master_version
  resource_labels        = var.cluster_resource_labels
  ip_allocation_policy   = local.ip_allocation_policy
  private_cluster_config = local.private_cluster_config
  enable_autopilot       = true
}
