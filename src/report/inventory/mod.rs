//! The output of `poolint pools`: the node pool inventory as JSON, a table, Markdown or CSV.
//!
//! Every format takes its values from the `pool.*` fields that a policy reads.

mod cells;
mod cluster_table;
mod csv_export;
mod markdown;
mod table;
mod totals;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::json::{SCHEMA_VERSION, write_json};
use crate::analysis::EvaluatedModel;
use crate::config::{PoolContext, PoolField};
use crate::model::Pool;
use crate::source::Str;
use crate::value::{Marks, REDACTED, Value};

/// One node pool in one environment, with sensitive values redacted.
///
/// A field is `None` if it is unset or unknown; `unknown_fields` lists the unknown ones.
#[derive(Serialize)]
pub struct PoolRow<'a> {
    #[serde(rename = "root")]
    root_dir: String,
    environment: &'a str,
    var_files: Vec<String>,
    address: &'a str,
    cloud: &'static str,
    #[serde(rename = "cluster")]
    cluster_address: &'a str,
    name: Option<Str>,
    vm_sizes: Option<Vec<Str>>,
    min_nodes: Option<i64>,
    max_nodes: Option<i64>,
    labels: Option<BTreeMap<Str, Str>>,
    taints: Option<Vec<Str>>,
    subnets: Option<Vec<Str>>,
    file: String,
    line: u32,
    #[serde(rename = "unknown")]
    unknown_fields: Vec<&'static str>,
    #[serde(skip)]
    classification: Option<Str>,
    #[serde(skip)]
    is_classification_known: bool,
}

#[derive(Serialize)]
struct InventoryJson<'a> {
    version: u32,
    pools: Vec<PoolRow<'a>>,
}

/// Returns the string in `value`, or `REDACTED` if it is sensitive. Returns `None` if `value` is not a known string.
fn to_redacted_string(value: &Value) -> Option<Str> {
    value.as_str().map(|text| if value.origin.has_any_mark(Marks::SENSITIVE) { REDACTED.into() } else { text.clone() })
}

fn to_redacted_list(value: &Value) -> Option<Vec<Str>> {
    value.as_sequence()?.items.iter().map(to_redacted_string).collect()
}

fn to_redacted_map(value: &Value) -> Option<BTreeMap<Str, Str>> {
    value
        .as_mapping()?
        .entries()
        .iter()
        .map(|entry| to_redacted_string(&entry.to_key_value()).zip(to_redacted_string(&entry.value)))
        .collect()
}

fn to_integer(value: &Value) -> Option<i64> {
    value.as_number()?.to_i64()
}

impl<'a> Report<'a> {
    /// Returns a row for each node pool of each root module and environment, except the node pools that are deleted
    /// right after their cluster is created.
    pub fn build_pool_rows(&self) -> Vec<PoolRow<'a>> {
        let mut rows = Vec::new();
        for evaluated_model in &self.analysis.models {
            rows.extend(
                evaluated_model.model.iter_pools_after_apply().map(|pool| self.build_pool_row(evaluated_model, pool)),
            );
        }
        rows
    }

    fn build_pool_row(&self, evaluated_model: &'a EvaluatedModel, pool: &'a Pool) -> PoolRow<'a> {
        let root_instance = evaluated_model.root_instance.to_root_instance_info();
        let location = self.locate_span(pool.resource.span);
        let model = &evaluated_model.model;
        let context = PoolContext {
            model,
            pool,
            vm_size: None,
            root_instance,
            classification_key: evaluated_model.classification_key.as_deref(),
            sources: self.sources,
            base_dir: self.working_dir,
        };
        let unknown_fields = context.list_unknown_fields();
        let get_field = |field_name| {
            if unknown_fields.contains(&field_name) {
                return None;
            }
            Some(PoolField::from_name(field_name)?.get_value(&context))
        };
        let classification = get_field("classification");
        PoolRow {
            root_dir: self.format_path(root_instance.root_dir),
            environment: root_instance.environment,
            var_files: self.format_paths(root_instance.var_files),
            address: &pool.resource.address,
            cloud: pool.cloud.id,
            cluster_address: &model[pool.cluster].resource.address,
            name: get_field("name").as_ref().and_then(to_redacted_string),
            vm_sizes: get_field("vm_sizes").as_ref().and_then(to_redacted_list),
            min_nodes: get_field("min_nodes").as_ref().and_then(to_integer),
            max_nodes: get_field("max_nodes").as_ref().and_then(to_integer),
            labels: get_field("labels").as_ref().and_then(to_redacted_map),
            taints: get_field("taints").as_ref().and_then(to_redacted_list),
            subnets: get_field("subnets").as_ref().and_then(to_redacted_list),
            file: location.file,
            line: location.line,
            classification: classification.as_ref().and_then(to_redacted_string),
            is_classification_known: classification.is_some_and(|value| value.is_known()),
            unknown_fields,
        }
    }

    /// Writes the rows of [`Self::build_pool_rows`] to `out` as JSON.
    pub fn write_pools_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(out, &InventoryJson { version: SCHEMA_VERSION, pools: self.build_pool_rows() })
    }
}

impl PoolRow<'_> {
    fn is_unknown(&self, field_name: &str) -> bool {
        self.unknown_fields.contains(&field_name)
    }
}
