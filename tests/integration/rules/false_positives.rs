//! Valid code that must not be reported: templates, Terraform 0.11, YAML merges, harmless keys and repeated calls.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`. A sample root
//! is a root module in a directory such as `samples` or `examples`. Legacy code is code for Terraform 0.11.

use std::fmt::Write;

use crate::support::{
    AKS_CLUSTER, NO_FINDINGS, TestRepository, assert_contains, expect_str, format_aks_pool, get_findings,
};

/// Returns the errors and warnings in `files`, and the notes of `syntax-error` and `module-input-ignored`, each as
/// `severity rule file:line`.
fn list_findings(files: &[(&str, &str)]) -> Vec<String> {
    let report = TestRepository::with_files(files).run_analysis().to_json();
    let findings = get_findings(&report).iter().filter(|finding| {
        let rule = expect_str(&finding["rule"]);
        finding["severity"] != "note" || ["syntax-error", "module-input-ignored"].contains(&rule)
    });
    let lines = findings.map(|finding| {
        let [severity, rule, file] = ["severity", "rule", "file"].map(|key| expect_str(&finding[key]));
        format!("{severity} {rule} {file}:{}", finding["line"])
    });
    lines.collect()
}

/// Checks a node pool whose `name` is `expression`, on line 3 of `pool.tf` in `directory`. `data.txt` in that directory
/// has `data_file_content`.
fn check_pool_name(directory: &str, expression: &str, data_file_content: &str) -> Vec<String> {
    let paths = ["main.tf", "pool.tf", "data.txt"].map(|name| format!("{directory}/{name}"));
    let pool = format_aks_pool("apps", &format!("name = {expression}\n  vm_size = \"Standard_D4s_v5\""));
    list_findings(&[(&paths[0], AKS_CLUSTER), (&paths[1], &pool), (&paths[2], data_file_content)])
}

/// Checks `content` as `other.tf` in a root module that has an AKS cluster.
fn check_with_cluster(content: &str) -> Vec<String> {
    list_findings(&[("main.tf", AKS_CLUSTER), ("other.tf", content)])
}

#[test]
fn template_placeholders_are_unknown_in_any_root() {
    let expressions = [
        r#""{{ name }}""#,
        r#""app{{ .Index }}""#,
        r#""${lower("A")}{{ index }}""#,
        r#""<%= name %>""#,
        r##""#{poolName}#""##,
        r#""$POOL_NAME""#,
        r#""$${POOL_NAME}""#,
        r#""${POOL_NAME}""#,
        r#""app${INDEX}""#,
        r#""$(poolName)""#,
        r#""__POOL_NAME__""#,
        r#"lower("$POOL_NAME")"#,
        r#"replace("$POOL_NAME", "_", "-")"#,
        r#"{ dev = "a" }["$ENVIRONMENT"]"#,
        r#"keys({ "{{ name }}" = 1 })[0]"#,
        r#"cidrsubnet("172.X.Y.0/20", 4, 1)"#,
    ];
    for expression in expressions {
        assert_eq!(check_pool_name("live", expression, ""), NO_FINDINGS, "{expression}");
    }
}

#[test]
fn strings_resembling_template_placeholders_are_errors() {
    let expressions = [
        r#""$pool""#,
        r#""app$NAME""#,
        r#""{name}""#,
        r#""${name}""#,
        r#"cidrsubnet("10.O.0.0/16", 4, 1)"#,
        r#"replace("app{{ index }}", "{{ index }}", "_1")"#,
        r#"templatestring("$${NAME}", { NAME = "a_b" })"#,
        r#"templatefile("data.txt", {})"#,
    ];
    for expression in expressions {
        let findings = check_pool_name("live", expression, "${HOME}");
        assert!(matches!(&findings[..], [finding] if finding.starts_with("error")), "{expression}: {findings:?}");
    }
}

