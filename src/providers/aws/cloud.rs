//! Describes EKS to the shared rules: its instance type catalog and its version format.

use crate::descriptors::constraints::eks;
use crate::model::{Catalog, Cloud, ValidationError};

/// The cloud of every EKS cluster and node group.
pub(crate) static EKS: Cloud = Cloud {
    catalog: Some(Catalog::Aws),
    find_vm_size: |instance_type| Catalog::Aws.find_vm_size(instance_type),
    is_well_formed_vm_size: is_well_formed_instance_type,
    validate_version,
    ..Cloud::new("aws", "EKS")
};

/// Returns an error unless `version` has the form `1.NN`.
fn validate_version(version: &str) -> Option<ValidationError> {
    let mut components = version.trim_start_matches('v').split(['.', '-']);
    let minor = components.nth(1).filter(|minor| minor.parse::<u32>().is_ok());
    let expected_version = minor.map(|minor| format!("1.{minor}"));
    if expected_version.as_deref() == Some(version) {
        return None;
    }
    let suggestion = expected_version.as_deref().unwrap_or("1.33");
    Some(ValidationError::new(
        &eks::VERSION_FORMAT,
        "does not have the format `1.NN`, which EKS requires",
        format!("set `version` to the major and minor version only, such as \"{suggestion}\""),
    ))
}

/// Returns `true` if `instance_type` is a family with its generation, a dot and a size, as in `m7i-flex.2xlarge`.
fn is_well_formed_instance_type(instance_type: &str) -> bool {
    let Some((family, size)) = instance_type.split_once('.') else { return false };
    let is_valid_size = match size.strip_suffix("xlarge") {
        Some(multiplier) => multiplier.bytes().all(|byte| byte.is_ascii_digit()),
        None => ["nano", "micro", "small", "medium", "large"].contains(&size) || size.starts_with("metal"),
    };
    is_valid_size
        && family.chars().all(|character| matches!(character, 'a'..='z' | '0'..='9' | '-'))
        && family.starts_with(|character: char| character.is_ascii_lowercase())
        && family.contains(|character: char| character.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_instance_type_of_unlisted_family() {
        for instance_type in ["m12i.xlarge", "c9g-flex.48xlarge", "r9i.metal-48xl", "t5.nano"] {
            assert!(is_well_formed_instance_type(instance_type), "{instance_type}");
        }
    }

    #[test]
    fn rejects_malformed_instance_type() {
        for instance_type in ["r6i.xlagre", "m5-large", "m5.2large", "m.large", "m5", "M9.large"] {
            assert!(!is_well_formed_instance_type(instance_type), "{instance_type}");
        }
    }
}
