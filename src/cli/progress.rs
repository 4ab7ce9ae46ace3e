//! Shows the progress of a long analysis on one line of standard error.

use std::io::{self, IsTerminal, Write};

use crate::analysis::{Analysis, AnalysisOptions, AnalysisProgress, analyze_with_progress};
use crate::error::Error;
use crate::workspace::Workspace;

/// Analyzes `workspace`. If standard error is a terminal that can redraw a line, shows a progress line and erases it
/// afterwards.
pub(super) fn analyze_with_progress_line(workspace: &Workspace, options: &AnalysisOptions) -> Result<Analysis, Error> {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return crate::analysis::analyze_workspace(workspace, options);
    }
    let mut line = ProgressLine { out: io::stderr(), width: 0 };
    let analysis = analyze_with_progress(workspace, options, |progress| line.draw_text(&format_progress(progress)));
    line.draw_text("");
    analysis
}

fn format_progress(progress: AnalysisProgress) -> String {
    match progress {
        AnalysisProgress::Reading { file_count } => format!("reading: {file_count} files"),
        AnalysisProgress::Checking { completed_count, total_count } => {
            format!("checking: {completed_count} of {total_count} environments")
        }
    }
}

struct ProgressLine<W> {
    out: W,
    /// The length of the text that is currently displayed.
    width: usize,
}

impl<W: Write> ProgressLine<W> {
    /// Replaces the displayed text with `text`. It erases with spaces, because some terminals lack ANSI escapes.
    fn draw_text(&mut self, text: &str) {
        if self.width + text.len() > 0 {
            // A failure to show progress must not abort the analysis.
            let _ = self.out.write_all(format!("\r{text:0$}\r", self.width).as_bytes());
        }
        self.width = text.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_line_is_erased_only_if_it_was_drawn() {
        let draw_texts = |texts: &[&str]| {
            let mut line = ProgressLine { out: Vec::new(), width: 0 };
            for text in texts {
                line.draw_text(text);
            }
            String::from_utf8(line.out).unwrap()
        };
        assert_eq!(draw_texts(&[""]), "");
        assert_eq!(draw_texts(&["long", "ab", ""]), "\rlong\r\rab  \r\r  \r");
    }
}
