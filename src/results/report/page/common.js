// The page's data, its elements and its clock. Names from a model reach the page only as text nodes.
"use strict";

const PALETTE = ["#1f6fb2", "#e0662a", "#2e9160", "#b8386b", "#7456b8", "#c79a12", "#1b9aaa",
                 "#8a5a3c", "#5d6b7a", "#7fa82b"];
const STATES = [{name: "open", colour: "#eef1f5"}, {name: "stick", colour: "#1f6fb2"},
                {name: "slip", colour: "#e0662a"}, {name: "touched between rows", colour: "#7456b8"},
                {name: "closed, no friction", colour: "#2e9160"}];
const STICK = 1, SLIP = 2, FRICTIONLESS = 4;

// report.html#t=1.5&view=side&paths=body opens on that picture.
const ADDRESS = new URLSearchParams(location.hash.slice(1));

const colourAt = index => PALETTE[index % PALETTE.length];
const unique = values => [...new Set(values)];

function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.flat().filter(child => child || child === 0));
    return made;
}

function card(title, controls, ...contents) {
    const bar = element("div", {className: "bar"}, element("h2", {}, title), controls);
    return element("section", {className: "card"}, bar, ...contents);
}

function wide(section) {
    section.classList.add("wide");
    return section;
}

function swatch(colour) {
    const made = element("i");
    made.style.background = colour;
    return made;
}

function toggle(label, pressed, changed) {
    const button = element("button", {}, label);
    button.setAttribute("aria-pressed", pressed);
    button.onclick = () => {
        pressed = !pressed;
        button.setAttribute("aria-pressed", pressed);
        changed(pressed);
    };
    return button;
}

function menu(label, choices, chosen, changed) {
    const select = element("select", {title: label}, choices.map(text => element("option", {}, text)));
    select.selectedIndex = chosen;
    select.onchange = () => changed(select.selectedIndex);
    return select;
}

function table(header, rows) {
    const line = (tag, cells) => element("tr", {}, cells.map(cell => element(tag, {}, cell)));
    return element("div", {className: "scroll"},
                   element("table", {}, line("th", header), rows.map(row => line("td", row))));
}

function formatNumber(value, digits = 4) {
    if (!Number.isFinite(value))
        return "–";
    if (Number.isInteger(value) && Math.abs(value) < 1e7)
        return String(value);
    const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
    return size < 1e-3 || size >= 1e6 ? rounded.toExponential().replace("+", "") : String(rounded);
}

// The largest of 1, 2 and 5 times a power of ten that is at most `length`.
function roundLength(length) {
    const power = 10 ** Math.floor(Math.log10(length));
    return power * ([5, 2].find(factor => factor * power <= length) || 1);
}

function extent(values) {
    let low = Infinity, high = -Infinity;
    for (const value of values)
        if (Number.isFinite(value)) {
            low = Math.min(low, value);
            high = Math.max(high, value);
        }
    return [low, high];
}

function spread(values) {
    const [low, high] = extent(values);
    return high > low ? high - low : 0;
}

// The last of the rising `times` that is at most t, or the first.
function indexAt(times, t) {
    let low = 0, high = times.length;
    while (high - low > 1) {
        const middle = (low + high) >> 1;
        if (times[middle] <= t)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// Sizes a canvas for the screen, and returns a context that counts in CSS pixels.
function freshContext(canvas) {
    const ratio = window.devicePixelRatio || 1;
    canvas.width = canvas.clientWidth * ratio;
    canvas.height = canvas.clientHeight * ratio;
    const context = canvas.getContext("2d");
    context.scale(ratio, ratio);
    context.font = "11px system-ui, sans-serif";
    return context;
}

function decodeBytes(text) {
    const characters = atob(text), bytes = new Uint8Array(characters.length);
    for (let i = 0; i < bytes.length; i++)
        bytes[i] = characters.charCodeAt(i);
    return bytes.buffer;
}

function decodeSeries(code, length) {
    if (!Array.isArray(code))
        return new Float64Array(length).fill(code ?? NaN);
    return Float64Array.from(new Float32Array(decodeBytes(code[1])), value => code[0] + value);
}

function decodeRun(run) {
    const times = text => new Float64Array(decodeBytes(text));
    const columns = (list, length) =>
        new Map(list.map(([name, code]) => [name, decodeSeries(code, length)]));
    run.summary = JSON.parse(run.summary);
    run.frameTimes = times(run.frameTimes);
    for (const key of ["nodes", "bodies", "joints", "planes", "channels", "energy", "steps"]) {
        const part = run[key] ??= {t: "", series: [], frames: []};
        part.t = times(part.t);
        part.series = columns(part.series, part.t.length);
        part.frames = columns(part.frames, run.frameTimes.length);
    }
    const contacts = run.contacts ??= {t: "", pairs: []};
    contacts.t = times(contacts.t);
    contacts.total = decodeSeries(contacts.total, contacts.t.length);
    for (const pair of contacts.pairs) {
        pair.name = `${pair.node} – ${pair.other}`;
        for (const key of ["gap", "force", "state"])
            pair[key] = decodeSeries(pair[key], contacts.t.length);
        const friction = pair.onPlane ? run.scene?.planes.find(({name}) => name === pair.other)?.friction
                                      : run.scene?.sphereFriction;
        if (friction === 0)
            pair.state = pair.state.map(code => code === STICK || code === SLIP ? FRICTIONLESS : code);
    }
}

// The names NAME for which `columns` has NAME + suffix.
function itemsWith(columns, suffix) {
    return [...columns.keys()].filter(name => name.endsWith(suffix))
        .map(name => name.slice(0, -suffix.length));
}

function pointsIn(columns) {
    return itemsWith(columns, ".x").filter(name => columns.has(name + ".y") && columns.has(name + ".z"));
}

// The instant and the window of time that all the views show.
class Clock {
    constructor(start, end) {
        this.whole = [start, end > start ? end : start + 1];
        this.window = this.whole;
        this.t = start;
        this.onSeek = [];
        this.onZoom = [];
    }

    seek(t) {
        this.t = Math.min(Math.max(t, this.whole[0]), this.whole[1]);
        this.onSeek.forEach(listener => listener());
    }

    zoom(window) {
        if (window[0] === this.window[0] && window[1] === this.window[1])
            return;
        this.window = window;
        this.onZoom.forEach(listener => listener());
        this.seek(this.t);
    }

    // A line across a plot, which `locate` puts at a pixel for each time.
    cursor(locate) {
        const line = element("div", {className: "cursor", hidden: true});
        this.onSeek.push(() => {
            line.hidden = this.t <= this.window[0] || this.t > this.window[1];
            line.style.left = `${locate(this.t)}px`;
        });
        return line;
    }
}
