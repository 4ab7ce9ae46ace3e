# Stub for cloud-foundation-fabric//modules/gke-nodepool, versions before 27, where `taints` is a list.

variable "taints" {
  type    = list(object({ key = string, value = string, effect = string }))
  default = null
}

locals {
  windows_taints = local.is_windows ? [{ key = "node.kubernetes.io/os", value = "windows", effect = "NO_EXECUTE" }] : []
  taints         = var.taints == null ? [] : concat(var.taints, local.windows_taints)
}
