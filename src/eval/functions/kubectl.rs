//! Computes the `documents` and `manifests` attributes of the `kubectl` provider's data sources.
//!
//! Each step is declared as a [`Function`], which gives it argument conversion, unknown handling and caching.

use ecow::eco_format;

use super::call_context::CallContext;
use super::files::split_glob_directory;
use super::manifests::split_documents;
use super::signature::{ANY_VALUE, CallResult, Function, POSSIBLY_UNKNOWN_STRING, STRING, SignatureType};
use crate::eval::{Evaluator, Resource};
use crate::source::{Span, Str};
use crate::value::{Mapping, MappingEntry, Origin, Value};

/// Computes `documents` from the argument `content`.
const FILE_DOCUMENTS: Function =
    Function::new("kubectl_file_documents", &[POSSIBLY_UNKNOWN_STRING], SignatureType::Any, split_file_documents);
/// Computes `documents` from the arguments `pattern` and `vars`.
const PATH_DOCUMENTS: Function =
    Function::new("kubectl_path_documents", &[STRING, ANY_VALUE], SignatureType::Any, read_path_documents);
/// Computes `manifests` from `documents`.
const MANIFESTS_BY_API_PATH: Function = Function::new(
    "kubectl manifests",
    &[SignatureType::Sequence.require_known_shape()],
    SignatureType::Any,
    index_by_api_path,
);

impl<'w> Evaluator<'w> {
    /// Returns the attribute `attribute_name` of `data_source`, for the reference at `span`. Returns `None` unless it
    /// is `documents` or `manifests` of a `kubectl` data source whose required argument is set.
    pub(in crate::eval) fn evaluate_kubectl_documents(
        &self,
        data_source: &Resource<'w>,
        attribute_name: &str,
        span: Span,
    ) -> Option<Value> {
        if !matches!(attribute_name, "documents" | "manifests") {
            return None;
        }
        let block = &data_source.block;
        let (function, arguments) = if data_source.ty == FILE_DOCUMENTS.name {
            (&FILE_DOCUMENTS, vec![self.evaluate_argument(block, "content")?])
        } else if data_source.ty == PATH_DOCUMENTS.name {
            let pattern = self.evaluate_argument(block, "pattern")?;
            let variables = self.evaluate_argument(block, "vars");
            (
                &PATH_DOCUMENTS,
                vec![pattern, variables.unwrap_or_else(|| Value::new_null(Origin::new_implicit_default()))],
            )
        } else {
            return None;
        };
        let apply =
            |function, arguments: &[Value]| self.apply_function(function, arguments, block.header_span, &block.scope);
        let compute = || {
            let result = match apply(function, &arguments) {
                Ok(documents) if attribute_name == "manifests" => apply(&MANIFESTS_BY_API_PATH, &[documents]),
                result => result,
            };
            result.unwrap_or_else(|error| error.to_unknown())
        };
        self.data_source_attribute_cache.get_or_compute((data_source.id, attribute_name.into()), span, compute).ok()
    }
}

fn split_file_documents(call: &CallContext) -> CallResult {
    Ok(match split_documents(call, &call.arguments[0]) {
        Some(documents) => call.make_string_list(documents),
        None => call.make_unknown(),
    })
}

fn read_path_documents(call: &CallContext) -> CallResult {
    let (dir, glob) = split_glob_directory(call.get_string(0)?, &['*', '?', '[']);
    let variables = &call.arguments[1];
    let base_dir = if dir.is_empty() { "." } else { dir };
    let file_set = call.call_function("fileset", &[call.make_value(base_dir), call.make_value(glob)])?;
    let Some(relative_paths) = file_set.as_sequence() else { return Ok(file_set) };
    let mut documents = Vec::new();
    for relative_path in relative_paths.items.iter().filter_map(Value::as_str) {
        let path = call.make_value(eco_format!("{dir}{relative_path}"));
        let text = if variables.is_null() {
            call.call_function("file", &[path])?
        } else {
            call.call_function("templatefile", &[path, variables.clone()])?
        };
        let Some(file_documents) = split_documents(call, &text) else { return Ok(call.make_unknown()) };
        documents.extend(file_documents);
    }
    Ok(call.make_string_list(documents))
}

/// Returns an object that maps the Kubernetes API path of each document in the first argument to its text.
fn index_by_api_path(call: &CallContext) -> CallResult {
    let mut entries = Vec::new();
    for document in call.get_known_items(0) {
        let manifest = call.call_function("yamldecode", std::slice::from_ref(&document))?;
        let Some(api_path) = format_api_path(&manifest) else { return Ok(call.make_unknown()) };
        entries.push(MappingEntry::new(api_path, document));
    }
    Ok(call.make_value(Mapping::new_object(entries)))
}

/// Returns the path of `manifest`, such as `/apis/apps/v1/namespaces/web/deployments/api`, if all its parts are known.
fn format_api_path(manifest: &Value) -> Option<Str> {
    let manifest = manifest.as_mapping()?;
    let metadata = manifest.get("metadata")?.as_mapping()?;
    let api_version = manifest.get("apiVersion")?.as_str()?;
    let kind = manifest.get("kind")?.as_str()?.to_lowercase();
    let name = metadata.get("name")?.as_str()?;
    let api_prefix = if api_version == "v1" { "api" } else { "apis" };
    let namespace_path = match metadata.get("namespace") {
        Some(namespace) => eco_format!("/namespaces/{}", namespace.as_str()?),
        None => Str::new(),
    };
    let plural_suffix = if kind.ends_with('s') { "es" } else { "s" };
    Some(eco_format!("/{api_prefix}/{api_version}{namespace_path}/{kind}{plural_suffix}/{name}"))
}
