# Stub for Azure/avm-res-containerservice-managedcluster/azurerm, versions 0.4 to 0.7.1.

locals {
  default_pool_version = null
  # The keys of an `agent_pools` element that only some versions read.
  version_specific_keys = []
}
