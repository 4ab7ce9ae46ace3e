# Stub for cloud-foundation-fabric//modules/gke-nodepool, version 32 and later, where `labels` sets Google Cloud
# resource labels.

variable "k8s_labels" { default = {} }

locals {
  node_labels     = var.k8s_labels
  resource_labels = var.labels
}
