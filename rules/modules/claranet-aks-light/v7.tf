# Stub for claranet/aks-light/azurerm, version 7.

variable "aks_network_policy" { default = "calico" }
variable "aks_pod_cidr" { default = null }

variable "aks_network_plugin" {
  default  = {}
  nullable = false
}

locals {
  network_plugin = var.aks_network_plugin

  boolean_pool_keys = ["enable_auto_scaling", "enable_host_encryption", "enable_node_public_ip"]
  renamed_keys = {
    auto_scaling_enabled    = "enable_auto_scaling"
    host_encryption_enabled = "enable_host_encryption"
    node_public_ip_enabled  = "enable_node_public_ip"
  }
}

resource "azurerm_kubernetes_cluster" "aks" {
  name               = local.cluster_name
  kubernetes_version = var.kubernetes_version

  default_node_pool {
    name                        = coalesce(try(var.default_node_pool.name, null), "default")
    temporary_name_for_rotation = try(var.default_node_pool.temporary_name_for_rotation, null)
    vm_size                     = coalesce(try(var.default_node_pool.vm_size, null), "Standard_D2_v3")
    zones                       = coalesce(try(var.default_node_pool.zones, null), [1, 2, 3])
    os_sku                      = coalesce(try(var.default_node_pool.os_sku, null), "Ubuntu")
    os_disk_size_gb             = coalesce(try(var.default_node_pool.os_disk_size_gb, null), local.is_default_pool_windows ? 256 : 128)
    max_pods                    = coalesce(try(var.default_node_pool.max_pods, null), local.is_default_pool_windows ? 60 : 110)
    os_disk_type                = try(var.default_node_pool.os_disk_type, null)
    node_labels                 = try(var.default_node_pool.node_labels, null)
    orchestrator_version        = try(var.default_node_pool.orchestrator_version, null)
    host_encryption_enabled     = try(var.default_node_pool.enable_host_encryption, null)
    node_public_ip_enabled      = try(var.default_node_pool.enable_node_public_ip, null)
    vnet_subnet_id              = local.default_pool_subnet_ids.node_subnet
    pod_subnet_id               = local.default_pool_subnet_ids.pod_subnet

    auto_scaling_enabled = coalesce(try(var.default_node_pool.enable_auto_scaling, null), false)
    node_count           = coalesce(try(var.default_node_pool.enable_auto_scaling, null), false) ? null : coalesce(try(var.default_node_pool.node_count, null), 1)
    min_count            = coalesce(try(var.default_node_pool.enable_auto_scaling, null), false) ? coalesce(try(var.default_node_pool.min_count, null), 1) : null
    max_count            = coalesce(try(var.default_node_pool.enable_auto_scaling, null), false) ? coalesce(try(var.default_node_pool.max_count, null), 10) : null

    node_taints = local.passes_default_pool_taints ? try(var.default_node_pool.node_taints, null) : null

    dynamic "upgrade_settings" {
      for_each = local.default_pool_supports.upgrade_settings ? [true] : []
      content {
        max_surge = try(var.default_node_pool.upgrade_settings.max_surge, null) == null ? "10%" : var.default_node_pool.upgrade_settings.max_surge
      }
    }
  }

  network_profile {
    network_plugin      = coalesce(try(local.network_plugin.name, null), "azure")
    network_plugin_mode = local.cni_mode == "overlay" ? "overlay" : null
    network_data_plane  = local.cni_mode == "cilium" ? "cilium" : null
    network_policy      = var.aks_network_policy
    load_balancer_sku   = "standard"
    service_cidr        = var.service_cidr
    dns_service_ip      = cidrhost(var.service_cidr, 10)
    pod_cidr            = var.aks_pod_cidr
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "node_pools" {
  for_each = local.node_pools

  name                    = each.value.name
  kubernetes_cluster_id   = azurerm_kubernetes_cluster.aks.id
  os_type                 = local.is_windows_by_pool[each.key] ? "Windows" : "Linux"
  priority                = try(each.value.priority, null)
  eviction_policy         = try(each.value.eviction_policy, null)
  vm_size                 = coalesce(try(each.value.vm_size, null), "Standard_D2_v3")
  zones                   = coalesce(try(each.value.zones, null), [1, 2, 3])
  os_sku                  = coalesce(try(each.value.os_sku, null), "Ubuntu")
  os_disk_size_gb         = coalesce(try(each.value.os_disk_size_gb, null), local.is_windows_by_pool[each.key] ? 256 : 128)
  max_pods                = coalesce(try(each.value.max_pods, null), local.is_windows_by_pool[each.key] ? 60 : 110)
  os_disk_type            = try(each.value.os_disk_type, null)
  node_labels             = try(each.value.node_labels, null)
  orchestrator_version    = try(each.value.orchestrator_version, null)
  host_encryption_enabled = try(each.value.enable_host_encryption, null)
  node_public_ip_enabled  = try(each.value.enable_node_public_ip, null)
  vnet_subnet_id          = local.pool_subnet_ids[each.key].node_subnet
  pod_subnet_id           = local.pool_subnet_ids[each.key].pod_subnet

  auto_scaling_enabled = coalesce(try(each.value.enable_auto_scaling, null), false)
  node_count           = coalesce(try(each.value.enable_auto_scaling, null), false) ? null : coalesce(try(each.value.node_count, null), 1)
  min_count            = coalesce(try(each.value.enable_auto_scaling, null), false) ? coalesce(try(each.value.min_count, null), 1) : null
  max_count            = coalesce(try(each.value.enable_auto_scaling, null), false) ? coalesce(try(each.value.max_count, null), 10) : null

  node_taints = try(each.value.node_taints, null)

  dynamic "upgrade_settings" {
    for_each = local.pool_supports.upgrade_settings ? [true] : []
    content {
      max_surge = try(each.value.upgrade_settings.max_surge, null) == null ? "10%" : each.value.upgrade_settings.max_surge
    }
  }

  dynamic "linux_os_config" {
    for_each = local.pool_supports.linux_os_config && try(each.value.linux_os_config, null) != null ? [true] : []
    content {}
  }
}

output "id" { value = azurerm_kubernetes_cluster.aks.id }
output "name" { value = local.cluster_name }
output "node_pools" { value = azurerm_kubernetes_cluster_node_pool.node_pools }
