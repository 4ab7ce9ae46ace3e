//! The names that Google Cloud defines, and the syntax of its resource and location names.

use crate::descriptors::Constraint;
use crate::model::NameFormat;

/// The name of the node pool that GKE creates with a Standard cluster.
pub(crate) const DEFAULT_POOL_NAME: &str = "default-pool";
/// The key of the taint that GKE adds to Arm nodes.
pub(crate) const ARCH_TAINT_KEY: &str = "kubernetes.io/arch";
/// The key of the taint and the label that GKE adds to gVisor nodes.
pub(crate) const SANDBOX_TAINT_KEY: &str = "sandbox.gke.io/runtime";

/// Returns the region of `location`: `us-east1` for `us-east1-b`, for the AI zone `us-east1-ai1b` and for `us-east1`.
pub(crate) fn get_region(location: &str) -> &str {
    match location.rsplit_once('-') {
        Some((region, suffix)) if is_zone_suffix(suffix) => region,
        _ => location,
    }
}

fn is_zone_suffix(suffix: &str) -> bool {
    suffix.len() == 1 || suffix.strip_prefix("ai").is_some_and(|rest| rest.starts_with(char::is_numeric))
}

/// Returns the format of an RFC 1035 label of at most `max_length` characters, which `constraint` requires.
///
/// A finding refers to the name as `display_name` and shows `help`.
pub(crate) const fn build_rfc_1035_format(
    constraint: &'static Constraint,
    display_name: &'static str,
    max_length: usize,
    help: &'static str,
) -> NameFormat {
    NameFormat {
        constraint,
        display_name,
        max_length,
        is_valid_first_char: |character| character.is_ascii_lowercase(),
        is_valid_char: |character| is_lowercase_alphanumeric(character) || character == '-',
        is_valid_last_char: is_lowercase_alphanumeric,
        reserved_names: &[],
        help,
    }
}

const fn is_lowercase_alphanumeric(character: char) -> bool {
    character.is_ascii_lowercase() || character.is_ascii_digit()
}
