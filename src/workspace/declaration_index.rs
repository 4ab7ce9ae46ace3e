//! An index of a module's declarations by name, which stores hashes instead of copies of the names.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::BlockKind;
use crate::syntax::{Attribute, Block, ParsedFile};

/// The hash of each [`DeclarationKey`] with its location, sorted by hash and then in source order.
pub(super) struct DeclarationIndex(Vec<(u64, DeclarationLocation)>);

/// A block kind and two labels. The second label is empty for a block with one label, and for a local value.
pub(super) type DeclarationKey<'n> = (BlockKind, &'n str, &'n str);

/// The position of a top-level block, or of a local value, in the files of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DeclarationLocation {
    pub file_index: usize,
    block_index: usize,
    /// For a local value, its index among the attributes of its `locals` block.
    local_index: Option<usize>,
}

impl DeclarationLocation {
    /// Returns the block at this location in `files`.
    pub(crate) fn get_block(self, files: &[Arc<ParsedFile>]) -> &Block {
        &files[self.file_index].body.blocks[self.block_index]
    }

    /// Returns the local value at this location in `files`, or `None` if the location is that of a block.
    pub(crate) fn get_local(self, files: &[Arc<ParsedFile>]) -> Option<&Attribute> {
        let local_index = self.local_index?;
        self.get_block(files).body()?.attributes.get(local_index)
    }

    fn get_key(self, files: &[Arc<ParsedFile>]) -> Option<DeclarationKey<'_>> {
        if let Some(local) = self.get_local(files) {
            return Some((BlockKind::Local, &local.name, ""));
        }
        let block = self.get_block(files);
        Some((BlockKind::from_keyword(&block.kind)?, &block.labels[0], &block.labels[1]))
    }
}

impl DeclarationIndex {
    /// Returns the index of the declarations in `files`.
    pub(crate) fn from_files(files: &[Arc<ParsedFile>]) -> Self {
        let mut entries = Vec::new();
        let mut add_entry = |location: DeclarationLocation| {
            if let Some(key) = location.get_key(files) {
                entries.push((FxBuildHasher.hash_one(key), location));
            }
        };
        for (file_index, file) in files.iter().enumerate() {
            for (block_index, block) in file.body.blocks.iter().enumerate() {
                if block.kind == BlockKind::Local.as_keyword() {
                    for local_index in 0..block.body().map_or(0, |body| body.attributes.len()) {
                        add_entry(DeclarationLocation { file_index, block_index, local_index: Some(local_index) });
                    }
                } else {
                    add_entry(DeclarationLocation { file_index, block_index, local_index: None });
                }
            }
        }
        entries.sort_unstable();
        Self(entries)
    }

    /// Returns each location that declares `key`, in source order. `files` are those that the index was built from.
    pub(crate) fn find_locations<'m>(
        &'m self,
        key: DeclarationKey<'m>,
        files: &'m [Arc<ParsedFile>],
    ) -> impl Iterator<Item = DeclarationLocation> {
        let key_hash = FxBuildHasher.hash_one(key);
        let first_index = self.0.partition_point(|(hash, _)| *hash < key_hash);
        self.0[first_index..]
            .iter()
            .take_while(move |(hash, _)| *hash == key_hash)
            .map(|(_, location)| *location)
            .filter(move |location| location.get_key(files) == Some(key))
    }
}