#[test]
fn placeholders_are_unknown_only_in_sample_roots() {
    let expressions = [
        r#""<pool name>""#,
        r#""app<n>""#,
        r#""EXAMPLE_PREFIX""#,
        r#""POOL_NAME""#,
        r#"cidrhost("10.OCTET2.0.0/16", 1)"#,
    ];
    for expression in expressions {
        for directory in ["samples/basic", "aks/examples", "cluster-template"] {
            assert_eq!(check_pool_name(directory, expression, ""), NO_FINDINGS, "{directory}: {expression}");
        }
        assert_eq!(check_pool_name("live/counterexamples", expression, "").len(), 1, "{expression}");
    }
    assert_eq!(check_pool_name("samples/basic", r#""ON_DEMAND""#, "").len(), 1);
}

#[test]
fn sample_directory_above_repository_is_ignored() {
    let pool = format_aks_pool("apps", "name = \"<name>\"");
    let files = [("samples/app/.git/HEAD", ""), ("samples/app/main.tf", AKS_CLUSTER), ("samples/app/pool.tf", &pool)];
    let output = TestRepository::with_files(&files).run_poolint(&["--format", "concise", "samples/app"]);
    assert_contains(&output.stdout, "pool-name-invalid");
}

#[test]
fn only_template_placeholders_are_unknown_in_decoded_file() {
    let documents = [
        ("yamldecode", "templated: \"{{ name }}\"\nliteral: Bad_Name\n"),
        ("yamldecode", "templated: {{ name }}\nliteral: Bad_Name\n"),
        ("yamldecode", "templated: ${NAME}\nliteral: Bad_Name\nscript: |\n  echo $HOME {{ x }}\n"),
        ("jsondecode", "{\"templated\": \"$NAME\",\n\"literal\": \"Bad_Name\"}"),
        ("jsondecode", "{\"templated\": {{ name }},\n\"literal\": \"Bad_Name\"}"),
    ];
    for (function, document) in documents {
        let check_key = |key| check_pool_name("live", &format!("{function}(file(\"data.txt\")).{key}"), document);
        assert_eq!(check_key("templated"), NO_FINDINGS, "{document}");
        assert_eq!(check_key("literal"), ["error pool-name-invalid live/data.txt:2"], "{document}");
    }
    let findings = check_pool_name("live", "yamldecode(file(\"data.txt\")).a", "a: \"{{ x }}\"\nb: [1\n");
    assert_eq!(findings, ["error invalid-expression live/pool.tf:3"]);
}

#[test]
fn pool_with_template_placeholder_as_key_is_still_checked() {
    let arguments = "for_each = { \"{{ name }}\" = { min = 5 } }\n  name = each.key\n  auto_scaling_enabled = true\n  \
                     min_count = each.value.min\n  max_count = 3";
    let findings = check_with_cluster(&format_aks_pool("apps", arguments));
    assert!(matches!(&findings[..], [finding] if finding.starts_with("error pool-count")), "{findings:?}");
}

#[test]
fn user_data_with_template_placeholder_is_still_checked() {
    let check_labels = |labels: &str| {
        let code = format!(
            r#"resource "aws_launch_template" "nodes" {{
  instance_type = "m5.large"
  user_data = base64encode(<<EOT
#!/bin/bash
/etc/eks/bootstrap.sh main --kubelet-extra-args '--node-labels={labels}'
EOT
  )
}}
resource "aws_autoscaling_group" "nodes" {{
  min_size = 1
  max_size = 2
  launch_template {{
    id = aws_launch_template.nodes.id
  }}
}}
"#
        );
        list_findings(&[("main.tf", &code)])
    };
    assert_eq!(check_labels("region={{ region }},team=data"), NO_FINDINGS);
    assert_eq!(check_labels("region={{ region }},team=da!ta"), ["error label-invalid main.tf:5"]);
}

#[test]
fn templated_file_is_note_without_pools_and_pools_unchecked_warning_with_pools() {
    let lines = [
        "node_count = {{ .Count }}",
        "node_count = <%= count %>",
        "node_count = ${COUNT}",
        "node_count = $COUNT",
        "node_count = #{count}#",
        "node_count = @@COUNT@@",
        "zones = [{% for zone in zones %}\"{{ zone }}\",{% endfor %}]",
        "name = \"{{ .Name | default \"apps\" }}\"",
        "name = \"${{ values.name }}\"",
        "tags = {\n    count = <%= count %>\n  }",
        "{{- if .Spot }}\n  priority = \"Spot\"\n  {{- end }}",
        "{# a comment #}",
        "%{ if spot }\n  priority = \"Spot\"\n  %{ endif }",
    ];
    for line in lines {
        assert_eq!(
            check_with_cluster(&format_aks_pool("apps", line)),
            ["warning pools-unchecked other.tf:1"],
            "{line}"
        );
        let findings =
            check_with_cluster(&format!("# {}\nlocals {{\n  {line}\n}}\n", AKS_CLUSTER.lines().next().unwrap()));
        assert!(matches!(&findings[..], [finding] if finding.starts_with("note syntax-error")), "{line}: {findings:?}");
    }
}

