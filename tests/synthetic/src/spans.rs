//! Distributed spans in each format, and what they add up to, worked out the slow way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::protobuf::message;

pub const EPOCH: u64 = 1_790_000_000_000_000_000;
const MILLISECOND: u64 = 1_000_000;
/// By OTLP's number.
const KINDS: [&str; 6] = ["", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"];
const SERVER: usize = 2;
const CLIENT: usize = 3;
const PRODUCER: usize = 4;
const CONSUMER: usize = 5;

/// By row: calls, self time, total time and critical time.
pub type SpanAnswer = BTreeMap<String, [u64; 4]>;

/// An id of 0 is absent. Times are whole microseconds, in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub trace: u64,
    pub id: u64,
    pub parent: u64,
    pub service: u32,
    pub name: u32,
    pub kind: usize,
    pub start: u64,
    pub end: u64,
}

pub type Writer = fn(&[Span]) -> Vec<u8>;

pub const WRITERS: [(&str, Writer); 6] = [
    ("otlp", |spans| otlp_json(spans).into()),
    ("otlp", otlp_protobuf),
    ("otlp", |spans| spans.chunks(3).flat_map(|it| prefixed(&otlp_protobuf(it))).collect()),
    ("jaeger", |spans| jaeger(spans).into()),
    ("zipkin", |spans| zipkin(spans).into()),
    ("otel-console", |spans| console(spans).into()),
];

impl Span {
    pub fn row(&self) -> String {
        format!("s{}: op{}", self.service, self.name)
    }

    fn micros(&self) -> (u64, i64) {
        (self.start / 1000, self.end.wrapping_sub(self.start).cast_signed() / 1000)
    }

    /// `more` stands after the last member.
    pub fn otlp_json(&self, more: &str) -> String {
        let Self { trace, id, parent, name, kind, start, end, .. } = *self;
        let parent = if parent == 0 { String::new() } else { format!("{parent:016x}") };
        format!(
            r#"{{"traceId":"{trace:032x}","spanId":"{id:016x}","parentSpanId":"{parent}","flags":256,"name":"op{name}","kind":{kind},"startTimeUnixNano":"{start}","endTimeUnixNano":"{end}"{more}}}"#
        )
    }
}

fn by_service(spans: &[Span]) -> impl Iterator<Item = &[Span]> {
    spans.chunk_by(|one, next| one.service == next.service)
}

/// One line for each run of spans from one service.
pub fn otlp_json(spans: &[Span]) -> String {
    otlp_json_with(spans, |_| r#","status":{}"#.to_owned())
}

pub fn otlp_json_with(spans: &[Span], more: impl Fn(&Span) -> String) -> String {
    let line = |batch: &[Span]| {
        let spans: Vec<_> = batch.iter().map(|span| span.otlp_json(&more(span))).collect();
        format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"s{}"}}}}]}},"scopeSpans":[{{"scope":{{"name":"shop"}},"spans":[{}]}}]}}]}}"#,
            batch[0].service,
            spans.join(",")
        ) + "\n"
    };
    by_service(spans).map(line).collect()
}

pub fn otlp_protobuf(spans: &[Span]) -> Vec<u8> {
    let span = |span: &Span| {
        let mut fields = message()
            .bytes(1, u128::from(span.trace).to_be_bytes())
            .bytes(2, span.id.to_be_bytes())
            .bytes(4, span.parent.to_be_bytes())
            .bytes(5, format!("op{}", span.name))
            .number(6, span.kind as u64);
        // Fields 7 and 8, of 64 fixed bits.
        for (tag, time) in [(7 << 3 | 1, span.start), (8 << 3 | 1, span.end)] {
            fields.0.extend([tag].into_iter().chain(time.to_le_bytes()));
        }
        fields
    };
    let resource = |batch: &[Span]| {
        let service = message().bytes(1, format!("s{}", batch[0].service));
        let resource = message().bytes(1, message().bytes(1, "service.name").bytes(2, service));
        let scope = batch.iter().fold(message(), |scope, it| scope.bytes(2, span(it)));
        message().bytes(1, message().bytes(1, resource).bytes(2, scope)).0
    };
    by_service(spans).flat_map(resource).collect()
}

