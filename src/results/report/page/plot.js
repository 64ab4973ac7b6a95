// Zoomable plots. A curve is {name, t, values}; a view is {name, curves}, one choice of a plot.

const AXIS_WIDTH = 62, CURVES_AT_FIRST = 10;

// dygraphs wants one row for each time, with null where a curve has no sample.
function mergeCurves(curves) {
    const axes = unique(curves.map(curve => curve.t));
    const times = axes.length === 1 ? [...axes[0]]
                                    : unique(axes.flatMap(axis => [...axis])).sort((a, b) => a - b);
    const rows = times.map(t => [t, ...curves.map(() => null)]);
    curves.forEach((curve, column) => curve.t.forEach((t, i) => {
        rows[axes.length === 1 ? i : indexAt(times, t)][column + 1] = curve.values[i];
    }));
    return rows;
}

// Enough digits to tell neighbouring ticks apart.
function tickFormatter(range) {
    return (value, granularity, options, graph) => {
        const [low, high] = range(graph);
        if (Math.abs(value) < 1e-9 * (high - low))
            return "0";
        const digits = 3 + Math.ceil(Math.log10(Math.abs(value) / (high - low)));
        return formatNumber(value, Math.min(Math.max(digits || 4, 3), 15));
    };
}

class Plot {
    // Without a clock the horizontal axis is not time, and the plot keeps its own zoom.
    constructor(title, views, clock, {chosen = 0, note = "", options = {}} = {}) {
        Object.assign(this, {views, clock, options, chosen});
        this.box = element("div", {className: "graph"});
        this.legend = element("div", {className: "legend"});
        this.reading = element("p", {className: "note reading"});
        const choice = views.length > 1 &&
            menu("Quantity", views.map(view => view.name), chosen, index => this.show(index));
        this.card = card(views.length > 1 ? title : `${title}${views[0].name}`, [choice],
            element("div", {className: "frame"}, this.box,
                    clock?.cursor(t => this.graph?.toDomXCoord(t))),
            this.reading, this.legend, note && element("p", {className: "note"}, note));
        clock?.onZoom.push(() => this.graph?.updateOptions({dateWindow: clock.window}));
    }

    // Call it once the card is on the page.
    show(index = this.chosen) {
        const view = this.views[index];
        const stride = Math.ceil(view.curves.length / CURVES_AT_FIRST);
        this.curves = view.curves.map((curve, i) =>
            ({colour: colourAt(Math.floor(i / stride) + i % stride), visible: i % stride === 0, ...curve}));
        this.legend.replaceChildren(...this.curves.map(curve =>
            toggle([swatch(curve.colour), curve.name], curve.visible, visible => {
                curve.visible = visible;
                this.draw();
            })));
        this.reading.textContent = this.resting = view.axis ?? "t [s]";
        this.draw();
    }

    draw() {
        const curves = this.curves.filter(curve => curve.visible && curve.t.length > 0);
        this.graph?.destroy();
        this.graph = null;
        if (curves.length === 0)
            return;
        const clock = this.clock;
        this.graph = new Dygraph(this.box, mergeCurves(curves), {
            // dygraphs writes labels as markup, so it never gets a name.
            labels: ["x", ...curves.map((_, i) => `y${i}`)],
            series: Object.fromEntries(curves.map((curve, i) => [`y${i}`,
                {color: curve.colour, strokePattern: curve.dashed ? [6, 3] : null}])),
            legend: "never", showLabelsOnHighlight: false, connectSeparatedPoints: true,
            strokeWidth: 1.4, gridLineColor: "#c9d2db", axisLineColor: "#9aa7b4", yRangePad: 6,
            axisLabelFontSize: 11, highlightCircleSize: 2.5, dateWindow: clock?.window,
            axes: {x: {axisLabelFormatter: tickFormatter(graph => graph.xAxisRange())},
                   y: {axisLabelFormatter: tickFormatter(graph => graph.yAxisRange()),
                       axisLabelWidth: AXIS_WIDTH}},
            highlightCallback: (event, x) => this.read(curves, x),
            unhighlightCallback: () => { this.reading.textContent = this.resting; },
            clickCallback: (event, x) => clock?.seek(x),
            drawCallback: (graph, first) => first || clock?.zoom(graph.xAxisRange()),
            ...this.options,
        });
    }

    read(curves, x) {
        const values = curves.map(curve =>
            `${curve.name} = ${formatNumber(curve.values[indexAt(curve.t, x)], 6)}`);
        this.reading.textContent = `${this.resting} = ${formatNumber(x, 7)}:  ${values.join(",  ")}`;
    }
}

// `curvesOf` gives one run's curves. Among several runs, each shows its liveliest at first.
function overlay(runs, curvesOf) {
    if (runs.length === 1)
        return curvesOf(runs[0]);
    const all = runs.map(curvesOf);
    const reach = curve => spread(curve.values);
    const lead = all.flat().reduce((best, curve) => best && reach(best) >= reach(curve) ? best : curve, null);
    const names = unique([lead?.name, ...all.flat().map(curve => curve.name)]);
    return names.flatMap((name, rank) => runs.flatMap((run, i) =>
        all[i].filter(curve => curve.name === name).map(curve => ({
            ...curve, name: `${run.label}: ${name}`, dashed: rank % 2 === 1,
            colour: colourAt(i + runs.length * (rank >> 1)),
            visible: rank === 0 && i < 2 * CURVES_AT_FIRST}))));
}

// One measure of a sweep against its first varied key, with a line for each value of the others.
function sweepPlot([header, ...rows]) {
    const keys = header.indexOf("status") - 1, done = rows.filter(row => row[keys + 1] === "ok");
    if (keys < 1 || done.length === 0)
        return null;
    const values = unique(rows.map(row => row[1])), numeric = values.every(v => Number.isFinite(Number(v)));
    const place = row => numeric ? Number(row[1]) : values.indexOf(row[1]) + 1;
    const axis = numeric ? header[1] : `${header[1]} (${values.map((v, i) => `${i + 1}: ${v}`).join(", ")})`;
    const family = row => header.slice(2, keys + 1).map((key, i) => `${key} = ${row[i + 2]}`).join(", ");
    done.sort((a, b) => place(a) - place(b));
    const views = header.map((name, column) => ({name, axis, curves: unique(done.map(family)).map(label => {
        const members = done.filter(row => family(row) === label);
        return {name: label || name, t: members.map(place), values: members.map(row => parseFloat(row[column]))};
    })})).slice(keys + 3);
    const liveliness = view => view.name.includes("/") ? Infinity : /\.d[xyz]$/.test(view.name)
        ? Math.max(...view.curves.flatMap(curve => curve.values.map(Math.abs))) || 0 : 0;
    const chosen = views.reduce((best, view, i) => liveliness(view) > liveliness(views[best]) ? i : best, 0);
    return views.length > 0 && new Plot("Across the cases", views, null,
        {chosen, options: {drawPoints: true, pointSize: 3.5, xRangePad: 20, yRangePad: 20}});
}
