//! Tests of automatic fixes.

mod edits;
mod safety;
