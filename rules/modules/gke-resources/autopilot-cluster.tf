# Stub for terraform-google-modules/kubernetes-engine/google//modules/gke-autopilot-cluster, whose inputs have the same
# structure as the arguments of the resource.

variable "project_id" {}
variable "name" {}
variable "location" {}
variable "network" {}
variable "subnetwork" {}
variable "node_locations" { default = null }
variable "min_master_version" { default = null }
variable "ip_allocation_policy" { default = null }
variable "private_cluster_config" { default = { enable_private_nodes = true } }
variable "release_channel" { default = { channel = "REGULAR" } }
variable "confidential_nodes" { default = null }
variable "resource_labels" { default = null }

resource "google_container_cluster" "main" {
  project                = var.project_id
  name                   = var.name
  location               = var.location
  network                = var.network
  subnetwork             = var.subnetwork
  node_locations         = var.node_locations
  min_master_version     = var.min_master_version
  ip_allocation_policy   = var.ip_allocation_policy
  private_cluster_config = var.private_cluster_config
  release_channel        = var.release_channel
  confidential_nodes     = var.confidential_nodes
  resource_labels        = var.resource_labels
  enable_autopilot       = true
}

output "cluster_id" { value = google_container_cluster.main.id }
output "cluster_name" { value = google_container_cluster.main.name }
output "location" { value = google_container_cluster.main.location }
output "node_locations" { value = google_container_cluster.main.node_locations }
