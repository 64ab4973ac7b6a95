// When each contact is open, stuck or slipping.

const MOST_LANES = 64, TIME_AXIS_HEIGHT = 20;

class Timeline {
    constructor(runs, clock) {
        this.clock = clock;
        const lanes = runs.flatMap(run => run.contacts.pairs.map(pair => ({
            name: runs.length > 1 ? `${run.label}: ${pair.name}` : pair.name,
            t: run.contacts.t, state: pair.state})));
        this.lanes = lanes.slice(0, MOST_LANES);
        this.labelWidth = Math.min(20 + 6 * Math.max(...this.lanes.map(lane => lane.name.length)), 340);
        this.laneHeight = this.lanes.length > 20 ? 13 : 20;
        this.canvas = element("canvas", {className: "timeline"});
        this.canvas.style.height = `${this.lanes.length * this.laneHeight + TIME_AXIS_HEIGHT}px`;
        this.canvas.onclick = event => clock.seek(this.timeAt(event.offsetX));
        const used = STATES.filter((_, code) => code === 0 || lanes.some(lane => lane.state.includes(code)));
        const partial = lanes.length > MOST_LANES || runs.some(run => run.contacts.leftOut);
        this.card = wide(card("Contact states",
            [element("div", {className: "legend"},
                     used.map(state => element("span", {}, swatch(state.colour), state.name)))],
            element("div", {className: "frame"}, this.canvas, clock.cursor(t => this.pixelAt(t))),
            partial && element("p", {className: "note"}, "Only some pairs are shown; contacts.csv has all.")));
        clock.onZoom.push(() => this.show());
        window.addEventListener("resize", () => this.show());
    }

    get pixelsPerSecond() {
        const [start, end] = this.clock.window;
        return (this.canvas.clientWidth - this.labelWidth - 12) / (end - start);
    }

    pixelAt(t) {
        return this.labelWidth + (t - this.clock.window[0]) * this.pixelsPerSecond;
    }

    timeAt(pixel) {
        return this.clock.window[0] + (pixel - this.labelWidth) / this.pixelsPerSecond;
    }

    // A sample's state holds over the interval that ends at it. Even one step gets a pixel.
    drawLane(context, {t, state}, top) {
        const [start, end] = this.clock.window;
        const fill = (from, to, code) => {
            const left = this.pixelAt(Math.max(from, start)), right = this.pixelAt(Math.min(to, end));
            context.fillStyle = STATES[code].colour;
            if (to >= start && from <= end)
                context.fillRect(left, top + 2, Math.max(right - left, 1), this.laneHeight - 4);
        };
        fill(t[0], t.at(-1), 0);
        for (let first = 1, last = 1; first < t.length; first = ++last) {
            while (state[last + 1] === state[first])
                last++;
            if (state[first] > 0)
                fill(t[first - 1], t[last], state[first]);
        }
    }

    show() {
        const context = freshContext(this.canvas), [start, end] = this.clock.window;
        context.textBaseline = "middle";
        this.lanes.forEach((lane, i) => {
            this.drawLane(context, lane, i * this.laneHeight);
            const name = lane.name.length > 61 ? `${lane.name.slice(0, 30)}…${lane.name.slice(-30)}` : lane.name;
            context.fillStyle = "#1c2733";
            context.fillText(name, 0, (i + 0.5) * this.laneHeight, this.labelWidth - 8);
        });
        context.fillStyle = "#5d6b7a";
        const bottom = this.lanes.length * this.laneHeight + 11, step = roundLength((end - start) / 8);
        context.fillText("t [s]", 0, bottom);
        context.textAlign = "center";
        for (let i = 0, first = Math.ceil(start / step); i < 30 && (first + i) * step <= end; i++)
            context.fillText(formatNumber((first + i) * step, 10), this.pixelAt((first + i) * step), bottom);
    }
}
