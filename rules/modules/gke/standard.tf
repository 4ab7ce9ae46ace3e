# Stub for terraform-google-modules/kubernetes-engine/google: a Standard cluster, its inline default node pool, and the
# node pools of `node_pools` and `windows_node_pools`.

variable "initial_node_count" { default = 0 }
variable "remove_default_node_pool" { default = false }
variable "default_max_pods_per_node" { default = 110 }
variable "cluster_autoscaling" { default = { enabled = false } }
variable "sandbox_enabled" { default = false }

variable "node_pools" {
  type    = list(map(any))
  default = [{ name = "default-node-pool" }]
}

variable "windows_node_pools" {
  type    = list(map(string))
  default = []
}

variable "node_pools_labels" {
  type    = map(map(string))
  default = {}
}

variable "node_pools_resource_labels" {
  type    = map(map(string))
  default = {}
}

variable "node_pools_taints" {
  type    = map(list(object({ key = string, value = string, effect = string })))
  default = {}
}

variable "node_pools_tags" {
  type    = map(list(string))
  default = {}
}

locals {
  linux_pools   = { for pool in var.node_pools : pool.name => pool }
  windows_pools = { for pool in var.windows_node_pools : pool.name => pool }
  first_pool    = local.major_version < 17 || length(var.node_pools) == 0 ? {} : var.node_pools[0]

  labels_by_pool = { for name, labels in var.node_pools_labels : name => labels if labels != null }
  # The `default_values` entries enable or disable the labels and network tags that the module adds to each node pool.
  default_label_flags   = lookup(local.labels_by_pool, "default_values", {})
  default_tag_flags     = lookup(var.node_pools_tags, "default_values", [true, true])
  default_auto_upgrade  = var.regional || var.release_channel != (local.major_version < 26 ? null : "UNSPECIFIED")
  supports_total_counts = local.major_version >= 24
}

resource "google_container_cluster" "primary" {
  project                   = var.project_id
  name                      = var.name
  location                  = local.location
  node_locations            = local.node_locations
  network                   = local.network
  subnetwork                = local.subnetwork
  cluster_ipv4_cidr         = var.cluster_ipv4_cidr
  min_master_version        = local.master_version
  resource_labels           = var.cluster_resource_labels
  ip_allocation_policy      = local.ip_allocation_policy
  private_cluster_config    = local.private_cluster_config
  default_max_pods_per_node = var.default_max_pods_per_node
  remove_default_node_pool  = local.is_safer_cluster || var.remove_default_node_pool

  release_channel { channel = var.release_channel }
  confidential_nodes { enabled = var.enable_confidential_nodes }
  cluster_autoscaling { enabled = var.cluster_autoscaling.enabled }

  node_pool {
    name               = "default-pool"
    initial_node_count = local.is_safer_cluster && var.initial_node_count == 0 ? 1 : var.initial_node_count

    node_config {
      machine_type = lookup(local.first_pool, "machine_type", "e2-medium")
      image_type   = lookup(local.first_pool, "image_type", "COS_CONTAINERD")
      disk_type    = lookup(local.first_pool, "disk_type", null)

      enable_confidential_storage = lookup(local.first_pool, "enable_confidential_storage", false)

      sandbox_config {
        sandbox_type = local.is_beta && lookup(local.first_pool, "sandbox_enabled", var.sandbox_enabled) ? "gvisor" : null
      }
    }
  }
}

