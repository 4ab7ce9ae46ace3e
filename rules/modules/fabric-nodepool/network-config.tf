# Stub for cloud-foundation-fabric//modules/gke-nodepool, version 39.1 and later, where `pod_range` is an attribute of
# `network_config`.

variable "network_config" { default = null }

locals {
  network_config = {
    pod_range                     = try(var.network_config.pod_range.name, null)
    pod_ipv4_cidr_block           = try(var.network_config.pod_range.cidr, null)
    create_pod_range              = try(var.network_config.pod_range.create, null)
    enable_private_nodes          = try(var.network_config.enable_private_nodes, null)
    pod_cidr_overprovision_config = { disabled = try(var.network_config.pod_cidr_overprovisioning_disabled, null) }
  }
}
