# Stub for terraform-aws-modules/vpc/aws, versions 2 and 3: input defaults.

variable "cidr" { default = "0.0.0.0/0" }
variable "map_public_ip_on_launch" { default = true }
