//! Reports the NodePools that a root module applies but that cannot be evaluated, so that none is skipped silently.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::{get_karpenter_kind, get_manifest_argument};
use super::unmodeled_nodes::supports_karpenter;
use crate::eval::{Evaluator, UnreadableFile};
use crate::model::{CodeError, CoverageGap, ResourceInfo, Symbolic};
use crate::providers::builder::ModelBuilder;
use crate::providers::coverage::embedded_manifests::build_coverage_gap;
use crate::providers::coverage::module_purpose::{is_unrelated_name, split_name_words};
use crate::providers::coverage::unreadable_files::{index_unreadable_files, report_unreadable_file};
use crate::providers::embedded::node_pool_documents::{
    API_GROUP_PREFIX, NODE_POOL_KIND, declares_node_pool, find_node_pool_documents, parse_karpenter_kind,
};
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::BlockReader;
use crate::source::{FileId, Span, detect_wide_encoding};
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, Origin, UnknownKind, UnknownReason, Value};
use crate::workspace::is_terraform_file;

/// The part of an address that identifies a data source of type `http`.
const HTTP_DATA_SOURCE_PREFIX: &str = "data.http.";
const UNCHECKED_LABEL: &str = "this node pool is not checked";

/// Tracks the manifests of one root module that could not be read, and reports those that appear to be NodePools.
#[derive(Default)]
pub(super) struct UncheckedNodePools {
    /// The evaluation errors so far, by the span of the expression. One is reported only if a NodePool depends on it.
    diagnostics: FxHashMap<Span, EvalDiagnostic>,
    /// The files whose NodePools are in the model or have been reported.
    covered_files: FxHashSet<FileId>,
    /// The manifests that are unknown because a file is unreadable, each with the reason that names the file.
    unreadable_manifests: Vec<(Arc<ResourceInfo>, UnknownReason)>,
    /// The first manifest of unknown kind whose source text shows no NodePool.
    first_unknown_manifest: Option<Arc<ResourceInfo>>,
    has_unevaluated_node_pool: bool,
}

impl UncheckedNodePools {
    /// Copies the pending errors of `evaluator`, which the caller is about to discard.
    pub(crate) fn record_diagnostics(&mut self, evaluator: &Evaluator) {
        for diagnostic in evaluator.list_diagnostics() {
            if diagnostic.kind != EvalDiagnosticKind::LimitExceeded {
                self.diagnostics.insert(diagnostic.span, diagnostic);
            }
        }
    }

    /// Records that the source files of `object`, the manifest of the resource `block`, need no further report.
    pub(crate) fn mark_manifest_files_evaluated(&mut self, block: &BlockReader, object: &BlockReader) {
        for value in [get_manifest_argument(block), object.get_value("kind")] {
            self.covered_files.extend(list_source_spans(&value.origin).iter().map(|span| span.file));
        }
    }

    /// Reports `object`, the manifest of `block`, if it is a Provisioner or a `List` with a NodePool or a Provisioner.
    pub(crate) fn report_unsupported_manifest(
        &mut self,
        builder: &mut ModelBuilder,
        block: &BlockReader,
        object: &BlockReader,
    ) {
        for item in std::iter::once(object.clone()).chain(object.get_blocks("items")) {
            let Some(kind) = get_karpenter_kind(&item) else { continue };
            let (description, help) = if kind == NODE_POOL_KIND {
                ("is an item of a `List`", "apply each item of the `List` as its own resource")
            } else {
                ("uses the `karpenter.sh/v1alpha5` API", "migrate it to a `karpenter.sh/v1` NodePool")
            };
            let resource = block.build_kubernetes_object_info(kind, &item);
            self.mark_manifest_files_evaluated(block, &item);
            builder.model.coverage_gaps.push(CoverageGap {
                message: format!("{} {description}, which poolint does not evaluate", resource.display_name),
                resource,
                span: item.get_value("kind").origin.span,
                label: UNCHECKED_LABEL,
                fingerprint_key: kind.into(),
                help: help.into(),
            });
        }
    }

    /// Reports the manifest of `block` and returns `true` if a NodePool is nested in it, as in the values of a chart.
    pub(crate) fn report_embedded_node_pool(&mut self, builder: &mut ModelBuilder, block: &BlockReader) -> bool {
        let Some(span) = find_nested_node_pool(builder.evaluator, &get_manifest_argument(block)) else { return false };
        let resource = block.build_kubernetes_object_info("manifest", &block.build_empty_block_reader());
        self.covered_files.insert(span.file);
        self.has_unevaluated_node_pool = true;
        builder.model.coverage_gaps.push(build_coverage_gap(&resource, span));
        true
    }

