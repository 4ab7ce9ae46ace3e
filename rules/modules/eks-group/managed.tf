# Stub for terraform-aws-modules/eks/aws//modules/eks-managed-node-group.

variable "ami_release_version" { default = null }
variable "capacity_type" { default = null }
variable "disk_size" { default = null }
variable "instance_types" { default = null }
variable "labels" { default = null }
variable "taints" { default = null }
variable "key_name" { default = null }
variable "remote_access" { default = null }
variable "update_config" {
  default  = {}
  nullable = false
}
variable "use_custom_launch_template" {
  default  = true
  nullable = false
}
variable "enable_bootstrap_user_data" {
  default  = false
  nullable = false
}
variable "create_placement_group" {
  default  = false
  nullable = false
}
variable "create_iam_role" {
  default  = true
  nullable = false
}

locals {
  iam_role_suffix               = "eks-node-group"
  instance_profile_arns         = []
  is_bootstrap_enabled          = var.enable_bootstrap_user_data
  uses_launch_template          = local.major_version < 19 ? var.create_launch_template || var.launch_template_name != "" : var.use_custom_launch_template
  creates_launch_template       = var.create && var.create_launch_template && local.uses_launch_template
  is_capacity_block             = local.major_version >= 20 && var.capacity_type == "CAPACITY_BLOCK"
  launch_template_instance_type = local.is_capacity_block ? var.instance_types[0] : null
  uses_placement_group          = local.major_version == 20 && (var.enable_efa_support || var.create_placement_group)
  taints                        = var.taints == null ? [] : [for taint in var.taints : taint]

  has_user_data = anytrue([
    local.is_bootstrap_enabled, var.user_data_template_path != "", var.pre_bootstrap_user_data != "",
    length(var.cloudinit_pre_nodeadm) > 0, local.user_data_type == "bottlerocket" && var.bootstrap_extra_args != "",
  ])
  # A custom AMI without user data, whose nodes never join the cluster.
  unbootstrapped_ami_id = local.has_user_data ? null : var.ami_id

  launch_template_inputs = {
    block_device_mappings    = var.block_device_mappings
    network_interfaces       = var.network_interfaces
    key_name                 = var.key_name
    pre_bootstrap_user_data  = var.pre_bootstrap_user_data
    post_bootstrap_user_data = var.post_bootstrap_user_data
    bootstrap_extra_args     = var.bootstrap_extra_args
    user_data_template_path  = var.user_data_template_path
    cloudinit_pre_nodeadm    = var.cloudinit_pre_nodeadm
    cloudinit_post_nodeadm   = var.cloudinit_post_nodeadm
  }
  ignorable_inputs               = merge(local.launch_template_inputs, { disk_size = var.disk_size })
  launch_template_ignored_reason = local.creates_launch_template ? null : "it applies only to the module's launch template, which is disabled"
  ignored_reasons = merge({ for key in keys(local.launch_template_inputs) : key => local.launch_template_ignored_reason }, {
    bootstrap_extra_args = local.creates_launch_template ? local.bootstrap_args_ignored_reason : local.launch_template_ignored_reason
    disk_size            = local.uses_launch_template ? "with a launch template, the disk size is set in `block_device_mappings`" : null
  })
}

resource "aws_eks_node_group" "this" {
  count = var.create ? 1 : 0

  cluster_name           = var.cluster_name
  node_group_name        = var.use_name_prefix ? null : var.name
  node_group_name_prefix = var.use_name_prefix ? "${var.name}-" : null
  node_role_arn          = var.create_iam_role ? aws_iam_role.this.arn : null
  subnet_ids             = local.uses_placement_group ? data.aws_subnets.placement_group.ids : var.subnet_ids
  ami_type               = var.ami_id == "" ? var.ami_type : null
  release_version        = var.ami_id == "" ? var.ami_release_version : null
  version                = var.ami_id == "" ? local.kubernetes_version : null
  capacity_type          = var.capacity_type
  disk_size              = local.uses_launch_template ? null : var.disk_size
  instance_types         = local.is_capacity_block ? null : var.instance_types
  labels                 = var.labels

  scaling_config {
    min_size     = var.min_size
    max_size     = var.max_size
    desired_size = var.desired_size
  }

  dynamic "launch_template" {
    for_each = local.uses_launch_template ? [true] : []
    content {
      id   = var.create_launch_template ? aws_launch_template.this[0].id : local.major_version < 19 ? null : var.launch_template_id
      name = local.major_version < 19 ? var.launch_template_name : null
    }
  }

  dynamic "remote_access" {
    for_each = var.remote_access == null ? [] : length(var.remote_access) > 0 ? [var.remote_access] : []
    content {
      ec2_ssh_key = try(remote_access.value.ec2_ssh_key, null)
    }
  }

  dynamic "update_config" {
    for_each = length(var.update_config) > 0 ? [var.update_config] : []
    content {
      max_unavailable            = try(update_config.value.max_unavailable, null)
      max_unavailable_percentage = try(update_config.value.max_unavailable_percentage, null)
    }
  }

  dynamic "taint" {
    for_each = local.taints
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

# A `poolint_failure` resource makes poolint report `message` as an error at `value` if `when` is true, because the real
# module then fails at plan time.
resource "poolint_failure" "taint_list" {
  when    = var.create && local.major_version >= 21 && var.taints != null && !can(keys(var.taints))
  value   = var.taints
  message = "`taints` must be a map, not a list, in version 21 and later of the module"
}

resource "poolint_failure" "taint_value" {
  count = var.create && local.major_version < 19 ? length(local.taints) : 0

  when    = !can(local.taints[count.index].value)
  value   = local.taints[count.index]
  message = "every taint must set `value` in versions of the module before 19"
}

output "node_group_id" { value = try(aws_eks_node_group.this[0].id, null) }
output "node_group_labels" { value = var.labels == null ? {} : var.labels }
