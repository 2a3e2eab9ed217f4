"""Bad input and kills: the utilities say why, and lose nothing."""
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest

from cases import ChannelTest, fields, tree


class Refusals(ChannelTest):
    def setUp(self):
        self.case = self.channel("writeFormat ascii;")
        self.case.decompose(4, "random")
        self.before = tree(self.case.path)

    def refuse(self, program, options, *phrases):
        self.assert_refused(self.case.run(program, *options, check=False), *phrases)

    def refuse_decomposition(self, *phrases):
        self.refuse("decomposePar", ["-force"], *phrases)
        self.assert_same(tree(self.case.path), self.before)
        self.assertEqual(list(self.case.path.glob(".*")), [])

    def test_folders_are_replaced_only_by_force(self):
        self.refuse("decomposePar", [], "processor folders, such as processor0", "-force")
        (self.case / "processor9").mkdir()
        self.case.decompose(2)
        self.assertEqual(sorted(folder.name for folder in self.case.path.glob("*processor*")),
                         ["processor0", "processor1"])

    def test_bad_dictionaries(self):
        self.case.write("constant/short", "2(0 1)", "labelList")
        self.case.write("constant/wild", "72{2}", "labelList")
        for text, *phrases in [
            ("numberOfSubdomains 73;", "more parts than cells", "72 cells"),
            ("numberOfSubdomains 0;", "decomposeParDict:2", "at least 1"),
            ("method scotsh;", "decomposeParDict:2", "hierarchical, hilbert"),
            ("method simple; coeffs { n (2 2 1); }", "decomposeParDict:2", "(2 2 1)"),
            ("coeffs { processorWeights (1 2 3); }", "2 positive numbers"),
            ("preservePatches (inlet);", "'inlet'", "floor"),
            ("constraints { a { type refinementHistory; } }", "'refinementHistory'"),
            ('method manual; coeffs { dataFile "short"; }', "2 items", "72 cells"),
            ('method manual; coeffs { dataFile "wild"; }', "wild", "part 2"),
        ]:
            with self.subTest(text):
                self.case.write("system/decomposeParDict", f"numberOfSubdomains 2; method scotch; {text}")
                self.refuse_decomposition(*phrases)

    def test_bad_fields(self):
        text = (self.case / "0/p").read_text()
        for fault, *phrases in [
            ("internalField nonuniform List<scalar> 2(1 2);", "2 values", "needs 72"),
            ("internalField uniform (1 2 3);", "internalField"),
            ("boundaryField { floor { gain nonuniform List<scalar> 1(1); } }", "'gain'", "needs 18"),
        ]:
            with self.subTest(fault):
                (self.case / "0/p").write_text(text + fault)
                self.refuse_decomposition("0/p:", *phrases)
        (self.case / "0/p").write_text(text.replace("rest {", "other {"))
        self.refuse_decomposition("0/p:", "'rest'")

    def test_a_field_cut_short_or_missing_is_named_and_its_time_left_out(self):
        case = self.case
        for part in range(4):
            for name in "1", "2", "3":
                shutil.copytree(case / f"processor{part}/0", case / f"processor{part}/{name}")
        (case / "processor2/1/U").write_bytes(self.before["processor2/0/U"][:700])
        (case / "processor0/3/R").unlink()
        self.refuse("reconstructPar", [], "processor2/1/U", "processor0/3/R")
        self.assertEqual(case.times(), ["0", "2"])
        self.assert_same(fields(case / "2"), fields(case / "0"))
        case.run("reconstructPar", "-fields", "p")
        self.assertEqual(case.field("p", "1"), case.field("p", "0"))

    def test_folders_that_do_not_belong_together(self):
        case = self.case
        shutil.copytree(case / "processor3", case / "processor4")
        self.refuse("reconstructPar", ["-withZero"], "5 processor folders", "another decomposition")
        shutil.rmtree(case / "processor4")
        (case / "processor3").rename(case / "aside")
        self.refuse("reconstructPar", ["-withZero"], "3 processor folders", "missing")
        (case / "aside").rename(case / "processor3")
        case.replace("system/blockMeshDict", "(2 4 3)", "(3 4 3)")
        case.run("blockMesh")
        self.refuse("reconstructPar", ["-withZero"], "is not the mesh")
        self.refuse("decomposePar", ["-fields"], "is not the mesh")
        for file in case.path.glob("processor*/constant/polyMesh/*Addressing"):
            file.unlink()
        self.refuse("reconstructPar", ["-withZero"], "made in parallel", "nothing ties them")

    def test_collated_folders(self):
        (self.case / "processors4").mkdir()
        self.refuse("reconstructPar", [], "collated", "stale")
        shutil.rmtree(self.case / "processor0/constant")
        self.refuse("reconstructPar", [], "-fileHandler collated", "Keep both")

    def test_a_write_that_fails_leaves_the_old_folders(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

        result = subprocess.run(self.case.command("decomposePar", "-force"), preexec_fn=limit, text=True, timeout=60,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assert_refused(result, "too large")
        self.assert_same(tree(self.case.path), self.before)


class Kills(ChannelTest):
    def test_a_killed_redistribution_leaves_the_old_parts_or_the_new(self):
        case = self.channel()
        original = fields(case / "0")
        case.decompose(12, "random")
        generator = random.Random(1)
        for trial, state in enumerate(["writing", "clearing", "placing"] * 3):
            command = case.command("redistributePar", "-parts", str(13 + trial % 2))
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                marker = case / f".processors-v1.{state}"
                while process.poll() is None and not marker.exists():
                    pass
                time.sleep(generator.uniform(0, 0.03) if state == "writing" else 0)
                process.kill()
            shutil.rmtree(case / "0")
            case.run("reconstructPar", "-withZero")
            self.assert_same(fields(case / "0"), original)

    def test_an_update_is_completed_from_each_state(self):
        case = self.channel()
        case.decompose(3, "random")
        expected = tree(case.path)
        for state, moved in ("clearing", ["processor0"]), ("placing", ["processor0", "processor1"]):
            with self.subTest(state):
                update = case / f".processors-v1.{state}"
                new = self.new_case(case)
                case.decompose(2)
                for folder in "new", "removed":
                    (update / folder).mkdir(parents=True)
                for name in moved:
                    (case / name).rename(update / "removed" / name)
                for part in range(3):
                    placed = state == "placing" and part == 2
                    shutil.copytree(new / f"processor{part}",
                                    (case.path if placed else update / "new") / f"processor{part}")
                self.pass_through(case, 3)
                self.assert_same(tree(case.path, "processor*/[0c]*"), expected)
                self.assertFalse(update.exists())


if __name__ == "__main__":
    unittest.main()
