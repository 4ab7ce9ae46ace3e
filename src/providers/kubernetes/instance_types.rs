//! Determines which instance types the requirements of a Karpenter NodePool allow.
//!
//! In this file, a size is a VM size: a whole instance type such as `m7i.large`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::label_keys::{ARCH_KEY, INSTANCE_TYPE_KEY, get_arch_label};
use crate::model::{Catalog, Cloud, LabelRequirement, NodeSize, SelectorOperator, Symbolic, VmSize, VmSizeCandidates};
use crate::value::Origin;

/// The labels whose value is the full name of an instance type or a VM size.
const INSTANCE_TYPE_KEYS: [&str; 2] = [INSTANCE_TYPE_KEY, "karpenter.azure.com/sku-name"];
/// The key prefixes of the labels for the attributes of an EC2 instance type, in Karpenter and in EKS Auto Mode.
const INSTANCE_LABEL_PREFIXES: [&str; 2] = ["karpenter.k8s.aws/instance-", "eks.amazonaws.com/instance-"];

/// The EC2 catalog grouped by family, since most requirements allow or exclude whole families.
static EC2_TYPES_BY_FAMILY: LazyLock<BTreeMap<&str, Vec<VmSize>>> = LazyLock::new(|| {
    let mut types_by_family: BTreeMap<&str, Vec<VmSize>> = BTreeMap::new();
    for size in Catalog::Aws.iter_vm_sizes() {
        let (family, _) = split_instance_type(&size);
        types_by_family.entry(family).or_default().push(size);
    }
    types_by_family
});

/// Splits the name of the EC2 instance type `size` into family and size suffix, such as `m7i` and `large`.
fn split_instance_type(size: &VmSize) -> (&'static str, &'static str) {
    size.name.split_once('.').unwrap_or_default()
}

/// A requirement whose presence, key, operator and values are all known.
struct ConstantRequirement<'r> {
    key: &'r str,
    /// The part of `key` after one of `INSTANCE_LABEL_PREFIXES`, such as `family` or `cpu`.
    attribute: Option<&'r str>,
    operator: SelectorOperator,
    values: Vec<&'r str>,
    origin: &'r Origin,
}

impl<'r> ConstantRequirement<'r> {
    fn from_requirement(requirement: &'r LabelRequirement) -> Option<Self> {
        let (operator, values) = requirement.require_constant().ok()?;
        let key = requirement.key.require_constant().ok()?;
        let attribute = INSTANCE_LABEL_PREFIXES.iter().find_map(|prefix| key.strip_prefix(prefix));
        Some(Self { key, attribute, operator, values, origin: &requirement.collection_origin })
    }

    /// Returns `true` if this requirement restricts the instance type.
    fn is_size_requirement(&self) -> bool {
        self.attribute.is_some() || self.key == ARCH_KEY || INSTANCE_TYPE_KEYS.contains(&self.key)
    }

    /// Returns `true` if this requirement has the same result for all instance types of a family.
    fn is_family_requirement(&self) -> bool {
        matches!(self.attribute, Some("family" | "category" | "generation"))
    }

    /// Returns whether a node of `size` satisfies this requirement, or `None` if the catalog lacks the attribute.
    fn allows_size(&self, size: &VmSize) -> Option<bool> {
        let (family, size_suffix) = split_instance_type(size);
        let family_without_category = family.trim_start_matches(|character: char| character.is_ascii_alphabetic());
        let label_value: Cow<str> = match (self.key, self.attribute) {
            (key, _) if INSTANCE_TYPE_KEYS.contains(&key) => size.name.into(),
            (ARCH_KEY, _) => get_arch_label(size.arch).into(),
            (_, Some("family")) => family.into(),
            (_, Some("size")) => size_suffix.into(),
            (_, Some("category")) => family[..family.len() - family_without_category.len()].into(),
            (_, Some("generation")) => parse_generation(family)?.into(),
            (_, Some("cpu")) => size.vcpu_count.to_string().into(),
            (_, Some("memory")) => (size.memory_gib * 1024.0).round().to_string().into(),
            (_, Some(attribute)) if attribute.starts_with("gpu-") && !size.has_gpu() => {
                return Some(self.operator.matches_label(&self.values, None));
            }
            (_, Some("gpu-count")) => size.gpu_count?.to_string().into(),
            // Bare metal types have no hypervisor, and the other types have used Nitro since the fifth generation.
            (_, Some("hypervisor")) if size_suffix.starts_with("metal") => "".into(),
            (_, Some("hypervisor")) if family_without_category.starts_with(['5', '6', '7', '8', '9']) => "nitro".into(),
            _ => return None,
        };
        Some(self.operator.matches_label(&self.values, Some(&label_value)))
    }
}

/// Returns the generation of an EC2 instance `family`, such as `7` for `m7i`.
fn parse_generation(family: &str) -> Option<&str> {
    // In a high-memory family such as `u-6tb1`, the first number is the memory size.
    let suffix = family.split_once("tb").map_or(family, |(_, suffix)| suffix);
    suffix.split(|character: char| !character.is_ascii_digit()).find(|digits| !digits.is_empty())
}

