//! Tests of the output formats of findings, node pools and networks.

mod formats;
mod merged_findings;
mod networks;
mod pools;
mod undecided;
