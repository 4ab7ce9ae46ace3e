//! Modules, files and manifests that cannot be read. An input that fails `terraform init` or `terraform plan` fails the
//! run too.

use crate::support::{
    AKS_CLUSTER, KARPENTER_NODE_POOL, NO_FINDINGS, TestRepository, assert_contains, assert_not_contains,
    format_aks_pool, format_module_call, join_fields,
};

const VM_SIZE_POLICY: &str = "vm_sizes \"approved\" { allow = [\"m7i.*\"] }\n";

/// Returns each error and warning in `repository` as `severity rule`.
fn list_findings(repository: &TestRepository) -> Vec<String> {
    let findings = repository.run_analysis().list_errors_and_warnings();
    join_fields(&findings, &["severity", "rule"])
}

/// Returns a node pool resource whose `for_each` is `expression`.
fn format_pools_for_each(expression: &str) -> String {
    format_aks_pool("this", &format!("for_each = {expression}\n  name = each.key\n  vm_size = \"Standard_D4s_v5\""))
}

#[test]
fn missing_local_module_is_error_unless_root_is_unrelated_to_node_pools() {
    let rows = [
        (format_module_call("example", "../modules/workers", "size = \"Standard_M128s\""), true),
        (format_module_call("example", "../modules/platform", "count = 0"), true),
        (format_module_call("example", "../modules", "size = 1"), true),
        (format_module_call("example", "../modules/dns", "") + AKS_CLUSTER, true),
        (format_module_call("example", "../modules/compute", "") + AKS_CLUSTER, true),
        (format_module_call("example", "../modules/dns", ""), false),
    ];
    for (code, is_error) in rows {
        let repository = TestRepository::with_files(&[
            ("live/main.tf", &code),
            ("modules/compute/main.tf", &format_module_call("example", "../dns", "")),
        ]);
        let expected = if is_error { &["error module-unresolved"][..] } else { &[] };
        assert_eq!(list_findings(&repository), expected, "{code}");
    }
}

#[test]
fn missing_module_that_checkout_or_download_may_provide_is_not_error() {
    // Each row has the module source, and the path and content of another file. The loop replaces `NAME`.
    let rows = [
        ("./shared/NAME", ".gitmodules", "[submodule \"shared\"]\n\tpath = shared\n"),
        ("./shared/NAME", ".gitignore", "/shared/\n"),
        ("./shared/NAME", "Terrafile", "shared:\n  source: acme/shared\n"),
        ("./NAME", "NAME/main.tf.j2", ""),
        ("./generated/NAME", "README.md", ""),
        ("./vendor/modules/NAME", "README.md", ""),
        ("./.terraform/modules/NAME", "README.md", ""),
        ("./clones/terraform-aws-NAME", "README.md", ""),
        ("../other-repository/NAME", "README.md", ""),
    ];
    for (source, path, content) in rows {
        for (name, expected) in [("node-pool", &["warning module-unresolved"][..]), ("platform", &[])] {
            let code = format_module_call("example", &source.replace("NAME", name), "size = 1") + AKS_CLUSTER;
            let repository = TestRepository::with_files(&[("main.tf", &*code), (&path.replace("NAME", name), content)]);
            assert_eq!(list_findings(&repository), expected, "{source} with {path}");
        }
    }
    let repository =
        TestRepository::with_files(&[("main.tf", format_module_call("example", "./shared/node-pool", ""))]);
    std::fs::create_dir(repository.dir.join("shared")).unwrap();
    assert_eq!(list_findings(&repository), ["warning module-unresolved"]);
    // An initialized submodule that lacks the module is an error.
    repository.write_file(".gitmodules", "path = shared\n");
    repository.write_file("shared/.git", "");
    assert_eq!(list_findings(&repository), ["error module-unresolved"]);
}

#[test]
fn remote_module_is_reported_only_if_it_evidently_declares_pools() {
    let rows = [
        ("git::https://git.example.com/tf.git//install/modules/gke/", "", true),
        ("git::https://git.example.com/tf.git//azure/aks/cluster2", "", true),
        ("git::https://git.example.com/aks-module-kubernetes.git", "", true),
        ("git::https://git.example.com/platform-eks-cluster.git", "", true),
        ("git::https://git.example.com/monitoring-node-pool.git", "", true),
        ("oracle-terraform-modules/oke/oci", "", true),
        ("acme/workers/aws", "cluster_name = \"a\"\n  instance_type = \"m7i.large\"", true),
        ("acme/eks-node-group-iam-role/aws", "", false),
        ("acme/eks-addons/aws", "managed_node_groups = {}", false),
        ("acme/kubernetes/aws", "namespace = \"a\"", false),
        ("acme/gke-autopilot/google", "", false),
        ("acme/devops-agent-pool/azurerm", "vm_size = \"Standard_D4s_v5\"", false),
        ("acme/ecs-cluster/aws", "cluster_name = \"a\"\n  instance_type = \"m7i.large\"", false),
        ("terraform-aws-modules/eks/aws//modules/karpenter", "cluster_name = \"a\"", false),
    ];
    for (source, arguments, is_reported) in rows {
        let expected = if is_reported { &["warning module-unresolved"][..] } else { &[] };
        assert_eq!(
            list_findings(&TestRepository::with_files(&[(
                "main.tf",
                format_module_call("example", source, arguments)
            )])),
            expected,
            "{source}"
        );
    }
}

