//! The descriptors of the limits that adapters attach to the model, such as a name format or a numeric range.
//!
//! A constraint with a check of its own is declared next to that check, under `rules::constraints`.

pub(crate) mod aks;
pub(crate) mod common;
pub(crate) mod eks;
pub(crate) mod gke;
pub(crate) mod karpenter;

use super::{Constraint, declare_constraints};

/// Every descriptor of this module, grouped by cloud.
pub(crate) static DESCRIPTOR_GROUPS: &[&[&Constraint]] =
    &[common::DESCRIPTORS, aks::DESCRIPTORS, gke::DESCRIPTORS, eks::DESCRIPTORS, karpenter::DESCRIPTORS];
