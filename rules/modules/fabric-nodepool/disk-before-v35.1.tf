# Stub for cloud-foundation-fabric//modules/gke-nodepool, versions before 35.1, where an explicit `node_config` has no
# default `disk_type`.

locals { default_disk_type = null }
