# Stub for cloud-foundation-fabric: the parts common to the modules gke-cluster-standard and gke-cluster-autopilot.

variable "project_id" {}
variable "name" {}
variable "location" {}
variable "vpc_config" {}
variable "labels" { default = null }
variable "min_master_version" { default = null }
variable "release_channel" { default = null }
variable "max_pods_per_node" { default = 110 }
variable "cluster_autoscaling" { default = null }
variable "default_nodepool" { default = {} }
variable "node_config" { default = {} }

variable "node_locations" {
  default  = []
  nullable = false
}

locals {
  secondary_range_blocks = try(var.vpc_config.secondary_range_blocks, null)
  secondary_range_names  = try(var.vpc_config.secondary_range_names, null)
}

resource "google_container_cluster" "cluster" {
  project            = var.project_id
  name               = var.name
  location           = var.location
  node_locations     = var.node_locations
  network            = var.vpc_config.network
  subnetwork         = var.vpc_config.subnetwork
  min_master_version = var.min_master_version
  resource_labels    = var.labels

  enable_autopilot          = local.is_autopilot
  default_max_pods_per_node = local.is_autopilot ? null : var.max_pods_per_node
  remove_default_node_pool  = local.is_autopilot ? null : try(var.default_nodepool.remove_pool, true)
  initial_node_count        = try(var.default_nodepool.initial_node_count, 1)

  release_channel { channel = var.release_channel }
  cluster_autoscaling { enabled = local.is_autopilot ? null : var.cluster_autoscaling != null && try(var.cluster_autoscaling.enabled, true) }

  node_config {
    tags            = try(var.node_config.tags, null)
    labels          = try(var.node_config.k8s_labels, null)
    resource_labels = try(var.node_config.labels, null)
  }

  ip_allocation_policy {
    cluster_ipv4_cidr_block       = try(local.secondary_range_blocks.pods, null)
    services_ipv4_cidr_block      = try(local.secondary_range_blocks.services, null)
    cluster_secondary_range_name  = try(local.secondary_range_names.pods, local.default_range_names.pods, null)
    services_secondary_range_name = try(local.secondary_range_names.services, local.default_range_names.services, null)

    additional_pod_ranges_config { pod_range_names = try(var.vpc_config.additional_ranges, null) }
  }

  dynamic "private_cluster_config" {
    for_each = local.has_private_nodes ? [true] : []
    content {
      enable_private_nodes        = true
      master_ipv4_cidr_block      = local.control_plane_cidr
      private_endpoint_subnetwork = local.control_plane_subnet
    }
  }
}

output "cluster" { value = google_container_cluster.cluster }
output "id" { value = google_container_cluster.cluster.id }
output "name" { value = google_container_cluster.cluster.name }
output "location" { value = google_container_cluster.cluster.location }
output "self_link" { value = google_container_cluster.cluster.self_link }
