//! Validation of `.poolint.hcl`, and the effect of each setting.

use super::{VM_SIZE_POLICY, create_project, format_pool_with_size, list_violated_rules};
use crate::support::{AKS_CLUSTER, TestRepository, assert_contains, expect_str, format_aks_pool};

const INVALID_CONFIGS: &[&str] = &[
    "exclud = []",
    "exclude = \"a\"",
    "exclude = [\"a[\"]",
    "exclude = [\"../a\"]",
    "exclude {}",
    "network = {}",
    "fail_on = \"eror\"",
    "fail_on = error",
    "fail_on = \"error\"\nfail_on = \"never\"",
    "vm_size \"a\" { vcpus = 4 }",
    "vm_sizez \"a\" {}",
    "vm_sizes {}",
    "vm_sizes \"a\" \"b\" {}",
    "vm_sizes \"a\" {}\nvm_sizes \"a\" {}",
    "vm_sizes \"a\" { max_vcpu = 4 }",
    "vm_sizes \"a\" { max_vcpus = \"four\" }",
    "vm_sizes \"a\" { max_vcpus = 1.5 }",
    "vm_sizes \"a\" { max_gpus = -1 }",
    "vm_sizes \"a\" {\n  min_vcpus = 8\n  max_vcpus = 4\n}",
    "vm_sizes \"a\" { allow = [\"a\", 4] }",
    "vm_sizes \"a\" { deny = [\"Standard_{D\"] }",
    "vm_sizes \"a\" { deny = null }",
    "vm_sizes \"a\" {\n  deny = [\"a\"\n}",
    "rule \"gpu-untained\" { severity = \"off\" }",
    "rule \"gpu-untainted\" { severity = \"warn\" }",
    "rule \"gpu-untainted\" {}",
    "network \"a\" {}",
    "network {}\nnetwork {}",
    "network { disjoint = \"yes\" }",
    "network { reserved = { a = \"10.1.0.0\" } }",
    "network { reserved = { a = \"10.1.2.0/16\" } }",
    "network { reserved = { a = \"10.1.0.0/16\", a = \"10.2.0.0/16\" } }",
    "classification { key = \"a\" }",
    "classification {\n  level \"a\" {}\n}",
    "classification {\n  key = \"a\"\n  level \"a\" { subnets = [\"10.1.0.0/33\"] }\n}",
    "classification {\n  key = \"a\"\n  level \"a\" { require = { host_encription = true } }\n}",
    "classification {\n  key = \"a\"\n  level \"a\" { require = { spot = \"no\" } }\n}",
    "label \"a b\" {}",
    "label \"a\" { taint = \"NO_SCHEDULE\" }",
    "label \"a\" { untainted_values = [\"b\"] }",
    "check \"gpu-untainted\" { assert = true }",
    "check \"a, b\" { assert = true }",
    "check \"a\" { when = true }",
    "check \"a\" { assert = true || pool.min_node == 0 }",
    "check \"a\" { assert = pol.spot }",
    "check \"a\" { assert = var.spot }",
    "check \"a\" { assert = lenght(pool.zones) > 1 }",
    "check \"a\" { assert = lookup(pool, \"spott\", true) }",
    "check \"a\" { assert = pool.name }",
    "check \"a\" { assert = pool.labels > 1 }",
    "check \"a\" { assert = pool.spot == \"true\" }",
    "check \"a\" { assert = pool.arch != \"arm\" }",
    "check \"a\" {\n  assert  = true\n  message = \"${pool.nam} fails\"\n}",
    "root \"clusters/*\" {}",
    "root \"*\" {}",
    "root \".\" {\n  environment \"a\" { var_files = [\"a.tfvars\"] }\n}",
    "root \".\" {\n  environment \"a\" { vars = { regoin = 1 } }\n}",
    "root \".\" {\n  environment \"a\" {}\n}\nroot \"**\" {\n  environment \"a\" {}\n}",
    "module \"example.com/a/b/c\" { path = \"missing\" }",
    "module \"example.com/a/b/c\" { path = \".git\" }",
    "module \"./local\" { path = \".\" }",
];

