//! Infers what a module declares when its source code is not available, from the `source`, the label and the argument
//! names of its `module` block.

use crate::workspace::{ModulePurpose, ModuleSource};

/// A whitespace-separated list of lowercase words.
type WordList = &'static str;

/// The names of managed Kubernetes services.
const MANAGED_SERVICES: WordList = "aks eks gke oke doks lke kapsule";
const KUBERNETES_WORDS: WordList = "k8s kubernetes kube karpenter";
/// Words that say nothing about what a module declares.
const STOP_WORDS: WordList = "terraform tofu tf module modules aws amazon azure azurerm az google gcp oci \
    digitalocean linode scaleway cluster clusters engine private public standard managed beta simple basic base main \
    src infra infrastructure avm res ptn";
/// The terms for a node pool, normalized: `node_pool`, `nodepool` and `node-pools` all become `nodepool`.
const POOL_PHRASES: WordList = "nodepool nodegroup agentpool";
const NODE_WORDS: WordList = "pool pools worker workers node nodes";
const NETWORK_WORDS: WordList =
    "vpc vpcs vnet vnets network networks networking subnet subnets subnetwork peering cidr";
/// Words for things other than clusters, node pools and their networks.
const UNRELATED_WORDS: WordList = "\
    iam irsa role roles rbac policy policies identity auth oidc sso cognito sa account accounts user users project \
    projects folder folders organization rg kms key keys keyvault vault secret secrets acm cert certs certificate \
    certificates issuer dns route53 zone zones firewall sg security nat router vpn bastion endpoint endpoints vpce \
    gateway lb alb nlb elb balancer ingress cdn cloudfront frontdoor waf s3 gcs bucket buckets storage efs nfs csi \
    backup velero backend state sql cloudsql rds aurora db database databases postgres postgresql mysql mongodb \
    dynamodb cosmosdb bigquery redis valkey cache elasticache memorystore opensearch elasticsearch kafka msk emr \
    dataproc ecs sqs sns pubsub queue mq rabbitmq lambda function functions ecr acr registry monitoring monitor \
    observability prometheus promtail grafana loki datadog logging log logs alarm alarms alert alerts dashboard \
    dashboards diagnostic diagnostics budget helm chart addon addons ons argocd flux istio autoscaler controller \
    operator namespace namespaces configmap deployment crd crds label labels tags naming fargate autopilot devops \
    tenant";

/// An argument whose name ends with one of these defines node pools.
const POOL_LIST_ARGUMENTS: WordList = "node_pools node_pool nodepools nodepool karpenter_resources_helm_config";
/// Argument suffixes that define node pools only in a cluster module. Cloud Build and Spacelift have worker pools too.
const WORKER_POOL_ARGUMENTS: WordList = "worker_pools";
/// Argument suffixes that define node pools, unless the module's name denotes one of `UNRELATED_WORDS`. The exception
/// is needed because a module such as `eks-addons` takes `node_groups` only to find their IAM roles.
const GROUP_LIST_ARGUMENTS: WordList = "node_groups nodegroups worker_groups agent_pools node_taints node_labels";
/// An argument with this suffix is skipped, although it ends with `node_groups`: ElastiCache calls its shards node
/// groups.
const CACHE_SHARD_ARGUMENT: &str = "num_node_groups";
/// The suffixes of arguments that configure VMs. Those VMs are nodes if the module is about Kubernetes.
const MACHINE_ARGUMENTS: WordList = "vm_size machine_type instance_type instance_types node_count node_size taints";
/// Argument suffixes that show that a module is about Kubernetes.
const KUBERNETES_ARGUMENTS: WordList = "kubernetes_version k8s_version kubernetes_cluster_id aks_cluster_id";
/// Argument suffixes that a module needs to create a cluster, but not to apply objects to one.
const CLUSTER_CREATION_ARGUMENTS: WordList = "subnet_id subnet_ids subnets subnetwork vpc_id network cluster_version";
const ARCHIVE_EXTENSIONS: WordList = ".zip .tar.gz .tgz .tar.bz2 .tar.tbz2 .tbz2 .tar.xz .txz";

