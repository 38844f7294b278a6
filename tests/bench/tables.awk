# Turns lines of "WORKLOAD TOOL SECONDS PEAK_KIB FILE_BYTES", one for each run, into three tables
# of medians. The variables `workloads` and `tools` give the order; ratios are to the first tool.

function median(workload, tool, column,    count, i, j, value, sorted) {
    count = runs[workload, tool]
    for (i = 1; i <= count; i++) {
        value = sample[workload, tool, i, column]
        for (j = i; j > 1 && sorted[j - 1] > value; j--)
            sorted[j] = sorted[j - 1]
        sorted[j] = value
    }
    return (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
}

function table(title, column, unit, format,    w, t, base, value, cell, log_sum) {
    printf "\n%s\n%-14s", title, ""
    for (t = 1; t <= tool_count; t++)
        printf "%20s", tool_names[t]
    for (w = 1; w <= workload_count; w++) {
        printf "\n%-14s", workload_names[w]
        base = median(workload_names[w], tool_names[1], column)
        for (t = 1; t <= tool_count; t++) {
            value = median(workload_names[w], tool_names[t], column)
            cell = value ? sprintf(format, value / unit) : "-"
            if (value && t > 1) {
                cell = cell sprintf(" %6.2fx", value / base)
                log_sum[t] += log(value / base)
            }
            printf "%20s", cell
        }
    }
    printf "\n%-14s%20s", "geometric mean", ""
    for (t = 2; t <= tool_count; t++)
        printf "%20s", (t in log_sum) ? sprintf("%.2fx", exp(log_sum[t] / workload_count)) : "-"
    printf "\n"
}

{
    run = ++runs[$1, $2]
    for (column = 3; column <= NF; column++)
        sample[$1, $2, run, column] = $column + 0
}

END {
    workload_count = split(workloads, workload_names, " ")
    tool_count = split(tools, tool_names, " ")
    printf "Each ratio is to %s: above 1, the peer takes more.\n", tool_names[1]
    table("Wall time in seconds", 3, 1, "%.3f")
    table("Peak memory in MiB", 4, 1024, "%.1f")
    table("File size in KiB", 5, 1024, "%.1f")
}
