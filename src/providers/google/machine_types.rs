//! Looks up Compute Engine machine types, including custom ones, and explains misspelled names.

use crate::model::gke::CustomMachineType;
use crate::model::{Catalog, VmSize};

/// Returns the catalog's machine type names that start with `prefix` and a `-`.
fn iter_names_with_prefix(prefix: &str) -> impl Iterator<Item = &'static str> {
    Catalog::Gcp.iter_names().filter(move |name| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('-')))
}

/// Returns the specification of the predefined or custom machine type `name`.
pub(super) fn find_machine_type(name: &str) -> Option<VmSize> {
    if let Some(predefined_type) = Catalog::Gcp.find_vm_size(name) {
        return Some(predefined_type);
    }
    let CustomMachineType { series, vcpu_count, memory_gib, .. } = CustomMachineType::parse(name)?;
    // A custom machine type has the architecture and the GPU model of any predefined type in its series.
    let series_example = Catalog::Gcp.find_vm_size(iter_names_with_prefix(series.unwrap_or("n1")).next()?)?;
    Some(VmSize {
        name: "custom",
        vcpu_count,
        memory_gib,
        // In a series with GPUs, the count of a custom machine type is not known.
        gpu_count: series_example.gpu_count.filter(|gpu_count| *gpu_count == 0),
        local_disk_gib: None,
        replacement: None,
        ..series_example
    })
}

/// Returns `true` if `name` is a custom machine type or has the form `SERIES-CLASS-COUNT`, as `n6d-standard-8` does.
///
/// The series may be missing from the catalog, but some series in the catalog must have the class.
pub(super) fn is_well_formed(name: &str) -> bool {
    let mut parts = name.split('-');
    let (Some(series), Some(class), Some(count)) = (parts.next(), parts.next(), parts.next()) else { return false };
    let is_valid_series = series.starts_with(|character: char| character.is_ascii_lowercase())
        && series.contains(|character: char| character.is_ascii_digit())
        && series.chars().all(|character| character.is_ascii_alphanumeric());
    let is_known_class = Catalog::Gcp.iter_names().any(|catalog_name| catalog_name.split('-').nth(1) == Some(class));
    let is_valid_count = count.starts_with(|character: char| character.is_ascii_digit());
    is_valid_series && (CustomMachineType::parse(name).is_some() || (is_known_class && is_valid_count))
}

/// Returns a help text if `name`, which is not in the catalog, is a typo and cannot be a newer machine type.
pub(super) fn diagnose_typo(name: &str) -> Option<String> {
    let parts: Vec<_> = name.split('-').collect();
    if parts.contains(&"custom") {
        return match CustomMachineType::parse(name) {
            Some(_) => None,
            None => Some("a custom machine type has the form `n2-custom-VCPUS-MIB`".into()),
        };
    }
    let example = iter_names_with_prefix(parts[0]).next()?;
    match parts[..] {
        [_] | [_, _] => Some(format!("a machine type has a series, a class and a vCPU count, as in `{example}`")),
        [series, class, count] => diagnose_vcpu_count(&format!("{series}-{class}"), count.parse().ok()?),
        _ => None,
    }
}

/// Returns a help text if the catalog has machine types that start with `prefix`, and none has `vcpu_count` vCPUs.
fn diagnose_vcpu_count(prefix: &str, vcpu_count: u32) -> Option<String> {
    let mut valid_counts: Vec<u32> =
        iter_names_with_prefix(prefix).filter_map(|name| name.split('-').nth(2)?.parse().ok()).collect();
    if valid_counts.is_empty() || valid_counts.contains(&vcpu_count) {
        return None;
    }
    valid_counts.sort_unstable();
    valid_counts.dedup();
    let count_texts: Vec<_> = valid_counts.iter().map(u32::to_string).collect();
    Some(format!("`{prefix}` machine types are available with {} vCPUs", count_texts.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn custom_machine_type_name_determines_specification() {
        let find_specification =
            |name| find_machine_type(name).map(|size| (size.family, size.vcpu_count, size.memory_gib, size.has_gpu()));
        assert_eq!(find_specification("custom-4-16384"), Some(("n1", 4, 16.0, false)));
        assert_eq!(find_specification("n2d-custom-8-98304-ext"), Some(("n2d", 8, 96.0, false)));
        assert_eq!(find_specification("e2-custom-small-3072"), Some(("e2", 2, 3.0, false)));
        assert_eq!(find_specification("g2-custom-8-40960"), Some(("g2", 8, 40.0, true)));
        assert_eq!(find_specification("n9-custom-4-16384"), None);
    }

    #[test]
    fn invalid_name_in_known_series_is_a_typo() {
        for name in ["e2-standard-6", "e2-large", "n2-custom-4"] {
            assert!(diagnose_typo(name).is_some(), "{name}");
        }
    }

    #[test]
    fn plausible_new_machine_type_is_not_a_typo() {
        for name in ["n6d-standard-8", "n9-custom-4-16384", "a4-highgpu-4g", "c4-standard-8-new"] {
            assert!(is_well_formed(name), "{name}");
            assert_eq!(diagnose_typo(name), None, "{name}");
        }
    }
}
