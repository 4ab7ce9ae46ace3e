# Stub for terraform-aws-modules/eks/aws, versions 14 to 16.

locals {
  major_version = 16
}
