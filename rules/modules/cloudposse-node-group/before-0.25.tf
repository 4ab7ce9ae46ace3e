# Stub for cloudposse/eks-node-group/aws, versions before 0.25, which convert a map of taints to kubelet flags.

variable "kubernetes_taints" { default = {} }
variable "kubernetes_version" { default = null }
variable "ami_image_id" { default = null }
variable "ami_release_version" { default = null }
variable "launch_template_name" { default = null }
variable "kubelet_additional_options" { default = "" }
variable "bootstrap_additional_options" { default = "" }
variable "userdata_override_base64" { default = null }
variable "launch_template_disk_encryption_enabled" { default = false }

# main.tf declares the node group from these values. `taints` is empty because the user data sets the taints, and
# `is_volume_encrypted_list` has one element for each volume of the launch template.
locals {
  taints                   = []
  kubernetes_version       = var.kubernetes_version
  ami_release_version      = var.ami_release_version
  ami_id                   = var.ami_image_id
  existing_launch_template = var.launch_template_name
  is_volume_encrypted_list = [var.launch_template_disk_encryption_enabled]
  # The strings that the user data contains. poolint searches them for labels and taints.
  user_data = [
    var.userdata_override_base64, var.bootstrap_additional_options, var.kubelet_additional_options,
    [for key, value_and_effect in var.kubernetes_taints : "--register-with-taints=${key}=${value_and_effect}"],
  ]
}
