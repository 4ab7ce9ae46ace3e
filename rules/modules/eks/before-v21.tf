# Stub for terraform-aws-modules/eks/aws, versions 18 to 20: the inputs that version 21 renamed or removed.

variable "cluster_name" { default = "" }
variable "cluster_version" { default = null }
variable "cluster_ip_family" { default = null }
variable "cluster_service_ipv4_cidr" { default = null }
variable "cluster_addons" {
  default  = {}
  nullable = false
}
variable "eks_managed_node_group_defaults" {
  default  = {}
  nullable = false
}
variable "self_managed_node_group_defaults" {
  default  = {}
  nullable = false
}

# The inputs, under the version-independent names that the other files read. `managed_defaults` and
# `self_managed_defaults` are the settings that each node group of that kind inherits.
locals {
  cluster_name          = var.cluster_name
  kubernetes_version    = var.cluster_version
  ip_family             = var.cluster_ip_family
  service_cidr          = var.cluster_service_ipv4_cidr
  addons                = var.cluster_addons
  managed_defaults      = var.eks_managed_node_group_defaults
  self_managed_defaults = var.self_managed_node_group_defaults
}
