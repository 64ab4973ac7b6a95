"""The thesis's examples with one ball, beside the same models in Siconos Kernel."""

import unittest

from support import EXAMPLES, Case, main, read_columns

try:
    import numpy as np
    import siconos.kernel as kernel
    import siconos.numerics as numerics
    import yaml
    MISSING = None
except ImportError as error:
    MISSING = f"needs python3-siconos and python3-yaml: {error}"


def contact_with(plane, radius):
    normal = np.array(plane["normal"], float)
    normal /= np.linalg.norm(normal)
    gap_offset = -radius - normal @ plane.get("point", [0, 0, 0])
    restitution, friction = plane["restitution"], plane.get("friction", 0)
    if not friction:
        relation = kernel.LagrangianLinearTIR(normal.reshape(1, 3), [gap_offset])
        return kernel.Interaction(kernel.NewtonImpactNSL(restitution), relation), kernel.LCP()
    tangent = np.cross([0, 1, 0], normal)
    tangent /= np.linalg.norm(tangent)
    axes = np.array([normal, tangent, np.cross(normal, tangent)])
    law = kernel.NewtonImpactFrictionNSL(restitution, 0, friction, 3)
    problem = kernel.FrictionContact(3)
    problem.numericsSolverOptions().dparam[numerics.SICONOS_DPARAM_TOL] = 1e-13
    return kernel.Interaction(law, kernel.LagrangianLinearTIR(axes, [gap_offset, 0, 0])), problem


def run_in_siconos(model):
    """Rows of position and velocity, by Moreau-Jean with theta = 0.5 and the exact cone."""
    (node,), (plane,) = model["nodes"], model["planes"]
    step, end = model["time"]["step"], model["time"]["end"]
    start = [np.array(node.get(key, [0, 0, 0]), float) for key in ("position", "velocity")]
    ball = kernel.LagrangianLinearTIDS(*start, node["mass"] * np.eye(3))
    ball.setFExtPtr(node["mass"] * np.array(model["gravity"], float))
    interaction, problem = contact_with(plane, node["radius"])
    system = kernel.NonSmoothDynamicalSystem(0, end + step)
    system.insertDynamicalSystem(ball)
    system.link(interaction, ball)
    simulation = kernel.TimeStepping(
        system, kernel.TimeDiscretisation(0, step), kernel.MoreauJeanOSI(0.5), problem)
    rows = [np.concatenate(start)]
    for _ in range(round(end / step)):
        simulation.computeOneStep()
        rows.append(np.concatenate([ball.q(), ball.velocity()]))
        simulation.nextStep()
    return np.array(rows)


@unittest.skipIf(MISSING, MISSING)
class SiconosKernel(Case):
    def compare(self, name, *settings, **plane):
        """Both follow the same scheme, so every step must agree but for rounding."""
        path = EXAMPLES / "thesis" / f"{name}.yaml"
        model = yaml.safe_load(path.read_text(encoding="utf-8"))
        model["planes"][0].update(plane)
        settings += ("integrator.adapt=false",)
        settings += tuple(f"planes.slope.{key}={value}" for key, value in plane.items())
        options = [word for setting in settings for word in ("--set", setting)]
        columns = read_columns(self.run_model(path, *options) / "nodes.csv")
        ours = np.array([columns[f"ball.{part}"] for part in ("x", "y", "z", "vx", "vy", "vz")]).T
        theirs = run_in_siconos(model)
        self.assertGreater(np.sum(np.diff(theirs[:, 5]) > 0.1), 5, "the ball should bounce")
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)

    def test_bouncing_ball(self):
        self.compare("bouncing-ball")

    def test_tilted_plane(self):
        self.compare("tilted-plane")

    def test_sliding_along_a_facets_normal(self):
        self.compare("tilted-plane-friction")

    def test_sticking(self):
        self.compare("tilted-plane-friction", friction=0.3)

    def test_exact_cone_on_a_slope_between_the_axes(self):
        self.compare("tilted-plane-friction", "contact={cone: exact}", normal=[0.05, 0.03, 1])


if __name__ == "__main__":
    main()
