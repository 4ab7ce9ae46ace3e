# Stub for claranet/aks-light/azurerm: `module_version` for version 8.4.3 and later, encoded as in main.tf.

locals {
  module_version = 80403
}
