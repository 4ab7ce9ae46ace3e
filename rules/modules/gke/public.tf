# Stub for terraform-google-modules/kubernetes-engine/google: the cluster modules whose nodes have public IP addresses.

# `is_safer_cluster` is true only for the safer-cluster submodules, which always remove the default node pool.
locals {
  is_safer_cluster  = false
  has_private_nodes = false
}
