//! The functions that run a single analysis. [`AnalysisSession`](super::AnalysisSession) runs repeated ones.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::pipeline::analyze_projects;
use super::progress::ProgressCounters;
use super::thread_pool::get_thread_pool;
use super::{Analysis, AnalysisCache, AnalysisOptions, AnalysisProgress};
use crate::error::Error;
use crate::workspace::Workspace;

/// The time before the first progress report, so that a short analysis has none.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
/// The time between progress reports.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Analyzes the part of `workspace` that `options` selects.
pub fn analyze_workspace(workspace: &Workspace, options: &AnalysisOptions) -> Result<Analysis, Error> {
    analyze_with_cache(workspace, options, &AnalysisCache::default())
}

/// Like [`analyze_workspace`], but reuses the results in `cache` whose input files are unchanged.
///
/// The result of a root module in one environment is cached only if `options.retains_models` is set, or one of its
/// findings suggests a fix.
pub(crate) fn analyze_with_cache(
    workspace: &Workspace,
    options: &AnalysisOptions,
    cache: &AnalysisCache,
) -> Result<Analysis, Error> {
    get_thread_pool()?.install(|| load_and_analyze(workspace, options, cache, &ProgressCounters::default()))
}

/// Like [`analyze_workspace`], but calls `report_progress` periodically on the calling thread.
pub(crate) fn analyze_with_progress(
    workspace: &Workspace,
    options: &AnalysisOptions,
    mut report_progress: impl FnMut(AnalysisProgress),
) -> Result<Analysis, Error> {
    let counters = ProgressCounters::default();
    let mut result = None;
    get_thread_pool()?.in_place_scope(|scope| {
        let (sender, receiver) = mpsc::channel::<()>();
        scope.spawn(|_| {
            // Dropping the sender ends the loop below, even after a panic.
            let _sender = sender;
            result = Some(load_and_analyze(workspace, options, &AnalysisCache::default(), &counters));
        });
        let mut timeout = PROGRESS_DELAY;
        while receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
            report_progress(counters.get_progress(workspace));
            timeout = PROGRESS_INTERVAL;
        }
    });
    result.expect("`in_place_scope` returns only after the spawned task has set the result")
}

fn load_and_analyze(
    workspace: &Workspace,
    options: &AnalysisOptions,
    cache: &AnalysisCache,
    counters: &ProgressCounters,
) -> Result<Analysis, Error> {
    let (selection, configured_projects) = options.load_validated_projects(workspace)?;
    analyze_projects(workspace, options, (&selection, &configured_projects), cache, &|| false, counters)
}
