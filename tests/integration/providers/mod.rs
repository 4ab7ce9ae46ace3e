//! Tests of provider-specific behavior that the annotations of a fixture case cannot express.

mod aks;
mod aks_constraints;
mod eks;
mod gke;
mod workloads;