# The real module declares Windows node pools in a second resource, with the same values for every argument that poolint
# reads.
resource "google_container_node_pool" "pools" {
  for_each = merge(local.linux_pools, local.windows_pools)

  project        = var.project_id
  cluster        = google_container_cluster.primary.name
  name           = local.adds_name_suffix ? "${each.value.name}-${substr(md5(uuid()), 0, 4)}" : each.value.name
  version        = lookup(each.value, "auto_upgrade", local.default_auto_upgrade) ? null : lookup(each.value, "version", local.master_version)
  node_locations = lookup(each.value, "node_locations", "") == "" ? null : split(",", each.value.node_locations)

  max_pods_per_node  = lookup(each.value, "max_pods_per_node", null)
  node_count         = lookup(each.value, "autoscaling", true) ? null : lookup(each.value, "node_count", 1)
  initial_node_count = lookup(each.value, "autoscaling", true) ? lookup(each.value, "initial_node_count", lookup(each.value, "min_count", 1)) : null

  dynamic "autoscaling" {
    for_each = lookup(each.value, "autoscaling", true) ? [true] : []
    content {
      min_node_count       = local.major_version >= 26 && can(each.value.total_min_count) ? null : lookup(each.value, "min_count", 1)
      max_node_count       = local.major_version >= 26 && can(each.value.total_max_count) ? null : lookup(each.value, "max_count", 100)
      total_min_node_count = local.supports_total_counts ? lookup(each.value, "total_min_count", null) : null
      total_max_node_count = local.supports_total_counts ? lookup(each.value, "total_max_count", null) : null
    }
  }

  management { auto_upgrade = lookup(each.value, "auto_upgrade", local.default_auto_upgrade) }
  placement_policy { type = lookup(each.value, "placement_policy", null) }
  queued_provisioning { enabled = lookup(each.value, "queued_provisioning", false) }

  upgrade_settings {
    strategy        = lookup(each.value, "strategy", "SURGE")
    max_surge       = lookup(each.value, "max_surge", 1)
    max_unavailable = lookup(each.value, "max_unavailable", 0)
  }

  network_config {
    pod_range            = lookup(each.value, "pod_range", null)
    enable_private_nodes = lookup(each.value, "enable_private_nodes", null)
  }

  node_config {
    machine_type    = lookup(each.value, "machine_type", "e2-medium")
    image_type      = lookup(each.value, "image_type", "COS_CONTAINERD")
    disk_type       = lookup(each.value, "disk_type", "pd-standard")
    disk_size_gb    = lookup(each.value, "disk_size_gb", 100)
    local_ssd_count = lookup(each.value, "local_ssd_count", 0)
    preemptible     = lookup(each.value, "preemptible", false)
    spot            = lookup(each.value, "spot", false)
    flex_start      = lookup(each.value, "flex_start", null)

    enable_confidential_storage = lookup(each.value, "enable_confidential_storage", false)

    labels = merge(
      lookup(local.default_label_flags, "cluster_name", true) ? { cluster_name = var.name } : {},
      lookup(local.default_label_flags, "node_pool", true) ? { node_pool = each.value.name } : {},
      lookup(local.labels_by_pool, "all", {}),
      lookup(local.labels_by_pool, each.value.name, {}),
    )
    resource_labels = merge(
      lookup(var.node_pools_resource_labels, "all", {}),
      lookup(var.node_pools_resource_labels, each.value.name, {}),
    )
    taint = concat(lookup(var.node_pools_taints, "all", []), lookup(var.node_pools_taints, each.value.name, []))
    tags = concat(
      local.default_tag_flags[0] ? ["gke-${var.name}"] : [],
      local.default_tag_flags[1] ? ["gke-${var.name}-${each.value.name}"] : [],
      lookup(var.node_pools_tags, "all", []),
      lookup(var.node_pools_tags, each.value.name, []),
    )

    confidential_nodes { enabled = lookup(each.value, "enable_confidential_nodes", null) }
    local_nvme_ssd_block_config { local_ssd_count = lookup(each.value, "local_nvme_ssd_count", 0) }

    ephemeral_storage_local_ssd_config {
      local_ssd_count  = lookup(each.value, "local_ssd_ephemeral_storage_count", 0)
      data_cache_count = lookup(each.value, "ephemeral_storage_local_ssd_data_cache_count", 0)
    }

    guest_accelerator {
      type  = lookup(each.value, "accelerator_type", "")
      count = lookup(each.value, "accelerator_count", 0)
    }

    sandbox_config {
      sandbox_type = local.is_beta && lookup(each.value, "sandbox_enabled", var.sandbox_enabled) ? "gvisor" : null
    }
  }
}

output "node_pools_names" { value = concat([for pool in google_container_node_pool.pools : pool.name], ["", ""]) }

