# Stub for terraform-google-modules/kubernetes-engine/google: input defaults in versions 33 and 34.

variable "release_channel" { default = "REGULAR" }
variable "enable_private_nodes" { default = true }
variable "master_ipv4_cidr_block" { default = "10.0.0.0/28" }
