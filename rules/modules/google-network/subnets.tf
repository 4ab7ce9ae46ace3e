# Stub for terraform-google-modules/network/google//modules/subnets and //modules/subnets-beta.

variable "project_id" {}
variable "network_name" {}
variable "subnets" {}
variable "subnets_region" { default = null }
variable "secondary_ranges" { default = {} }

resource "google_compute_subnetwork" "subnetwork" {
  for_each = {
    for subnet in var.subnets :
    "${var.subnets_region == null ? subnet.subnet_region : var.subnets_region}/${subnet.subnet_name}" => subnet
  }

  project       = var.project_id
  network       = var.network_name
  name          = each.value.subnet_name
  region        = var.subnets_region == null ? each.value.subnet_region : var.subnets_region
  ip_cidr_range = try(each.value.subnet_ip, null)
  stack_type    = try(each.value.stack_type, null)

  dynamic "secondary_ip_range" {
    for_each = try(var.secondary_ranges[each.value.subnet_name], [])
    content {
      range_name    = secondary_ip_range.value.range_name
      ip_cidr_range = try(secondary_ip_range.value.ip_cidr_range, null)
    }
  }
}

output "subnets" { value = google_compute_subnetwork.subnetwork }
