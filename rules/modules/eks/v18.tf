# Stub for terraform-aws-modules/eks/aws, version 18.

locals {
  major_version = 18

  # The keys of an EKS managed or a self-managed node group object that only some versions read.
  version_specific_managed_keys = [
    "cluster_version", "create_security_group", "elastic_gpu_specifications", "elastic_inference_accelerator",
    "platform", "security_group_description", "security_group_name", "security_group_rules", "security_group_tags",
    "security_group_use_name_prefix", "vpc_id",
  ]
  version_specific_self_managed_keys = [
    "cluster_version", "create_schedule", "create_security_group", "default_cooldown", "delete_timeout",
    "elastic_gpu_specifications", "elastic_inference_accelerator", "hibernation_options", "min_elb_capacity",
    "platform", "propagate_tags", "schedules", "security_group_description", "security_group_name",
    "security_group_rules", "security_group_tags", "security_group_use_name_prefix", "service_linked_role_arn",
    "target_group_arns", "use_default_tags", "vpc_id", "wait_for_capacity_timeout", "wait_for_elb_capacity",
    "warm_pool",
  ]
}
