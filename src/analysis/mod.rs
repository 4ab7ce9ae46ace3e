//! Runs an analysis: turns the selected paths into merged, sorted findings.
//!
//! The command line, the language server, `init` and the fix verifier all use this layer. The result does not depend
//! on the number of threads.

mod cache;
mod config_scope;
mod configs;
mod configured_filter;
mod coverage;
mod coverage_gaps;
mod digests;
mod entry_points;
mod environment_names;
mod expression;
mod finding_merger;
mod merged_results;
mod options;
mod output;
mod pipeline;
mod progress;
mod project_findings;
mod reusable_module;
mod root_instance;
mod run;
mod session;
mod suppressions;
mod terragrunt_units;
mod thread_pool;

use root_instance::RootInstanceResult;

pub(crate) use cache::AnalysisCache;
pub(crate) use configs::read_local_config;
pub(crate) use coverage::{AppliedConfig, Coverage};
pub(crate) use digests::{RootInstanceDigest, compute_root_instance_digests};
pub use entry_points::analyze_workspace;
pub(crate) use entry_points::{analyze_with_cache, analyze_with_progress};
pub(crate) use expression::{ExpressionResult, evaluate_in_root};
pub use merged_results::MergedFinding;
pub(crate) use merged_results::{MergedUndecidedCheck, Occurrence};
pub use options::AnalysisOptions;
pub(crate) use options::{AcceptedFindings, build_unknown_rule_error};
pub use output::Analysis;
pub(crate) use output::EvaluatedModel;
pub(crate) use progress::AnalysisProgress;
pub(crate) use root_instance::RootInstance;
pub use session::AnalysisSession;
pub(crate) use thread_pool::{STACK_SIZE_BYTES, drop_in_background};