/// Infers what the module at `source` declares. `label` and `arguments` are the names in its call.
pub(crate) fn infer_module_purpose(source: &ModuleSource, label: &str, arguments: &[&str]) -> ModulePurpose {
    let call = ModuleCallNames::new(source, label, arguments);
    let is_kubernetes = call.is_kubernetes_related();
    match find_head_word(call.get_name_words()) {
        // Azure DevOps and HCP Terraform have agent pools too.
        Some("agentpool") if !is_kubernetes && !call.has_cluster_argument() => ModulePurpose::Unknown,
        Some(word) if contains_word(POOL_PHRASES, word) => ModulePurpose::NodePools,
        _ if is_kubernetes
            && (call.has_argument_ending_with(POOL_LIST_ARGUMENTS)
                || call.has_argument_ending_with(WORKER_POOL_ARGUMENTS)) =>
        {
            ModulePurpose::NodePools
        }
        Some(word) if contains_word(UNRELATED_WORDS, word) => ModulePurpose::Unrelated,
        Some(word) if contains_word(NETWORK_WORDS, word) && !call.has_argument_ending_with(MACHINE_ARGUMENTS) => {
            ModulePurpose::Network
        }
        _ if (call.has_cluster_name() && !call.is_auxiliary_module())
            || call.has_node_arguments(is_kubernetes)
            || call.has_pool_label() =>
        {
            ModulePurpose::NodePools
        }
        _ => ModulePurpose::Unknown,
    }
}

/// The names in a module call, split by [`split_name_words`].
struct ModuleCallNames<'a> {
    /// The words of each component of the source path.
    path_components: Vec<Vec<String>>,
    /// The index of the component that names the module: the last one with a word that is not a stop word.
    name_index: Option<usize>,
    label_words: Vec<String>,
    arguments: &'a [&'a str],
}

impl<'a> ModuleCallNames<'a> {
    fn new(source: &ModuleSource, label: &str, arguments: &'a [&'a str]) -> Self {
        let path_components: Vec<_> = list_path_components(source).into_iter().map(split_name_words).collect();
        let name_index =
            path_components.iter().rposition(|words| words.iter().any(|word| !contains_word(STOP_WORDS, word)));
        Self { path_components, name_index, label_words: split_name_words(label), arguments }
    }

    /// Returns the words of the module's name, which is the label if the source path has only stop words.
    fn get_name_words(&self) -> &[String] {
        self.name_index.map_or(&self.label_words, |index| &self.path_components[index])
    }

    /// Returns `true` if the source path or the module's name has a word of `list`.
    fn has_word(&self, list: WordList) -> bool {
        self.path_components.iter().flatten().chain(self.get_name_words()).any(|word| contains_word(list, word))
    }

    /// Returns `true` if the name of an argument ends with one of `suffixes`.
    fn has_argument_ending_with(&self, suffixes: WordList) -> bool {
        self.arguments
            .iter()
            .filter(|name| !name.ends_with(CACHE_SHARD_ARGUMENT))
            .any(|name| suffixes.split_whitespace().any(|suffix| name.ends_with(suffix)))
    }

    fn has_cluster_argument(&self) -> bool {
        self.arguments.iter().any(|name| name.contains("cluster"))
    }

    fn is_kubernetes_related(&self) -> bool {
        self.has_word(MANAGED_SERVICES)
            || self.has_word(KUBERNETES_WORDS)
            || self.has_argument_ending_with(KUBERNETES_ARGUMENTS)
    }

    /// Returns `true` if the module's name denotes a cluster, as `eks` or `my-k8s-cluster` does.
    fn has_cluster_name(&self) -> bool {
        let name_words = self.get_name_words();
        let significant_words: Vec<_> = name_words.iter().filter(|word| !contains_word(STOP_WORDS, word)).collect();
        let Some(last_word) = significant_words.last() else { return false };
        if is_cluster_word(last_word) && self.has_word("cluster") {
            return true;
        }
        // A module that is only named `kubernetes` often holds in-cluster objects. So its name must also have a word
        // such as `eks` or `engine`, or its call must pass an argument such as `subnet_ids`.
        significant_words.iter().all(|word| is_cluster_word(word))
            && (name_words.iter().any(|word| contains_word(MANAGED_SERVICES, word) || word == "engine")
                || self.has_argument_ending_with(CLUSTER_CREATION_ARGUMENTS))
    }

    /// Returns `true` for a source such as `dns/eks` or `iam/gke`, whose last component only says which cluster the
    /// module serves. The label of the call must also denote one of `UNRELATED_WORDS`, and no argument may suggest a
    /// cluster, as `kubernetes_version` or `subnet_ids` does.
    fn is_auxiliary_module(&self) -> bool {
        let parent_words = self.name_index.and_then(|index| self.path_components[..index].last());
        parent_words.is_some_and(|words| has_unrelated_head_word(words))
            && has_unrelated_head_word(&self.label_words)
            && !self.has_argument_ending_with(KUBERNETES_ARGUMENTS)
            && !self.has_argument_ending_with(CLUSTER_CREATION_ARGUMENTS)
    }

    /// Returns `true` if the arguments configure nodes. `is_kubernetes` is the result of `is_kubernetes_related`.
    fn has_node_arguments(&self, is_kubernetes: bool) -> bool {
        let has_cluster_argument = self.has_cluster_argument();
        let has_node_machines = self.has_argument_ending_with(MACHINE_ARGUMENTS)
            && (is_kubernetes || (has_cluster_argument && self.has_word(NODE_WORDS)));
        let has_cluster_workers = has_cluster_argument
            && self.has_argument_ending_with(CLUSTER_CREATION_ARGUMENTS)
            && self.has_argument_ending_with(WORKER_POOL_ARGUMENTS);
        has_node_machines
            || has_cluster_workers
            || self.has_argument_ending_with(POOL_LIST_ARGUMENTS)
            || self.has_argument_ending_with(GROUP_LIST_ARGUMENTS)
    }

    fn has_pool_label(&self) -> bool {
        self.label_words.last().is_some_and(|word| contains_word("nodepool nodegroup", word))
    }
}

