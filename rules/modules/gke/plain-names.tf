# Stub for terraform-google-modules/kubernetes-engine/google: the cluster modules that use node pool names unchanged.

locals {
  adds_name_suffix = false
}
