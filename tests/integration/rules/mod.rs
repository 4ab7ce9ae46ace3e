//! Tests that apply across rules: documentation, check ids, the citations of cloud data tables, false positives and
//! property tests.

mod check_ids;
mod cidr_arithmetic;
mod cloud_data_tables;
mod constraints;
mod false_positives;
mod pages;
mod properties;
mod real_repositories;
