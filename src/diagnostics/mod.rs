//! What rules report: findings, undecided checks and suggested fixes, as plain data.

mod finding;
mod finding_builder;
mod fix;

pub use finding::Finding;
pub(crate) use finding::{SpanLabel, UndecidedCheck};
pub(crate) use finding_builder::FindingBuilder;
pub(crate) use fix::{Edit, Fix, FixAction, FixSafety, FixSuggestion, LiteralPart, NewTaint};
