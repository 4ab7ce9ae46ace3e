//! Writes to standard output, standard error and output files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;

use crate::error::Error;
use crate::report::{Terminal, escape_control_chars, escape_workflow_commands};
use crate::source::write_atomically;

/// The line width in columns when the output is a pipe or a file.
pub(super) const DEFAULT_WIDTH: usize = 120;

/// The value of `--color`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum ColorMode {
    /// Use color on a terminal, unless NO_COLOR is set
    #[default]
    Auto,
    Always,
    Never,
}

impl ColorMode {
    /// Makes this the color mode of the whole process.
    pub(crate) fn set_process_color_mode(self) {
        match self {
            Self::Auto => ColorChoice::Auto,
            Self::Always => ColorChoice::Always,
            Self::Never => ColorChoice::Never,
        }
        .write_global();
    }
}

/// Returns `true` if standard output should be colored.
pub(super) fn has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Returns the width of standard output in columns, or [`DEFAULT_WIDTH`] if it is not a terminal.
pub(super) fn get_terminal_width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(DEFAULT_WIDTH, |(width, _)| usize::from(width.0))
}

/// Returns the width and color support of standard output.
pub(super) fn get_terminal_settings() -> Terminal {
    Terminal { width: get_terminal_width(), has_color: has_color() }
}

/// Calls `write` with a buffered `stream`. A broken pipe is not an error, so it does not change the exit status.
fn write_buffered(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Prints what `write` produces to standard output, unchanged.
pub(super) fn print_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // The reports decide whether to emit color. `always` passes bytes through, and enables ANSI escapes on Windows.
    write_buffered(AutoStream::always(io::stdout().lock()), write)
}

/// Like [`print_stdout`], but escapes CI workflow commands, because human-readable output may end up in a CI log.
pub(super) fn print_stdout_escaped(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    print_stdout(|out| write_escaped(out, write))
}

fn write_escaped(out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    out.write_all(escape_workflow_commands(&String::from_utf8_lossy(&bytes)).as_bytes())
}

/// Prints what `write` produces to standard error, with CI workflow commands escaped.
pub(super) fn print_stderr(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    write_buffered(io::stderr().lock(), |out| write_escaped(out, write))
}

/// Prints `message` and a newline to standard error. A write error is ignored, because it cannot be reported.
pub(super) fn print_stderr_line(message: impl std::fmt::Display) {
    let _ = print_stderr(|out| writeln!(out, "{message}"));
}

/// Prints `error: {message}` to standard error, with control characters escaped.
pub(super) fn print_error(message: &str) {
    print_stderr_line(format_args!("error: {}", escape_control_chars(message)));
}

/// Atomically replaces the file at `path` with what `write` produces.
pub(super) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    write_atomically(path, &bytes)
}
