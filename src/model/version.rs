//! Kubernetes versions.

use std::fmt;

use ecow::eco_format;

use super::{Cloud, Symbolic, ValidationError};
use crate::descriptors::constraints::common;
use crate::source::Str;
use crate::value::Marks;

/// A Kubernetes version 1.`minor`.`patch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KubernetesVersion {
    pub minor: u32,
    /// `None` means the latest patch release.
    pub patch: Option<u32>,
}

impl KubernetesVersion {
    /// Parses versions such as `1.30`, `1.30.4` and `1.30.4-gke.100`.
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.strip_prefix("1.")?.split(['.', '-']);
        Some(Self { minor: numbers.next()?.parse().ok()?, patch: numbers.next().and_then(|patch| patch.parse().ok()) })
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "1.{}", self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(formatter, ".{patch}"))
    }
}

/// The Kubernetes version of a cluster or a pool.
#[derive(Clone, Debug)]
pub struct VersionSetting {
    pub text: Symbolic<Option<Str>>,
    pub error: Symbolic<Option<ValidationError>>,
    /// `None` if the version is unset, invalid, or an alias such as `latest`.
    pub parsed: Symbolic<Option<KubernetesVersion>>,
}

impl VersionSetting {
    /// Parses `text`, and validates it for `cloud`.
    pub fn new(text: Symbolic<Option<Str>>, cloud: &Cloud) -> Self {
        // A truncated version is `1.3` in place of `1.30`. If the setting is only a minimum, as on GKE, the provider
        // ignores the too low value for an existing cluster. That case therefore has a separate constraint.
        let constraint = if cloud.is_cluster_version_lower_bound {
            &common::MINIMUM_VERSION_TRUNCATED
        } else {
            &common::VERSION_TRUNCATED
        };
        let validate = |text: &str, is_unquoted: bool| match KubernetesVersion::parse(text) {
            // Terraform converts the unquoted number `1.30` to "1.3", so a one-digit minor version has lost its 0.
            Some(KubernetesVersion { minor: minor @ ..10, patch: None }) if is_unquoted => Some(ValidationError::new(
                constraint,
                eco_format!("is an unquoted number, so {} receives \"{text}\"", cloud.service_name),
                eco_format!("quote the version: \"1.{minor}0\""),
            )),
            Some(KubernetesVersion { minor: ..10, patch: None }) => Some(ValidationError::new(
                constraint,
                "is older than any version that a managed Kubernetes service supports",
                eco_format!("did you mean \"{text}0\"?"),
            )),
            _ => (cloud.validate_version)(text),
        };
        let error = text.and_then(|text, origin| {
            Symbolic::new(
                text.as_ref().and_then(|text| validate(text, origin.has_any_mark(Marks::NUMBER_LITERAL))),
                origin.clone(),
            )
        });
        let parsed = text.map(|text| {
            text.as_ref().filter(|text| validate(text, false).is_none()).and_then(|text| KubernetesVersion::parse(text))
        });
        Self { text, error, parsed }
    }

    /// Returns the setting of a resource that specifies no version.
    pub fn new_unset() -> Self {
        Self { text: Symbolic::new_unset(), error: Symbolic::new_unset(), parsed: Symbolic::new_unset() }
    }
}
