# Stub for cloudposse/eks-cluster/aws, which creates no nodes. The cluster name is unknown, because the real module
# generates it with cloudposse/label/null.

variable "subnet_ids" {}
variable "enabled" { default = null }
variable "context" { default = { enabled = true } }
variable "service_ipv4_cidr" { default = null }
variable "kubernetes_network_ipv6_enabled" { default = false }
variable "auto_mode_compute_config" { default = null }
variable "remote_network_config" { default = null }
variable "addons" {
  default  = []
  nullable = false
}
# The default of the real module differs between versions.
variable "kubernetes_version" { default = null }

locals {
  enabled = var.enabled == null ? try(var.context.enabled, true) != false : var.enabled
}

# Supplies the unknown cluster name.
resource "terraform_data" "label" {}

resource "aws_eks_cluster" "default" {
  count = local.enabled ? 1 : 0

  name    = terraform_data.label.id
  version = var.kubernetes_version

  vpc_config {
    subnet_ids = var.subnet_ids
  }

  kubernetes_network_config {
    ip_family         = var.kubernetes_network_ipv6_enabled ? "ipv6" : null
    service_ipv4_cidr = var.kubernetes_network_ipv6_enabled || var.service_ipv4_cidr == "" ? null : var.service_ipv4_cidr
  }

  compute_config {
    enabled = try(var.auto_mode_compute_config.enabled, false)
  }

  remote_network_config {
    remote_node_networks {
      cidrs = try(var.remote_network_config.remote_node_networks_cidrs, [])
    }
    remote_pod_networks {
      cidrs = try(var.remote_network_config.remote_pod_networks_cidrs, [])
    }
  }
}

resource "aws_eks_addon" "cluster" {
  for_each = { for addon in var.addons : addon.addon_name => addon if local.enabled }

  cluster_name         = aws_eks_cluster.default[0].name
  addon_name           = each.key
  configuration_values = try(each.value.configuration_values, null)
}

output "eks_cluster_id" { value = try(aws_eks_cluster.default[0].id, "") }
output "eks_cluster_arn" { value = try(aws_eks_cluster.default[0].arn, "") }
output "eks_cluster_endpoint" { value = try(aws_eks_cluster.default[0].endpoint, "") }
output "eks_cluster_version" { value = try(aws_eks_cluster.default[0].version, "") }
output "eks_cluster_certificate_authority_data" {
  value = try(aws_eks_cluster.default[0].certificate_authority[0].data, "")
}
