//! Tests of `.poolint.hcl` and ignore comments.

mod config;
mod documentation;
mod ignore_comments;
mod mutations;
mod projects;
mod scope;
mod undecided;

use crate::support::{AKS_CLUSTER, TestRepository, format_aks_pool, join_fields};

/// A policy that allows only D-series VM sizes.
const VM_SIZE_POLICY: &str = "vm_sizes \"approved\" { allow = [\"Standard_D*\"] }\n";

/// Creates a repository with `config` in `.poolint.hcl`, an AKS cluster in `cluster.tf` and `code` in `main.tf`.
fn create_project(config: &str, code: &str) -> TestRepository {
    TestRepository::with_files(&[(".poolint.hcl", config), ("cluster.tf", AKS_CLUSTER), ("main.tf", code)])
}

/// Returns a node pool named `name`, with the expression `vm_size` on its fourth line and `arguments` after it.
fn format_pool_with_size(name: &str, vm_size: &str, arguments: &str) -> String {
    format_aks_pool(name, &format!("name = \"{name}\"\n  vm_size = {vm_size}\n  {arguments}"))
}

/// Returns the rule of each error and warning in `repository`.
fn list_violated_rules(repository: &TestRepository) -> Vec<String> {
    join_fields(&repository.run_analysis().list_errors_and_warnings(), &["rule"])
}
