//! Each Terragrunt unit is a root instance, whose variables come from its inputs, var files and extra arguments.

use crate::support::{NO_FINDINGS, TestRepository, assert_contains, assert_not_contains, format_aks_pool, join_fields};

const UNIT_PATH: &str = "live/prod/aks/terragrunt.hcl";
const SOURCE: &str = "../../../modules//compute";
const INVALID_NAME_INPUT: &str = "name = \"Not-Valid\"";

/// Returns a module with one node pool, whose name is `var.name` and whose VM size is `var.vm_size`.
fn format_module() -> String {
    let variables =
        "variable \"name\" { default = \"stock\" }\nvariable \"vm_size\" { default = \"Standard_D4s_v5\" }\n";
    variables.to_owned() + &format_aks_pool("apps", "name = var.name\n  vm_size = var.vm_size")
}

/// Returns a unit with `source` on line 2 and `inputs` on line 5.
fn format_unit(source: &str, inputs: &str) -> String {
    format!("terraform {{\n  source = \"{source}\"\n}}\ninputs = {{\n  {inputs}\n}}\n")
}

/// Returns a repository with `files` and the module `modules/compute`, which `files` may replace.
fn create_repository(files: &[(&str, &str)]) -> TestRepository {
    TestRepository::with_files(&[&[("modules/compute/main.tf", format_module().as_str())], files].concat())
}

fn list_findings(files: &[(&str, &str)]) -> Vec<String> {
    create_repository(files).run_analysis().list_finding_locations()
}

/// Returns the name of the only node pool in `files`, or `None` if the name is unknown.
fn get_pool_name(files: &[(&str, &str)]) -> Option<String> {
    let pools = create_repository(files).run_analysis().list_pools();
    assert_eq!(pools.len(), 1, "{files:?}");
    pools[0]["name"].as_str().map(String::from)
}

#[test]
fn input_overrides_default_only_if_it_may_be_set() {
    for (inputs, expected) in [
        ("{}", Some("stock")),
        ("{ name = \"input\" }", Some("input")),
        ("{ name = get_env(\"POOL\", \"fallback\") }", None),
        ("jsondecode(run_cmd(\"generate-inputs\"))", None),
    ] {
        let unit = format!("terraform {{\n  source = \"{SOURCE}\"\n}}\ninputs = {inputs}\n");
        assert_eq!(get_pool_name(&[(UNIT_PATH, &unit)]).as_deref(), expected, "{inputs}");
    }
}

#[test]
fn variable_sources_apply_in_order_of_precedence() {
    let module_file = ("modules/compute/terraform.tfvars", "name = \"module\"");
    let unit_file = ("live/prod/aks/terraform.tfvars", "name = \"unit\"");
    let auto_file = ("modules/compute/a.auto.tfvars", "name = \"auto\"");
    let extra_file = ("live/prod/aks/extra.tfvars", "name = \"extra\"");
    let env_vars = "env_vars = { TF_VAR_name = \"env\" }";
    for (arguments, files, expected) in [
        ("", vec![], Some("input")),
        (env_vars, vec![], Some("env")),
        (env_vars, vec![module_file], Some("module")),
        ("", vec![module_file, unit_file], Some("unit")),
        ("", vec![unit_file, auto_file], Some("auto")),
        ("arguments = [\"-var\", \"name=option\"]", vec![auto_file], Some("option")),
        ("arguments = [\"-var-file=extra.tfvars\"]", vec![auto_file, extra_file], Some("extra")),
        ("optional_var_files = [\"extra.tfvars\"]", vec![], Some("input")),
        ("required_var_files = [\"extra.tfvars\"]", vec![], None),
        ("arguments = [\"-lock-timeout=${get_env(\"TIMEOUT\")}\"]", vec![], Some("input")),
        ("arguments = [\"-var=name=${get_env(\"POOL\")}\"]", vec![], None),
    ] {
        let block = format!("  extra_arguments \"a\" {{\n    commands = [\"plan\"]\n    {arguments}\n  }}\n}}\ninputs");
        let unit = format_unit(SOURCE, "name = \"input\"").replace("}\ninputs", &block);
        let files = [files, vec![(UNIT_PATH, &unit)]].concat();
        assert_eq!(get_pool_name(&files).as_deref(), expected, "{files:?}");
    }
}

