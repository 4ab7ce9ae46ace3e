//! Every row of the cloud data under `rules/facts/` has a source URL and the date on which it was verified.

use std::path::Path;

use jiff::civil::Date;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::support::get_project_path;

/// The columns that every table must have.
#[derive(Deserialize)]
struct Citation {
    source: String,
    verified_on: String,
}

/// Asserts that the CSV file at `path` has rows, and that each has a valid [`Citation`].
fn assert_rows_have_citations(path: &Path) {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let mut row_count = 0;
    for row in reader.deserialize::<Citation>() {
        row_count += 1;
        let location = format!("{}, row {row_count}", path.display());
        let Citation { source, verified_on } = row.unwrap_or_else(|error| panic!("{location}: {error}"));
        assert!(
            source.strip_prefix("https://").is_some_and(|host_and_path| !host_and_path.is_empty()),
            "{location}: `source` must be an https URL, but is {source:?}"
        );
        assert!(
            verified_on.parse::<Date>().is_ok(),
            "{location}: `verified_on` must be a date, but is {verified_on:?}"
        );
    }
    assert!(row_count > 0, "{} has no rows", path.display());
}

#[test]
fn every_row_has_https_source_and_verification_date() {
    let mut table_count = 0;
    for entry in WalkDir::new(get_project_path("rules/facts")).sort_by_file_name() {
        let entry = entry.expect("rules/facts should be a readable directory");
        if entry.path().extension().is_some_and(|extension| extension == "csv") {
            assert_rows_have_citations(entry.path());
            table_count += 1;
        }
    }
    assert!(table_count > 0, "rules/facts has no CSV file");
}
