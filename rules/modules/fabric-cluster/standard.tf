# Stub for cloud-foundation-fabric//modules/gke-cluster-standard.

locals { is_autopilot = false }
