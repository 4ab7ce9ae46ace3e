//! Draws network trees as one SVG image that needs no script, font or other external file.

use std::fmt::Write as _;
use std::io::{self, Write};

use ipnet::{IpNet, Ipv4Net};
use quick_xml::escape::escape;

use super::node::{NetworkTree, NetworkTreeNode, NodeKind};
use super::rows::{self, CIDR_COLUMN_WIDTH, TreeRow};
use super::usage::RangeUsageReport;
use crate::report::names::format_root_heading;
use crate::report::terminal::{TextCell, TextStyle};

/// An upper bound on the character width of common monospace fonts, at the font size in `STYLESHEET`.
const CHAR_WIDTH_PX: usize = 8;
const LINE_HEIGHT_PX: usize = 22;
const MARGIN_PX: usize = 24;
const INDENT_PX: usize = 20;
const BAR_WIDTH_PX: usize = 120;
/// The width above which a label is drawn on a line of its own.
const MAX_LABEL_CHARS: usize = 44;
/// The minimum width that is reserved for the text to the right of a usage bar.
const MIN_USAGE_TEXT_CHARS: usize = 20;

/// The styles for light and dark themes. The image has its own background, so it is legible on a page of any color.
const STYLESHEET: &str = "\
text{font:13px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace}
.background{fill:#fff;stroke:#d0d7de}.line{fill:none;stroke:#afb8c1}.track{fill:#e6eaef}
.subnet{fill:#0969da;stroke:#fff}.plain,.bold{fill:#1f2328}.bold{font-weight:700}.dim{fill:#59636e}
.success{fill:#1a7f37}.warning{fill:#9a6700}.error{fill:#cf222e}
@media(prefers-color-scheme:dark){
.background{fill:#0d1117;stroke:#3d444d}.line{stroke:#59636e}.track{fill:#2a313c}.subnet{fill:#4493f8;stroke:#0d1117}
.plain,.bold{fill:#f0f6fc}.dim{fill:#9198a1}.success{fill:#3fb950}.warning{fill:#d29922}.error{fill:#f85149}}";
/// The fill for the part of a bar whose usage is unknown.
const HATCH_PATTERN: &str = "<pattern id=\"unknown\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" \
    patternTransform=\"rotate(45)\"><rect class=\"warning\" width=\"1.5\" height=\"6\"/></pattern>";
const LEGEND: &str = "Short bars show IP usage at maximum node count, including surge nodes. Full-width bars show the \
    subnets in each address space, to scale. Hatched areas are unknown.";

/// The SVG elements that have been drawn, and the layout in pixels.
struct Canvas {
    body: String,
    /// The top of the next line.
    y: usize,
    /// The left edge of the detail column.
    detail_x: usize,
    /// The left edge of the usage bars.
    bar_x: usize,
    /// The right edge of the content.
    right_x: usize,
}

/// Writes `trees` to `out` as an SVG image, with `footnote` under the legend.
pub(super) fn write_svg(out: &mut dyn Write, trees: &[NetworkTree], footnote: Option<String>) -> io::Result<()> {
    let rows_by_tree: Vec<_> = trees.iter().map(|tree| rows::flatten_tree(&tree.children)).collect();
    let mut canvas = Canvas::from_rows(rows_by_tree.iter().flatten());
    for (tree, rows) in trees.iter().zip(&rows_by_tree) {
        canvas.draw_heading(&format_root_heading(&tree.root_dir, tree.environment));
        for row in rows {
            canvas.draw_row(row);
        }
        canvas.y += LINE_HEIGHT_PX;
    }
    let legend = if trees.is_empty() { "No networks." } else { LEGEND };
    canvas.draw_text(MARGIN_PX, canvas.right_x, &TextStyle::Dim.to_cell(legend));
    if let Some(footnote) = footnote {
        canvas.draw_text(MARGIN_PX, canvas.right_x, &TextStyle::Warning.to_cell(footnote));
    }
    let width = canvas.right_x + MARGIN_PX;
    let height = canvas.y + MARGIN_PX / 2;
    writeln!(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>IP addresses</title>\n<style>\n{STYLESHEET}\n</style>\n\
         {HATCH_PATTERN}\n<rect class=\"background\" x=\".5\" y=\".5\" width=\"{}\" height=\"{}\" rx=\"8\"/>\n{}</svg>",
        width - 1,
        height - 1,
        canvas.body
    )
}

fn get_css_class(style: TextStyle) -> &'static str {
    match style {
        TextStyle::Plain => "plain",
        TextStyle::Bold => "bold",
        TextStyle::Dim => "dim",
        TextStyle::Success => "success",
        TextStyle::Warning => "warning",
        TextStyle::Error => "error",
    }
}

fn get_indent_x(depth: usize) -> usize {
    MARGIN_PX + depth * INDENT_PX
}

impl Canvas {
    /// Returns an empty canvas whose columns are wide enough for `rows`.
    fn from_rows<'r>(rows: impl Iterator<Item = &'r TreeRow<'r>> + Clone) -> Self {
        let label_right_edges = rows
            .clone()
            .filter(|row| row.has_detail_or_usage_bar() && row.label.display_width() <= MAX_LABEL_CHARS)
            .map(|row| get_indent_x(row.has_next_sibling.len()) + row.label.display_width() * CHAR_WIDTH_PX);
        let detail_x = label_right_edges.max().unwrap_or(get_indent_x(4)) + 3 * CHAR_WIDTH_PX;
        let mut detail_chars = CIDR_COLUMN_WIDTH;
        let mut usage_text_chars = MIN_USAGE_TEXT_CHARS;
        for row in rows {
            if let Some(usage) = row.usage {
                detail_chars = detail_chars.max(row.detail.display_width());
                usage_text_chars = usage_text_chars.max(usage.format_summary().len());
            }
        }
        let bar_x = detail_x + (detail_chars.min(2 * CIDR_COLUMN_WIDTH) + 2) * CHAR_WIDTH_PX;
        let right_x = bar_x + BAR_WIDTH_PX + (usage_text_chars + 1) * CHAR_WIDTH_PX;
        Self { body: String::new(), y: MARGIN_PX * 2 / 3, detail_x, bar_x, right_x }
    }

    fn add_element(&mut self, element: std::fmt::Arguments) {
        writeln!(self.body, "{element}").expect("writing to a `String` cannot fail");
    }

    /// Draws `heading` with a horizontal line under it.
    fn draw_heading(&mut self, heading: &str) {
        self.draw_text(MARGIN_PX, self.right_x, &TextStyle::Bold.to_cell(heading));
        let Self { y, right_x, .. } = *self;
        self.add_element(format_args!("<path class=\"line\" d=\"M{MARGIN_PX} {y}.5H{right_x}\"/>"));
    }

    /// Draws `cell`, wrapped between `left_x` and `right_x`, and advances `y` past it.
    fn draw_text(&mut self, left_x: usize, right_x: usize, cell: &TextCell) {
        for line in cell.wrap_to_width((right_x - left_x) / CHAR_WIDTH_PX).iter().filter(|line| !line.text.is_empty()) {
            let class = get_css_class(line.style);
            let y = self.y + 15;
            self.add_element(format_args!(
                "<text class=\"{class}\" x=\"{left_x}\" y=\"{y}\">{}</text>",
                escape(&line.text)
            ));
            self.y += LINE_HEIGHT_PX;
        }
    }

    /// Draws a bar segment on the current line. `fill_attribute` is a complete `class` or `fill` attribute.
    fn draw_rect(&mut self, fill_attribute: &str, x: f64, width: f64) {
        let y = self.y + 5;
        self.add_element(format_args!(
            "<rect {fill_attribute} x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"12\"/>"
        ));
    }

    /// Draws the empty track of a bar, hatched unless `is_known`.
    fn draw_bar_background(&mut self, x: f64, width: f64, is_known: bool) {
        self.draw_rect("class=\"track\"", x, width);
        if !is_known {
            self.draw_rect("fill=\"url(#unknown)\"", x, width);
        }
    }

    fn draw_row(&mut self, row: &TreeRow) {
        let depth = row.has_next_sibling.len();
        if depth == 0 {
            self.y += LINE_HEIGHT_PX / 3;
        }
        let top_y = self.y;
        self.draw_text(get_indent_x(depth), self.right_x, &row.label);
        let label_bottom_y = self.y;
        let columns_y = if row.label.display_width() <= MAX_LABEL_CHARS { top_y } else { label_bottom_y };
        self.y = columns_y;
        match row.usage {
            Some(usage) => self.draw_usage_bar(usage),
            None => self.draw_text(self.bar_x, self.right_x, &row.remark),
        }
        self.y = columns_y;
        self.draw_text(self.detail_x, if row.usage.is_some() { self.bar_x } else { self.right_x }, &row.detail);
        self.y = self.y.max(label_bottom_y);
        for note in &row.notes {
            self.draw_text(get_indent_x(depth + 1), self.right_x, note);
        }
        if let Some(node) = row.node
            && node.kind == NodeKind::Network
        {
            self.draw_address_spaces(node);
        }
        self.draw_tree_lines(row, top_y, label_bottom_y);
    }

    /// Draws the lines that connect `row`, which extends from `top_y` to the current `y`, to its parent, siblings and
    /// children.
    fn draw_tree_lines(&mut self, row: &TreeRow, top_y: usize, label_bottom_y: usize) {
        let depth = row.has_next_sibling.len();
        let bottom_y = self.y;
        let format_vertical_line =
            |level: usize, start_y: usize, end_y: usize| format!("M{}.5 {start_y}V{end_y}", get_indent_x(level) + 5);
        let mut path = String::new();
        for (level, &has_next_sibling) in row.has_next_sibling.iter().enumerate() {
            if has_next_sibling {
                path += &format_vertical_line(level, top_y, bottom_y);
            }
        }
        if depth > 0 {
            // The elbow from the parent's line to this row's label.
            path += &format!("{}.5h10", format_vertical_line(depth - 1, top_y, top_y + LINE_HEIGHT_PX / 2));
        }
        if row.has_children && label_bottom_y < bottom_y {
            path += &format_vertical_line(depth, label_bottom_y, bottom_y);
        }
        if !path.is_empty() {
            self.add_element(format_args!("<path class=\"line\" d=\"{path}\"/>"));
        }
    }

    fn draw_usage_bar(&mut self, usage: &RangeUsageReport) {
        let x = self.bar_x as f64;
        let width = BAR_WIDTH_PX as f64;
        let style = usage.get_text_style();
        self.draw_bar_background(x, width, usage.used_ips.is_exact() && usage.usable_ip_count.is_some());
        if let Some(fraction) = usage.get_used_fraction()
            && fraction > 0.0
        {
            self.draw_rect(&format!("class=\"{}\"", get_css_class(style)), x, (fraction * width).clamp(2.0, width));
        }
        self.draw_text(self.bar_x + BAR_WIDTH_PX + CHAR_WIDTH_PX, self.right_x, &style.to_cell(usage.format_summary()));
    }

    /// Draws each IPv4 address space of `network` as a full-width bar, with a segment for each subnet in it.
    fn draw_address_spaces(&mut self, network: &NetworkTreeNode) {
        let x = get_indent_x(1) as f64;
        let width = (self.right_x - get_indent_x(1)) as f64;
        let mut subnet_ranges: Vec<_> = network.children.iter().flat_map(|subnet| &subnet.ranges).collect();
        // Overlapping ranges are drawn last, so that they are on top.
        subnet_ranges.sort_by_key(|range| !range.overlaps.is_empty());
        let count_ips = |cidr: Ipv4Net| 2_f64.powi(32 - i32::from(cidr.prefix_len()));
        for network_range in &network.ranges {
            let Some(IpNet::V4(address_space)) = network_range.cidr else { continue };
            let pixels_per_ip = width / count_ips(address_space);
            self.draw_bar_background(x, width, matches!(network.free_blocks, Some(Some(_))));
            for range in &subnet_ranges {
                if let Some(IpNet::V4(cidr)) = range.cidr
                    && address_space.contains(&cidr)
                {
                    let offset =
                        f64::from(cidr.network().to_bits() - address_space.network().to_bits()) * pixels_per_ip;
                    let segment_width = (count_ips(cidr) * pixels_per_ip).max(3.0);
                    let fill_attribute = if range.overlaps.is_empty() { "class=\"subnet\"" } else { "class=\"error\"" };
                    self.draw_rect(fill_attribute, x + offset.min(width - segment_width), segment_width);
                }
            }
            self.y += LINE_HEIGHT_PX;
        }
    }
}