#[test]
fn summary_lists_only_modules_of_pools_and_networks() {
    let sources = ["acme/node-pool/aws", "acme/s3-bucket/aws", "acme/vpc/aws", "acme/vpc-endpoints/aws"];
    let calls = sources.iter().enumerate().map(|(index, source)| format_module_call(&format!("m{index}"), source, ""));
    let analyzed = TestRepository::with_files(&[("main.tf", calls.collect::<String>())]).run_analysis();
    assert_eq!(analyzed.analysis.coverage.unresolved_modules, ["acme/node-pool/aws", "acme/vpc/aws"]);
}

#[test]
fn finding_never_points_into_dot_terraform_even_if_module_source_is_local_path() {
    let module = format!(
        "variable \"name\" {{}}\n{}",
        format_aks_pool("this", "name = var.name\n  vm_size = \"Standard_Bogus\"")
    );
    let call = format_module_call("example", "./.terraform/modules/shared/pool", "name = \"Bad\"");
    let analyzed = TestRepository::with_files(&[("main.tf", call), (".terraform/modules/shared/pool/main.tf", module)])
        .run_analysis();
    assert!(
        analyzed.list_finding_locations().contains(&"pool-name-invalid main.tf:3".into()),
        "{:?}",
        analyzed.list_finding_locations()
    );
    assert_not_contains(&analyzed.to_json()["findings"].to_string(), ".terraform");
}

#[test]
fn missing_or_non_utf8_file_that_defines_pools_is_error() {
    let root_modules = [
        format_pools_for_each("yamldecode(file(\"${path.module}/pools.yaml\"))"),
        format_pools_for_each("local.config.pools")
            + "locals {\n  config = yamldecode(templatefile(\"pools.yaml\", {}))\n}\n",
        format_pools_for_each("true ? yamldecode(file(\"pools.yaml\")) : {}"),
        format_aks_pool("this", "name = \"apps\"\n  vm_size = trimspace(file(\"pools.yaml\"))"),
        format_aks_pool("this", "name = \"apps\"\n  node_taints = yamldecode(file(\"pools.yaml\"))"),
    ];
    for code in root_modules {
        let repository = TestRepository::with_files(&[("main.tf", &code)]);
        assert_eq!(list_findings(&repository), ["error invalid-expression"], "{code}");
        repository.write_file("pools.yaml", b"# caf\xe9\n");
        assert_eq!(list_findings(&repository), ["error invalid-expression"], "{code}");
        assert_contains(&repository.run_analysis().render_concise(), "`pools.yaml` is not valid UTF-8");
    }
}

#[test]
fn missing_file_guarded_by_try_can_or_fileexists_evaluates_to_fallback() {
    let expressions = [
        "try(yamldecode(file(\"pools.yaml\")), { apps = {} })",
        "can(file(\"pools.yaml\")) ? yamldecode(file(\"pools.yaml\")) : { apps = {} }",
        "fileexists(\"pools.yaml\") ? yamldecode(file(\"pools.yaml\")) : { apps = {} }",
    ];
    for expression in expressions {
        let repository = TestRepository::with_files(&[("main.tf", format_pools_for_each(expression))]);
        assert_eq!(list_findings(&repository), NO_FINDINGS, "{expression}");
        assert_eq!(repository.run_analysis().list_pools()[0]["name"], "apps", "{expression}");
    }
}

#[test]
fn unreadable_file_that_terraform_may_be_able_to_read_is_warning() {
    let rows = [
        ("yamldecode(file(\"pools.yaml\"))", ".gitignore", "*.yaml\n"),
        ("yamldecode(file(\"pools.yaml\"))", "pools.yaml", "\0GITCRYPT\0"),
        ("yamldecode(file(\"generated/pools.yaml\"))", "README.md", ""),
        ("yamldecode(file(\"../pools.yaml\"))", "README.md", ""),
        ("var.enabled ? yamldecode(file(\"pools.yaml\")) : {}", "variables.tf", "variable \"enabled\" {}\n"),
    ];
    for (expression, path, content) in rows {
        let repository =
            TestRepository::with_files(&[("main.tf", &*format_pools_for_each(expression)), (path, content)]);
        assert_eq!(list_findings(&repository), ["warning pools-unchecked"], "{expression} with {path}");
    }
}

