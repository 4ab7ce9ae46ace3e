//! The static identity of each check: rule ids, severities and constraint descriptors.

mod constraint;
pub(crate) mod constraints;
mod rule_id;
mod severity;
mod table;

pub use constraint::Constraint;
pub(crate) use constraint::declare_constraints;
pub(crate) use rule_id::RuleFlags;
pub use rule_id::RuleId;
pub(crate) use severity::FailOn;
pub use severity::Severity;
pub(crate) use table::parse_table;
