//! Reads an AKS node pool: the `default_node_pool` block of a cluster, or a node pool resource.

use super::arguments::{RenamedArgument, bypasses_azurerm, read_version};
use super::cloud::AKS;
use super::network::AzureNetworks;
use super::scaling::{read_scaling_config, read_upgrade_settings};
use crate::descriptors::constraints::aks;
use crate::model::aks::{
    AksCluster, AksNodePool, CRITICAL_ADDONS_TAINT_KEY, IgnoredChanges, NetworkMode, NodePoolArgumentNames,
    SPOT_PRIORITY_KEY,
};
use crate::model::{ConstrainedName, Label, Model, NameFormat, NodeSize, Os, Pool, SubnetRef, Symbolic, Taint};
use crate::providers::builder::ModelBuilder;
use crate::providers::node_settings;
use crate::providers::reader::{BlockReader, convert_to_symbolic};
use crate::source::Str;
use crate::value::Type;
use crate::workspace::VersionRange;

const POOL_NAME_FORMAT: NameFormat = NameFormat {
    constraint: &aks::POOL_NAME,
    display_name: "`name`",
    max_length: 12,
    is_valid_first_char: |character| character.is_ascii_lowercase(),
    is_valid_char: is_lowercase_alphanumeric,
    is_valid_last_char: is_lowercase_alphanumeric,
    reserved_names: &["aksmanagedap"],
    help: "set `name` to at most 12 lowercase letters and digits, starting with a letter",
};

const ROTATION_NAME_FORMAT: NameFormat = NameFormat {
    display_name: "`temporary_name_for_rotation`",
    help: "set `temporary_name_for_rotation` to at most 12 lowercase letters and digits, starting with a letter",
    ..POOL_NAME_FORMAT
};

const WINDOWS_POOL_NAME_FORMAT: NameFormat = NameFormat {
    constraint: &aks::WINDOWS_POOL_NAME,
    max_length: 6,
    help: "with `os_type = \"Windows\"`, set `name` to at most 6 lowercase letters and digits, starting with a letter",
    ..POOL_NAME_FORMAT
};

fn is_lowercase_alphanumeric(character: char) -> bool {
    character.is_ascii_lowercase() || character.is_ascii_digit()
}

/// The block of one node pool, and the cluster, networks and azurerm versions that its settings depend on.
pub(super) struct NodePoolReader<'a, 'e, 'w> {
    pub block: &'a BlockReader<'e, 'w>,
    pub cluster: &'a AksCluster,
    pub networks: &'a AzureNetworks,
    /// The azurerm versions that the configuration allows.
    pub azurerm_versions: VersionRange,
    /// Whether `block` is the `default_node_pool` of `cluster`.
    pub is_default: bool,
}

