//! The built-in stubs of public AKS and virtual network modules: small modules with the same node pools and networks.
//!
//! Version bounds are `(inclusive, exclusive)`. The subdirectory `""` is the top-level module of a repository, and an
//! empty `registry_address` means that the module is not in the registry.
//!
//! "AVM" is Azure Verified Modules, and "StatCan" is Statistics Canada, which publishes its modules on GitHub.

use super::{ModuleStub, StubFiles, StubSubdirectories, StubVersionBounds, embed_files};

/// Embeds the file `$dir/$stem.tf` for each `$stem`.
macro_rules! embed_files_in {
    ($dir:literal, [$($stem:literal),*]) => {
        embed_files![$(concat!($dir, "/", $stem, ".tf")),*]
    };
}

const fn build_statcan_pool_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    let repositories = &["terraform-azurerm-kubernetes-cluster-nodepool"];
    ModuleStub { registry_address: "", repositories, subdirectories: &[""], versions, files }
}

const fn build_statcan_infrastructure_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    let repositories = &[
        "terraform-azure-statcan-cloud-native-environment-infrastructure",
        "terraform-statcan-azure-cloud-native-environment-infrastructure",
    ];
    ModuleStub { registry_address: "", repositories, subdirectories: &[""], versions, files }
}

const fn build_statcan_network_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    let repositories = &["terraform-azure-statcan-aaw-network"];
    ModuleStub { registry_address: "", repositories, subdirectories: &[""], versions, files }
}

const fn build_aks_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    let repositories = &["terraform-azurerm-aks"];
    ModuleStub { registry_address: "Azure/aks/azurerm", repositories, subdirectories, versions, files }
}

const fn build_avm_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    let repositories = &["terraform-azurerm-avm-res-containerservice-managedcluster"];
    ModuleStub {
        registry_address: "Azure/avm-res-containerservice-managedcluster/azurerm",
        repositories,
        subdirectories,
        versions,
        files,
    }
}

const fn build_avm_network_stub(
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
) -> ModuleStub {
    let repositories = &["terraform-azurerm-avm-res-network-virtualnetwork"];
    ModuleStub {
        registry_address: "Azure/avm-res-network-virtualnetwork/azurerm",
        repositories,
        subdirectories,
        versions,
        files,
    }
}

const fn build_claranet_stub(versions: StubVersionBounds, files: StubFiles) -> ModuleStub {
    let repositories = &["terraform-azurerm-aks-light"];
    ModuleStub { registry_address: "claranet/aks-light/azurerm", repositories, subdirectories: &[""], versions, files }
}

