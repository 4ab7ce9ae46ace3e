//! The layers of `src/` import each other only in the order that ARCHITECTURE.md lists.

use regex::Regex;
use walkdir::WalkDir;

use crate::support::{get_project_path, read_project_file};

#[test]
fn layer_imports_only_from_earlier_layers() {
    let architecture = read_project_file("ARCHITECTURE.md");
    let row_pattern = Regex::new(r"(?m)^\| `(\w+)` \|").unwrap();
    let layers: Vec<_> = row_pattern.captures_iter(&architecture).map(|row| row.get(1).unwrap().as_str()).collect();
    let get_layer_index = |name: &str| layers.iter().position(|layer| *layer == name);
    let import_pattern = Regex::new(r"\bcrate::(\w+)").unwrap();
    let mut violations = Vec::new();
    for layer_dir in get_project_path("src").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if !layer_dir.is_dir() {
            continue;
        }
        let layer = layer_dir.file_name().unwrap().to_str().unwrap();
        let layer_index = get_layer_index(layer).unwrap_or_else(|| panic!("ARCHITECTURE.md does not list `{layer}`"));
        for entry in WalkDir::new(&layer_dir).into_iter().map(Result::unwrap) {
            if entry.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let source = std::fs::read_to_string(entry.path()).unwrap();
            let code_lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
            for import in code_lines.flat_map(|line| import_pattern.captures_iter(line)) {
                if get_layer_index(&import[1]).is_some_and(|imported_index| imported_index > layer_index) {
                    violations.push(format!("{} imports `{}`", entry.path().display(), &import[1]));
                }
            }
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}
