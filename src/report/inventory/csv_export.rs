//! The node pool inventory as CSV, escaped so that a spreadsheet evaluates no cell as a formula.

use std::io::{self, Write};

use super::PoolRow;
use super::totals::{compute_spec_bounds, get_max_node_count};
use crate::model::{Pool, VmSize};
use crate::report::{Report, escape_control_chars};
use crate::source::Str;

/// The value of a field that is unknown. An empty field is unset.
const UNKNOWN: &str = "unknown";
const HEADERS: &str = "root,environment,cloud,cluster,address,name,vm_sizes,vcpus,memory_gib,min_nodes,max_nodes,\
    full_scale_nodes,classification,labels,taints,subnets,file,line,unknown";
/// The characters that start a formula in a spreadsheet, in their ASCII and full-width forms.
const FORMULA_PREFIXES: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

impl Report<'_> {
    /// Writes a header and one record for each node pool to `out`.
    pub fn write_pools_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        // The CSV is buffered because `csv::Writer` does not preserve `io::ErrorKind`, which the caller needs to detect
        // a closed pipe.
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(HEADERS.split(','))?;
        for evaluated_model in &self.analysis.models {
            for pool in evaluated_model.model.iter_pools_after_apply() {
                let record = build_record(pool, &self.build_pool_row(evaluated_model, pool));
                writer.write_record(record.iter().map(|field| escape_formulas(field)))?;
            }
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }
}

/// Returns the fields of `pool` in the order of `HEADERS`. `vcpus` and `memory_gib` are the maximum over its VM sizes.
fn build_record(pool: &Pool, row: &PoolRow) -> [String; 19] {
    let format_or_unknown = |text: Option<String>| text.unwrap_or_else(|| UNKNOWN.into());
    let format_field = |field_name, text: Option<String>| {
        if row.is_unknown(field_name) { UNKNOWN.into() } else { text.unwrap_or_default() }
    };
    let format_list = |items: &Option<Vec<Str>>| format_or_unknown(items.as_ref().map(|items| items.join(" ")));
    let format_max_spec = |get_spec: fn(&VmSize) -> f64| {
        format_or_unknown(compute_spec_bounds(pool, get_spec).map(|[_, max]| max.to_string()))
    };
    let labels =
        row.labels.as_ref().map(|labels| labels.iter().map(|(key, value)| format!("{key}={value}").into()).collect());
    let classification =
        if row.is_classification_known { row.classification.as_deref().unwrap_or_default() } else { UNKNOWN };
    [
        row.root_dir.clone(),
        row.environment.into(),
        row.cloud.into(),
        row.cluster_address.into(),
        row.address.into(),
        format_field("name", row.name.as_deref().map(Into::into)),
        format_list(&row.vm_sizes),
        format_max_spec(|size| size.vcpu_count.into()),
        format_max_spec(|size| size.memory_gib),
        format_field("min_nodes", row.min_nodes.map(|count| count.to_string())),
        format_field("max_nodes", row.max_nodes.map(|count| count.to_string())),
        format_or_unknown(get_max_node_count(pool).map(|count| count.to_string())),
        classification.into(),
        format_list(&labels),
        format_list(&row.taints),
        format_list(&row.subnets),
        row.file.clone(),
        row.line.to_string(),
        row.unknown_fields.join(" "),
    ]
}

/// Returns `text` with an apostrophe before each possible formula. In some locales, spreadsheets split cells at `;`, so
/// the text after a semicolon is escaped too.
fn escape_formulas(text: &str) -> String {
    let escape_cell = |cell: &str| {
        let content = cell.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        format!("{}{cell}", if content.starts_with(FORMULA_PREFIXES) { "'" } else { "" })
    };
    escape_control_chars(text).split_inclusive(';').map(escape_cell).collect()
}
