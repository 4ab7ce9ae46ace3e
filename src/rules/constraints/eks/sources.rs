//! The URLs that the EKS constraints cite in `sources`.

pub(super) use crate::descriptors::constraints::eks::{EKS_API, PROVIDER_NODE_GROUP};

/// The EKS user guide on the deprecation of Amazon Linux 2 AMIs.
pub(super) const AL2_GUIDE: &str = "https://github.com/awsdocs/amazon-eks-user-guide/blob/cecf8f2805a6cbf98b1042943260379e282b49e9/latest/ug/nodes/eks-ami-deprecation-faqs.adoc";
/// The EKS user guide on launch templates for managed node groups.
pub(super) const LAUNCH_TEMPLATE_GUIDE: &str = "https://github.com/awsdocs/amazon-eks-user-guide/blob/cecf8f2805a6cbf98b1042943260379e282b49e9/latest/ug/nodes/launch-templates.adoc";
/// The EKS user guide on VPC and subnet requirements.
pub(super) const NETWORK_GUIDE: &str = "https://github.com/awsdocs/amazon-eks-user-guide/blob/cecf8f2805a6cbf98b1042943260379e282b49e9/latest/ug/networking/network-reqs.adoc";
