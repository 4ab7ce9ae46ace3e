//! Measures how time and memory grow when the input grows tenfold.

use std::path::Path;

use crate::generate::SHAPES;
use crate::measure::{build_poolint_command, measure_median, print_header};

/// Prints one row for each of [`SHAPES`]. A shape is a kind of generated repository, such as one with many subnets.
pub(crate) fn time_scaling(_: &Path) {
    print_header(&["input", "full size", "at 10% of full size", "at full size", "time ratio", "memory ratio"]);
    for shape in &SHAPES {
        let [small, large] = [shape.max_count / 10, shape.max_count]
            .map(|count| measure_median(&mut build_poolint_command(shape.write_repository(count).path(), &[])));
        println!(
            "| {} | {} | {small} | {large} | {:.1}x | {:.1}x |",
            shape.name,
            shape.max_count,
            large.get_time_ratio(small),
            large.get_memory_ratio(small)
        );
    }
}
