//! Settings, inputs, threads and cancelling.

use std::error::Error;
use std::io::{self, Read};
use std::time::Duration;
use std::{fs, thread};

use selftime::ErrorKind::{Cancelled, Io, Malformed, Usage};
use selftime::{
    Amount, Analyzer, ColumnRole, Input, Key, Location, Part, Progress, Setting, TimeUnit, Unit,
};

use crate::{LOG, analyze, assert_refused, self_times};

#[test]
fn one_analyzer_serves_many_threads_and_remembers_nothing() {
    let analyzer = Analyzer::new().hide("lock");
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..20 {
                    let with = analyzer.analyze_reader(LOG.as_bytes()).unwrap();
                    assert_eq!(self_times(&with), [("read", 6), ("main", 4)]);
                    assert_eq!(with.unmatched_filters().count(), 0);
                    let without = analyzer.analyze_reader(&b"f:start:0 f:end:1"[..]).unwrap();
                    assert!(without.unmatched_filters().eq([(Setting::Hide, "lock")]));
                }
            });
        }
    });
}

#[test]
fn streams_and_paths_add_up_and_keep_their_names() {
    let inputs = [Input::reader("stream", LOG.as_bytes()), "samples/classic.log".into()];
    let profile = Analyzer::new().group_by(Key::File).analyze(inputs).unwrap();
    assert_eq!(self_times(&profile), [("stream", 10), ("samples/classic.log", 7)]);
    assert!(profile.files().eq(["samples/classic.log"].map(std::path::Path::new)));
    let bad = Input::reader("bad", &b"f:start:5\nf:end:1\n"[..]);
    assert_refused(Analyzer::new().analyze([bad]), Malformed, "bad, line 2");
    assert_refused(Analyzer::new().analyze([""; 0]), Usage, "no input");
}

#[test]
fn columns_clocks_and_windows_apply() {
    let table = "what,from,to\nf,0,10\ng,10,40\n";
    let analyzer = Analyzer::new()
        .format("csv")
        .column(ColumnRole::Function, "what")
        .column(ColumnRole::Start, "from")
        .column(ColumnRole::End, "to");
    let early = analyze(analyzer.clone().until(Amount::ticks(12)), table);
    assert_eq!(self_times(&early), [("f", 10), ("g", 2)]);
    let late = analyzer.clone().time_unit(TimeUnit::Microseconds).since(Duration::from_micros(5));
    assert_eq!(self_times(&analyze(late, table)), [("g", 30_000), ("f", 5000)]);
    assert_eq!(analyze(analyzer.clock_rate(10), table).covered(), 4_000_000_000);
}

#[test]
fn a_bad_setting_is_an_error_that_names_it() {
    let new = Analyzer::new;
    let argument = |analyzer: Analyzer, key: &str| analyzer.group_by(Key::Argument(key.into()));
    for (analyzer, setting) in [
        (new().format("xml"), "`format`"),
        (new().focus("("), "`focus`"),
        (new().hide("(").hide("f"), "`hide`"),
        (new().rename("(", ""), "`rename`"),
        (new().wrap_bits(1), "`wrap_bits`"),
        (new().wrap_bits(65), "`wrap_bits`"),
        (new().clock_rate(0), "`clock_rate`"),
        (new().clock_rate(1).time_unit(TimeUnit::Seconds), "`time_unit`"),
        (new().since(Amount::ticks(2)).until(Amount::ticks(1)), "`until`"),
        (["a", "b", "c", "d"].into_iter().fold(new(), argument), "`group_by`"),
    ] {
        assert_refused(analyzer.analyze_reader(LOG.as_bytes()), Usage, setting);
        assert_refused(analyzer.analyze_path("samples"), Usage, setting);
        assert_refused(analyzer.analyze_runs("samples"), Usage, setting);
        assert_refused(analyzer.recorder(Unit::Ticks), Usage, setting);
    }
    assert_refused(new().since(Duration::MAX).analyze_reader(LOG.as_bytes()), Usage, "`since`");
}

