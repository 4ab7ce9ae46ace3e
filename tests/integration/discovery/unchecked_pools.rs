//! `pools-unchecked` reports node pools in provisioners, azapi resources and Karpenter manifests, and
//! does not report unrelated code.

use crate::support::{AKS_CLUSTER, KARPENTER_NODE_POOL, NO_FINDINGS, TestRepository};

/// Returns each finding in `files` as `rule file:line`.
fn list_findings(files: &[(&str, &str)]) -> Vec<String> {
    TestRepository::with_files(files).run_analysis().list_finding_locations()
}

/// Returns a resource with a `local-exec` provisioner that has `arguments`, and runs `command` from line 4.
fn format_provisioner(command: &str, arguments: &str) -> String {
    let provisioner =
        format!("provisioner \"local-exec\" {{\n    command = <<EOT\n{command}\nEOT\n    {arguments}\n  }}");
    format!("resource \"null_resource\" \"script\" {{\n  {provisioner}\n}}\n")
}

#[test]
fn command_that_creates_or_resizes_pool_is_reported() {
    let commands = [
        "az aks nodepool add -g rg --cluster-name ${var.cluster} -n gpu",
        "az aks nodepool update -n gpu --max-count 9",
        "set -e; if true; then sudo /usr/bin/az aks create -n main; fi",
        "gcloud --project p beta container node-pools create gpu",
        "az login && bash -c 'eksctl create ng --cluster main'",
        "AWS_PROFILE=ci aws --region eu-west-1 eks create-nodegroup --nodegroup-name gpu",
        "RESULT=$(doctl k8s cluster node-pool create main --name gpu)",
        "kops create ig gpu",
        "%{ for name in var.names }az aks nodepool add -n ${name}; %{ endfor }",
    ];
    for command in commands {
        let findings = list_findings(&[("main.tf", &format_provisioner(command, ""))]);
        assert_eq!(findings, ["pools-unchecked main.tf:4"], "{command}");
    }
    let multiline_command = format_provisioner("az aks \\\n  nodepool \\\n  add -n gpu", "");
    assert_eq!(list_findings(&[("main.tf", &multiline_command.replace('\n', "\r\n"))]).len(), 1);
}

#[test]
fn command_that_defines_no_pool_is_not_reported() {
    let commands = [
        "az aks get-credentials -g rg -n main",
        "az aks nodepool list --cluster-name main",
        "az aks nodepool update -n gpu --tags a=b",
        "az aks nodepool add --help",
        "aws eks update-kubeconfig --name main",
        "eksctl create iamserviceaccount --name app",
        "eksctl create cluster --without-nodegroup",
        "gcloud container clusters create-auto main",
        "gcloud container node-pools delete default-pool",
        "# az aks nodepool add -n gpu",
        "echo run az aks nodepool add next",
        "logger 'az aks nodepool add'",
        "cat <<HELP\naz aks nodepool add -n gpu\nHELP",
    ];
    for command in commands {
        assert_eq!(list_findings(&[("main.tf", &format_provisioner(command, ""))]), NO_FINDINGS, "{command}");
    }
    let destroy_time_provisioner = format_provisioner("az aks nodepool scale -c 0", "when = destroy");
    assert_eq!(list_findings(&[("main.tf", &destroy_time_provisioner)]), NO_FINDINGS);
}

#[test]
fn provisioner_is_reported_only_if_its_resource_has_instances() {
    let resource = format_provisioner("az aks nodepool add", "").replacen("{\n", "{ \n  count = var.pool_count\n", 1);
    let module = format!("{resource}variable \"pool_count\" {{}}\n");
    for (pool_count, expected) in [(0, &[][..]), (2, &["pools-unchecked gpu/main.tf:5"])] {
        let call = format!("module \"gpu\" {{\n  source = \"./gpu\"\n  pool_count = {pool_count}\n}}\n");
        assert_eq!(list_findings(&[("main.tf", &call), ("gpu/main.tf", &module)]), expected);
    }
}

#[test]
fn command_is_found_in_script_file_and_in_json_syntax() {
    let provisioner = format_provisioner("bash ${path.module}/add.sh", "");
    let findings = list_findings(&[("main.tf", &provisioner), ("add.sh", "#!/bin/sh\naz aks nodepool add -n gpu\n")]);
    assert_eq!(findings, ["pools-unchecked main.tf:3"]);
    let json =
        r#"{"resource": {"null_resource": {"gpu": {"provisioner": [{"local-exec": {"command": "az aks create"}}]}}}}"#;
    assert_eq!(list_findings(&[("main.tf.json", json)]), ["pools-unchecked main.tf.json:1"]);
}

