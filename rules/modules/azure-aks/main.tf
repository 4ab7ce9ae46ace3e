# Stub for Azure/aks/azurerm: the cluster and its default node pool. The other files in this directory define the
# version-specific local values.

variable "prefix" { default = "" }
variable "cluster_name" { default = null }
variable "kubernetes_version" { default = null }

variable "cluster_name_random_suffix" {
  type     = bool
  default  = false
  nullable = false
}

variable "agents_size" { default = "Standard_D2s_v3" }
variable "agents_count" { default = 2 }
variable "agents_min_count" { default = null }
variable "agents_max_count" { default = null }
variable "agents_max_pods" { default = null }
variable "agents_labels" { default = {} }
variable "agents_availability_zones" { default = null }
variable "default_node_pool_fips_enabled" { default = null }
variable "only_critical_addons_enabled" { default = null }
variable "orchestrator_version" { default = null }
variable "os_disk_size_gb" { default = 50 }
variable "os_sku" { default = null }
variable "scale_down_mode" { default = "Delete" }
variable "temporary_name_for_rotation" { default = null }

variable "agents_pool_name" {
  default  = "nodepool"
  nullable = false
}

variable "os_disk_type" {
  default  = "Managed"
  nullable = false
}

variable "network_plugin_mode" { default = null }
variable "network_policy" { default = null }
variable "ebpf_data_plane" { default = null }
variable "load_balancer_sku" { default = "standard" }
variable "net_profile_service_cidr" { default = null }
variable "net_profile_dns_service_ip" { default = null }
variable "net_profile_pod_cidr" { default = null }

variable "network_plugin" {
  default  = "kubenet"
  nullable = false
}

locals {
  base_name = try(coalesce(var.cluster_name, trim("${var.prefix}-aks", "-")), "aks")
}

resource "azurerm_kubernetes_cluster" "main" {
  name               = var.cluster_name_random_suffix ? "${local.base_name}${substr(md5(uuid()), 0, 4)}" : local.base_name
  kubernetes_version = var.kubernetes_version

  default_node_pool {
    name                         = var.agents_pool_name
    temporary_name_for_rotation  = var.temporary_name_for_rotation
    vm_size                      = var.agents_size
    max_pods                     = var.agents_max_pods
    zones                        = var.agents_availability_zones
    node_labels                  = var.agents_labels
    node_taints                  = local.default_pool_taints
    only_critical_addons_enabled = var.only_critical_addons_enabled
    orchestrator_version         = var.orchestrator_version
    os_sku                       = var.os_sku
    os_disk_size_gb              = var.os_disk_size_gb
    os_disk_type                 = var.os_disk_type
    scale_down_mode              = var.scale_down_mode
    fips_enabled                 = var.default_node_pool_fips_enabled
    host_encryption_enabled      = local.host_encryption_enabled
    node_public_ip_enabled       = local.node_public_ip_enabled
    vnet_subnet_id               = local.vnet_subnet_id
    pod_subnet_id                = local.pod_subnet_id

    auto_scaling_enabled = local.auto_scaling_enabled
    node_count           = local.auto_scaling_enabled == true ? null : var.agents_count
    min_count            = local.auto_scaling_enabled == true ? var.agents_min_count : null
    max_count            = local.auto_scaling_enabled == true ? var.agents_max_count : null

    upgrade_settings {
      max_surge = var.agents_pool_max_surge
    }
  }

  network_profile {
    network_plugin      = var.network_plugin
    network_plugin_mode = var.network_plugin_mode
    network_policy      = var.network_policy
    load_balancer_sku   = var.load_balancer_sku
    service_cidr        = var.net_profile_service_cidr
    dns_service_ip      = var.net_profile_dns_service_ip
    pod_cidr            = var.net_profile_pod_cidr

    # Only some versions of the module set these arguments.
    network_data_plane = try(local.version_specific_network_profile.network_data_plane, null)
    ip_versions        = try(local.version_specific_network_profile.ip_versions, null)
    service_cidrs      = try(local.version_specific_network_profile.service_cidrs, null)
    pod_cidrs          = try(local.version_specific_network_profile.pod_cidrs, null)
    docker_bridge_cidr = try(local.version_specific_network_profile.docker_bridge_cidr, null)
  }

  dynamic "ingress_application_gateway" {
    for_each = local.has_ingress_gateway ? [true] : []
    content {}
  }
}

output "aks_id" { value = azurerm_kubernetes_cluster.main.id }
output "aks_name" { value = azurerm_kubernetes_cluster.main.name }
output "network_profile" { value = azurerm_kubernetes_cluster.main.network_profile }
