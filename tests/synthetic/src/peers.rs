//! What uftrace and llvm-xray say, for tests and benchmarks to compare with.

use std::collections::BTreeMap;

use crate::Answer;

/// A time as a tool has printed it, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Printed {
    value: u64,
    last_digit: u64,
}

impl Printed {
    pub fn matches(self, exact: u64) -> bool {
        exact.abs_diff(self.value) < self.last_digit
    }
}

#[derive(Debug)]
pub struct Row {
    pub calls: u64,
    pub self_time: Printed,
    pub total: Printed,
}

/// Reads `uftrace report -f total,self,call`. An address gets our spelling.
pub fn uftrace_report(text: &str) -> BTreeMap<String, Row> {
    let time = |column: &str| {
        let (number, unit) = column.trim().split_once(' ').unwrap_or(("0", "us"));
        let power = ["us", "ms", "s"].iter().position(|&it| it == unit.trim()).expect(column);
        let last_digit = 1000_u64.pow(power as u32);
        Printed { value: number.replace('.', "").parse::<u64>().unwrap() * last_digit, last_digit }
    };
    let row = |line: &str| {
        let [total, own, calls] = [0, 12, 24].map(|column| &line[column..column + 12]);
        let name = line[36..].trim();
        let address = name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let row =
            Row { calls: calls.trim().parse().unwrap(), self_time: time(own), total: time(total) };
        (address.map_or(name.to_owned(), |digits| format!("0x{digits}")), row)
    };
    text.lines().skip(2).map(row).collect()
}

/// The names whose calls or self time differ, and as `total of NAME` those whose total alone does.
pub fn differences(ours: &Answer, theirs: &BTreeMap<String, Row>) -> Vec<String> {
    let differs = |(name, &[calls, own, total]): (&String, &[u64; 3])| match theirs.get(name) {
        Some(row) if row.calls == calls && row.self_time.matches(own) => {
            (!row.total.matches(total)).then(|| format!("total of {name}"))
        }
        _ => Some(name.clone()),
    };
    let only_theirs = theirs.keys().filter(|name| !ours.contains_key(*name)).cloned();
    ours.iter().filter_map(differs).chain(only_theirs).collect()
}

/// Reads `llvm-xray account --format=csv`: by name, the calls and the sum of their durations.
pub fn xray_account(csv: &str) -> BTreeMap<String, (u64, Printed)> {
    let row = |line: &str| {
        let fields: Vec<_> = line.split(',').collect();
        let value = (fields[7].parse::<f64>().unwrap() * 1e9).round() as u64;
        // It prints seven digits.
        let sum = Printed { value, last_digit: value / 1_000_000 + 1 };
        (line.rsplit('"').nth(1).unwrap().to_owned(), (fields[1].parse().unwrap(), sum))
    };
    csv.lines().skip(1).map(row).collect()
}
