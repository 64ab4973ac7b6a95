// Which plots a report has, and the page as a whole.

const MOST_CHANNEL_PLOTS = 12;

function columnView(runs, name, tables, suffix, wanted = () => true) {
    return {name, curves: overlay(runs, run => tables.flatMap(key => {
        const {t, series} = run[key];
        const items = key === "channels" ? pointsIn(series) : itemsWith(series, suffix);
        return items.filter(item => series.has(item + suffix))
            .map(item => ({name: item, t, values: series.get(item + suffix)})).filter(wanted);
    }))};
}

// Opens on the view whose curves move the most.
function liveliestPlot(title, views, clock, note) {
    views = views.filter(view => view.curves.length > 0);
    const reach = views.map(view => Math.max(...view.curves.map(curve => spread(curve.values))));
    return views.length > 0 && new Plot(title, views, clock, {chosen: reach.indexOf(Math.max(...reach)), note});
}

function motionPlots(runs, clock) {
    const partial = ["nodes", "bodies"].filter(key => runs[0][key].plotted < runs[0][key].items)
        .map(key => `${runs[0][key].plotted} of ${runs[0][key].items} ${key}, evenly chosen.`).join(" ");
    const vector = (prefix, unit, tables) => ["x", "y", "z"].map(axis =>
        columnView(runs, `${prefix}${axis} [${unit}]`, tables, `.${prefix}${axis}`));
    const moves = curve => spread(curve.values) > 0;
    const joints = [columnView(runs, "coordinate [rad or m]", ["joints"], ".coordinate", moves),
                    columnView(runs, "drive effort [N·m or N]", ["joints"], ".effort", moves)];
    return [liveliestPlot("Position", vector("", "m", ["nodes", "bodies", "channels"]), clock, partial),
            liveliestPlot("Velocity", vector("v", "m/s", ["nodes", "bodies"]), clock, partial),
            liveliestPlot("Rotation of the bodies",
                          [...vector("w", "rad/s", ["bodies"]), ...vector("r", "rad", ["bodies"])], clock),
            ...joints.map(view => liveliestPlot("Joints: ", [view], clock))];
}

function contactPlots(runs, clock) {
    const pairs = key => overlay(runs, ({contacts}) =>
        contacts.pairs.map(pair => ({name: pair.name, t: contacts.t, values: pair[key]})));
    const total = overlay(runs, ({contacts}) => [{name: "all contacts", t: contacts.t, values: contacts.total}]);
    return pairs("gap").length === 0 ? [] : [
        new Plot("Gap [m]", [{name: "", curves: pairs("gap")}], clock),
        new Plot("Normal force [N]", [{name: "each contact", curves: pairs("force")}, {name: "sum", curves: total}],
                 clock, {note: "The impulse over each row's interval, divided by its length: an impact's " +
                               "peak depends on the step."})];
}

