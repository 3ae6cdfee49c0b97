"""How long did each function run itself, without what it called?

>>> import selftime
>>> selftime.exclusive_time(2, ["0:start:0", "1:start:2", "1:end:5", "0:end:6"])
[3, 4]

For real traces, `analyze` gives a `Profile` and `diff` compares two. `selftime.dask.analyze` reads
many files on many machines.
"""

from ._analysis import analyze
from ._diff import Change, Diff, Failure, RequestChange, Verdict, diff
from ._errors import Error, LimitError, Place, TraceError, TraceWarning, UsageError
from ._native import VERSION as __version__
from ._native import exclusive_time
from ._options import CallQuery, Options
from ._profile import Profile
from ._records import (
    Call,
    CallPath,
    Distribution,
    Edge,
    Function,
    MeanChange,
    Note,
    Outliers,
    Problem,
    Track,
)

__all__ = [
    "Call",
    "CallPath",
    "CallQuery",
    "Change",
    "Diff",
    "Distribution",
    "Edge",
    "Error",
    "Failure",
    "Function",
    "LimitError",
    "MeanChange",
    "Note",
    "Options",
    "Outliers",
    "Place",
    "Problem",
    "Profile",
    "RequestChange",
    "TraceError",
    "TraceWarning",
    "Track",
    "UsageError",
    "Verdict",
    "__version__",
    "analyze",
    "diff",
    "exclusive_time",
]
