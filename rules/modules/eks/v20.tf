# Stub for terraform-aws-modules/eks/aws, version 20.

variable "cluster_compute_config" { default = {} }
variable "cluster_remote_network_config" { default = {} }

locals {
  major_version         = 20
  compute_config        = var.cluster_compute_config
  remote_network_config = var.cluster_remote_network_config

  # The keys of an EKS managed or a self-managed node group object that only some versions read.
  version_specific_managed_keys = [
    "cloudinit_post_nodeadm", "cloudinit_pre_nodeadm", "cluster_version", "create_iam_role_policy",
    "create_placement_group", "create_schedule", "efa_indices", "elastic_gpu_specifications",
    "elastic_inference_accelerator", "enable_efa_only", "enable_efa_support", "iam_role_policy_statements",
    "launch_template_id", "maintenance_options", "node_repair_config", "placement_group_az",
    "placement_group_strategy", "platform", "private_dns_name_options", "schedules", "tag_specifications",
    "use_custom_launch_template", "use_latest_ami_release_version",
  ]
  version_specific_self_managed_keys = [
    "additional_cluster_dns_ips", "ami_type", "cloudinit_post_nodeadm", "cloudinit_pre_nodeadm", "cluster_version",
    "context", "create_access_entry", "create_iam_role_policy", "create_placement_group", "create_schedule",
    "default_cooldown", "default_instance_warmup", "delete_timeout", "desired_size_type", "efa_indices",
    "elastic_gpu_specifications", "elastic_inference_accelerator", "enable_efa_only", "enable_efa_support",
    "force_delete_warm_pool", "hibernation_options", "iam_role_arn", "iam_role_policy_statements",
    "ignore_failed_scaling_activities", "instance_maintenance_policy", "instance_requirements",
    "launch_template_id", "maintenance_options", "min_elb_capacity", "placement_group_az", "platform",
    "private_dns_name_options", "schedules", "service_linked_role_arn", "tag_specifications", "target_group_arns",
    "wait_for_capacity_timeout", "wait_for_elb_capacity", "warm_pool",
  ]
}
