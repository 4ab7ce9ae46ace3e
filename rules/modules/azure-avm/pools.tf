# Stub for Azure/avm-res-containerservice-managedcluster/azurerm, version 0.4 and later, and its `agentpool` submodule:
# the additional node pools.

resource "azurerm_kubernetes_cluster_node_pool" "nodepools" {
  for_each = { for key, pool in local.pools : key => pool if try(pool.output_data_only, null) != true }

  # The real module calls the Azure API directly, so `poolint_api_only` tells poolint to skip the validations of the
  # azurerm provider.
  poolint_api_only = true

  name                    = local.adds_name_suffix ? "${each.value.name}${substr(md5(uuid()), 0, 4)}" : each.value.name
  kubernetes_cluster_id   = local.cluster_id
  mode                    = try(each.value.mode, null)
  os_type                 = try(each.value.os_type, null)
  vm_size                 = try(each.value.vm_size, null)
  auto_scaling_enabled    = try(each.value.enable_auto_scaling, null)
  min_count               = try(each.value.min_count, null)
  max_count               = try(each.value.max_count, null)
  max_pods                = try(each.value.max_pods, null)
  zones                   = try(each.value.availability_zones, null)
  node_labels             = try(each.value.node_labels, null)
  node_taints             = try(each.value.node_taints, null)
  os_sku                  = try(each.value.os_sku, null)
  os_disk_size_gb         = try(each.value.os_disk_size_gb, null)
  os_disk_type            = try(each.value.os_disk_type, null)
  scale_down_mode         = try(each.value.scale_down_mode, null)
  fips_enabled            = try(each.value.enable_fips, null)
  gpu_instance            = try(each.value.gpu_instance_profile, null)
  host_encryption_enabled = try(each.value.enable_encryption_at_host, null)
  node_public_ip_enabled  = try(each.value.enable_node_public_ip, null)
  vnet_subnet_id          = try(each.value.vnet_subnet_id, null)
  pod_subnet_id           = try(each.value.pod_subnet_id, null)
  priority                = try(each.value.scale_set_priority, null)
  eviction_policy         = try(each.value.scale_set_eviction_policy, null)
  spot_max_price          = try(each.value.spot_max_price, null)
  orchestrator_version    = try(each.value.orchestrator_version, null) == null ? local.default_pool_version : each.value.orchestrator_version

  # The module omits the node count if both `min_count` and `max_count` are set, even with autoscaling disabled.
  node_count = (
    try(each.value.min_count, null) != null && try(each.value.max_count, null) != null
    ? null
    : try(each.value.count_of, null)
  )

  dynamic "upgrade_settings" {
    for_each = try(each.value.upgrade_settings[*], [])
    content {
      max_surge       = try(upgrade_settings.value.max_surge, null)
      max_unavailable = try(upgrade_settings.value.max_unavailable, null)
    }
  }

  dynamic "linux_os_config" {
    for_each = try(each.value.linux_os_config[*], [])
    content {}
  }
}
