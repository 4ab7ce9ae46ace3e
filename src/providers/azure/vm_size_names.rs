//! Tells a misspelled Azure VM size from one that is only newer than the catalog.

use crate::model::Catalog;

/// A series version that exceeds the newest in the catalog by more than this is treated as a typo.
const MAX_SERIES_VERSIONS_AHEAD: u32 = 3;

/// Returns `true` if `name` follows Azure's naming convention, as `Standard_NC24ads_A100_v4` does.
///
/// The segments are the tier; the family, the vCPU count and the feature letters; and any number of suffixes. The vCPU
/// count of a constrained-vCPU VM size has two parts, as in `Standard_E8-4s_v5`.
pub(super) fn is_well_formed(name: &str) -> bool {
    let lowercase_name = name.to_lowercase();
    let mut segments = lowercase_name.split('_');
    let (Some("standard" | "basic"), Some(size_segment)) = (segments.next(), segments.next()) else { return false };
    let is_letter = |character: char| character.is_ascii_lowercase();
    let is_valid_suffix = |suffix: &str| {
        suffix.len() > 1 && suffix.starts_with(is_letter) && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let mut vcpu_counts = size_segment.trim_matches(is_letter).splitn(2, '-');
    size_segment.starts_with(is_letter)
        && vcpu_counts.all(|count| count.parse::<u16>().is_ok())
        && segments.all(is_valid_suffix)
}

/// Returns an explanation if the series version of `name` is too far ahead of the catalog to be a new series.
pub(super) fn detect_version_typo(name: &str) -> Option<String> {
    let version = parse_series_version(name)?;
    let newest_version = Catalog::Azure.iter_names().filter_map(parse_series_version).max()?;
    (version > newest_version + MAX_SERIES_VERSIONS_AHEAD)
        .then(|| format!("Azure has no v{version} series; the newest in the catalog is v{newest_version}"))
}

/// Returns the number in the `_v5` suffix of `name`. A suffix such as `_V100` is a GPU model and not a version.
fn parse_series_version(name: &str) -> Option<u32> {
    name.split('_').find_map(|segment| segment.strip_prefix(['v', 'V'])?.parse().ok().filter(|version| *version < 100))
}
