//! The output of `poolint networks`: a tree of networks, subnets, CIDR ranges and node pools, as text, JSON or SVG.

mod cidr;
mod free_blocks;
mod node;
mod overlaps;
mod rows;
mod svg;
mod text;
mod tree_builder;
mod usage;

use std::io::{self, Write};

use serde::Serialize;

use super::json::{SCHEMA_VERSION, write_json};
use super::{Report, Terminal};
use crate::model::{IpCapacity, Model};
use node::NetworkTree;
use usage::RangeUsageReport;

#[derive(Serialize)]
struct NetworksJson<'a> {
    version: u32,
    #[serde(rename = "plans")]
    trees: Vec<NetworkTree<'a>>,
}

/// Returns the IP usage of `capacity` at maximum node count, as the network tree shows it: `28%, 1,147 of 4,091 IPs`.
pub(crate) fn format_max_ip_usage(model: &Model, capacity: &IpCapacity) -> String {
    RangeUsageReport::from_capacity(model, capacity).format_summary()
}

impl<'a> Report<'a> {
    /// Returns a tree for each root module and environment that has a network, a CIDR range or a node pool.
    fn build_network_trees(&self) -> Vec<NetworkTree<'a>> {
        let trees =
            self.analysis.models.iter().zip(self.find_overlaps()).map(|(evaluated_model, overlaps)| NetworkTree {
                root_dir: self.format_path(&evaluated_model.root_instance.root_dir),
                environment: evaluated_model.root_instance.environment.as_deref().unwrap_or_default(),
                children: tree_builder::build_nodes(&evaluated_model.model, overlaps),
            });
        trees.filter(|tree| !tree.children.is_empty()).collect()
    }

    /// Writes the network trees to `out` as text, fitted to the width of `terminal`.
    pub fn write_networks_tree(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        self.build_network_trees().iter().try_for_each(|tree| text::write_tree(out, tree, terminal))
    }

    /// Writes the network trees to `out` as JSON.
    pub fn write_networks_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(out, &NetworksJson { version: SCHEMA_VERSION, trees: self.build_network_trees() })
    }

    /// Writes the network trees to `out` as one SVG image.
    pub fn write_networks_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        svg::write_svg(out, &self.build_network_trees(), self.format_unresolved_modules_note())
    }
}
