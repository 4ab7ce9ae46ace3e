//! Reads and writes baseline files: sorted JSON, with one entry per line.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::descriptors::{RuleId, Severity};
use crate::error::{BaselineError, Error, IoOperation};
use crate::source::{DiskFileSystem, FileSystem, Str, write_atomically};

const FORMAT_VERSION: u64 = 2;
const MAX_BASELINE_BYTES: u64 = 1 << 30;

/// One accepted violation of one resource in one root module. Paths are relative to the repository root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BaselineEntry {
    /// The directory of the root module.
    pub root: Str,
    /// The address of the resource, or those of a pair of resources.
    pub address: Str,
    pub rule: RuleId,
    /// The check id, or `None` in an entry of format version 1. `--write-baseline` keeps a version 1 entry if the run
    /// did not check everything that the entry covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Str>,
    /// The fingerprint key of the finding, which is usually the invalid value.
    pub value: Str,
    /// The largest accepted `Finding::violation_size`, which measures how bad the violation is, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<i64>,
    /// The file of the finding's primary location.
    pub file: Str,
    /// The other var files and data files that hold values which the violation depends on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub value_files: Vec<Str>,
    /// The environments that did not have the violation, although they read the same var files (those in `file` and
    /// `value_files`). If the violation later occurs in one of these environments, it is reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed_in: Vec<Str>,
    /// The highest accepted severity.
    pub severity: Severity,
    /// The number of accepted violations that have these field values.
    pub count: usize,
}

/// The part of a baseline file that is the same in every format version.
#[derive(Deserialize)]
struct BaselineHeader {
    version: u64,
}

#[derive(Deserialize)]
struct BaselineDocument {
    entries: Vec<BaselineEntry>,
}

/// Returns the entries of the baseline at `path`, in file order.
pub(super) fn read_entries(path: &Path) -> Result<Vec<BaselineEntry>, Error> {
    let file_system: &dyn FileSystem = &DiskFileSystem;
    let entries =
        match file_system.check_symlink_target(path).and_then(|()| file_system.read_file(path, MAX_BASELINE_BYTES)) {
            Ok(bytes) => parse_entries(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(BaselineError::NotFound),
            Err(error) => return Err(Error::from_io(IoOperation::ReadBaseline, path, error)),
        };
    entries.map_err(|source| Error::InvalidBaseline { path: path.into(), source })
}

fn parse_entries(json: &[u8]) -> Result<Vec<BaselineEntry>, BaselineError> {
    match serde_json::from_slice::<BaselineHeader>(json)?.version {
        0 => Err(BaselineError::ZeroVersion),
        1..=FORMAT_VERSION => Ok(serde_json::from_slice::<BaselineDocument>(json)?.entries),
        version => Err(BaselineError::NewerVersion { version, max_version: FORMAT_VERSION }),
    }
}

/// Atomically replaces the file at `path` with a baseline that has `entries`.
pub(super) fn write_entries(path: &Path, entries: &[BaselineEntry]) -> Result<(), Error> {
    let lines: io::Result<Vec<_>> =
        entries.iter().map(|entry| Ok(format!("\n    {}", serde_json::to_string(entry)?))).collect();
    let lines = lines.map_err(|error| Error::from_io(IoOperation::Write, path, error))?.join(",");
    write_atomically(
        path,
        format!("{{\n  \"version\": {FORMAT_VERSION},\n  \"entries\": [{lines}\n  ]\n}}\n").as_bytes(),
    )
}