locals {
  pool_keys = [
    "accelerator_count", "accelerator_type", "allowed_unsafe_sysctls", "auto_repair", "auto_upgrade",
    "autoscaling", "batch_node_count", "batch_percentage", "batch_soak_duration", "boot_disk_kms_key",
    "consume_reservation_type", "container_log_max_files", "container_log_max_size", "cpu_cfs_quota",
    "cpu_cfs_quota_period", "cpu_manager_policy", "disk_size_gb", "disk_type", "enable_confidential_nodes",
    "enable_confidential_storage", "enable_fast_socket", "enable_gcfs", "enable_gvnic",
    "enable_integrity_monitoring", "enable_nested_virtualization", "enable_private_nodes", "enable_secure_boot",
    "ephemeral_storage_local_ssd_data_cache_count", "flex_start", "gpu_driver_version", "gpu_partition_size",
    "gpu_sharing_strategy", "image_gc_high_threshold_percent", "image_gc_low_threshold_percent",
    "image_maximum_gc_age", "image_minimum_gc_age", "image_type", "initial_node_count",
    "insecure_kubelet_readonly_port_enabled", "local_nvme_ssd_count", "local_ssd_count",
    "local_ssd_encryption_mode", "local_ssd_ephemeral_count", "local_ssd_ephemeral_storage_count",
    "location_policy", "logging_variant", "machine_type", "max_count", "max_pods_per_node", "max_run_duration",
    "max_shared_clients_per_gpu", "max_surge", "max_unavailable", "min_count", "min_cpu_platform", "name",
    "node_affinity", "node_count", "node_locations", "node_metadata", "node_pool_soak_duration",
    "performance_monitoring_unit", "placement_policy", "pod_pids_limit", "pod_range", "policy_name",
    "preemptible", "provisioned_iops", "provisioned_throughput", "queued_provisioning",
    "reservation_affinity_key", "reservation_affinity_values", "respect_pdb_during_node_pool_deletion",
    "sandbox_enabled", "secondary_boot_disk", "secondary_boot_disk_mode", "service_account", "spot",
    "storage_pools", "strategy", "threads_per_core", "total_egress_bandwidth_tier", "total_max_count",
    "total_min_count", "tpu_topology", "version", "windows_node_config_os_version",
  ]
  ignored_reasons = merge({
    labels            = "labels are set in `node_pools_labels`, keyed by node pool name"
    node_labels       = "labels are set in `node_pools_labels`, keyed by node pool name"
    resource_labels   = "resource labels are set in `node_pools_resource_labels`, keyed by node pool name"
    taint             = "taints are set in `node_pools_taints`, keyed by node pool name"
    taints            = "taints are set in `node_pools_taints`, keyed by node pool name"
    node_taints       = "taints are set in `node_pools_taints`, keyed by node pool name"
    tags              = "network tags are set in `node_pools_tags`, keyed by node pool name"
    oauth_scopes      = "OAuth scopes are set in `node_pools_oauth_scopes`, keyed by node pool name"
    metadata          = "metadata is set in `node_pools_metadata`, keyed by node pool name"
    guest_accelerator = "the module reads `accelerator_type` and `accelerator_count` instead"
    sandbox_enabled   = local.is_beta ? null : "only the beta submodules read it"
    }, local.supports_total_counts ? {} : {
    total_min_count = "it requires version 24 or later of the module"
    total_max_count = "it requires version 24 or later of the module"
  })
}

# A `poolint_settings` resource makes poolint report the keys of the map `settings` that the real module ignores.
# - `read`: the keys that the module reads.
# - `complete`: if true, every key outside `read` is reported. Otherwise only a likely typo of a key in `read` is.
# - `ignored`: maps a key to the reason why it has no effect. A key with a null reason is not reported.
# - `renamed`: maps a key that the module does not read to the key to use instead.
# - `affects_nodes`: if true, every reported key is a warning. Otherwise a key is a note, unless its name mentions
#   a node setting, such as a taint.
resource "poolint_settings" "pools" {
  for_each = merge(local.linux_pools, local.windows_pools)

  settings = each.value
  read     = local.pool_keys
  ignored  = local.ignored_reasons
  renamed = {
    min_node_count       = "min_count"
    max_node_count       = "max_count"
    total_min_node_count = "total_min_count"
    total_max_node_count = "total_max_count"
  }
}

# Each map in `for_each` is keyed by node pool name. This resource reports the keys that match no node pool. A key with
# an empty value sets nothing, so `read` includes it and it is not reported.
resource "poolint_settings" "by_pool" {
  for_each = {
    labels          = local.labels_by_pool
    resource_labels = var.node_pools_resource_labels
    taints          = var.node_pools_taints
    tags            = var.node_pools_tags
  }

  settings      = each.value
  complete      = true
  affects_nodes = true
  read = concat(
    ["all", "default_values"],
    [for pool in var.node_pools : pool.name],
    [for pool in var.windows_node_pools : pool.name],
    [for name, entry in each.value : name if try(length(entry), 0) == 0],
  )
}
