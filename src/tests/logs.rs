//! Random logs against the reference.

use fastrand::Rng;

use super::reference::{Call, Filters, by_tick};
use super::{exactly, for_each_seed};
use crate::crosscheck::{check_with, figures};
use crate::exclusive_time;
use selftime_core::base::options::Options;
use selftime_core::base::time::{Amount, Unit};

const FUNCTIONS: usize = 12;

/// With `is_damaged`, an end may name any function, and calls may stay open.
fn random_log(random: &mut Rng, is_damaged: bool) -> (Vec<String>, Vec<Call>) {
    let (mut entries, mut calls, mut open) =
        (Vec::new(), Vec::new(), Vec::<(usize, i64, i64)>::new());
    let mut now = [0, 99_999_990, 1_790_000_000_000_000_000, -40][random.usize(..4)];
    let (length, mut last_tick) = (random.i64(1..80), now);
    let mut close = |(id, start, tie): (usize, i64, i64), end| {
        calls.push(Call { track: 0, name: id.to_string(), times: start..end, tie })
    };
    for index in 0.. {
        let is_over = index >= length;
        if is_over && (is_damaged || open.is_empty()) {
            break;
        }
        if !is_over && (open.is_empty() || random.bool()) {
            now += random.i64(0..3);
            open.push((random.usize(..FUNCTIONS), now, index));
            entries.push(format!("{}:start:{now}", open[open.len() - 1].0));
            last_tick = now;
        } else {
            last_tick += random.i64(0..3);
            now = last_tick + 1;
            let id = if is_damaged && random.u8(..4) == 0 {
                random.usize(..FUNCTIONS)
            } else {
                open[open.len() - 1].0
            };
            entries.push(format!("{id}:end:{last_tick}"));
            let depth = open.iter().rposition(|call| call.0 == id).unwrap_or(open.len());
            open.drain(depth..).for_each(|call| close(call, now));
        }
    }
    open.into_iter().for_each(|call| close(call, last_tick + 1));
    (entries, calls)
}

#[test]
fn the_classic_function_follows_the_rules() {
    for_each_seed(500, |random| {
        let (entries, calls) = random_log(random, false);
        let (answer, _) = by_tick(&calls, &Filters::default());
        let expected: Vec<_> =
            (0..FUNCTIONS).map(|id| answer.get(&id.to_string()).map_or(0, |it| it[1])).collect();
        assert_eq!(exclusive_time(FUNCTIONS, &entries).unwrap(), expected);
    });
}

#[test]
fn the_command_repairs_logs_in_every_spelling() {
    for_each_seed(500, |random| {
        let (entries, calls) = random_log(random, true);
        let text = match random.u8(..6) {
            0 => entries.join("\r\n"),
            1 => format!("Input: n = {FUNCTIONS}, logs = {entries:?}\nOutput: [1,2]\n"),
            2 => format!(
                "{FUNCTIONS}\n# a comment\n\n{}",
                entries.join(" ").to_uppercase().replace(':', " : ")
            ),
            3 => format!("{entries:#?}").replace('"', "'"),
            _ => entries.join("\n") + "\n",
        };
        let mut options = Options::default();
        (options.extras.spread, options.extras.pauses) = (random.bool(), random.bool());
        let profile = check_with(text.as_bytes(), &options).unwrap();
        assert_eq!(figures(&profile), by_tick(&calls, &Filters::default()).0);
    });
}

#[test]
fn filters_follow_the_rules() {
    for_each_seed(300, |random| {
        let (entries, calls) = random_log(random, true);
        let (since, length) = (random.i64(0..20), random.i64(0..90));
        let [focus, hide] = [(); 2].map(|()| random.bool().then(|| random.u8(..4).to_string()));
        let amount = |value: i64| Some(Amount { value: value as u64, unit: Unit::Ticks });
        let mut options = Options::default();
        (options.filters.since, options.filters.until) = (amount(since), amount(since + length));
        (options.filters.focus, options.filters.hide) = (exactly(&focus), exactly(&hide));
        let profile = check_with(entries.join("\n").as_bytes(), &options).unwrap();
        let filters = Filters { window: since..since + length, focus, hide };
        assert_eq!(figures(&profile), by_tick(&calls, &filters).0);
    });
}

