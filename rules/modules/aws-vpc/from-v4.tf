# Stub for terraform-aws-modules/vpc/aws, version 4 and later: input defaults.

variable "cidr" { default = "10.0.0.0/16" }
variable "map_public_ip_on_launch" { default = false }
