# Stub for terraform-google-modules/kubernetes-engine/google, versions 17.2 to 23.

locals {
  major_version = 17
}
