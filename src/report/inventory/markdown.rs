//! The node pool inventory as Markdown tables.
//!
//! Text from the user's files is written in code spans, so that it is not rendered as markup, a mention or a link.

use std::io::{self, Write};

use super::cells::{HEADERS, NUMERIC_COLUMNS, TableRow, UNKNOWN_MARKER};
use super::cluster_table::format_footnotes;
use crate::report::terminal::TextCell;
use crate::report::{Report, escape_control_chars};
use crate::workspace::Environment;

impl Report<'_> {
    /// Writes a table for each cluster to `out`, under a heading for each root module and environment.
    pub fn write_pools_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let sections = self.build_inventory_sections();
        let delimiter_row = (0..HEADERS.len())
            .map(|column| if NUMERIC_COLUMNS.contains(&column) { "--:" } else { "---" })
            .collect::<Vec<_>>()
            .join("|");
        for section in &sections {
            write!(out, "### Root module {}", format_code_span(&escape_control_chars(&section.root_dir)))?;
            if section.environment != Environment::DEFAULT_NAME {
                write!(out, ", environment {}", format_code_span(&escape_control_chars(&section.environment)))?;
            }
            writeln!(out, "\n")?;
            for table in &section.tables {
                let cluster_name = format_code_span(&escape_control_chars(&table.cluster_name));
                writeln!(out, "Cluster {cluster_name} ({})\n", table.description)?;
                if !table.rows.is_empty() {
                    writeln!(out, "| {} |\n|{delimiter_row}|", HEADERS.join(" | "))?;
                    for row in &table.rows {
                        writeln!(out, "| {} |", format_row(row))?;
                    }
                    writeln!(out)?;
                }
                writeln!(out, "{}\n", table.format_footer())?;
            }
        }
        let footnotes = if sections.is_empty() { vec!["No node pools.".into()] } else { format_footnotes(&sections) };
        for footnote in footnotes.iter().chain(&self.format_unresolved_modules_note()) {
            writeln!(out, "{footnote}\n")?;
        }
        Ok(())
    }
}

fn format_row(row: &TableRow) -> String {
    row.iter().enumerate().map(|(column, items)| format_cell(column, items)).collect::<Vec<_>>().join(" | ")
}

/// Returns `items`, the values of one row in `column`, separated by line breaks.
fn format_cell(column: usize, items: &[TextCell]) -> String {
    if items.is_empty() {
        return "-".into();
    }
    let format_item = |item: &TextCell| {
        let needs_escaping = !NUMERIC_COLUMNS.contains(&column) && item.text != UNKNOWN_MARKER;
        if needs_escaping { format_code_span(&item.text) } else { item.text.clone() }
    };
    items.iter().map(format_item).collect::<Vec<_>>().join("<br>")
}

/// Returns `text` as a code span.
///
/// Renderers disagree on pipes and backticks in a code span within a table, so such text is written as a `<code>`
/// element with character references.
fn format_code_span(text: &str) -> String {
    if !text.is_empty() && !text.contains(['|', '`']) {
        return format!("`{text}`");
    }
    let escape_char = |character: char| {
        if character.is_ascii_punctuation() { format!("&#{};", u32::from(character)) } else { character.into() }
    };
    format!("<code>{}</code>", text.chars().map(escape_char).collect::<String>())
}