impl NodePoolReader<'_, '_, '_> {
    /// Adds the node pool to the model of `builder`, and returns its AKS-specific settings.
    pub(crate) fn add_to_model(&self, builder: &mut ModelBuilder) -> AksNodePool {
        let Self { block, cluster, networks, azurerm_versions, is_default } = *self;
        // Some modules call the Azure API directly, so the validation of azurerm does not apply to their node pools.
        let uses_azurerm = !bypasses_azurerm(block);
        let name = block.get_string("name");
        let is_spot = block.get_non_empty_string("priority").eq_ignore_case("Spot");
        let os = read_os_type(block);
        let sizes = vec![read_vm_size(block)];
        let pod_subnet = networks.resolve_subnet(block, "pod_subnet_id");
        let has_pod_subnet_id = block.get_non_empty_string("pod_subnet_id").is_set();
        let only_critical_addons_enabled = block.get_bool("only_critical_addons_enabled").unwrap_or(false);
        let upgrade_settings = read_upgrade_settings(block);
        let (is_autoscaling, auto_scaling_name) = self.read_renamed_bool(&RenamedArgument::AUTO_SCALING_ENABLED);
        let (has_public_ip, _) = self.read_renamed_bool(&RenamedArgument::NODE_PUBLIC_IP_ENABLED);
        let (has_host_encryption, host_encryption_name) =
            self.read_renamed_bool(&RenamedArgument::HOST_ENCRYPTION_ENABLED);
        let (zones, zones_name) =
            RenamedArgument::ZONES.read_value_and_name(azurerm_versions, |name| block.get_string_list(name));

        let mut scaling = read_scaling_config(block, is_autoscaling, &is_spot, &upgrade_settings, is_default);
        if is_default && uses_azurerm {
            scaling.desired_count_constraint = Some(&aks::NODE_COUNT_OUTSIDE_BOUNDS);
        }
        let pool = Pool {
            constrained_names: read_constrained_names(block, &name, &os),
            has_gpu: NodeSize::any_has_gpu(&sizes),
            labels: read_node_labels(block, &is_spot),
            taints: read_node_taints(block, &only_critical_addons_enabled, &is_spot),
            max_pods: read_max_pods(block, &cluster.network_mode, &has_pod_subnet_id),
            max_pods_argument: Some("max_pods"),
            max_pods_limits: Some((&aks::MAX_PODS_RANGE, 10..=250)),
            is_system: self.read_is_system(),
            version: read_version(block, "orchestrator_version"),
            version_argument: Some("orchestrator_version"),
            subnets: vec![self.read_node_subnet(&builder.model)],
            name: name.clone(),
            scaling,
            has_public_ip,
            has_host_encryption,
            zones,
            vm_sizes: sizes,
            vm_size_argument: Some("vm_size"),
            is_spot,
            os,
            ..Pool::new(block.build_resource_info("node pool", &name), &AKS, cluster.id)
        };
        AksNodePool {
            id: builder.add_pool(pool, block),
            is_default,
            azurerm_versions: uses_azurerm.then_some(azurerm_versions),
            has_vnet_subnet_id: block.get_non_empty_string("vnet_subnet_id").is_set(),
            has_pod_subnet_id,
            pod_subnet,
            only_critical_addons_enabled,
            os_sku: block.get_non_empty_string("os_sku"),
            os_disk_type: block.get_non_empty_string("os_disk_type"),
            os_disk_size_gb: block.get_integer("os_disk_size_gb"),
            scale_down_mode: block.get_non_empty_string("scale_down_mode"),
            fips_enabled: block.get_bool("fips_enabled").unwrap_or(false),
            gpu_instance: block.get_non_empty_string("gpu_instance"),
            has_linux_os_config: block.get_block("linux_os_config").is_present(),
            eviction_policy: block.get_non_empty_string("eviction_policy"),
            spot_max_price: convert_to_symbolic(&block.get_value("spot_max_price"), &Type::Number, |price| {
                price.as_number().cloned()
            }),
            upgrade_settings,
            ignored_changes: IgnoredChanges {
                node_taints: block.ignores_changes("node_taints"),
                eviction_policy: block.ignores_changes("eviction_policy"),
                vnet_subnet_id: block.ignores_changes("vnet_subnet_id"),
            },
            argument_names: NodePoolArgumentNames {
                auto_scaling_enabled: auto_scaling_name,
                host_encryption_enabled: host_encryption_name,
                zones: zones_name,
            },
        }
    }

    /// Returns the value of `argument`, which defaults to `false`, and the name that messages should use for it.
    fn read_renamed_bool(&self, argument: &RenamedArgument) -> (Symbolic<bool>, &'static str) {
        let (value, name) = argument.read_value_and_name(self.azurerm_versions, |name| self.block.get_bool(name));
        (value.unwrap_or(false), name)
    }

    fn read_is_system(&self) -> Symbolic<bool> {
        if self.is_default {
            Symbolic::known_without_origin(true)
        } else {
            self.block.get_non_empty_string("mode").eq_ignore_case("System")
        }
    }

    /// Returns the subnet in `vnet_subnet_id`. If that is unset, AKS uses the subnet of the default node pool.
    fn read_node_subnet(&self, model: &Model) -> Symbolic<Option<SubnetRef>> {
        let default_pool_subnet = match self.cluster.get_default_pool() {
            Some(default_pool) => &model[default_pool.id].subnets[0],
            None => &Symbolic::new_unset(),
        };
        self.networks.resolve_subnet(self.block, "vnet_subnet_id").or_if_unset(default_pool_subnet)
    }
}