#[test]
fn azapi_resource_is_reported_only_if_it_defines_or_resizes_pool() {
    let create = "azapi_resource";
    let update = "azapi_update_resource";
    let rows = [
        (create, "managedClusters", "{ properties = { agentPoolProfiles = [{ count = 1 }] } }", true),
        (create, "managedClusters", "var.body", true),
        (create, "managedclusters/agentpools", "{}", true),
        (update, "managedClusters/agentPools", "{ properties = { maxCount = 9 } }", true),
        (update, "managedClusters/agentPools", "jsonencode({ properties = { count = var.nodes } })", true),
        (update, "managedClusters", "jsonencode({ properties = { agentPoolProfiles = [{ count = 1 }] } })", true),
        (update, "managedClusters/agentPools", "{ properties = { orchestratorVersion = var.version } }", false),
        (update, "managedClusters", "jsonencode({ properties = { kubernetesVersion = var.version } })", false),
        (create, "managedClusters", "{ sku = { name = \"Automatic\" }, properties = {} }", false),
        (create, "managedClusters/managedNamespaces", "{}", false),
        (create, "fleets", "{}", false),
    ];
    for (resource_type, azure_type, body, is_reported) in rows {
        let arguments = format!("type = \"Microsoft.ContainerService/{azure_type}@${{var.api}}\"\n  body = {body}");
        let code = format!("resource \"{resource_type}\" \"aks\" {{\n  {arguments}\n}}\n");
        let expected = if is_reported { &["pools-unchecked main.tf:2"][..] } else { &[] };
        assert_eq!(list_findings(&[("main.tf", &code)]), expected, "{code}");
    }
}

#[test]
fn yaml_file_is_reported_only_if_it_declares_karpenter_pool() {
    let indented_node_pool = KARPENTER_NODE_POOL.replace('\n', "\n    ");
    let rows = [
        (KARPENTER_NODE_POOL.to_owned(), Some(2)),
        (format!("\u{feff}{}", KARPENTER_NODE_POOL.replace('\n', "\r\n")), Some(2)),
        (
            format!(
                "kind: Namespace\n---\n{}",
                KARPENTER_NODE_POOL.replace("v1\nkind: NodePool", "v1alpha5\nkind: \"Provisioner\"")
            ),
            Some(4),
        ),
        (
            format!(
                "{{{{- range .Values.pools }}}}\n{}{{{{- end }}}}\n",
                KARPENTER_NODE_POOL.replace("gpu", "{{ .name }}")
            ),
            Some(3),
        ),
        (format!("extraObjects:\n  - {indented_node_pool}"), Some(3)),
        (KARPENTER_NODE_POOL.replace("karpenter.sh/v1", "hypershift.openshift.io/v1beta1") + "# no karpenter\n", None),
        (KARPENTER_NODE_POOL.replace("NodePool", "NodeClaim"), None),
        ("kind: CustomResourceDefinition\nspec:\n  group: karpenter.sh\n  names:\n    kind: NodePool\n".into(), None),
        ("metadata:\n  ownerReferences:\n  - apiVersion: karpenter.sh/v1\n    kind: NodePool\nspec: {}\n".into(), None),
        (format!("# {}", KARPENTER_NODE_POOL.replace('\n', "\n# ")), None),
    ];
    for (content, expected_line) in rows {
        let expected = Vec::from_iter(
            expected_line.map(|expected_line| format!("pools-unchecked apps/pool.yaml:{expected_line}")),
        );
        assert_eq!(list_findings(&[("apps/pool.yaml", &content)]), expected, "{content}");
    }
}

#[test]
fn applied_yaml_file_is_not_reported_by_any_run() {
    let manifest = "variable \"enabled\" { default = false }\nvariable \"file\" { default = \"pool\" }\n\
        resource \"kubectl_manifest\" \"pool\" {\n  count = var.enabled ? 1 : 0\n  yaml_body = file(\"../apps/${var.file}.yaml\")\n}\n";
    let repository = TestRepository::with_files(&[
        ("cluster/main.tf", manifest),
        ("cluster/dev.tfvars", "enabled = false\n"),
        ("cluster/prod.tfvars", "enabled = true\n"),
        ("apps/main.tf", AKS_CLUSTER),
        ("apps/pool.yaml", KARPENTER_NODE_POOL),
    ]);
    for arguments in [&[][..], &["apps"], &["apps/pool.yaml"], &["--env", "dev"]] {
        let output = repository.run_poolint(arguments);
        assert_eq!(output.exit_code, 0, "{arguments:?}: {}", output.stdout);
    }
    // A manifest that a variable disables in every environment is not reported, like any other disabled node pool.
    repository.write_file("cluster/prod.tfvars", "enabled = false\n");
    repository.write_file("cluster/main.tf", manifest.replace("${var.file}", "pool"));
    repository.write_file("apps/other.yaml", KARPENTER_NODE_POOL);
    assert_eq!(repository.run_analysis().list_finding_locations(), ["pools-unchecked apps/other.yaml:2"]);
    assert_eq!(repository.run_poolint(&["cluster"]).exit_code, 0);
}