#[test]
fn alternative_resources_in_template_are_not_duplicates() {
    let pool = format_aks_pool("apps", "name = \"system\"");
    let findings = check_with_cluster(&format!("{{% if a %}}\n{pool}{{% else %}}\n{pool}{{% endif %}}\n"));
    assert_eq!(findings.first().map(String::as_str), Some("warning pools-unchecked other.tf:2"));
    assert!(findings.iter().all(|finding| finding.contains("pools-unchecked")), "{findings:?}");
}

#[test]
fn templated_module_call_is_reported_as_unchecked_only_if_module_has_pools() {
    let check_source = |source: &str| {
        let call = format!(
            "{{{{ range .All }}}}\n  module {{{{ .Name }}}} {{\n    source = \"{source}\"\n  }}\n{{{{ end }}}}\n"
        );
        list_findings(&[("root/main.tf", &call), ("compute/main.tf", AKS_CLUSTER), ("dns/main.tf", "locals {}")])
    };
    for source in ["../compute", "terraform-aws-modules/eks/aws", "example/node-pool/google"] {
        assert_eq!(check_source(source), ["warning pools-unchecked root/main.tf:2"], "{source}");
    }
    for source in ["../dns", "terraform-aws-modules/vpc/aws"] {
        assert!(check_source(source).iter().all(|finding| finding.starts_with("note")), "{source}");
    }
}

#[test]
fn syntax_error_is_reported_despite_template_syntax_in_strings() {
    let lines = [
        "node_taints = [\"{{ a }}\" \"b\"]",
        "name = \"{{ a }}",
        "name = ${var.name}",
        "name = <name>",
        "tags = {{ a = \"b\" }}",
        "name = = \"a\" # {{ a }}",
        "script = <<EOT\n{{ a }} $HOME ${var.}\nEOT",
        "script = <<EOT\n{{ a }}\nEOT\n  name \"a\"",
    ];
    for line in lines {
        let findings = check_with_cluster(&format_aks_pool("apps", line));
        assert!(
            matches!(&findings[..], [finding] if finding.starts_with("error syntax-error")),
            "{line}: {findings:?}"
        );
    }
}

/// Returns a GKE node pool with `arguments`, in the style of Terraform 0.11.
fn format_legacy_pool(arguments: &str) -> String {
    format!("resource \"google_container_node_pool\" \"a\" {{\n  cluster = \"${{var.cluster}}\"\n  {arguments}\n}}\n")
}

#[test]
fn legacy_syntax_is_reported_as_unchecked_unless_module_requires_terraform_0_12() {
    for arguments in ["labels {\n    \"a/b\" = \"c\"\n  }", "name = \"a\",", "name = \"${random_id.1a.hex}\""] {
        let pool = format_legacy_pool(arguments);
        assert_eq!(list_findings(&[("main.tf", &pool)]), ["warning pools-unchecked main.tf:1"], "{arguments}");
        for modern_code in ["locals {\n  a = var.a\n}", "terraform {\n  required_version = \">= 1.0\"\n}"] {
            let findings = list_findings(&[("main.tf", &pool), ("other.tf", modern_code)]);
            assert!(findings[0].starts_with("error syntax-error"), "{arguments}: {findings:?}");
        }
    }
}

#[test]
fn syntax_error_in_legacy_code_is_error() {
    let version = "terraform {\n  required_version = \"~> 0.11.14\"\n}";
    for arguments in ["name = \"a", "zones = [\"a\" \"b\"]", "node_config {", "name = \"${var.}\""] {
        let findings = list_findings(&[("main.tf", &format_legacy_pool(arguments)), ("versions.tf", version)]);
        assert!(findings[0].starts_with("error syntax-error"), "{arguments}: {findings:?}");
    }
}

