# Stub for the GKE cluster modules of cloud-foundation-fabric, versions 26 to 32, where each secondary range name has a
# default if `secondary_range_names` is set.

locals {
  default_range_names = local.secondary_range_names == null ? null : { pods = "pods", services = "services" }
}