#[test]
fn unrelated_yaml_file_is_not_kept_in_memory() {
    let repository = TestRepository::with_files(&[("values.yaml", "karpenter: {}\n")]);
    assert!(repository.run_analysis().workspace.sources.find_by_path(&repository.dir.join("values.yaml")).is_none());
}

#[test]
fn karpenter_pool_in_heredoc_that_poolint_cannot_evaluate_is_reported() {
    let provisioner = KARPENTER_NODE_POOL.replace("v1\nkind: NodePool", "v1alpha5\nkind: Provisioner");
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}", KARPENTER_NODE_POOL.replace('\n', "\n  "));
    let rows = [
        (format!("resource \"helm_release\" \"raw\" {{\n  values = [<<EOT\n{KARPENTER_NODE_POOL}EOT\n  ]\n}}\n"), 2),
        (format!("resource \"kubectl_manifest\" \"old\" {{\n  yaml_body = <<EOT\n{provisioner}EOT\n}}\n"), 4),
        (format!("resource \"kubectl_manifest\" \"list\" {{\n  yaml_body = <<EOT\n{list}\nEOT\n}}\n"), 7),
        (format_provisioner(&format!("kubectl apply -f - <<YAML\n{KARPENTER_NODE_POOL}YAML"), ""), 6),
    ];
    for (code, expected_line) in rows {
        assert_eq!(
            list_findings(&[("main.tf", &code)]),
            [format!("pools-unchecked main.tf:{expected_line}")],
            "{code}"
        );
    }
}

/// No node pool matches the pod's `node_selector`. That is a finding unless Karpenter, which may add nodes, is
/// installed.
#[test]
fn karpenter_is_detected_only_from_identifiers() {
    let pod = "resource \"kubernetes_pod_v1\" \"app\" {\n  spec {\n    node_selector = { use = \"other\" }\n  }\n}\n";
    let rows = [
        ("resource \"helm_release\" \"scaler\" {\n  chart = \"karpenter\"\n}\n", true),
        ("module \"addons\" {\n  source = \"acme/addons/aws\"\n  enable_karpenter = true\n}\n", true),
        ("locals {\n  tags = { \"karpenter.sh/discovery\" = \"main\" }\n}\n", true),
        ("module \"addons\" {\n  source = \"acme/addons/aws\"\n  enable_karpenter = false\n}\n", false),
        ("locals {\n  tags = { note = \"we do not use karpenter\" }\n}\n", false),
        ("/*\nkarpenter\n*/\nvariable \"scaler\" {\n  description = <<EOT\nkarpenter: not yet\nEOT\n}\n", false),
    ];
    for (code, is_installed) in rows {
        let findings = list_findings(&[("main.tf", &format!("{AKS_CLUSTER}{pod}{code}"))]);
        assert_eq!(findings.is_empty(), is_installed, "{code}: {findings:?}");
    }
}

#[test]
fn ignore_comment_applies_in_terragrunt_and_yaml_files() {
    let comment = "# poolint: ignore[pools-unchecked] checked elsewhere\n";
    let unit = "terraform {\n  source = get_env(\"SOURCE\")\n}\n";
    let repository = TestRepository::with_files(&[
        ("aks/terragrunt.hcl", &*unit.replace("  source", &format!("{comment}  source"))),
        ("eks/terragrunt.hcl", &format!("{comment}include {{\n  path = \"../common.hcl\"\n}}\n")),
        ("common.hcl", unit),
        ("line.yaml", &KARPENTER_NODE_POOL.replace("kind:", &format!("# it's for GPUs\n{comment}kind:"))),
        ("file.yaml", &(comment.replace("ignore", "ignore-file") + KARPENTER_NODE_POOL)),
    ]);
    let analyzed = repository.run_analysis();
    assert_eq!(analyzed.list_finding_locations(), NO_FINDINGS);
    assert_eq!(analyzed.analysis.suppressed_count, 4);
}

#[test]
fn node_pool_template_that_no_root_applies_is_reported() {
    assert_eq!(list_findings(&[("gpu.yaml.tftpl", KARPENTER_NODE_POOL)]), ["pools-unchecked gpu.yaml.tftpl:2"]);
}
