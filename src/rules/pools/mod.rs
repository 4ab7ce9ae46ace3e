//! The rules about the name, the node counts, the settings and the Kubernetes version of a node pool.

mod pool_count;
mod pool_max_pods;
mod pool_name_duplicate;
mod pool_name_invalid;
mod pool_perpetual_diff;
mod pool_settings_conflict;
mod version_invalid;
mod version_skew;

use std::fmt::Debug;

use super::Rule;

/// The rules in execution order.
pub(super) const RULES: &[Rule] = &[
    pool_name_invalid::RULE,
    pool_name_duplicate::RULE,
    pool_count::RULE,
    pool_max_pods::RULE,
    pool_settings_conflict::RULE,
    pool_perpetual_diff::RULE,
    version_invalid::RULE,
    version_skew::RULE,
];

/// The deduplication key of the findings about a name.
const NAME_DEDUP_KEY: &str = "name";
/// The deduplication key of the findings about node counts. `ip-capacity` skips a node pool that has one.
pub(super) const COUNT_DEDUP_KEY: &str = "count";
/// The deduplication key of the findings about the maximum pods per node. `ip-capacity` skips a node pool that has one.
pub(super) const MAX_PODS_DEDUP_KEY: &str = "max pods";

/// How a message refers to a setting.
#[derive(Clone, Copy)]
struct SettingName {
    /// The name of the argument in the Terraform provider, if the model records it.
    argument: Option<&'static str>,
    /// The noun that replaces a missing `argument`, such as "minimum node count".
    description: &'static str,
}

impl SettingName {
    /// Returns text such as "`min_count`" or "the minimum node count".
    fn format_name(self) -> String {
        match self.argument {
            Some(argument) => format!("`{argument}`"),
            None => format!("the {}", self.description),
        }
    }

    /// Returns the setting with `value`, such as "`min_count = 3`" or "the minimum node count 3".
    fn format_with_value(self, value: impl Debug) -> String {
        match self.argument {
            Some(argument) => format!("`{argument} = {value:?}`"),
            None => format!("the {} {value:?}", self.description),
        }
    }

    /// Returns the name of a Kubernetes version that `argument` sets.
    fn from_version_argument(argument: Option<&'static str>) -> Self {
        Self { argument, description: "Kubernetes version" }
    }
}
