//! Detects whether a module is written for Terraform 0.11 or earlier.

use super::{Module, VersionRange};
use crate::syntax::Hcl1Validity;

/// The Terraform language that a module is written in: legacy (HCL 1, up to 0.11) or modern (from 0.12).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LanguageVersion {
    /// `required_version` allows no release from 0.12 on.
    RequiresLegacy,
    /// No file needs Terraform 0.12. Either a file uses 0.11 idioms such as `"${var.a}"`, or `required_version` has a
    /// lower bound below 0.12.
    Legacy,
    /// The module is valid in both languages, and nothing indicates either.
    Unspecified,
    /// A file or `required_version` needs Terraform 0.12 or later.
    Modern,
}

impl LanguageVersion {
    /// Returns the language of `module`, from its `required_version` and otherwise from its syntax.
    pub(super) fn from_module(module: &Module) -> Self {
        let versions = module.get_terraform_version_range();
        if versions.is_before(0, 12) {
            return Self::RequiresLegacy;
        }
        if versions.is_at_least(0, 12) {
            return Self::Modern;
        }
        // A lower bound of 0.12 or later has returned above, so any remaining lower bound suggests legacy code.
        let mut suggests_legacy = versions.start != VersionRange::ANY.start;
        for file in module.files.iter().filter(|file| !file.is_json()) {
            match file.get_hcl1_validity() {
                Hcl1Validity::Invalid if file.get_first_error().is_none() => return Self::Modern,
                Hcl1Validity::ValidWithLegacyIdioms => suggests_legacy = true,
                Hcl1Validity::Invalid | Hcl1Validity::Valid => {}
            }
        }
        if suggests_legacy { Self::Legacy } else { Self::Unspecified }
    }
}
