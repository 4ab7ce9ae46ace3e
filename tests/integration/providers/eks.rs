//! The EKS checks whose result depends on `ignore_changes` or on the cluster's CNI configuration.

use crate::support::{NO_FINDINGS, TestRepository, join_fields};

const EKS_CLUSTER: &str = r#"
module "vpc" {
  source          = "terraform-aws-modules/vpc/aws"
  version         = "6.0.0"
  cidr            = "10.0.0.0/16"
  azs             = ["eu-west-1a", "eu-west-1b"]
  private_subnets = ["10.0.0.0/24", "10.0.1.0/24"]
}

resource "aws_eks_cluster" "main" {
  name    = "main"
  version = "1.33"
  vpc_config {
    subnet_ids = module.vpc.private_subnets
  }
}
"#;

/// Returns each error and warning for [`EKS_CLUSTER`] and `code` as `severity check`.
fn list_failing_checks(code: &str) -> Vec<String> {
    let findings = TestRepository::with_files(&[("cluster.tf", EKS_CLUSTER), ("main.tf", code)])
        .run_analysis()
        .list_errors_and_warnings();
    join_fields(&findings, &["severity", "check"])
}

/// Returns a node group with the given `scaling_config` sizes, and the expression `ignore_changes` in its `lifecycle`.
fn format_node_group([min_size, desired_size, max_size]: [u32; 3], ignore_changes: &str) -> String {
    format!(
        r#"resource "aws_eks_node_group" "apps" {{
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "apps"
  subnet_ids      = module.vpc.private_subnets
  instance_types  = ["m5.large"]
  scaling_config {{
    min_size     = {min_size}
    desired_size = {desired_size}
    max_size     = {max_size}
  }}
  lifecycle {{
    ignore_changes = {ignore_changes}
  }}
}}
"#
    )
}

#[test]
fn desired_size_out_of_bounds_is_a_warning_if_ignore_changes_covers_it() {
    for ignore_changes in [
        "[scaling_config[0].desired_size]",
        "[tags, scaling_config.0.desired_size]",
        r#"["scaling_config.0.desired_size"]"#,
        r#"["scaling_config[0].desired_size"]"#,
        "[scaling_config[0]]",
        "[scaling_config]",
        "all",
        r#"["*"]"#,
    ] {
        for sizes in [[2, 1, 3], [2, 4, 3]] {
            let actual = list_failing_checks(&format_node_group(sizes, ignore_changes));
            assert_eq!(actual, ["warning eks-initial-desired-size-out-of-bounds"], "{ignore_changes}");
        }
    }
}

#[test]
fn desired_size_out_of_bounds_is_an_error_if_only_other_arguments_are_ignored() {
    for ignore_changes in ["[]", "[scaling_config[0].max_size]", r#"[tags["all"]]"#, r#"[labels["scaling_config"]]"#] {
        let actual = list_failing_checks(&format_node_group([2, 1, 3], ignore_changes));
        assert_eq!(actual, ["error eks-desired-size-out-of-bounds"], "{ignore_changes}");
    }
}

/// Returns the errors and warnings for `other_code` and a node group of 100 nodes. With the default IP allocation of
/// the VPC CNI, 100 nodes need more addresses than the subnets have.
fn check_large_node_group(other_code: &str) -> Vec<String> {
    list_failing_checks(&(format_node_group([1, 1, 100], "[]") + other_code))
}

#[test]
fn cni_keyword_outside_cni_configuration_keeps_ip_capacity_warning() {
    for code in [
        "",
        "/* We do not use\n   cilium or ENABLE_PREFIX_DELEGATION. */",
        r#"output "plugin" { value = "cilium" }"#,
        "variable \"unused\" {\n  description = <<-EOT\n    Set WARM_IP_TARGET for calico.\n  EOT\n  default = \"calico\"\n}",
        r#"locals { plans = ["cilium", "ENABLE_PREFIX_DELEGATION"] }"#,
        r#"resource "aws_s3_bucket" "cilium" { bucket = "calico" }"#,
        "module \"dns\" {\n  source = \"example/dns/aws\"\n  zone = \"calico.example.com\"\n  description = \"cilium\"\n}",
        "module \"dns\" {\n  source = \"example/dns/aws\"\n  tags = { Team = \"calico\" }\n  enable_cilium = false\n}",
        "resource \"helm_release\" \"cilium\" {\n  chart = \"grafana\"\n  values = [\"title: before cilium\"]\n}",
        "resource \"null_resource\" \"setup\" {\n  provisioner \"local-exec\" {\n    command = \"# cilium install\\ntrue\"\n  }\n}",
        "locals {\n  a = [local.b]\n  b = [local.a]\n  plugin = \"cilium\"\n}\nresource \"helm_release\" \"cycle\" { values = local.a }",
    ] {
        assert_eq!(check_large_node_group(code), ["warning ip-capacity"], "{code}");
    }
}

#[test]
fn cni_configuration_disables_default_ip_allocation() {
    for code in [
        r#"resource "helm_release" "cni" { chart = "cilium" }"#,
        r#"resource "helm_release" "cni" { repository = "https://docs.tigera.io/calico/charts" }"#,
        "variable \"chart\" { default = \"tigera-operator\" }\nresource \"helm_release\" \"cni\" { chart = var.chart }",
        "resource \"helm_release\" \"cni\" {\n  chart = \"aws-vpc-cni\"\n  set {\n    name = \"env.WARM_IP_TARGET\"\n    value = 2\n  }\n}",
        "resource \"kubernetes_env\" \"cni\" {\n  env {\n    name = \"ENABLE_PREFIX_DELEGATION\"\n    value = \"true\"\n  }\n}",
        "resource \"aws_instance\" \"bastion\" {\n  provisioner \"remote-exec\" {\n    inline = [\"kubectl set env ds aws-node MAX_ENI=1\"]\n  }\n}",
        "data \"http\" \"cni\" { url = \"https://example.com/calico.yaml\" }\nresource \"kubectl_manifest\" \"cni\" { yaml_body = data.http.cni.response_body }",
        r#"module "cni" { source = "example/cilium/helm" }"#,
        "module \"addons\" {\n  source = \"example/addons/aws\"\n  enable_calico = true\n}",
        "locals { env = { WARM_ENI_TARGET = \"0\" } }\nmodule \"addons\" {\n  source = \"example/addons/aws\"\n  cni = jsonencode({ env = local.env })\n}",
        "module \"pods\" {\n  source = \"example/subnets/aws\"\n  private_subnet_tags = { \"kubernetes.io/role/cni\" = 1 }\n}",
        r#"resource "aws_ec2_tag" "pods" { key = "kubernetes.io/role/cni" }"#,
        r#"resource "cilium" "main" {}"#,
        "variable \"target\" {}\nresource \"aws_eks_addon\" \"cni\" {\n  addon_name = \"vpc-cni\"\n  configuration_values = jsonencode({ env = { WARM_IP_TARGET = var.target } })\n}",
        "variable \"env\" {}\nresource \"aws_eks_addon\" \"cni\" {\n  addon_name = \"vpc-cni\"\n  configuration_values = jsonencode({ env = var.env })\n}",
    ] {
        assert_eq!(check_large_node_group(code), NO_FINDINGS, "{code}");
    }
}
