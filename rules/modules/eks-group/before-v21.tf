# Stub for the node group submodules of terraform-aws-modules/eks/aws, versions 18 to 20: the inputs that version 21
# changed.

variable "cluster_version" { default = null }
variable "ami_type" { default = null }
variable "platform" {
  default  = "linux"
  nullable = false
}
variable "min_size" {
  default  = 0
  nullable = false
}

# `platform` selects the format of the user data in main.tf, unless `ami_type` does.
locals {
  kubernetes_version = var.cluster_version
  platform           = var.platform
}
