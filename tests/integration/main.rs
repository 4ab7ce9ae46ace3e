//! The integration tests, in one binary so that the library is linked once. The fixture cases are in `tests/cases.rs`.

mod architecture;
mod cli;
mod discovery;
mod fix;
mod lsp;
mod policy;
mod providers;
mod reports;
mod rules;
mod security;
#[path = "../support/mod.rs"]
mod support;
