# Stub for Azure/avm-res-network-virtualnetwork/azurerm.

variable "name" { default = null }
variable "resource_group_name" { default = null }
variable "parent_id" { default = null }
variable "address_space" { default = null }
variable "subnets" { default = {} }
variable "peerings" { default = {} }

locals {
  # Later versions of the module accept the ID of the resource group instead of its name.
  # Index 4 of "/subscriptions/ID/resourceGroups/NAME" is the name.
  resource_group_name = var.parent_id == null ? var.resource_group_name : try(split("/", var.parent_id)[4], var.parent_id)
}

resource "azurerm_virtual_network" "vnet" {
  name                = var.name
  resource_group_name = local.resource_group_name
  address_space       = var.address_space == null ? data.poolint_ipam.pool.address_prefixes : var.address_space
}

# `poolint_ipam` is not a real data source, so poolint treats its attributes as unknown. It supplies the address
# prefixes that an IP address management (IPAM) pool allocates, which are known only after apply.
data "poolint_ipam" "pool" {}

resource "azurerm_subnet" "subnet" {
  for_each = var.subnets

  name                 = each.value.name
  resource_group_name  = local.resource_group_name
  virtual_network_name = azurerm_virtual_network.vnet.name
  address_prefixes = (
    try(each.value.ipam_pools, null) != null ? data.poolint_ipam.pool.address_prefixes :
    try(each.value.address_prefixes, null) != null ? each.value.address_prefixes :
    try(each.value.address_prefix[*], [])
  )
}

resource "azurerm_virtual_network_peering" "peering" {
  for_each = var.peerings

  resource_group_name                    = local.resource_group_name
  virtual_network_name                   = azurerm_virtual_network.vnet.name
  remote_virtual_network_id              = each.value.remote_virtual_network_resource_id
  peer_complete_virtual_networks_enabled = try(each.value.peer_complete_vnets, null)
  only_ipv6_peering_enabled              = try(each.value.enable_only_ipv6_peering, null)
}

output "name" { value = azurerm_virtual_network.vnet.name }
output "resource_id" { value = azurerm_virtual_network.vnet.id }
output "resource" { value = azurerm_virtual_network.vnet }
output "address_spaces" { value = azurerm_virtual_network.vnet.address_space }

output "subnets" {
  value = {
    for key, subnet in azurerm_subnet.subnet : key => {
      name             = subnet.name
      resource_id      = subnet.id
      resource         = subnet
      address_prefixes = subnet.address_prefixes

      application_gateway_ip_configuration_resource_id = subnet.application_gateway_ip_configuration_resource_id
    }
  }
}
