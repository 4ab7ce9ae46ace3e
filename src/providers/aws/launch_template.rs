//! Resolves and reads the launch template, or launch configuration, of a node group.

use super::arguments::{find_referenced_resource, is_any_true, is_argument_set};
use super::kubelet::KubeletSettings;
use super::resource_types::{EBS_ENCRYPTION_BY_DEFAULT, LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE};
use super::user_data;
use crate::model::Symbolic;
use crate::model::eks::{LaunchTemplateSettings, StringArgument};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::{ResourceIndex, get_external_name, to_lookup_key};
use crate::source::Str;
use crate::value::Value;

/// An index of the launch templates that the root module declares.
pub(super) struct LaunchTemplates<'e, 'w> {
    blocks: Vec<BlockReader<'e, 'w>>,
    /// Maps a `name` to an index into `blocks`.
    indexes_by_name: ResourceIndex<usize>,
    /// Whether an `aws_ebs_encryption_by_default` is enabled.
    is_encrypted_by_default: Symbolic<bool>,
}

/// The launch template or launch configuration of one node group.
pub(super) struct LaunchTemplate<'e, 'w> {
    /// `None` where the node group has none, and unknown if the root module does not declare it.
    block: Symbolic<Option<BlockReader<'e, 'w>>>,
    is_encrypted_by_default: Symbolic<bool>,
}

impl<'e, 'w> LaunchTemplates<'e, 'w> {
    /// Indexes each `aws_launch_template` of `builder` by name.
    pub(crate) fn from_builder(builder: &ModelBuilder<'e, 'w>) -> Self {
        let blocks: Vec<_> = builder.iter_resources(LAUNCH_TEMPLATE).collect();
        let mut indexes_by_name = ResourceIndex::default();
        for (index, block) in blocks.iter().enumerate() {
            indexes_by_name.insert_name(vec![to_lookup_key(&block.get_value("name"))], index);
        }
        let encryption_blocks = builder.iter_resources(EBS_ENCRYPTION_BY_DEFAULT);
        let is_encrypted_by_default =
            is_any_true(encryption_blocks.map(|block| block.get_bool("enabled").unwrap_or(true)));
        Self { blocks, indexes_by_name, is_encrypted_by_default }
    }

    /// Returns the launch template of the node group `referrer`. `references` are the values of the arguments that can
    /// hold the template's id or name, and the first non-empty value is used.
    pub(crate) fn find_template(&self, references: &[Value], referrer: &BlockReader<'e, 'w>) -> LaunchTemplate<'e, 'w> {
        let block = references
            .iter()
            .map(|reference| Symbolic::from_value(reference, &|branch| self.resolve_reference(branch, referrer)))
            .reduce(|block, fallback| block.or_if_unset(&fallback))
            .unwrap_or_else(Symbolic::new_unset);
        LaunchTemplate { block, is_encrypted_by_default: self.is_encrypted_by_default.clone() }
    }

    fn resolve_reference(
        &self,
        reference: &Value,
        referrer: &BlockReader<'e, 'w>,
    ) -> Symbolic<Option<BlockReader<'e, 'w>>> {
        let origin = reference.origin.clone();
        if reference.is_empty() {
            return Symbolic::new(None, origin);
        }
        if let Some(block) = find_referenced_resource(reference, &[LAUNCH_TEMPLATE, LAUNCH_CONFIGURATION], referrer)
            && !block.resource.is_data
        {
            return Symbolic::new(Some(block), origin);
        }
        let key = to_lookup_key(reference);
        match self.indexes_by_name.find_by_name(std::slice::from_ref(&key)) {
            Some(index) => Symbolic::new(Some(self.blocks[index].clone()), origin),
            None => {
                let reason = key.format_unresolved_resource_reason("launch template", &get_external_name(reference));
                Symbolic::new_unmodeled(reason, origin)
            }
        }
    }
}

impl<'e, 'w> LaunchTemplate<'e, 'w> {
    /// Returns the result of `read_block` for the launch template, or `default` where there is none.
    fn read_setting<T: Clone>(
        &self,
        default: T,
        read_block: impl Fn(&BlockReader<'e, 'w>) -> Symbolic<T>,
    ) -> Symbolic<T> {
        self.block.and_then(|block, _| match block {
            Some(block) => read_block(block),
            None => Symbolic::known_without_origin(default.clone()),
        })
    }

    /// Returns the block of the launch template, if the node group unconditionally references a declared one.
    pub(crate) fn get_declared_block(&self) -> Option<&BlockReader<'e, 'w>> {
        self.block.as_known()?.as_ref()
    }