#[test]
fn legacy_semantics_are_not_invalid_expressions() {
    let resource = "resource \"random_id\" \"a\" {\n  count = 1\n}\n";
    let lines = [
        "name = \"${random_id.a.hex}\"",
        "name = \"a${count.index}\"",
        "name = \"${join(\"\", local.names)}\"",
        "name = \"a\"\n  name = \"b\"",
    ];
    for line in lines {
        let code = format!(
            "{}{resource}locals {{\n  names = [\"${{split(\",\", \"a,b\")}}\"]\n}}\n",
            format_legacy_pool(line)
        );
        assert_eq!(list_findings(&[("old/main.tf", &code)]), NO_FINDINGS, "{line}");
        let caller = "module \"old\" {\n  source = \"./old\"\n  a = var.a\n}\n";
        assert_eq!(list_findings(&[("old/main.tf", &code), ("main.tf", caller)]).len(), 1, "{line}");
    }
}

#[test]
fn legacy_map_block_does_not_fall_back_to_default() {
    let module = format!(
        "variable \"pool\" {{\n  default = {{ name = \"A_B\" }}\n}}\n{}",
        format_legacy_pool("name = \"${var.pool[\"name\"]}\"")
    );
    let check_call = |arguments: &str| {
        let call = format!("module \"a\" {{\n  source = \"./pool\"\n  {arguments}\n}}\n");
        list_findings(&[("main.tf", &call), ("pool/main.tf", &module)])
    };
    assert_eq!(check_call("cluster = \"${var.a}\"\n  pool {\n    name = \"apps\"\n  }"), NO_FINDINGS);
    assert_eq!(check_call("cluster = \"${var.a}\"").len(), 1);
}

