# Stub for terraform-google-modules/kubernetes-engine/google, version 26 and later.

locals {
  major_version = 26
}