#[test]
fn invalid_config_is_rejected_with_location() {
    let repository = create_project("", "variable \"region\" {}");
    let get_error_message = |config: &str| {
        repository.write_file(".poolint.hcl", config);
        let output = repository.run_poolint(&[]);
        assert_eq!(output.exit_code, 2, "{config}");
        assert_eq!(output.stdout, "", "{config}");
        output.stderr
    };
    let mut configs_and_messages = String::new();
    for config in INVALID_CONFIGS {
        let message = get_error_message(config);
        let config_with_bom_and_crlf = format!("\u{feff}{}", config.replace('\n', "\r\n"));
        assert_eq!(get_error_message(&config_with_bom_and_crlf), message);
        configs_and_messages += &format!("{config}\n    {message}");
    }
    insta::assert_snapshot!(configs_and_messages);
}

#[cfg(unix)]
#[test]
fn unreadable_config_exits_2() {
    let repository = TestRepository::with_files(&[("team/main.tf", AKS_CLUSTER)]);
    assert_eq!(repository.run_poolint(&["--config", "missing.hcl"]).exit_code, 2);
    std::os::unix::fs::symlink("deleted.hcl", repository.dir.join("team/.poolint.hcl")).unwrap();
    for command in ["check", "pools"] {
        let output = repository.run_poolint(&[command]);
        assert_eq!(output.exit_code, 2, "{}", output.stderr);
        assert_contains(&output.stderr, "cannot read team/.poolint.hcl");
    }
}

#[test]
fn custom_check_name_is_accepted_wherever_rule_name_is() {
    let policy = "check \"zoned\" {\n  when   = !pool.system\n  assert = length(pool.zones) > 1\n}\n";
    let repository = create_project(policy, &format_pool_with_size("a", "\"Standard_D4ds_v5\"", ""));
    let invocations = [["--select", "zoned"], ["--ignore", "zoned"], ["--select", "cidr-size"], ["--select", "zonde"]];
    assert_eq!(invocations.map(|arguments| repository.run_poolint(&arguments).exit_code), [1, 0, 0, 2]);
    assert_contains(&repository.run_poolint(&["explain", "zoned"]).stdout, policy);
    assert_contains(&repository.run_poolint(&["explain", "zonde"]).stderr, "did you mean `zoned`?");
    repository.write_file(".poolint.hcl", format!("{policy}rule \"zoned\" {{ severity = \"note\" }}"));
    let rule_list = repository.run_poolint(&["rules"]).stdout;
    assert!(rule_list.lines().any(|line| line.split_whitespace().take(2).eq(["zoned", "note"])), "{rule_list}");
    assert_eq!(repository.run_poolint(&[]).exit_code, 0);
    assert_eq!(repository.run_analysis().list_finding_locations(), ["zoned main.tf:1"]);
}

#[test]
fn custom_check_sees_same_fields_as_pools_json_output() {
    let arguments = "node_labels = { a = \"b\" }\n  node_taints = [\"a=b:NoSchedule\"]\n  node_count = 2\n  vnet_subnet_id = \"/x\"";
    let repository = create_project("", &format_pool_with_size("a", "\"Standard_D4ds_v5\"", arguments));
    let inventory_pool = repository.run_analysis().list_pools().pop().unwrap();
    let fields: Vec<_> =
        inventory_pool.as_object().unwrap().keys().map(|name| format!("{name} = pool.{name}")).collect();
    let message = format!("jsonencode({{ {} }})", fields.join(", "));
    repository.write_file(".poolint.hcl", format!("check \"a\" {{\n  assert = pool.system\n  message = {message}\n}}"));
    let actual: serde_json::Value =
        serde_json::from_str(expect_str(&repository.run_analysis().list_errors_and_warnings()[0]["message"])).unwrap();
    assert_eq!(actual, inventory_pool);
}

#[test]
fn policy_block_that_matches_no_pool_is_note_only_on_full_run() {
    let policy =
        "rule \"policy-undecided\" { severity = \"error\" }\nlabel \"a\" {\n  when = pool.spot\n  required = true\n}";
    let repository = create_project(policy, "");
    assert_eq!(repository.run_analysis().list_finding_locations(), ["policy-undecided .poolint.hcl:3"]);
    assert_eq!(repository.run_poolint(&[]).exit_code, 0);
    assert_contains(&repository.run_poolint(&["cluster.tf"]).stdout, "no findings");
}

