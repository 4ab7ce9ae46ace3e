# Stub for terraform-google-modules/kubernetes-engine/google: input defaults in version 35 and later, and in version 33
# and later of the Autopilot submodules.

variable "release_channel" { default = "REGULAR" }
variable "enable_private_nodes" { default = true }
variable "master_ipv4_cidr_block" { default = null }
