# Stub for terraform-google-modules/kubernetes-engine/google, versions 24 and 25.

locals {
  major_version = 24
}