/// Returns the sizes of a NodePool on `cloud` with `requirements`, which are defined at `origin`.
///
/// If a requirement lists instance types, returns each listed type that the other requirements also allow. Otherwise
/// returns a single unknown `NodeSize` and, on AWS, the `VmSizeCandidates`: the EC2 instance types that `requirements`
/// allow.
pub(super) fn resolve_vm_sizes(
    requirements: &[LabelRequirement],
    cloud: &Cloud,
    origin: &Origin,
) -> (Vec<NodeSize>, Option<VmSizeCandidates>) {
    let size_requirements: Vec<_> = requirements
        .iter()
        .filter_map(ConstantRequirement::from_requirement)
        .filter(ConstantRequirement::is_size_requirement)
        .collect();
    let unknown_name = Symbolic::new_unmodeled("the NodePool's `requirements` list no instance types", origin.clone());
    if let Some(type_list) = requirements.iter().find(|requirement| is_instance_type_list(requirement)) {
        let sizes: Vec<_> = type_list
            .values
            .iter()
            .map(|name| NodeSize::new(name.unwrap_or_symbolic(&unknown_name), cloud))
            .filter(|size| size.spec.as_known().is_none_or(|spec| is_size_allowed(spec, &size_requirements)))
            .collect();
        if !sizes.is_empty() {
            return (sizes, None);
        }
    }
    let candidates = if cloud.catalog == Some(Catalog::Aws) {
        build_ec2_candidates(requirements, &size_requirements, origin)
    } else {
        None
    };
    (vec![NodeSize::new(unknown_name, cloud)], candidates)
}

/// Returns `true` if `requirement` is definitely present, and lists instance types with the operator `In`.
fn is_instance_type_list(requirement: &LabelRequirement) -> bool {
    requirement.key.as_known().is_some_and(|key| INSTANCE_TYPE_KEYS.contains(&key.as_str()))
        && requirement.operator.as_known() == Some(&SelectorOperator::In)
        && requirement.is_present.as_known() == Some(&true)
}

/// Returns `true` if `requirement` is partly unknown and may restrict the instance type.
fn is_unknown_size_requirement(requirement: &LabelRequirement) -> bool {
    ConstantRequirement::from_requirement(requirement).is_none()
        && requirement.key.as_known().is_none_or(|key| key.contains("instance-") || key == ARCH_KEY)
}

/// Returns `true` unless one of `requirements` definitely excludes `size`.
fn is_size_allowed<'r>(size: &VmSize, requirements: impl IntoIterator<Item = &'r ConstantRequirement<'r>>) -> bool {
    requirements.into_iter().all(|requirement| requirement.allows_size(size) != Some(false))
}

/// Returns the EC2 instance types that `requirements` allow, sorted by name.
fn list_allowed_ec2_types(requirements: &[ConstantRequirement]) -> Vec<VmSize> {
    let (family_requirements, type_requirements): (Vec<_>, Vec<_>) =
        requirements.iter().partition(|requirement| requirement.is_family_requirement());
    let mut sizes: Vec<_> = EC2_TYPES_BY_FAMILY
        .values()
        .filter(|family| is_size_allowed(&family[0], family_requirements.iter().copied()))
        .flatten()
        .filter(|size| is_size_allowed(size, type_requirements.iter().copied()))
        .copied()
        .collect();
    sizes.sort_by_key(|size| size.name);
    sizes
}

/// Returns the EC2 instance types that `size_requirements` allow, or `None` if they allow no type.
///
/// `size_requirements` are the fully known elements of `requirements` that restrict the instance type.
fn build_ec2_candidates(
    requirements: &[LabelRequirement],
    size_requirements: &[ConstantRequirement],
    origin: &Origin,
) -> Option<VmSizeCandidates> {
    let sizes = list_allowed_ec2_types(size_requirements);
    if sizes.is_empty() {
        return None;
    }
    let family_list = size_requirements
        .iter()
        .find(|requirement| requirement.attribute == Some("family") && requirement.operator == SelectorOperator::In);
    let Some(family_list) = family_list else {
        return Some(VmSizeCandidates {
            vm_sizes: sizes,
            has_explicit_families: false,
            are_all_families_in_catalog: true,
            origin: origin.clone(),
        });
    };
    let is_decidable =
        |requirement: &ConstantRequirement| sizes.iter().all(|size| requirement.allows_size(size).is_some());
    Some(VmSizeCandidates {
        has_explicit_families: !requirements.iter().any(is_unknown_size_requirement)
            && size_requirements.iter().all(is_decidable),
        are_all_families_in_catalog: family_list.values.iter().all(|family| EC2_TYPES_BY_FAMILY.contains_key(family)),
        origin: family_list.origin.clone(),
        vm_sizes: sizes,
    })
}

/// Returns whether a NodePool with the `sizes` and `candidates` from [`resolve_vm_sizes`] has GPUs.
///
/// The result is unknown if only some of the instance types in `candidates` have GPUs.
pub(super) fn has_gpu(sizes: &[NodeSize], candidates: Option<&VmSizeCandidates>) -> Symbolic<bool> {
    let Some(candidates) = candidates else { return NodeSize::any_has_gpu(sizes) };
    let origin = candidates.origin.clone();
    let has_gpu_size = candidates.vm_sizes.iter().any(VmSize::has_gpu);
    if has_gpu_size && !candidates.vm_sizes.iter().all(VmSize::has_gpu) {
        return Symbolic::new_unmodeled("the NodePool allows instance types both with and without GPUs", origin);
    }
    Symbolic::new(has_gpu_size, origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generation_requirement_matches_karpenter_label_value() {
        for (type_name, generation) in [("m7i-flex.large", "7"), ("inf2.xlarge", "2"), ("u-6tb1.56xlarge", "1")] {
            let values = vec![Symbolic::known_without_origin(Some(generation.into()))];
            let requirement =
                LabelRequirement::new_implicit("karpenter.k8s.aws/instance-generation", SelectorOperator::In, values);
            let constant_requirement = ConstantRequirement::from_requirement(&requirement).unwrap();
            let size = Catalog::Aws.find_vm_size(type_name).unwrap();
            assert_eq!(constant_requirement.allows_size(&size), Some(true), "{type_name}");
        }
    }
}
