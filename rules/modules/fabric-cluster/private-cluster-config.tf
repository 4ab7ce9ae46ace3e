# Stub for the GKE cluster modules of cloud-foundation-fabric, versions before 36.1, where nodes have public IP
# addresses unless `private_cluster_config` is set.

variable "private_cluster_config" { default = null }

locals {
  has_private_nodes    = var.private_cluster_config != null
  control_plane_cidr   = try(var.vpc_config.master_ipv4_cidr_block, null)
  control_plane_subnet = try(var.vpc_config.master_endpoint_subnetwork, null)
}
