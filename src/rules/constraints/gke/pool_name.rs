//! The constraint that a node pool has either a name or a name prefix.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    NAME_WITH_NAME_PREFIX {
        id: "gke-name-with-name-prefix",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A node pool does not set both `name` and `name_prefix`.",
        sources: [sources::PROVIDER_POOL_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_name_excludes_prefix,
    }
}

fn check_name_excludes_prefix(input: &PoolCheckInput, violations: &mut Violations) {
    let name_prefix = &input.settings.name_prefix;
    violations.add_if(
        &NAME_WITH_NAME_PREFIX,
        &[(&name_prefix.is_set(), "the name prefix"), (&input.pool.name.is_set(), "the name")],
        format_args!(
            "sets both `name` and {}, which the provider rejects",
            format_argument("name_prefix", name_prefix)
        ),
        "remove `name` or `name_prefix`",
    );
}
