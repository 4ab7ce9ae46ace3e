# Stub for terraform-aws-modules/eks/aws, versions 8 to 13.

locals {
  major_version = 13
}
