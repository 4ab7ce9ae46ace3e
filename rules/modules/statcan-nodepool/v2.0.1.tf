# Stub for StatCan/terraform-azurerm-kubernetes-cluster-nodepool, versions 2.0.1 to 2.1.

locals {
  max_surge       = local.is_spot ? null : var.upgrade_max_surge
  eviction_policy = null
  spot_max_price  = null
}
