# Stub for terraform-google-modules/kubernetes-engine/google, versions 12 to 17.1.

locals {
  major_version = 12
}
