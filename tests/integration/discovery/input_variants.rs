//! Inputs in less common formats must neither pass unchecked nor leak secrets into a report.

use crate::support::{AKS_CLUSTER, NO_FINDINGS, TestRepository, assert_not_contains, format_aks_pool, join_fields};

const PROVIDER: &str = "provider \"azurerm\" {}\n";
const SECRET: &str = "hunter2secret";

/// Returns a root module with the variables `size` and `owner`, and a node pool whose VM size is the expression
/// `vm_size`.
fn format_root(vm_size: &str) -> String {
    let variables = "variable \"size\" {\n  default = \"Standard_D4s_v5\"\n}\nvariable \"owner\" {}\n";
    format!(
        "{PROVIDER}{variables}{AKS_CLUSTER}{}",
        format_aks_pool("apps", &format!("name = \"apps\"\n  vm_size = {vm_size}"))
    )
}

/// Returns each error and warning in `files` as `rule file`.
fn list_failures(files: &[(&str, &str)]) -> Vec<String> {
    let findings = TestRepository::with_files(files).run_analysis().list_errors_and_warnings();
    join_fields(&findings, &["rule", "file"])
}

#[test]
fn var_file_is_error_only_if_terraform_rejects_it() {
    let root = format_root("var.size");
    for (content, expected_rule) in [
        ("size = trimspace(\"Standard_D4s_v5\")", Some("invalid-expression")),
        ("size = Standard_D4s_v5", Some("invalid-expression")),
        ("owner = { teams = [platform] }", Some("invalid-expression")),
        ("variable \"size\" {\n}", Some("syntax-error")),
        ("undeclared = platform", None),
        ("owner = [for name in [\"a\"] : name]", None),
        ("owner = [\"${OWNER}\", __TEAM__]", None),
    ] {
        let expected = Vec::from_iter(expected_rule.map(|rule| format!("{rule} terraform.tfvars")));
        assert_eq!(list_failures(&[("main.tf", &root), ("terraform.tfvars", content)]), expected, "{content}");
    }
}

/// A preprocessed file is a template or an encrypted file. Its output has the same name without the last extension.
#[test]
fn preprocessed_file_is_reported_until_its_output_exists() {
    let root = format_root("var.size");
    let template = format_aks_pool("gpu", "name = \"gpu\"\n  node_count = {{ count }}");
    let rendered = template.replace("{{ count }}", "1");
    for (name, content, generated_content) in [
        ("gpu.tf.j2", template.as_str(), rendered.as_str()),
        ("terraform.tfvars.tpl", "size = \"${size}\"\n", "size = \"Standard_D4s_v5\"\n"),
        ("envs/prod.tfvars.gpg", "\u{1}ciphertext", "size = \"Standard_D4s_v5\"\n"),
    ] {
        let files =
            [("main.tf", root.as_str()), (name, content), (name.rsplit_once('.').unwrap().0, generated_content)];
        assert_eq!(list_failures(&files[..2]), [format!("pools-unchecked {name}")]);
        assert_eq!(TestRepository::with_files(&files[..2]).run_poolint(&[name]).exit_code, 1, "{name}");
        assert_eq!(list_failures(&files), NO_FINDINGS, "{name}");
    }
}

#[test]
fn preprocessed_file_without_pools_is_not_reported() {
    let files = [
        ("main.tf", &*format_root("var.size")),
        ("backend.tf.j2", "terraform {\n  backend \"{{ kind }}\" {}\n}\n"),
        ("owner.auto.tfvars.tpl", "owner = \"${owner}\"\n"),
        ("dns/main.tf", "variable \"size\" {}\n"),
        ("dns/prod.tfvars.gpg", "\u{1}ciphertext"),
    ];
    assert_eq!(list_failures(&files), NO_FINDINGS);
}

#[test]
fn templated_file_that_sets_vm_size_is_reported_unless_excluded() {
    let files = [
        ("main.tf", &*format_root("local.size")),
        ("locals.tf", "locals {\n  size = {{ size }}\n}\n"),
        (".poolint.hcl", "exclude = [\"locals.tf\"]\n"),
    ];
    assert_eq!(list_failures(&files[..2]), ["pools-unchecked locals.tf"]);
    assert_eq!(list_failures(&files), NO_FINDINGS);
}

