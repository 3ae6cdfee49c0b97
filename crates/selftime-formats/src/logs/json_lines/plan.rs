//! The ways in which the keys of a line may hold an event or a call.

use crate::logs::csv::Columns;
use crate::logs::pattern::MESSAGE_FORMS;
use crate::logs::table::{Layout, Shape};
use selftime_core::base::options::ColumnRole::{self, Event, Function};
use selftime_core::base::options::Options;

/// Where `tracing-subscriber` has the span's name.
const SPAN_NAME: &str = "span.name";

/// Where loggers put the message: structlog calls it `event`.
const MESSAGES: [&str; 6] = ["fields.message", "message", "msg", "event", "record.message", "@m"];

/// Beyond the usual headers of a table.
const FUNCTIONS: [&str; 4] = ["span", "operation", "op", "step"];

/// Loggers set these on every line, to their own name or to that of the function that logs.
const CALL_SITES: [&str; 4] = ["name", "id", "funcName", "func_name"];

/// Stand for the parts of a message. No key has such a name.
const PARTS: [&str; 2] = ["the message's function", "the message's value"];

#[derive(Clone, PartialEq)]
pub(super) struct Plan {
    /// The user's choices come last, and so win.
    mapped: Vec<(ColumnRole, String)>,
    ignores_events: bool,
    /// The key of a message that holds the function and more, and its form.
    pub message: Option<(String, (&'static str, ColumnRole))>,
    /// The program's own messages have the key of its events, and may well be `start`.
    pub is_tracing: bool,
    /// The key of the function may as well name the logger.
    pub is_doubtful: bool,
}

impl Plan {
    /// Those that fit a line with these `paths`, the likeliest first.
    pub fn all(paths: &[String], options: &Options) -> Vec<Self> {
        let present = |keys: &'static [&'static str]| {
            keys.iter().copied().filter(|key| paths.iter().any(|it| it == key))
        };
        let given = &options.column_names;
        let is_given = |role| given.iter().any(|it| it.0 == role);
        let plan = |roles: &[(ColumnRole, &str)], ignores_events| {
            let mapped = roles
                .iter()
                .map(|&(role, key)| (role, key.to_owned()))
                .chain(given.iter().cloned());
            Self {
                mapped: mapped.collect(),
                ignores_events,
                message: None,
                is_tracing: false,
                is_doubtful: false,
            }
        };
        let mut plans = Vec::new();
        if let Some(message) =
            present(&MESSAGES[..2]).next().filter(|_| present(&[SPAN_NAME]).count() > 0)
        {
            let roles = [(Event, message), (Function, SPAN_NAME)];
            plans.push(Self { is_tracing: !is_given(Event), ..plan(&roles, false) });
        }
        let usual = Columns::new(paths, given).function().map(|it| &*paths[it]);
        let is_doubtful = !is_given(Function) && usual.is_none_or(|it| CALL_SITES.contains(&it));
        let others = present(&FUNCTIONS).filter(|_| is_doubtful).map(|key| vec![(Function, key)]);
        for roles in others.chain([Vec::new()]) {
            let is_doubtful = is_doubtful && roles.is_empty();
            let events =
                present(&MESSAGES).map(|key| plan(&[&roles[..], &[(Event, key)]].concat(), false));
            let all = [plan(&roles, false)].into_iter().chain(events).chain([plan(&roles, true)]);
            plans.extend(all.map(|it| Self { is_doubtful, ..it }));
        }
        for key in present(&MESSAGES).filter(|_| !is_given(Function)) {
            plans.extend(MESSAGE_FORMS.map(|form @ (_, role)| {
                let roles = [(Function, PARTS[0]), (role, PARTS[1])];
                Self { message: Some((key.to_owned(), form)), ..plan(&roles, role != Event) }
            }));
            plans.extend(
                is_doubtful.then(|| Self { is_doubtful, ..plan(&[(Function, key)], true) }),
            );
        }
        // Several plans may come to the same.
        let mut seen = Vec::new();
        plans.retain(|plan| {
            let Some(layout) = plan.layout(paths) else { return false };
            let event =
                if let Shape::Events { event, .. } = layout.shape { Some(event) } else { None };
            let roles = (layout.function, event, plan.message.clone());
            !seen.contains(&roles) && {
                seen.push(roles);
                true
            }
        });
        plans
    }

    /// The column of the logger's message, if the lines have one.
    pub fn message_column(layout: &Layout) -> Option<usize> {
        MESSAGES.iter().find_map(|key| layout.names.iter().position(|it| it == key))
    }

    pub fn layout(&self, paths: &[String]) -> Option<Layout> {
        let parts = PARTS.iter().filter(|_| self.message.is_some()).map(|&it| it.to_owned());
        let names: Vec<_> = paths.iter().cloned().chain(parts).collect();
        let mut columns = Columns::new(&names, &self.mapped);
        columns.ignores_events = self.ignores_events;
        Some(Layout { is_log: true, ..columns.layout()? })
    }
}
