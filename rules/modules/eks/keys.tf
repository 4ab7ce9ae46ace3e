# Stub for terraform-aws-modules/eks/aws, version 18 and later: the keys of a node group object that the module reads,
# and those that it ignores.

locals {
  shared_keys = [
    "ami_id", "attach_cluster_primary_security_group", "block_device_mappings", "bootstrap_extra_args",
    "capacity_reservation_specification", "cpu_options", "create", "create_launch_template", "credit_specification",
    "desired_size", "disable_api_termination", "ebs_optimized", "enable_monitoring", "enclave_options",
    "iam_role_additional_policies", "iam_role_attach_cni_policy", "iam_role_description", "iam_role_name",
    "iam_role_path", "iam_role_permissions_boundary", "iam_role_tags", "iam_role_use_name_prefix",
    "instance_market_options", "kernel_id", "key_name", "launch_template_default_version",
    "launch_template_description", "launch_template_name", "launch_template_tags",
    "launch_template_use_name_prefix", "launch_template_version", "license_specifications", "max_size",
    "metadata_options", "min_size", "name", "network_interfaces", "placement", "post_bootstrap_user_data",
    "pre_bootstrap_user_data", "ram_disk_id", "subnet_ids", "tags", "update_launch_template_default_version",
    "use_name_prefix", "user_data_template_path", "vpc_security_group_ids",
  ]
  managed_keys = concat(local.shared_keys, local.version_specific_managed_keys, [
    "ami_release_version", "ami_type", "capacity_type", "create_iam_role", "disk_size",
    "enable_bootstrap_user_data", "force_update_version", "iam_role_arn", "instance_types", "labels",
    "remote_access", "taints", "timeouts", "update_config",
  ])
  self_managed_keys = concat(local.shared_keys, local.version_specific_self_managed_keys, [
    "autoscaling_group_tags", "availability_zones", "capacity_rebalance", "create_autoscaling_group",
    "create_iam_instance_profile", "enabled_metrics", "force_delete", "health_check_grace_period",
    "health_check_type", "iam_instance_profile_arn", "initial_lifecycle_hooks",
    "instance_initiated_shutdown_behavior", "instance_refresh", "instance_type", "max_instance_lifetime",
    "metrics_granularity", "mixed_instances_policy", "placement_group", "protect_from_scale_in",
    "suspended_processes", "termination_policies", "use_mixed_instances_policy",
  ])

  # Minor releases of version 21 continue to add keys. The key lists are complete through version 21.19.
  first_unlisted_version = local.major_version < 21 ? null : "21.20.0"

  # Maps a key that the module does not read to the equivalent key that it does.
  shared_renamed_keys = merge(
    {
      min_capacity         = "min_size"
      max_capacity         = "max_size"
      desired_capacity     = "desired_size"
      asg_min_size         = "min_size"
      asg_max_size         = "max_size"
      asg_desired_capacity = "desired_size"
      subnets              = "subnet_ids"
      additional_tags      = "tags"
      node_group_name      = "name"
      image_id             = "ami_id"
    },
    local.major_version < 21 ? {} : { cluster_version = "kubernetes_version" },
  )
  renamed_keys_by_kind = {
    managed      = merge(local.shared_renamed_keys, { k8s_labels = "labels" })
    self_managed = local.shared_renamed_keys
  }
  shared_ignored_reasons = merge(
    {
      for key in ["root_volume_size", "root_volume_type", "root_encrypted", "disk_type", "disk_encrypted"] :
      key => "in version 18 and later of the module, disks are configured in `block_device_mappings`"
    },
    {
      for key in local.major_version < 21 ? [] : [
        "create_schedule", "elastic_gpu_specifications", "elastic_inference_accelerator", "placement_group_az",
        "placement_group_strategy", "platform", "schedules", "security_group_rules",
      ] : key => "it was removed in version 21 of the module"
    },
    {
      name_prefix           = "in version 18 and later of the module, `name` is the prefix unless `use_name_prefix = false`"
      description           = "a node group has no description; `launch_template_description` sets that of its launch template"
      monitoring            = "the module's input for this setting is `enable_monitoring`"
      scaling_config        = "the module reads `min_size`, `max_size` and `desired_size` as top-level keys of the node group"
      create_security_group = local.major_version == 19 || local.major_version == 20 ? "versions 19 and 20 of the module do not create a security group per node group" : null
      kubelet_extra_args    = "in version 18 and later of the module, kubelet flags are set in the user data"
    },
  )
  defaults_ignored_reasons = { for key in ["name", "create"] : key => "the module reads it only from each node group, not from the defaults" }

  groups_by_kind   = { managed = var.eks_managed_node_groups, self_managed = var.self_managed_node_groups }
  defaults_by_kind = { managed = local.managed_defaults, self_managed = local.self_managed_defaults }
  keys_by_kind     = { managed = local.managed_keys, self_managed = local.self_managed_keys }
  modules_by_kind  = { managed = module.eks_managed_node_group, self_managed = module.self_managed_node_group }
  ignored_reasons_by_kind = {
    managed = merge(
      local.shared_ignored_reasons,
      {
        for key in ["autoscaling_group_tags", "availability_zones", "mixed_instances_policy", "suspended_processes", "use_mixed_instances_policy"] :
        key => "the module reads it only for a self-managed node group"
      },
    )
    self_managed = merge(
      local.shared_ignored_reasons,
      { for key in ["capacity_type", "disk_size", "remote_access", "update_config"] : key => "the module reads it only for an EKS managed node group" },
      { for key in ["labels", "k8s_labels", "taints"] : key => "the labels and taints of a self-managed node group are set in its user data" },
    )
  }
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `complete_before`: a module version. If the caller's `version` allows it or a later one, `complete` is false.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
#
# The `poolint_ignored` output of a node group stub (../eks-group/main.tf) has the same format as `ignored`. It covers
# the inputs whose effect depends on other inputs, such as `disk_size` with a launch template.
resource "poolint_settings" "managed" {
  for_each = { for key, group in var.eks_managed_node_groups : key => group if var.create && try(group.create, true) != false }

  settings        = each.value
  read            = local.managed_keys
  complete        = true
  complete_before = local.first_unlisted_version
  renamed         = local.renamed_keys_by_kind.managed
  ignored         = merge(local.ignored_reasons_by_kind.managed, try(module.eks_managed_node_group[each.key].poolint_ignored, {}))
}

resource "poolint_settings" "self_managed" {
  for_each = { for key, group in var.self_managed_node_groups : key => group if var.create && try(group.create, true) != false }

  settings        = each.value
  read            = local.self_managed_keys
  complete        = true
  complete_before = local.first_unlisted_version
  renamed         = local.renamed_keys_by_kind.self_managed
  ignored         = merge(local.ignored_reasons_by_kind.self_managed, try(module.self_managed_node_group[each.key].poolint_ignored, {}))
}

# A default is reported as ignored only if it has no effect in every node group that inherits it.
resource "poolint_settings" "defaults" {
  for_each = { for kind, defaults in local.defaults_by_kind : kind => defaults if var.create }

  settings        = each.value
  read            = local.keys_by_kind[each.key]
  complete        = true
  complete_before = local.first_unlisted_version
  renamed         = local.renamed_keys_by_kind[each.key]
  ignored = merge(local.ignored_reasons_by_kind[each.key], local.defaults_ignored_reasons, {
    for key, reasons in {
      for key, _ in each.value : key => [
        for name, group in local.groups_by_kind[each.key] : try(local.modules_by_kind[each.key][name].poolint_ignored[key], null)
        if !can(group[key])
      ]
    } : key => reasons[0] if length(reasons) > 0 && length(compact(reasons)) == length(reasons)
  })
}
