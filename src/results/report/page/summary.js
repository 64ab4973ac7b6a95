// What comes before the pictures, and the tables.

const FIGURES = [
    ["Simulated time", "s", s => s.t],
    ["Steps", "", s => s.steps],
    ["Exchanges a step", "", s => s.exchanges ? s.exchanges / s.steps : NaN],
    ["Substeps a step", "", s => s.substeps > s.steps ? s.substeps / s.steps : NaN],
    ["Impacts", "", s => s.impacts],
    ["Steps with lowered restitution", "", s => s.passive_impacts || NaN],
    ["Largest penetration", "m", s => s.max_penetration],
    ["Largest joint error", "m", s => s.max_joint_error || NaN],
    ["Unexplained energy", "%", s => 100 * s.max_unexplained_energy / s.energy_scale],
    ["Solver fallbacks", "", s => s.solver_fallbacks],
];

// Leaves out what had no bearing: the server's integrator in motion coupling, and a cone without friction.
function describeMethod({summary: s, scene}) {
    const alone = s.host === "monolithic";
    const rough = !scene || scene.sphereFriction > 0 || scene.planes.some(plane => plane.friction > 0);
    return [alone ? "monolithic" : `${s.host} host, ${s.coupling} coupling`,
            alone || s.coupling === "force" ? s.integrator : s.host_method,
            rough && (s.cone === "exact" ? "exact cone" : `cone of ${s.facets} facets`),
            `solver ${s.solver}`].filter(Boolean).join(" · ");
}

function heading(report) {
    const runs = report.runs, titles = unique(runs.map(run => run.summary.title));
    const kind = report.sweep ? `Sweep of ${report.cases} cases`
                              : `Comparison of ${runs.length} runs`;
    const single = runs.length === 1 && !report.sweep;
    const title = (titles.length === 1 && titles[0]) || (single ? runs[0].label : kind);
    document.title = `${title} – Percuss`;
    return element("header", {}, element("h1", {}, title),
                   element("p", {}, single ? `${runs[0].name} · ${describeMethod(runs[0])}`
                                           : title !== kind && kind));
}

function verdict(report) {
    const failures = [], warnings = [];
    for (const {label, summary} of report.runs) {
        const prefix = report.runs.length > 1 ? `${label}: ` : "";
        if (summary.status === "running")
            failures.push(`${prefix}The run is still going, or was killed.`);
        else if (summary.status !== "ok")
            failures.push(`${prefix}Status “${summary.status}”${summary.message ? `: ${summary.message}` : ""}.`);
        warnings.push(...(summary.warnings ?? []).map(warning => prefix + warning));
    }
    if (report.sweep) {
        const [header, ...rows] = report.sweep, status = header.indexOf("status");
        for (const row of rows.filter(row => row[status] !== "ok"))
            if (!report.runs.some(run => run.folder === row[0]))
                failures.push(`${row[0]} (${row[status]}): ${row[status + 1]}`);
    }
    if (report.cases >= report.sweep?.length)
        warnings.push(`Only the first ${report.sweep.length - 1} cases are listed here; sweep.csv has all.`);
    if (report.runsLeftOut)
        warnings.push(`${report.runsLeftOut} more runs are not drawn.`);
    const [style, words] = failures.length ? ["failed", "Not finished"]
        : warnings.length ? ["warned", "Finished, with warnings"] : ["", "Finished, with no warnings"];
    const items = [...failures, ...warnings].map(text => element("li", {}, text));
    return element("div", {className: `verdict ${style}`}, element("b", {}, words),
                   items.length > 0 && element("ul", {}, items));
}

function tiles(summary) {
    const known = FIGURES.filter(([, , read]) => Number.isFinite(read(summary)));
    return element("div", {className: "tiles"}, known.map(([name, unit, read]) =>
        element("div", {className: "tile"}, element("span", {}, name),
                element("b", {}, `${formatNumber(read(summary), 3)} ${unit}`))));
}

function runsTable(runs) {
    const header = FIGURES.map(([name, unit]) => unit ? `${name} [${unit}]` : name);
    return wide(card("Runs", [], table(["Run", "Method", ...header], runs.map(run => [
        run.label, element("span", {title: describeMethod(run)}, describeMethod(run)),
        ...FIGURES.map(([, , read]) => formatNumber(read(run.summary), 3))]))));
}

function contactsTable(runs) {
    const rows = runs.flatMap(run => run.contacts.pairs.map(pair => {
        const span = run.contacts.t.at(-1) - run.contacts.t[0];
        return [runs.length > 1 ? `${run.label}: ${pair.name}` : pair.name,
                ...[100 * pair.closedTime / span, pair.impulse / span, pair.peakForce, pair.leastGap]
                    .map(value => formatNumber(value))];
    }));
    const header = ["Pair", "Closed [% of the time]", "Mean normal force [N]",
                    "Largest in one row [N]", "Least gap [m]"];
    return rows.length > 0 && wide(card("Contacts", [], table(header, rows)));
}

function sweepTable([header, ...rows]) {
    const show = cell => cell !== "" && Number.isFinite(Number(cell)) ? formatNumber(Number(cell), 6) : cell;
    const status = header.indexOf("status");
    // The varied keys, then ratios, then motion, then the totals.
    const rank = i => i === 0 ? 4 : i <= status ? 0 : header[i].includes("/") ? 1 : header[i].includes(".") ? 2 : 3;
    const used = header.map((_, i) => i).filter(i => i !== status + 1 && rows.some(row => row[i] !== ""))
        .sort((a, b) => rank(a) - rank(b));
    return wide(card("Cases", [], table(used.map(i => header[i]),
                                        rows.map(row => used.map(i => show(row[i]))))));
}

function disclosure(title, text) {
    return element("details", {}, element("summary", {}, title), element("pre", {}, text));
}

function footer(report) {
    const thinned = report.runs.some(run =>
        [run.nodes, run.bodies, run.energy, run.channels, run.contacts].some(
            part => part.t.length > 0 && part.t.length < run.rows));
    return element("footer", {},
        element("p", {}, "Drag across a plot to zoom them all, shift-drag to pan, double-click to " +
                "reset, and click to move the animation there. ",
                thinned && "Long curves are thinned to the least and greatest value of each short " +
                "interval, so every peak is kept; the CSV files hold every row."),
        element("p", {}, `Made by Percuss ${report.version}. `,
                window.Dygraph && "Plots by dygraphs, © Dan Vanderkam and others, MIT licence."),
        report.licence && disclosure("The licence of dygraphs", report.licence));
}
