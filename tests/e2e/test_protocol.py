"""Protocol version 1, from a plain REQ socket."""

import math
import struct

import msgpack

from support import main, read_columns, read_summary
from wire import BALL, FALL_START, H, POINT, Host, ServerCase, tables


def doubles(data):
    return list(struct.unpack(f"<{len(data) // 8}d", data))


class Repeater(Host):
    """Sends every step and `close` twice."""

    def call(self, op, **fields):
        reply = super().call(op, **fields)
        if op != "open":
            self.between()
            assert super().call(op, **fields) == reply
        return reply

    def between(self):
        pass


class Reconnector(Repeater):
    def between(self):
        self.reconnect()


class Protocol(ServerCase):
    def setUp(self):
        super().setUp()
        self.daemon = self.serve()
        self.host = self.connect(self.daemon)

    def test_force_coupling_follows_newton(self):
        opened = self.host.open("{percuss: 1, nodes: [{name: é, mass: 2, position: [1, 2, 3]}]}",
                                force=[4, 0, 0])
        self.assertEqual((opened["nodes"], opened["position"], opened["velocity"]),
                         (["é"], [1, 2, 3], [0, 0, 0]))
        self.assertEqual((opened["h"], opened["end"], opened["step_count"]), (1e-3, 1, 1000))
        for step in range(1, 501):
            reply = self.host.call("step", step=step, h=0.01, force=[4, 0, 0], tangent=True)
        self.assertAlmostEqual(reply["position"][0], 1 + 25, delta=1e-11)
        self.assertAlmostEqual(reply["velocity"][0], 10, delta=1e-12)
        self.assertEqual(reply["impulse"], [0, 0, 0])
        for entry, identity in zip(reply["tangent"], [1, 0, 0, 0, 1, 0, 0, 0, 1], strict=True):
            self.assertAlmostEqual(entry, identity * 0.01 * 0.5 / 2, delta=1e-17)
        summary = self.host.call("close")["summary"]
        self.assertEqual((summary["status"], summary["steps"], summary["t"]), ("ok", 500, 5))
        folder = self.results / opened["session"]
        self.assertEqual(read_summary(folder)["exchanges"], 500)
        self.assertIn("<html", (folder / "report.html").read_text())
        self.assertEqual(read_columns(folder / "nodes.csv")["é.x"][-1], reply["position"][0])

    def test_motion_coupling_rebounds_to_e_squared(self):
        self.host.open(POINT, position=[0, 0, 0.5], velocity=[0, 0, 0])
        state = self.host.fall(1, 330, ([0, 0, 0.5], [0, 0, 0], [0, 0, 0]))
        (_, _, z), (_, _, speed), _ = state
        self.assertAlmostEqual(z + speed ** 2 / (2 * 9.81), 0.64 * 0.5, delta=0.003)

    def test_substeps_report_the_impact(self):
        self.host.open(BALL, position=[0, 0, 1], velocity=[0, 0, 0],
                       settings=["integrator.substeps=100"])
        replies = [self.host.call("step", step=step, h=0.1) for step in range(1, 6)]
        self.assertEqual([len(reply.get("impacts", [])) for reply in replies], [0, 0, 0, 0, 1])
        impact = replies[4]["impacts"][0]
        self.assertAlmostEqual(impact["time"], 0.45152, delta=1e-4)
        self.assertAlmostEqual(impact["impulse"], 7.97, delta=0.03)

    def test_packed_arrays_carry_the_same_bits(self):
        self.host.open(BALL, position=[0, 0, 0])
        force = [0.1, 1 / 3, -2]
        asked = {"step": 1, "h": H, "tangent": True, "jacobian": True, "snapshot": True}
        plain = self.host.call("step", force=force, **asked)
        packed = self.host.call("step", force=struct.pack("<3d", *force), packed=True, **asked)
        for name in ("position", "velocity", "impulse", "tangent"):
            self.assertEqual(doubles(packed[name]), plain[name])
        self.assertEqual(doubles(packed["jacobian"]["value"]), plain["jacobian"]["value"])
        self.assertEqual(doubles(packed["snapshot"]["contacts"]), plain["snapshot"]["contacts"])
        self.assertEqual(plain["snapshot"]["contacts"][:3], [0, 0, 2])

    def test_a_frame_takes_the_reaction(self):
        model = BALL.replace("name: floor,", "name: floor, frame: cart,") + "frames: [{name: cart}]"
        self.assertEqual(self.host.open(model, position=[2, 0, 0], velocity=[0, 0, 0])["frames"],
                         ["cart"])
        frame = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]
        reaction = self.host.call("step", step=1, h=H, frames=frame)["reaction"]
        for got, exact in zip(reaction, [0, 0, -9.81, 0, 2 * 9.81, 0], strict=True):
            self.assertAlmostEqual(got, exact, delta=1e-9)

    def test_a_refused_request_changes_nothing(self):
        good = {"step": 21, "h": H, "force": [0, 0, 0]}
        wrong = [
            ({"step": 23}, "23", "21"), ({"step": 19}, "19", "20"), ({"step": -1}, "step", "-1"),
            ({"step": 21.5}, "21.5"), ({"step": None}, "step", "missing"),
            ({"force": [1, 2]}, "force", "2", "3"), ({"force": [0] * 6}, "6", "3"),
            ({"force": []}, "force", "0", "3"), ({"force": [[1, 2, 3]]}, "force[0]"),
            ({"force": "up"}, "force", "string"), ({"force": b"12345"}, "5 bytes"),
            ({"force": [0, math.nan, 0]}, "force[1]", "nan"), ({"h": math.inf}, "h", "inf"),
            ({"h": 0}, "h"), ({"h": "1"}, "h"), ({"forse": [0, 0, 0]}, '"forse"', "force"),
            ({"model": ""}, '"model"'), ({"tangent": 1}, "tangent"),
            ({"position": [0, 0, 0]}, "motion", "force"), ({"version": 2}, "2", "1"),
            ({"frames": [0] * 18}, "18", "0"), ({"record": [1]}, "record"),
        ]
        for name in ("calm", "pestered"):
            self.host.open(BALL, results=name)
            self.host.push(1, 20)
            for change, *parts in wrong if name == "pestered" else []:
                with self.subTest(change):
                    self.assertRefused(self.host.ask("step", **good | change), "bad_input", *parts)
                    self.assertRefused(self.host.ask("set", solver="nope"), "bad_input", "nope")
            self.host.push(21, 90)
            self.host.call("close")
        self.assertEqual(tables(self.results / "calm"), tables(self.results / "pestered"))

    def test_wrong_openings_leave_nothing(self):
        for fields, code, *parts in [
            ({"version": 7, "model": BALL, "novel": 1}, "bad_input", "7", "1"),
            ({"model": BALL}, "bad_input", "version"), ({"version": 1}, "bad_input", "model"),
            ({"version": 1, "model": "percuss: 1\nnodez: []"}, "bad_model", "2", "nodez"),
            ({"version": 1, "model": b"\xff\xfe\xfd: 1"}, "bad_model"),
            ({"version": 1, "model": BALL, "velocity": [1]}, "bad_input", "velocity", "1", "3"),
            ({"version": 1, "model": POINT, "force": [0, 0, 0]}, "bad_input", "force", "motion"),
            ({"version": 1, "model": BALL, "state": b"junk"}, "bad_input", "state"),
            ({"version": 1, "model": BALL, "channels": ["a", "a"]}, "bad_input", '"a"'),
        ]:
            with self.subTest(fields):
                self.assertRefused(self.host.ask("open", **fields), code, *parts)
        self.assertEqual(self.host.call("status")["sessions"], [])
        self.assertEqual(list(self.results.iterdir()), [])

    def test_malformed_messages_are_refused(self):
        ping = msgpack.packb({"op": "ping"})
        for message, code in [
            (b"", "bad_input"), (b"\xc1", "bad_input"), (b'{"op": "ping"}', "bad_input"),
            (ping[:-1], "bad_input"), (ping + b"\0", "bad_input"), (b"\x90", "bad_input"),
            (b"\x80", "bad_input"), (b"\x81\xa2op\xa2\xff\xfe", "bad_input"),
            (b"\x82\xa2op\xa4ping\x01\x02", "bad_input"), (b"\xdd\x10\0\0\0", "bad_input"),
            (b"\x82\xa2op\xa4ping\xa2op\xa4ping", "bad_input"),
            (b"\xdd\x10\0\0\0" * 31, "bad_input"), (b"\x91" * 100000 + b"\0", "limit"),
        ]:
            with self.subTest(message[:20]):
                self.assertRefused(self.host.raw(message), code)
        for extra in (1, 20):
            self.assertRefused(self.host.raw(ping, *[ping] * extra), "bad_input", "single frame")
        self.assertTrue(self.host.raw(ping)["ok"])

    def test_sessions_that_are_gone(self):
        first = self.host.open(BALL)["session"]
        self.host.call("close")
        self.assertRefused(self.host.ask("step", step=1, h=H), "no_session", "closed")
        self.assertRegex(first, "^[0-9a-f]{32}$")
        self.assertNotIn(first, self.daemon.log)
        second = self.host.open(BALL)["session"]
        for self.host.session in ("", second[:8], "0" * 32):
            self.assertRefused(self.host.ask("step", step=1, h=H), "no_session")

    def test_a_request_sent_twice_takes_effect_once(self):
        for kind in (Host, Repeater, Reconnector):
            host = self.connect(self.daemon, kind)
            host.open(BALL, results=f"force-{kind.__name__}")
            host.push(1, 60)
            host.call("close")
            host.open(POINT, results=f"motion-{kind.__name__}")
            host.fall(1, 60, FALL_START)
            self.assertGreater(host.call("close")["summary"]["impacts"], 0)
            for coupling in ("force", "motion"):
                self.assertEqual(tables(self.results / f"{coupling}-{kind.__name__}"),
                                 tables(self.results / f"{coupling}-Host"))

    def test_a_host_at_rest_may_repeat_its_motion(self):
        self.host.open(POINT, velocity=[0, 0, 0])
        same = {"step": 1, "h": H, "position": [0, 0, 0.01], "velocity": [0, 0, 0]}
        self.assertTrue([self.host.call("step", **same) for _ in range(3)][-1]["converged"])

    def test_sequence_numbers_and_tokens(self):
        opened = self.host.open(BALL, token="once", sequence=1)
        self.assertEqual(self.host.open(BALL, token="once", sequence=1), opened)
        reply = self.host.call("step", step=1, h=H, sequence=2)
        self.host.call("set", solver="auto")
        self.assertEqual(self.host.call("step", step=1, h=H, sequence=2), reply)
        self.host.call("step", step=2, h=H, sequence=3)
        self.assertRefused(self.host.ask("step", step=2, h=1, sequence=2), "bad_input", "2", "3")
        session, = self.host.call("status")["sessions"]
        self.assertEqual((session["steps"], session["exchanges"]), (1, 2))

    def test_channels_belong_to_the_committed_trial(self):
        self.host.open(BALL, results="run", channels=["a,b"])
        self.host.call("step", step=1, h=H, record=[10])
        self.host.call("step", step=1, h=H, record=[-1])
        self.host.call("step", step=2, h=H, record=[11])
        self.host.call("close", record=[12])
        self.assertEqual(read_columns(self.results / "run" / "channels.csv"),
                         {"t": [0, H, 2 * H], "a,b": [10, 11, 12]})

    def test_a_saved_state_continues_bit_for_bit(self):
        self.host.open(BALL, no_results=True)
        self.host.push(1, 50)
        state = self.host.call("save")["state"]
        end = self.host.push(51, 100, snapshot=True)
        self.assertEqual(self.host.open(BALL, no_results=True, state=state)["step"], 50)
        self.assertEqual(self.host.push(51, 100, snapshot=True), end)


if __name__ == "__main__":
    main()
