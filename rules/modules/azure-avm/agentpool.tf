# Stub for Azure/avm-res-containerservice-managedcluster/azurerm//modules/agentpool. It converts the inputs to the local
# values from which pools.tf declares the node pool.

variable "name" {}
variable "parent_id" {}
variable "create_before_destroy" { default = false }
variable "availability_zones" { default = null }
variable "count_of" { default = null }
variable "enable_auto_scaling" { default = null }
variable "enable_encryption_at_host" { default = null }
variable "enable_fips" { default = null }
variable "enable_node_public_ip" { default = null }
variable "gpu_instance_profile" { default = null }
variable "linux_os_config" { default = null }
variable "max_count" { default = null }
variable "max_pods" { default = null }
variable "min_count" { default = null }
variable "mode" { default = null }
variable "node_labels" { default = null }
variable "node_taints" { default = null }
variable "orchestrator_version" { default = null }
variable "os_disk_size_gb" { default = null }
variable "os_disk_type" { default = null }
variable "os_sku" { default = null }
variable "os_type" { default = null }
variable "output_data_only" { default = null }
variable "pod_subnet_id" { default = null }
variable "scale_down_mode" { default = null }
variable "scale_set_eviction_policy" { default = null }
variable "scale_set_priority" { default = null }
variable "spot_max_price" { default = null }
variable "upgrade_settings" { default = null }
variable "vm_size" { default = null }
variable "vnet_subnet_id" { default = null }

# `adds_name_suffix` appends four random characters to the node pool name. `default_pool_version` is the Kubernetes
# version of a node pool that sets no `orchestrator_version`.
locals {
  cluster_id           = var.parent_id
  adds_name_suffix     = var.create_before_destroy
  default_pool_version = null

  pools = {
    this = {
      availability_zones        = var.availability_zones
      count_of                  = var.count_of
      enable_auto_scaling       = var.enable_auto_scaling
      enable_encryption_at_host = var.enable_encryption_at_host
      enable_fips               = var.enable_fips
      enable_node_public_ip     = var.enable_node_public_ip
      gpu_instance_profile      = var.gpu_instance_profile
      linux_os_config           = var.linux_os_config
      max_count                 = var.max_count
      max_pods                  = var.max_pods
      min_count                 = var.min_count
      mode                      = var.mode
      name                      = var.name
      node_labels               = var.node_labels
      node_taints               = var.node_taints
      orchestrator_version      = var.orchestrator_version
      os_disk_size_gb           = var.os_disk_size_gb
      os_disk_type              = var.os_disk_type
      os_sku                    = var.os_sku
      os_type                   = var.os_type
      output_data_only          = var.output_data_only
      pod_subnet_id             = var.pod_subnet_id
      scale_down_mode           = var.scale_down_mode
      scale_set_eviction_policy = var.scale_set_eviction_policy
      scale_set_priority        = var.scale_set_priority
      spot_max_price            = var.spot_max_price
      upgrade_settings          = var.upgrade_settings
      vm_size                   = var.vm_size
      vnet_subnet_id            = var.vnet_subnet_id
    }
  }
}

output "name" { value = var.name }
output "resource_id" { value = try(azurerm_kubernetes_cluster_node_pool.nodepools["this"].id, null) }
