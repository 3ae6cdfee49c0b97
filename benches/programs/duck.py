"""Self time by DuckDB: `duck.py TRACE` prints [name, calls, self] for each function.

The time from each start or end to the next belongs to the latest call begun at that depth.
"""

import json
import sys
from pathlib import Path

import duckdb

FIELDS = {"name": "varchar", "ph": "varchar", "pid": "bigint", "tid": "bigint"}
FIELDS |= {"ts": "decimal(18,3)", "dur": "decimal(18,3)"}

QUERY = """
with events as materialized (
    select name, ph, coalesce(tid, pid) as track, row_number() over () as place,
           (ts * 1000)::bigint as time, (dur * 1000)::bigint as length
    from ({events}) where ph in ('B', 'E', 'X')
), edges as (
    select track, time, name, if(ph = 'E', -1, 1) as step, if(ph = 'X', -length, 0) as rank,
           if(ph = 'X', -place, place) as place
    from events where ph != 'X' or length > 0
    union all
    select track, time + length, null, -1, -9e18::bigint, place from events where length > 0
), depths as (
    select track, if(step = 1, name, null) as name, row_number() over walk as place,
           sum(step) over walk as depth, lead(time) over walk - time as gap
    from edges
    window walk as (partition by track order by time, rank, place rows unbounded preceding)
), owners as (
    select gap, last_value(name ignore nulls) over (
        partition by track, depth order by place rows unbounded preceding) as name
    from depths where depth > 0
)
select name, sum(calls)::bigint, sum(gap)::bigint from (
    select name, 0 as calls, gap from owners
    union all
    select name, 1, 0 from events where ph != 'E'
) group by name
"""


def events_in(trace: Path) -> str:
    with trace.open("rb") as file:
        is_array = file.read(1) == b"["
    if is_array:
        return f"from read_json($trace, format = 'array', columns = {FIELDS})"
    struct = ", ".join(f"{name} {kind}" for name, kind in FIELDS.items())
    return f"""select unnest(traceEvents, recursive := true) from read_json($trace,
        columns = {{traceEvents: 'struct({struct})[]'}},
        maximum_object_size = {trace.stat().st_size + 1})"""


def main(trace: Path) -> None:
    duckdb.execute("set enable_progress_bar = false")
    query = QUERY.format(events=events_in(trace))
    for row in duckdb.execute(query, {"trace": str(trace)}).fetchall():
        print(json.dumps(row))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
