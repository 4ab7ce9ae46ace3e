# Stub for cloudposse/eks-node-group/aws, version 0.25 and later, where an optional input is a list of zero or one
# element.

variable "block_device_map" { default = null }
variable "block_device_mappings" { default = null }
variable "kubernetes_taints" {
  default  = []
  nullable = false
}
variable "kubernetes_version" {
  default  = []
  nullable = false
}
variable "ami_image_id" {
  default  = []
  nullable = false
}
variable "ami_release_version" {
  default  = []
  nullable = false
}
variable "launch_template_id" {
  default  = []
  nullable = false
}
variable "kubelet_additional_options" {
  default  = []
  nullable = false
}
variable "bootstrap_additional_options" {
  default  = []
  nullable = false
}
variable "before_cluster_joining_userdata" {
  default  = []
  nullable = false
}
variable "after_cluster_joining_userdata" {
  default  = []
  nullable = false
}
variable "userdata_override_base64" {
  default  = []
  nullable = false
}

locals {
  taints                   = var.kubernetes_taints
  kubernetes_version       = try(var.kubernetes_version[0], null)
  ami_release_version      = try(var.ami_release_version[0], null)
  ami_id                   = try(var.ami_image_id[0], null)
  existing_launch_template = try(var.launch_template_id[0], null)
  # The strings that the user data contains. poolint searches them for labels and taints.
  user_data = length(var.userdata_override_base64) > 0 ? var.userdata_override_base64 : concat(
    var.before_cluster_joining_userdata, var.bootstrap_additional_options, var.kubelet_additional_options,
    var.after_cluster_joining_userdata,
  )
  is_volume_encrypted_list = (
    var.block_device_mappings != null ? [for volume in var.block_device_mappings : try(volume.encrypted, true)] :
    var.block_device_map != null ? [for volume in var.block_device_map : try(volume.ebs.encrypted, true) != false] :
    [true]
  )
}
