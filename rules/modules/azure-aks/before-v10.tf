# Stub for Azure/aks/azurerm, versions before 10, where a subnet input is an ID string.

variable "vnet_subnet_id" { default = null }
variable "pod_subnet_id" { default = null }
variable "agents_taints" { default = null }

locals {
  vnet_subnet_id      = var.vnet_subnet_id
  pod_subnet_id       = var.pod_subnet_id
  default_pool_taints = var.agents_taints

  # The subnet keys of a `node_pools` element that these versions read.
  subnet_keys = ["vnet_subnet_id", "pod_subnet_id"]
  # Maps each subnet key that these versions ignore to the reason that poolint reports.
  subnet_ignored_reasons = {
    vnet_subnet = "versions of the module before 10 use `vnet_subnet_id` instead"
    pod_subnet  = "versions of the module before 10 use `pod_subnet_id` instead"
  }
}
