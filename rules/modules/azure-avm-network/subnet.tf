# Stub for Azure/avm-res-network-virtualnetwork/azurerm//modules/subnet.

variable "name" {}
variable "parent_id" { default = null }
variable "virtual_network" { default = null }
variable "address_prefix" { default = null }
variable "address_prefixes" { default = null }
variable "ipam_pools" { default = null }

# `poolint_ipam` is not a real data source, so poolint treats its attributes as unknown. It supplies the address
# prefixes that an IP address management (IPAM) pool allocates, which are known only after apply.
data "poolint_ipam" "pool" {}

resource "azurerm_subnet" "subnet" {
  name                 = var.name
  virtual_network_name = var.virtual_network == null ? var.parent_id : var.virtual_network.resource_id
  address_prefixes = (
    var.ipam_pools != null ? data.poolint_ipam.pool.address_prefixes :
    var.address_prefixes != null ? var.address_prefixes : var.address_prefix[*]
  )
}

output "name" { value = var.name }
output "resource_id" { value = azurerm_subnet.subnet.id }
output "resource" { value = azurerm_subnet.subnet }
output "address_prefixes" { value = azurerm_subnet.subnet.address_prefixes }

output "application_gateway_ip_configuration_resource_id" {
  value = azurerm_subnet.subnet.application_gateway_ip_configuration_resource_id
}
