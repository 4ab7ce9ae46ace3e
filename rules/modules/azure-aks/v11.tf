# Stub for Azure/aks/azurerm, version 11.

variable "host_encryption_enabled" { default = false }
variable "node_public_ip_enabled" { default = false }
variable "windows_profile" { default = null }

variable "auto_scaling_enabled" {
  type    = bool
  default = false
}

locals {
  major_version = 11
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys = [
    "create_before_destroy", "custom_ca_trust_enabled", "gpu_driver", "gpu_instance",
    "message_of_the_day", "snapshot_id", "temporary_name_for_rotation",
  ]
  version_specific_network_profile = {
    network_data_plane = var.ebpf_data_plane
    ip_versions        = var.network_ip_versions
    service_cidrs      = var.net_profile_service_cidrs
    pod_cidrs          = var.net_profile_pod_cidrs
  }

  auto_scaling_enabled    = var.auto_scaling_enabled
  host_encryption_enabled = var.host_encryption_enabled
  node_public_ip_enabled  = var.node_public_ip_enabled

  # The key of each boolean setting in a `node_pools` element.
  boolean_pool_keys = {
    auto_scaling    = "auto_scaling_enabled"
    host_encryption = "host_encryption_enabled"
    public_ip       = "node_public_ip_enabled"
  }
  # Maps the key that other module versions use for each of these settings to the key that this version reads.
  renamed_boolean_pool_keys = {
    enable_auto_scaling    = "auto_scaling_enabled"
    enable_host_encryption = "host_encryption_enabled"
    enable_node_public_ip  = "node_public_ip_enabled"
  }
}
