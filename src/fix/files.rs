//! The contents of files after fixes, kept in memory until they are written or printed as a diff.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostics::Edit;
use crate::error::Error;
use crate::source::{DiskFileSystem, FileId, FileSystem, SourceFile, SourceMap};
use crate::workspace::{MAX_FILE_BYTES, Workspace};

/// One file before and after its fixes.
#[derive(Clone)]
pub struct FixedFile {
    /// The file as it was read from disk.
    pub original: Arc<SourceFile>,
    pub fixed_bytes: Vec<u8>,
    /// The sorted runs of bytes that no edit has touched.
    unedited_runs: Vec<CopiedRun>,
}

/// A run of bytes that is copied unchanged from the original file (the source) to the fixed file (the target).
#[derive(Clone, Copy)]
struct CopiedRun {
    source_offset: usize,
    target_offset: usize,
    length: usize,
}

impl FixedFile {
    fn new(original: Arc<SourceFile>) -> Self {
        let whole_file = CopiedRun { source_offset: 0, target_offset: 0, length: original.bytes.len() };
        Self { original, fixed_bytes: Vec::new(), unedited_runs: vec![whole_file] }
    }

    /// Sets `fixed_bytes` to `bytes` with the sorted, disjoint `edits` applied. `bytes` is the content after all
    /// earlier edits.
    fn apply_edits(&mut self, bytes: &[u8], edits: &[&Edit]) {
        let mut fixed_bytes = Vec::new();
        let mut runs = Vec::new();
        let mut offset = 0;
        let replacements = edits.iter().map(|edit| (edit.span.to_range(), edit.text.as_str()));
        // The empty replacement at the end copies the bytes after the last edit.
        for (range, text) in replacements.chain([(bytes.len()..bytes.len(), "")]) {
            let first_index = self.unedited_runs.partition_point(|run| run.target_offset + run.length <= offset);
            for run in self.unedited_runs[first_index..].iter().take_while(|run| run.target_offset < range.start) {
                let start = run.target_offset.max(offset);
                runs.push(CopiedRun {
                    source_offset: run.source_offset + start - run.target_offset,
                    target_offset: fixed_bytes.len() + start - offset,
                    length: range.start.min(run.target_offset + run.length) - start,
                });
            }
            fixed_bytes.extend_from_slice(&bytes[offset..range.start]);
            fixed_bytes.extend_from_slice(text.as_bytes());
            offset = range.end;
        }
        self.fixed_bytes = fixed_bytes;
        self.unedited_runs = runs;
    }

    /// Returns each replaced range of `original`, with the range of `fixed_bytes` that replaces it.
    pub fn find_edited_ranges(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let end_of_file =
            CopiedRun { source_offset: self.original.bytes.len(), target_offset: self.fixed_bytes.len(), length: 0 };
        let mut ranges = Vec::new();
        let (mut source_end, mut target_end) = (0, 0);
        for run in self.unedited_runs.iter().chain([&end_of_file]) {
            ranges.push((source_end..run.source_offset, target_end..run.target_offset));
            (source_end, target_end) = (run.source_offset + run.length, run.target_offset + run.length);
        }
        ranges.retain(|(deleted, inserted)| !deleted.is_empty() || !inserted.is_empty());
        ranges
    }
}

/// The files that fixes have changed, by path.
#[derive(Clone, Default)]
pub struct FixedFiles(BTreeMap<PathBuf, FixedFile>);

impl FixedFiles {
    /// Returns the files, sorted by path.
    pub fn iter(&self) -> impl Iterator<Item = &FixedFile> {
        self.0.values()
    }

    /// Returns a copy with `edits` applied. The edits must not overlap, and their spans refer to `sources`.
    pub(super) fn with_edits<'e>(&self, edits: impl Iterator<Item = &'e Edit>, sources: &SourceMap) -> Self {
        let mut edits_by_file: FxHashMap<FileId, Vec<&Edit>> = FxHashMap::default();
        for edit in edits {
            edits_by_file.entry(edit.span.file).or_default().push(edit);
        }
        let mut files = self.0.clone();
        for (file_id, mut edits) in edits_by_file {
            edits.sort_by_key(|edit| edit.span.start);
            let file = sources.get(file_id);
            let fixed_file = files.entry(file.path.clone()).or_insert_with(|| FixedFile::new(Arc::clone(&file)));
            fixed_file.apply_edits(&file.bytes, &edits);
        }
        Self(files)
    }

    /// Returns a workspace in which these files overlay the files on disk.
    pub(super) fn to_workspace(&self) -> Workspace {
        self.to_workspace_with_overlays_from(&Workspace::default())
    }

    /// Returns a workspace that reads these files, and otherwise the overlays of `base` or the disk.
    pub(super) fn to_workspace_with_overlays_from(&self, base: &Workspace) -> Workspace {
        let mut workspace = Workspace::default();
        for file in base.sources.collect_files().into_iter().filter(|file| base.has_overlay(&file.path)) {
            workspace.set_overlay(&file.path, Some(file.bytes.clone()));
        }
        for (path, file) in &self.0 {
            workspace.set_overlay(path, Some(file.fixed_bytes.clone()));
        }
        workspace
    }

    /// Fails if a file has changed since it was read.
    pub(super) fn check_unchanged(&self) -> Result<(), Error> {
        let has_changed = |file: &&FixedFile| {
            DiskFileSystem.read_file(&file.original.path, MAX_FILE_BYTES).ok().as_ref() != Some(&file.original.bytes)
        };
        match self.iter().find(has_changed) {
            Some(file) => Err(Error::ConcurrentModification { path: file.original.path.clone() }),
            None => Ok(()),
        }
    }
}