#[test]
fn input_is_converted_like_environment_variable_text() {
    for (declaration, input, expected) in [
        ("", "[\"a\"]", r#""[\"a\"]""#),
        ("type = string", "1.30", r#""1.3""#),
        ("", "true", r#""true""#),
        ("type = any", "[\"a\"]", r#"["a"]"#),
        ("type = list(string)", "jsonencode([\"a\"])", r#"["a"]"#),
        ("type = object({ a = number })", "{ a = 1, b = 2 }", r#"{"a":1}"#),
        ("default = 1", "null", "null"),
    ] {
        let repository = create_repository(&[
            ("modules/compute/value.tf", &format!("variable \"value\" {{\n  {declaration}\n}}\n")),
            (UNIT_PATH, &format_unit(SOURCE, &format!("value = {input}"))),
        ]);
        let output = repository.run_poolint(&["eval", "var.value", "--root", "live/prod/aks"]);
        assert_eq!(output.stdout.trim(), expected, "{input} for `{declaration}`: {}", output.stderr);
    }
}

#[test]
fn unit_files_replace_module_files() {
    let module =
        format_module().replace("\"stock\"", "trimspace(\"unused\")").replace("var.name", "file(\"name.txt\")");
    let files = [
        (UNIT_PATH, &*format_unit(SOURCE, "")),
        ("live/prod/aks/main.tf", &module),
        ("live/prod/aks/name.txt", "unit"),
        ("modules/compute/name.txt", "module"),
    ];
    assert_eq!(get_pool_name(&files).as_deref(), Some("unit"));
}

#[test]
fn unknown_part_of_generated_file_hides_only_its_attribute() {
    let pool = format_aks_pool("extra", "name = \"Not-Valid\"\n  vm_size = \"${get_env(\"SIZE\")}\"");
    let unit = format!("generate \"pool\" {{\n  path = \"pool.tf\"\n  contents = <<EOT\n{pool}EOT\n}}\n");
    let line = unit.lines().position(|line| line.contains("Not-Valid")).unwrap() + 1;
    let findings = TestRepository::with_files(&[(UNIT_PATH, &unit)]).run_analysis().list_finding_locations();
    assert_eq!(findings, [format!("pool-name-invalid {UNIT_PATH}:{line}")]);
}

#[test]
fn unit_that_cannot_be_evaluated_is_reported_if_it_may_have_pools() {
    let broken_unit = format_unit(SOURCE, "") + "locals {\n";
    for (unit, expected) in [
        (format_unit("git::https://git.example.com/modules.git//aks", ""), Some(("pools-unchecked", 2))),
        (format_unit("git::https://git.example.com/infra.git//modules/compute", ""), Some(("pools-unchecked", 2))),
        (format_unit("git::https://git.example.com/modules.git//dns", ""), None),
        (format_unit("s3::https://example.com/aks.zip", ""), Some(("pools-unchecked", 2))),
        (format_unit("https://example.com/eks.tar.gz", ""), Some(("pools-unchecked", 2))),
        (format_unit("s3::https://example.com/dns.zip", ""), None),
        (format_unit("../../../modules/eks", ""), Some(("module-unresolved", 2))),
        (format_unit("${get_env(\"SOURCE\")}", ""), Some(("pools-unchecked", 2))),
        (format_unit(SOURCE, "vm_size = [\"a\"][1]"), Some(("invalid-expression", 5))),
        (format_unit(SOURCE, "vm_size = yamldecode(file(\"missing.yaml\")).size"), Some(("pools-unchecked", 5))),
        (format_unit(SOURCE, "unrelated = file(\"missing.yaml\")"), None),
        (format_unit(SOURCE, "unrelated = [\"a\"][1]"), None),
        ("include {\n  path = get_env(\"PARENT\")\n}\n".into(), Some(("pools-unchecked", 1))),
        (broken_unit, Some(("syntax-error", 7))),
    ] {
        let expected = Vec::from_iter(expected.map(|(rule, line)| format!("{rule} {UNIT_PATH}:{line}")));
        assert_eq!(list_findings(&[(UNIT_PATH, &unit)]), expected, "{unit}");
    }
}

#[test]
fn unknown_conditional_source_is_reported_only_if_a_branch_may_have_pools() {
    let path = "live/prod/heartbeat/terragrunt.hcl";
    for (local_branch, expected_count) in [
        ("\"../../../modules//heartbeat\"", 0),
        ("\"../../../modules//compute\"", 1),
        ("\"../../../modules//eks\"", 1),
        ("get_env(\"SOURCE\")", 1),
    ] {
        let remote_branch = "\"git::https://git.example.com/infra.git//heartbeat?ref=${get_env(\"REF\")}\"";
        let source = format!("${{get_env(\"REMOTE\") == \"true\" ? {remote_branch} : {local_branch}}}");
        let expected = vec![format!("pools-unchecked {path}:2"); expected_count];
        assert_eq!(list_findings(&[(path, &format_unit(&source, ""))]), expected, "{source}");
    }
}

#[test]
fn source_in_another_checkout_is_reported_if_same_path_in_repository_has_pools() {
    let path = "live/prod/apps/terragrunt.hcl";
    for (source, expected_count) in [("/checkout/infra/modules/compute", 1), ("/checkout/infra/other/compute", 0)] {
        let expected = vec![format!("module-unresolved {path}:2"); expected_count];
        assert_eq!(list_findings(&[(path, &format_unit(source, ""))]), expected, "{source}");
    }
}

#[test]
fn label_of_only_missing_include_names_module() {
    for (unit_name, labels, expected_count) in [
        ("apps", vec!["load_balancer"], 0),
        ("apps", vec!["common"], 1),
        ("apps", vec!["common", "load_balancer"], 1),
        ("eks", vec!["load_balancer"], 1),
    ] {
        let blocks = labels.iter().map(|label| format!("include \"{label}\" {{\n  path = \"../{label}.hcl\"\n}}\n"));
        let (path, unit) = (format!("live/{unit_name}/terragrunt.hcl"), blocks.collect::<Vec<_>>().concat());
        assert_eq!(
            list_findings(&[(&path, &unit)]),
            vec![format!("pools-unchecked {path}:1"); expected_count],
            "{unit}"
        );
    }
}

#[test]
fn node_pool_in_values_of_chart_release_is_reported() {
    let header = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n    objects:\n";
    let unit = format_unit(SOURCE, "");
    for resource in [
        "resource \"kubectl_manifest\" \"a\" {\n  yaml_body = templatefile(\"release.yaml\", {})\n}\n",
        "resource \"kubernetes_manifest\" \"a\" {\n  manifest = yamldecode(file(\"release.yaml\"))\n}\n",
    ] {
        for (item_prefix, kind, expected_count) in
            [("|\n      ", "NodePool", 1), ("", "NodePool", 1), ("", "NodeClaim", 0)]
        {
            let release = format!(
                "{header}    - {item_prefix}apiVersion: karpenter.sh/v1\n      kind: {kind}\n      spec: {{}}\n"
            );
            let files = [
                (UNIT_PATH, &*unit),
                ("modules/compute/release.tf", resource),
                ("modules/compute/release.yaml", &release),
            ];
            let rules = join_fields(&create_repository(&files).run_analysis().list_errors_and_warnings(), &["rule"]);
            assert_eq!(rules, vec!["pools-unchecked"; expected_count], "{resource}{release}");
        }
    }
}

#[test]
fn region_directory_does_not_name_environment() {
    let inputs = "region = \"westus\"\n  environment = yamldecode(file(\"../env.yaml\")).name";
    let repository = create_repository(&[
        ("live/westus/env.yaml", "name: demo\n"),
        ("live/westus/aks/terragrunt.hcl", &format_unit(SOURCE, inputs)),
    ]);
    assert_eq!(join_fields(&repository.run_analysis().list_pools(), &["environment"]), ["demo"]);
}

#[test]
fn stack_unit_with_remote_source_is_reported_at_its_block() {
    let format_block = |name: &str| {
        format!(
            "unit \"{name}\" {{\n  source = \"git::https://git.example.com/c.git//{name}\"\n  path = \"{name}\"\n}}\n"
        )
    };
    let stack = format_block("eks") + &format_block("dns");
    assert_eq!(
        list_findings(&[("live/terragrunt.stack.hcl", &stack)]),
        ["pools-unchecked live/terragrunt.stack.hcl:2"]
    );
}

#[test]
fn label_and_parent_directories_of_stack_unit_suggest_pools() {
    for (label, source, path, expected_count) in [
        ("spot", "units/spot", "spot", 0),
        ("karpenter_node_pool_spot", "units/spot", "spot", 1),
        ("spot", "units/node_pool/spot", "spot", 1),
        ("spot", "units/spot", "node-groups/spot", 1),
        ("role", "units/node_pool/iam_role", "node_pool/role", 0),
        ("eks_endpoint", "units/split_dns/eks", "split_dns/eks", 0),
    ] {
        let source = format!("git::https://git.example.com/c.git//{source}");
        let stack = format!("unit \"{label}\" {{\n  source = \"{source}\"\n  path = \"{path}\"\n}}\n");
        let expected = vec!["pools-unchecked live/terragrunt.stack.hcl:2"; expected_count];
        assert_eq!(list_findings(&[("live/terragrunt.stack.hcl", &stack)]), expected, "{stack}");
    }
}

#[test]
fn misspelled_input_is_reported_only_if_its_variable_is_unset() {
    let typo = "vm_sise = \"Standard_D8s_v5\"";
    assert_eq!(
        list_findings(&[(UNIT_PATH, &format_unit(SOURCE, typo))]),
        [format!("module-input-ignored {UNIT_PATH}:5")]
    );
    let both = format!("{typo}\n  vm_size = \"Standard_D8s_v5\"\n  owner = \"a\"");
    assert_eq!(list_findings(&[(UNIT_PATH, &format_unit(SOURCE, &both))]), NO_FINDINGS);
}

#[test]
fn misspelled_input_is_reported_if_its_variable_is_in_a_collection() {
    for argument in ["zones = [var.location_zone]", "tags = { zone = var.location_zone }"] {
        let module = "variable \"location_zone\" { default = \"1\" }\n".to_owned()
            + &format_aks_pool("apps", &format!("name = \"apps\"\n  {argument}"));
        let unit = format_unit(SOURCE, "location_zome = \"2\"");
        let repository = create_repository(&[("modules/compute/main.tf", &module), (UNIT_PATH, &unit)]);
        assert_contains(&repository.run_poolint(&["--format", "json"]).stdout, "module-input-ignored");
    }
}

#[test]
fn environment_is_named_by_directory_input_or_config() {
    let unit = |inputs| format_unit("${get_repo_root()}/modules/compute", inputs);
    let repository = create_repository(&[
        ("a/prod/eu/aks/terragrunt.hcl", &unit("environment = \"ignored\"")),
        ("b/blue/env.hcl", "locals {}\n"),
        ("b/blue/eu/aks/terragrunt.hcl", &unit("shared = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))")),
        ("c/terragrunt.hcl", &unit("env = \"green\"")),
        ("d/terragrunt.hcl", &unit("")),
        ("e/terragrunt.hcl", &unit("")),
        (".poolint.hcl", "root \"e\" {\n  environment \"red\" {}\n}\n"),
    ]);
    let names = join_fields(&repository.run_analysis().list_pools(), &["root", "environment"]);
    assert_eq!(names, ["a/prod/eu/aks prod", "b/blue/eu/aks blue", "c green", "d default", "e red"]);
}

#[test]
fn policy_selects_units_by_environment() {
    let unit = format_unit(SOURCE, "vm_size = \"Standard_B4ms\"");
    let policy = "vm_sizes \"a\" {\n  when = pool.environment == \"prod\"\n  allow = [\"Standard_D*\"]\n}\n";
    let files = [(UNIT_PATH, &*unit), ("live/dev/aks/terragrunt.hcl", &unit), (".poolint.hcl", policy)];
    assert_eq!(
        join_fields(&create_repository(&files).run_analysis().list_errors_and_warnings(), &["file"]),
        [UNIT_PATH]
    );
}

#[test]
fn changed_file_selects_units_that_read_it() {
    let include = "include {\n  path = \"../../common.hcl\"\n}\n";
    let repository = create_repository(&[
        (UNIT_PATH, include),
        ("live/common.hcl", &format_unit(SOURCE, "name = yamldecode(file(\"names.yaml\")).pool")),
        ("live/names.yaml", "pool: Not-Valid\n"),
        ("live/prod/aks/terraform.tfvars", "vm_size = \"Standard_D8s_v5\"\n"),
        ("live/dev/aks/terragrunt.hcl", &format_unit(SOURCE, "")),
        ("live/unread.hcl", ""),
    ]);
    let expected = repository.run_for_json_report(&[])["findings"].clone();
    assert_eq!(expected.as_array().unwrap().len(), 1);
    for path in [
        UNIT_PATH,
        "live/prod",
        "live/common.hcl",
        "live/names.yaml",
        "live/prod/aks/terraform.tfvars",
        "modules/compute/main.tf",
    ] {
        assert_eq!(repository.run_for_json_report(&[path])["findings"], expected, "{path}");
    }
    for path in ["live/dev/aks/terragrunt.hcl", "live/unread.hcl"] {
        assert_eq!(repository.run_poolint(&[path]).exit_code, 0, "{path}");
    }
}

#[test]
fn ignore_comment_applies_at_input_or_source() {
    let unit = format_unit(SOURCE, INVALID_NAME_INPUT);
    assert_eq!(list_findings(&[(UNIT_PATH, &unit)]), [format!("pool-name-invalid {UNIT_PATH}:5")]);
    for line in ["  name", "  source"] {
        let unit = unit.replace(line, &format!("  # poolint: ignore[pool-name-invalid] legacy\n{line}"));
        assert_eq!(list_findings(&[(UNIT_PATH, &unit)]), NO_FINDINGS, "{unit}");
    }
}

#[test]
fn fix_edits_input() {
    let format_eks_unit = |effect: &str| {
        let group = format!("a = {{ taints = {{ a = {{ key = \"a\", value = \"b\", effect = \"{effect}\" }} }} }}");
        let inputs = format!("cluster_name = \"a\"\n  eks_managed_node_groups = {{ b = {{}}, {group} }}");
        format_unit("tfr:///terraform-aws-modules/eks/aws?version=20.8.0", &inputs)
    };
    let repository = TestRepository::with_files(&[(UNIT_PATH, &format_eks_unit("NoSchedule"))]);
    let output = repository.run_poolint(&["--fix", "--unsafe-fixes"]);
    assert_eq!(repository.read_file(UNIT_PATH), format_eks_unit("NO_SCHEDULE"), "{}", output.stdout);
}

#[test]
fn unit_file_may_reuse_local_name_of_stub_and_read_ignored_key() {
    let inputs = "cluster_name = \"a\"\n  eks_managed_node_groups = { a = { restricted_labels = { a = \"b\" } } }";
    let unit = format_unit("tfr:///terraform-aws-modules/eks/aws?version=20.8.0", inputs);
    let own_file = "locals {\n  cluster_name = var.eks_managed_node_groups.a.restricted_labels\n}\n";
    assert_eq!(list_findings(&[(UNIT_PATH, &unit)]), [format!("module-input-ignored {UNIT_PATH}:6")]);
    assert_eq!(list_findings(&[(UNIT_PATH, &unit), ("live/prod/aks/tags.tf", own_file)]), NO_FINDINGS);
}

#[test]
fn empty_input_is_placeholder_only_in_sample_unit() {
    let module = format_module().replace("var.name", "\"${var.name}1a\"");
    let unit = format_unit(SOURCE, "name = \"\"");
    for (path, expected_count) in [(UNIT_PATH, 1), ("live/template/aks/terragrunt.hcl", 0)] {
        assert_eq!(
            list_findings(&[("modules/compute/main.tf", &module), (path, &unit)]).len(),
            expected_count,
            "{path}"
        );
    }
}

#[test]
fn input_of_sensitive_variable_is_not_printed() {
    let module = format_module().replace("default = \"stock\"", "sensitive = true");
    let files = [("modules/compute/main.tf", &*module), (UNIT_PATH, &format_unit(SOURCE, INVALID_NAME_INPUT))];
    let output = create_repository(&files).run_poolint(&[]);
    assert_eq!(output.exit_code, 1);
    assert_not_contains(&output.stdout, "Not-Valid");
}
