//! Generates repositories that are large in one dimension.

use std::fs;
use std::path::Path;

/// A kind of generated repository, such as "subnets", that can be generated with any count of that item.
pub(crate) struct Shape {
    pub name: &'static str,
    /// The count that the scaling benchmark goes up to.
    pub max_count: usize,
    generate_files: fn(usize) -> Vec<(String, String)>,
}

/// Every kind of generated repository. The last one, "findings", has a finding in each node pool.
pub(crate) const SHAPES: [Shape; 9] = [
    Shape {
        name: "node pools in a var file",
        max_count: 10_000,
        generate_files: |count| generate_root_module("", &format_pools_variable(count, "NoSchedule")),
    },
    Shape { name: "node pools as blocks", max_count: 10_000, generate_files: generate_pool_blocks },
    Shape { name: "node pools as module calls", max_count: 10_000, generate_files: generate_module_calls },
    Shape { name: "subnets", max_count: 10_000, generate_files: generate_subnets },
    Shape { name: "clusters in one network", max_count: 1_000, generate_files: generate_clusters },
    Shape { name: "environments", max_count: 1_000, generate_files: generate_environments },
    Shape {
        name: "root modules",
        max_count: 1_000,
        generate_files: |count| {
            (0..count)
                .flat_map(|index| generate_root_module(&format!("r{index}/"), &format_pools_variable(5, "NoSchedule")))
                .collect()
        },
    },
    Shape { name: "module depth", max_count: 100, generate_files: generate_nested_modules },
    Shape {
        name: "findings",
        max_count: 10_000,
        generate_files: |count| generate_root_module("", &format_pools_variable(count, "NO_SCHEDULE")),
    },
];

impl Shape {
    /// Writes the repository of this shape with `count` items.
    pub(crate) fn write_repository(&self, count: usize) -> tempfile::TempDir {
        write_repository((self.generate_files)(count))
    }
}

/// Returns a new, empty temporary directory.
pub(crate) fn create_temp_dir() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("poolint").tempdir().expect("a temporary directory can be created")
}

/// Writes `files`, each a path and its content, to a temporary repository.
pub(crate) fn write_repository(files: Vec<(String, String)>) -> tempfile::TempDir {
    let dir = create_temp_dir();
    for (path, text) in files.into_iter().chain([(".git/HEAD".into(), String::new())]) {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))
            .and_then(|()| fs::write(&path, text))
            .expect("the file can be written");
    }
    dir
}

const NETWORK: &str = r#"
resource "azurerm_virtual_network" "main" {
  name          = "main"
  address_space = ["10.0.0.0/8"]
}
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.128.0.0/9"]
}
"#;

const CLUSTER: &str = r#"
resource "azurerm_kubernetes_cluster" "main" {
  name = "main"
  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    vnet_subnet_id = azurerm_subnet.nodes.id
  }
  network_profile {
    network_plugin = "azure"
    service_cidr   = "172.20.0.0/16"
    dns_service_ip = "172.20.0.10"
  }
}
"#;

const POOLS: &str = r#"
variable "pools" {
  type = map(object({
    size   = optional(string, "Standard_D8s_v5")
    labels = optional(map(string), {})
    taints = optional(list(string), [])
  }))
}
locals {
  labels = { owner = "platform" }
}
resource "azurerm_kubernetes_cluster_node_pool" "this" {
  for_each              = var.pools
  name                  = each.key
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vnet_subnet_id        = azurerm_subnet.nodes.id
  vm_size               = each.value.size
  auto_scaling_enabled  = true
  min_count             = 0
  max_count             = 5
  node_labels           = merge(local.labels, each.value.labels)
  node_taints           = each.value.taints
}
"#;

fn format_pools_variable(count: usize, effect: &str) -> String {
    let format_entry = |index: usize| {
        let level = ["public", "secret"][index % 2];
        let labels = format!("labels = {{ team = \"t{}\", classification = \"{level}\" }}", index / 4);
        format!(
            "  p{index} = {{\n    {labels}\n    taints = [\"classification={level}:NoSchedule\", \"team=t{}:{effect}\"]\n  }}\n",
            index / 4
        )
    };
    format!("pools = {{\n{}}}\n", (0..count).map(format_entry).collect::<String>())
}