#[test]
fn later_mapping_wins_in_yaml_merge_list() {
    let evaluate_merge = |merge: &str| {
        let expression = format!(r#"yamldecode("a: &a {{x: 1, v: 1}}\nb: &b {{x: 2}}\nc: {{{merge}}}").c"#);
        TestRepository::with_files(&[("main.tf", AKS_CLUSTER)]).run_poolint(&["eval", &expression])
    };
    assert_eq!(evaluate_merge("<<: [*a, *b]").stdout.trim(), r#"{"v":1,"x":2}"#);
    assert_eq!(evaluate_merge("v: 5, !!merge <<: [*b, *a], x: 3").stdout.trim(), r#"{"v":1,"x":3}"#);
    assert_contains(&evaluate_merge("<<: [*a, 1]").stderr, "sequence of mappings");
}

/// Passes an object with `key` to a child module whose variable type drops that key. `root_code` is added to the root
/// module.
fn check_dropped_key(key: &str, root_code: &str) -> Vec<String> {
    let variable = "variable \"pool\" {\n  type = object({ id = string, team = optional(string), description = optional(string) })\n}\n";
    let module = format!("{variable}{AKS_CLUSTER}{}", format_aks_pool("apps", "name = var.pool.id"));
    let root = format!(
        "locals {{\n  pool = {{ id = \"apps\", {key} = \"a\" }}\n}}\nmodule \"aks\" {{\n  source = \"./aks\"\n  pool = local.pool\n}}\n{root_code}\n"
    );
    list_findings(&[("main.tf", &root), ("aks/main.tf", &module)])
}

#[test]
fn ignored_key_is_warning_only_if_it_would_change_node() {
    for key in ["taints", "maxPods", "os_disk_size_gb", "lables", "teem"] {
        assert_eq!(check_dropped_key(key, ""), ["warning module-input-ignored main.tf:2"], "{key}");
    }
    for key in ["platform", "cost_center", "pool_description", "descripton", "Environment"] {
        assert_eq!(check_dropped_key(key, ""), ["note module-input-ignored main.tf:2"], "{key}");
    }
}

#[test]
fn only_expressions_count_as_reading_ignored_key() {
    for expression in ["local.pool . spot", "local.pool[ \"spot\" ]", "lookup(local.pool, \"spot\" , 1)"] {
        assert_eq!(check_dropped_key("spot", &format!("output \"a\" {{ value = {expression} }}")), NO_FINDINGS);
    }
    for code in ["# local.pool.spot", "output \"a\" { value = \"pool.spot\" }", "output \"a\" { value = module.spot }"]
    {
        assert_eq!(check_dropped_key("spot", code), ["warning module-input-ignored main.tf:2"], "{code}");
    }
}

#[test]
fn renamed_key_suggests_new_name() {
    let call = "module \"eks\" {\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"20.0.0\"\n  \
                eks_managed_node_groups = { a = { desired_capacity = 2 } }\n}\n";
    let repository = TestRepository::with_files(&[("main.tf", call)]);
    repository.run_poolint(&["--fix", "--unsafe-fixes", "--select", "module-input-ignored"]);
    assert_eq!(repository.read_file("main.tf"), call.replace("desired_capacity", "desired_size"));
}

#[test]
fn only_expressions_count_as_using_variable() {
    let get_exit_code = |code: &str| {
        TestRepository::with_files(&[("main.tf", AKS_CLUSTER), ("other.tf", code)])
            .run_poolint(&["--var", "size=1"])
            .exit_code
    };
    assert_eq!(get_exit_code("locals {\n  a = var[\"size\"]\n}\n"), 0);
    assert_eq!(get_exit_code("# var.size\nlocals {\n  a = \"var.size\"\n}\n"), 2);
}

#[test]
fn variables_in_comments_and_heredocs_do_not_match_var_files() {
    let format_root =
        |declaration: &str| format!("{declaration}\n{AKS_CLUSTER}{}", format_aks_pool("apps", "name = var.name"));
    let cases = [
        ("variable/* a */\"name\" {}", 1),
        ("// variable \"name\" {}", 0),
        ("locals {} /*\nvariable \"name\" {}\n*/", 0),
        ("locals {\n  a = <<EOT\nvariable \"name\" {}\nEOT\n}", 0),
    ];
    for (declaration, expected_count) in cases {
        let findings =
            list_findings(&[("aks/main.tf", &format_root(declaration)), ("vars/prod.tfvars", "name = \"A_B\"")]);
        assert_eq!(
            findings.iter().filter(|finding| finding.starts_with("error")).count(),
            expected_count,
            "{declaration}"
        );
    }
}

/// The expression that reads and splits `pools.yaml` is the same for all 300 instances. The only finding must be the
/// invalid name of the last one, without `limit-exceeded`.
#[test]
fn invariant_expression_is_evaluated_once_for_all_instances() {
    const DOCUMENT_COUNT: usize = 300;
    let mut yaml_stream = String::new();
    for index in 0..DOCUMENT_COUNT {
        let separator = if index == 0 { "" } else { "---\n" };
        let name = if index == DOCUMENT_COUNT - 1 { "Last_Pool".into() } else { format!("p{index}") };
        writeln!(yaml_stream, "{separator}name: {name}\npadding: {}", "x".repeat(1500)).unwrap();
    }
    let documents = "split(\"---\", file(\"${path.root}/pools.yaml\"))";
    let format_pool = |arguments: String| {
        format!(
            "resource \"azurerm_kubernetes_cluster_node_pool\" \"a\" {{\n  {arguments}\n}}\nvariable \"index\" {{}}\n"
        )
    };
    let count = format!("count = {DOCUMENT_COUNT}");
    let module = format_pool(format!("name = yamldecode({documents}[var.index]).name"));
    let roots = [
        format_pool(format!("{count}\n  name = yamldecode({documents}[count.index]).name")),
        format_pool(format!("{count}\n  name = [for text in {documents} : yamldecode(text)][count.index].name")),
        format!("module \"pool\" {{\n  source = \"./pool\"\n  {count}\n  index = count.index\n}}\n"),
    ];
    for root in roots {
        let module = if root.starts_with("module") { module.as_str() } else { "" };
        let findings = list_findings(&[("main.tf", &root), ("pool/main.tf", module), ("pools.yaml", &yaml_stream)]);
        let last_name_line = DOCUMENT_COUNT * 3 - 2;
        assert_eq!(findings, [format!("error pool-name-invalid pools.yaml:{last_name_line}")], "{root}");
    }
}