/// Calls its function at each read.
struct Reading<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for Reading<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}

#[test]
fn an_error_keeps_its_io_error() {
    let source = |error: selftime::Error| {
        assert_eq!(error.kind(), Io);
        error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind()
    };
    assert_eq!(
        source(Analyzer::new().analyze_path("absent").unwrap_err()),
        io::ErrorKind::NotFound
    );
    let broken = Reading(|_: &mut [u8]| Err(io::ErrorKind::TimedOut.into()));
    let error = Analyzer::new().analyze_reader(LOG.as_bytes().chain(broken)).unwrap_err();
    assert_eq!(source(error), io::ErrorKind::TimedOut);
    let profile = analyze(Analyzer::new().call_tree(true), LOG);
    assert_eq!(source(profile.save(&mut [0; 4][..]).unwrap_err()), io::ErrorKind::WriteZero);
}

#[test]
fn cancelling_ends_an_endless_stream() {
    for (start, event) in [
        ("", "f:start:1\nf:end:1\n"),
        ("[", r#"{"ph":"X","name":"f","ts":0,"dur":1},"#),
        ("name,start,end\n", "f,0,1\n"),
    ] {
        let (progress, mut bytes) = (Progress::new(), event.bytes().cycle());
        let endless = Reading(|buffer: &mut [u8]| {
            if progress.bytes_read() > 1 << 20 {
                progress.cancel();
            }
            buffer.fill_with(|| bytes.next().unwrap());
            Ok(buffer.len())
        });
        let analyzer = Analyzer::new().exclusive_ends(true).progress(&progress);
        assert_refused(analyzer.analyze_reader(start.as_bytes().chain(endless)), Cancelled, "");
    }
}

#[test]
fn a_directory_reports_progress_and_can_be_cancelled() {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in [("a.json", ""), ("b.log", LOG), ("c.log", LOG)] {
        fs::write(directory.path().join(name), text).unwrap();
    }
    let progress = Progress::new();
    let analyzer = Analyzer::new().jobs(1).progress(&progress);
    assert_eq!(analyzer.analyze_path(&directory).unwrap().covered(), 20);
    assert_eq!([progress.bytes_read(), progress.bytes_total()], [2 * LOG.len() as u64; 2]);

    // The last input cancels, when there is a sum already that must not be taken for the answer.
    let cancelling = Reading(|_: &mut [u8]| {
        progress.cancel();
        Ok(0)
    });
    let inputs = [directory.path().into(), Input::reader("last", LOG.as_bytes().chain(cancelling))];
    assert_refused(analyzer.analyze(inputs), Cancelled, "");
    assert_refused(analyzer.analyze_path(&directory), Cancelled, "");
    assert_refused(analyzer.analyze_runs(&directory), Cancelled, "");
}

#[test]
fn rotated_files_are_one_log_as_streams_and_in_parts() {
    let files =
        [("a.log", "9 EXIT f\n"), ("a.log.2", "0 ENTER f\n"), ("a.log.1", "3 ENTER g\n5 EXIT g\n")];
    let (analyzer, expected) = (Analyzer::new(), [("f", 7), ("g", 2)]);
    let streams = files.map(|(name, text)| Input::reader(name, text.as_bytes()));
    assert_eq!(self_times(&analyzer.analyze(streams).unwrap()), expected);

    let urls = files.map(|(name, text)| (format!("s3://logs/{name}"), text));
    let open = |url: &str| Ok(urls.iter().find(|it| it.0 == url).unwrap().1.as_bytes());
    let parts = Part::plan(urls.iter().map(|it| Location::url(&it.0, 20)), 1).unwrap();
    let read = parts.into_iter().map(|part| part.read(&analyzer, open).unwrap());
    let whole = read.reduce(|whole, part| whole.merge(part).unwrap()).unwrap();
    let profile = whole.finish(&analyzer, |_| Err::<io::Empty, _>(io::Error::other("read twice")));
    assert_eq!(self_times(&profile.unwrap()), expected);
}
