//! Custom `check` blocks, and `policy-undecided`, which fails a run whose policy could not be checked.

mod custom_checks;
mod policy_scope;
mod policy_undecided;
mod undecided_check;
mod unread_var_files;

pub(super) use custom_checks::run_custom_check;
pub(crate) use policy_scope::{
    build_bypassed_policy_finding, build_empty_default_undecided_check, build_empty_root_finding,
    build_misnamed_config_finding, build_path_prefixed_environment_finding, build_unknown_environment_finding,
    build_unmatched_block_finding, build_unreadable_directory_finding, build_unused_policy_finding,
};
pub(super) use policy_undecided::{RULE as UNDECIDED_RULE, build_undecided_finding};
pub(super) use undecided_check::UndecidedPolicyCheck;
