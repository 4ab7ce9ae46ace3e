# Stub for the node group submodules of terraform-aws-modules/eks/aws, version 21.

variable "kubernetes_version" { default = null }
variable "ami_type" {
  default  = "AL2023_x86_64_STANDARD"
  nullable = false
}
variable "min_size" {
  default  = 1
  nullable = false
}

# `platform` selects the format of the user data in main.tf, unless `ami_type` does.
locals {
  major_version      = 21
  kubernetes_version = var.kubernetes_version
  platform           = "linux"
}
