# Stub for the node group submodules of terraform-aws-modules/eks/aws, version 20.

locals {
  major_version = 20
}