/// As the collector's file exporter writes a message.
pub fn prefixed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn jaeger(spans: &[Span]) -> String {
    let span = |span: &Span| {
        let [trace, id, parent] = [span.trace, span.id, span.parent].map(|it| format!("{it:x}"));
        let (start, duration) = span.micros();
        let span = json!({
            "traceID": trace, "spanID": id, "operationName": format!("op{}", span.name),
            "references": [{"refType": "CHILD_OF", "traceID": trace, "spanID": parent}],
            "startTime": start, "duration": duration, "processID": "p1",
            "tags": [{"key": "span.kind", "value": KINDS[span.kind].to_lowercase()}],
        });
        span.to_string()
    };
    let trace = |batch: &[Span]| {
        let spans = batch.iter().map(span).collect::<Vec<_>>().join(",");
        let process = json!({"p1": {"serviceName": format!("s{}", batch[0].service)}});
        format!(r#"{{"traceID":"1","spans":[{spans}],"processes":{process}}}"#)
    };
    format!(r#"{{"data":[{}]}}"#, by_service(spans).map(trace).collect::<Vec<_>>().join(","))
}

pub fn zipkin(spans: &[Span]) -> String {
    let span = |span: &Span| {
        let [trace, id, parent] = [span.trace, span.id, span.parent].map(|it| format!("{it:016x}"));
        let (start, duration) = span.micros();
        json!({
            "traceId": trace, "id": id, "parentId": parent, "name": format!("op{}", span.name),
            "kind": (span.kind > 0).then_some(KINDS[span.kind]),
            "timestamp": start, "duration": duration,
            "localEndpoint": {"serviceName": format!("s{}", span.service)},
        })
    };
    spans.iter().map(span).collect::<Value>().to_string()
}

pub fn console(spans: &[Span]) -> String {
    let date = |time: u64| jiff::Timestamp::from_nanosecond(time.into()).unwrap().to_string();
    let span = |span: &Span| {
        let [trace, id, parent] =
            [span.trace, span.id, span.parent].map(|it| format!("{it:#018x}"));
        let span = json!({
            "name": format!("op{}", span.name), "context": {"trace_id": trace, "span_id": id},
            "kind": format!("SpanKind.{}", KINDS[span.kind]),
            "parent_id": (span.parent > 0).then_some(parent),
            "start_time": date(span.start), "end_time": date(span.end),
            "resource": {"attributes": {"service.name": format!("s{}", span.service)}},
        });
        format!("{span:#}\n")
    };
    spans.iter().map(span).collect()
}

/// The spans that count, with each one's parent.
fn relate(all: &[Span]) -> (Vec<Span>, Vec<Option<usize>>) {
    let mut spans = all.to_vec();
    let identity = |it: &Span| (it.trace, it.id, it.kind == SERVER);
    spans.sort_by_key(|it| {
        (identity(it), Reverse(it.end), it.start, it.row(), it.parent, KINDS[it.kind])
    });
    spans.dedup_by_key(|it| identity(it));
    spans.iter_mut().for_each(|it| it.end = it.end.max(it.start));
    // From here on, the first span of any set is the one with the least index.
    spans.sort_by_key(|it| (it.start, identity(it)));
    let find = |wanted| spans.iter().position(|it| identity(it) == wanted);
    let parent = |span: &Span| {
        let client = find((span.trace, span.id, false)).filter(|_| span.kind == SERVER);
        let named =
            find((span.trace, span.parent, true)).or(find((span.trace, span.parent, false)));
        client.or(named.filter(|&it| (spans[it].kind, span.kind) != (PRODUCER, CONSUMER)))
    };
    let mut parents: Vec<_> = spans.iter().map(parent).collect();
    for index in 0..spans.len() {
        let ancestors = std::iter::successors(parents[index], |&it| parents[it]);
        if ancestors.take(spans.len()).any(|it| it == index) {
            parents[index] = None;
        }
    }
    for root in (0..spans.len()).filter(|&it| parents[it].is_none()) {
        correct_clocks(root, 0, &mut spans, &parents);
    }
    // Moving may have changed which span is first.
    let mut order: Vec<_> = (0..spans.len()).collect();
    order.sort_by_key(|&it| (spans[it].start, identity(&spans[it])));
    let place = |old| order.iter().position(|&it| it == old);
    order.iter().map(|&it| (spans[it], parents[it].and_then(place))).unzip()
}

/// Moves a span by `shift`, and further if it is a server outside its client. Its descendants follow.
fn correct_clocks(index: usize, shift: i64, spans: &mut [Span], parents: &[Option<usize>]) {
    let span = spans[index];
    let (mut start, length) = (span.start.wrapping_add_signed(shift), span.end - span.start);
    if let Some(client) = parents[index].map(|it| spans[it])
        && span.kind == SERVER
        && (client.kind == CLIENT || client.id == span.id)
        && (start < client.start || (start > client.end && client.end > client.start))
    {
        start = client.start + (client.end - client.start).saturating_sub(length) / 2;
    }
    (spans[index].start, spans[index].end) = (start, start + length);
    for child in (0..spans.len()).filter(|&it| parents[it] == Some(index)) {
        correct_clocks(child, start.wrapping_sub(span.start).cast_signed(), spans, parents);
    }
}

/// No start may seem to be cut to the millisecond.
pub fn answer(all: &[Span]) -> SpanAnswer {
    let (spans, parents) = relate(all);
    let children = |parent| (0..spans.len()).filter(|&it| parents[it] == Some(parent)).collect();
    let children: Vec<Vec<_>> = (0..spans.len()).map(children).collect();
    let mut answer = SpanAnswer::new();
    for (index, span) in spans.iter().enumerate() {
        let is_covered =
            |at| children[index].iter().any(|&it| (spans[it].start..spans[it].end).contains(&at));
        let edges = children[index].iter().flat_map(|&it| [spans[it].start, spans[it].end]);
        let mut edges: Vec<_> = edges.map(|it| it.clamp(span.start, span.end)).collect();
        edges.extend([span.start, span.end]);
        edges.sort_unstable();
        let own: u64 =
            edges.windows(2).filter(|it| !is_covered(it[0])).map(|it| it[1] - it[0]).sum();
        let figures = answer.entry(span.row()).or_default();
        (figures[0], figures[1]) = (figures[0] + 1, figures[1] + own);
        let path = std::iter::successors(Some(index), |&it| parents[it]);
        for row in path.map(|it| spans[it].row()).collect::<std::collections::BTreeSet<_>>() {
            answer.entry(row).or_default()[2] += own;
        }
    }
    let roots = (0..spans.len()).filter(|&it| parents[it].is_none());
    let mut walks: Vec<_> = roots.map(|it| (it, spans[it].start, spans[it].end)).collect();
    while let Some((index, start, end)) = walks.pop() {
        let cut = |&it: &usize| (it, spans[it].start.max(start), spans[it].end.min(end));
        let mut cut: Vec<_> = children[index].iter().map(cut).collect();
        let (mut now, mut own) = (end, end - start);
        loop {
            for (_, from, to) in cut.iter_mut().filter(|_| now % MILLISECOND == 0) {
                if *from <= now && (now..now + MILLISECOND).contains(to) {
                    *to = now;
                }
            }
            let ended = cut.iter().filter(|&&(_, from, to)| from < to && to <= now);
            let Some(&next) = ended.min_by_key(|&&(it, _, to)| (Reverse(to), it)) else { break };
            (now, own) = (next.1, own - (next.2 - next.1));
            walks.push(next);
        }
        answer.entry(spans[index].row()).or_default()[3] += own;
    }
    answer
}

/// From what `top` prints as JSON.
pub fn answer_in(document: &Value) -> SpanAnswer {
    let row = |row: &Value| {
        let figures = ["calls", "self", "total", "critical"].map(|key| row[key].as_u64().unwrap());
        (row["name"].as_str().unwrap().to_owned(), figures)
    };
    document["functions"].as_array().unwrap().iter().map(row).collect()
}
