//! Times poolint against similar tools (its peers) and on generated inputs, and prints Markdown tables.
//!
//! Run `cargo bench --bench speed -- REPOSITORIES [SECTION…]`, where `REPOSITORIES` is a directory of repositories.

mod editor;
mod generate;
mod hook;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../support/lsp_client.rs"]
mod lsp_client;
mod measure;
mod pathological_inputs;
mod peers;
mod repositories;
mod scaling;

use std::path::Path;

/// A function that prints one table, given the directory of repositories.
type Section = fn(&Path);

const SECTIONS: [(&str, Section); 7] = [
    ("peers", peers::compare_with_peers),
    ("repositories", repositories::time_repositories),
    ("commands", repositories::time_commands),
    ("scaling", scaling::time_scaling),
    ("hook", hook::time_hook),
    ("editor", editor::time_edits),
    ("pathological", pathological_inputs::time_pathological_inputs),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let Some((repositories_dir, selected_sections)) = arguments.split_first() else {
        let names = SECTIONS.map(|(name, _)| name).join(" ");
        return eprintln!("usage: cargo bench --bench speed -- REPOSITORIES [{names}]");
    };
    let repositories_dir = Path::new(repositories_dir).canonicalize().expect("the directory of repositories exists");
    for (name, run_section) in SECTIONS
        .iter()
        .filter(|(name, _)| selected_sections.is_empty() || selected_sections.iter().any(|selected| selected == name))
    {
        println!("\n## {name}\n");
        run_section(&repositories_dir);
    }
}
