//! Parses the CSV tables of cloud facts under `rules/facts/`, which are compiled into the binary.

use serde::Deserialize;

/// Returns the rows of `csv_text`. Columns that `Row` does not name, such as `source` and `verified_on`, are skipped.
///
/// # Panics
///
/// Panics if a row does not deserialize. The tables are static, and the tests load each of them.
pub(crate) fn parse_table<Row: for<'de> Deserialize<'de>>(csv_text: &'static str) -> Vec<Row> {
    let rows = csv::Reader::from_reader(csv_text.as_bytes()).into_deserialize();
    rows.collect::<Result<_, _>>().expect("a built-in table is valid")
}
