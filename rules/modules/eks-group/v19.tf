# Stub for the node group submodules of terraform-aws-modules/eks/aws, version 19.

locals {
  major_version = 19
}
