// A run as points, lines and planes in space, frame by frame.

const BODY = 0, ROD = 1, SPRING = 2, TRACK = 3, SKETCH = 4, MOST_PATHS = 16;

const add = (a, b, factor = 1) => [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]];
const scale = (a, factor) => a.map(x => factor * x);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unitAxis = index => [0, 1, 2].map(i => Number(i === index));
const isPlaced = point => point.every(Number.isFinite);

// Rodrigues's formula.
function rotate(point, rotation) {
    const angle = Math.hypot(...rotation);
    if (angle === 0)
        return point;
    const axis = scale(rotation, 1 / angle), across = cross(axis, point);
    return add(add(point, across, Math.sin(angle)), cross(axis, across), 1 - Math.cos(angle));
}

// A function from a frame to the vector in the columns PREFIXx, PREFIXy and PREFIXz, if they exist.
function vectorIn(columns, prefix) {
    const [x, y, z] = ["x", "y", "z"].map(letter => columns.get(prefix + letter));
    return x && y && z && (frame => [x[frame], y[frame], z[frame]]);
}

function locator(run, point) {
    const name = point.node ?? point.body;
    if (name === undefined)
        return () => point.at;
    const position = vectorIn(run[point.node === undefined ? "bodies" : "nodes"].frames, `${name}.`) ||
        vectorIn(run.channels.frames, `${name}.`);
    const rotation = point.at && vectorIn(run.bodies.frames, `${name}.r`);
    if (!position || (point.at?.some(Boolean) && !rotation))
        return () => [NaN, NaN, NaN];
    return rotation ? frame => add(position(frame), rotate(point.at, rotation(frame))) : position;
}

function boxAround(points) {
    const ranges = [0, 1, 2].map(axis => extent(points.map(point => point[axis])));
    return {centre: ranges.map(([low, high]) => (low + high) / 2),
            sides: ranges.map(([low, high]) => high - low)};
}

class Scene {
    constructor(run) {
        const model = run.scene ?? {gravity: [0, 0, 0], points: [], lines: [], planes: [], sketches: []};
        this.run = run;
        this.times = run.frameTimes;
        const points = [...model.points], lines = [...model.lines];
        const named = new Map(points.map((point, i) => [point.node ?? point.body, i]).reverse());
        for (const [table, marked] of [["nodes", true], ["bodies", true], ["channels", false]])
            for (const name of pointsIn(run[table].frames).filter(name => !named.has(name))) {
                named.set(name, points.length);
                points.push(table === "bodies" ? {body: name, at: [0, 0, 0]}
                                               : {node: name, radius: 0, faint: !marked});
            }
        this.unknown = unique(model.sketches.flat().filter(name => !named.has(name)));
        this.sketches = model.sketches.map(names => names.filter(name => named.has(name))
                                                         .map(name => named.get(name)));
        this.points = points.map(point => ({...point, locate: locator(run, point)}));
        this.carrier = this.points.find(point => point.body !== undefined);
        this.links = lines.filter(([, , kind]) => kind !== BODY)
            .map(([from, to, kind]) => [from, to, kind === SPRING && this.isBar(from, to) ? ROD : kind]);
        this.bodies = this.gatherBodies(lines);
        this.planes = model.planes.map(plane => ({...plane,
            point: vectorIn(run.planes.frames, `${plane.name}.`) || (() => plane.pose.slice(0, 3)),
            normal: vectorIn(run.planes.frames, `${plane.name}.n`) || (() => plane.pose.slice(3))}));
        this.contacts = run.contacts.pairs.filter(pair => named.has(pair.node))
            .map(pair => ({pair, point: named.get(pair.node)}));
        this.choosePaths();
        this.measure(model.gravity);
        this.planes.forEach(plane => { plane.stop = this.stopOf(plane); });
    }

    // A spring whose length changes too little to see stands for an elastic bar.
    isBar(from, to) {
        const ends = [from, to].map(index => this.points[index]);
        const [least, most] = extent(Array.from(this.times, (_, frame) =>
            Math.hypot(...add(ends[0].locate(frame), ends[1].locate(frame), -1))));
        return most - least < 1e-3 * most;
    }

    // A plane that is no floor, and only ever holds one node close by, is a stop for that node.
    stopOf(plane) {
        const held = this.contacts.filter(({pair}) => pair.other === plane.name);
        const isFloor = dot(plane.normal(0), this.up) > 0.5 && (!plane.carried || this.planes.length < 3);
        if (held.length !== 1 || isFloor || extent(held[0].pair.gap)[1] > 0.1 * this.size)
            return null;
        const node = this.points[held[0].point];
        const travel = Math.max(...boxAround(Array.from(this.times, (_, frame) => node.locate(frame))).sides);
        return plane.carried || travel < 0.2 * this.size ? node : null;
    }

    // Each body as the indices of its centre and of whatever is attached to it.
    gatherBodies(lines) {
        const members = new Map();
        for (const [centre, point] of lines.filter(([, , kind]) => kind === BODY))
            members.set(centre, [...members.get(centre) ?? [centre], point]);
        return [...members.values()];
    }

    choosePaths() {
        const ends = this.sketches.map(indices => indices.at(-1)).filter(i => this.points[i]?.faint);
        const touching = unique(this.contacts.map(contact => contact.point));
        const nodes = this.points.map((_, i) => i).filter(i => this.points[i].node !== undefined);
        const traced = [ends, touching, nodes].find(indices => indices.length > 0) ?? [];
        this.paths = (traced.length > MOST_PATHS ? [] : traced).map(index =>
            ({index, points: Array.from(this.times, (_, frame) => this.points[index].locate(frame))}));
    }

    at(frame) {
        return this.points.map(point => point.locate(frame));
    }

    // Finds which way is up, the room that the motion takes, and whether the camera should follow.
    measure(gravity) {
        const strongest = gravity.map(Math.abs).lastIndexOf(Math.max(...gravity.map(Math.abs)));
        const count = Math.min(this.times.length, 80);
        this.samples = Array.from({length: count}, (_, i) =>
            this.at(Math.round(i * (this.times.length - 1) / Math.max(count - 1, 1))).filter(isPlaced))
            .filter(points => points.length > 0);
        this.box = boxAround(this.samples.flat());
        this.radius = Math.max(0, ...this.points.map(point => point.radius ?? 0));
        this.size = Math.max(...this.box.sides, 4 * this.radius) || 1;
        const flat = [1, 0, 2].filter(axis => this.box.sides[axis] < 1e-3 * this.size);
        const level = !gravity.some(Boolean) && flat.length === 1 && flat[0] === 2;
        this.upAxis = level ? 1 : strongest;
        this.up = scale(unitAxis(this.upAxis), gravity[this.upAxis] > 0 ? -1 : 1);
        const edgeOn = axis => this.planes.every(plane => Math.abs(plane.pose[3 + axis]) < 1e-6);
        this.flatAxis = flat.find(axis => axis !== this.upAxis && edgeOn(axis));
        const own = this.samples.length ? Math.max(...boxAround(this.samples[0]).sides) : 0;
        this.travels = this.links.length + this.bodies.length > 3 && this.size > 1.8 * own &&
            this.box.sides[this.upAxis] < 2 * own;
    }

    // Where a camera that follows looks: at the points' mean, but at a steady height.
    focus(points) {
        const placed = points.filter(isPlaced);
        const mean = scale(placed.reduce((sum, point) => add(sum, point), [0, 0, 0]), 1 / placed.length);
        mean[this.upAxis] = this.box.centre[this.upAxis];
        return mean;
    }
}