fn generate_root_module(dir: &str, var_file_text: &str) -> Vec<(String, String)> {
    vec![
        (format!("{dir}main.tf"), [NETWORK, CLUSTER, POOLS].concat()),
        (format!("{dir}prod.tfvars"), var_file_text.into()),
    ]
}

fn generate_main_file(count: usize, format_block: impl Fn(usize) -> String) -> (String, String) {
    ("main.tf".into(), [NETWORK, CLUSTER, &(0..count).map(format_block).collect::<String>()].concat())
}

fn format_pool_block(label: &str, name: &str, cluster: &str) -> String {
    format!(
        "resource \"azurerm_kubernetes_cluster_node_pool\" \"{label}\" {{\n  name = {name}\n  kubernetes_cluster_id = {cluster}\n  \
         vm_size = \"Standard_D8s_v5\"\n  node_count = 2\n  node_labels = {{ team = {name} }}\n  node_taints = [\"team=${{{name}}}:NoSchedule\"]\n}}\n"
    )
}

const CLUSTER_ID: &str = "azurerm_kubernetes_cluster.main.id";
const MODULE_INPUTS: &str = "variable \"name\" { type = string }\nvariable \"cluster\" { type = string }\n";

fn format_module_call(label: &str, source: &str, name: &str, cluster: &str) -> String {
    format!("module \"{label}\" {{\n  source = \"{source}\"\n  name = {name}\n  cluster = {cluster}\n}}\n")
}

fn generate_pool_module(dir: &str) -> (String, String) {
    (format!("{dir}/main.tf"), MODULE_INPUTS.to_owned() + &format_pool_block("this", "var.name", "var.cluster"))
}

fn generate_pool_blocks(count: usize) -> Vec<(String, String)> {
    vec![generate_main_file(count, |index| {
        format_pool_block(&format!("p{index}"), &format!("\"p{index}\""), CLUSTER_ID)
    })]
}

fn generate_module_calls(count: usize) -> Vec<(String, String)> {
    vec![
        generate_main_file(count, |index| {
            format_module_call(&format!("p{index}"), "./pool", &format!("\"p{index}\""), CLUSTER_ID)
        }),
        generate_pool_module("pool"),
    ]
}

fn generate_nested_modules(depth: usize) -> Vec<(String, String)> {
    let generate_intermediate_module = |index: usize| {
        (
            format!("m{index}/main.tf"),
            MODULE_INPUTS.to_owned()
                + &format_module_call("next", &format!("../m{}", index + 1), "var.name", "var.cluster"),
        )
    };
    let root_file = generate_main_file(100, |index| {
        format_module_call(&format!("p{index}"), "./m1", &format!("\"p{index}\""), CLUSTER_ID)
    });
    (1..depth)
        .map(generate_intermediate_module)
        .chain([root_file, generate_pool_module(&format!("m{depth}"))])
        .collect()
}

fn format_subnet(index: usize) -> String {
    format!(
        "resource \"azurerm_subnet\" \"s{index}\" {{\n  name = \"s{index}\"\n  virtual_network_name = azurerm_virtual_network.main.name\n  \
         address_prefixes = [cidrsubnet(\"10.0.0.0/9\", 15, {index})]\n}}\n"
    )
}

fn generate_subnets(count: usize) -> Vec<(String, String)> {
    vec![generate_main_file(count, format_subnet)]
}

fn generate_clusters(count: usize) -> Vec<(String, String)> {
    let format_cluster = |index: usize| {
        CLUSTER.replace("\"main\"", &format!("\"c{index}\"")).replace("subnet.nodes", &format!("subnet.s{index}"))
    };
    vec![generate_main_file(count, |index| format_subnet(index) + &format_cluster(index))]
}

fn generate_environments(count: usize) -> Vec<(String, String)> {
    let var_file_text = format_pools_variable(5, "NoSchedule");
    generate_root_module("", &var_file_text)
        .into_iter()
        .chain((1..count).map(|index| (format!("envs/e{index}.tfvars"), var_file_text.clone())))
        .collect()
}
