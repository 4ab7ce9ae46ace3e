//! Canary tests: no output contains a sensitive value, or an unrelated value next to the reported one.

use serde_json::json;

use crate::support::lsp_client::LspClient;
use crate::support::{
    AKS_CLUSTER, CommandOutput, REPORT_FORMATS, TestRepository, assert_contains, assert_not_contains, format_aks_pool,
};

/// The marker that every secret contains. The tests assert that no output contains it, in any letter case.
const CANARY: &str = "canary";

/// The invocations to test in addition to `poolint check` in each report format.
const OTHER_COMMANDS: [&[&str]; 8] = [
    &["--diff", "--unsafe-fixes"],
    &["pools"],
    &["pools", "--format", "json"],
    &["networks"],
    &["networks", "--format", "json"],
    &["eval", "[local.secret]"],
    &["eval", "tonumber(local.secret)"],
    &["--write-baseline", "baseline.json"],
];

const POLICY: &str = r#"
check "name" {
  assert  = pool.name == "approved"
  message = "the pool is ${pool.name}, with ${jsonencode(pool.labels)}"
}
"#;

/// Returns resources that pass `local.secret` to the arguments and functions whose findings quote a value.
fn format_resources_using_secret() -> String {
    let arguments = [
        "name = local.secret\n  vm_size = local.secret\n  orchestrator_version = local.secret",
        "name = \"b\"\n  node_labels = { (local.secret) = \"${upper(local.secret)}!\" }\n  vnet_subnet_id = local.secret",
        "name = \"c\"\n  node_taints = [\"a=${local.secret}:NO_SCHEDULE\", local.secret]",
        "for_each = toset([local.secret])\n  name = each.key\n  max_pods = tonumber(local.secret)",
        "node_labels = yamldecode(\"a: !${local.secret}\")\n  node_taints = jsondecode(local.secret)",
        "vm_size = { a = \"b\" }[local.secret]\n  node_taints = split(\",\", file(local.secret))",
    ];
    let pools: String = arguments
        .iter()
        .enumerate()
        .map(|(index, pool_arguments)| format_aks_pool(&format!("p{index}"), pool_arguments))
        .collect();
    let network =
        "resource \"azurerm_virtual_network\" \"n\" {\n  name = local.secret\n  address_space = [local.secret]\n}\n";
    format!("{AKS_CLUSTER}{pools}{network}")
}

/// One way to supply a sensitive value to `local.secret`.
#[derive(Default)]
struct SecretSource {
    /// The content of `main.tf`, which defines `local.secret`.
    main_tf: String,
    /// The path and content of each additional file.
    files: Vec<(&'static str, String)>,
    /// Additional command line arguments.
    arguments: Vec<&'static str>,
    /// The value of `TF_VAR_secret`.
    tf_var_value: &'static str,
}

impl SecretSource {
    fn new(main_tf: &str) -> Self {
        Self { main_tf: main_tf.into(), ..Self::default() }
    }

    /// Returns a source that reads `var.secret`, whose `variable` block has `arguments`.
    fn from_variable(arguments: &str) -> Self {
        Self::new(&format!("variable \"secret\" {{\n  {arguments}\n}}\nlocals {{ secret = var.secret }}"))
    }

