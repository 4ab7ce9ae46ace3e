# Stub for cloud-foundation-fabric//modules/gke-nodepool, version 35.1 and later, where `disk_type` always has a
# default.

locals { default_disk_type = "pd-balanced" }
