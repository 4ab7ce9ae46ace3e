//! Determines how a resource of the azapi provider affects the node pools of an AKS cluster.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::BlockReader;
use crate::syntax::Block;
use crate::value::Value;

const AZAPI_RESOURCE_TYPE: &str = "azapi_resource";
const AZAPI_ACTION_TYPE: &str = "azapi_resource_action";
const AZAPI_TYPES: [&str; 3] = [AZAPI_RESOURCE_TYPE, "azapi_update_resource", AZAPI_ACTION_TYPE];
/// The Azure Resource Manager (ARM) type of an AKS cluster, in lowercase.
const CLUSTER_ARM_TYPE: &str = "microsoft.containerservice/managedclusters";
/// The ARM type of an AKS node pool, in lowercase.
const AGENT_POOL_ARM_TYPE: &str = "microsoft.containerservice/managedclusters/agentpools";
/// The ARM properties of a node pool that the rules or a policy would check.
const POOL_PROPERTIES: [&str; 11] = [
    "vmSize",
    "count",
    "minCount",
    "maxCount",
    "enableAutoScaling",
    "maxPods",
    "mode",
    "nodeLabels",
    "nodeTaints",
    "enableNodePublicIP",
    "virtualMachinesProfile",
];

/// The effect of an azapi resource on the nodes of a cluster.
pub(super) enum AzapiEffect {
    /// The resource defines node pool settings, which are not checked.
    ConfiguresPools(PoolOperation),
    /// AKS provisions the nodes itself, so the code defines no node pool that could be checked.
    EnablesAutoProvisioning,
}

/// The way in which an azapi resource defines node pool settings.
#[derive(Clone, Copy)]
pub(super) enum PoolOperation {
    CreateCluster,
    CreatePool,
    UpdatePool,
}

/// Returns the lowercase ARM type in `versioned_type`, which has the format `type@api-version`.
fn parse_arm_type(versioned_type: &str) -> String {
    versioned_type.split('@').next().unwrap_or_default().to_lowercase()
}

fn is_aks_arm_type(arm_type: &str) -> bool {
    arm_type == CLUSTER_ARM_TYPE || arm_type == AGENT_POOL_ARM_TYPE
}

/// Returns `true` if `block` is an azapi resource whose `type` is an AKS cluster, a node pool, or not a literal.
pub(super) fn may_affect_pools(block: &Block) -> bool {
    if !AZAPI_TYPES.contains(&block.labels[0].as_str()) {
        return false;
    }
    let Some(type_argument) = block.body().and_then(|body| body.get_attribute("type")) else { return false };
    type_argument.value().as_str().is_none_or(|text| is_aks_arm_type(&parse_arm_type(text)))
}

/// Returns the effect on node pools of the azapi resource instance that `reader` reads, if it has one.
pub(super) fn find_effect(reader: &BlockReader) -> Option<AzapiEffect> {
    let type_value = reader.get_value("type");
    let arm_type = type_value
        .collect_branches()
        .into_iter()
        .map(|branch| parse_arm_type(&PartlyUnknownString::from_value(branch).text))
        .find(|arm_type| is_aks_arm_type(arm_type))?;
    if reader.resource.ty == AZAPI_ACTION_TYPE && !has_write_method(reader) {
        return None;
    }
    let is_creation = reader.resource.ty == AZAPI_RESOURCE_TYPE;
    let body = reader.build_object_reader(&decode_body(reader));
    if arm_type == CLUSTER_ARM_TYPE {
        find_cluster_effect(&body, is_creation)
    } else {
        find_agent_pool_operation(&body, is_creation).map(AzapiEffect::ConfiguresPools)
    }
}

fn has_write_method(action: &BlockReader) -> bool {
    let method = action.get_non_empty_string("method");
    method.eq_ignore_case("PUT").logical_or(&method.eq_ignore_case("PATCH")).as_known() == Some(&true)
}

fn find_agent_pool_operation(body: &BlockReader, is_creation: bool) -> Option<PoolOperation> {
    if is_creation {
        return Some(PoolOperation::CreatePool);
    }
    let properties = body.get_block("properties");
    let may_set_pool_property = POOL_PROPERTIES.iter().any(|name| !properties.get_value(name).is_null());
    may_set_pool_property.then_some(PoolOperation::UpdatePool)
}

fn find_cluster_effect(body: &BlockReader, is_creation: bool) -> Option<AzapiEffect> {
    let properties = body.get_block("properties");
    let pool_profiles = properties.get_value("agentPoolProfiles");
    if is_creation {
        let is_automatic_sku = body.get_block("sku").get_non_empty_string("name").eq_ignore_case("Automatic");
        if is_automatic_sku.as_known() == Some(&true) && pool_profiles.is_empty() {
            return Some(AzapiEffect::EnablesAutoProvisioning);
        }
        return Some(AzapiEffect::ConfiguresPools(PoolOperation::CreateCluster));
    }
    if pool_profiles.collect_branches().iter().any(|branch| branch.as_sequence().is_some()) {
        return Some(AzapiEffect::ConfiguresPools(PoolOperation::UpdatePool));
    }
    let may_set_provisioning = !properties.get_value("nodeProvisioningProfile").is_null();
    may_set_provisioning.then_some(AzapiEffect::EnablesAutoProvisioning)
}

/// Returns the `body` argument of `reader` as an object. Before azapi 2.0, it was a JSON string.
fn decode_body(reader: &BlockReader) -> Value {
    let body = reader.get_value("body");
    if body.as_str().is_some() || body.as_unknown().is_some() {
        reader.evaluator.decode_yaml(&body, &reader.resource.block.scope)
    } else {
        body
    }
}

/// Returns the coverage gap of `resource`, whose `block` has an instance, read by `reader`, that performs `operation`.
pub(super) fn build_coverage_gap(
    operation: PoolOperation,
    block: &Block,
    reader: &BlockReader,
    resource: &Arc<ResourceInfo>,
) -> CoverageGap {
    let (description, azurerm_type) = match operation {
        PoolOperation::CreateCluster => ("declares an AKS cluster and its node pools", "azurerm_kubernetes_cluster"),
        PoolOperation::CreatePool => ("declares an AKS node pool", "azurerm_kubernetes_cluster_node_pool"),
        PoolOperation::UpdatePool => {
            ("changes the settings of an AKS node pool", "azurerm_kubernetes_cluster_node_pool")
        }
    };
    CoverageGap {
        resource: Arc::clone(resource),
        span: reader.resource.block.find_attribute("type").map_or(block.header_span, |argument| argument.value_span),
        label: "this resource type is not evaluated",
        fingerprint_key: "azapi".into(),
        message: format!("{} {description} with azapi, which poolint does not evaluate", resource.display_name),
        help: format!("use `{azurerm_type}`, or suppress this finding with `# poolint: ignore[pools-unchecked]`"),
    }
}
