# Stub for cloud-foundation-fabric//modules/gke-nodepool, version 27 and later, where `taints` is a map indexed by taint
# key.

variable "taints" {
  type     = map(object({ value = string, effect = string }))
  default  = {}
  nullable = false
}

locals {
  windows_taints = local.is_windows ? { "node.kubernetes.io/os" = { value = "windows", effect = "NO_EXECUTE" } } : {}
  taints = [
    for key, taint in merge(var.taints, local.windows_taints) : { key = key, value = taint.value, effect = taint.effect }
  ]
}
