//! Tables and JSON lines in which each record has a span's id and its parent's, such as Grafana's
//! CSV. Such records nest by those ids and not by time, so they are no calls on one stack.

use std::borrow::Cow;

use super::record_fields::Fields;
use super::{Builder, console};
use crate::logs::csv::Cells;
use crate::scan::json;
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::Collector;
use selftime_core::input::Source;

/// Excel's hint at the separator may stand above a header.
const MOST_LINES_ABOVE: usize = 20;

const MOST_KEYS: usize = 200;

struct Header {
    delimiter: u8,
    names: Vec<String>,
    /// The offset after its line break.
    end: usize,
}

fn find_header(head: &Head<'_>) -> Option<Header> {
    b",;\t".iter().find_map(|&delimiter| {
        let (mut header, mut rows) = (None, 0);
        Cells::new(delimiter).for_each_row(head.bytes, head.is_all, |row, end| {
            let names: Vec<_> =
                row.all_cells().map(|it| String::from_utf8_lossy(it).into_owned()).collect();
            if Fields::of(&names, head.options).are_of_spans() {
                header = Some(Header { delimiter, names, end });
            }
            rows += 1;
            header.is_none() && rows < MOST_LINES_ABOVE
        });
        header
    })
}

/// The keys and values of an object. Those of an inner object have paths such as `span.id`.
fn flatten(token: &[u8]) -> (Vec<String>, Vec<Cow<'_, str>>) {
    let (mut names, mut values) = (Vec::new(), Vec::new());
    json::members(token, |key, value| {
        let key = String::from_utf8_lossy(key);
        if value.starts_with(b"{") {
            json::members(value, |inner, value| {
                names.push(format!("{key}.{}", String::from_utf8_lossy(inner)));
                values.push(json::text(value));
            });
        } else {
            names.push(key.into_owned());
            values.push(json::text(value));
        }
    });
    (names, values)
}

/// A root may lack the key of its parent, so the first records are looked at together.
fn fields_of_objects(head: &Head<'_>) -> Option<Fields> {
    let (mut names, mut rest) = (Vec::new(), head.bytes);
    while let Some(start) = memchr::memchr(b'{', rest) {
        let Ok(length) = json::value_length(&rest[start..]) else { break };
        for name in flatten(&rest[start..][..length]).0 {
            if names.len() < MOST_KEYS && !names.contains(&name) {
                names.push(name);
            }
        }
        rest = &rest[start + length..];
    }
    Some(Fields::of(&names, head.options)).filter(Fields::are_of_spans)
}

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let may_have_parent = ["arent", "ARENT"].iter().any(|it| head.contains(it));
    let is_spans = may_have_parent
        && head.options.pattern.is_none()
        && (fields_of_objects(head).is_some() || find_header(head).is_some());
    Likeness::of(is_spans, false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (mut builder, options) = (Builder::new(context), context.options);
    let head = Head::of(source, options)?;
    let of_objects = fields_of_objects(&head);
    of_objects.iter().try_for_each(Fields::require_start)?;
    match find_header(&head).filter(|_| of_objects.is_none()) {
        Some(header) => read_table(source, &header, &mut builder, options)?,
        None => read_objects(source, &mut builder, options)?,
    }
    Ok(builder.finish())
}

fn read_objects(
    source: &mut Source<'_>,
    builder: &mut Builder<'_>,
    options: &Options,
) -> Result<()> {
    let mut fields = Fields::of(&[], options);
    let starts_span = |bytes: &[u8]| Fields::of(&json::leading_keys(bytes), options).has_span_id();
    console::read_among_other_output(
        source,
        builder,
        &starts_span,
        &mut |token, offset, builder| {
            let (names, values) = flatten(token);
            if names != fields.names {
                fields = Fields::of(&names, options);
            }
            if fields.has_span_id() {
                fields.add_span(&values, offset, builder)?;
            }
            Ok(fields.has_span_id())
        },
    )
}

fn read_table(
    source: &mut Source<'_>,
    header: &Header,
    builder: &mut Builder<'_>,
    options: &Options,
) -> Result<()> {
    let (fields, mut cells) = (Fields::of(&header.names, options), Cells::new(header.delimiter));
    fields.require_start()?;
    source.consume(header.end);
    let mut wanted = Head::SIZE;
    loop {
        let (offset, bytes) = (source.offset(), source.peek(wanted)?);
        let (is_all, mut taken, mut result) = (bytes.len() < wanted, 0, Ok(()));
        cells.for_each_row(bytes, is_all, |row, end| {
            if !row.is_no_data(&header.names) {
                let values: Vec<_> = row.all_cells().map(String::from_utf8_lossy).collect();
                result = fields.add_span(&values, offset + taken as u64, builder);
            }
            taken = end;
            result.is_ok()
        });
        result?;
        if is_all {
            if !bytes[taken..].trim_ascii().is_empty() {
                builder.report_loss(ProblemKind::Truncated, offset + taken as u64);
            }
            return Ok(());
        }
        if taken == 0 {
            EVENT_BYTES.check(bytes.len())?;
            wanted = 2 * bytes.len();
        }
        source.consume(taken);
    }
}
