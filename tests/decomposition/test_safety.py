"""One writer a case, parts that know their mesh, damaged fields, and odd launchers and file systems."""
import gzip
import os
import shutil
import signal
import subprocess
import time
import unittest

from cases import ChannelTest, fields, tree
from support.foam import BUILD, MPIRUN, execute, needs_openfoam
from support.meshfiles import Mesh

ODD = {"LD_PRELOAD": str(BUILD / "tests/lib/liboddFileSystem.so")}


class OneWriter(ChannelTest):
    def start(self, case, program, *arguments, ranks=None):
        process = subprocess.Popen([str(word) for word in case.command(program, *arguments, ranks=ranks)],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        self.addCleanup(process.send_signal, signal.SIGCONT)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def suspended_solver(self, case, ranks=None):
        """The launcher and the master's process id, once some times are written."""
        case.append("system/controlDict", "startFrom latestTime; endTime 1e6; writeInterval 20;")
        process = self.start(case, "icoFoam", ranks=ranks)
        self.wait_for(lambda: len(case.times("processor1" if ranks else ".")) > 2)
        master = int((case / ".halocline.lock").read_bytes().split(b"process ")[1].split()[0])
        os.kill(master, signal.SIGSTOP)
        return process, master

    def test_no_second_writer_starts_until_the_first_is_killed(self):
        case = self.flow()
        process, pid = self.suspended_solver(case)
        self.assertEqual(pid, process.pid)
        before = tree(case.path, "*")
        for program, ranks in ("icoFoam", None), ("icoFoam", 2), ("blockMesh", None), ("redistributePar", None):
            self.assert_refused(case.run(program, ranks=ranks, check=False), f"icoFoam (process {pid} on")
        self.assert_same(tree(case.path, "*"), before)
        process.kill()
        process.wait()
        case.decompose(2)
        self.assertFalse((case / ".halocline.lock").exists())

    def test_finished_times_are_joined_beside_a_running_solver(self):
        case = self.flow()
        case.decompose(2)
        process, master = self.suspended_solver(case, ranks=2)
        try:
            self.assert_refused(case.run("redistributePar", "-parts", 3, check=False), f"process {master} on")
            self.assert_refused(case.run("decomposePar", "-force", check=False), f"process {master} on")
            finished = sorted(set(case.times("processor0")) & set(case.times("processor1")), key=float)
            shutil.copytree(case / "processor0" / finished[-1], case / "processor0/999")
            self.assertIn("Leaving out time 999", case.run("reconstructPar").stdout)
            self.assertEqual(case.times()[:len(finished)], finished)
        finally:
            os.kill(master, signal.SIGUSR1)
            os.kill(master, signal.SIGCONT)
        self.assertEqual(process.wait(60), 0)

    def test_without_locks_a_run_warns_and_goes_on(self):
        case = self.flow()
        self.assertEqual(case.run("icoFoam", env={**ODD, "ODD_NO_LOCKS": "1"}).stdout.count("Warning: cannot lock"), 1)
        self.assertEqual(case.times(), ["0", "0.02"])
        self.assertEqual(list(case.path.glob(".*")), [])


class PartsKnowTheirMesh(ChannelTest):
    def setUp(self):
        self.case = self.flow()
        for zones in self.case.path.glob("constant/polyMesh/*Zones"):
            zones.unlink()
        self.case.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")

    def assert_all_refuse(self, difference):
        for program, options, ranks in ("icoFoam", [], 2), ("reconstructPar", ["-withZero"], None):
            self.assert_refused(self.case.run(program, *options, ranks=ranks, check=False), "is not the mesh",
                                difference)
        self.assertEqual((self.case.times(), self.case.times("processor0")), (["0"], ["0"]))

    def test_another_grading(self):
        self.case.run("decomposePar")
        self.case.replace("system/blockMeshDict", "(2 1 1)", "(2.001 1 1)")
        self.case.run("blockMesh")
        self.assert_all_refuse("points lie elsewhere")

    def test_two_cells_swapped(self):
        self.case.run("decomposePar")
        mesh = Mesh(self.case)
        for name, cells in ("owner", mesh.owner), ("neighbour", mesh.neighbour):
            swapped = " ".join(str({3: 40, 40: 3}.get(cell, cell)) for cell in cells)
            self.case.write(f"constant/polyMesh/{name}", f"{len(cells)}({swapped})", "labelList")
        self.assert_all_refuse("numbered otherwise")

    def test_points_that_were_rounded_are_the_same_mesh(self):
        self.case.run("decomposePar")
        points = Mesh(self.case).points
        text = " ".join("(%.6g %.6g %.6g)" % point for point in points)
        self.case.write("constant/polyMesh/points", f"{len(points)}({text})", "vectorField")
        self.assertNotEqual(Mesh(self.case).points, points)
        self.case.run("reconstructPar", "-withZero")

    @needs_openfoam
    def test_parts_from_openfoam_until_it_renumbers_the_whole_mesh(self):
        self.case.append("system/controlDict", "writeFormat ascii; writePrecision 6;")
        self.case.run_openfoam("decomposePar")
        self.case.run("reconstructPar", "-withZero")
        self.case.run_openfoam("renumberMesh", "-overwrite")
        self.assert_all_refuse("numbered otherwise")

    def test_a_run_says_that_the_other_layout_is_ahead(self):
        self.case.append("system/controlDict", "startFrom latestTime;")
        self.case.run("decomposePar")
        self.assertNotIn("starts from", self.case.run("icoFoam").stdout)
        output = self.case.run("icoFoam", ranks=2).stdout
        self.assertIn("whole case goes on to 0.02", output.split("\nTime = ")[0])
        shutil.rmtree(self.case / "0.02")
        self.assertIn("processor folders go on to 0.02", self.case.run("icoFoam").stdout)


class DamagedFields(ChannelTest):
    def test_each_utility_names_them(self):
        case = self.channel("writeFormat ascii;")
        case.decompose(2)
        sound = (case / "0/p").read_bytes()
        for damaged in sound[sound.index(b"dimensions"):], bytes(len(sound)), sound.replace(b"volScalar", b"volScalr"):
            (case / "0/p").write_bytes(damaged)
            self.assert_refused(case.run("decomposePar", "-force", check=False), "0/p")
            self.assert_refused(case.run("redistributePar", "-decompose", "-overwrite", check=False), "0/p")
            for part in range(2):
                (case / f"processor{part}/0/p").write_bytes(damaged)
            self.assert_refused(case.run("reconstructPar", "-withZero", check=False), "processor0/0/p")

    def test_an_included_file_is_no_field_and_a_stray_one_is_named(self):
        case = self.flow()
        (case / "0/start").write_text("internalField uniform 7;")
        case.replace("0/p", "internalField uniform 0;", '\n#include "start"\n')
        (case / "0/notes").write_text("Ask about the inlet")
        output = case.decompose(2).stdout
        self.assertIn("leaves out: notes\n", output)
        self.assertEqual(case.field("p", "processor1/0"), [7])

    def test_a_time_may_hold_a_refinements_map_but_no_mesh(self):
        case = self.flow()
        case.write("0/polyMesh/cellMap", "2(0 0)", "labelList")
        self.assertIn("leaves out: polyMesh\n", case.decompose(2).stdout)
        self.assertTrue((case / "processor1/0/p").exists())
        shutil.copytree(case / "constant/polyMesh", case / "0/polyMesh", dirs_exist_ok=True)
        self.assert_refused(case.run("decomposePar", "-force", check=False), "0/polyMesh", "changes with time")

    def test_solvers_and_utilities_find_the_same_start(self):
        case = self.flow()
        (case / "0").rename(case / "0.333333")
        case.append("system/controlDict", "startFrom startTime; startTime 0.3333333; endTime 0.34;")
        self.assertIn("from time 0.333333", case.run("icoFoam").stdout)
        case.decompose(2)
        self.assertEqual(case.times("processor1"), ["0.333333"])
        case.run("reconstructPar", "-time", "0.3333333")
        case.append("system/controlDict", "startTime 0.3;")
        for program, *options in ["icoFoam"], ["decomposePar", "-force"]:
            self.assert_refused(case.run(program, *options, check=False), "no time 0.3; the nearest is 0.333333")


class Platforms(ChannelTest):
    def test_a_serial_program_runs_in_a_ranks_shell_or_script(self):
        case = self.tutorial("cavity")
        case.run("blockMesh", env={"SLURM_STEP_NUM_TASKS": "8", "SLURM_PROCID": "0", "PMI_SIZE": "8"})
        farm = self.scratch()
        for rank in range(2):
            shutil.copytree(case.path, farm / str(rank), ignore=shutil.ignore_patterns("polyMesh"))
        script = f'{BUILD}/bin/blockMesh -case {farm}/${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}'
        execute([MPIRUN, "-np", 2, "sh", "-c", f"{script}; exit $?"])
        self.assertEqual(len(list(farm.glob("*/constant/polyMesh/points"))), 2)
        direct = [MPIRUN, "-np", 2, "sh", "-c", f"exec {script}"]
        self.assert_refused(execute(direct, check=False), "without -parallel", "HALOCLINE_IGNORE_LAUNCHER=1")
        execute(direct, env={"HALOCLINE_IGNORE_LAUNCHER": "1"})

    @unittest.skipUnless(shutil.which("mpirun.mpich") and "mpich" not in MPIRUN, "MPICH is not the other MPI")
    def test_another_mpis_launcher_is_refused(self):
        case = self.flow()
        result = execute(["mpirun.mpich", "-np", 2, *case.command("icoFoam"), "-parallel"], check=False)
        self.assert_refused(result, "MPICH's", f"Start it with {MPIRUN}")
        self.assertEqual(case.times(), ["0"])

    def test_folders_of_a_container_image_are_replaced(self):
        case = self.channel()
        case.decompose(3, "random")
        expected = self.new_case(case)
        for each, env in (expected, {}), (case, {**ODD, "ODD_LOWER_LAYER": "1"}):
            each.replace("system/decomposeParDict", "3", "2")
            for program, *options in ["reconstructPar", "-withZero"], ["decomposePar", "-force"], ["blockMesh"]:
                for folder in filter(os.path.isdir, each.path.rglob("*")):
                    folder.chmod(0o1755)
                each.run(program, *options, env=env)
        self.assert_same(tree(case.path, "*"), tree(expected.path, "*"))
        self.assertEqual(list(case.path.rglob(".*")), [])

    def test_a_folder_that_a_kill_caught_while_it_was_copied_up_is_restored(self):
        case = self.flow()
        shutil.copytree(case / "0", case / ".0.copied")
        (case / "0/U").unlink()
        case.run("icoFoam")
        self.assertEqual((sorted(fields(case / "0")), list(case.path.glob(".*"))), (["U", "p"], []))

    def test_gzipped_files_are_inflated_where_tmpdir_says(self):
        case = self.channel(fineness=16)
        (case / "0/U.gz").write_bytes(gzip.compress((case / "0/U").read_bytes(), 1))
        (case / "0/U").unlink()
        missing = self.scratch() / "missing"
        self.assert_refused(case.run("redistributePar", "-parts", 2, env={"TMPDIR": str(missing)}, check=False),
                            str(missing))

    @unittest.skipUnless(shutil.which("taskset"), "taskset is missing")
    def test_a_utility_on_one_core_starts_no_threads(self):
        case = self.channel()
        case.write("system/decomposeParDict", "numberOfSubdomains 64; method random;")
        core = str(min(os.sched_getaffinity(0)))
        with subprocess.Popen(["taskset", "-c", core, *case.command("decomposePar")], stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                self.assertEqual(len(os.listdir(f"/proc/{run.pid}/task")), 1)
                time.sleep(0.001)
        self.assertEqual(run.returncode, 0)


if __name__ == "__main__":
    unittest.main()
