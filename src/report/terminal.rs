//! Writes styled text in columns, wrapped to the terminal width instead of truncated.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::escape_control_chars;

/// The number of spaces between two cells.
pub(super) const COLUMN_GAP: usize = 2;
/// The minimum width to wrap at. A narrower terminal wraps the lines itself.
const MIN_TERMINAL_WIDTH: usize = 40;

/// The semantic style of a cell, which maps to an ANSI style or a CSS class.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum TextStyle {
    #[default]
    Plain,
    Bold,
    Dim,
    Success,
    /// The value is unknown, or close to a limit.
    Warning,
    Error,
}

/// Styled text whose control characters are escaped.
#[derive(Clone, Default)]
pub(super) struct TextCell {
    pub text: String,
    pub style: TextStyle,
}

/// The properties of the terminal that text is written to.
#[derive(Clone, Copy)]
pub struct Terminal {
    /// The width in columns.
    pub width: usize,
    pub has_color: bool,
}

impl TextStyle {
    /// Returns a cell with this style and `text`, with control characters escaped.
    pub(crate) fn to_cell(self, text: impl AsRef<str>) -> TextCell {
        TextCell { text: escape_control_chars(text.as_ref()).into(), style: self }
    }

    fn to_ansi_style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Bold => Style::new().bold(),
            Self::Dim => Style::new().dimmed(),
            Self::Success => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Error => AnsiColor::Red.on_default(),
        }
    }
}

impl TextCell {
    /// Returns the number of terminal columns that the text occupies.
    pub(crate) fn display_width(&self) -> usize {
        display_width(&self.text)
    }

    /// Splits this cell into lines of at most `width` columns.
    pub(crate) fn wrap_to_width(&self, width: usize) -> Vec<Self> {
        let options = textwrap::Options::new(width)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(&self.text, options).into_iter().map(|text| Self { text: text.into(), ..*self }).collect()
    }
}

impl Terminal {
    /// Writes `cells` to `out`, each at the column that it is paired with. If the preceding cells are too long, a cell
    /// moves right or to the next line.
    ///
    /// The first line starts with `first_prefix`, and each following line with `continuation_prefix`.
    pub(super) fn write_cells<'c>(
        self,
        out: &mut dyn Write,
        [first_prefix, continuation_prefix]: [&str; 2],
        cells: impl IntoIterator<Item = (usize, &'c TextCell)>,
    ) -> io::Result<()> {
        let width = self.width.max(MIN_TERMINAL_WIDTH);
        let margin = display_width(continuation_prefix);
        self.write_styled(out, first_prefix, TextStyle::Dim)?;
        let mut cursor_column = display_width(first_prefix);
        // No gap precedes the first cell.
        let mut gap = 0;
        for (column, cell) in cells.into_iter().filter(|(_, cell)| !cell.text.is_empty()) {
            for (line_index, line) in cell.wrap_to_width(width.saturating_sub(margin)).iter().enumerate() {
                let mut start_column = column.min(width.saturating_sub(line.display_width())).max(cursor_column + gap);
                if line_index > 0 || (gap > 0 && start_column + line.display_width() > width) {
                    writeln!(out)?;
                    self.write_styled(out, continuation_prefix, TextStyle::Dim)?;
                    cursor_column = margin;
                    start_column = column.min(width.saturating_sub(cell.display_width())).max(margin);
                }
                write!(out, "{:1$}", "", start_column - cursor_column)?;
                self.write_styled(out, &line.text, line.style)?;
                cursor_column = start_column + line.display_width();
                gap = COLUMN_GAP;
            }
        }
        writeln!(out)
    }

    /// Writes `cell` to `out` after `indent`. Continuation lines are indented by two more spaces.
    pub(super) fn write_line(self, out: &mut dyn Write, indent: &str, cell: &TextCell) -> io::Result<()> {
        self.write_cells(out, [indent, &format!("{indent}  ")], [(0, cell)])
    }

    fn write_styled(self, out: &mut dyn Write, text: &str, text_style: TextStyle) -> io::Result<()> {
        let style = if self.has_color && !text.trim().is_empty() { text_style.to_ansi_style() } else { Style::new() };
        write!(out, "{style}{text}{style:#}")
    }
}
