# Stub for Azure/aks/azurerm, versions before 8.

variable "agents_pool_max_surge" { default = null }

variable "ingress_application_gateway_enabled" {
  type     = bool
  default  = false
  nullable = false
}

locals {
  has_ingress_gateway = var.ingress_application_gateway_enabled
}
