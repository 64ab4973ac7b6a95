"""report.html, opened in headless Chromium."""

import html
import json
import math
import re
import shutil
import subprocess
import unittest

from support import Case, main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAMES = ["</script><script>window.hacked=1</script>", "<img src=x onerror=window.hacked=1>",
         "=1+1,\"é\" <!-- '", "__proto__"]
MODEL = {
    "percuss": 1, "title": "</title><b>&amp;", "time": {"end": 0.3}, "gravity": [0, 0, -10],
    "nodes": [{"name": name, "mass": 1, "position": [i, 0, 0.05 * i], "velocity": [1, 0, 0]}
              for i, name in enumerate(NAMES)],
    "planes": [{"name": "<svg onload=window.hacked=1>", "normal": [0, 0, 1], "friction": 0.5}],
    "sketch": [{"through": [NAMES[0], NAMES[2], "<i>unknown"]}]}

# Uses the page as a reader would, and leaves what it finds in the document.
PROBE = """<script>
const found = {hacked: window.hacked, title: document.title, errors: [], curves: {}};
try {
    const {views, clock} = window.percuss, plots = views.filter(view => view instanceof Plot);
    for (const plot of plots)
        for (const [i, view] of plot.views.entries()) {
            plot.show(i);
            plot.read(plot.curves, 0.1);
            for (const {name, t, values} of view.curves) {
                const [low, high] = extent(values), when = t[values.indexOf(high)];
                found.curves[`${view.name}|${name}`] = [low, high, when, t.length];
            }
        }
    plots[0]?.graph.updateOptions({dateWindow: [0.1, 0.2]});
    found.windows = plots.map(plot => plot.graph.xAxisRange());
    const stage = document.querySelector(".stage"), slider = document.querySelector("input");
    const before = stage.toDataURL();
    slider.value = clock.whole[1];
    slider.dispatchEvent(new Event("input"));
    found.moved = stage.toDataURL() !== before;
    document.querySelectorAll(".bar button").forEach(button => (button.click(), button.click()));
} catch (error) {
    found.errors.push(error.stack);
}
found.plotter = Boolean(window.Dygraph);
found.text = document.querySelector("main")?.textContent;
found.foreign = document.querySelectorAll("img, svg, #fault").length;
document.body.replaceChildren(element("pre", {id: "found"}, JSON.stringify(found)));
</script></body>"""


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class ReportTest(Case):
    def inspect(self, page):
        text = page.read_text(encoding="utf-8")
        self.assertIn("default-src 'none'", text)
        probed = self.write("probed.html", PROBE.join(text.rsplit("</body>", 1)))
        done = subprocess.run(
            [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1200,900",
             "--disable-background-networking", "--disable-component-update",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.scratch}/profile",
             "--dump-dom", probed.as_uri()], capture_output=True, text=True, timeout=200)
        found = json.loads(html.unescape(re.search('<pre id="found">(.*)</pre>', done.stdout)[1]))
        self.assertEqual((found["errors"], found["foreign"], found.get("hacked")), ([], 0, None))
        if not found["plotter"]:
            self.assertIn("built without dygraphs", found["text"])
            self.skipTest("built without dygraphs")
        return found

    def test_names_stay_text_in_an_overlay(self):
        model = self.write("model.json", json.dumps(MODEL))
        self.percuss("run", model, "--monolithic", "-o", "<b>one")
        self.percuss("run", model, "--monolithic", "-o", "two", "--set", "planes.0.friction=0",
                     "--set", "time={step: 0.02, end: 0.3}", "--set", "nodes.1.velocity=[1,0,-9]",
                     "--set", "integrator.adapt=false")
        self.assertTrue((self.scratch / "two/report.html").exists())
        self.percuss("report", "<b>one", "two")
        found = self.inspect(self.scratch / "comparison.html")
        self.assertTrue(found["title"].startswith(MODEL["title"]))
        for name in [*NAMES, "<i>unknown", "two: Penetration reached"]:
            self.assertIn(name, found["text"])
        self.assertLess(found["text"].index("Penetration reached"), found["text"].index("Motion"))
        # A slider stops after v² / (2 mu g), and without friction it goes on.
        self.assertAlmostEqual(found["curves"][f"x [m]|<b>one: {NAMES[0]}"][1], 0.1, places=5)
        self.assertAlmostEqual(found["curves"][f"x [m]|two: {NAMES[0]}"][1], 0.3, places=5)
        self.assertEqual({tuple(window) for window in found["windows"]}, {(0.1, 0.2)})
        self.assertTrue(found["moved"])

    def test_swaps_of_the_solver_are_named(self):
        model = self.write("model.yaml", "{percuss: 1, nodes: [{name: a, mass: 1}], time: "
                           "{step: 0.25}, contact: {swaps: [{at: 0.5, solver: lemke}]}}")
        page = (self.run_model(model, "--monolithic") / "report.html").read_text()
        self.assertTrue('"solvers":[[0,"auto"],[0.75,"lemke"]]' in page)

    def test_a_peak_of_one_row_in_a_long_killed_run_survives(self):
        model = self.write("model.yaml", "{percuss: 1, nodes: [{name: a, fixed: true}]}")
        output = self.run_model(model, "--monolithic", "--set", "time.end=1e-3")
        rows = range(60000)
        (output / "steps.csv").write_text(
            "t,step,h,exchanges,solver_iterations,solver_fallbacks,impacts,solver\n"
            + "".join(f"{i / 1000},{i},0.001,1,0,0,0,auto\n" for i in rows))
        loads = {12345: 70, 12346: -30}
        (output / "channels.csv").write_text(
            "t,load1 [N],tip.x,tip.y,tip.z\n"
            + "".join(f"{i / 1000},{loads.get(i, math.sin(i)):.3f},{i},0,0\n" for i in rows[:-9])
            + "59.991,900")
        self.percuss("report", output)
        found = self.inspect(output / "report.html")
        low, high, when, samples = found["curves"]["load1 [N]|load1 [N]"]
        self.assertEqual(samples, 8000)
        for value, peak in (low, -30), (high, 70):  # the page holds single precision
            self.assertAlmostEqual(value, peak, delta=abs(peak) * 2**-23)
        self.assertAlmostEqual(when, 12.345, delta=60 / 4000)
        self.assertIn("x [m]|tip", found["curves"])


if __name__ == "__main__":
    main()
