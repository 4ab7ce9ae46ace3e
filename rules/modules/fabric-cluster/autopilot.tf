# Stub for cloud-foundation-fabric//modules/gke-cluster-autopilot.

locals { is_autopilot = true }
