//! Finds out which keys of JSON lines have which roles, by trying each plan on the first lines.

use std::collections::BTreeMap;

use super::keys::{self, Paths};
use super::plan::Plan;
use super::splitter::{JsonSplitter, object};
use crate::logs::pattern::{may_mean, paired};
use crate::logs::table::{Layout, Preview, Shape, Vocabulary};
use crate::scan::json;
use crate::scan::lines::{Damage, Line};
use selftime_core::base::error::{Error, ErrorKind, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::Options;
use selftime_core::order::Kind;

/// Lines with more different sets of keys than this are not told apart.
const MOST_KEY_SETS: usize = 64;

/// What the lines so far have shown.
pub(super) struct Survey<'a> {
    options: &'a Options,
    paths: Paths,
    /// Each set of keys with the plans that fit it.
    key_sets: Vec<(Paths, Vec<Plan>)>,
    /// The objects that some plan fits, each with its set of keys.
    lines: Vec<(Vec<u8>, usize)>,
    pub objects: u64,
    /// The lines that are no valid object though they start like one.
    pub damage: Damage,
}

/// A plan, and what the lines are under it.
pub(super) struct Outcome {
    pub plan: Plan,
    pub layout: Layout,
    /// Where they are not the usual ones.
    pub words: Option<Vocabulary>,
    /// The rows that are whole calls, or a start and an end of one name.
    explained: usize,
    has_several_names: bool,
}

fn line_of(text: &[u8]) -> Line<'_> {
    Line { block: text, start: 0, end: text.len(), number: 0 }
}

/// What `started`, `function_end` or `request finished` means.
fn meaning(value: &[u8]) -> Option<Kind> {
    let words: Vec<_> = value.split(|byte| b"_.-: ".contains(byte)).collect();
    let means = |kind: &Kind| words.iter().any(|it| it.len() > 1 && may_mean(it, *kind));
    [Kind::End, Kind::Begin].into_iter().find(means).filter(|_| words.len() <= 2)
}

/// The commonest of `values` that mean a start, and those that mean an end.
fn commonest_words(values: &mut dyn Iterator<Item = &[u8]>) -> Option<Vocabulary> {
    let mut counts = BTreeMap::<_, usize>::new();
    values.for_each(|it| *counts.entry(it).or_default() += 1);
    let [start, end] = [Kind::Begin, Kind::End].map(|kind| {
        let word = counts.iter().filter(|it| meaning(it.0) == Some(kind)).max_by_key(|it| it.1)?;
        Some(String::from_utf8_lossy(word.0).to_lowercase())
    });
    Some(Vocabulary::of_pairs([[&*start?, &*end?]]))
}