    fn with_file(mut self, path: &'static str, content: &str) -> Self {
        self.files.push((path, content.into()));
        self
    }
}

/// Returns the diagnostics and hover texts that `poolint lsp` sends for `pools.tf` in `repository`.
fn collect_lsp_output(repository: &TestRepository, source: &SecretSource) -> String {
    let mut command = repository.create_command(&[&["lsp"], source.arguments.as_slice()].concat());
    let mut client = LspClient::spawn(command.env("TF_VAR_secret", source.tf_var_value), &repository.dir)
        .initialize_session(&["."], json!({}));
    let code = repository.read_file("pools.tf");
    client.open_document("pools.tf", &code).wait_until_idle();
    let mut combined_output = format!("{:?}", client.diagnostics);
    for (line, content) in code.lines().enumerate() {
        for column in ["local.secret", "azurerm"].into_iter().filter_map(|word| content.find(word)) {
            combined_output += &client
                .request_at_position("textDocument/hover", "pools.tf", [line as u32, column as u32 + 1])
                .to_string();
        }
    }
    combined_output
}

/// Asserts that [`CANARY`] is in no command output, generated file or LSP response, for each of `sources`.
fn assert_secrets_are_redacted(sources: Vec<SecretSource>) {
    for source in sources {
        let repository = TestRepository::with_files(&source.files);
        repository.write_file("main.tf", format!("{}\n", source.main_tf));
        repository.write_file("pools.tf", format_resources_using_secret());
        let run_command = |arguments: &[&str]| {
            let mut command = repository.create_command(&[arguments, &source.arguments].concat());
            let output = CommandOutput::capture_output(command.env("TF_VAR_secret", source.tf_var_value));
            let combined_output = output.stdout + &output.stderr;
            assert!(output.exit_code < 2, "{}\n{arguments:?}: {combined_output}", source.main_tf);
            assert!(
                !combined_output.to_lowercase().contains(CANARY),
                "{}\n{arguments:?}: {combined_output}",
                source.main_tf
            );
            output.exit_code
        };
        let config_path = repository.dir.join(".poolint.hcl");
        let config = std::fs::read_to_string(&config_path).unwrap_or_default();
        if config.is_empty() {
            run_command(&["init"]);
        }
        let mut other_output = repository.read_file(".poolint.hcl").replace(&config, "");
        repository.write_file(".poolint.hcl", config + POLICY);
        for format in REPORT_FORMATS {
            assert_eq!(run_command(&["--format", format, "--show-undecided"]), 1, "{}", source.main_tf);
        }
        for arguments in OTHER_COMMANDS {
            run_command(arguments);
        }
        other_output += &(repository.read_file("baseline.json") + &collect_lsp_output(&repository, &source));
        assert!(!other_output.to_lowercase().contains(CANARY), "{}: {other_output}", source.main_tf);
    }
}

#[test]
fn sensitive_pool_argument_is_never_printed() {
    let arguments = "name = var.secret\n  vm_size = local.sizes[var.secret]\n  node_labels = { (var.secret) = \"x${upper(var.secret)}\" }\n  node_taints = [\"a=${var.secret}:NoSchedule\"]\n  vnet_subnet_id = var.secret\n  os_sku = var.other";
    let declarations = "variable \"secret\" { sensitive = true }\nvariable \"other\" {}\nlocals { sizes = {} }\n";
    let main = format!(
        "{declarations}{AKS_CLUSTER}{}{}",
        format_aks_pool("a", arguments),
        format_aks_pool("b", "name = var.other\n  vm_size = var.secret")
    );
    for (var_file_name, content) in [
        ("prod.tfvars", "secret = \"hunter 2\"\nother = \"Bad\""),
        ("prod.tfvars.json", r#"{"secret": "hunter 2", "other": "Bad"}"#),
    ] {
        let repository = TestRepository::with_files(&[("main.tf", main.as_str()), (var_file_name, content)]);
        assert!(repository.run_analysis().list_errors_and_warnings().len() >= 4);
        let commands: [&[&str]; 7] = [
            &["--show-undecided"],
            &["--format", "concise"],
            &["--format", "json", "--show-undecided"],
            &["pools"],
            &["pools", "--format", "json"],
            &["eval", "[var.secret]"],
            &["eval", "tonumber(var.secret)"],
        ];
        for command in commands {
            let output = repository.run_poolint(command);
            let combined_output = output.stdout + &output.stderr;
            assert!(!combined_output.to_lowercase().contains("hunter"), "{command:?}: {combined_output}");
        }
    }
}

#[test]
fn sensitive_variable_is_never_printed() {
    let create_source = || SecretSource::from_variable("sensitive = true");
    assert_secrets_are_redacted(vec![
        create_source().with_file("prod.tfvars", "secret = \"Canary_1\"\n"),
        create_source().with_file("prod.tfvars.json", r#"{"secret": "Canary_1"}"#),
        create_source()
            .with_file(".poolint.hcl", "root \".\" {\n  environment \"a\" { vars = { secret = \"Canary_1\" } }\n}\n"),
        SecretSource { arguments: vec!["--var", "secret=Canary_1"], ..create_source() },
        SecretSource { arguments: vec!["--env-vars"], tf_var_value: "Canary_1", ..create_source() },
        SecretSource::from_variable("sensitive = true\n  default = \"Canary_1\""),
        SecretSource::from_variable("ephemeral = true\n  default = \"Canary_1\""),
    ]);
}

#[test]
fn invalid_value_of_sensitive_variable_is_never_printed() {
    let create_source = || SecretSource::from_variable("sensitive = true\n  type = list(number)");
    assert_secrets_are_redacted(vec![
        create_source().with_file("prod.tfvars", "secret = [\"Canary_1\"]\n"),
        create_source().with_file("prod.tfvars", "secret = Canary_1\n"),
        create_source().with_file("prod.tfvars", "secret = [{ Canary_1 = 1 }]\n"),
        SecretSource::from_variable("sensitive = true\n  type = map(number)")
            .with_file("a.tfvars", "secret = { Canary_1 = [] }"),
        create_source().with_file("prod.tfvars", "secret = { Canary_1 = 1, Canary_1 = 2 }\n"),
        create_source().with_file("prod.tfvars", "secret = \"Canary_1\n"),
        create_source().with_file("prod.tfvars.json", r#"{"secret": Canary_1}"#),
        SecretSource { arguments: vec!["--var", "secret=[Canary_1]"], ..create_source() },
        SecretSource { arguments: vec!["--env-vars"], tf_var_value: "Canary_1(1)", ..create_source() },
        SecretSource::from_variable("sensitive = true\n  default = \"Canary_1"),
    ]);
}

#[test]
fn value_marked_sensitive_in_code_is_never_printed() {
    let child_call =
        "variable \"plain\" {}\nmodule \"m\" {\n  source = \"./m\"\n  a = var.plain\n}\nlocals { secret = module.m.a }";
    let create_child_module_source = |type_name: &str| {
        let child = format!(
            "variable \"a\" {{\n  sensitive = true\n  type = {type_name}\n}}\noutput \"a\" {{ value = var.a }}"
        );
        SecretSource::new(child_call).with_file("m/main.tf", &child).with_file("prod.tfvars", "plain = \"Canary_1\"\n")
    };
    assert_secrets_are_redacted(vec![
        SecretSource::new("locals { secret = sensitive(\"Canary_1\") }"),
        SecretSource::new("locals {\n  plain = \"Canary_1\"\n  secret = sensitive(local.plain)\n}"),
        SecretSource::new("locals { secret = trimspace(sensitive(file(\"secret.txt\"))) }")
            .with_file("secret.txt", "Canary_1\n"),
        SecretSource::new("locals { secret = yamldecode(sensitive(file(\"a.yaml\"))).a }")
            .with_file("a.yaml", "a: Canary_1\n"),
        SecretSource::new("locals { secret = yamldecode(sensitive(file(\"a.yaml\"))).a }")
            .with_file("a.yaml", "a: !Canary_1\n"),
        SecretSource::new(
            "locals { secret = var.a.b }\nvariable \"a\" {\n  sensitive = true\n  default = {}\n  type = object({\n    b = optional(string, \"Canary_1\")\n  })\n}",
        ),
        SecretSource::new("locals { secret = keys(sensitive({ Canary_1 = 1, Canary_1 = 2 }))[0] }"),
        SecretSource::new("module \"m\" { source = \"./m\" }\nlocals { secret = module.m.a }")
            .with_file("m/main.tf", "output \"a\" {\n  value = \"Canary_1\"\n  sensitive = true\n}"),
        SecretSource::new("resource \"x_y\" \"z\" {}\nlocals { secret = x_y.z[sensitive(\"Canary_1\")] }"),
        create_child_module_source("string"),
        create_child_module_source("number"),
    ]);
}

fn format_node_group(user_data: &str) -> String {
    format!(
        r#"resource "aws_eks_cluster" "main" {{ name = "main" }}
resource "aws_launch_template" "nodes" {{
  instance_type = "m5.large"
  user_data = {user_data}
}}
resource "aws_eks_node_group" "nodes" {{
  cluster_name = aws_eks_cluster.main.name
  ami_type = "CUSTOM"
  launch_template {{ id = aws_launch_template.nodes.id }}
}}
"#
    )
}

#[test]
fn partly_unknown_sensitive_user_data_is_never_printed() {
    let script = "/etc/eks/bootstrap.sh ${var.unset} --kubelet-extra-args '--register-with-taints=a=b:canary'";
    let repository = TestRepository::with_files(&[(
        "main.tf",
        format_node_group(&format!("sensitive(base64encode(\"{script}\"))")),
    )]);
    let combined_output = repository.run_poolint(&[]).stdout + &repository.run_poolint(&["pools"]).stdout;
    assert_contains(&combined_output, "[taint-invalid]");
    assert_not_contains(&combined_output, CANARY);
}

#[test]
fn snippet_and_diff_omit_neighboring_values() {
    /// The path of the second file in a case that needs only `main.tf`.
    const UNUSED_PATH: &str = "unused";
    let taints = "[\"a=b:NO_SCHEDULE\"]";
    let root_with_list_variable = "variable \"taints\" {}\nvariable \"other\" {}\n".to_owned()
        + &format_aks_pool("a", "node_taints = var.taints");
    let root_with_object_variable =
        "variable \"s\" {}\n".to_owned() + &format_aks_pool("a", "node_taints = var.s.taints");
    let format_root_with_local = |expression: &str| {
        format!("locals {{ s = {expression} }}\n{}", format_aks_pool("a", "node_taints = local.s.taints"))
    };
    let script = "KEY=canary /etc/eks/bootstrap.sh main --kubelet-extra-args '--register-with-taints=a=b:NO_SCHEDULE --x=canary'";
    let child_call = "module \"m\" {\n  source = \"./m\"\n  a = local.s.other\n}\n";
    let config = format!(
        "root \".\" {{\n  environment \"a\" {{\n    vars = {{\n      other = \"canary\", taints = {taints}\n    }}\n  }}\n}}\n"
    );
    // Each case has the content of `main.tf`, and the path and content of a second file.
    let cases = [
        (root_with_list_variable.clone(), "prod.tfvars", format!("other = \"canary\"\ntaints = {taints} # canary\n")),
        (
            root_with_list_variable.clone(),
            "prod.tfvars",
            format!("taints = /* canary */ {taints}\r\nother = \"canary\""),
        ),
        (
            root_with_list_variable.clone(),
            "prod.tfvars",
            "taints = [\"canary=b:NoSchedule\", \"a=b:NO_SCHEDULE\"]".into(),
        ),
        (root_with_list_variable.clone(), "prod.tfvars.json", format!("{{\"other\":\"canary\",\"taints\":{taints}}}")),
        (root_with_list_variable, ".poolint.hcl", config),
        (root_with_object_variable, "prod.tfvars", format!("s = {{ canary = 1, taints = {taints}, b = \"canary\" }}")),
        (
            format_root_with_local("yamldecode(file(\"s.yaml\"))"),
            "s.yaml",
            "{ a: canary, taints: [a=b:NO_SCHEDULE] } # canary".into(),
        ),
        (
            format_root_with_local("jsondecode(file(\"s.json\"))"),
            "s.json",
            format!("{{\"taints\":{taints},\"a\":\"canary\"}}"),
        ),
        (
            format_root_with_local(&format!("yamldecode(<<-A\n  {{ a: canary, taints: {taints} }}\n  A\n)")),
            UNUSED_PATH,
            String::new(),
        ),
        (
            format_root_with_local(&format!("{{ a = sensitive(\"canary\"), taints = {taints} }}")),
            UNUSED_PATH,
            String::new(),
        ),
        (format_root_with_local(&format!("{{\n  a = \"canary\"\n  taints = {taints}\n}}")), UNUSED_PATH, String::new()),
        (
            format_root_with_local(&format!("{{ other = \"canary\", taints = {taints} }}")) + child_call,
            "m/main.tf",
            "variable \"a\" { sensitive = true }".into(),
        ),
        (format_node_group(&format!("base64encode(<<-A\n    {script}\n  A\n  )")), UNUSED_PATH, String::new()),
        (format_node_group(&format!("base64encode(\"{script}\")")), UNUSED_PATH, String::new()),
        (format_node_group("filebase64(\"boot.sh\")"), "boot.sh", script.into()),
        (
            format_node_group("base64encode(templatefile(\"boot.sh\", { a = 1 }))"),
            "boot.sh",
            format!("{script} ${{a}}"),
        ),
    ];
    for (code, path, content) in cases {
        let repository = TestRepository::with_files(&[("main.tf", &code), (path, &content)]);
        let report = repository.run_poolint(&[]).stdout;
        assert!(report.contains("[taint-invalid]"), "{code}\n{report}");
        let combined_output = report + &repository.run_poolint(&["--diff", "--unsafe-fixes"]).stdout;
        assert!(!combined_output.contains(CANARY), "{code}\n{combined_output}");
    }
}

#[test]
fn snippet_omits_collections_heredocs_and_unparsable_files() {
    let code = "variable \"a\" { type = number }\n".to_owned() + &format_aks_pool("a", "max_pods = var.a");
    for (path, content) in [
        ("terraform.tfvars", "a = { canary = \"canary\" }"),
        ("terraform.tfvars", "a = [\"canary\"]"),
        ("terraform.tfvars", "a = canary+/canary"),
        ("terraform.tfvars", "\0GITCRYPT\0canary"),
        ("terraform.tfvars", "b = \"canary\" c = \"canary\""),
        ("terraform.tfvars.json", "{\"b\": \"canary\" \"c\": canary}"),
    ] {
        let report = TestRepository::with_files(&[("main.tf", code.as_str()), (path, content)]).run_poolint(&[]).stdout;
        let mut source_lines = report.lines().filter(|line| line.trim_start().starts_with("1 │"));
        assert!(report.contains(&format!("[{path}:1:")), "{content}\n{report}");
        assert!(source_lines.all(|line| !line.contains(CANARY)), "{content}\n{report}");
    }
}

#[test]
fn snippet_keeps_the_keys_and_the_column_of_the_value() {
    let code = "variable \"s\" {}\n".to_owned() + &format_aks_pool("a", "node_taints = var.s.taints");
    let var_file = "s = { token = \"canary\", taints = [\"a=b:Bogus\"] } # canary\n".to_owned();
    let report = TestRepository::with_files(&[("main.tf", code), ("prod.tfvars", var_file)]).run_poolint(&[]).stdout;
    assert_contains(&report, "[prod.tfvars:1:35]");
    assert_contains(&report, " 1 │ s = { …, taints = [\"a=b:Bogus\"] } …\n");
}

#[test]
fn diff_has_notice_if_it_omits_text() {
    let code =
        "variable \"b\" {}\nvariable \"taints\" {}\n".to_owned() + &format_aks_pool("a", "node_taints = var.taints");
    let repository = TestRepository::with_files(&[
        ("main.tf", code.as_str()),
        ("a.tfvars", "b = 1\ntaints = [\"a=b:NO_SCHEDULE\"]\n"),
    ]);
    let expected = "--- a/a.tfvars\n+++ b/a.tfvars\n@@ -2 +2 @@\n-taints = [\"a=b:NO_SCHEDULE\"]\n+taints = [\"a=b:NoSchedule\"]\n";
    assert_eq!(repository.run_poolint(&["--diff"]).stdout, expected);
    repository.write_file("a.tfvars", "taints = [\"a=b:NO_SCHEDULE\"] # canary\n");
    assert!(repository.run_poolint(&["--diff"]).stdout.starts_with("# a.tfvars: `…` replaces other values"));
}
