//! Measures the wall time and peak memory of a process.

use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

const MIN_RUN_COUNT: usize = 3;
const MAX_RUN_COUNT: usize = 41;
/// The time to spend on the repeated runs of one command.
const TIME_BUDGET: Duration = Duration::from_secs(1);

/// The wall time and the peak resident memory of one run.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub time: Duration,
    pub peak_bytes: u64,
}

impl Cost {
    /// Returns the time of `self` divided by that of `base`.
    pub(crate) fn get_time_ratio(self, base: Self) -> f64 {
        self.time.as_secs_f64() / base.time.as_secs_f64()
    }

    /// Returns the peak memory of `self` divided by that of `base`.
    pub(crate) fn get_memory_ratio(self, base: Self) -> f64 {
        self.peak_bytes as f64 / base.peak_bytes as f64
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.1} ms, {} MiB", self.time.as_secs_f64() * 1e3, self.peak_bytes >> 20)
    }
}

/// Returns the command that runs poolint in `dir` with `arguments`. The `POOLINT` variable selects another binary.
pub(crate) fn build_poolint_command(dir: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("POOLINT").unwrap_or(env!("CARGO_BIN_EXE_poolint").into()));
    command.args(arguments).current_dir(dir);
    command
}

/// Runs `command` once, and discards its output.
pub(crate) fn measure_once(command: &mut Command) -> Cost {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // On Linux a child inherits its parent's peak memory, so the peak of this process is reset first. Writing `5`
    // to `clear_refs` does that.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = Instant::now();
    let exit = command.spawn().and_then(|child| child.wait4()).expect("the command runs");
    assert!(exit.status.code().is_some_and(|code| code < 100), "{command:?} ended with {}", exit.status);
    Cost { time: start.elapsed(), peak_bytes: exit.rusage.maxrss }
}

/// Returns the median cost of several runs of `command`, after one run that warms the file cache.
pub(crate) fn measure_median(command: &mut Command) -> Cost {
    let run_count =
        (TIME_BUDGET.div_duration_f64(measure_once(command).time) as usize).clamp(MIN_RUN_COUNT, MAX_RUN_COUNT);
    let mut runs: Vec<Cost> = (0..run_count).map(|_| measure_once(command)).collect();
    runs.sort_by_key(|run| run.time);
    runs[run_count / 2]
}

/// Prints the header of a Markdown table with `columns`.
pub(crate) fn print_header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
