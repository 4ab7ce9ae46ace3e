//! The progress of a running analysis.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::workspace::Workspace;

/// The current stage of a running analysis.
#[derive(Clone, Copy)]
pub(crate) enum AnalysisProgress {
    /// Root discovery is reading files.
    Reading { file_count: usize },
    /// Root instances are being evaluated and checked.
    Checking { completed_count: usize, total_count: usize },
}

/// The counters that worker threads update during an analysis.
#[derive(Default)]
pub(super) struct ProgressCounters {
    completed_count: AtomicUsize,
    /// Zero until the discover stage ends.
    total_count: AtomicUsize,
}

impl ProgressCounters {
    /// Sets the number of root instances to check to `total_count`.
    pub(crate) fn set_total(&self, total_count: usize) {
        self.total_count.store(total_count, Ordering::Relaxed);
    }

    /// Records that one more root instance is complete.
    pub(crate) fn increment_completed(&self) {
        self.completed_count.fetch_add(1, Ordering::Relaxed);
    }

    /// Returns the current progress of the analysis of `workspace`.
    pub(crate) fn get_progress(&self, workspace: &Workspace) -> AnalysisProgress {
        let completed_count = self.completed_count.load(Ordering::Relaxed);
        match self.total_count.load(Ordering::Relaxed) {
            0 => AnalysisProgress::Reading { file_count: workspace.sources.count_files() },
            total_count => AnalysisProgress::Checking { completed_count, total_count },
        }
    }
}