// Channels whose names differ only in their digits, such as flap1 and flap2, share a plot.
function channelPlots(runs, clock) {
    const family = name => name.replace(/\d+(?![^[]*\]$)/g, "#");
    const plain = ({channels}) => {
        const points = new Set(pointsIn(channels.series));
        return [...channels.series].filter(([name]) => !(/\.[xyz]$/.test(name) && points.has(name.slice(0, -2))))
            .map(([name, values]) => ({name, t: channels.t, values}));
    };
    const names = unique(runs.flatMap(plain).map(curve => curve.name));
    const views = unique(names.map(family)).map(key => {
        const members = names.filter(name => family(name) === key);
        return {name: members.length === 1 ? members[0] : key.replace(/[ _.-]?#/g, "").replace(/^[ _.-]/, "") || key,
                curves: overlay(runs, run => plain(run).filter(curve => family(curve.name) === key))};
    });
    const rest = views.length > MOST_CHANNEL_PLOTS ? views.splice(MOST_CHANNEL_PLOTS - 1) : [];
    return [...views.map(view => new Plot("", [view], clock)),
            rest.length > 0 && new Plot("More of the host's quantities", rest, clock)];
}

function ledgerPlots(runs, clock) {
    const view = (name, key, columns, wanted = () => true) => ({name, curves: overlay(runs, run =>
        [...run[key].series].filter(([column, values]) => (!columns || columns.includes(column)) && wanted(values))
            .map(([column, values]) => column === "potential"
                ? {name: "change of potential", t: run[key].t, values: values.map(value => value - values[0])}
                : {name: column.replaceAll("_", " "), t: run[key].t, values}))});
    const filled = views => views.filter(({curves}) => curves.length > 0);
    const used = values => values.some(Boolean);
    const energy = filled([view("ledger", "energy", null, used), view("unexplained", "energy", ["unexplained"])]);
    const work = filled([view("exchanges", "steps", ["exchanges"], used),
                         view("solver iterations", "steps", ["solver_iterations"]),
                         view("solver fallbacks", "steps", ["solver_fallbacks"]),
                         view("step length [s]", "steps", ["h"])]);
    const swaps = runs.length === 1 && runs[0].solvers.length > 1 &&
        `Solver: ${runs[0].solvers.map(([t, name]) => `${name} from ${formatNumber(t)} s`).join(", ")}.`;
    const thinned = runs.some(run => run.rows <= run.summary.steps) && "Each row sums the steps since the one before.";
    return [energy.length > 0 && new Plot(energy.length > 1 ? "Energy [J]" : "Energy [J]: ", energy, clock),
            work.length > 0 && new Plot("Iterations a step", work, clock,
                {note: [swaps, thinned].filter(Boolean).join(" "), options: {includeZero: true}})];
}

// A run is known by its values in a sweep, else by its folder's name if that is enough.
function labelRuns({runs, sweep}) {
    for (const run of runs)
        run.folder = run.name.split("/").filter(Boolean).at(-1) ?? run.name;
    const distinct = unique(runs.map(run => run.folder)).length === runs.length;
    const keys = sweep ? sweep[0].slice(1, sweep[0].indexOf("status")) : [];
    const short = keys.map(key => key.split(".").at(-1)), names = unique(short).length === keys.length ? short : keys;
    for (const run of runs) {
        const row = sweep?.find(cells => cells[0] === run.folder);
        run.label = (row && names.map((key, i) => `${key} ${row[i + 1]}`).join(", ")) ||
            (distinct ? run.folder : run.name);
    }
}

function makeViews(report, clock) {
    const runs = report.runs.filter(run => run.rows > 0);
    const drawable = runs.filter(run => run.frameTimes.length > 0);
    const across = window.Dygraph && report.sweep && sweepPlot(report.sweep);
    if (across)
        wide(across.card);
    const plots = window.Dygraph && runs.length > 0
        ? [channelPlots, contactPlots, motionPlots, ledgerPlots].flatMap(make => make(runs, clock)).filter(Boolean) : [];
    if (plots.length % 2 === 1)
        wide(plots.at(-1).card);
    return [across, drawable.length > 0 && new Animation(drawable, clock),
            runs.some(run => run.contacts.pairs.length > 0) && new Timeline(runs, clock), ...plots].filter(Boolean);
}

function build(report) {
    report.runs.forEach(decodeRun);
    labelRuns(report);
    const runs = report.runs, single = runs.length === 1 && !report.sweep;
    const times = runs.flatMap(({steps}) => steps.t.length ? [steps.t[0], steps.t.at(-1)] : []);
    const clock = new Clock(...(times.length ? extent(times) : [0, 1]));
    const views = makeViews(report, clock);
    document.body.append(element("main", {}, heading(report), verdict(report), single && tiles(runs[0].summary),
        element("div", {className: "cards"},
            report.sweep ? sweepTable(report.sweep) : !single && runsTable(runs),
            views.map(view => view.card),
            !window.Dygraph && wide(card("No plots", [], "This copy of Percuss was built without dygraphs. " +
                "Install it (libjs-dygraphs on Debian), build again, and run `percuss report`.")),
            contactsTable(runs),
            single && runs[0].model && wide(element("section", {className: "card"},
                                                    disclosure("The model, as run", runs[0].model)))),
        footer(report)));
    views.forEach(view => view.show());
    clock.seek(parseFloat(ADDRESS.get("t")) || 0);
    return {report, clock, views};
}

window.onerror = message => document.body.prepend(
    element("div", {className: "verdict failed", id: "fault"}, `The report could not be drawn: ${message}`));
window.percuss = build(JSON.parse(document.getElementById("data").textContent));
