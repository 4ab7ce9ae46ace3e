# Stub for terraform-aws-modules/eks/aws, versions 18 and 19, which support neither Auto Mode nor hybrid nodes.

# No expression reads these inputs. They are declared because poolint selects this stub for a module call that has no
# version constraint and sets one of them.
variable "manage_aws_auth_configmap" { default = false }
variable "create_aws_auth_configmap" { default = false }
variable "aws_auth_roles" { default = [] }
variable "aws_auth_users" { default = [] }

locals {
  compute_config        = null
  remote_network_config = null
}