    /// Reads the settings that constrain a managed node group.
    pub(crate) fn read_settings(&self) -> LaunchTemplateSettings {
        LaunchTemplateSettings {
            image_id: self.read_string_argument("image_id"),
            // `poolint_unbootstrapped_image` is the id of a custom AMI that gets no user data. It is not an argument of
            // the aws provider: poolint's stubs of public modules, in `rules/modules`, set it.
            ami_id_without_user_data: self.read_string_argument("poolint_unbootstrapped_image"),
            instance_type: self.read_string_argument("instance_type"),
            instance_initiated_shutdown_behavior: self.read_string_argument("instance_initiated_shutdown_behavior"),
            is_hibernation_configured: self.read_setting(false, |block| {
                block.get_block("hibernation_options").get_bool("configured").unwrap_or(false)
            }),
            // The provider omits an `iam_instance_profile` block whose arguments are all null.
            has_iam_instance_profile: self.read_setting(false, |block| {
                let profile = block.get_block("iam_instance_profile");
                is_any_true(["arn", "name"].map(|argument| is_argument_set(&profile, argument)))
            }),
            has_vpc_security_group_ids: self.has_argument("vpc_security_group_ids"),
            has_interface_security_groups: self.has_interface_argument("security_groups"),
            has_interface_subnet_id: self.has_interface_argument("subnet_id"),
            associate_public_ip_address: self.read_associate_public_ip_address(),
        }
    }

    /// Returns whether the launch template sets `argument`.
    pub(crate) fn has_argument(&self, argument: &str) -> Symbolic<bool> {
        self.read_setting(false, |block| is_argument_set(block, argument))
    }

    /// Returns whether any `network_interfaces` block sets `argument`.
    fn has_interface_argument(&self, argument: &str) -> Symbolic<bool> {
        self.read_setting(false, |block| {
            is_any_true(block.get_blocks("network_interfaces").iter().map(|interface| {
                let is_set = is_argument_set(interface, argument);
                is_set.logical_and(&interface.is_present()).with_origin(&is_set.origin)
            }))
        })
    }

    fn read_string_argument(&self, argument: &str) -> StringArgument {
        let is_set = self.has_argument(argument);
        let value = if is_set.as_known() == Some(&false) {
            Symbolic::new_unset()
        } else {
            self.read_setting(None, |block| block.get_string(argument))
        };
        StringArgument { is_set, value }
    }

    /// Reads `instance_type`.
    pub(crate) fn read_instance_type(&self) -> Symbolic<Option<Str>> {
        self.read_setting(None, |block| block.get_non_empty_string("instance_type"))
    }

    /// Reads `associate_public_ip_address`. Where it is unset, the subnet's `map_public_ip_on_launch` applies.
    pub(crate) fn read_associate_public_ip_address(&self) -> Symbolic<Option<bool>> {
        const ARGUMENT: &str = "associate_public_ip_address";
        // A launch template has it in `network_interfaces`, and a launch configuration at the top level.
        self.read_setting(None, |block| {
            block.get_block("network_interfaces").get_bool(ARGUMENT).or_if_unset(&block.get_bool(ARGUMENT))
        })
    }

    /// Returns whether the launch template requests Spot Instances.
    pub(crate) fn is_spot(&self) -> Symbolic<bool> {
        self.read_setting(false, |block| {
            let market_type = block.get_block("instance_market_options").get_non_empty_string("market_type");
            market_type.eq_ignore_case("spot").logical_or(&is_argument_set(block, "spot_price"))
        })
    }

    /// Returns whether the launch template or `aws_ebs_encryption_by_default` encrypts every EBS volume.
    pub(crate) fn is_encrypted(&self) -> Symbolic<bool> {
        self.read_setting(false, has_only_encrypted_volumes).logical_or(&self.is_encrypted_by_default)
    }

    /// Reads the kubelet settings in the user data. They are incomplete if the launch template is unknown.
    pub(crate) fn read_kubelet_settings(&self) -> KubeletSettings {
        let mut kubelet = KubeletSettings::default();
        match self.block.require_known() {
            Ok(Some(block)) => user_data::read_user_data(block, &mut kubelet),
            Ok(None) => {}
            Err(reason) => kubelet.unknown_reason = Some(reason),
        }
        kubelet
    }
}

/// Returns whether `template` declares at least one EBS volume, and sets `encrypted` on all of them.
fn has_only_encrypted_volumes(template: &BlockReader) -> Symbolic<bool> {
    let mappings = template.get_blocks("block_device_mappings");
    let mut volumes: Vec<_> = mappings.iter().flat_map(|mapping| mapping.get_blocks("ebs")).collect();
    // These are the volumes of a launch configuration.
    for block_type in ["root_block_device", "ebs_block_device"] {
        volumes.extend(template.get_blocks(block_type));
    }
    let has_volume = is_any_true(volumes.iter().map(BlockReader::is_present));
    let has_unencrypted_volume =
        is_any_true(volumes.iter().map(|volume| {
            volume.get_bool("encrypted").unwrap_or(false).logical_not().logical_and(&volume.is_present())
        }));
    has_volume.logical_and(&has_unencrypted_volume.logical_not())
}
