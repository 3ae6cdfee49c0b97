//! Zipkin's liberties: a span may come in pieces, and a trace's id may be cut to its low 64 bits.

use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::names::{Names, PART_SEPARATOR, UNNAMED};
use selftime_core::base::options::Options;
use selftime_core::base::problem::{Problem, ProblemKind, Problems};
use selftime_core::base::threads::lock;
use selftime_core::collect::{Pool, SpanSymbol, UNKNOWN_SERVICE};
use selftime_core::order::{Span, SpanFlags, SpanKind, SpanStore};

/// Sorts by trace, then by id, and then servers last. A short id becomes the long one that ends in
/// it, if there is just one.
pub(super) fn sort_into_traces(spans: &mut [Span]) {
    let sort = |spans: &mut [Span]| {
        spans.sort_unstable_by_key(|it| (it.trace[1], it.trace[0], it.id, it.is_server()));
    };
    sort(spans);
    for alike in spans.chunk_by_mut(|one, next| one.trace[1] == next.trace[1]) {
        let long = alike[alike.len() - 1].trace;
        if alike[0].trace == long {
            continue;
        }
        let short = alike.partition_point(|it| it.trace[0] == 0);
        if alike[short].trace == long
            && alike[..short].iter().any(|it| it.flags.has(SpanFlags::ZIPKIN))
        {
            alike.iter_mut().for_each(|span| span.trace = long);
            sort(alike);
        }
    }
}

/// Makes one span of each span's pieces. Those that have no start even then are left out, and are
/// the problems. It is a pass of its own, since a joined span may be of a row that no piece has.
pub(super) fn join_pieces(pool: &Pool, options: &Options) -> Result<Problems> {
    let (files, mut symbols) = (lock(&pool.files), pool.symbols.names.lock());
    let mut problems = Problems::default();
    if !files.iter().any(|file| file.has_pieces) {
        return Ok(problems);
    }
    let (memory, mut store) = (options.resources.memory, lock(&pool.store));
    let mut pieces = std::mem::replace(&mut *store, SpanStore::new(memory / 4));
    let (mut spans, mut joined, mut has_any) = (Vec::new(), Vec::new(), false);
    while pieces.take_traces(memory / 8 / size_of::<Span>(), &mut spans)? {
        options.resources.progress.check()?;
        spans.retain(|span| files[span.file as usize].first_start.is_some());
        sort_into_traces(&mut spans);
        for alike in spans.chunk_by_mut(|one, next| (one.trace, one.id) == (next.trace, next.id)) {
            join(alike, &mut symbols, &mut joined)?;
            for span in joined.extract_if(.., |span| span.start == 0) {
                let (file, position) =
                    (files[span.file as usize].name.clone(), Position::Byte(span.offset()));
                problems
                    .add(Problem { file, ..Problem::new(ProblemKind::InvalidEvent, position, 1) });
            }
            has_any |= !joined.is_empty();
            store.add(&joined)?;
        }
    }
    match problems.first().filter(|_| !has_any) {
        Some(problem) => Err(Error::malformed("it holds no whole span: none has a timestamp")
            .in_file(&problem.file)
            .at(problem.position)
            .with_fix("give the files with the other pieces of its spans too")),
        None => Ok(problems),
    }
}

/// Makes `joined` the spans that these pieces with one id add up to.
fn join(pieces: &mut [Span], symbols: &mut Names<SymbolId>, joined: &mut Vec<Span>) -> Result<()> {
    /// A client, a server, and a few copies. Looking further would take quadratic time.
    const MOST_CANDIDATES: usize = 16;
    // Where pieces contradict each other the fuller one wins, whatever the order of reading.
    pieces.sort_by_cached_key(|it| {
        let lacks = (it.end == 0, it.start == 0, it.kind == SpanKind::NONE);
        (lacks, it.start, it.end, it.parent, it.kind, symbols.bytes(it.symbol).to_vec())
    });
    joined.clear();
    for piece in pieces {
        match joined.iter_mut().take(MOST_CANDIDATES).find(|it| belong_together(it, piece, symbols))
        {
            Some(span) => fill_gaps(span, piece, symbols)?,
            None => joined.push(*piece),
        }
    }
    Ok(())
}

/// Two that both have a name, a service and their times are copies, and not pieces.
fn belong_together(span: &Span, piece: &Span, symbols: &Names<SymbolId>) -> bool {
    let both = [span, piece];
    let [ours, theirs] = both.map(|it| SpanSymbol::of(symbols.bytes(it.symbol)));
    let is_whole = |it: &Span, symbol: &SpanSymbol<'_>| {
        it.start != 0 && it.end != 0 && !is_absent(symbol.name()) && !is_absent(symbol.service)
    };
    both.iter().all(|it| it.flags.has(SpanFlags::ZIPKIN))
        && !(is_whole(span, &ours) && is_whole(piece, &theirs))
        && (span.kind == piece.kind || piece.kind == SpanKind::NONE || span.kind == SpanKind::NONE)
        && span.flags.has(SpanFlags::SHARED) == piece.flags.has(SpanFlags::SHARED)
        && (ours.service == theirs.service || is_absent(ours.service) || is_absent(theirs.service))
}

fn is_absent(part: &[u8]) -> bool {
    part.is_empty() || part == UNNAMED.as_bytes() || part == UNKNOWN_SERVICE.as_bytes()
}

/// A piece without a start has its duration for an end.
fn fill_gaps(span: &mut Span, piece: &Span, symbols: &mut Names<SymbolId>) -> Result<()> {
    let duration = [&*span, piece].into_iter().find(|it| it.end != 0).map(Span::duration);
    if span.start == 0 {
        span.start = piece.start;
    }
    span.end = duration.map_or(0, |it| span.start.saturating_add(it));
    if span.parent == 0 {
        span.parent = piece.parent;
    }
    if span.kind == SpanKind::NONE {
        span.kind = piece.kind;
    }
    let [ours, theirs] = [span.symbol, piece.symbol]
        .map(|it| symbols.bytes(it).split(|&byte| byte == PART_SEPARATOR));
    let parts = ours.zip(theirs).map(|(ours, theirs)| if is_absent(ours) { theirs } else { ours });
    let symbol = parts.collect::<Vec<_>>().join(&PART_SEPARATOR);
    span.symbol = symbols.intern(&symbol)?;
    Ok(())
}
