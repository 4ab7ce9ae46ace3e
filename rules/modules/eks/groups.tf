# Stub for terraform-aws-modules/eks/aws, version 18 and later: the node groups.

variable "eks_managed_node_groups" {
  default  = {}
  nullable = false
}
variable "self_managed_node_groups" {
  default  = {}
  nullable = false
}

# A key of a node group replaces the same key of the defaults, without a deep merge. `name` and `create` are never
# inherited from the defaults.
locals {
  managed_groups = {
    for key, group in var.eks_managed_node_groups :
    key => merge({ min_size = 1 }, local.managed_defaults, { name = null, create = true }, group)
    if var.create && !local.is_on_outpost
  }
  self_managed_groups = {
    for key, group in var.self_managed_node_groups :
    key => merge({ instance_type = "m6i.large" }, local.self_managed_defaults, { name = null, create = true }, group)
    if var.create
  }
}

# Both calls below resolve to the stubs in ../eks-group, and have two arguments that exist only in poolint:
# - `poolint_inputs`: passes each key of the map as an input, unless the call sets that input explicitly.
# - `poolint_is_nested`: stops the called stub from reporting ignored inputs, because keys.tf reports them.
module "eks_managed_node_group" {
  source   = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version  = "~> ${local.major_version}.0"
  for_each = local.managed_groups

  poolint_is_nested    = true
  poolint_inputs       = each.value
  cluster_name         = aws_eks_cluster.this[0].name
  cluster_version      = try(each.value.cluster_version, aws_eks_cluster.this[0].version)
  kubernetes_version   = try(coalesce(each.value.kubernetes_version), aws_eks_cluster.this[0].version)
  name                 = try(coalesce(each.value.name), each.key)
  subnet_ids           = try(coalesce(each.value.subnet_ids), var.subnet_ids)
  launch_template_name = try(each.value.launch_template_name, each.key)
}

module "self_managed_node_group" {
  source   = "terraform-aws-modules/eks/aws//modules/self-managed-node-group"
  version  = "~> ${local.major_version}.0"
  for_each = local.self_managed_groups

  poolint_is_nested    = true
  poolint_inputs       = each.value
  cluster_name         = aws_eks_cluster.this[0].name
  cluster_version      = try(each.value.cluster_version, aws_eks_cluster.this[0].version)
  kubernetes_version   = try(coalesce(each.value.kubernetes_version), aws_eks_cluster.this[0].version)
  name                 = try(coalesce(each.value.name), each.key)
  subnet_ids           = try(coalesce(each.value.subnet_ids), var.subnet_ids)
  launch_template_name = try(each.value.launch_template_name, each.key)
}

output "eks_managed_node_groups" { value = module.eks_managed_node_group }
output "self_managed_node_groups" { value = module.self_managed_node_group }
