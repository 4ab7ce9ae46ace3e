//! The built-in VM size catalog. Lookups search the embedded CSV text, so nothing is parsed at startup.

use std::cmp::Ordering;

use jiff::civil::Date;

/// The VM size table of one cloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Catalog {
    Azure,
    Gcp,
    Aws,
}

/// A CPU architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86,
    Arm,
}

/// One row of a catalog. A field is `None` if its value is not known. `rules/catalog/README.md` describes the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VmSize {
    pub name: &'static str,
    pub family: &'static str,
    pub vcpu_count: u32,
    pub memory_gib: f64,
    pub arch: Arch,
    pub gpu_count: Option<u32>,
    pub gpu_model: Option<&'static str>,
    pub local_disk_gib: Option<u32>,
    pub cache_gib: Option<u32>,
    pub max_pods: Option<u32>,
    pub retired_on: Option<Date>,
    pub replacement: Option<&'static str>,
}

impl VmSize {
    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split(',');
        let mut next_cell = || cells.next().filter(|cell| !cell.is_empty());
        Some(Self {
            name: next_cell()?,
            family: next_cell()?,
            vcpu_count: next_cell()?.parse().ok()?,
            memory_gib: next_cell()?.parse().ok()?,
            arch: if next_cell()?.starts_with("arm") { Arch::Arm } else { Arch::X86 },
            gpu_count: next_cell().and_then(|cell| cell.parse().ok()),
            gpu_model: next_cell(),
            local_disk_gib: next_cell().and_then(|cell| cell.parse().ok()),
            cache_gib: next_cell().and_then(|cell| cell.parse().ok()),
            max_pods: next_cell().and_then(|cell| cell.parse().ok()),
            retired_on: next_cell().and_then(|cell| cell.parse().ok()),
            replacement: next_cell(),
        })
    }

    /// Returns `true` if the VM size has a GPU, even if the number of GPUs is not known.
    pub fn has_gpu(&self) -> bool {
        self.gpu_count.map_or(self.gpu_model.is_some(), |count| count > 0)
    }
}

fn get_row_name(row: &str) -> &str {
    row.split_once(',').map_or(row, |(name, _)| name)
}

fn compare_ignore_case(left: &str, right: &str) -> Ordering {
    left.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(right.bytes().map(|byte| byte.to_ascii_lowercase()))
}

impl Catalog {
    /// Every catalog.
    pub const ALL: [Self; 3] = [Self::Azure, Self::Gcp, Self::Aws];

    /// Returns the name of the cloud, for messages.
    pub fn get_vendor_name(self) -> &'static str {
        match self {
            Self::Azure => "Azure",
            Self::Gcp => "Google Cloud",
            Self::Aws => "AWS",
        }
    }

    fn get_csv_rows(self) -> &'static str {
        let table = match self {
            Self::Azure => include_str!("../../rules/catalog/azure.csv"),
            Self::Gcp => include_str!("../../rules/catalog/gcp.csv"),
            Self::Aws => include_str!("../../rules/catalog/aws.csv"),
        };
        table.split_once('\n').map_or("", |(_header, rows)| rows)
    }

    /// Returns the VM size called `name`, ignoring case. This is a binary search, because the rows are sorted by name.
    pub fn find_vm_size(self, name: &str) -> Option<VmSize> {
        let mut rows = self.get_csv_rows();
        while !rows.is_empty() {
            let row_start =
                memchr::memrchr(b'\n', &rows.as_bytes()[..rows.len() / 2]).map_or(0, |newline_index| newline_index + 1);
            let (row, later_rows) = rows[row_start..].split_once('\n')?;
            rows = match compare_ignore_case(name, get_row_name(row)) {
                Ordering::Less => &rows[..row_start],
                Ordering::Equal => return VmSize::parse(row),
                Ordering::Greater => later_rows,
            };
        }
        None
    }

    /// Returns the name of every VM size, in sorted order.
    pub fn iter_names(self) -> impl Iterator<Item = &'static str> {
        self.get_csv_rows().lines().map(get_row_name)
    }

    /// Returns every VM size, sorted by name.
    pub fn iter_vm_sizes(self) -> impl Iterator<Item = VmSize> {
        self.get_csv_rows().lines().filter_map(VmSize::parse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_vm_size_ignores_case_for_every_row() {
        for catalog in Catalog::ALL {
            for name in catalog.iter_names() {
                assert_eq!(catalog.find_vm_size(&name.to_uppercase()).map(|size| size.name), Some(name));
            }
            assert_eq!(catalog.find_vm_size("name"), None);
        }
    }
}
