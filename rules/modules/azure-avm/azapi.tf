# Stub for Azure/avm-res-containerservice-managedcluster/azurerm, version 0.4 and later, which uses the azapi provider.
# The stub declares the equivalent azurerm resources.

variable "name" {}
variable "kubernetes_version" { default = null }
variable "sku" { default = null }
variable "agent_pools" { default = {} }
variable "network_profile" { default = null }
variable "addon_profile_ingress_application_gateway" { default = null }
variable "windows_profile" { default = null }

variable "default_agent_pool" {
  default  = {}
  nullable = false
}

variable "create_agentpools_before_destroy" {
  type    = bool
  default = false
}

locals {
  pools            = var.agent_pools
  cluster_id       = azurerm_kubernetes_cluster.this.id
  adds_name_suffix = var.create_agentpools_before_destroy

  # For the Automatic SKU, the module passes only the CIDR blocks and the DNS service IP of `network_profile`, and omits
  # those too if `outbound_type` is `loadBalancer`.
  is_automatic_sku       = try(var.sku.name, null) == "Automatic"
  passes_network_profile = var.network_profile != null && !(local.is_automatic_sku && try(var.network_profile.outbound_type, null) == "loadBalancer")

  pool_keys = [
    "artifact_streaming_profile", "availability_zones", "capacity_reservation_group_id", "count_of",
    "creation_data", "enable_auto_scaling", "enable_encryption_at_host", "enable_fips",
    "enable_node_public_ip", "enable_os_disk_full_caching", "enable_ultra_ssd", "gateway_profile",
    "gpu_instance_profile", "gpu_profile", "host_group_id", "kubelet_config", "kubelet_disk_type",
    "linux_os_config", "local_dns_profile", "max_count", "max_pods", "message_of_the_day", "min_count",
    "mode", "name", "network_profile", "node_customization_profile", "node_image_version",
    "node_initialization_taints", "node_labels", "node_public_ip_prefix_id", "node_taints",
    "orchestrator_version", "os_disk_size_gb", "os_disk_type", "os_sku", "output_data_only",
    "pod_ip_allocation_mode", "pod_subnet_id", "proximity_placement_group_id", "scale_down_mode",
    "scale_set_eviction_policy", "scale_set_priority", "security_profile", "spot_max_price", "tags",
    "type", "upgrade_settings", "upgrade_settings_blue_green", "upgrade_strategy",
    "virtual_machines_profile", "vm_size", "vnet_subnet_id", "windows_profile", "workload_runtime",
  ]

  renamed_keys = {
    node_count              = "count_of"
    count                   = "count_of"
    auto_scaling_enabled    = "enable_auto_scaling"
    zones                   = "availability_zones"
    host_encryption_enabled = "enable_encryption_at_host"
    enable_host_encryption  = "enable_encryption_at_host"
    node_public_ip_enabled  = "enable_node_public_ip"
    fips_enabled            = "enable_fips"
    gpu_instance            = "gpu_instance_profile"
    priority                = "scale_set_priority"
    eviction_policy         = "scale_set_eviction_policy"
  }
}

