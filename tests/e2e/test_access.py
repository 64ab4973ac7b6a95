"""Who can reach a server, and what a client can touch. Nothing here listens beyond loopback."""

import os
import shutil
import stat
import subprocess
import unittest

import zmq

from support import BIN, main
from wire import BALL, DEADLINE, Daemon, ServerCase

NOBODY = 65534


class Access(ServerCase):
    def refused_start(self, *arguments, status=2):
        done = subprocess.run([BIN / "percussd", *map(str, arguments)], cwd=self.scratch,
                              capture_output=True, text=True, timeout=DEADLINE)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def test_the_default_endpoint_is_private(self):
        environment = os.environ | {"XDG_RUNTIME_DIR": str(self.scratch)}
        daemon = Daemon(self.scratch / "log", env=environment)
        self.addCleanup(daemon.stop)
        socket = self.scratch / "percuss" / "percussd.sock"
        self.assertEqual(daemon.endpoint, f"ipc://{socket}")
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (socket.parent, socket)],
                         [0o700, 0o600])
        self.percuss("ctl", "default", "status", env=environment)
        socket.parent.chmod(0o755)
        self.assertIn("only you",
                      self.percuss("ctl", "default", "status", env=environment, status=1).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "only root can run a client as another user")
    def test_another_user_gets_nothing_even_if_the_socket_is_open_to_all(self):
        self.scratch.chmod(0o755)
        program = shutil.copy(BIN / "percuss", self.scratch)
        for flags, status in ([], 1), (["--insecure"], 0):
            daemon = self.serve(*flags)
            os.chmod(daemon.endpoint.removeprefix("ipc://"), 0o666)
            done = subprocess.run(
                [program, "ctl", daemon.endpoint, "status", "--timeout", "0.5" if status else "30"],
                user=NOBODY, cwd=self.scratch, capture_output=True, text=True, timeout=DEADLINE)
            self.assertEqual(done.returncode, status, done.stderr)

    def test_other_addresses_need_keys(self):
        # The port is not one, so that nothing would be bound even if the guard failed.
        for address in ("*", "0.0.0.0", "[::]", "127.example"):
            self.assertIn("--insecure", self.refused_start("--bind", f"tcp://{address}:none"))

    def test_a_port_is_never_taken_for_another(self):
        # ZeroMQ would read each of these as the port of this test's own server.
        address, port = self.serve(bind="tcp://127.0.0.1:*").endpoint.rsplit(":", 1)
        for wrong in int(port) + 65536, int(port) - 65536, int(port) + 2**32, f"{port}x":
            endpoint = f"{address}:{wrong}"
            self.assertIn("65535", self.refused_start("--bind", endpoint))
            self.assertIn("65535", self.percuss("ctl", endpoint, "status", status=2).stderr)

    def test_only_allowed_keys_get_an_answer(self):
        for name in ("server", "friend", "stranger"):
            self.percuss("keygen", name)
        self.assertEqual(stat.S_IMODE((self.scratch / "friend.key").stat().st_mode), 0o600)
        allowed = self.write("allowed", "# us\n\n" + (self.scratch / "friend.pub").read_text())
        daemon = self.serve("--key", self.scratch / "server.key", "--allow", allowed,
                            bind="tcp://127.0.0.1:*")

        def control(action, key, server, status, timeout=30):
            return self.percuss("ctl", daemon.endpoint, action, "--key", key, "--server-key",
                                server, "--timeout", timeout, status=status)

        self.assertIn("does not allow", control("stop", "stranger.key", "server.pub", 1).stderr)
        self.assertIn("refused the key", daemon.log)
        control("stop", "friend.key", "stranger.pub", 1, timeout=0.3)
        self.assertIn(".key", control("stop", "friend.pub", "server.pub", 2).stderr)
        host = self.connect(daemon)
        host.socket.sndtimeo = host.socket.rcvtimeo = 300
        self.assertRaises(zmq.Again, host.ask, "stop")
        self.assertIn("0 sessions", control("status", "friend.key", "server.pub", 0).stdout)

    def test_keys_are_checked_and_kept(self):
        self.percuss("keygen", "a")
        secret = (self.scratch / "a.key").read_text()
        self.percuss("keygen", "a", status=2)
        self.assertEqual((self.scratch / "a.key").read_text(), secret)
        bind = "--bind", self.new_endpoint()
        self.assertIn("--allow", self.refused_start(*bind, "--key", "a.key"))
        for text, part in ("", "no key"), ("\npercuss-public-1 short", "list:2"), (secret, ".pub"):
            self.write("list", text)
            self.assertIn(part, self.refused_start(*bind, "--key", "a.key", "--allow", "list"))

    def test_binding_destroys_nothing(self):
        daemon = self.serve()
        self.assertIn("already", self.refused_start("--bind", daemon.endpoint, status=1))
        self.connect(daemon).call("status")
        notes = self.write("notes", "mine")
        self.assertIn("not a socket", self.refused_start("--bind", f"ipc://{notes}"))
        self.assertEqual(notes.read_text(), "mine")

    def test_results_stay_in_their_folder(self):
        daemon = self.serve()
        host = self.connect(daemon)
        outside = self.scratch / "outside"
        outside.mkdir()
        (self.results / "link").symlink_to(outside)
        for name in ("../outside", str(outside), "..", ".", "", "a/b", "a\0b", "a\nb", "x" * 300,
                     "link"):
            for fields in ({"overwrite": True}, {"resume": "latest"}):
                reply = host.ask("open", version=1, model=BALL, results=name, **fields)
                self.assertRefused(reply, "denied" if name == "link" else "bad_input")
        self.assertEqual(list(outside.iterdir()), [])
        self.assertEqual([path.name for path in self.results.iterdir()], ["link"])
        for line in daemon.log.splitlines():
            self.assertRegex(line, r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d (info|warning) ")


if __name__ == "__main__":
    main()
