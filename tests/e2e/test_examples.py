"""The thesis's and the papers' models run through a real server."""

from support import EXAMPLES, Case, main, read_columns, read_summary


class Examples(Case):
    def test_each_model_starts_as_it_does_in_one_piece(self):
        models = [*EXAMPLES.glob("thesis/*.yaml"), *EXAMPLES.glob("papers/*.yaml")]
        self.assertGreater(len(models), 10)
        brief = ["--set", "time.end=0.02", "--set", "output.report=false"]
        for model in models:
            with self.subTest(model.name):
                served, whole = (self.run_model(model, *brief, *mode)
                                 for mode in ([], ["--monolithic"]))
                self.assertEqual(read_summary(served)["warnings"], [])
                found, expected = (read_columns(path / "nodes.csv") for path in (served, whole))
                for name in expected:
                    if name.endswith((".x", ".y", ".z")):
                        self.assertAlmostEqual(found[name][-1], expected[name][-1], delta=1e-6)

    def test_the_oscillator_rebounds_as_in_closed_form(self):
        output = self.run_model(EXAMPLES / "thesis/oscillator.yaml",
                                "--set", "time={step: 5.0e-5, end: 0.75}")
        nodes = read_columns(output / "nodes.csv")
        apex = max((lower + upper) / 2
                   for t, lower, upper in zip(nodes["t"], nodes["lower.z"], nodes["upper.z"])
                   if t > 0.5)
        self.assertAlmostEqual((apex - 0.7) / 0.801, 0.5272, delta=3e-3)


if __name__ == "__main__":
    main()
