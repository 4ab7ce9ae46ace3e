# Stub for Azure/avm-res-containerservice-managedcluster/azurerm, versions 0.1 to 0.3, which use the azurerm provider.

variable "name" {}
variable "cluster_suffix" { default = "" }
variable "kubernetes_version" { default = null }
variable "default_node_pool" {}
variable "node_pools" { default = {} }
variable "network_profile" { default = { network_plugin = "azure", network_plugin_mode = "overlay", network_policy = "azure" } }
variable "ingress_application_gateway" { default = null }
variable "windows_profile" { default = null }

variable "create_nodepools_before_destroy" {
  type     = bool
  default  = false
  nullable = false
}

locals {
  renamed_keys = {
    enable_auto_scaling       = "auto_scaling_enabled"
    enable_host_encryption    = "host_encryption_enabled"
    enable_encryption_at_host = "host_encryption_enabled"
    enable_node_public_ip     = "node_public_ip_enabled"
    availability_zones        = "zones"
    count_of                  = "node_count"
  }
}

resource "azurerm_kubernetes_cluster" "this" {
  name               = "${var.name}${var.cluster_suffix}"
  kubernetes_version = var.kubernetes_version

  default_node_pool {
    name                         = var.default_node_pool.name
    vm_size                      = var.default_node_pool.vm_size
    only_critical_addons_enabled = try(var.default_node_pool.only_critical_addons_enabled, null)
    temporary_name_for_rotation  = try(var.default_node_pool.temporary_name_for_rotation, null)
    auto_scaling_enabled         = try(var.default_node_pool.auto_scaling_enabled, null)
    node_count                   = try(var.default_node_pool.node_count, null)
    min_count                    = try(var.default_node_pool.min_count, null)
    max_count                    = try(var.default_node_pool.max_count, null)
    max_pods                     = try(var.default_node_pool.max_pods, null)
    zones                        = try(var.default_node_pool.zones, null)
    node_labels                  = try(var.default_node_pool.node_labels, null)
    orchestrator_version         = try(var.default_node_pool.orchestrator_version, null)
    os_sku                       = try(var.default_node_pool.os_sku, null)
    os_disk_size_gb              = try(var.default_node_pool.os_disk_size_gb, null)
    os_disk_type                 = try(var.default_node_pool.os_disk_type, null)
    scale_down_mode              = try(var.default_node_pool.scale_down_mode, null)
    fips_enabled                 = try(var.default_node_pool.fips_enabled, null)
    gpu_instance                 = try(var.default_node_pool.gpu_instance, null)
    host_encryption_enabled      = try(var.default_node_pool.host_encryption_enabled, null)
    node_public_ip_enabled       = try(var.default_node_pool.node_public_ip_enabled, null)
    vnet_subnet_id               = try(var.default_node_pool.vnet_subnet_id, null)
    pod_subnet_id                = try(var.default_node_pool.pod_subnet_id, null)

    dynamic "upgrade_settings" {
      for_each = try(var.default_node_pool.upgrade_settings[*], [])
      content {
        max_surge = try(upgrade_settings.value.max_surge, null)
      }
    }
  }

  network_profile {
    network_plugin      = var.network_profile.network_plugin
    network_plugin_mode = try(var.network_profile.network_plugin_mode, null)
    network_policy      = try(var.network_profile.network_policy, null)
    network_data_plane  = try(var.network_profile.network_data_plane, null)
    load_balancer_sku   = try(var.network_profile.load_balancer_sku, null)
    ip_versions         = try(var.network_profile.ip_versions, null)
    service_cidr        = try(var.network_profile.service_cidr, null)
    service_cidrs       = try(var.network_profile.service_cidrs, null)
    dns_service_ip      = try(var.network_profile.dns_service_ip, null)
    pod_cidr            = try(var.network_profile.pod_cidr, null)
    pod_cidrs           = try(var.network_profile.pod_cidrs, null)
  }

  dynamic "ingress_application_gateway" {
    for_each = var.ingress_application_gateway[*]
    content {}
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "nodepools" {
  for_each = var.node_pools

  name                        = var.create_nodepools_before_destroy ? "${each.value.name}${substr(md5(uuid()), 0, 4)}" : each.value.name
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.this.id
  vm_size                     = each.value.vm_size
  mode                        = try(each.value.mode, null)
  os_type                     = try(each.value.os_type, null)
  node_taints                 = try(each.value.node_taints, null)
  priority                    = try(each.value.priority, null)
  eviction_policy             = try(each.value.eviction_policy, null)
  spot_max_price              = try(each.value.spot_max_price, null)
  temporary_name_for_rotation = try(each.value.temporary_name_for_rotation, null)
  auto_scaling_enabled        = try(each.value.auto_scaling_enabled, null)
  node_count                  = try(each.value.node_count, null)
  min_count                   = try(each.value.min_count, null)
  max_count                   = try(each.value.max_count, null)
  max_pods                    = try(each.value.max_pods, null)
  zones                       = try(each.value.zones, null)
  node_labels                 = try(each.value.node_labels, null)
  orchestrator_version        = try(each.value.orchestrator_version, null)
  os_sku                      = try(each.value.os_sku, null)
  os_disk_size_gb             = try(each.value.os_disk_size_gb, null)
  os_disk_type                = try(each.value.os_disk_type, null)
  scale_down_mode             = try(each.value.scale_down_mode, null)
  fips_enabled                = try(each.value.fips_enabled, null)
  gpu_instance                = try(each.value.gpu_instance, null)
  host_encryption_enabled     = try(each.value.host_encryption_enabled, null)
  node_public_ip_enabled      = try(each.value.node_public_ip_enabled, null)
  vnet_subnet_id              = try(each.value.vnet_subnet_id, null)
  pod_subnet_id               = try(each.value.pod_subnet_id, null)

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

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
resource "poolint_settings" "default_node_pool" {
  settings = var.default_node_pool
  complete = true
  renamed  = local.renamed_keys
  ignored = {
    node_taints = "the default node pool does not support custom taints; `only_critical_addons_enabled = true` adds the only taint that AKS allows"
  }
  read = [
    "auto_scaling_enabled", "capacity_reservation_group_id", "fips_enabled", "gpu_instance",
    "host_encryption_enabled", "host_group_id", "kubelet_config", "kubelet_disk_type",
    "linux_os_config", "max_count", "max_pods", "min_count", "name", "node_count", "node_labels",
    "node_network_profile", "node_public_ip_enabled", "node_public_ip_prefix_id",
    "only_critical_addons_enabled", "orchestrator_version", "os_disk_size_gb", "os_disk_type", "os_sku",
    "pod_subnet_id", "proximity_placement_group_id", "scale_down_mode", "snapshot_id", "tags",
    "temporary_name_for_rotation", "type", "ultra_ssd_enabled", "upgrade_settings", "vm_size",
    "vnet_subnet_id", "workload_runtime", "zones",
  ]
}

resource "poolint_settings" "node_pools" {
  for_each = var.node_pools

  settings = each.value
  complete = true
  renamed  = local.renamed_keys
  read = [
    "auto_scaling_enabled", "capacity_reservation_group_id", "eviction_policy", "fips_enabled",
    "gpu_driver", "gpu_instance", "host_encryption_enabled", "host_group_id", "kubelet_config",
    "kubelet_disk_type", "linux_os_config", "max_count", "max_pods", "min_count", "mode", "name",
    "node_count", "node_labels", "node_network_profile", "node_public_ip_enabled",
    "node_public_ip_prefix_id", "node_taints", "orchestrator_version", "os_disk_size_gb",
    "os_disk_type", "os_sku", "os_type", "pod_subnet_id", "priority", "proximity_placement_group_id",
    "scale_down_mode", "snapshot_id", "spot_max_price", "tags", "temporary_name_for_rotation",
    "ultra_ssd_enabled", "upgrade_settings", "vm_size", "vnet_subnet_id", "windows_profile",
    "workload_runtime", "zones",
  ]
}

output "name" { value = azurerm_kubernetes_cluster.this.name }
output "resource_id" { value = azurerm_kubernetes_cluster.this.id }

output "nodepool_resource_ids" {
  value = {
    for key, pool in azurerm_kubernetes_cluster_node_pool.nodepools : key => { name = pool.name, resource_id = pool.id }
  }
}
