# Stub for StatCan/terraform-azurerm-kubernetes-cluster-nodepool, version 2.2 and later.

variable "eviction_policy" { default = "Delete" }
variable "spot_max_price" { default = -1 }

locals {
  max_surge       = local.is_spot ? null : var.upgrade_max_surge
  eviction_policy = local.is_spot ? var.eviction_policy : null
  spot_max_price  = local.is_spot ? var.spot_max_price : null
}