#[test]
fn node_pool_file_is_detected_in_every_syntax() {
    for (name, content) in [
        (
            "karpenter/default.json",
            "{\n  \"apiVersion\": \"karpenter.sh/v1\",\n  \"kind\": \"NodePool\",\n  \"spec\": {}\n}",
        ),
        ("nodepool.json", r#"{"apiVersion":"karpenter.sh/v1","kind":"NodePool","spec":{}}"#),
        ("flow.yaml", "{apiVersion: karpenter.sh/v1, metadata: {name: a}, kind: NodePool}"),
        ("cr.yaml", "apiVersion: karpenter.sh/v1\rkind: NodePool\r"),
        ("a.yaml.j2", "apiVersion: karpenter.sh/v1\nkind: NodePool\n"),
    ] {
        assert_eq!(list_failures(&[(name, content)]), [format!("pools-unchecked {name}")]);
    }
    let node_claim = "{apiVersion: karpenter.sh/v1, kind: NodeClaim, ownerReferences: [{name: a, kind: NodePool}]}";
    assert_eq!(list_failures(&[("claim.yaml", node_claim)]), NO_FINDINGS);
}

#[test]
fn terragrunt_json_unit_is_checked() {
    let unit = r#"{"terraform": {"source": "../aks"}, "inputs": {"size": "Standard_NC6s_v3"}}"#;
    let files = [("aks/main.tf", &*format_root("var.size")), ("prod/terragrunt.hcl.json", unit)];
    assert_eq!(list_failures(&files), ["gpu-untainted aks/main.tf", "vm-size-retired prod/terragrunt.hcl.json"]);
}

/// A module without a `provider` block may be called from another repository. `path.root` is then the caller's
/// directory, so a file that is missing under `path.root` is not an error.
#[test]
fn missing_file_in_caller_directory_is_not_an_error() {
    for (prefix, directory, expected_rule) in [
        ("", "root", "pools-unchecked"),
        ("", "module", "invalid-expression"),
        (PROVIDER, "root", "invalid-expression"),
    ] {
        let arguments = format!("name = \"apps\"\n  vm_size = file(\"${{path.{directory}}}/size\")");
        let module = prefix.to_owned() + &format_aks_pool("apps", &arguments);
        assert_eq!(list_failures(&[("main.tf", &module)]), [format!("{expected_rule} main.tf")]);
    }
}

#[test]
fn malformed_or_embedded_secret_is_not_printed() {
    let root = format_root("sensitive(templatefile(\"size.tftpl\", {}))");
    for (name, content) in [
        (".poolint.hcl", "root \".\" {\n  environment \"prod\" {\n    vars = { owner = SECRET }\n  }\n}\n"),
        ("terraform.tfvars", "owner = SECRET\n"),
        ("size.tftpl", "${SECRET()}"),
        ("gpu.tf", "module \"node_pool\" {\n  source = \"git::https://ci:SECRET@example.com/node-pool.git\"\n}\n"),
    ] {
        let repository = TestRepository::with_files(&[("main.tf", root.as_str()), ("size.tftpl", "Standard_D4s_v5")]);
        repository.write_file(name, content.replace("SECRET", SECRET));
        let output = repository.run_poolint(&["--show-undecided"]);
        let report = output.stdout + &output.stderr;
        assert!(report.contains(name) || report.contains("a template or var file calls a function"), "{report}");
        assert_not_contains(&report, SECRET);
    }
}

#[test]
fn ignore_comment_applies_in_jinja_template_of_terraform_file() {
    let template =
        "# poolint: ignore[pools-unchecked]\n".to_owned() + &format_aks_pool("gpu", "node_count = {{ count }}");
    assert_eq!(list_failures(&[("gpu.tf.j2", &template)]), NO_FINDINGS);
}

#[test]
fn variable_placeholder_in_cidr_is_unknown() {
    let network = "provider \"aws\" {}\nresource \"aws_vpc\" \"main\" {\n  cidr_block = \"10.$OCTET.0.0/16\"\n}\n";
    assert_eq!(list_failures(&[("main.tf", network)]), NO_FINDINGS);
    assert_eq!(list_failures(&[("main.tf", &network.replace("$OCTET", "256"))]), ["cidr-invalid main.tf"]);
}
