# Stub for terraform-google-modules/network/google//modules/network-peering.

variable "local_network" {}
variable "peer_network" {}

resource "google_compute_network_peering" "local_network_peering" {
  network      = var.local_network
  peer_network = var.peer_network
}
