# Stub for the GKE cluster modules of cloud-foundation-fabric, versions before 26, where the secondary range names have
# defaults unless `secondary_range_blocks` is set.

locals {
  default_range_names = local.secondary_range_blocks == null ? { pods = "pods", services = "services" } : null
}
