# Stub for terraform-google-modules/kubernetes-engine/google//modules/gke-node-pool, whose inputs have the same
# structure as the arguments of the resource.

variable "project_id" {}
variable "cluster" {}
variable "location" { default = null }
variable "name" { default = null }
variable "name_prefix" { default = null }
variable "kubernetes_version" { default = null }
variable "node_locations" { default = null }
variable "node_count" { default = 1 }
variable "initial_node_count" { default = null }
variable "max_pods_per_node" { default = null }
variable "autoscaling" { default = { min_node_count = 1, max_node_count = 100 } }
variable "management" { default = { auto_upgrade = true } }
variable "upgrade_settings" { default = null }
variable "placement_policy" { default = null }
variable "queued_provisioning" { default = null }
variable "network_config" { default = null }
variable "node_config" { default = { machine_type = "e2-medium", disk_type = "pd-standard" } }

resource "google_container_node_pool" "main" {
  project             = var.project_id
  cluster             = var.cluster
  location            = var.location
  name                = var.name
  name_prefix         = var.name_prefix
  version             = var.kubernetes_version
  node_locations      = var.node_locations
  node_count          = var.node_count
  initial_node_count  = var.initial_node_count
  max_pods_per_node   = var.max_pods_per_node
  management          = var.management
  upgrade_settings    = var.upgrade_settings
  placement_policy    = var.placement_policy
  queued_provisioning = var.queued_provisioning
  network_config      = var.network_config
  node_config         = var.node_config

  dynamic "autoscaling" {
    for_each = var.autoscaling == null ? [] : [var.autoscaling]
    content {
      min_node_count       = try(autoscaling.value.total_min_node_count, null) == null ? try(autoscaling.value.min_node_count, null) : null
      max_node_count       = try(autoscaling.value.total_max_node_count, null) == null ? try(autoscaling.value.max_node_count, null) : null
      total_min_node_count = try(autoscaling.value.total_min_node_count, null)
      total_max_node_count = try(autoscaling.value.total_max_node_count, null)
    }
  }
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
resource "poolint_settings" "autoscaling" {
  settings = var.autoscaling
  complete = true
  read     = ["location_policy", "max_node_count", "min_node_count", "total_max_node_count", "total_min_node_count"]
}

resource "poolint_settings" "node_config" {
  settings = var.node_config
  read     = ["disk_size_gb", "disk_type", "guest_accelerator", "image_type", "labels", "machine_type", "preemptible", "resource_labels", "spot", "tags", "taint"]
}

output "id" { value = google_container_node_pool.main.id }
output "name" { value = google_container_node_pool.main.name }