fn contains_word(list: WordList, word: &str) -> bool {
    list.split_whitespace().any(|list_word| list_word == word)
}

fn is_cluster_word(word: &str) -> bool {
    word != "karpenter" && (contains_word(MANAGED_SERVICES, word) || contains_word(KUBERNETES_WORDS, word))
}

/// Splits `name` at punctuation into lowercase words, without version numbers or other numeric suffixes.
///
/// Each spelling of one of `POOL_PHRASES` becomes that single word. Camel case does not separate words, so that a
/// product name such as `DynamoDB` matches its entry in a word list.
pub(in crate::providers) fn split_name_words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for token in name.to_lowercase().split(|character: char| !character.is_ascii_alphanumeric()) {
        let word = match token {
            "s3" | "route53" => token,
            _ => token.trim_end_matches(|character: char| character.is_ascii_digit()),
        };
        if word.is_empty() || word == "v" {
            continue;
        }
        let singular = word.trim_end_matches('s');
        if let Some(previous_word) = words.last_mut()
            && contains_word(POOL_PHRASES, &format!("{previous_word}{singular}"))
        {
            previous_word.push_str(singular);
        } else if contains_word(POOL_PHRASES, singular) {
            words.push(singular.into());
        } else {
            words.push(word.into());
        }
    }
    words
}

/// Returns `true` if `name` denotes something other than a cluster, a node pool or a network, such as an IAM role.
pub(in crate::providers) fn is_unrelated_name(name: &str) -> bool {
    has_unrelated_head_word(&split_name_words(name))
}

/// Returns `true` if `name` denotes a Kubernetes node pool, as `karpenter_node_pool_spot` does.
pub(super) fn is_pool_name(name: &str) -> bool {
    matches!(find_head_word(&split_name_words(name)), Some("nodepool" | "nodegroup"))
}

fn has_unrelated_head_word(words: &[String]) -> bool {
    find_head_word(words).is_some_and(|word| contains_word(UNRELATED_WORDS, word))
}

/// Returns the head noun of the compound name `words`: its last recognized word before any `with` or `for`.
///
/// That is `role` in `node-group-role`, and `nodepool` in `kafka-node-pool`.
fn find_head_word(words: &[String]) -> Option<&str> {
    let main_phrase = words.split(|word| word == "with" || word == "for").next().unwrap_or_default();
    let recognized_lists = [POOL_PHRASES, NETWORK_WORDS, UNRELATED_WORDS, "worker workers nodes"];
    main_phrase
        .iter()
        .rev()
        .map(String::as_str)
        .find(|word| recognized_lists.iter().any(|list| contains_word(list, word)))
}

/// Returns the components of the path in `source`. For a remote source, they start at the repository or module name.
pub(super) fn list_path_components(source: &ModuleSource) -> Vec<&str> {
    match source {
        ModuleSource::Local(path) => path.split('/').collect(),
        ModuleSource::Remote(remote) => {
            let package_name = if remote.is_registry {
                remote.package.split('/').nth(1)
            } else {
                Some(strip_archive_extension(remote.get_repository_name()))
            };
            package_name.into_iter().chain(remote.subdirectory.split('/')).collect()
        }
    }
}

/// Returns `file_name` without the extension of an archive format that Terraform extracts.
fn strip_archive_extension(file_name: &str) -> &str {
    ARCHIVE_EXTENSIONS.split_whitespace().find_map(|extension| file_name.strip_suffix(extension)).unwrap_or(file_name)
}
