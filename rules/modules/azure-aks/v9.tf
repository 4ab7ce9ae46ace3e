# Stub for Azure/aks/azurerm, version 9.

variable "agents_pool_max_surge" { default = "10%" }

locals {
  major_version = 9
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys            = ["create_before_destroy", "custom_ca_trust_enabled", "message_of_the_day", "gpu_instance", "snapshot_id"]
  version_specific_network_profile = { network_data_plane = var.ebpf_data_plane }
}
