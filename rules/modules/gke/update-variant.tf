# Stub for terraform-google-modules/kubernetes-engine/google: the update-variant submodules, which append a hyphen and
# four random characters to each node pool name.

locals {
  adds_name_suffix = true
}
