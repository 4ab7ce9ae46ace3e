# Stub for the GKE cluster modules of cloud-foundation-fabric, version 36.1 and later, where nodes are private unless
# `access_config.private_nodes` is false.

variable "access_config" { default = {} }

locals {
  has_private_nodes    = try(var.access_config.private_nodes, null) != false
  control_plane_cidr   = try(var.access_config.master_ipv4_cidr_block, null)
  control_plane_subnet = try(var.access_config.ip_access.private_endpoint_config.endpoint_subnetwork, null)
}
