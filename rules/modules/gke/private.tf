# Stub for terraform-google-modules/kubernetes-engine/google: the private cluster submodules.

locals {
  is_safer_cluster  = false
  has_private_nodes = var.enable_private_nodes
}
