# Stub for terraform-aws-modules/eks/aws, version 21.

variable "name" { default = "" }
variable "kubernetes_version" { default = null }
variable "ip_family" { default = null }
variable "service_ipv4_cidr" { default = null }
variable "compute_config" { default = null }
variable "remote_network_config" { default = null }
variable "addons" {
  default  = {}
  nullable = false
}

# The inputs, under the version-independent names that the other files read. `managed_defaults` and
# `self_managed_defaults` are the settings that each node group of that kind inherits.
locals {
  major_version         = 21
  cluster_name          = var.name
  kubernetes_version    = var.kubernetes_version
  ip_family             = var.ip_family
  service_cidr          = var.service_ipv4_cidr
  addons                = var.addons
  compute_config        = var.compute_config
  remote_network_config = var.remote_network_config
  managed_defaults      = {}
  self_managed_defaults = {}

  # The keys of an EKS managed or a self-managed node group object that only some versions read.
  version_specific_managed_keys = [
    "cloudinit_post_nodeadm", "cloudinit_pre_nodeadm", "create_iam_role_policy", "create_placement_group",
    "create_security_group", "efa_indices", "enable_efa_only", "enable_efa_support", "iam_role_policy_statements",
    "kubernetes_version", "launch_template_id", "maintenance_options", "network_performance_options",
    "node_repair_config", "private_dns_name_options", "security_group_description", "security_group_egress_rules",
    "security_group_ingress_rules", "security_group_name", "security_group_tags", "security_group_use_name_prefix",
    "tag_specifications", "use_custom_launch_template", "use_latest_ami_release_version",
  ]
  version_specific_self_managed_keys = [
    "additional_cluster_dns_ips", "ami_type", "cloudinit_post_nodeadm", "cloudinit_pre_nodeadm", "context",
    "create_access_entry", "create_iam_role_policy", "create_placement_group", "create_security_group",
    "default_instance_warmup", "desired_size_type", "efa_indices", "enable_efa_only", "enable_efa_support",
    "iam_role_arn", "iam_role_policy_statements", "ignore_failed_scaling_activities", "instance_maintenance_policy",
    "instance_requirements", "kubernetes_version", "launch_template_id", "maintenance_options",
    "network_performance_options", "private_dns_name_options", "security_group_description",
    "security_group_egress_rules", "security_group_ingress_rules", "security_group_name", "security_group_tags",
    "security_group_use_name_prefix", "tag_specifications", "timeouts",
  ]
}
