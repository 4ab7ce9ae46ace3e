//! Reads node pool names, network tags and Google Cloud labels, each with the format that it must have.

use std::sync::Arc;

use crate::descriptors::constraints::gke;
use crate::model::gke::build_rfc_1035_format;
use crate::model::{ConstrainedName, Model, NameFormat, ResourceInfo, Symbolic};
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::source::Str;
use crate::value::Value;
use crate::workspace::VersionRange;

static POOL_NAME: NameFormat = build_rfc_1035_format(
    &gke::POOL_NAME_FORMAT,
    "`name`",
    40,
    "set `name` to at most 40 lower-case letters, digits and `-`, with a letter first and no `-` last",
);
static POOL_NAME_PREFIX: NameFormat =
    build_prefix_format(31, "set `name_prefix` to at most 31 lower-case letters, digits and `-`, with a letter first");
static POOL_NAME_PREFIX_BEFORE_V8: NameFormat = build_prefix_format(
    14,
    "before provider 8.0, set `name_prefix` to at most 14 lower-case letters, digits and `-`, with a letter first",
);
static NETWORK_TAG: NameFormat = build_rfc_1035_format(
    &gke::NETWORK_TAG_FORMAT,
    "a network tag in `tags`",
    63,
    "limit each of `tags` to 63 lower-case letters, digits and `-`; \
     a module may build a tag from the cluster name and the node pool name",
);
static LABEL_VALUE: NameFormat = NameFormat {
    constraint: &gke::LABEL_FORMAT,
    display_name: "Google Cloud label value",
    max_length: 63,
    is_valid_first_char: is_label_character,
    is_valid_char: is_label_character,
    is_valid_last_char: is_label_character,
    reserved_names: &[],
    help: "in `resource_labels` and an instance's `labels`, use at most 63 lower-case letters, digits, `_` and `-`, \
           and start each key with a letter",
};
static LABEL_KEY: NameFormat =
    NameFormat { display_name: "Google Cloud label key", is_valid_first_char: is_non_uppercase_letter, ..LABEL_VALUE };

/// Returns the format of a `name_prefix`, which may end in `-` because the provider appends a suffix.
const fn build_prefix_format(max_length: usize, help: &'static str) -> NameFormat {
    NameFormat {
        is_valid_last_char: |_| true,
        ..build_rfc_1035_format(&gke::NAME_PREFIX_FORMAT, "`name_prefix`", max_length, help)
    }
}

fn is_non_uppercase_letter(character: char) -> bool {
    character.is_alphabetic() && !character.is_uppercase()
}

fn is_label_character(character: char) -> bool {
    is_non_uppercase_letter(character) || character.is_numeric() || "_-".contains(character)
}

/// Returns `value` as a string, which is unset if it is empty or `is_present` is false.
fn to_string_if_present(is_present: &Symbolic<bool>, value: &Value) -> Symbolic<Option<Str>> {
    let text = to_optional_string(value).map(|text| text.clone().filter(|text| !text.is_empty()));
    is_present.if_else(&text, &Symbolic::new_unset())
}

/// Returns the `name` and the `name_prefix` of a node pool, with their formats under `provider_versions`.
pub(super) fn build_pool_names(
    name: Symbolic<Option<Str>>,
    name_prefix: Symbolic<Option<Str>>,
    provider_versions: VersionRange,
) -> Vec<ConstrainedName> {
    let prefix_format = if provider_versions.is_before(8, 0) { &POOL_NAME_PREFIX_BEFORE_V8 } else { &POOL_NAME_PREFIX };
    vec![
        ConstrainedName { text: name, format: &POOL_NAME },
        ConstrainedName { text: name_prefix, format: prefix_format },
    ]
}

/// Returns the network tags in the `tags` argument of `block`.
pub(super) fn read_network_tags(block: &BlockReader) -> impl Iterator<Item = ConstrainedName> {
    let tags = block.get_list_items("tags").into_iter();
    tags.map(|tag| ConstrainedName { text: to_string_if_present(&tag.is_present, &tag.value), format: &NETWORK_TAG })
}

/// Adds the keys and values in the map `argument` of `block` to `model`, as Google Cloud labels of `resource`.
pub(super) fn add_cloud_labels(model: &mut Model, resource: &Arc<ResourceInfo>, block: &BlockReader, argument: &str) {
    for (key, item) in block.get_entries(argument).iter().filter(|(_, item)| !item.value.is_null()) {
        for (value, format) in [(key, &LABEL_KEY), (&item.value, &LABEL_VALUE)] {
            let text = to_string_if_present(&item.is_present, value);
            model.cloud_labels.push((Arc::clone(resource), ConstrainedName { text, format }));
        }
    }
}