resource "azurerm_kubernetes_cluster" "this" {
  # The real module calls the Azure API directly, so `poolint_api_only` tells poolint to skip the validations of the
  # azurerm provider.
  poolint_api_only = true

  name               = var.name
  kubernetes_version = var.kubernetes_version

  default_node_pool {
    name                    = coalesce(try(var.default_agent_pool.name, null), "systempool")
    vm_size                 = try(var.default_agent_pool.vm_size, null)
    auto_scaling_enabled    = try(var.default_agent_pool.enable_auto_scaling, null)
    min_count               = try(var.default_agent_pool.min_count, null)
    max_count               = try(var.default_agent_pool.max_count, null)
    max_pods                = try(var.default_agent_pool.max_pods, null)
    zones                   = try(var.default_agent_pool.availability_zones, null)
    node_labels             = try(var.default_agent_pool.node_labels, null)
    node_taints             = try(var.default_agent_pool.node_taints, null)
    os_sku                  = try(var.default_agent_pool.os_sku, null)
    os_disk_size_gb         = try(var.default_agent_pool.os_disk_size_gb, null)
    os_disk_type            = try(var.default_agent_pool.os_disk_type, null)
    scale_down_mode         = try(var.default_agent_pool.scale_down_mode, null)
    fips_enabled            = try(var.default_agent_pool.enable_fips, null)
    gpu_instance            = try(var.default_agent_pool.gpu_instance_profile, null)
    host_encryption_enabled = try(var.default_agent_pool.enable_encryption_at_host, null)
    node_public_ip_enabled  = try(var.default_agent_pool.enable_node_public_ip, null)
    vnet_subnet_id          = try(var.default_agent_pool.vnet_subnet_id, null)
    pod_subnet_id           = try(var.default_agent_pool.pod_subnet_id, null)
    priority                = try(var.default_agent_pool.scale_set_priority, null)
    eviction_policy         = try(var.default_agent_pool.scale_set_eviction_policy, null)
    spot_max_price          = try(var.default_agent_pool.spot_max_price, null)
    orchestrator_version    = try(var.default_agent_pool.orchestrator_version, null) == null ? local.default_pool_version : var.default_agent_pool.orchestrator_version

    # The module omits the node count if both `min_count` and `max_count` are set, even with autoscaling disabled.
    node_count = (
      try(var.default_agent_pool.min_count, null) != null && try(var.default_agent_pool.max_count, null) != null
      ? null
      : coalesce(try(var.default_agent_pool.count_of, null), 3)
    )

    dynamic "upgrade_settings" {
      for_each = try(var.default_agent_pool.upgrade_settings[*], [])
      content {
        max_surge       = try(upgrade_settings.value.max_surge, null)
        max_unavailable = try(upgrade_settings.value.max_unavailable, null)
      }
    }
  }

  dynamic "network_profile" {
    for_each = local.passes_network_profile ? [true] : []
    content {
      service_cidr   = try(var.network_profile.service_cidr, null)
      dns_service_ip = try(var.network_profile.dns_service_ip, null)
      pod_cidr       = try(var.network_profile.pod_cidr, null)

      network_plugin      = local.is_automatic_sku ? null : try(var.network_profile.network_plugin, null)
      network_plugin_mode = local.is_automatic_sku ? null : try(var.network_profile.network_plugin_mode, null)
      network_policy      = local.is_automatic_sku ? null : try(var.network_profile.network_policy, null)
      network_data_plane  = local.is_automatic_sku ? null : try(var.network_profile.network_dataplane, null)
      load_balancer_sku   = local.is_automatic_sku ? null : try(var.network_profile.load_balancer_sku, null)
      ip_versions         = local.is_automatic_sku ? null : try(var.network_profile.ip_families, null)
      service_cidrs       = local.is_automatic_sku ? null : try(var.network_profile.service_cidrs, null)
      pod_cidrs           = local.is_automatic_sku ? null : try(var.network_profile.pod_cidrs, null)
    }
  }

  dynamic "ingress_application_gateway" {
    for_each = try(var.addon_profile_ingress_application_gateway.enabled, null) == true ? [true] : []
    content {}
  }
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
resource "poolint_settings" "default_agent_pool" {
  settings = var.default_agent_pool
  complete = true
  renamed  = local.renamed_keys
  ignored = {
    only_critical_addons_enabled = "in version 0.4 and later of the module, add `CriticalAddonsOnly=true:NoSchedule` to `node_taints` instead"
    mode                         = try(var.default_agent_pool.mode, null) == "User" ? "the default node pool always has `mode = \"System\"`" : null
  }
  read = concat(local.pool_keys, ["power_state", "status"])
}

resource "poolint_settings" "agent_pools" {
  for_each = var.agent_pools

  settings = each.value
  complete = true
  renamed  = local.renamed_keys
  read     = concat(local.pool_keys, local.version_specific_keys, ["os_type"])
}

output "name" { value = azurerm_kubernetes_cluster.this.name }
output "resource_id" { value = azurerm_kubernetes_cluster.this.id }

output "agentpool_resource_ids" {
  value = {
    for key, pool in azurerm_kubernetes_cluster_node_pool.nodepools : key => { name = pool.name, resource_id = pool.id }
  }
}
