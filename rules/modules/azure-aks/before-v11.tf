# Stub for Azure/aks/azurerm, versions before 11, where the boolean inputs have the argument names of azurerm 3.

variable "enable_host_encryption" { default = false }
variable "enable_node_public_ip" { default = false }

variable "enable_auto_scaling" {
  type    = bool
  default = false
}

locals {
  auto_scaling_enabled    = var.enable_auto_scaling
  host_encryption_enabled = var.enable_host_encryption
  node_public_ip_enabled  = var.enable_node_public_ip

  # The key of each boolean setting in a `node_pools` element.
  boolean_pool_keys = {
    auto_scaling    = "enable_auto_scaling"
    host_encryption = "enable_host_encryption"
    public_ip       = "enable_node_public_ip"
  }
  # Maps the key that other module versions use for each of these settings to the key that this version reads.
  renamed_boolean_pool_keys = {
    auto_scaling_enabled    = "enable_auto_scaling"
    host_encryption_enabled = "enable_host_encryption"
    node_public_ip_enabled  = "enable_node_public_ip"
  }
}
