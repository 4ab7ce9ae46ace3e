# Stub for Azure/aks/azurerm, version 10.

variable "network_data_plane" { default = null }

locals {
  major_version = 10
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys = ["create_before_destroy", "custom_ca_trust_enabled", "message_of_the_day", "gpu_instance", "snapshot_id"]
  version_specific_network_profile = {
    network_data_plane = try(coalesce(var.network_data_plane, var.ebpf_data_plane), null)
    ip_versions        = var.network_ip_versions
    service_cidrs      = var.net_profile_service_cidrs
    pod_cidrs          = var.net_profile_pod_cidrs
  }
}
