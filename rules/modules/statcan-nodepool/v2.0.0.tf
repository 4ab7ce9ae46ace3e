# Stub for StatCan/terraform-azurerm-kubernetes-cluster-nodepool, version 2.0.0, which sets `max_surge` even on a Spot
# node pool.

locals {
  max_surge       = var.upgrade_max_surge
  eviction_policy = null
  spot_max_price  = null
}
