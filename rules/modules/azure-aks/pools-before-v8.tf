# Stub for Azure/aks/azurerm, versions 6.8 to 7: the additional node pools. Version 7 appends four random characters to
# their names.

resource "azurerm_kubernetes_cluster_node_pool" "node_pool" {
  for_each = var.node_pools

  name                  = local.major_version < 7 ? each.value.name : "${each.value.name}${substr(md5(uuid()), 0, 4)}"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = each.value.vm_size
  mode                  = try(each.value.mode, null)
  node_count            = try(each.value.node_count, null)
  min_count             = try(each.value.min_count, null)
  max_count             = try(each.value.max_count, null)
  max_pods              = try(each.value.max_pods, null)
  zones                 = try(each.value.zones, null)
  node_labels           = try(each.value.node_labels, null)
  node_taints           = try(each.value.node_taints, null)
  orchestrator_version  = try(each.value.orchestrator_version, null)
  os_type               = try(each.value.os_type, null)
  os_sku                = try(each.value.os_sku, null)
  os_disk_size_gb       = try(each.value.os_disk_size_gb, null)
  os_disk_type          = try(each.value.os_disk_type, null)
  scale_down_mode       = try(each.value.scale_down_mode, null)
  fips_enabled          = try(each.value.fips_enabled, null)
  priority              = try(each.value.priority, null)
  eviction_policy       = try(each.value.eviction_policy, null)
  spot_max_price        = try(each.value.spot_max_price, null)

  auto_scaling_enabled    = try(each.value[local.boolean_pool_keys.auto_scaling], null)
  host_encryption_enabled = try(each.value[local.boolean_pool_keys.host_encryption], null)
  node_public_ip_enabled  = try(each.value[local.boolean_pool_keys.public_ip], null)
  vnet_subnet_id          = try(each.value.vnet_subnet_id, null)
  pod_subnet_id           = try(each.value.pod_subnet_id, null)

  dynamic "upgrade_settings" {
    for_each = try(each.value.upgrade_settings[*], [])
    content {
      max_surge = try(upgrade_settings.value.max_surge, null)
    }
  }

  dynamic "linux_os_config" {
    for_each = try(each.value.linux_os_config[*], [])
    content {}
  }
}