/// The Azure stubs. Those of one module are in increasing order of version.
pub(super) const STUBS: &[ModuleStub] = &[
    build_statcan_pool_stub(("1.0.0", "1.0.1"), embed_files_in!("statcan-nodepool", ["main", "v1"])),
    // The tag v1.0.1 has the same input variables as v2.0.0.
    build_statcan_pool_stub(("1.0.1", "1.0.2"), embed_files_in!("statcan-nodepool", ["main", "v2", "v2.0.0"])),
    build_statcan_pool_stub(("1.0.2", "2.0.0"), embed_files_in!("statcan-nodepool", ["main", "v1"])),
    build_statcan_pool_stub(("2.0.0", "2.0.1"), embed_files_in!("statcan-nodepool", ["main", "v2", "v2.0.0"])),
    build_statcan_pool_stub(("2.0.1", "2.2.0"), embed_files_in!("statcan-nodepool", ["main", "v2", "v2.0.1"])),
    build_statcan_pool_stub(("2.2.0", "2.4.0"), embed_files_in!("statcan-nodepool", ["main", "v2", "v2.2"])),
    build_statcan_infrastructure_stub(("1.0.0", "1.1.0"), embed_files_in!("statcan-infrastructure", ["main"])),
    build_statcan_network_stub(("1.0.0", "1.3.13"), embed_files_in!("statcan-network", ["main"])),
    build_aks_stub(
        &[""],
        ("5.0.0", "6.8.0"),
        embed_files_in!("azure-aks", ["main", "before-v11", "before-v10", "before-v8", "v6"]),
    ),
    build_aks_stub(
        &[""],
        ("6.8.0", "7.0.0"),
        embed_files_in!(
            "azure-aks",
            ["main", "before-v11", "before-v10", "before-v8", "pool-keys", "pools-before-v8", "v6"]
        ),
    ),
    build_aks_stub(
        &[""],
        ("7.0.0", "8.0.0"),
        embed_files_in!(
            "azure-aks",
            ["main", "before-v11", "before-v10", "before-v8", "pool-keys", "pools-before-v8", "v7"]
        ),
    ),
    build_aks_stub(
        &[""],
        ("8.0.0", "9.0.0"),
        embed_files_in!("azure-aks", ["main", "before-v11", "before-v10", "pool-keys", "from-v8", "v8"]),
    ),
    build_aks_stub(
        &["", "v4"],
        ("9.0.0", "10.0.0"),
        embed_files_in!("azure-aks", ["main", "before-v11", "before-v10", "pool-keys", "from-v8", "v9"]),
    ),
    build_aks_stub(
        &["v4"],
        ("10.0.0", "11.0.0"),
        embed_files_in!("azure-aks", ["main", "before-v11", "from-v10", "pool-keys", "from-v8", "v10-azurerm4"]),
    ),
    build_aks_stub(
        &[""],
        ("10.0.0", "11.0.0"),
        embed_files_in!("azure-aks", ["main", "before-v11", "from-v10", "pool-keys", "from-v8", "v10"]),
    ),
    build_aks_stub(
        &[""],
        ("11.0.0", "11.6.0"),
        embed_files_in!("azure-aks", ["main", "from-v10", "pool-keys", "from-v8", "v11"]),
    ),
    build_avm_stub(&[""], ("0.1.0", "0.4.0"), embed_files_in!("azure-avm", ["azurerm"])),
    build_avm_stub(&[""], ("0.4.0", "0.7.2"), embed_files_in!("azure-avm", ["azapi", "pools", "v0.4"])),
    build_avm_stub(&[""], ("0.7.2", "0.9.0"), embed_files_in!("azure-avm", ["azapi", "pools", "v0.7.2"])),
    build_avm_stub(&["modules/agentpool"], ("0.4.0", "0.9.0"), embed_files_in!("azure-avm", ["agentpool", "pools"])),
    build_avm_network_stub(&["modules/subnet"], ("0.2.0", "0.23.0"), embed_files_in!("azure-avm-network", ["subnet"])),
    build_avm_network_stub(&[""], ("0.2.0", "0.23.0"), embed_files_in!("azure-avm-network", ["main"])),
    build_claranet_stub(("7.0.0", "7.2.0"), embed_files_in!("claranet-aks-light", ["main", "v7", "from-7.0.0"])),
    build_claranet_stub(("7.2.0", "7.7.1"), embed_files_in!("claranet-aks-light", ["main", "v7", "from-7.2.0"])),
    build_claranet_stub(("7.7.1", "7.10.0"), embed_files_in!("claranet-aks-light", ["main", "v7", "from-7.7.1"])),
    build_claranet_stub(("7.10.0", "8.0.0"), embed_files_in!("claranet-aks-light", ["main", "v7", "from-7.10.0"])),
    build_claranet_stub(("8.0.0", "8.3.0"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.0.0"])),
    build_claranet_stub(("8.3.0", "8.4.3"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.3.0"])),
    build_claranet_stub(("8.4.3", "8.6.0"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.4.3"])),
    build_claranet_stub(("8.6.0", "8.7.0"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.6.0"])),
    build_claranet_stub(("8.7.0", "8.12.1"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.7.0"])),
    build_claranet_stub(("8.12.1", "8.15.0"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.12.1"])),
    build_claranet_stub(("8.15.0", "8.17.0"), embed_files_in!("claranet-aks-light", ["main", "v8", "from-8.15.0"])),
];
