# Stub for Azure/aks/azurerm, versions 5 and 6.

variable "net_profile_docker_bridge_cidr" { default = null }

locals {
  major_version = 6
  # The keys of a `node_pools` element that only some versions read.
  version_specific_keys            = ["custom_ca_trust_enabled", "message_of_the_day"]
  version_specific_network_profile = { docker_bridge_cidr = var.net_profile_docker_bridge_cidr }
}
