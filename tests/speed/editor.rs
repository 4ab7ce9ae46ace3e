//! Measures the latency from an edit to its diagnostics in `poolint lsp`, and the server's memory over many edits.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::generate::SHAPES;
use crate::lsp_client::LspClient;
use crate::measure::{build_poolint_command, measure_once, print_header};
use crate::repositories::list_repositories;

const POOL_COUNT: usize = 200;
const EDIT_COUNT: usize = 5_000;
/// The number of cold runs. A cold run is a new `poolint check` process, for comparison with the language server.
const COLD_RUN_COUNT: usize = 100;
/// The generated files to edit. Each entry has the name of a repository generator in [`SHAPES`], and the file in which
/// that generator declares the node pools.
const GENERATED_FILES: [(&str, &str); 3] =
    [("node pools as blocks", "main.tf"), ("node pools in a var file", "prod.tfvars"), ("findings", "prod.tfvars")];
/// Files of the public repository cloud-foundation-fabric, and how often to edit each. The second is in a module that
/// many root modules call.
const REAL_FILES: [(&str, usize); 2] =
    [("modules/gke-nodepool/main.tf", EDIT_COUNT), ("modules/net-vpc/subnets.tf", EDIT_COUNT / 10)];

/// Prints one row for each edited file.
pub(crate) fn time_edits(repositories_dir: &Path) {
    print_header(&[
        "edited",
        "edits",
        "median",
        "95th percentile",
        "cold median",
        "cold 95th",
        "memory after 10% of edits",
        "after all edits",
    ]);
    for (dir, _) in list_repositories(repositories_dir) {
        for (file, edit_count) in REAL_FILES {
            if dir.join(file).is_file() {
                print_row(file, &dir, file, edit_count);
            }
        }
    }
    for (name, file) in GENERATED_FILES {
        let dir =
            SHAPES.iter().find(|shape| shape.name == name).expect("there is such a shape").write_repository(POOL_COUNT);
        print_row(&format!("{POOL_COUNT} {name}"), dir.path(), file, EDIT_COUNT);
    }
}

fn print_row(name: &str, dir: &Path, file: &str, edit_count: usize) {
    let text = std::fs::read_to_string(dir.join(file)).expect("the file can be read");
    let mut client = LspClient::spawn(&mut build_poolint_command(dir, &["lsp"]), dir)
        .initialize_session(&[""], serde_json::json!({}));
    client.open_document(file, &text).wait_until_idle();
    let mut times = Vec::new();
    let mut cold_times = Vec::new();
    // The resident memory after 10% of the edits, and after all edits.
    let mut memory = Vec::new();
    for edit_number in 1..=edit_count {
        // Each text is new and shifts every line, so the server must publish all the file's diagnostics again.
        let text = format!("# {edit_number}\n{}{text}", "\n".repeat(edit_number % 2));
        let start = Instant::now();
        client.change_document(file, &text).wait_until_idle();
        times.push(client.last_message_time - start);
        // Cold runs are interleaved with the edits, so that a drift in machine speed affects both equally.
        if edit_number % (edit_count / COLD_RUN_COUNT) == 0 {
            cold_times.push(measure_once(&mut build_poolint_command(dir, &["--format", "concise", file])).time);
        }
        if edit_number == edit_count / 10 || edit_number == edit_count {
            memory.push(get_resident_mib(client.server.id()));
        }
    }
    assert!(client.error_messages.is_empty(), "{:?}", client.error_messages);
    let times = [times, cold_times].map(format_percentiles).join(" | ");
    println!("| {name} | {edit_count} | {times} | {:.1} MiB | {:.1} MiB |", memory[0], memory[1]);
}

fn format_percentiles(mut times: Vec<Duration>) -> String {
    times.sort();
    [50, 95].map(|percent| format!("{:.1} ms", times[times.len() * percent / 100].as_secs_f64() * 1e3)).join(" | ")
}

fn get_resident_mib(process_id: u32) -> f64 {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &process_id.to_string()]).output().expect("ps runs");
    String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("ps gives kibibytes") / 1024.0
}
