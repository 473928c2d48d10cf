"""Draws hits against wrong hits, one panel for each log."""

STYLES = {  # label, marker, colour, and where a point's setting is written
    "askonce": ("askonce, by max_wrong", "o", "#0b7a75", (7, 3)),
    "threshold": ("A fixed threshold, by cosine", "s", "#6b6b6b", (6, -11)),
    "GPTCache": ("GPTCache at a cosine of 0.85", "x", "#c44900", None),
}


def chart(scored_runs, path):
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    logs = list(dict.fromkeys(run.log for run, _ in scored_runs))
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = figure.subplots(1, len(logs), sharey=True, squeeze=False)[0]
    for panel, log in zip(panels, logs, strict=True):
        for cache, (label, marker, colour, offset) in STYLES.items():
            points = [
                (counts["wrong"] / (counts.total() - counts[None]), run.hits, run.setting)
                for run, counts in scored_runs
                if (run.log, run.cache) == (log, cache)
            ]
            panel.plot([p[0] for p in points], [p[1] for p in points], marker=marker, color=colour, label=label)
            for wrong, hits, setting in points if offset else ():
                panel.annotate(f"{setting:g}", (wrong, hits), offset, textcoords="offset points", color=colour, size=8)
        panel.set(title=log, xlabel="Wrong, of hits", ylim=(0, 0.7), xlim=(-0.002, 1.15 * panel.get_xlim()[1]))
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Hits, of requests")
    panels[-1].legend(frameon=False, loc="upper right", fontsize=9)
    figure.savefig(path, dpi=130)
