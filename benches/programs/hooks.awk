# Self times from "E name thread time" and "X name thread time".
# It trusts its input, and leaves out the totals and the calls that selftime works out too.
{
    thread = $3
    self[top[thread]] += $4 - last[thread]
    last[thread] = $4
    if ($1 == "E") {
        stack[thread, ++depth[thread]] = top[thread]
        top[thread] = $2
    } else
        top[thread] = stack[thread, depth[thread]--]
}
END { for (name in self) if (name != "") printf "%s %.0f\n", name, self[name] }
