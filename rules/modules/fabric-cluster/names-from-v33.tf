# Stub for the GKE cluster modules of cloud-foundation-fabric, version 33 and later, where the secondary range names
# have no defaults.

locals { default_range_names = null }