/// Lines that are usual but for one byte, ids that other rules claim, and more depth than the fast
/// path keeps.
#[test]
fn the_fast_paths_agree_on_lines_that_nearly_fit() {
    const IDS: [&str; 12] = [
        "7",
        "007",
        "12345678",
        "123456789",
        "a::b",
        "n",
        "[x]",
        "a b",
        "7:end:1",
        "é",
        "a,b",
        "it's",
    ];
    for_each_seed(900, |random| {
        let first = [0, 99_999_000, 999_999_900, i64::MAX - 40_000][random.usize(..4)];
        let forms = [("", "\n"), ("", "\r\n"), ("\"", "\","), (" '", "',"), ("\n  \"", "\",")];
        let (width, (opening, closing)) = (random.usize(..21), forms[random.usize(..forms.len())]);
        let (mut text, mut open, mut now) = (Vec::new(), Vec::new(), first);
        let eagerness = [50, 95][random.usize(..2)];
        for _ in 0..400 {
            now += random.i64(1..100);
            let (id, kind) = match open.pop_if(|_| random.u8(..100) >= eagerness) {
                Some(id) => (id, "end"),
                None => (IDS[random.usize(..IDS.len())], "start"),
            };
            open.extend((kind == "start").then_some(id));
            text.extend(format!("{opening}{id}:{kind}:{now:0width$}{closing}").bytes());
        }
        let at = random.usize(..text.len());
        text[at] = random.choice(*b"0:/ #,\r\ndt\"\xFF").unwrap();
        check_with(&text, &Options::default());
    });
}

#[test]
fn the_fast_path_gathers_the_same_detail_in_a_long_log() {
    for_each_seed(5, |random| {
        let (mut text, mut open) = (String::new(), Vec::new());
        for time in 0..7000 {
            let ended = open.pop_if(|_| random.bool());
            let id = ended.unwrap_or_else(|| random.u8(..5));
            open.extend(ended.is_none().then_some(id));
            text +=
                &format!("{id}:{}:{}\n", if ended.is_some() { "end" } else { "start" }, 3 * time);
        }
        let mut options = Options::default();
        (options.extras.spread, options.extras.pauses) = (true, true);
        check_with(text.as_bytes(), &options).unwrap();
    });
}

/// Few messages, so that most lines are read by a stencil, and cells whose lengths change.
#[test]
fn stencils_agree_with_the_plain_path_on_lines_that_nearly_fit() {
    const LAYOUTS: [(&str, &str, &str); 8] = [
        ("", "", "2026-03-01 12:00:%s [worker-%k] INFO %e %f"),
        ("", "", "I0301 12:00:%s %k a.cc:12] %e %f"),
        ("", "", "12:00:%s [req-%r] INFO %e %f(n=%k)"),
        ("", "", "[pod/web-%k/app] 12:00:%s %e %f request_id=%r"),
        ("{event} {function} {thread} {time}", "", "%e %f %k %t"),
        ("{*} {event} {function}{*} t={time}{thread:tid}", "", "%r %e %f tid=%k t=%t"),
        ("", "time_us,event,function,task\n", "%t.5,%e,%f,%k"),
        ("", "request_id;pid;function;event;time\r\n", "%r;%k;\"%f\"; %e;%t\r"),
    ];
    for_each_seed(48, |random| {
        let (pattern, header, layout) = LAYOUTS[random.usize(..LAYOUTS.len())];
        let (mut text, mut stacks, mut time) = (Vec::from(header), [(); 3].map(|()| Vec::new()), 0);
        for step in 0..400 {
            let (stack, name) = (random.usize(..3), ["f", "f2", "io::read"][random.usize(..3)]);
            let ended = stacks[stack].pop_if(|_| step >= 200 || random.bool());
            if ended.is_none() && step >= 200 {
                continue;
            }
            stacks[stack].extend(ended.is_none().then_some(name));
            time += random.u32(1..100);
            let values = [
                ("%s", format!("{:02}.{:03}", time / 1000, time % 1000)),
                ("%t", time.to_string()),
                ("%k", ["7", "8", "10"][stack].to_owned()),
                ("%r", ["3a9f00c1", "b4e01d22", "00170042"][stack].to_owned()),
                ("%e", if ended.is_some() { "EXIT" } else { "ENTER" }.to_owned()),
                ("%f", ended.unwrap_or(name).to_owned()),
            ];
            let line = values.iter().fold(layout.to_owned(), |line, it| line.replace(it.0, &it.1));
            let other = line.replace("EXIT", "then").replace("ENTER", "size 12 of");
            text.extend((line + "\n").bytes());
            if header.is_empty() && random.u8(..4) == 0 {
                text.extend((other + "\n").bytes());
            }
        }
        let pattern = Some(pattern.to_owned()).filter(|it| !it.is_empty());
        let options = Options { pattern, ..Options::default() };
        assert_eq!(check_with(&text, &options).unwrap().problems(), []);
        for _ in 0..4 {
            let at = random.usize(text.len() / 2..text.len());
            text[at] = random.choice(*b"09aeg:.,;=] \"\n\x1B\xFF").unwrap();
        }
        check_with(&text, &options);
    });
}
