# Stub for Azure/aks/azurerm//v4, version 10, which passes no dual-stack settings to the cluster.

locals {
  major_version = 10
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys            = ["create_before_destroy", "custom_ca_trust_enabled", "message_of_the_day", "gpu_instance", "snapshot_id", "temporary_name_for_rotation"]
  version_specific_network_profile = { network_data_plane = var.ebpf_data_plane }
}
