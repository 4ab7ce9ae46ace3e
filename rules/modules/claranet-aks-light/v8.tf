# Stub for claranet/aks-light/azurerm, version 8.

variable "network_policy" { default = "calico" }
variable "pod_cidr" { default = null }
variable "network_data_plane" { default = "azure" }

variable "network_plugin" {
  default  = {}
  nullable = false
}

# main.tf defines the other local values. Its `local.module_version` is major * 10000 + minor * 100 + patch.
locals {
  network_plugin = var.network_plugin

  # The boolean keys of a node pool object that version 8 reads. `renamed_keys` maps their former names to them.
  boolean_pool_keys = ["auto_scaling_enabled", "host_encryption_enabled", "node_public_ip_enabled"]
  renamed_keys = {
    enable_auto_scaling    = "auto_scaling_enabled"
    enable_host_encryption = "host_encryption_enabled"
    enable_node_public_ip  = "node_public_ip_enabled"
  }

  adds_spot_taint                        = local.module_version >= 80403
  omits_unset_upgrade_settings           = local.module_version >= 80403 && local.module_version < 80600
  omits_upgrade_settings_if_priority_set = local.module_version >= 81201 && local.module_version < 81500
}

resource "azurerm_kubernetes_cluster" "main" {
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
    host_encryption_enabled     = try(var.default_node_pool.host_encryption_enabled, null)
    node_public_ip_enabled      = try(var.default_node_pool.node_public_ip_enabled, null)
    vnet_subnet_id              = local.default_pool_subnet_ids.node_subnet
    pod_subnet_id               = local.default_pool_subnet_ids.pod_subnet

    auto_scaling_enabled = coalesce(try(var.default_node_pool.auto_scaling_enabled, null), false)
    node_count           = coalesce(try(var.default_node_pool.auto_scaling_enabled, null), false) ? null : coalesce(try(var.default_node_pool.node_count, null), 1)
    min_count            = coalesce(try(var.default_node_pool.auto_scaling_enabled, null), false) ? coalesce(try(var.default_node_pool.min_count, null), 1) : null
    max_count            = coalesce(try(var.default_node_pool.auto_scaling_enabled, null), false) ? coalesce(try(var.default_node_pool.max_count, null), 10) : null

    fips_enabled                 = local.default_pool_supports.fips_enabled ? try(var.default_node_pool.fips_enabled, null) : null
    gpu_instance                 = local.default_pool_supports.gpu_instance ? try(var.default_node_pool.gpu_instance, null) : null
    only_critical_addons_enabled = local.default_pool_supports.only_critical_addons_enabled ? try(var.default_node_pool.only_critical_addons_enabled, null) : null
    scale_down_mode              = local.default_pool_supports.scale_down_mode ? try(var.default_node_pool.scale_down_mode, null) : null

    upgrade_settings {
      max_surge = try(var.default_node_pool.upgrade_settings.max_surge, null) == null ? "10%" : var.default_node_pool.upgrade_settings.max_surge
    }
  }

  network_profile {
    network_plugin      = coalesce(try(local.network_plugin.name, null), "azure")
    network_plugin_mode = local.cni_mode == "overlay" ? "overlay" : null
    network_data_plane  = var.network_data_plane
    network_policy      = var.network_policy
    load_balancer_sku   = "standard"
    service_cidr        = var.service_cidr
    dns_service_ip      = cidrhost(var.service_cidr, 10)
    pod_cidr            = var.pod_cidr
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "main" {
  for_each = local.node_pools

  name                    = each.value.name
  kubernetes_cluster_id   = azurerm_kubernetes_cluster.main.id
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
  host_encryption_enabled = try(each.value.host_encryption_enabled, null)
  node_public_ip_enabled  = try(each.value.node_public_ip_enabled, null)
  vnet_subnet_id          = local.pool_subnet_ids[each.key].node_subnet
  pod_subnet_id           = local.pool_subnet_ids[each.key].pod_subnet

  auto_scaling_enabled = coalesce(try(each.value.auto_scaling_enabled, null), false)
  node_count           = coalesce(try(each.value.auto_scaling_enabled, null), false) ? null : coalesce(try(each.value.node_count, null), 1)
  min_count            = coalesce(try(each.value.auto_scaling_enabled, null), false) ? coalesce(try(each.value.min_count, null), 1) : null
  max_count            = coalesce(try(each.value.auto_scaling_enabled, null), false) ? coalesce(try(each.value.max_count, null), 10) : null

  temporary_name_for_rotation = local.pool_supports.temporary_name_for_rotation ? try(each.value.temporary_name_for_rotation, null) : null
  fips_enabled                = local.pool_supports.fips_enabled ? try(each.value.fips_enabled, null) : null
  gpu_instance                = local.pool_supports.gpu_instance ? try(each.value.gpu_instance, null) : null
  mode                        = local.pool_supports.mode ? try(each.value.mode, null) : null
  scale_down_mode             = local.pool_supports.scale_down_mode ? try(each.value.scale_down_mode, null) : null
  spot_max_price              = local.pool_supports.spot_max_price ? try(each.value.spot_max_price, null) : null

  node_taints = concat(
    coalesce(try(each.value.node_taints, null), []),
    local.adds_spot_taint && try(each.value.priority, null) == "Spot" ? ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"] : [],
  )

  dynamic "upgrade_settings" {
    for_each = (
      (local.omits_unset_upgrade_settings && try(each.value.upgrade_settings, null) == null) ||
      (local.omits_upgrade_settings_if_priority_set && try(each.value.priority, null) != null)
    ) ? [] : [true]
    content {
      max_surge       = try(each.value.upgrade_settings.max_surge, null) == null ? "10%" : each.value.upgrade_settings.max_surge
      max_unavailable = local.module_version >= 81500 ? try(each.value.upgrade_settings.max_unavailable, null) : null
    }
  }

  dynamic "linux_os_config" {
    for_each = try(each.value.linux_os_config[*], [])
    content {}
  }
}

output "id" { value = azurerm_kubernetes_cluster.main.id }
output "name" { value = local.cluster_name }
output "node_pools" { value = azurerm_kubernetes_cluster_node_pool.main }
output "resource" { value = azurerm_kubernetes_cluster.main }
output "resource_node_pools" { value = azurerm_kubernetes_cluster_node_pool.main }
