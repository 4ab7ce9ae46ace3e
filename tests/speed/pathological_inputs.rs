//! Times inputs that are designed to make a run hang or exhaust its memory, and prints poolint's message for each.

use std::path::Path;
use std::process::Command;

use crate::generate::write_repository;
use crate::measure::{build_poolint_command, measure_median, print_header};

/// The path and content of each file of a repository.
type Files = Vec<(String, String)>;
/// The name of an input, and the function that generates its files.
type Input = (&'static str, fn() -> Files);

const CLUSTER: &str = "resource \"azurerm_kubernetes_cluster\" \"main\" {\n default_node_pool {\n name = \"system\"\n vm_size = \"Standard_D4s_v5\"\n }\n}\n";
/// An expression for a list of 300,000 numbers.
const NUMBERS: &str = "flatten([for a in range(300) : range(1000)])";
/// An expression for a map of 30,000 labels.
const LABELS: &str = r#"merge([for a in range(30) : { for b in range(1000) : "k${a}x${b}" => "v" }]...)"#;

fn format_pool(arguments: &str) -> String {
    let header = "resource \"azurerm_kubernetes_cluster_node_pool\" \"p\"";
    format!("{CLUSTER}{header} {{\n kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\n {arguments}\n}}\n")
}

fn add_file(mut files: Files, name: &str, text: impl Into<String>) -> Files {
    files.push((name.into(), text.into()));
    files
}

fn generate_pool(arguments: &str) -> Files {
    add_file(Vec::new(), "main.tf", format_pool(arguments))
}

/// Returns a node pool with `arguments`, and `count` locals that each apply `step` to the previous one, written `@`.
///
/// The chain starts with `first`, and ends in `local.last`.
fn generate_local_chain(first: &str, step: &str, count: usize, arguments: &str) -> Files {
    let format_local = |index: usize| format!(" a{index} = {}\n", step.replace('@', &format!("local.a{}", index - 1)));
    let locals: String = (1..=count).map(format_local).collect();
    add_file(
        generate_pool(arguments),
        "locals.tf",
        format!("locals {{\n a0 = {first}\n{locals} last = local.a{count}\n}}\n"),
    )
}

/// Returns a chain of `depth` modules, each of which calls the next one `call_count` times.
fn generate_module_chain(depth: usize, call_count: usize) -> Files {
    let format_calls = |index: usize| {
        (0..call_count).map(move |call| format!("module \"c{call}\" {{ source = \"../m{}\" }}\n", index + 1))
    };
    let files = (0..depth).map(|index| (format!("m{index}/main.tf"), format_calls(index).collect())).collect();
    add_file(files, &format!("m{depth}/main.tf"), CLUSTER)
}

fn generate_nested_loops(inner: &str) -> Files {
    generate_pool(&format!("node_taints = [for j in range(1000) : [for i in range(1000) : {inner}]]"))
}

fn generate_filter_loop(condition: &str) -> Files {
    generate_local_chain(NUMBERS, "@", 0, &format!("node_taints = [for x in local.last : x if {condition}]"))
}

/// Returns a node pool whose body is `prefix`, then `open` repeated `count` times, `inner`, and `close` repeated
/// likewise.
fn generate_nested_syntax(prefix: &str, open: &str, inner: &str, close: &str, count: usize) -> Files {
    generate_pool(&format!("{prefix}{}{inner}{}", open.repeat(count), close.repeat(count)))
}

#[rustfmt::skip]
const INPUTS: &[Input] = &[
    ("doubling string", || generate_local_chain("\"xx\"", "\"${@}${@}\"", 60, "name = local.last")),
    ("doubling unknown string", || generate_local_chain("\"x${var.u}\"", "\"${@}${@}\"", 60, "name = local.last")),
    ("doubling list", || generate_local_chain("[\"x\"]", "concat(@, @)", 60, "node_taints = local.last")),
    ("doubling nested list", || generate_local_chain("[\"x\"]", "[@, @]", 60, "node_taints = flatten(local.last)")),
    ("doubling nested map", || generate_local_chain("{ a = 1 }", "{ a = @, b = @ }", 60, "node_labels = local.last")),
    ("doubling merge", || generate_local_chain("{ a = 1 }", r#"merge({ for k, v in @ : "${k}0" => v }, { for k, v in @ : "${k}1" => v })"#, 60, "node_labels = local.last")),
    ("doubling conditional", || generate_local_chain("var.u ? 31 : 32", "var.v == @ ? @ : @ + 1", 200, "max_pods = local.last")),
    ("repeated squaring", || generate_local_chain("1 / 3", "@ * @ + 1 / 7", 60, "max_pods = local.last")),
    ("100,000 chained locals", || generate_local_chain("\"a\"", "@", 100_000, "name = local.last")),
    ("`count = 1e9`", || generate_pool("count = 1e9")),
    ("`count = 99000`", || generate_pool("count = 99000\n name = \"p${count.index}\"")),
    ("20,000 node pools with 30,000 labels", || generate_local_chain(LABELS, "@", 0, "count = 20000\n node_labels = local.last")),
    ("30,000 equal subnets", || add_file(Vec::new(), "main.tf", "resource \"azurerm_subnet\" \"s\" {\n count = 30000\n virtual_network_name = \"v\"\n address_prefixes = [cidrsubnet(\"10.0.0.0/8\", 8, count.index % 2)]\n}\n")),
    ("`for_each` of 300,000", || generate_pool("for_each = toset([for p in setproduct(range(1000), range(300)) : join(\"x\", p)])")),
    ("`setproduct` of ranges", || generate_pool("node_taints = setproduct(range(1000), range(1000), range(1000))")),
    ("100,000 taints", || generate_pool(r#"node_taints = flatten([for a in range(100) : [for b in range(1000) : "k${a}x${b}=v:NoSchedule"]])"#)),
    ("`distinct` of 200,000", || generate_pool(r#"node_taints = distinct(flatten([for a in range(200) : [for b in range(1000) : { a = "${a}x${b}" }]]))"#)),
    ("nested `for`", || generate_nested_loops("[for k in range(1000) : k if i + j + k < 0]")),
    ("nested `dynamic`", || generate_nested_syntax("", "dynamic \"a\" {\n for_each = range(1000)\n content {\n", "x = 1\n", "}\n}\n", 3)),
    ("quadratic `contains`", || generate_filter_loop("contains(local.last, -1 - x)")),
    ("quadratic `!=`", || generate_filter_loop("local.last != local.last")),
    ("a million regexes", || generate_nested_loops(r#"can(regex("(a{500}){100}${i}x${j}", "a"))"#)),
    ("quadratic `regexall`", || generate_local_chain("\"xx\"", "\"${@}${@}\"", 19, "node_taints = regexall(\"(x+y)|(x)\", local.last)")),
    ("a million `fileset`s", || generate_nested_loops(r#"length(fileset(".", "**/*${i}x${j}"))"#)),
    ("a million `fileexists`", || generate_nested_loops(r#"fileexists("a${i}x${j}")"#)),
    ("huge `format` width", || generate_pool("name = format(\"%999999999999s\", \"a\")")),
    ("YAML alias bomb", || {
        let aliases = (1..=30).map(|index| format!("a{index}: &a{index} [*a{0}, *a{0}, *a{0}]\n", index - 1));
        add_file(generate_pool("node_taints = yamldecode(file(\"b.yaml\")).a30"), "b.yaml", format!("a0: &a0 [x]\n{}", aliases.collect::<String>()))
    }),
    ("template that renders itself", || add_file(generate_pool("name = templatefile(\"t\", {})"), "t", "${templatefile(\"t\", {})}".repeat(2))),
    ("list of 7,000,000", || generate_pool(&format!("node_taints = [{}]", "1,".repeat(7_000_000)))),
    ("100,000 nested brackets", || generate_nested_syntax("name = ", "[", "", "]", 100_000)),
    ("100,000 nested blocks", || generate_nested_syntax("", "a {\n", "", "}\n", 100_000)),
    ("100,000 operators", || generate_nested_syntax("max_pods = ", "1 + ", "1", "", 100_000)),
    ("100,000 splats", || generate_nested_syntax("name = ", "", "[1]", "[*]", 100_000)),
    ("20,000 nested directives", || generate_pool(&format!("name = \"{}{}\"", "%{if true}".repeat(20_000), "%{endif}".repeat(20_000)))),
    ("100,000 nested JSON objects", || add_file(generate_pool(""), "x.tf.json", format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000)))),
    ("200,000 unclosed blocks", || add_file(Vec::new(), "main.tf", "resource \"azurerm_subnet\" \"x\" {\n".repeat(200_000))),
    ("file of 40 MiB", || add_file(generate_pool(""), "x.tf", "#".repeat(40 << 20))),
    ("modules that call each other", || add_file(generate_module_chain(1, 1), "m1/back.tf", "module \"back\" { source = \"../m0\" }")),
    ("2^40 module calls", || generate_module_chain(40, 2)),
    ("1,000 nested modules", || generate_module_chain(1000, 1)),
];

/// The shell commands that create a file which is not a regular UTF-8 file.
const SPECIAL_FILES: [(&str, &str); 4] = [
    ("FIFO named `x.tf`", "mkfifo x.tf"),
    ("symlink to a device", "ln -s /dev/zero x.tf"),
    ("symlink loop", "ln -s x.tf x.tf && ln -s . loop"),
    ("UTF-16 file", r"printf '\377\376a\0' > x.tf"),
];

/// Times each input, and asserts that another root module in the same repository is still checked.
pub(crate) fn time_pathological_inputs(_: &Path) {
    print_header(&["input", "time, memory", "first finding"]);
    for (name, generate_files) in INPUTS {
        print_row(name, generate_files(), "true");
    }
    for (name, setup_command) in SPECIAL_FILES {
        print_row(name, generate_pool(""), setup_command);
    }
}

/// Times a repository of `files`, after running the shell command `setup_command` in it. `true` is a no-op command.
fn print_row(name: &str, files: Files, setup_command: &str) {
    let dir = write_repository(add_file(files, "other/main.tf", format_pool("name = \"Other\"")));
    assert!(
        Command::new("sh").args(["-c", setup_command]).current_dir(&dir).status().is_ok_and(|status| status.success())
    );
    let build_command = || build_poolint_command(dir.path(), &["--format", "concise"]);
    let stdout =
        String::from_utf8(build_command().output().expect("poolint runs").stdout).expect("the output is UTF-8");
    let (other_lines, root_lines): (Vec<_>, Vec<_>) = stdout.lines().partition(|line| line.starts_with("other/"));
    assert!(other_lines.len() == 1, "with the input {name}, the other root module is not checked");
    let message = root_lines[0].split_once(": error").map_or(root_lines[0], |(_, message)| message);
    println!(
        "| {name} | {} | {} |",
        measure_median(&mut build_command()),
        message.chars().take(100).collect::<String>()
    );
}
