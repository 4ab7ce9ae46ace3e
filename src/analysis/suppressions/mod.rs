//! Matches ignore comments with findings, and detects the comments that are unused.

mod interval_index;
mod suppression_index;
mod unused_suppressions;

pub(super) use suppression_index::SuppressionIndex;
pub(super) use unused_suppressions::UndecidedCheckIndex;
