# Stub for cloud-foundation-fabric//modules/gke-nodepool, versions before 32, where `labels` sets Kubernetes labels.

locals {
  node_labels     = var.labels
  resource_labels = null
}
