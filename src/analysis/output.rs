//! The output of an analysis.

use std::path::PathBuf;
use std::sync::Arc;

use super::{AnalysisCache, Coverage, MergedFinding, MergedUndecidedCheck, RootInstance};
use crate::model::Model;
use crate::source::{Span, Str};

/// The findings, models and statistics of one analysis.
pub struct Analysis {
    /// Sorted by file path and offset.
    pub findings: Vec<MergedFinding>,
    /// The number of findings that an ignore comment or a baseline suppresses.
    pub suppressed_count: usize,
    /// Sorted by file path and offset.
    pub undecided_checks: Vec<MergedUndecidedCheck>,
    /// Every root instance that was checked.
    pub root_instances: Vec<Arc<RootInstance>>,
    /// Empty unless [`retains_models`](super::AnalysisOptions::retains_models) is set.
    pub models: Vec<EvaluatedModel>,
    pub coverage: Coverage,
    /// The locations of sensitive values, which every report must redact.
    pub sensitive_spans: Vec<Span>,
    /// The results that [`analyze_with_cache`](super::analyze_with_cache) can reuse.
    pub cache: AnalysisCache,
}

/// The model of one root instance, with the policy settings that reports need.
pub struct EvaluatedModel {
    pub root_instance: Arc<RootInstance>,
    pub model: Arc<Model>,
    pub project_dir: PathBuf,
    /// The `key` of the policy's `classification` block.
    pub classification_key: Option<Str>,
    /// Whether the policy sets `disjoint`.
    pub requires_disjoint_networks: bool,
}
