# Stub for terraform-google-modules/kubernetes-engine/google//modules/gke-standard-cluster, whose inputs have the same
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
variable "release_channel" { default = null }
variable "confidential_nodes" { default = null }
variable "resource_labels" { default = null }
variable "cluster_ipv4_cidr" { default = null }
variable "networking_mode" { default = null }
variable "cluster_autoscaling" { default = null }
variable "default_max_pods_per_node" { default = 110 }
variable "initial_node_count" { default = 0 }
variable "remove_default_node_pool" { default = true }
variable "node_config" { default = null }
variable "node_pool" { default = null }
variable "node_version" { default = null }

resource "google_container_cluster" "main" {
  project                   = var.project_id
  name                      = var.name
  location                  = var.location
  network                   = var.network
  subnetwork                = var.subnetwork
  node_locations            = var.node_locations
  min_master_version        = var.min_master_version
  ip_allocation_policy      = var.ip_allocation_policy
  private_cluster_config    = var.private_cluster_config
  release_channel           = var.release_channel
  confidential_nodes        = var.confidential_nodes
  resource_labels           = var.resource_labels
  cluster_ipv4_cidr         = var.cluster_ipv4_cidr
  networking_mode           = var.networking_mode
  cluster_autoscaling       = var.cluster_autoscaling
  default_max_pods_per_node = var.default_max_pods_per_node
  initial_node_count        = var.initial_node_count
  remove_default_node_pool  = var.remove_default_node_pool
  node_config               = var.node_config
  node_pool                 = var.node_pool
  node_version              = var.node_version

  lifecycle { ignore_changes = [node_pool] }
}

output "cluster_id" { value = google_container_cluster.main.id }
output "cluster_name" { value = google_container_cluster.main.name }
output "location" { value = google_container_cluster.main.location }
output "node_locations" { value = google_container_cluster.main.node_locations }
