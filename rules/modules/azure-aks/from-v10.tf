# Stub for Azure/aks/azurerm, version 10 and later, where a subnet input is an object with an `id` attribute.

variable "vnet_subnet" { default = null }
variable "pod_subnet" { default = null }
variable "agents_pool_max_surge" { default = "10%" }
variable "network_ip_versions" { default = null }
variable "net_profile_service_cidrs" { default = null }
variable "net_profile_pod_cidrs" { default = null }

locals {
  vnet_subnet_id      = try(var.vnet_subnet.id, null)
  pod_subnet_id       = try(var.pod_subnet.id, null)
  default_pool_taints = null

  # The subnet keys of a `node_pools` element that these versions read.
  subnet_keys = ["vnet_subnet", "pod_subnet"]
  # Maps each subnet key that these versions ignore to the reason that poolint reports.
  subnet_ignored_reasons = {
    vnet_subnet_id = "version 10 and later of the module use `vnet_subnet = { id = ... }` instead"
    pod_subnet_id  = "version 10 and later of the module use `pod_subnet = { id = ... }` instead"
  }
}