fn read_os_type(block: &BlockReader) -> Symbolic<Os> {
    let is_windows = block.get_non_empty_string("os_type").eq_ignore_case("Windows");
    is_windows.map(|is_windows| if *is_windows { Os::Windows } else { Os::Linux })
}

fn read_vm_size(block: &BlockReader) -> NodeSize {
    let vm_size = block.get_non_empty_string("vm_size");
    let default_size = Symbolic::new_unmodeled("`vm_size` is not set, so AKS selects it", vm_size.origin.clone());
    NodeSize::new(vm_size.unwrap_or_symbolic(&default_size), &AKS)
}

/// Returns `name` and `temporary_name_for_rotation`, each with the format that AKS requires of it.
fn read_constrained_names(
    block: &BlockReader,
    name: &Symbolic<Option<Str>>,
    os: &Symbolic<Os>,
) -> Vec<ConstrainedName> {
    let name_format = if os.as_known() == Some(&Os::Windows) { &WINDOWS_POOL_NAME_FORMAT } else { &POOL_NAME_FORMAT };
    let rotation_name = block.get_non_empty_string("temporary_name_for_rotation");
    vec![
        ConstrainedName { text: name.clone(), format: name_format },
        ConstrainedName { text: rotation_name, format: &ROTATION_NAME_FORMAT },
    ]
}

/// Returns `max_pods`, or the default of AKS for `network_mode`.
fn read_max_pods(
    block: &BlockReader,
    network_mode: &Symbolic<NetworkMode>,
    has_pod_subnet_id: &Symbolic<bool>,
) -> Symbolic<Option<i64>> {
    let default_max_pods = network_mode.and_then(|mode, _| match mode {
        NetworkMode::NodeSubnet => has_pod_subnet_id
            .if_else(&Symbolic::known_without_origin(Some(110)), &Symbolic::known_without_origin(Some(30))),
        NetworkMode::Overlay => Symbolic::known_without_origin(Some(250)),
        NetworkMode::Kubenet => Symbolic::known_without_origin(Some(110)),
        NetworkMode::Unspecified | NetworkMode::BringYourOwnCni => Symbolic::new_unset(),
    });
    // azurerm omits `max_pods = 0` from the API request.
    let max_pods = block.get_integer("max_pods").map(|max_pods| max_pods.filter(|count| *count != 0));
    max_pods.or_if_unset(&default_max_pods)
}

fn read_node_labels(block: &BlockReader, is_spot: &Symbolic<bool>) -> Vec<Label> {
    let mut labels = node_settings::read_labels(block, "node_labels", &AKS);
    // A Spot node pool may declare the otherwise reserved label that AKS adds to it.
    if is_spot.as_known() != Some(&false) {
        for label in &mut labels {
            if label.key.as_known().is_some_and(|key| key == SPOT_PRIORITY_KEY) {
                label.reserved_key_error = Symbolic::new_unset();
            }
        }
    }
    labels
}

/// Returns the taints in `node_taints`, followed by those that azurerm and AKS add.
fn read_node_taints(
    block: &BlockReader,
    only_critical_addons_enabled: &Symbolic<bool>,
    is_spot: &Symbolic<bool>,
) -> Vec<Taint> {
    let items = block.get_list_items("node_taints");
    items
        .iter()
        .map(node_settings::parse_taint)
        .chain(Taint::new_automatic(only_critical_addons_enabled, CRITICAL_ADDONS_TAINT_KEY, "true"))
        .chain(Taint::new_automatic(is_spot, SPOT_PRIORITY_KEY, "spot"))
        .collect()
}
