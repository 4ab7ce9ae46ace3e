# Stub for Azure/avm-res-containerservice-managedcluster/azurerm, version 0.7.2 and later, where a node pool defaults to
# the cluster's Kubernetes version.

locals {
  # The Kubernetes version of a node pool that sets no `orchestrator_version`.
  default_pool_version = var.kubernetes_version
  # The keys of an `agent_pools` element that only some versions read.
  version_specific_keys = ["delete_options"]
}
