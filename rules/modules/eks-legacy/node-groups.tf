# Stub for terraform-aws-modules/eks/aws//modules/node_groups, versions 8 to 17.

variable "cluster_name" {}
variable "workers_group_defaults" {}
variable "create_eks" { default = true }
variable "node_groups" { default = {} }
variable "node_groups_defaults" { default = {} }

locals {
  node_groups = {
    for key, group in var.node_groups : key => merge({
      min_capacity             = var.workers_group_defaults.asg_min_size
      max_capacity             = var.workers_group_defaults.asg_max_size
      desired_capacity         = var.workers_group_defaults.asg_desired_capacity
      instance_type            = var.workers_group_defaults.instance_type
      instance_types           = [var.workers_group_defaults.instance_type]
      subnets                  = var.workers_group_defaults.subnets
      launch_template_id       = var.workers_group_defaults.launch_template_id
      kubelet_extra_args       = var.workers_group_defaults.kubelet_extra_args
      pre_userdata             = var.workers_group_defaults.pre_userdata
      public_ip                = var.workers_group_defaults.public_ip
      disk_encrypted           = var.workers_group_defaults.root_encrypted
      create_launch_template   = false
      set_instance_types_on_lt = false
      taints                   = []
    }, var.node_groups_defaults, group) if var.create_eks
  }

  node_group_keys = concat(local.major_version < 14 ? ["instance_type"] : ["instance_types"], [
    "additional_security_group_ids", "additional_tags", "ami_id", "ami_is_eks_optimized", "ami_release_version",
    "ami_type", "bootstrap_env", "capacity_type", "create_launch_template", "desired_capacity", "disk_encrypted",
    "disk_iops", "disk_kms_key_id", "disk_size", "disk_throughput", "disk_type", "ebs_optimized",
    "enable_monitoring", "eni_delete", "force_update_version", "iam_role_arn", "k8s_labels", "key_name",
    "kubelet_extra_args", "launch_template_id", "launch_template_version", "max_capacity", "metadata_http_endpoint",
    "metadata_http_put_response_hop_limit", "metadata_http_tokens", "min_capacity", "name", "name_prefix",
    "pre_userdata", "public_ip", "set_instance_types_on_lt", "source_security_group_ids", "subnets", "taints",
    "timeouts", "update_config", "update_default_version", "version",
  ])
}

resource "random_pet" "suffix" {
  for_each = local.node_groups
}

# `user_data` lists the strings that the real user data contains. poolint searches them for labels and taints.
resource "aws_launch_template" "workers" {
  for_each = { for key, group in local.node_groups : key => group if group.create_launch_template }

  image_id      = try(each.value.ami_id, null)
  instance_type = each.value.set_instance_types_on_lt ? each.value.instance_types[0] : null
  user_data     = [each.value.pre_userdata, "--kubelet-extra-args \"${each.value.kubelet_extra_args}\""]

  network_interfaces {
    associate_public_ip_address = each.value.public_ip
  }

  block_device_mappings {
    ebs {
      encrypted = each.value.disk_encrypted
    }
  }
}

resource "aws_eks_node_group" "workers" {
  for_each = local.node_groups

  cluster_name    = var.cluster_name
  node_group_name = try(each.value.name, local.major_version < 17 ? "${var.cluster_name}-${each.key}-${random_pet.suffix[each.key].id}" : null)
  node_group_name_prefix = (
    local.major_version < 17 || try(each.value.name, null) != null ? null : try(each.value.name_prefix, "${var.cluster_name}-${each.key}")
  )
  subnet_ids      = each.value.subnets
  ami_type        = try(each.value.ami_type, null)
  release_version = try(each.value.ami_release_version, null)
  version         = try(each.value.version, null)
  capacity_type   = try(each.value.capacity_type, null)
  labels          = merge(try(var.node_groups_defaults.k8s_labels, {}), try(var.node_groups[each.key].k8s_labels, {}))
  instance_types = (
    local.major_version < 14 ? (each.value.launch_template_id == null ? [each.value.instance_type] : []) :
    each.value.set_instance_types_on_lt ? null : each.value.instance_types
  )

  scaling_config {
    min_size     = each.value.min_capacity
    max_size     = each.value.max_capacity
    desired_size = each.value.desired_capacity
  }

  dynamic "launch_template" {
    for_each = each.value.launch_template_id != null || each.value.create_launch_template ? [true] : []
    content {
      id = each.value.launch_template_id != null ? each.value.launch_template_id : aws_launch_template.workers[each.key].id
    }
  }

  dynamic "taint" {
    for_each = local.major_version < 17 ? [] : each.value.taints
    content {
      key    = try(taint.value.key, null)
      value  = try(taint.value.value, null)
      effect = try(taint.value.effect, null)
    }
  }

  lifecycle {
    ignore_changes = [scaling_config[0].desired_size]
  }
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `read_earlier`: keys that only older versions read. They are accepted if the call has no upper version bound.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
resource "poolint_settings" "node_groups" {
  for_each = { for key, group in var.node_groups : key => group if var.create_eks }

  read_earlier = ["instance_type"]

  settings = each.value
  read     = local.node_group_keys
  complete = true
  renamed  = { labels = "k8s_labels" }
  ignored = {
    taints             = local.major_version < 17 ? "it requires version 17 or later of the module" : null
    disk_size          = local.node_groups[each.key].launch_template_id != null ? "with `launch_template_id`, the disk size is set in the launch template" : null
    kubelet_extra_args = local.node_groups[each.key].create_launch_template ? null : "it requires `create_launch_template = true`"
  }
}

resource "poolint_settings" "node_groups_defaults" {
  count = var.create_eks ? 1 : 0

  read_earlier = ["instance_type"]

  settings = var.node_groups_defaults
  read     = local.node_group_keys
  complete = true
}

# A `poolint_failure` resource makes poolint report `message` as an error at `value` if `when` is true, because the real
# module then fails at plan time.
resource "poolint_failure" "taint_value" {
  for_each = { for index, taint in flatten([for group in local.node_groups : [for taint in group.taints : taint]]) : index => taint }

  when    = local.major_version >= 17 && !can(each.value.value)
  value   = each.value
  message = "every taint must set `value` in versions of the module before 19"
}
