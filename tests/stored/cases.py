"""What was run to make the fixtures. The tests run the same again, without the interruption."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
MODELS = HERE / "models"
H, SAVED_STEP, LAST_STEP = 2e-3, 50, 100


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


WORKSHOP, WHEELS, PUCKS = (MODELS / f"{name}.yaml" for name in ("workshop", "wheels", "pucks"))
MOTION = "host.coupling=motion"

# The arguments of `percuss run`.
RUNS = {
    **{f"whole-{method}": [WORKSHOP, "--monolithic", *sets(f"integrator.method={method}")]
       for method in ("moreau-jean", "nsga", "nsga-pva", "hht", "multistep")},
    "force-multistep": [WORKSHOP, *sets("integrator.substeps=2")],
    "force-trapezoidal": [WORKSHOP, *sets("host.method=trapezoidal", "integrator.method=nsga")],
    "motion-given-multistep": [WORKSHOP, *sets(MOTION)],
    "motion-given-constant-force": [WORKSHOP, *sets(MOTION, "host.method=constant-force")],
    "motion-learned-hht": [WORKSHOP, *sets(MOTION, "host.method=hht", "host.mobility=learned")],
    "wheels-given": [WHEELS],
    "wheels-learned": [WHEELS, *sets("host.method=generalized-alpha", "host.mobility=learned")],
    "wheels-force": [WHEELS, *sets("host.coupling=force")],
}

SWEEP = [PUCKS, "--monolithic", "--vary", "planes.floor.friction=0.1,0.2"]

# The settings of the sessions on PUCKS.
PUSHED_BY_HOST = {"host.coupling": "motion", "host.method": "constant-force", "gravity": [0, 0, 0],
                  **{f"nodes.{i}.mass": 0 for i in range(3)}}
SESSIONS = {
    "force-moreau-jean": {},
    "force-nsga": {"integrator.method": "nsga"},
    "motion-given": PUSHED_BY_HOST,
    "motion-learned": PUSHED_BY_HOST,
}
CHANNELS = ["clock"]


def drive(percuss, session, name, last, host_state=None):
    """A host for PUCKS, up to step `last`. Returns its state: positions, velocities and forces."""
    x, v, force = (np.frombuffer(host_state, "<f8").reshape(3, 3, 3) if host_state else
                   (session.start_position, session.start_velocity, np.zeros((3, 3))))
    mobility = np.diag([H] * 9 + [0] * 6) if name == "motion-given" else None
    for step in range(session.start_step + 1, last + 1):
        frames = [percuss.Frame(position=[0, 1, 0.1 * step * H], velocity=[0, 0, 0.1])]
        if session.coupling == "force":
            reply = session.step(step, H, force, frames=frames)
            x, v = reply.position, reply.velocity
        else:
            converged = False
            while not converged:
                end_v = v + H * (force + [0, 0, -9.81])
                end_x = x + H * (v + end_v) / 2
                reply = session.move(step, H, end_x, end_v, mobility=mobility, frames=frames)
                force, converged = reply.force, reply.converged
            x, v = end_x, end_v
        session.record([step * H])
    return np.array([x, v, force], "<f8").tobytes()
