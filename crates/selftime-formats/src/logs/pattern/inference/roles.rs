//! Finds the time and what tells stacks apart, among the fields whose role a draft leaves open.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::draft::Piece;
use super::looks;
use super::trial::{Trial, paired};
use crate::logs::csv::Separator;
use crate::logs::pattern::names::is_level;
use selftime_core::base::time::{decimal, split_quantity, unit_exponent};
use selftime_core::order::Kind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place<'a> {
    /// The number of an open piece.
    Piece(usize),
    Key(&'a str),
}

pub(super) struct Column<'a> {
    pub place: Place<'a>,
    is_enclosed: bool,
    /// What its key or its values say that it is.
    separator: Option<Separator>,
    /// One for each match.
    pub values: Vec<&'a str>,
}

impl<'a> Column<'a> {
    fn new(place: Place<'a>, is_enclosed: bool, values: Vec<&'a str>) -> Self {
        let separator = match place {
            Place::Key(key) => Separator::of_any_column(key),
            Place::Piece(_) => {
                let is_main = |it: &str| (is_enclosed && it == "main").then_some(Separator::Thread);
                let filled = values.iter().filter(|it| !it.is_empty());
                let kinds: Vec<_> = filled.map(|it| looks::separator(it).or(is_main(it))).collect();
                let is_usual = |kind: &Separator| {
                    2 * kinds.iter().filter(|it| **it == Some(*kind)).count() > kinds.len()
                };
                [Separator::Request, Separator::Process, Separator::Thread]
                    .into_iter()
                    .find(is_usual)
            }
        };
        Self { place, is_enclosed, separator, values }
    }

    fn variety(&self) -> usize {
        self.values.iter().collect::<HashSet<_>>().len()
    }

    fn mostly(&self, test: &dyn Fn(&str) -> bool) -> bool {
        let filled = self.values.iter().filter(|it| !it.is_empty());
        2 * filled.clone().filter(|it| test(it)).count() > filled.count()
    }

    /// The finer the better. A count of the lines is a last resort.
    fn worth_as_time(&self) -> Option<(bool, usize)> {
        let value = |cell: &&str| match split_quantity(cell) {
            (number, "") => decimal(number.as_bytes(), 0).and(number.parse::<f64>().ok()),
            (number, unit) => {
                Some(number.parse::<f64>().ok()? * 10f64.powi(unit_exponent(unit)? as i32))
            }
        };
        let values: Vec<_> = self.values.iter().filter_map(value).collect();
        let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
        let falls = steps().filter(|&step| step < 0.0).count();
        let is_time = 10 * values.len() >= 9 * self.values.len() && 6 * falls < values.len();
        let variety = self.variety();
        (is_time && (variety > 1 || values.len() == 1))
            .then(|| (steps().any(|step| step != 1.0), variety))
    }
}

pub(super) fn columns<'a>(trial: &Trial<'a>) -> Vec<Column<'a>> {
    const MOST_KEYS: usize = 32;
    let open = trial.draft.pieces.iter().filter_map(|piece| match piece {
        Piece::Open { is_enclosed, .. } => Some(*is_enclosed),
        Piece::Fixed(_) => None,
    });
    let pieces = open.enumerate().map(|(number, is_enclosed)| {
        let values = trial.matches.iter().map(|it| it.cells[number]).collect();
        Column::new(Place::Piece(number), is_enclosed, values)
    });
    let pattern = trial.draft.spelled(&|_| None);
    let keys = trial
        .matches
        .iter()
        .flat_map(|it| it.line.indices().filter_map(|index| it.line.key(index)));
    let is_spare = |key: &&str| {
        let is_spelled = key.chars().all(|it| it.is_alphanumeric() || "_.-".contains(it));
        is_spelled
            && !pattern.contains(&format!(" {key}="))
            && !pattern.starts_with(&format!("{key}="))
    };
    let keys =
        keys.collect::<BTreeSet<_>>().into_iter().filter(is_spare).take(MOST_KEYS).map(|key| {
            let lines = trial.matches.iter().map(|it| it.line);
            let values =
                lines.map(|line| line.find_key(|it| it == key).map_or("", |it| line.get(it)));
            Column::new(Place::Key(key), false, values.collect())
        });
    pieces.chain(keys).collect()
}

/// Takes the column of the times out of `columns`.
pub(super) fn take_time<'a>(columns: &mut Vec<Column<'a>>) -> Option<Column<'a>> {
    let pieces = columns.iter().enumerate().filter(|(_, it)| matches!(it.place, Place::Piece(_)));
    let (_, index) = pieces.filter_map(|(index, it)| Some((it.worth_as_time()?, !index))).max()?;
    Some(columns.remove(!index))
}

/// How the matches nest, if those that agree in all `columns` share a stack.
struct Nesting {
    /// Ends that do not close the innermost call.
    misfits: usize,
    has_callees: bool,
}

fn nesting(trial: &Trial<'_>, columns: &[&Column<'_>]) -> Nesting {
    let mut stacks = HashMap::<Vec<&str>, Vec<&str>>::new();
    let mut nesting = Nesting { misfits: 0, has_callees: false };
    for (index, found) in trial.matches.iter().enumerate() {
        let stack = stacks.entry(columns.iter().map(|it| it.values[index]).collect()).or_default();
        if found.kind == Kind::End {
            let depth = stack.iter().rposition(|open| *open == found.name);
            nesting.misfits += usize::from(depth.is_none_or(|depth| depth + 1 < stack.len()));
            depth.map(|depth| stack.remove(depth));
        } else {
            nesting.has_callees |= !stack.is_empty();
            stack.push(found.name);
        }
    }
    nesting
}

