# Stub for claranet/aks-light/azurerm: `module_version` for version 7.7.1 and later, encoded as
# major * 10000 + minor * 100 + patch.

locals {
  module_version = 70701
}
