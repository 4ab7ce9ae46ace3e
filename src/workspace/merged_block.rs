//! A top-level block, merged with the blocks that override it in `override.tf` and `*_override.tf` files.

use crate::syntax::{Attribute, Block, Body};

/// The kind of a top-level block that declares a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockKind {
    Resource,
    Data,
    Module,
    Variable,
    Output,
    /// A `locals` block, or one local value in it.
    Local,
    Provider,
}

impl BlockKind {
    const ALL: [Self; 7] =
        [Self::Resource, Self::Data, Self::Module, Self::Variable, Self::Output, Self::Local, Self::Provider];

    /// Returns the keyword that starts a block of this kind.
    pub(crate) fn as_keyword(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::Data => "data",
            Self::Module => "module",
            Self::Variable => "variable",
            Self::Output => "output",
            Self::Local => "locals",
            Self::Provider => "provider",
        }
    }

    /// Returns the kind of a block that starts with `keyword`.
    pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_keyword() == keyword)
    }
}

/// A view of a block in which its override blocks replace arguments and nested blocks, as in Terraform.
#[derive(Clone, Debug)]
pub struct MergedBlock<'m> {
    /// The original block, without overrides.
    pub base: &'m Block,
    /// `None` if a syntax error makes the content unknown.
    base_body: Option<&'m Body>,
    /// In decreasing order of precedence.
    override_bodies: Box<[&'m Body]>,
    has_syntax_error: bool,
}

impl<'m> MergedBlock<'m> {
    /// Returns a view of `base` without overrides.
    pub fn from_block(base: &'m Block) -> Self {
        let base_body = base.body();
        Self { base, base_body, override_bodies: Box::default(), has_syntax_error: base_body.is_none() }
    }

    /// Returns a view of `base` with `overrides`, which are in increasing order of precedence.
    pub(super) fn with_overrides(base: &'m Block, overrides: impl Iterator<Item = &'m Block>) -> Self {
        let bodies: Vec<_> = overrides.map(Block::body).collect();
        let mut block = Self::from_block(base);
        block.has_syntax_error |= bodies.iter().any(Option::is_none);
        block.override_bodies = bodies.into_iter().rev().flatten().collect();
        block
    }

    /// Returns an empty view of `base`, for when a syntax error may hide an override of any part of it.
    pub(super) fn with_unknown_overrides(base: &'m Block) -> Self {
        Self { base, base_body: None, override_bodies: Box::default(), has_syntax_error: true }
    }

    /// Returns `true` if a syntax error hides some of the block's content.
    pub fn has_syntax_error(&self) -> bool {
        self.has_syntax_error
    }

    /// Returns the argument `name` that has the highest precedence.
    pub fn get_attribute(&self, name: &str) -> Option<&'m Attribute> {
        self.iter_bodies().find_map(|body| body.get_attribute(name))
    }

    /// Returns the arguments, except those that are overridden.
    pub fn iter_attributes(&self) -> impl Iterator<Item = &'m Attribute> {
        self.iter_bodies().flat_map(|body| &body.attributes).filter(|attribute| {
            self.override_bodies.is_empty()
                || self.get_attribute(&attribute.name).is_some_and(|effective| std::ptr::eq(effective, *attribute))
        })
    }

    /// Returns the nested blocks of `kind`, including `dynamic` ones. If an override has nested blocks of `kind`, they
    /// replace all the original blocks of `kind`.
    pub fn list_blocks(&self, kind: &str) -> Vec<&'m Block> {
        for body in self.iter_bodies() {
            let blocks: Vec<_> = body.blocks.iter().filter(|block| block.get_effective_kind() == kind).collect();
            if !blocks.is_empty() {
                return blocks;
            }
        }
        Vec::new()
    }

    /// Returns the kinds of the nested blocks, sorted and unique.
    pub fn list_block_kinds(&self) -> Vec<&'m str> {
        let blocks = self.iter_bodies().flat_map(|body| &body.blocks);
        let mut kinds: Vec<_> = blocks.map(|block| block.get_effective_kind().as_str()).collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    /// Returns the bodies in decreasing order of precedence.
    fn iter_bodies(&self) -> impl Iterator<Item = &'m Body> {
        self.override_bodies.iter().copied().chain(self.base_body)
    }
}