/// Whether each function always has the same value here, as it has the same logger.
fn follows_function(trial: &Trial<'_>, column: &Column<'_>) -> bool {
    let mut values = HashMap::new();
    let mut pairs = trial.matches.iter().zip(&column.values);
    pairs.all(|(found, value)| *values.entry(found.name).or_insert(value) == value)
}

/// Whether it stands where `docker compose logs` names the container, or syslog the host.
fn is_host(trial: &Trial<'_>, column: &Column<'_>) -> bool {
    let pattern = trial.draft.spelled(&|it| (column.place == Place::Piece(it)).then_some("{host}"));
    let is_replica = |it: &str| it.rsplit_once(['-', '_']).is_some_and(|it| looks::is_number(it.1));
    let is_container = pattern.starts_with("{host} | ") && column.mostly(&is_replica);
    (is_container || pattern.starts_with("{time} {host} {word}[{*}]: ")) && column.variety() > 1
}

/// A field in brackets that might part stacks, though it never changes in the sample.
pub(super) fn constant_field<'a>(
    columns: &[Column<'a>],
    chosen: &[(Place<'a>, Separator)],
) -> Option<(Place<'a>, Separator)> {
    let is_free = |it: &&Column<'a>| chosen.iter().all(|(place, _)| *place != it.place);
    let column = columns.iter().filter(is_free).find(|it| it.is_enclosed && it.variety() == 1)?;
    let has_thread = chosen.iter().any(|it| it.1 == Separator::Thread);
    Some((column.place, if has_thread { Separator::Host } else { Separator::Thread }))
}

/// The columns that tell stacks apart.
pub(super) fn separators<'a>(
    trial: &Trial<'a>,
    columns: &[Column<'a>],
) -> Vec<(Place<'a>, Separator)> {
    let stays_through_call = |column: &Column<'_>| {
        let pairs = trial.matches.iter().zip(&column.values);
        let events =
            &mut pairs.map(|(it, value)| (it.kind, [it.name.as_bytes(), value.as_bytes()]));
        10 * paired(events) >= 9 * trial.explained
    };
    let known_kind = |column: &Column<'_>| {
        column.separator.or_else(|| is_host(trial, column).then_some(Separator::Host))
    };
    let has_request = columns.iter().any(|it| it.separator == Some(Separator::Request));
    let mut chosen: Vec<(&Column<'_>, Separator)> = Vec::new();
    for column in columns {
        let Some(kind) = known_kind(column) else { continue };
        let is_second_request = kind == Separator::Request && chosen.iter().any(|it| it.1 == kind);
        // A call may end on another thread of its request.
        let may_change = kind == Separator::Thread && has_request;
        let is_named = matches!(column.place, Place::Key(_));
        // An id of each call's own is no request's.
        let parts_callees = || {
            !nesting(trial, &[column]).has_callees && {
                let together = nesting(trial, &chosen.iter().map(|it| it.0).collect::<Vec<_>>());
                together.has_callees
                    && together.misfits == 0
                    && trial.explained > 8
                    && !trial.words.is_empty()
            }
        };
        if !is_second_request
            && (may_change || stays_through_call(column))
            && (is_named || kind != Separator::Request || !parts_callees())
        {
            chosen.push((column, kind));
        }
    }
    // A field of unknown meaning must prove itself.
    for column in columns.iter().filter(|it| known_kind(it).is_none() && stays_through_call(it)) {
        let mut keys: Vec<_> = chosen.iter().map(|it| it.0).collect();
        let without = nesting(trial, &keys);
        keys.push(column);
        let (with, variety) = (nesting(trial, &keys), column.variety());
        let is_piece = matches!(column.place, Place::Piece(_));
        let is_id = is_piece
            && column.mostly(&|it| looks::has_digit(it) && (column.is_enclosed || it.len() > 1));
        let is_label = column.mostly(&|it| looks::is_logger(it) || is_level(it.as_bytes()));
        let separates = if variety == 1 {
            is_id && (column.is_enclosed || column.values[0].len() > 2)
        } else if follows_function(trial, column) {
            with.misfits < without.misfits && with.has_callees
        } else {
            let is_field = is_id || column.is_enclosed || (is_piece && trial.words.is_empty());
            2 * with.misfits < without.misfits || (is_field && with.has_callees)
        };
        if separates && !is_label {
            let is_passing = variety > 16 && !chosen.iter().any(|it| it.1 == Separator::Request);
            chosen.push((column, if is_passing { Separator::Request } else { Separator::Thread }));
        }
    }
    // Of several threads, the one that looks like one keeps that role, or else the last.
    let known = chosen.iter().take_while(|it| known_kind(it.0).is_some()).count();
    chosen[known..].reverse();
    let mut taken = Vec::new();
    let unique = chosen.into_iter().map(|(column, kind)| {
        let kinds = [kind, Separator::Process];
        let kind = kinds.into_iter().find(|it| !taken.contains(it)).unwrap_or(Separator::Host);
        taken.push(kind);
        (column.place, kind)
    });
    unique.collect()
}
