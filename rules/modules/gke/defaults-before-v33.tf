# Stub for terraform-google-modules/kubernetes-engine/google: input defaults in versions 26 to 32.

variable "release_channel" { default = "REGULAR" }
variable "enable_private_nodes" { default = false }
variable "master_ipv4_cidr_block" { default = "10.0.0.0/28" }
