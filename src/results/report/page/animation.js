// The moving picture: its camera and its controls.

const VIEWS = [{name: "Oblique", turn: 0.32, tilt: 0.26}, {name: "Side", turn: 0, tilt: 0},
               {name: "Front", turn: Math.PI / 2, tilt: 0}, {name: "Top", turn: 0, tilt: Math.PI / 2}];
const SPEEDS = [2, 1, 0.5, 0.2, 0.1, 0.02];

class Animation {
    constructor(runs, clock) {
        this.clock = clock;
        this.canvas = element("canvas", {className: "stage"});
        this.note = element("p", {className: "note"});
        this.choose(runs[0]);
        const view = VIEWS.find(({name}) => name.toLowerCase() === ADDRESS.get("view"));
        if (view)
            this.look(view);
        const carrier = this.scene.carrier?.body;
        const paths = [["world", "Paths in the world"], ["none", "No paths"],
                       ...carrier === undefined ? [] : [["body", `Paths seen from ${carrier}`]]];
        const chosen = Math.max(paths.findIndex(([key]) => key === ADDRESS.get("paths")), 0);
        this.paths = paths[chosen][0];
        const controls = [
            runs.length > 1 && menu("Run", runs.map(run => run.label), 0, i => this.choose(runs[i]).show()),
            ...VIEWS.map(view => element("button", {onclick: () => this.look(view).show()}, view.name)),
            toggle("Follow", this.follows, on => { this.follows = on; this.show(); }),
            menu("Paths", paths.map(([, name]) => name), chosen, i => { this.paths = paths[i][0]; this.show(); })];
        this.card = wide(card("Motion", controls, this.canvas, this.player(), this.note));
        this.listen();
    }

    choose(run) {
        const first = !this.scene;
        this.scene = new Scene(run);
        this.note.textContent = "Drag to turn the view; hold Ctrl and scroll to zoom. A halo marks a " +
            "contact, in the colour of its state." + (this.scene.unknown.length
                ? ` The sketch names points that were not recorded: ${this.scene.unknown.join(", ")}.` : "");
        if (!first)
            return this;
        const {flatAxis, upAxis, travels} = this.scene;
        this.follows = travels;
        return this.look(VIEWS[flatAxis === undefined ? 0 : flatAxis === (upAxis === 0 ? 1 : 0) ? 2 : 1]);
    }

    look({turn, tilt}) {
        return Object.assign(this, {turn, tilt, zoom: 1});
    }

    player() {
        const clock = this.clock, [start, end] = clock.whole;
        // A run that is over in an instant, or takes hours, still plays in a few seconds.
        const pace = Math.min(Math.max(1, (end - start) / 60), (end - start) / 2);
        let speed = 1, before = null, request = 0;
        const advance = now => {
            const [from, to] = clock.window, t = clock.t + (now - (before ?? now)) / 1000 * pace * speed;
            before = now;
            clock.seek(t > to || t < from ? from : t);
            request = requestAnimationFrame(advance);
        };
        const play = toggle("Play", false, on => {
            before = null;
            cancelAnimationFrame(request);
            if (on)
                request = requestAnimationFrame(advance);
        });
        const slider = element("input", {type: "range", min: start, max: end, step: (end - start) / 2000,
                                         value: start, title: "Time",
                                         oninput: () => clock.seek(Number(slider.value))});
        this.time = element("output");
        clock.onSeek.push(() => { slider.value = clock.t; this.show(); });
        return element("div", {className: "bar"}, play, slider, this.time,
            menu("Speed", SPEEDS.map(s => `${formatNumber(s * pace, 2)} ×`), 1, i => { speed = SPEEDS[i]; }));
    }

    listen() {
        const canvas = this.canvas;
        canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
        canvas.onpointermove = event => {
            if (!event.buttons)
                return;
            this.turn -= event.movementX / 200;
            this.tilt = Math.min(Math.max(this.tilt + event.movementY / 200, -Math.PI / 2), Math.PI / 2);
            this.show();
        };
        canvas.onwheel = event => {
            if (!event.ctrlKey && !event.metaKey)
                return;
            event.preventDefault();
            this.zoom *= event.deltaY < 0 ? 1.15 : 1 / 1.15;
            this.show();
        };
        window.addEventListener("resize", () => this.show());
    }

    // Fits the whole motion, and the ground beneath it, into the canvas.
    fit(right, up) {
        const scene = this.scene, key = [this.turn, this.tilt, this.follows].join();
        if (scene.fitted?.key === key)
            return scene.fitted;
        const ground = scene.planes.filter(plane => !plane.carried && !plane.stop);
        const offsets = scene.samples.flatMap(points => {
            const target = this.follows ? scene.focus(points) : scene.box.centre;
            const feet = ground.map(plane => dot(add(target, plane.point(0), -1), plane.normal(0)))
                .map((height, i) => Math.abs(height) < 2 * scene.size && scale(ground[i].normal(0), -height));
            return [...points.map(point => add(point, target, -1)), ...feet.filter(Boolean)];
        });
        const [across, upward] = [right, up].map(axis => extent(offsets.map(offset => dot(offset, axis))));
        const span = ([low, high]) => high - low + 2 * scene.radius + 0.02 * scene.size;
        return scene.fitted = {
            key, width: span(across), height: span(upward),
            reach: Math.max(...boxAround(offsets).sides, 4 * scene.radius) || 1,
            shift: add(scale(right, (across[0] + across[1]) / 2), up, (upward[0] + upward[1]) / 2)};
    }

    camera(frame) {
        const scene = this.scene, east = unitAxis(scene.upAxis === 0 ? 1 : 0);
        const right = rotate(east, scale(scene.up, this.turn));
        const up = rotate(scene.up, scale(right, -this.tilt));
        const {width, height, reach, shift} = this.fit(right, up);
        const target = this.follows ? scene.focus(scene.at(frame)) : scene.box.centre;
        const pixels = this.zoom * 0.84 *
            Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / Math.max(height, reach / 4));
        return {right, up, near: cross(right, up), target, focus: add(target, shift), pixels, reach};
    }

    show() {
        const scene = this.scene, frame = indexAt(scene.times, this.clock.t);
        if (scene.samples.length === 0)
            return;
        this.time.textContent = `t = ${formatNumber(scene.times[frame], 5)} s`;
        const drawing = new Drawing(this.canvas, this.camera(frame), scene, frame);
        scene.planes.forEach(plane => drawing.plane(plane));
        if (this.paths !== "none")
            drawing.paths(this.paths === "body" && scene.carrier);
        drawing.contacts();
        drawing.mechanism();
        drawing.compass();
    }
}
