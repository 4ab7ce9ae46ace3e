# Stub for Azure/aks/azurerm, version 7.

locals {
  major_version = 7
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys            = ["custom_ca_trust_enabled", "message_of_the_day", "snapshot_id"]
  version_specific_network_profile = { network_data_plane = var.ebpf_data_plane }
}
