# Stub for Azure/aks/azurerm, version 6.8 and later: the keys of a `node_pools` element that the module reads, and those
# that it ignores.

variable "node_pools" {
  default  = {}
  nullable = false
}

locals {
  pool_keys = concat(values(local.boolean_pool_keys), local.subnet_keys, local.version_specific_keys, [
    "capacity_reservation_group_id", "eviction_policy", "fips_enabled", "host_group_id",
    "kubelet_config", "kubelet_disk_type", "linux_os_config", "max_count", "max_pods", "min_count",
    "mode", "name", "node_count", "node_labels", "node_network_profile", "node_public_ip_prefix_id",
    "node_taints", "orchestrator_version", "os_disk_size_gb", "os_disk_type", "os_sku", "os_type",
    "priority", "proximity_placement_group_id", "scale_down_mode", "spot_max_price", "tags",
    "ultra_ssd_enabled", "upgrade_settings", "vm_size", "windows_profile", "workload_runtime", "zones",
  ])
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
resource "poolint_settings" "node_pools" {
  for_each = var.node_pools

  settings = each.value
  read     = local.pool_keys
  complete = true
  renamed  = local.renamed_boolean_pool_keys
  ignored = merge(local.subnet_ignored_reasons, {
    gpu_instance = (
      local.major_version >= 8 && local.major_version < 11 && try(each.value.create_before_destroy, null) == false
      ? "versions of the module before 11 ignore it when `create_before_destroy = false`"
      : null
    )
  })
}
