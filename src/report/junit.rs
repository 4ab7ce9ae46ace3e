//! The `junit` format: JUnit XML with a test case for each finding, and one passing test case that contains the
//! summary.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::ci::Annotation;
use super::{Report, escape_control_chars};

type XmlWriter<'o> = Writer<&'o mut dyn Write>;

impl Report<'_> {
    /// Writes the report to `out`.
    ///
    /// A finding that does not fail the run is a skipped test case, so that the report agrees with the exit status.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let annotations = self.build_annotations();
        let failure_count = annotations.iter().filter(|annotation| annotation.merged_finding.is_failing()).count();
        let [test_count, failure_count, skipped_count] =
            [annotations.len() + 1, failure_count, annotations.len() - failure_count].map(|count| count.to_string());
        let attributes = [("name", "poolint"), ("tests", &test_count), ("failures", &failure_count), ("errors", "0")];
        let write_test_cases = |xml: &mut XmlWriter| {
            for annotation in &annotations {
                write_test_case(xml, annotation)?;
            }
            write_coverage_test_case(xml, &self.format_summary()?)
        };
        let mut xml = Writer::new_with_indent(out, ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").with_attributes(attributes).write_inner_content(|xml| {
            let test_suite = xml.create_element("testsuite").with_attributes(attributes);
            test_suite.with_attribute(("skipped", skipped_count.as_str())).write_inner_content(write_test_cases)?;
            Ok(())
        })?;
        writeln!(xml.into_inner())
    }
}

fn write_test_case(xml: &mut XmlWriter, annotation: &Annotation) -> io::Result<()> {
    let finding = &annotation.merged_finding.finding;
    let location = &annotation.location;
    let name = format!("{location}: {}", annotation.headline);
    let rule = escape_control_chars(finding.rule.as_str());
    let file = escape_control_chars(&location.file);
    let test_case =
        xml.create_element("testcase").with_attributes([("name", &*name), ("classname", &rule), ("file", &file)]);
    test_case.write_inner_content(|xml| {
        let result_element = if annotation.merged_finding.is_failing() {
            xml.create_element("failure").with_attribute(("type", finding.severity.as_str()))
        } else {
            xml.create_element("skipped")
        };
        let detail = format!("{location}: {}", annotation.format_with_help());
        result_element
            .with_attribute(("message", &*annotation.headline))
            .write_text_content(BytesText::new(&detail))?;
        Ok(())
    })?;
    Ok(())
}

/// Writes a passing test case whose output is `summary`. Jenkins fails a report that has no test cases.
fn write_coverage_test_case(xml: &mut XmlWriter, summary: &str) -> io::Result<()> {
    let test_case = xml.create_element("testcase").with_attributes([("name", "coverage"), ("classname", "poolint")]);
    test_case.write_inner_content(|xml| {
        xml.create_element("system-out").write_text_content(BytesText::new(summary))?;
        Ok(())
    })?;
    Ok(())
}
