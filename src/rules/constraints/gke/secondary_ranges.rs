//! The constraints on the names of a subnet's secondary ranges.

use std::collections::BTreeMap;

use super::check_inputs::SubnetCheckInput;
use super::formatting::{format_argument, format_value};
use crate::descriptors::constraints::gke::sources;
use crate::model::gke::build_rfc_1035_format;
use crate::model::{ConstrainedName, NameFormat};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: SubnetCheckInput<'_>;
    RANGE_NAME_FORMAT {
        id: "gce-range-name-format",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A `range_name` is 1 to 63 lower-case letters, digits and `-`, with a letter first and no `-` last.",
        sources: [sources::PROVIDER_SUBNET_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_range_names,
    }
    RANGE_NAME_DUPLICATE {
        id: "gce-range-name-duplicate",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "Each `range_name` of a subnet is unique.",
        sources: [sources::SUBNET_DOCS_URL],
        verified_on: "2027-01-08",
    }
}

static RANGE_NAME: NameFormat = build_rfc_1035_format(
    &RANGE_NAME_FORMAT,
    "range name",
    63,
    "set `range_name` to at most 63 lower-case letters, digits and `-`, with a letter first and no `-` last",
);

/// Checks `RANGE_NAME_FORMAT` for each known name, and `RANGE_NAME_DUPLICATE` for each valid one.
fn check_range_names(input: &SubnetCheckInput, violations: &mut Violations) {
    let mut ranges_by_name = BTreeMap::new();
    for &range_id in &input.subnet.secondary_ranges {
        let range = &input.model[range_id];
        let Some(Some(name)) = range.name.as_known() else { continue };
        let quoted_name = format_argument("range_name", &range.name);
        let constrained_name = ConstrainedName { text: range.name.clone(), format: &RANGE_NAME };
        if let Ok(Some(error)) = constrained_name.validate_branch(&range.name) {
            violations
                .add_if(
                    &RANGE_NAME_FORMAT,
                    // With an empty label, a condition is only listed as a related location.
                    &[(&range.name.is_set(), "an invalid name"), (&range.is_present, "")],
                    format_args!("has a secondary range with {quoted_name}, which {}", error.message),
                    &error.help,
                )
                .with_fingerprint_key(format_value(&range.name));
        } else if let Some(earlier_range) = ranges_by_name.insert(name, range) {
            violations
                .add_if(
                    &RANGE_NAME_DUPLICATE,
                    &[
                        (&range.name.is_set(), "a duplicate name"),
                        (&earlier_range.name.is_set(), "the name is already used here"),
                        (&range.is_present.logical_and(&earlier_range.is_present), ""),
                    ],
                    format_args!("has two secondary ranges with {quoted_name}"),
                    "give each secondary range a unique `range_name`",
                )
                .with_fingerprint_key(format_value(&range.name));
        }
    }
}
