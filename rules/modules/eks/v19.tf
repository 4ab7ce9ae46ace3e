# Stub for terraform-aws-modules/eks/aws, version 19.

locals {
  major_version = 19

  # The keys of an EKS managed or a self-managed node group object that only some versions read.
  version_specific_managed_keys = [
    "cluster_version", "create_schedule", "elastic_gpu_specifications", "elastic_inference_accelerator",
    "launch_template_id", "maintenance_options", "platform", "private_dns_name_options", "schedules",
    "tag_specifications", "use_custom_launch_template",
  ]
  version_specific_self_managed_keys = [
    "cluster_version", "context", "create_schedule", "default_cooldown", "default_instance_warmup",
    "delete_timeout", "elastic_gpu_specifications", "elastic_inference_accelerator", "force_delete_warm_pool",
    "hibernation_options", "instance_requirements", "launch_template_id", "maintenance_options", "min_elb_capacity",
    "platform", "private_dns_name_options", "schedules", "service_linked_role_arn", "tag_specifications",
    "target_group_arns", "wait_for_capacity_timeout", "wait_for_elb_capacity", "warm_pool",
  ]
}