    /// Reports the manifest of `block`, which is unknown because of `reason`, if its source text shows a NodePool.
    ///
    /// If the text shows none, the manifest is kept for [`Self::report_unevaluated_node_pool_files`].
    pub(crate) fn report_unknown_manifest(
        &mut self,
        builder: &mut ModelBuilder,
        block: &BlockReader,
        reason: &UnknownReason,
    ) {
        let evaluator = builder.evaluator;
        let manifest = get_manifest_argument(block);
        let resource = block.build_kubernetes_object_info("manifest", &block.build_empty_block_reader());
        if reason.kind == UnknownKind::File {
            self.unreadable_manifests.push((resource, reason.clone()));
            return;
        }
        self.record_diagnostics(evaluator);
        let mut source_spans = list_source_spans(&manifest.origin);
        let diagnostic = source_spans.iter().find_map(|span| self.diagnostics.get(span)).cloned();
        if let Some(diagnostic) = &diagnostic {
            source_spans.extend(diagnostic.operands.iter().flat_map(list_source_spans));
        }
        let node_pool_span = match find_node_pool_in_text(evaluator, &manifest) {
            Some(span) => Some(span),
            // Fully known text without a NodePool is some other document, even if its source file has a NodePool.
            None if manifest.is_known() => return,
            None => source_spans.iter().find_map(|span| find_node_pool_in_source(evaluator, *span)),
        };
        let Some(node_pool_span) = node_pool_span else {
            // A downloaded manifest cannot come from one of the files that `report_unevaluated_node_pool_files`
            // searches.
            let is_downloaded = reason.kind == UnknownKind::DataSource && reason.name.contains(HTTP_DATA_SOURCE_PREFIX);
            if !is_downloaded {
                self.first_unknown_manifest.get_or_insert(resource);
            }
            return;
        };
        self.covered_files.extend(source_spans.iter().chain([&node_pool_span]).map(|span| span.file));
        self.has_unevaluated_node_pool = true;
        match diagnostic {
            Some(diagnostic) => builder.model.code_errors.push(CodeError {
                diagnostic,
                resource: block.build_resource_info(NODE_POOL_KIND, &Symbolic::new_unset()),
            }),
            None => builder.model.coverage_gaps.push(build_undecodable_coverage_gap(resource, node_pool_span, reason)),
        }
    }

    /// Reports the files with NodePools that are not in `covered_files`, once all manifests have been read.
    ///
    /// Returns `true` if a manifest that appears to be a NodePool could not be evaluated.
    pub(crate) fn report_unevaluated_node_pool_files(mut self, builder: &mut ModelBuilder) -> bool {
        self.report_unreadable_files(builder);
        self.report_undecoded_files(builder);
        self.has_unevaluated_node_pool
    }

    fn report_unreadable_files(&mut self, builder: &mut ModelBuilder) {
        if self.unreadable_manifests.is_empty() {
            return;
        }
        let evaluator = builder.evaluator;
        let mut unreadable_files = index_unreadable_files(evaluator);
        for (resource, reason) in std::mem::take(&mut self.unreadable_manifests) {
            if let Some(file) = unreadable_files.remove(&reason.name)
                && may_be_node_pool_file(builder, &file, &resource)
            {
                self.covered_files
                    .extend(evaluator.workspace().sources.find_by_path(&file.path).map(|source| source.id));
                self.has_unevaluated_node_pool = true;
                report_unreadable_file(builder, &file, resource);
            }
        }
    }

    /// Reports each file with a NodePool that an expression has read, unless the file is in `covered_files`.
    ///
    /// The result of a failed expression has no origin, so an unknown manifest may come from any file that was read.
    /// Each finding is therefore attributed to the resource in `first_unknown_manifest`.
    fn report_undecoded_files(&mut self, builder: &mut ModelBuilder) {
        let Some(resource) = &self.first_unknown_manifest else { return };
        let evaluator = builder.evaluator;
        let sources = &evaluator.workspace().sources;
        for file in evaluator.list_files_read().iter().filter_map(|path| sources.find_by_path(path)) {
            if self.covered_files.insert(file.id)
                && let Some(document) = find_node_pool_documents(&file.bytes).into_iter().next()
            {
                let reason =
                    UnknownReason::new(UnknownKind::NotModeled, "its file cannot be split into valid YAML documents");
                let gap =
                    build_undecodable_coverage_gap(Arc::clone(resource), file.make_span(document.kind_range), &reason);
                let fingerprint_key = file.path.file_name().unwrap_or_default().to_string_lossy().into();
                builder.model.coverage_gaps.push(CoverageGap { fingerprint_key, ..gap });
            }
        }
    }
}

