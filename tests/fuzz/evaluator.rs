//! Fuzzes a root module through evaluation, the cloud providers' resource readers, the rules and the reports.
#![no_main]

mod lint;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lint::lint_files(&[("main.tf", bytes)]);
});
