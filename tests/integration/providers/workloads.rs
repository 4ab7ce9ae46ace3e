//! Workloads are matched to node pools by the scheduling rules that Kubernetes documents. An unknown input leaves the
//! result undecided.

use serde_json::json;

use crate::support::{
    AKS_CLUSTER, AnalyzedRepository, NO_FINDINGS, TestRepository, expect_str, format_aks_pool, join_fields,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum SchedulingResult {
    Schedulable,
    Unschedulable,
    Undecided,
}
use SchedulingResult::{Schedulable, Undecided, Unschedulable};

const RULE: &str = "workload-unschedulable";

/// Returns a Pod manifest whose `spec` has the attributes in `spec`.
fn format_pod(spec: &str) -> String {
    let object = format!(r#"{{ apiVersion = "v1", kind = "Pod", metadata = {{ name = "p" }}, spec = {{ {spec} }} }}"#);
    format!("resource \"kubernetes_manifest\" \"pod\" {{\n  manifest = {object}\n}}\n")
}

/// Returns the manifest of a Karpenter NodePool `flex` whose `spec.template` has the attributes in `template`.
fn format_karpenter_pool(template: &str) -> String {
    let header = r#"apiVersion = "karpenter.sh/v1", kind = "NodePool", metadata = { name = "flex" }"#;
    format!(
        "resource \"kubernetes_manifest\" \"flex\" {{\n  manifest = {{ {header}, spec = {{ template = {{ {template} }} }} }}\n}}\n"
    )
}

fn analyze_code(code: &str) -> AnalyzedRepository {
    TestRepository::with_files(&[("main.tf", code)]).run_analysis()
}

/// Returns the result of `workload-unschedulable` for `code`.
fn check_scheduling(code: &str) -> SchedulingResult {
    let analyzed = analyze_code(code);
    if analyzed.list_errors_and_warnings().iter().any(|finding| finding["rule"] == RULE) {
        return Unschedulable;
    }
    if analyzed.analysis.undecided_checks.iter().any(|undecided| undecided.check.rule.as_str() == RULE) {
        Undecided
    } else {
        Schedulable
    }
}

/// Returns an AKS cluster with a labeled node pool `work` that also has `arguments`, followed by `other_code`.
fn format_cluster_with_work_pool(arguments: &str, other_code: &str) -> String {
    let base_arguments =
        "name = \"work\"\n  vm_size = \"Standard_D8s_v5\"\n  node_labels = { use = \"work\", cores = \"8\" }";
    format!("{AKS_CLUSTER}{}{other_code}", format_aks_pool("work", &format!("{base_arguments}\n  {arguments}")))
}

/// Returns a required node affinity. Each of `terms` is the `matchExpressions` of one node selector term.
fn format_node_affinity(terms: &[&str]) -> String {
    let terms: Vec<_> = terms.iter().map(|term| format!("{{ matchExpressions = [{term}] }}")).collect();
    let required =
        format!("requiredDuringSchedulingIgnoredDuringExecution = {{ nodeSelectorTerms = [{}] }}", terms.join(", "));
    format!("affinity = {{ nodeAffinity = {{ {required} }} }}")
}

fn format_requirement(key: &str, operator: &str, values: &[&str]) -> String {
    format!(r#"{{ key = "{key}", operator = "{operator}", values = {values:?} }}"#)
}

#[test]
fn tolerations_match_taints_as_in_kubernetes() {
    let rows = [
        ("k=v:NoSchedule", "", Unschedulable),
        ("k=v:NoExecute", "", Unschedulable),
        ("k=v:PreferNoSchedule", "", Schedulable),
        ("k=v:NoSchedule", r#"{ key = "k", operator = "Equal", value = "v", effect = "NoSchedule" }"#, Schedulable),
        ("k=v:NoSchedule", r#"{ key = "k", value = "v" }"#, Schedulable),
        ("k=v:NoSchedule", r#"{ key = "k", value = "w" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "k", value = "V" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "j", value = "v" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "k" }"#, Unschedulable),
        ("k=:NoSchedule", r#"{ key = "k" }"#, Schedulable),
        ("k=:NoSchedule", r#"{ key = "k", value = "v" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "k", operator = "Exists" }"#, Schedulable),
        ("k=v:NoSchedule", r#"{ key = "j", operator = "Exists" }"#, Unschedulable),
        ("k=v:NoExecute", r#"{ operator = "Exists" }"#, Schedulable),
        ("k=v:NoExecute", r#"{ operator = "Exists", effect = "NoSchedule" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "k", value = "v", effect = "NoExecute" }"#, Unschedulable),
        ("k=v:NoSchedule", r#"{ key = "k", value = "v", effect = "NO_SCHEDULE" }"#, Unschedulable),
        ("k=v:NoExecute", r#"{ key = "k", value = "v", effect = "NoExecute", tolerationSeconds = 60 }"#, Schedulable),
        (r#"k=v:NoSchedule", "j=v:NoSchedule"#, r#"{ key = "k", value = "v" }"#, Unschedulable),
        (
            r#"k=v:NoSchedule", "j=v:NoSchedule"#,
            r#"{ key = "k", value = "v" }, { key = "j", value = "v" }"#,
            Schedulable,
        ),
        (r#"k=v:NoSchedule", "k=v:NoExecute"#, r#"{ key = "k", value = "v" }"#, Schedulable),
        ("k=5:NoSchedule", r#"{ key = "k", operator = "Gt", value = "1" }"#, Undecided),
        ("k=v:NoSchedule", r#"{ key = "k", value = var.unknown }"#, Undecided),
        ("k=v:NoSchedule", r#"{ key = "j", value = var.unknown }"#, Unschedulable),
        ("k=${var.unknown}:NoSchedule", r#"{ key = "k", value = "${var.unknown}" }"#, Schedulable),
        ("node.cilium.io/agent-not-ready=true:NoExecute", "", Schedulable),
    ];
    for (taints, tolerations, expected) in rows {
        let spec = format!(r#"nodeSelector = {{ use = "work" }}, tolerations = [{tolerations}]"#);
        let code = format_cluster_with_work_pool(&format!("node_taints = [\"{taints}\"]"), &format_pod(&spec));
        assert_eq!(check_scheduling(&code), expected, "{taints} against {tolerations}");
    }
}

#[test]
fn node_selectors_and_affinities_match_labels_as_in_kubernetes() {
    let use_is_work = format_requirement("use", "In", &["work"]);
    let use_is_other = format_requirement("use", "In", &["other"]);
    let format_work_affinity = |key, operator, values| {
        format_node_affinity(&[&format!("{use_is_work}, {}", format_requirement(key, operator, values))])
    };
    let format_selector = |pairs: &str| format!("nodeSelector = {{ {pairs} }}");
    let rows = [
        (format_selector(r#"use = "work""#), Schedulable),
        (format_selector(r#"use = "Work""#), Unschedulable),
        (format_selector(r#"use = "work", cores = "8""#), Schedulable),
        (format_selector(r#"use = "work", cores = "4""#), Unschedulable),
        (format_selector(r#"team = "a""#), Unschedulable),
        (format_selector(r#"team = null"#), Schedulable),
        (format_selector(r#"use = var.unknown"#), Undecided),
        (format_selector(r#"use = var.unknown ? "work" : "other""#), Undecided),
        (format_selector(r#"use = var.unknown ? "one" : "other""#), Unschedulable),
        ("nodeSelector = var.unknown".into(), Undecided),
        (format_work_affinity("cores", "In", &["4", "8"]), Schedulable),
        (format_work_affinity("cores", "In", &["4", "16"]), Unschedulable),
        (format_work_affinity("cores", "NotIn", &["4"]), Schedulable),
        (format_work_affinity("cores", "NotIn", &["8"]), Unschedulable),
        (format_work_affinity("team", "NotIn", &["a"]), Schedulable),
        (format_work_affinity("cores", "Exists", &[]), Schedulable),
        (format_work_affinity("team", "Exists", &[]), Unschedulable),
        (format_work_affinity("cores", "DoesNotExist", &[]), Unschedulable),
        (format_work_affinity("team", "DoesNotExist", &[]), Schedulable),
        (format_work_affinity("cores", "Gt", &["7"]), Schedulable),
        (format_work_affinity("cores", "Gt", &["8"]), Unschedulable),
        (format_work_affinity("cores", "Lt", &["10"]), Schedulable),
        (format_work_affinity("cores", "Lt", &["8"]), Unschedulable),
        (format_work_affinity("use", "Gt", &["1"]), Unschedulable),
        (format_work_affinity("team", "Lt", &["1"]), Unschedulable),
        (format_node_affinity(&[&use_is_other, &use_is_work]), Schedulable),
        (format_node_affinity(&[&use_is_other, ""]), Unschedulable),
        (format_node_affinity(&[""]), Unschedulable),
        (format!("{}, {}", format_selector(r#"use = "work""#), format_node_affinity(&[&use_is_other])), Unschedulable),
        (format!("{}, {}", format_selector(r#"use = "other""#), format_node_affinity(&[&use_is_work])), Unschedulable),
        (format!(r#"{}, nodeName = "n1""#, format_selector(r#"use = "other""#)), Schedulable),
        (
            format_selector(r#""kubernetes.io/os" = "linux", "kubernetes.io/arch" = "amd64", agentpool = "work""#),
            Schedulable,
        ),
        (format_selector(r#""kubernetes.io/os" = "windows""#), Unschedulable),
        (format_selector(r#""kubernetes.io/arch" = "arm64""#), Unschedulable),
        (format_selector(r#""node.kubernetes.io/instance-type" = "Standard_D8s_v5""#), Schedulable),
        (format_selector(r#""node.kubernetes.io/instance-type" = "Standard_D16s_v5""#), Unschedulable),
        (format_selector(r#""kubernetes.azure.com/agentpool" = "gone""#), Unschedulable),
        (format_selector(r#""kubernetes.azure.com/scalesetpriority" = "spot""#), Unschedulable),
        (format_selector(r#""topology.kubernetes.io/zone" = "eastus-1""#), Undecided),
        (format_selector(r#""nvidia.com/gpu.present" = "true""#), Undecided),
    ];
    for (spec, expected) in rows {
        assert_eq!(check_scheduling(&format_cluster_with_work_pool("", &format_pod(&spec))), expected, "{spec}");
    }
}

#[test]
fn karpenter_requirements_define_possible_node_labels() {
    let rows = [
        (("In", &["a", "b"][..]), ("In", &["b"][..]), Schedulable),
        (("In", &["a", "b"]), ("In", &["c"]), Unschedulable),
        (("In", &["a", "b"]), ("NotIn", &["a"]), Schedulable),
        (("In", &["a"]), ("NotIn", &["a"]), Unschedulable),
        (("In", &["a"]), ("DoesNotExist", &[]), Unschedulable),
        (("Exists", &[]), ("In", &["any"]), Schedulable),
        (("NotIn", &["a"]), ("In", &["a"]), Unschedulable),
        (("NotIn", &["a"]), ("In", &["b"]), Schedulable),
        (("DoesNotExist", &[]), ("Exists", &[]), Unschedulable),
        (("Gt", &["4"]), ("In", &["5"]), Schedulable),
        (("Gt", &["4"]), ("In", &["4"]), Unschedulable),
        (("Gte", &["4"]), ("In", &["4"]), Schedulable),
    ];
    for ((pool_operator, pool_values), (pod_operator, pod_values), expected) in rows {
        let pool = format_karpenter_pool(&format!(
            "spec = {{ requirements = [{}] }}",
            format_requirement("tier", pool_operator, pool_values)
        ));
        let pool_name_requirement = format_requirement("karpenter.sh/nodepool", "In", &["flex"]);
        let spec = format_node_affinity(&[&format!(
            "{pool_name_requirement}, {}",
            format_requirement("tier", pod_operator, pod_values)
        )]);
        assert_eq!(
            check_scheduling(&format!("{AKS_CLUSTER}{pool}{}", format_pod(&spec))),
            expected,
            "{pool_operator} {pool_values:?} against {pod_operator} {pod_values:?}"
        );
    }
}

#[test]
fn karpenter_labels_exist_only_on_karpenter_nodes() {
    let key = "karpenter.k8s.aws/instance-family";
    let pool =
        format_karpenter_pool(&format!("spec = {{ requirements = [{}] }}", format_requirement(key, "In", &["m6i"])));
    for (family, expected) in [("m6i", Schedulable), ("g5", Unschedulable)] {
        let pod = format_pod(&format!(r#"nodeSelector = {{ "{key}" = "{family}" }}"#));
        assert_eq!(check_scheduling(&format!("{AKS_CLUSTER}{pool}{pod}")), expected, "{family}");
    }
}

#[test]
fn code_that_may_add_or_change_nodes_leaves_scheduling_undecided() {
    let unmatched_pod = format_pod(r#"nodeSelector = { use = "other" }"#);
    let format_helm_release = |chart: &str| format!("resource \"helm_release\" \"x\" {{\n  chart = \"{chart}\"\n}}\n");
    let format_kubectl_manifest =
        |body: &str| format!("resource \"kubectl_manifest\" \"x\" {{\n  yaml_body = {body}\n}}\n");
    let rows = [
        (String::new(), Unschedulable),
        (format_helm_release("karpenter"), Undecided),
        (format_helm_release("karpenter") + &format_karpenter_pool(""), Unschedulable),
        (format_helm_release("./karpenter-resources") + &format_karpenter_pool(""), Undecided),
        (format_aks_pool("maybe", "count = var.unknown ? 1 : 0\n  name = \"maybe\""), Undecided),
        ("module \"more\" {\n  source = \"example/node-pool/azurerm\"\n}\n".into(), Undecided),
        ("resource \"kubernetes_labels\" \"x\" {\n  kind = \"Node\"\n}\n".into(), Undecided),
        ("resource \"kubernetes_labels\" \"x\" {\n  kind = \"Namespace\"\n}\n".into(), Unschedulable),
        ("resource \"kubernetes_node_taint\" \"x\" {}\n".into(), Undecided),
        (format_kubectl_manifest("data.http.x.response_body"), Undecided),
        (format_kubectl_manifest(r#""kind: ConfigMap\ndata: ${var.unknown}""#), Unschedulable),
        ("provider \"kubernetes\" {\n  host = var.unknown\n}\n".into(), Unschedulable),
        ("data \"aws_eks_cluster\" \"x\" {}\nprovider \"kubernetes\" {\n  host = data.aws_eks_cluster.x.endpoint\n}\n".into(), Undecided),
        (AKS_CLUSTER.replace("main", "second"), Undecided),
    ];
    for (other_code, expected) in rows {
        assert_eq!(
            check_scheduling(&format_cluster_with_work_pool("", &(unmatched_pod.clone() + &other_code))),
            expected,
            "{other_code}"
        );
    }
}

#[test]
fn unparsable_node_pool_yaml_is_reported() {
    let invalid_yaml = r#""apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: [unclosed\n""#;
    for (resource_type, argument, expected) in [
        ("kubectl_manifest", format!("yaml_body = {invalid_yaml}"), "pools-unchecked main.tf:9"),
        ("kubernetes_manifest", format!("manifest = yamldecode({invalid_yaml})"), "invalid-expression main.tf:9"),
    ] {
        let analyzed = analyze_code(&format!("{AKS_CLUSTER}resource \"{resource_type}\" \"x\" {{\n  {argument}\n}}\n"));
        assert_eq!(analyzed.list_finding_locations(), [expected], "{resource_type}");
        assert_eq!(analyzed.analysis.coverage.pool_count, 1, "{resource_type}");
        assert_eq!(analyzed.analysis.undecided_checks.len(), 1, "{resource_type}");
    }
}

#[test]
fn root_module_with_only_unrelated_kubernetes_objects_has_no_findings() {
    let code = "resource \"kubectl_manifest\" \"x\" {\n  for_each = [1][3]\n  yaml_body = {}.gone\n}\n";
    let files =
        [("main.tf", code), ("pod.tf", &format_pod("nodeSelector = { a = 1, a = 2 }")), ("broken.tf", "locals {")];
    let analyzed = TestRepository::with_files(&files).run_analysis();
    assert_eq!(analyzed.list_finding_locations(), NO_FINDINGS);
    assert_eq!(analyzed.analysis.coverage.root_count, 0);
}

#[test]
fn pools_json_lists_karpenter_pool_with_partly_unknown_fields() {
    let yaml = "apiVersion: karpenter.sh/v1beta1\nkind: NodePool\nmetadata:\n  name: batch\nspec:\n  template:\n    \
        metadata:\n      labels:\n        team: ${team}\n    spec:\n      taints:\n        - {key: batch, effect: NoSchedule}\n      \
        requirements:\n        - {key: node.kubernetes.io/instance-type, operator: In, values: [m6i.large, m6g.large]}\n        \
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}\n";
    let code =
        "resource \"kubectl_manifest\" \"x\" {\n  yaml_body = templatefile(\"pool.yaml\", { team = var.unknown })\n}\n";
    let pools = TestRepository::with_files(&[("main.tf", code), ("pool.yaml", yaml)]).run_analysis().list_pools();
    let [pool] = pools.as_slice() else { panic!("{pools:?}") };
    assert_eq!(expect_str(&pool["name"]), "batch");
    assert_eq!(expect_str(&pool["cloud"]), "aws");
    assert_eq!(expect_str(&pool["file"]), "pool.yaml");
    assert_eq!(pool["vm_sizes"], json!(["m6g.large"]));
    assert_eq!(pool["taints"], json!(["batch:NoSchedule"]));
    assert_eq!(pool["max_nodes"], json!(null));
    assert_eq!(pool["unknown"], json!(["labels", "subnets"]));
}

#[test]
fn vm_size_policy_on_karpenter_pool_is_decided_by_catalog_or_undecided() {
    let require_instance_attribute =
        |name: &str, values| format_requirement(&format!("karpenter.k8s.aws/instance-{name}"), "In", values);
    let require_instance_types = |values| format_requirement("node.kubernetes.io/instance-type", "In", values);
    let rows = [
        ("max_vcpus = 16", String::new(), Some("policy-undecided")),
        ("max_vcpus = 16", require_instance_attribute("category", &["c", "m"]), Some("policy-undecided")),
        ("max_vcpus = 16", require_instance_attribute("cpu", &["4", "16"]), None),
        ("max_vcpus = 16", require_instance_attribute("cpu", &["32", "64"]), Some("vm-size-limit")),
        ("max_vcpus = 16", require_instance_attribute("family", &["m6i"]), Some("vm-size-limit")),
        (
            "max_vcpus = 16",
            format!(
                "{}, {}",
                require_instance_attribute("family", &["m6i"]),
                require_instance_attribute("size", &["large", "4xlarge"])
            ),
            None,
        ),
        (
            "max_vcpus = 16",
            format!(
                "{}, {}",
                require_instance_attribute("family", &["m6i", "m99z"]),
                require_instance_attribute("size", &["large"])
            ),
            Some("policy-undecided"),
        ),
        ("max_vcpus = 16", require_instance_types(&["m6i.large", "m6i.8xlarge"]), Some("vm-size-limit")),
        ("max_gpus = 0", require_instance_attribute("category", &["c", "m"]), None),
        (r#"allow = ["m6i.*"]"#, require_instance_attribute("family", &["m6i"]), None),
        (r#"allow = ["m6i.*"]"#, require_instance_attribute("family", &["m6i", "c6i"]), Some("vm-size-denied")),
        (r#"allow = ["m6i.*"]"#, require_instance_attribute("category", &["m"]), Some("policy-undecided")),
        (r#"allow = ["m6i.*"]"#, require_instance_attribute("category", &["r"]), Some("vm-size-denied")),
        (r#"deny = ["p*"]"#, require_instance_attribute("category", &["c"]), None),
        ("max_total_vcpus = 100", require_instance_types(&["m6i.large"]), Some("policy-undecided")),
    ];
    for (policy_argument, requirements, expected) in rows {
        let code = format_karpenter_pool(&format!("spec = {{ requirements = [{requirements}] }}"));
        let analyzed = TestRepository::with_files(&[
            ("main.tf", code),
            (".poolint.hcl", format!("vm_sizes \"all\" {{\n  {policy_argument}\n}}\n")),
        ])
        .run_analysis();
        let rules = join_fields(&analyzed.list_errors_and_warnings(), &["rule"]);
        assert_eq!(rules, Vec::from_iter(expected), "{policy_argument} against {requirements}");
    }
}
