# Self times from "2026-03-01 12:00:00.123456789 [worker-3] INFO ENTER name", within one day.
# It trusts its input, and leaves out the totals and the calls that selftime works out too.
$5 == "ENTER" || $5 == "EXIT" {
    now = substr($2, 1, 2) * 3600 + substr($2, 4, 2) * 60 + substr($2, 7)
    thread = $3
    self[top[thread]] += now - last[thread]
    last[thread] = now
    if ($5 == "ENTER") {
        stack[thread, ++depth[thread]] = top[thread]
        top[thread] = $6
    } else
        top[thread] = stack[thread, depth[thread]--]
}
END { for (name in self) if (name != "") printf "%s %.0f\n", name, self[name] * 1e9 }
