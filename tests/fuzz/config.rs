//! Fuzzes the config file of a root module that has node pools.
#![no_main]

mod lint;

const MAIN_FILE: &[u8] = include_bytes!("../../fixtures/example/main.tf");
const VAR_FILE: &[u8] = include_bytes!("../../fixtures/example/envs/prod.tfvars");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lint::lint_files(&[("main.tf", MAIN_FILE), ("prod.tfvars", VAR_FILE), (".poolint.hcl", bytes)]);
});
