//! Writes fixed files to disk. If a file cannot be written, the fixes of the other files are still applied.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{AnalyzeFn, AnalyzedWorkspace, AppliedFixes};
use crate::analysis::AnalysisOptions;
use crate::error::Error;
use crate::source::{check_writable, rewrite_file};
use crate::workspace::Workspace;

impl<T> AppliedFixes<T> {
    /// Writes the files, and returns the analysis of what is then on disk.
    ///
    /// Fails without writing anything if a file has changed since `original` read it.
    pub(crate) fn write_files(
        &mut self,
        mut original: AnalyzedWorkspace<T>,
        options: &AnalysisOptions,
        analyze: AnalyzeFn<T>,
    ) -> Result<AnalyzedWorkspace<T>, Error> {
        self.files.check_unchanged()?;
        let mut failed_paths = FxHashSet::default();
        let mut errors = Vec::new();
        // A fix may edit several files, and must not be applied in part. If a file is not writable, the fixes are
        // applied again in memory, without the fixes that edit that file.
        while self.record_failures(&mut failed_paths, &mut errors, |path, _| check_writable(path)) {
            *self = original.apply_fixes_excluding(options, self.max_safety, analyze, &failed_paths)?;
        }
        let has_failed_write = self.record_failures(&mut failed_paths, &mut errors, rewrite_file);
        self.write_errors = errors;
        let expected = self.analysis_after_fixes.take().unwrap_or(original);
        if !has_failed_write {
            return Ok(expected);
        }
        let mut actual = AnalyzedWorkspace::new(Workspace::default(), options, analyze)?;
        let unfixed_count = actual.analysis.findings.len().saturating_sub(expected.analysis.findings.len());
        self.fixed_count = self.fixed_count.saturating_sub(unfixed_count);
        // A fix up to `max_safety` that is still attached to a finding was not applied, so it is not offered again.
        actual.remove_unapplied_fixes(self.max_safety);
        Ok(actual)
    }

    /// Runs `operation` on the path and the fixed content of each file. Returns `true` if it failed for a new path.
    fn record_failures(
        &self,
        failed_paths: &mut FxHashSet<PathBuf>,
        errors: &mut Vec<Error>,
        operation: fn(&Path, &[u8]) -> Result<(), Error>,
    ) -> bool {
        let error_count = errors.len();
        for file in self.files.iter() {
            if let Err(error) = operation(&file.original.path, &file.fixed_bytes)
                && failed_paths.insert(file.original.path.clone())
            {
                errors.push(error);
            }
        }
        errors.len() > error_count
    }
}
