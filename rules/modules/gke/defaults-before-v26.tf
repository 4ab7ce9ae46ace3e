# Stub for terraform-google-modules/kubernetes-engine/google: input defaults before version 26.

variable "release_channel" { default = null }
variable "enable_private_nodes" { default = false }
variable "master_ipv4_cidr_block" { default = "10.0.0.0/28" }
