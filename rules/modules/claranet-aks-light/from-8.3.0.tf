# Stub for claranet/aks-light/azurerm: `module_version` for version 8.3.0 and later, encoded as
# major * 10000 + minor * 100 + patch.

locals {
  module_version = 80300
}
