//! The versions of the google and google-beta providers that a root module allows.

use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::workspace::VersionRange;

const BETA_PROVIDER_NAME: &str = "google-beta";

/// The allowed versions of the google and google-beta providers.
pub(super) struct GoogleProviderVersions {
    stable: VersionRange,
    beta: VersionRange,
}

impl GoogleProviderVersions {
    /// Returns the versions that every module of `builder` allows.
    pub(crate) fn from_modules(builder: &ModelBuilder) -> Self {
        Self {
            stable: builder.get_provider_versions("google"),
            beta: builder.get_provider_versions(BETA_PROVIDER_NAME),
        }
    }

    /// Returns the allowed versions of the provider that manages the resource of `block`.
    pub(crate) fn select_for_resource(&self, block: &BlockReader) -> VersionRange {
        let is_beta = block.resource.get_provider_name().is_some_and(|(name, _)| name == BETA_PROVIDER_NAME);
        if is_beta { self.beta } else { self.stable }
    }
}
