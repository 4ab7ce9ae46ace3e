# Stub for terraform-aws-modules/eks/aws, version 17.

locals {
  major_version = 17
}
