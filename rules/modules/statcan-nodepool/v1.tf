# Stub for StatCan/terraform-azurerm-kubernetes-cluster-nodepool, version 1.

variable "subnet_id" {}
variable "node_count" { default = 3 }
variable "labels" { default = {} }
variable "taints" { default = [] }
variable "disk_size_gb" { default = 256 }
variable "disk_type" { default = "Managed" }

# The name is misspelled in the real module.
variable "uprade_max_surge" { default = "33%" }

resource "azurerm_kubernetes_cluster_node_pool" "nodepool" {
  name                    = var.name
  kubernetes_cluster_id   = var.kubernetes_cluster_id
  orchestrator_version    = var.kubernetes_version
  vm_size                 = var.vm_size
  zones                   = var.availability_zones
  os_type                 = var.os_type
  max_pods                = var.max_pods
  host_encryption_enabled = var.enable_host_encryption
  node_public_ip_enabled  = false
  vnet_subnet_id          = var.subnet_id
  node_labels             = var.labels
  node_taints             = var.taints
  os_disk_size_gb         = var.disk_size_gb
  os_disk_type            = var.disk_type

  auto_scaling_enabled = var.enable_auto_scaling
  node_count           = var.enable_auto_scaling ? null : var.node_count
  min_count            = var.enable_auto_scaling ? var.auto_scaling_min_nodes : null
  max_count            = var.enable_auto_scaling ? var.auto_scaling_max_nodes : null

  upgrade_settings {
    max_surge = var.uprade_max_surge
  }
}
