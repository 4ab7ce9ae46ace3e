//! How var files are matched to root modules and named as environments, and how paths select root modules.

use crate::support::{AKS_CLUSTER, CommandOutput, NO_FINDINGS, TestRepository, expect_str, format_aks_pool};

/// Returns a root module with a node pool `apps` whose name is `var.name` and whose VM size is `var.size`.
fn format_root_module() -> String {
    format!(
        "variable \"name\" {{}}\nvariable \"size\" {{ default = null }}\n{AKS_CLUSTER}{}",
        format_aks_pool("apps", "name = var.name\n  vm_size = var.size")
    )
}

/// Analyzes `files` with the root module in `cluster/`. Returns each environment as `environment=pool_name`, where the
/// pool name is `?` if it is unknown.
fn list_environments(files: &[(&str, &str)]) -> Vec<String> {
    let repository = TestRepository::with_files(files);
    repository.write_file("cluster/main.tf", format_root_module());
    let pools = repository.run_analysis().list_pools();
    let apps_pools = pools.iter().filter(|pool| expect_str(&pool["address"]).ends_with("apps"));
    apps_pools
        .map(|pool| format!("{}={}", expect_str(&pool["environment"]), pool["name"].as_str().unwrap_or("?")))
        .collect()
}

const NAME_A: &str = "name = \"a\"";
const NAME_B: &str = "name = \"b\"";
const SIZE_ONLY: &str = "size = \"Standard_D2s_v5\"";

