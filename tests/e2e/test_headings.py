"""The default cone favours no heading, in every way of running and with a solver of LCPs too."""

import json
import math

import numpy as np
from scipy.spatial.transform import Rotation

from support import Case, main, read_columns

WAYS = [["--monolithic"], ["--monolithic", "--set=integrator.method=nsga"], [],
        ["--set=host.coupling=motion"],
        ["--set=host.coupling=motion", "--set=host.mobility=learned"]]
LEMKE = ["--set=contact.solver=lemke", "--set=contact.on_failure=refuse"]
VECTORS = {"gravity", "position", "velocity", "angular_velocity", "normal", "point", "tangent"}
FLOOR = {"normal": [0, 0, 1], "friction": 0.5}
GRIP = 0.5 * 9.81


def sliders(velocity, pull=0, **plane):
    """Four nodes for the vector path, and one over."""
    return {"gravity": [0, pull, -9.81], "planes": [{**FLOOR, **plane}],
            "nodes": [{"name": f"n{i}", "mass": 1, "velocity": velocity} for i in range(5)]}


def box(pull=0, **motion):
    return {"gravity": [0.3 * pull, pull, -9.81], "planes": [FLOOR],
            "bodies": [{"name": "box", "mass": 2, "inertia": [0.02, 0.02, 0.03],
                        "position": [0, 0, 0.02], "rotation": [0, 0, 0], **motion}],
            "nodes": [{"name": f"n{i}", "body": "box", "position": [x, y, 0]}
                      for i, (x, y) in enumerate([(0.2, 0), (-0.1, 0.15), (-0.1, -0.1)])]}


def glancing_spheres():
    return {"spheres": {"friction": 0.1, "restitution": 0.5},
            "nodes": [{"name": "n0", "mass": 1, "radius": 0.1, "velocity": [2, 0.3, 0.5]},
                      {"name": "n1", "mass": 2, "radius": 0.1, "position": [0.3, 0.15, 0.02]}]}


def groove():
    return {"gravity": [0, 0, -9.81],
            "planes": [FLOOR, {"normal": [-0.2, 1, 0.3], "point": [0, -0.05, 0], "friction": 0.2}],
            "nodes": [{"name": "n0", "mass": 1, "velocity": [2, -1, 0]}]}


def turned(value, turn, key=None):
    if key in VECTORS:
        return turn.apply(value).tolist()
    if key == "rotation":
        return (turn * Rotation.from_rotvec(value)).as_rotvec().tolist()
    if isinstance(value, dict):
        return {name: turned(item, turn, name) for name, item in value.items()}
    return [turned(item, turn) for item in value] if isinstance(value, list) else value


class Headings(Case):
    def ends(self, scene, options, heading=0, end=0.3):
        """Where the nodes end if the scene is turned to that heading, turned back."""
        turn = Rotation.from_rotvec([0, 0, heading])
        model = {"percuss": 1, "time": {"end": end}, "output": {"report": False, "every": 1000},
                 **turned(scene, turn)}
        folder = self.run_model(self.write("scene.json", json.dumps(model)), *options)
        columns = read_columns(folder / "nodes.csv")
        return turn.apply([[columns[f"{node['name']}.{axis}"][-1] for axis in "xyz"]
                           for node in scene["nodes"]], inverse=True)

    def test_a_turned_scene_gives_the_turned_motion(self):
        scenes = {"sliders": sliders([2, 0, 0], pull=1), "from rest": sliders([0, 0, 0], pull=6),
                  "box": box(velocity=[2, 0, 0], angular_velocity=[0, 0, 9]),
                  "box from rest": box(pull=6), "spheres": glancing_spheres(), "groove": groove()}
        for name, scene in scenes.items():
            for way in WAYS:
                first = self.ends(scene, way)
                # Motion coupling ends its exchanges at 1e-4 of a step's change of velocity.
                tolerance = 1e-4 if "--set=host.coupling=motion" in way else 1e-8
                for heading, solver in ((0.15, []), (2.1, LEMKE)):
                    with self.subTest(scene=name, way=way, solver=solver):
                        np.testing.assert_allclose(self.ends(scene, way + solver, heading), first,
                                                   rtol=0, atol=tolerance)

    def test_a_weak_side_pull_bends_the_path(self):
        """Facets at the heading of an earlier slip would hold the path straight."""
        speed, pull = 2, 0.5
        stop = np.array([2 * GRIP, pull, 0]) * speed**2 / (4 * GRIP**2 - pull**2)
        for options in WAYS + [way + LEMKE for way in WAYS]:
            with self.subTest(options=options):
                found = self.ends(sliders([speed, 0, 0], pull), options, heading=0.1, end=0.5)
                np.testing.assert_allclose(found, [stop] * 5, rtol=0.02, atol=1e-5)

    def test_no_heading_holds_more_than_another(self):
        """A corner of 16 fixed facets would hold 2% more than Coulomb's law allows."""
        for way in WAYS:
            for share in (0.99, 1.01):
                with self.subTest(way=way, share=share):
                    found = self.ends(sliders([0, 0, 0], share * GRIP), way, math.pi / 16)
                    np.testing.assert_allclose(found[:, 1], max(share - 1, 0) * GRIP * 0.3**2 / 2,
                                               rtol=0.02, atol=1e-5)

    def test_a_tangent_fixes_the_facets(self):
        """In the corner of a square, friction brakes each axis at the whole of mu g."""
        scene = sliders([3, 2, 0], tangent=[1, 0, 0])
        for options in WAYS + [way + LEMKE for way in WAYS]:
            with self.subTest(options=options):
                found = self.ends(scene, options + ["--set=contact.facets=4"], heading=0.4)
                expected = np.array([3, 2]) * 0.3 - GRIP * 0.3**2 / 2
                np.testing.assert_allclose(found[:, :2], [expected] * 5, rtol=2e-3)


if __name__ == "__main__":
    main()