#[test]
fn missing_script_or_key_is_not_reported() {
    let ssh_key_block =
        "linux_profile {\n    ssh_key {\n      key_data = file(\"id_rsa.pub\")\n    }\n  }\n  default_node_pool";
    let node_group = "resource \"aws_launch_template\" \"nodes\" {\n  user_data = filebase64(\"init.sh\")\n}\n\
        resource \"aws_eks_node_group\" \"nodes\" {\n  launch_template {\n    id = aws_launch_template.nodes.id\n  }\n}\n";
    for code in [&AKS_CLUSTER.replace("default_node_pool", ssh_key_block), node_group] {
        assert_eq!(list_findings(&TestRepository::with_files(&[("main.tf", code)])), NO_FINDINGS, "{code}");
    }
}

#[test]
fn unreadable_node_pool_manifest_is_reported() {
    let documents_data_source = "data \"kubectl_path_documents\" \"all\" {\n  pattern = \"*.yaml\"\n}\n";
    let format_kubectl_manifest =
        |arguments: &str| format!("resource \"kubectl_manifest\" \"gpu\" {{\n  {arguments}\n}}\n");
    let format_kubernetes_manifest =
        |arguments: &str| format!("resource \"kubernetes_manifest\" \"gpu\" {{\n  {arguments}\n}}\n");
    let single_document_roots = [
        format_kubectl_manifest("yaml_body = file(\"nodepool.yaml\")"),
        format_kubectl_manifest("yaml_body = templatefile(\"nodepool.yaml\", {})"),
        format_kubernetes_manifest("manifest = yamldecode(file(\"nodepool.yaml\"))"),
        format_kubernetes_manifest("count = var.enabled ? 1 : 0\n  manifest = yamldecode(file(\"nodepool.yaml\"))"),
    ];
    let multi_document_roots = [
        format_kubectl_manifest("for_each = data.kubectl_path_documents.all.manifests\n  yaml_body = each.value")
            + documents_data_source,
        format_kubernetes_manifest(
            "for_each = { for object in provider::kubernetes::manifest_decode_multi(file(\"nodepool.yaml\")) : \
             object.kind => object }\n  manifest = each.value",
        ),
    ];
    let malformed_contents = [
        KARPENTER_NODE_POOL.replace("cpu: 8}", "cpu: 8").into_bytes(),
        [b"# caf\xe9\n", KARPENTER_NODE_POOL.as_bytes()].concat(),
    ];
    let assert_reported = |code: &str, content: Option<&[u8]>| {
        let repository = TestRepository::with_files(&[("main.tf", code)]);
        if let Some(content) = content {
            repository.write_file("nodepool.yaml", content);
        }
        let findings = list_findings(&repository);
        assert_eq!(findings.len(), 1, "{code} with {:?}: {findings:?}", content.map(String::from_utf8_lossy));
        repository.write_file(".poolint.hcl", VM_SIZE_POLICY);
        assert!(list_findings(&repository)[0].starts_with("error"), "{code}");
    };
    for code in single_document_roots.iter().chain(&multi_document_roots) {
        for content in &malformed_contents {
            assert_reported(code, Some(content));
        }
    }
    for code in &single_document_roots {
        assert_reported(code, Some(format!("{KARPENTER_NODE_POOL}---\nkind: EC2NodeClass\n").as_bytes()));
        assert_reported(code, None);
    }
}

#[test]
fn unreadable_manifest_of_another_kind_is_not_reported() {
    let code =
        format!("{AKS_CLUSTER}resource \"kubectl_manifest\" \"app\" {{\n  yaml_body = file(\"ingress.yaml\")\n}}\n");
    let repository = TestRepository::with_files(&[("main.tf", code)]);
    assert_eq!(list_findings(&repository), NO_FINDINGS);
    repository.write_file("ingress.yaml", "kind: Deployment\nspec: [unclosed # not a NodePool\n");
    assert_eq!(list_findings(&repository), NO_FINDINGS);
}

#[test]
fn unreadable_file_is_one_error_under_policy() {
    for (path, expected) in [("size.txt", "error invalid-expression"), ("generated/size.txt", "error pools-unchecked")]
    {
        let code = format_aks_pool("this", &format!("name = \"apps\"\n  vm_size = file(\"{path}\")"));
        assert_eq!(
            list_findings(&TestRepository::with_files(&[("main.tf", &*code), (".poolint.hcl", VM_SIZE_POLICY)])),
            [expected]
        );
    }
}