#[test]
fn environment_is_named_after_file_stem_or_directory() {
    assert_eq!(list_environments(&[]), ["default=?"]);
    assert_eq!(
        list_environments(&[("cluster/dev.tfvars", NAME_A), ("envs/prod.tfvars.json", r#"{"name": "b"}"#)]),
        ["dev=a", "prod=b"]
    );
    assert_eq!(
        list_environments(&[("envs/dev/terraform.tfvars", NAME_A), ("envs/prod/variables.tfvars", NAME_B)]),
        ["dev=a", "prod=b"]
    );
    assert_eq!(list_environments(&[("dev/aks.tfvars", NAME_A), ("prod/aks.tfvars", NAME_B)]), ["dev=a", "prod=b"]);
    assert_eq!(
        list_environments(&[("eu/prod/terraform.tfvars", NAME_A), ("us/prod/terraform.tfvars", NAME_B)]),
        ["eu/prod=a", "us/prod=b"]
    );
}

#[test]
fn generic_directory_name_is_skipped_in_environment_name() {
    assert_eq!(
        list_environments(&[("dev/terraform/stack.tfvars", NAME_A), ("prod/terraform/stack.tfvars", NAME_B)]),
        ["dev=a", "prod=b"]
    );
}

#[test]
fn var_files_in_one_directory_are_merged_unless_they_set_same_variable() {
    let complementary_files = [
        ("dev/names.tfvars", NAME_A),
        ("dev/sizes.tfvars", SIZE_ONLY),
        ("prod/names.tfvars", NAME_B),
        ("prod/sizes.tfvars", SIZE_ONLY),
    ];
    assert_eq!(list_environments(&complementary_files), ["dev=a", "prod=b"]);
    let conflicting_files = [
        ("dev/east.tfvars", NAME_A),
        ("dev/west.tfvars", NAME_B),
        ("prod/east.tfvars", NAME_A),
        ("prod/west.tfvars", NAME_B),
    ];
    assert_eq!(list_environments(&conflicting_files), ["dev/east=a", "dev/west=b", "prod/east=a", "prod/west=b"]);
}

#[test]
fn shared_var_file_has_lowest_precedence() {
    assert_eq!(
        list_environments(&[
            ("envs/common.tfvars", NAME_A),
            ("envs/dev.tfvars", SIZE_ONLY),
            ("envs/prod.tfvars", NAME_B)
        ]),
        ["dev=a", "prod=b"]
    );
    assert_eq!(list_environments(&[("cluster/common.tfvars", NAME_A)]), ["default=a"]);
    assert_eq!(
        list_environments(&[
            ("cluster/terraform.tfvars", NAME_A),
            ("cluster/dev.tfvars", SIZE_ONLY),
            ("cluster/prod.tfvars", NAME_B)
        ]),
        ["dev=a", "prod=b"]
    );
}

#[test]
fn var_file_matches_root_by_declared_variables_then_by_distance() {
    let other_root = ("other/main.tf", "variable \"name\" {}\nvariable \"zone\" {}\n");
    assert_eq!(list_environments(&[other_root, ("envs/dns.tfvars", "name = \"a\"\nzone = \"z\"")]), ["default=?"]);
    let commented_out_root = ("other/main.tf", "/*\nvariable \"name\" {}\n*/\n");
    assert_eq!(list_environments(&[commented_out_root, ("other/dev.tfvars", NAME_A)]), ["dev=a"]);
    assert_eq!(
        list_environments(&[other_root, ("other/dev.tfvars", NAME_A), ("cluster/prod.tfvars", NAME_B)]),
        ["prod=b"]
    );
}

#[test]
fn unreadable_var_file_makes_variables_unknown_instead_of_default() {
    let main = format_root_module().replace("variable \"name\" {}", "variable \"name\" { default = \"Not-Used\" }");
    for file in ["terraform.tfvars", "prod.tfvars"] {
        let analyzed =
            TestRepository::with_files(&[("main.tf", main.as_str()), (file, "\0GITCRYPT\0x")]).run_analysis();
        assert_eq!(analyzed.list_finding_locations(), vec![format!("pools-unchecked {file}:1")]);
        assert_eq!(analyzed.list_errors_and_warnings().len(), 1);
    }
}

#[test]
fn syntax_error_in_auto_loaded_var_file_is_error() {
    let analyzed = TestRepository::with_files(&[
        ("main.tf", format_root_module().as_str()),
        ("terraform.tfvars", "size = \nname = \"Bad\"\n"),
    ])
    .run_analysis();
    assert_eq!(
        analyzed.list_finding_locations(),
        ["syntax-error terraform.tfvars:1", "pool-name-invalid terraform.tfvars:2"]
    );
    assert_eq!(analyzed.list_errors_and_warnings().len(), 2);
}

#[test]
fn summary_lists_inputs_that_were_not_analyzed() {
    let unresolved_call = "module \"vault\" { source = \"acme/vault/azurerm\" }\n";
    let files = [
        ("main.tf", &*(format_root_module() + unresolved_call)),
        ("stray.tfvars", "key = 1"),
        ("live/terragrunt.hcl", "terraform {\n  source = \"tfr:///acme/dns/azurerm\"\n}\n"),
    ];
    insta::assert_snapshot!(TestRepository::with_files(&files).run_poolint(&["--show-undecided"]).stdout);
}

#[test]
fn later_command_line_value_overrides_earlier_one() {
    let repository = TestRepository::with_files(&[
        ("main.tf", format_root_module().as_str()),
        ("dev.tfvars", NAME_A),
        ("prod.tfvars", NAME_B),
    ]);
    let evaluate_name =
        |arguments: &[&str]| repository.run_poolint(&[&["eval", "var.name"], arguments].concat()).stdout;
    assert_eq!(evaluate_name(&["--env", "prod"]), "\"b\"\n");
    assert_eq!(evaluate_name(&["--var-file", "dev.tfvars", "--var", "name=c"]), "\"c\"\n");
    assert_eq!(evaluate_name(&["--var", "name=c", "--var-file", "dev.tfvars"]), "\"a\"\n");
    assert!(
        repository.run_poolint(&["eval", "var.name"]).stderr.starts_with("unknown: it differs between environments")
    );
}

#[test]
fn tf_var_variables_are_read_only_with_env_vars_flag() {
    let repository = TestRepository::with_files(&[("main.tf", "variable \"zones\" { type = list(number) }")]);
    let run_with_tf_var = |arguments: &[&str]| {
        CommandOutput::capture_output(repository.create_command(arguments).env("TF_VAR_zones", "[1, \"2\"]"))
    };
    assert_eq!(run_with_tf_var(&["eval", "var.zones", "--env-vars"]).stdout, "[1,2]\n");
    assert!(run_with_tf_var(&["eval", "var.zones"]).stderr.starts_with("unknown: `var.zones` has no value"));
}

#[test]
fn path_selects_root_modules_that_contain_or_read_it() {
    let format_root_with_pool_name =
        |name: &str| format!("{AKS_CLUSTER}{}", format_aks_pool("apps", &format!("name = {name}")));
    let repository = TestRepository::with_files(&[
        ("a/main.tf", "module \"pool\" { source = \"../modules/pool\" }"),
        ("modules/pool/main.tf", &format_root_with_pool_name("\"In-Module\"")),
        ("b/main.tf", &format_root_module()),
        ("envs/prod.tfvars", "name = \"In-Vars\""),
        ("c/main.tf", &format_root_with_pool_name("yamldecode(file(\"../data/pool.yaml\")).name")),
        ("data/pool.yaml", "name: In-Yaml"),
        ("README.md", ""),
    ]);
    let check_path = |path: &str| {
        repository
            .run_analysis_with_options(|options| options.selection.paths = vec![path.into()])
            .list_finding_locations()
    };
    assert_eq!(check_path("modules/pool/main.tf"), ["pool-name-invalid modules/pool/main.tf:10"]);
    assert_eq!(check_path("a"), check_path("modules"));
    assert_eq!(check_path("envs/prod.tfvars"), ["pool-name-invalid envs/prod.tfvars:1"]);
    assert_eq!(check_path("data/pool.yaml"), ["pool-name-invalid data/pool.yaml:1"]);
    assert_eq!(check_path("README.md"), NO_FINDINGS);
    assert_eq!(check_path(".").len(), 3);
}

#[cfg(unix)]
#[test]
fn symlinked_file_is_reported_once_at_its_target() {
    let repository = TestRepository::with_files(&[
        ("shared/pool.txt", format!("{AKS_CLUSTER}{}", format_aks_pool("apps", "name = \"Bad\""))),
        ("a/x.tf", String::new()),
        ("b/x.tf", String::new()),
    ]);
    for root in ["a", "b"] {
        std::os::unix::fs::symlink("../shared/pool.txt", repository.dir.join(root).join("pool.tf")).unwrap();
    }
    let analyzed =
        repository.run_analysis_with_options(|options| options.selection.paths = vec!["shared/pool.txt".into()]);
    assert_eq!(analyzed.list_finding_locations(), ["pool-name-invalid shared/pool.txt:10"]);
    assert_eq!(analyzed.list_errors_and_warnings()[0]["roots"], serde_json::json!(["a", "b"]));
}

#[test]
fn var_file_under_tests_that_matches_child_module_is_not_environment_of_caller() {
    let inputs = format!("{NAME_A}\n{SIZE_ONLY}\nowner = \"b\"");
    let list_environments_with_var_file_in = |dir| {
        list_environments(&[
            ("cluster/calls.tf", "module \"project\" { source = \"../modules/project\" }"),
            ("modules/project/main.tf", "variable \"name\" {}\nvariable \"size\" {}\nvariable \"owner\" {}"),
            (&format!("{dir}/first.tfvars"), &inputs),
        ])
    };
    assert_eq!(list_environments_with_var_file_in("tests/project"), ["default=?"]);
    assert_eq!(list_environments_with_var_file_in("envs"), ["first=a"]);
}

#[test]
fn var_file_matching_several_roots_prefers_root_named_in_its_path() {
    let list_pool_names = |files: &[(&str, &str)]| {
        let repository = TestRepository::with_files(files);
        for dir in ["east", "west"] {
            repository.write_file(&format!("{dir}/main.tf"), format_root_module());
        }
        let pools = repository.run_analysis().list_pools();
        let apps_pools = pools.iter().filter(|pool| expect_str(&pool["address"]).ends_with("apps"));
        Vec::from_iter(apps_pools.map(|pool| format!("{}={}", expect_str(&pool["root"]), expect_str(&pool["name"]))))
    };
    assert_eq!(
        list_pool_names(&[("envs/east/prod.tfvars", NAME_A), ("envs/west/prod.tfvars", NAME_B)]),
        ["east=a", "west=b"]
    );
    assert_eq!(list_pool_names(&[("vars/east.tfvars", NAME_A), ("vars/west.tfvars", NAME_B)]), ["east=a", "west=b"]);
    assert_eq!(list_pool_names(&[("vars/east.tfvars", NAME_A)]), ["east=a", "west=a"]);
    assert_eq!(list_pool_names(&[("envs/prod/terraform.tfvars", NAME_A)]), ["east=a", "west=a"]);
}

#[test]
fn var_file_inside_root_directory_matches_only_that_root() {
    let other_root = ("vault/main.tf", "variable \"name\" {}\nvariable \"sku\" {}");
    let var_file = "name = \"b\"\nsku = \"x\"\nsize = \"y\"";
    let extra_variable = ("cluster/more.tf", "variable \"sku\" {}");
    assert_eq!(
        list_environments(&[other_root, extra_variable, ("vault/env/dev/terraform.tfvars", var_file)]),
        ["default=?"]
    );
    assert_eq!(list_environments(&[other_root, extra_variable, ("env/dev/terraform.tfvars", var_file)]), ["dev=b"]);
}

#[test]
fn var_file_of_child_module_is_not_environment_of_caller() {
    let call = ("cluster/call.tf", "module \"hub\" { source = \"../hub\" }");
    assert_eq!(
        list_environments(&[call, ("hub/main.tf", "variable \"name\" {}"), ("hub/terraform.tfvars", NAME_A)]),
        ["default=?"]
    );
}

#[test]
fn backend_config_file_is_not_environment() {
    let backend_variables = ("cluster/more.tf", "variable \"bucket\" {}\nvariable \"prefix\" {}");
    let backend_config = "bucket = \"state\"\nprefix = \"dev\"";
    assert_eq!(
        list_environments(&[
            backend_variables,
            ("cluster/dev.tfvars", NAME_A),
            ("cluster/backend.tfvars", backend_config)
        ]),
        ["dev=a"]
    );
    assert_eq!(list_environments(&[("cluster/backend.tfvars", NAME_A)]), ["backend=a"]);
}

#[test]
fn legacy_terragrunt_config_is_not_environment() {
    let terragrunt_config = "terragrunt = {\n  terraform {\n    source = \"../dns\"\n  }\n}\n";
    assert_eq!(list_environments(&[("live/dns/terraform.tfvars", terragrunt_config)]), ["default=?"]);
}

#[test]
fn angle_placeholder_is_unknown_only_in_sample_var_file_and_template_placeholder_in_any() {
    assert_eq!(list_environments(&[("cluster/sample.tfvars", "name = \"<pool name>\"")]), ["sample=?"]);
    assert_eq!(list_environments(&[("cluster/prod.tfvars", "name = \"<pool>\"")]), ["prod=<pool>"]);
    assert_eq!(list_environments(&[("cluster/prod.tfvars", "name = \"#{pool}#\"")]), ["prod=?"]);
}
