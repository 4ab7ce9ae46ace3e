//! Finds the ranges that contain an offset, without a linear scan.

use std::ops::Range;

/// Possibly overlapping ranges, sorted by start offset.
pub(super) struct IntervalIndex(Vec<Interval>);

struct Interval {
    range: Range<usize>,
    /// Its index in the input of [`IntervalIndex::from_ranges`].
    input_index: usize,
    /// The index of the nearest preceding interval that ends after this one.
    enclosing_index: Option<usize>,
}

impl IntervalIndex {
    /// Builds the index of `ranges`, which may be in any order.
    pub(crate) fn from_ranges(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut intervals: Vec<_> = ranges
            .enumerate()
            .map(|(input_index, range)| Interval { range, input_index, enclosing_index: None })
            .collect();
        intervals.sort_by_key(|interval| interval.range.start);
        for index in 1..intervals.len() {
            intervals[index].enclosing_index = find_last_ending_after(&intervals[..index], intervals[index].range.end);
        }
        Self(intervals)
    }

    /// Returns the input index of each range that contains `offset`.
    pub(crate) fn iter_containing(&self, offset: usize) -> impl Iterator<Item = usize> {
        let find_in_prefix = move |prefix_length: usize| find_last_ending_after(&self.0[..prefix_length], offset);
        let started_count = self.0.partition_point(|interval| interval.range.start <= offset);
        std::iter::successors(find_in_prefix(started_count), move |&index| find_in_prefix(index))
            .map(|index| self.0[index].input_index)
    }
}

/// Returns the index of the last of `intervals` that ends after `offset`.
fn find_last_ending_after(intervals: &[Interval], offset: usize) -> Option<usize> {
    std::iter::successors(intervals.len().checked_sub(1), |&index| intervals[index].enclosing_index)
        .find(|&index| intervals[index].range.end > offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iter_containing_matches_linear_scan() {
        let mut random = fastrand::Rng::with_seed(1);
        for range_count in 0..60 {
            let starts: Vec<_> = (0..range_count).map(|_| random.usize(..40)).collect();
            let ranges: Vec<_> = starts.into_iter().map(|start| start..start + random.usize(..20)).collect();
            let interval_index = IntervalIndex::from_ranges(ranges.iter().cloned());
            for offset in 0..60 {
                let mut actual: Vec<_> = interval_index.iter_containing(offset).collect();
                actual.sort_unstable();
                let expected: Vec<_> = (0..range_count).filter(|&index| ranges[index].contains(&offset)).collect();
                assert_eq!(actual, expected);
            }
        }
    }
}
