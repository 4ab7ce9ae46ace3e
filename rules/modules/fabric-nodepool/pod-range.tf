# Stub for cloud-foundation-fabric//modules/gke-nodepool, versions before 39.1, where `pod_range` is a separate input.

variable "pod_range" { default = null }

locals {
  network_config = {
    pod_range            = try(var.pod_range.secondary_pod_range.name, null)
    pod_ipv4_cidr_block  = try(var.pod_range.secondary_pod_range.cidr, null)
    create_pod_range     = try(var.pod_range.secondary_pod_range.create, null)
    enable_private_nodes = try(var.pod_range.secondary_pod_range.enable_private_nodes, null)
  }
}