/// Returns the spans of `origin` and of the literals that it was computed from, if they are in the user's code.
fn list_source_spans(origin: &Origin) -> Vec<Span> {
    std::iter::once(origin)
        .chain(origin.collect_leaf_origins())
        .map(|source_origin| source_origin.span)
        .filter(|span| span.is_user_code())
        .collect()
}

/// Returns the span of the `kind` of the first NodePool in the known segments of the string `manifest`.
fn find_node_pool_in_text(evaluator: &Evaluator, manifest: &Value) -> Option<Span> {
    let manifest_string = PartlyUnknownString::from_value(manifest);
    let document = find_node_pool_documents(manifest_string.text.as_bytes()).into_iter().next()?;
    let kind_text = &manifest_string.text[document.kind_range];
    Some(manifest_string.locate_substring(kind_text, &evaluator.workspace().sources).origin.span)
}

/// Returns the span of the `kind` of the first NodePool at any depth of `value`, as an object or as YAML text.
fn find_nested_node_pool(evaluator: &Evaluator, value: &Value) -> Option<Span> {
    if let Some(sequence) = value.as_sequence() {
        return sequence.items.iter().find_map(|item| find_nested_node_pool(evaluator, item));
    }
    let Some(mapping) = value.as_mapping() else { return find_node_pool_in_text(evaluator, value) };
    if let Some(kind) = mapping.get("kind")
        && kind.as_str().is_some_and(|kind| parse_karpenter_kind(kind).is_some())
        && mapping.get("apiVersion").and_then(Value::as_str).is_some_and(|text| text.starts_with(API_GROUP_PREFIX))
        && mapping.get("spec").is_some()
    {
        return Some(kind.origin.span);
    }
    mapping.entries().iter().find_map(|entry| find_nested_node_pool(evaluator, &entry.value))
}

/// Returns the location of a NodePool in the data file or the Terraform expression that contains `span`.
fn find_node_pool_in_source(evaluator: &Evaluator, span: Span) -> Option<Span> {
    let file = evaluator.workspace().sources.get(span.file);
    if is_terraform_file(&file.path) {
        return declares_node_pool(evaluator.find_enclosing_expression(span)?).then_some(span);
    }
    find_node_pool_documents(&file.bytes).into_iter().next().map(|document| file.make_span(document.kind_range))
}

/// Returns `true` if the unreadable `file`, which holds the manifest of `resource`, may have a NodePool.
///
/// If the file is missing, binary or in UTF-16, its contents cannot be searched. The result then depends on the words
/// in the file path and in the name of `resource`, such as `karpenter`.
fn may_be_node_pool_file(builder: &ModelBuilder, file: &UnreadableFile, resource: &ResourceInfo) -> bool {
    if let Some(source) = builder.evaluator.workspace().sources.find_by_path(&file.path)
        && detect_wide_encoding(&source.bytes).is_none()
        && !source.bytes.contains(&0)
    {
        return !find_node_pool_documents(&source.bytes).is_empty();
    }
    let file_stem = Path::new(file.display_path.as_str()).file_stem().unwrap_or_default().to_string_lossy();
    // An unrelated name denotes something other than a cluster, a node pool or a network, such as an IAM role.
    if is_unrelated_name(&file_stem) {
        return false;
    }
    let resource_name = resource.address.rsplit('.').next().unwrap_or_default();
    let mut name_words = [&file.display_path, resource_name].into_iter().flat_map(split_name_words);
    if name_words.any(|word| matches!(word.as_str(), "nodepool" | "karpenter")) {
        return true;
    }
    // With inconclusive names, the file is reported only if it also makes every plan fail.
    builder.model.clusters.iter().any(supports_karpenter)
        && !is_unrelated_name(resource_name)
        && file.is_always_read
        && builder.evaluator.is_unreadable_in_every_checkout(&file.path, file.error)
}

fn build_undecodable_coverage_gap(resource: Arc<ResourceInfo>, span: Span, reason: &UnknownReason) -> CoverageGap {
    CoverageGap {
        message: format!("{} is a Karpenter NodePool that cannot be decoded: {reason}", resource.display_name),
        resource,
        span,
        label: UNCHECKED_LABEL,
        fingerprint_key: NODE_POOL_KIND.into(),
        help: "give each resource one valid YAML document; use `kubectl_file_documents` to split a multi-document file"
            .into(),
    }
}
