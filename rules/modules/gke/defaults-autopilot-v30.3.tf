# Stub for terraform-google-modules/kubernetes-engine/google: input defaults of the Autopilot submodules in versions
# 30.3 to 32.

variable "release_channel" { default = "REGULAR" }
variable "enable_private_nodes" { default = false }
variable "master_ipv4_cidr_block" { default = null }
