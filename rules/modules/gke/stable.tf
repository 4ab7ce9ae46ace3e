# Stub for terraform-google-modules/kubernetes-engine/google: the cluster modules that use the google provider.

locals {
  # True only for the beta submodules, which use the google-beta provider and support `sandbox_enabled`.
  is_beta = false
}
