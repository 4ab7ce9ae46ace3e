//! The node pool inventory as a terminal table. Columns that do not fit are written as lines under each row.

use std::io::{self, Write};

use super::cells::{HEADERS, NAME_COLUMN, NUMERIC_COLUMNS, SIZE_COLUMN, TableRow};
use super::cluster_table::{ClusterTable, format_footnotes};
use crate::report::names::format_root_heading;
use crate::report::terminal::{COLUMN_GAP, TextCell, TextStyle};
use crate::report::{Report, Terminal};

const INDENT: &str = "  ";

struct TableLayout {
    /// The widths of the leading columns of `HEADERS` that fit in `terminal`.
    column_widths: Vec<usize>,
    terminal: Terminal,
}

impl Report<'_> {
    /// Writes a table for each cluster to `out`, fitted to the width of `terminal`.
    pub fn write_pools_table(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        let sections = self.build_inventory_sections();
        for section in &sections {
            terminal.write_line(
                out,
                "",
                &TextStyle::Bold.to_cell(format_root_heading(&section.root_dir, &section.environment)),
            )?;
            for table in &section.tables {
                write_cluster_table(out, table, terminal)?;
            }
        }
        for footnote in format_footnotes(&sections) {
            terminal.write_line(out, "", &TextStyle::Plain.to_cell(footnote))?;
        }
        Ok(())
    }
}

fn write_cluster_table(out: &mut dyn Write, table: &ClusterTable, terminal: Terminal) -> io::Result<()> {
    let heading = format!("cluster {} ({})", table.cluster_name, table.description);
    terminal.write_line(out, "", &TextStyle::Bold.to_cell(heading))?;
    let header_row: TableRow = HEADERS.map(|header| vec![TextStyle::Dim.to_cell(header)]);
    let layout = TableLayout::fit_to_terminal(&header_row, &table.rows, terminal);
    if !table.rows.is_empty() {
        layout.write_row(out, &header_row)?;
    }
    for row in &table.rows {
        layout.write_row(out, row)?;
        layout.write_overflow_columns(out, row)?;
    }
    terminal.write_line(out, INDENT, &TextStyle::Plain.to_cell(table.format_footer()))?;
    writeln!(out)
}

impl TableLayout {
    /// Returns the layout of `header_row` and `rows` with as many columns as fit in `terminal`.
    fn fit_to_terminal(header_row: &TableRow, rows: &[TableRow], terminal: Terminal) -> Self {
        let measure_column = |column: usize| {
            rows.iter().chain([header_row]).flat_map(|row| &row[column]).map(TextCell::display_width).max()
        };
        let mut column_widths: Vec<_> = (0..HEADERS.len()).filter_map(measure_column).collect();
        let measure_overflow = |widths: &[usize]| {
            let table_width = INDENT.len() + widths.iter().sum::<usize>() + COLUMN_GAP * (widths.len() - 1);
            table_width.saturating_sub(terminal.width)
        };
        while measure_overflow(&column_widths) > 0 && column_widths.len() > NUMERIC_COLUMNS.end {
            column_widths.pop();
        }
        // If the table is still too wide, shrink the wider of the name and VM size columns, whose text then wraps.
        for _ in 0..measure_overflow(&column_widths) {
            let column =
                if column_widths[SIZE_COLUMN] > column_widths[NAME_COLUMN] { SIZE_COLUMN } else { NAME_COLUMN };
            column_widths[column] = (column_widths[column] - 1).max(HEADERS[column].len());
        }
        Self { column_widths, terminal }
    }

    /// Writes the columns of `row` that fit, on as many lines as its tallest cell needs.
    fn write_row(&self, out: &mut dyn Write, row: &TableRow) -> io::Result<()> {
        let wrap_items = |(&width, items): (&usize, &Vec<TextCell>)| match items.as_slice() {
            [] => vec![TextStyle::Dim.to_cell("-")],
            _ => items.iter().flat_map(|item| item.wrap_to_width(width)).collect(),
        };
        let lines_by_column: Vec<_> = self.column_widths.iter().zip(row).map(wrap_items).collect();
        let line_count = lines_by_column.iter().map(Vec::len).max().unwrap_or(0);
        for line_index in 0..line_count {
            let mut cells = Vec::new();
            let mut column_start = INDENT.len();
            for (column, (lines, width)) in lines_by_column.iter().zip(&self.column_widths).enumerate() {
                if let Some(cell) = lines.get(line_index) {
                    let left_padding = if NUMERIC_COLUMNS.contains(&column) { width - cell.display_width() } else { 0 };
                    cells.push((column_start + left_padding, cell));
                }
                column_start += width + COLUMN_GAP;
            }
            // `INDENT` is the prefix of both the first line and each continuation line.
            self.terminal.write_cells(out, [INDENT; 2], cells)?;
        }
        Ok(())
    }

    /// Writes each non-empty column of `row` that does not fit as a line that starts with its header.
    fn write_overflow_columns(&self, out: &mut dyn Write, row: &TableRow) -> io::Result<()> {
        let columns = HEADERS.iter().zip(row).skip(self.column_widths.len()).filter(|(_, items)| !items.is_empty());
        let header_width = columns.clone().map(|(header, _)| header.len()).max().unwrap_or(0) + COLUMN_GAP;
        for (header, items) in columns {
            let prefix = format!("{INDENT}{INDENT}{:header_width$}", header.to_lowercase());
            self.terminal.write_cells(out, [&prefix, &" ".repeat(prefix.len())], items.iter().map(|item| (0, item)))?;
        }
        Ok(())
    }
}
