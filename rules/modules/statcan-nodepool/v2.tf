# Stub for StatCan/terraform-azurerm-kubernetes-cluster-nodepool, version 2.

variable "vnet_subnet_id" { default = null }
variable "pod_subnet_id" { default = null }
variable "mode" { default = "User" }
variable "node_count" { default = null }
variable "node_labels" { default = {} }
variable "node_taints" { default = [] }
variable "os_disk_size_gb" { default = 256 }
variable "os_disk_type" { default = "Managed" }
variable "upgrade_max_surge" { default = "33%" }
variable "vm_priority" { default = "Regular" }

locals {
  is_spot = var.vm_priority == "Spot"
}

resource "azurerm_kubernetes_cluster_node_pool" "this" {
  name                    = var.name
  kubernetes_cluster_id   = var.kubernetes_cluster_id
  orchestrator_version    = var.kubernetes_version
  vm_size                 = var.vm_size
  zones                   = var.availability_zones
  os_type                 = var.os_type
  max_pods                = var.max_pods
  host_encryption_enabled = var.enable_host_encryption
  node_public_ip_enabled  = false
  mode                    = var.mode
  vnet_subnet_id          = var.vnet_subnet_id
  pod_subnet_id           = var.pod_subnet_id
  node_labels             = var.node_labels
  node_taints             = var.node_taints
  os_disk_size_gb         = var.os_disk_size_gb
  os_disk_type            = var.os_disk_type

  priority        = var.vm_priority
  eviction_policy = local.eviction_policy
  spot_max_price  = local.spot_max_price

  auto_scaling_enabled = var.enable_auto_scaling
  node_count           = var.enable_auto_scaling ? null : var.node_count
  min_count            = var.enable_auto_scaling ? var.auto_scaling_min_nodes : null
  max_count            = var.enable_auto_scaling ? var.auto_scaling_max_nodes : null

  upgrade_settings {
    max_surge = local.max_surge
  }
}

output "id" { value = azurerm_kubernetes_cluster_node_pool.this.id }
