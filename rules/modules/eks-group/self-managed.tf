# Stub for terraform-aws-modules/eks/aws//modules/self-managed-node-group.

variable "instance_type" { default = null }
variable "desired_size_type" { default = null }
variable "instance_requirements" { default = null }
variable "mixed_instances_policy" { default = null }
variable "create_autoscaling_group" {
  default  = true
  nullable = false
}
variable "use_mixed_instances_policy" {
  default  = false
  nullable = false
}
variable "create_iam_instance_profile" {
  default  = true
  nullable = false
}

# The values that differ between managed and self-managed node groups. main.tf reads these, among others:
# - `iam_role_suffix`: the end of the default IAM role name.
# - `is_bootstrap_enabled`: whether the module's user data joins the node to the cluster.
# - `unbootstrapped_ami_id`: the ID of a custom AMI that gets no user data. A self-managed node group always gets some.
locals {
  iam_role_suffix         = "node-group"
  instance_profile_arns   = var.create_iam_instance_profile ? [aws_iam_instance_profile.this.arn] : []
  is_bootstrap_enabled    = true
  creates_launch_template = var.create && var.create_launch_template
  unbootstrapped_ami_id   = null
  launch_template_instance_type = (
    local.major_version < 21 ? var.instance_type :
    var.instance_requirements != null ? null :
    var.instance_type == null ? "m6i.large" : var.instance_type
  )
  instance_overrides = local.major_version < 21 ? try(var.mixed_instances_policy.override, []) : try(var.mixed_instances_policy.launch_template.override, [])

  # The inputs that may have no effect, and for each the reason that poolint reports, or null if it has an effect.
  ignorable_inputs = { bootstrap_extra_args = var.bootstrap_extra_args }
  ignored_reasons  = { bootstrap_extra_args = local.bootstrap_args_ignored_reason }
}

resource "aws_iam_instance_profile" "this" {
  role = aws_iam_role.this.id
}

resource "aws_autoscaling_group" "this" {
  count = var.create && var.create_autoscaling_group ? 1 : 0

  name                = var.use_name_prefix ? null : var.name
  name_prefix         = var.use_name_prefix ? "${var.name}-" : null
  min_size            = var.min_size
  max_size            = var.max_size
  desired_capacity    = var.desired_size
  vpc_zone_identifier = local.major_version == 20 && var.enable_efa_support ? data.aws_subnets.placement_group.ids : var.subnet_ids

  desired_capacity_type = local.major_version < 20 ? null : var.desired_size_type

  launch_template {
    id   = var.create_launch_template ? aws_launch_template.this[0].id : local.major_version < 19 ? null : var.launch_template_id
    name = local.major_version < 19 ? var.launch_template_name : null
  }

  dynamic "mixed_instances_policy" {
    for_each = var.use_mixed_instances_policy ? [true] : []
    content {
      dynamic "instances_distribution" {
        for_each = try(var.mixed_instances_policy.instances_distribution[*], [])
        content {
          on_demand_percentage_above_base_capacity = try(instances_distribution.value.on_demand_percentage_above_base_capacity, null)
        }
      }
      launch_template {
        dynamic "override" {
          for_each = local.instance_overrides
          content {
            instance_type                 = try(override.value.instance_type, null)
            weighted_capacity             = try(override.value.weighted_capacity, null)
            launch_template_specification = try(override.value.launch_template_specification, null)
          }
        }
      }
    }
  }

  tag {
    key = "kubernetes.io/cluster/${var.cluster_name}"
  }

  lifecycle {
    ignore_changes = [desired_capacity]
  }
}