#[test]
fn user_defined_vm_size_is_checked_against_limits() {
    let limit = "vm_sizes \"a\" { max_vcpus = 8 }\n";
    let format_policy_with_vcpus =
        |vcpus| format!("{limit}vm_size \"standard_d4s_v8\" {{\n  vcpus = {vcpus}\n  memory_gib = 16\n}}");
    let actual = [limit.into(), format_policy_with_vcpus(8), format_policy_with_vcpus(9)].map(|policy| {
        list_violated_rules(&create_project(&policy, &format_pool_with_size("a", "\"Standard_D4s_v8\"", "")))
    });
    assert_eq!(actual, [&["policy-undecided"][..], &[], &["vm-size-limit"]]);
}

#[test]
fn policy_finding_omits_sensitive_value() {
    let code = "variable \"team\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n".to_owned()
        + &format_aks_pool("a", "vm_size = \"Standard_D4ds_v5\"\n  node_labels = { team = var.team }");
    let policies = [
        "label \"team\" { values = [\"a\"] }",
        "classification {\n  key = \"team\"\n  when = !pool.system\n  level \"a\" {}\n}",
        "check \"a\" {\n  assert = pool.system\n  message = jsonencode(pool.labels)\n}",
        "check \"a\" { assert = tonumber(lookup(pool.labels, \"team\", 1)) > 0 }",
    ];
    for policy in policies {
        for format in ["pretty", "json"] {
            let output = create_project(policy, &code).run_poolint(&["--format", format, "--show-undecided"]);
            assert_eq!(output.exit_code, 1, "{policy}: {}", output.stdout);
            assert!(!output.stdout.contains("hunter2"), "{policy}: {}", output.stdout);
        }
    }
}

#[test]
fn config_option_selects_another_file() {
    let repository = create_project("", &format_pool_with_size("a", "\"Standard_E4ds_v5\"", ""));
    repository.write_file("ci/strict.hcl", VM_SIZE_POLICY);
    assert_eq!(
        [&[][..], &["--config", "ci/strict.hcl"]].map(|arguments| repository.run_poolint(arguments).exit_code),
        [0, 1]
    );
}

#[test]
fn empty_glob_alternative_matches() {
    let policy = "vm_sizes \"a\" { deny = [\"Standard_E4{,d}s_v5\"] }";
    for size in ["\"Standard_E4s_v5\"", "\"Standard_E4ds_v5\""] {
        assert_eq!(
            list_violated_rules(&create_project(policy, &format_pool_with_size("a", size, ""))),
            ["vm-size-denied"],
            "{size}"
        );
    }
}

#[test]
fn negated_or_oversized_glob_is_rejected() {
    let run_with_root_glob = |glob: &str| create_project(&format!("root \"{glob}\" {{}}"), "").run_poolint(&[]);
    let format_nested_glob = |depth| "{a,b*".repeat(depth) + &"}".repeat(depth);
    for (glob, expected_error) in [
        ("!keep".into(), "cannot be negated"),
        (format_nested_glob(100), "at most"),
        ("a*".repeat(300_000), "at most"),
        (format_nested_glob(32), "matches no directory"),
        ("a*".repeat(2048), "matches no directory"),
    ] {
        let output = run_with_root_glob(&glob);
        assert_eq!(output.exit_code, 2, "{}", output.stderr);
        assert_contains(&output.stderr, expected_error);
    }
}

#[test]
fn multiline_message_is_joined_into_one_line() {
    let policy = "check \"a\" {\n  assert = false\n  message = <<-EOT\n    two\n    lines\n  EOT\n}\n";
    for policy in [policy.into(), policy.replace('\n', "\r\n")] {
        assert_eq!(create_project(&policy, "").run_analysis().list_errors_and_warnings()[0]["message"], "two lines");
    }
}

#[test]
fn following_help_for_encrypted_var_file_makes_run_pass() {
    let repository = create_project(
        VM_SIZE_POLICY,
        &format!("variable \"size\" {{}}\n{}", format_pool_with_size("a", "var.size", "")),
    );
    repository.write_file("terraform.tfvars", "\0GITCRYPT\0");
    let finding = &repository.run_analysis().list_errors_and_warnings()[0];
    assert!(expect_str(&finding["message"]).contains("encrypted"), "{finding}");
    assert!(expect_str(&finding["help"]).contains("`exclude`"), "{finding}");
    repository.write_file(".poolint.hcl", format!("exclude = [\"terraform.tfvars\"]\n{VM_SIZE_POLICY}"));
    repository.write_file(".plain.tfvars", "size = \"Standard_D4s_v5\"");
    assert_eq!(repository.run_poolint(&["--var-file", ".plain.tfvars"]).exit_code, 0);
}