impl<'a> Survey<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (paths, key_sets, lines) = Default::default();
        Self { options, paths, key_sets, lines, objects: 0, damage: None }
    }

    pub fn add(&mut self, line: Line<'_>) {
        let Some(object) = object(&line) else { return };
        let Some(paths) = Paths::of(object) else {
            self.damage.get_or_insert((line.number, 0)).1 += 1;
            return;
        };
        self.objects += 1;
        let index = self.key_sets.iter().position(|it| it.0.0 == paths.0).unwrap_or_else(|| {
            if self.key_sets.len() == MOST_KEY_SETS && self.lines.is_empty() {
                self.key_sets.clear();
            }
            if self.key_sets.len() < MOST_KEY_SETS {
                self.paths.add(&paths);
                let plans = Plan::all(&paths.0, self.options);
                self.key_sets.push((paths, plans));
            }
            self.key_sets.len() - 1
        });
        let fits = !self.key_sets[index].1.is_empty();
        self.lines.extend(fits.then(|| (object.to_vec(), index)));
    }

    pub fn forget_lines(&mut self) {
        self.lines.clear();
    }

    /// The rows under a plan, and the paths of their lines.
    fn rows(&self, plan: &Plan, layout: &Layout, words: &Vocabulary) -> (Preview, Paths) {
        let (mut preview, mut used) = (Preview::default(), [false; MOST_KEY_SETS]);
        let mut splitter = JsonSplitter::new(plan, layout, words, &[]);
        for (text, key_set) in &self.lines {
            if let Some(row) = splitter.row(line_of(text)).filter(|row| row.flaw.is_none()) {
                preview.add(&row);
                used[*key_set] = true;
            }
        }
        let mut paths = Paths::default();
        self.key_sets.iter().zip(used).filter(|it| it.1).for_each(|(it, _)| paths.add(&it.0));
        (preview, paths)
    }

    /// The words that the lines have where the plan looks for events.
    fn own_words(&self, plan: &Plan, layout: &Layout, event: usize) -> Option<Vocabulary> {
        let key = plan.message.as_ref().map_or(&layout.names[event], |it| &it.0);
        let mut values = Vec::new();
        for (text, _) in &self.lines {
            keys::pick(text, &mut String::new(), &mut |path, value| {
                values.extend((path == key).then(|| json::text(value).into_owned()));
            });
        }
        match plan.message {
            Some(_) => commonest_words(
                &mut values.iter().flat_map(|it| it.split([' ', ':'])).map(str::as_bytes),
            ),
            None => commonest_words(&mut values.iter().map(String::as_bytes)),
        }
    }

    fn outcome(&self, plan: &Plan, layout: &Layout, words: Option<Vocabulary>) -> Option<Outcome> {
        let widest = Vocabulary::widest(self.options);
        let (preview, paths) = self.rows(plan, layout, words.as_ref().unwrap_or(&widest));
        let event = if let Shape::Events { event, .. } = layout.shape { Some(event) } else { None };
        let usual = event.map(|it| Vocabulary::of(preview.column(it), self.options));
        let meant = words.as_ref().or(usual.as_ref());
        let mut events = preview.rows().filter_map(|row| {
            let kind = event.map_or(Some(Kind::Complete), |it| meant?.kind_of(row.cell(it)))?;
            Some((kind, [row.cell(layout.function), &[]]))
        });
        let (explained, mut names) = (paired(&mut events), preview.column(layout.function));
        let first = names.next();
        let (rows, has_several_names) = (preview.rows().count(), names.any(|it| Some(it) != first));
        // A message may be about anything, so it has to prove itself.
        let is_proven =
            plan.message.is_none() || 2 * explained > rows && (event.is_none() || explained >= 4);
        let layout = plan.layout(&paths.0).filter(|_| rows > 0 && is_proven)?;
        Some(Outcome { plan: plan.clone(), layout, words, explained, has_several_names })
    }

    fn outcomes(&self, plan: &Plan, paths: &[String]) -> Option<[Option<Outcome>; 2]> {
        let layout = plan.layout(paths)?;
        let is_free = self.options.event_words.is_empty();
        let tracing =
            (plan.is_tracing && is_free).then(|| Vocabulary::of_pairs([["enter", "exit"]]));
        let is_open = is_free && !plan.is_tracing;
        let is_usual =
            !is_open || plan.message.is_none() || !matches!(layout.shape, Shape::Events { .. });
        let usual = is_usual.then(|| self.outcome(plan, &layout, tracing)).flatten();
        let own = match layout.shape {
            Shape::Events { event, .. }
                if is_open && usual.as_ref().is_none_or(|it| it.explained == 0) =>
            {
                let words = self.own_words(plan, &layout, event);
                words
                    .and_then(|it| self.outcome(plan, &layout, Some(it)))
                    .filter(|it| it.explained > 0)
            }
            _ => None,
        };
        Some([usual, own])
    }

    /// The plan that explains the most lines.
    pub fn best(&self) -> Option<Outcome> {
        let (mut tried, mut outcomes) = (Vec::new(), Vec::new());
        let is_used = |index: &usize| self.lines.iter().any(|it| it.1 == *index);
        for (paths, plans) in (0..self.key_sets.len()).filter(is_used).map(|it| &self.key_sets[it])
        {
            for plan in plans {
                let Some(layout) = plan.layout(&paths.0) else { continue };
                let roles = (0..layout.names.len()).filter(|&it| layout.is_essential(it));
                let key = (plan, roles.map(|it| layout.names[it].clone()).collect::<Vec<_>>());
                if !tried.contains(&key) {
                    tried.push(key);
                    outcomes.extend(self.outcomes(plan, &paths.0).into_iter().flatten().flatten());
                }
            }
        }
        let most = outcomes.iter().map(|it| it.explained).max()?;
        let rank = |it: &Outcome| {
            let is_weak = it.plan.is_doubtful && !it.has_several_names;
            (!it.plan.is_tracing, is_weak)
        };
        outcomes.into_iter().filter(|it| 10 * it.explained >= 9 * most).min_by_key(rank)
    }

    pub fn refusal(&self) -> Error {
        const MOST_SHOWN: usize = 12;
        let paths = &self.paths.0;
        let plans = Plan::all(paths, self.options);
        let plan = plans.first().filter(|it| it.message.is_none());
        let (cause, fix) = match plan.and_then(|it| Some((it.is_tracing, it.layout(paths)?))) {
            Some((true, _)) => (
                "tracing-subscriber has logged no span's `enter` and `exit`".to_owned(),
                "add .with_span_events(FmtSpan::ACTIVE) and .with_thread_ids(true) to it".into(),
            ),
            Some((_, Layout { shape: Shape::Events { event, .. }, names, .. })) => (
                format!(
                    "no {} is one of {}",
                    quoted(&names[event]),
                    Vocabulary::widest(self.options).examples()
                ),
                message![
                    "name the words with ",
                    Setting::EventWords,
                    ", or the key with ",
                    Setting::Column
                ],
            ),
            _ => {
                let needed =
                    "time, event and function, or function and two of start, end and duration";
                let keys: Vec<_> = paths.iter().take(MOST_SHOWN).map(quoted).collect();
                let found = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
                let example = " function=span.name,event=msg";
                (
                    format!("no JSON line has the keys {needed}; the keys are {found}"),
                    message!["say which is which, as in ", Setting::Column, example],
                )
            }
        };
        Error::new(ErrorKind::NotATrace, cause).with_fix(fix)
    }
}
