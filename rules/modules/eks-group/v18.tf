# Stub for the node group submodules of terraform-aws-modules/eks/aws, version 18.

locals {
  major_version = 18
}
