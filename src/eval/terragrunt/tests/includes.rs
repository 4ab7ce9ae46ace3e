//! `include` blocks: the merge strategies, `expose`, and the origins of merged values.

use super::{TestProject, format_include};

const PARENT: &str = r#"locals { name = "parent" }
inputs = {
  inherited = local.name
  map       = { a = 1, nested = { b = 2 } }
  list      = [1, 2]
  kept      = [1]
  text      = "x"
  cleared   = "x"
}"#;
const CHILD: &str = r#"locals { name = "child" }
inputs = { map = { nested = { c = 3 } }, list = [2], kept = [], text = "", cleared = null }"#;

/// Evaluates the unit `unit`, which has the content `child` and includes `parent` with `strategy`.
fn merge_files(parent: &str, child: &str, strategy: &str) -> TestProject {
    TestProject::new(&[("root.hcl", parent), ("unit/terragrunt.hcl", &(format_include("root", strategy) + child))])
}

#[test]
fn shallow_merge_replaces_top_level_keys() {
    assert_eq!(
        merge_files(PARENT, CHILD, "shallow").format_inputs("unit"),
        "{cleared=null inherited=parent kept=[] list=[2] map={nested={c=3}} text=}"
    );
}

#[test]
fn deep_merge_merges_maps_and_concatenates_lists() {
    assert_eq!(
        merge_files(PARENT, CHILD, "deep").format_inputs("unit"),
        "{cleared=null inherited=parent kept=[1] list=[1 2 2] map={a=1 nested={b=2 c=3}} text=}"
    );
}

#[test]
fn no_merge_inherits_nothing_but_exposes_file() {
    let child = "inputs = { a = include.root.locals.name, b = include.root.inputs.list }";
    assert_eq!(merge_files(PARENT, child, "no_merge").format_inputs("unit"), "{a=parent b=[1 2]}");
}

#[test]
fn deep_merge_keeps_origins() {
    let project = merge_files(PARENT, CHILD, "deep");
    let items = &project.get_input("unit", "list").as_sequence().unwrap().items;
    let locations: Vec<_> = items.iter().map(|item| project.format_location(item.origin.span)).collect();
    assert_eq!(locations, ["root.hcl:5", "root.hcl:5", "unit/terragrunt.hcl:7"]);
    assert_eq!(project.format_location(project.get_input("unit", "inherited").origin.span), "root.hcl:1");
}

#[test]
fn later_include_overrides_earlier_one() {
    let unit = format_include("first", "deep")
        + &format_include("second", "shallow")
        + r#"inputs = { list = [3], dir = path_relative_to_include("second") }"#;
    let project = TestProject::new(&[
        ("first.hcl", "inputs = { a = 1, b = 1, list = [1] }"),
        ("second.hcl", "inputs = { b = 2, list = [2] }"),
        ("unit/terragrunt.hcl", &unit),
    ]);
    assert_eq!(project.format_inputs("unit"), "{a=1 b=2 dir=unit list=[1 3]}");
}

#[test]
fn included_terragrunt_file_is_not_unit() {
    let unit = "include {\n path = find_in_parent_folders()\n expose = true\n}\ninputs = { a = include.locals.name }";
    let project = TestProject::new(&[("terragrunt.hcl", r#"locals { name = "x" }"#), ("unit/terragrunt.hcl", unit)]);
    assert_eq!(project.list_unit_dirs(), ["unit"]);
    assert_eq!(project.format_inputs("unit"), "{a=x}");
}

#[test]
fn unknown_keys_hide_overridden_inputs() {
    let child = r#"inputs = merge(jsondecode(run_cmd("x")), { b = 2 })"#;
    assert_eq!(
        merge_files("inputs = { a = 1, b = 1 }", child, "shallow").format_inputs("unit"),
        "{a=Function(run_cmd) b=2 ...}"
    );
}

#[test]
fn deep_merge_with_unknown_parent_leaves_collections_incomplete() {
    let child = "inputs = { list = [1], map = { a = 1 }, size = 2 }";
    assert_eq!(
        merge_files(r#"inputs = jsondecode(run_cmd("x"))"#, child, "deep").format_inputs("unit"),
        "{list=[1 ...] map={a=1 ...} size=2 ...}"
    );
}

#[test]
fn unit_replaces_source_and_blocks_with_same_label() {
    let format_file = |name: &str| {
        let format_blocks = |label: &str| {
            let arguments =
                format!("extra_arguments \"{label}\" {{\n commands = [\"plan\"]\n arguments = [\"{name}\"]\n}}\n");
            (arguments, format!("generate \"{label}\" {{\n path = \"{label}.tf\"\n contents = \"{name}\"\n}}\n"))
        };
        let (arguments, generated_files): (String, String) = ["shared", name].into_iter().map(format_blocks).unzip();
        format!("terraform {{\n source = \"{name}\"\n{arguments}}}\n{generated_files}")
    };
    let project = merge_files(&format_file("parent"), &format_file("child"), "deep");
    let unit = project.get_unit("unit");
    assert_eq!(project.format_value(&unit.source.as_ref().unwrap().address), "child");
    let arguments = unit.extra_arguments.iter().map(|block| project.format_value(block.arguments.as_ref().unwrap()));
    assert_eq!(arguments.collect::<Vec<_>>(), ["[child]", "[parent]", "[child]"]);
    let files =
        unit.generated_files.iter().map(|file| format!("{}={}", file.label, project.format_value(&file.contents)));
    assert_eq!(files.collect::<Vec<_>>(), ["child=child", "parent=parent", "shared=child"]);
}

#[test]
fn unit_reads_feature_of_included_file() {
    let parent = "feature \"a\" { default = 1 }\nfeature \"b\" { default = 1 }\ninputs = { c = feature.b.value }";
    let child = "feature \"b\" { default = 2 }\ninputs = { a = feature.a.value, b = feature.b.value }";
    assert_eq!(merge_files(parent, child, "shallow").format_inputs("unit"), "{a=1 b=2 c=1}");
}

#[test]
fn try_does_not_see_feature_of_included_file() {
    let project = merge_files("feature \"a\" { default = 1 }", "inputs = { a = try(feature.a.value, 0) }", "shallow");
    assert_eq!(project.format_inputs("unit"), "{a=0}");
}

#[test]
fn try_in_included_file_does_not_see_values() {
    let project = TestProject::new(&[
        ("root.hcl", "inputs = { a = try(values.size, 0), b = values.size }"),
        ("unit/terragrunt.hcl", &format_include("root", "shallow")),
        ("unit/terragrunt.values.hcl", "size = 3"),
    ]);
    assert_eq!(project.format_inputs("unit"), "{a=0 b=3}");
}

#[test]
fn absent_section_is_null_or_empty() {
    let child =
        "inputs = { for name in [\"inputs\", \"locals\", \"generate\", \"dependency\"] : name => include.root[name] }";
    assert_eq!(
        merge_files("", child, "no_merge").format_inputs("unit"),
        "{dependency={} generate={} inputs=null locals=null}"
    );
}
