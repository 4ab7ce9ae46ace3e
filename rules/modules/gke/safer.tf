# Stub for terraform-google-modules/kubernetes-engine/google: the safer-cluster submodules, whose input defaults are the
# same in all versions.

variable "release_channel" { default = "REGULAR" }
variable "master_ipv4_cidr_block" { default = "10.0.0.0/28" }

locals {
  is_safer_cluster  = true
  has_private_nodes = true
}
