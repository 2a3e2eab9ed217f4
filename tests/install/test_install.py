"""Uses Halocline as others do: from a moved tree, from its packages and from a git URL."""
import math
import os
import random
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from support.foam import BUILD, MPIRUN, SOURCE, CaseTest, execute

CMAKE = Path(os.environ.get("HALOCLINE_CMAKE") or shutil.which("cmake"))
needs_programs = unittest.skipUnless((BUILD / "bin/icoFoam").exists(), "the solvers are not built")
needs_git = unittest.skipUnless((SOURCE / ".git").exists() and shutil.which("git"), "this is no git checkout")


def using(prefix, *command, **options):
    """Runs a command as a user does who has sourced the tree's etc/bashrc."""
    return execute(["bash", "-c", '. "$0/etc/bashrc" && exec "$@"', prefix, *command], **options)


class InstallTest(CaseTest):
    def assert_main_job_runs(self, prefix):
        case = self.new_case(prefix / "tutorials/cavity")
        case.append("system/controlDict", "endTime 0.1; writeInterval 5;")
        case.append("0/p", 'boundaryField { #includeEtc "caseDicts/setConstraintTypes" }')
        for command in (["blockMesh"], ["decomposePar"], [MPIRUN, "-np", 2, "icoFoam", "-parallel"],
                        ["reconstructPar"]):
            using(prefix, *command, cwd=case.path)
        reference = self.new_case(case)
        reference.run("icoFoam")
        self.assert_fields_agree(case, reference, ["U"], 1e-3, "0.1")
        loaded = using(prefix, "sh", "-c", 'ldd "$(command -v icoFoam)"').stdout
        libraries = re.findall(r"libhalocline\S+ => (.*) \(", loaded)
        self.assertTrue(libraries)
        for library in libraries:
            self.assertTrue(Path(library).resolve().is_relative_to(prefix.resolve()), library)

    def assert_plates_follow_the_formula(self, program, ranks, faces, decay, delta):
        """The shared side has sin(pi y) / cosh(decay), times the first plate's share of the conductivities."""
        rows = re.findall(r"\by (\S+) T (\S+)", execute([MPIRUN, "-np", ranks, program]).stdout, re.M)
        self.assertEqual(len(rows), faces)
        for row, (y, found) in enumerate(rows):
            # Interpolation is of first order in the corners.
            self.assertAlmostEqual(float(found) * 5 * math.cosh(decay), math.sin(math.pi * float(y)),
                                   delta=delta if 0 < row < faces - 1 else 4 * delta)


class MovedTree(InstallTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="halocline-")
        cls.addClassCleanup(folder.cleanup)
        execute([CMAKE, "--install", BUILD, "--prefix", Path(folder.name) / "first"])
        cls.prefix = (Path(folder.name) / "first").rename(Path(folder.name) / "moved")
        cls.examples = cls.prefix / "share/halocline/examples"

    def build(self, example):
        folder = self.scratch()
        using(self.prefix, CMAKE, "-S", self.examples / example, "-B", folder)
        execute([CMAKE, "--build", folder], timeout=600)
        return folder

    def points(self, points):
        file = self.scratch() / "points.txt"
        file.write_text("".join(f"{x} {y}\n" for x, y in points))
        return file

    def test_nothing_in_it_points_to_the_checkout(self):
        for file in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc"), self.prefix / "etc/bashrc"]:
            self.assertNotIn(str(SOURCE), file.read_text(), file)
        self.assertTrue(list(self.prefix.rglob("libhalocline_Pstream.so.0.1")))

    def test_only_the_native_header_needs_mpi(self):
        headers = (self.prefix / "include").rglob("*.h*")
        self.assertEqual([file.name for file in headers if "<mpi.h>" in file.read_text()], ["native.hpp"])

    def test_an_unknown_component_is_refused_with_the_choices(self):
        folder = self.scratch()
        (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.22)\nproject(x NONE)\n"
                                               "find_package(Halocline REQUIRED COMPONENTS Pstrem)")
        package = next(self.prefix.rglob("HaloclineConfig.cmake")).parent
        result = execute([CMAKE, "-S", folder, "-B", folder / "b", f"-DHalocline_DIR={package}"], check=False)
        self.assert_refused(result, "no component Pstrem", "core;Pstream")

    def test_line_tables_precede_the_projects_flags_and_can_be_turned_off(self):
        folder = self.scratch()
        (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.22)\nproject(x CXX)\n"
                                               'find_package(Halocline REQUIRED)\nmessage("<${CMAKE_CXX_FLAGS}>")')
        for options, flags in ([], "<-g1 -g3>"), (["-DHALOCLINE_LINE_TABLES=OFF"], "<-g3>"):
            result = using(self.prefix, CMAKE, "-S", folder, "-B", folder / "b", "-DCMAKE_CXX_FLAGS=-g3", *options)
            self.assertIn(flags, result.stdout)

    @needs_programs
    def test_the_main_job_runs(self):
        self.assert_main_job_runs(self.prefix)

    def test_kmeans_resumes_on_another_rank_count(self):
        generator = random.Random(2)
        # Whole numbers add up exactly in any order. First centres in one cluster take several iterations.
        clusters = [[(x + generator.randint(-9, 9), y + generator.randint(-9, 9)) for _ in range(50)]
                    for x, y in ((0, 0), (100, 0), (300, 50))]
        clusters[0][:3] = [(-5, 0), (0, 0), (5, 0)]
        command = [self.build("kmeans") / "kmeans", self.points(sum(clusters, [])), 3,
                   f"checkpoint_dir={self.scratch()}"]
        self.assert_refused(execute([MPIRUN, "-np", 3, *command, "mock=1,1,1"], check=False), "mock: killing")
        output = execute([MPIRUN, "-np", 2, *command]).stdout
        self.assertIn("iterations 1 to", output)
        self.assertEqual(sorted((float(x), float(y)) for x, y in re.findall(r"centre (\S+) (\S+)", output)),
                         [tuple(sum(axis) / 50 for axis in zip(*cluster)) for cluster in clusters])

    def test_python_resumes_through_ctypes(self):
        command = [MPIRUN, "-np", 2, sys.executable, self.examples / "python/regression.py",
                   self.points((x / 10, 3 * x / 10 - 2) for x in range(20)),
                   f"checkpoint_dir={self.scratch()}"]
        self.assert_refused(using(self.prefix, *command, "mock=0,1,5", check=False), "mock: killing")
        output = using(self.prefix, *command).stdout
        slope, intercept = re.search(r"slope (\S+) intercept (\S+)", output).groups()
        self.assertAlmostEqual(float(slope), 3, places=8)
        self.assertAlmostEqual(float(intercept), -2, places=8)

    @needs_programs
    def test_coupled_solvers_follow_the_formula(self):
        program = self.build("coupled") / "coupled"
        for ranks in (2, 5):
            self.assert_plates_follow_the_formula(program, ranks, 40, math.pi, 0.005)

    @needs_programs
    def test_tracers_follow_a_uniform_flow_with_the_same_bytes_on_any_ranks(self):
        case = self.new_case(self.prefix / "tutorials/cavity")
        case.append("0/U", 'internalField uniform (0.1 0.05 0); boundaryField { lid { type zeroGradient; } '
                    "walls { type zeroGradient; } }")
        case.append("system/controlDict", "deltaT 0.01;")
        using(self.prefix, "blockMesh", cwd=case.path)
        command = [self.build("tracers") / "tracers", "-reproducible", "-steps", 30, "-count", 4,
                   "-from", "(0.02 0.02 0.005)", "-to", "(0.02 0.06 0.005)"]
        frames = []
        for words in (command, [MPIRUN, "-np", 3, *command, "-parallel"]):
            execute(words, cwd=case.path)
            frames.append((case.path / "postProcessing/tracers/tracers_3.vtk").read_text())
        self.assertEqual(frames[0], frames[1])
        for i, line in enumerate(frames[0].splitlines()[5:9]):
            for found, exact in zip(line.split(), (0.05, 0.04 + 0.01 * i, 0.005)):
                self.assertAlmostEqual(float(found), exact, places=6)

    @unittest.skipUnless(shutil.which("pkg-config"), "pkg-config is missing")
    def test_pkg_config_is_enough_for_c_and_cpp(self):
        folder = self.scratch()
        (folder / "table.c").write_text(
            "#include <embedding/bootstrap.h>\n#include <rabit/c_api.h>\n"
            "int main(void) { int n; haloclineBootstrap(0, 0, &n, 0)->finish();\n"
            "return n - 2 + RabitLinkTag(); }\n")
        (folder / "rank.cpp").write_text(
            "#include <Pstream/UPstream.hpp>\n#include <Pstream/peers.hpp>\n"
            "int main() { return halocline::UPstream::nProcs() - 1; }\n")
        using(self.prefix, "sh", "-ec", "${CC:-cc} -std=c99 -pedantic -Werror table.c -o table "
              "$(pkg-config --cflags --libs halocline-bootstrap halocline-rabit); "
              "${CXX:-c++} rank.cpp -o rank $(pkg-config --cflags --libs halocline); ./rank", cwd=folder)
        execute([MPIRUN, "-np", 2, folder / "table"])

    @needs_programs
    def test_a_solver_of_ones_own_gives_the_profile_of_a_fin(self):
        case = self.new_case(self.examples / "solver/fin")
        using(self.prefix, "blockMesh", cwd=case.path)
        using(self.prefix, "decomposePar", cwd=case.path)
        execute([MPIRUN, "-np", 2, self.build("solver") / "coolingFoam", "-parallel", "-profile", "profile"],
                cwd=case.path)
        self.assertRegex((case / "profile/sites.txt").read_text(), r"coolingFoam\.cpp:\d+ \(solve of T\)")
        using(self.prefix, "reconstructPar", "-latestTime", cwd=case.path)
        found = case.field("T")
        self.assertEqual(len(found), 100)
        for cell, value in enumerate(found):
            exact = 80 * math.cosh(2 * (1 - (cell + 0.5) / 100)) / math.cosh(2)
            self.assertAlmostEqual(value, exact, delta=0.01)

    @needs_programs
    def test_an_oldroyd_b_fluid_has_the_stresses_of_couette_flow(self):
        program = self.build("viscoelastic") / "oldroydFoam"
        for command in ([program], [MPIRUN, "-np", 3, program, "-parallel"]):
            case = self.new_case(self.examples / "viscoelastic/couette")
            using(self.prefix, "blockMesh", cwd=case.path)
            execute(command, cwd=case.path)
            stresses = case.field("tau")
            self.assertEqual(len(stresses), 48 * 6)
            for found, exact in zip(stresses, (2 * 0.2 * 0.5 * 3**2, 0.5 * 3, 0, 0, 0, 0) * 48):
                self.assertAlmostEqual(found, exact, delta=1e-7)

    @needs_programs
    def test_the_manual_points_only_at_what_is_installed(self):
        shared = self.prefix / "share/halocline"
        for page in (shared / "docs").glob("*.md"):
            text = page.read_text()
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"(?s)```.*?```", "", text)):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
            for path in re.findall(r"`((?:applications|examples|src|tests)/[\w./]+\.\w+)`", text):
                self.assertTrue((shared / path).exists(), f"{page.name}: {path}")


class Packages(InstallTest):
    def pack(self, kind, pattern):
        folder = self.scratch()
        execute([CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", kind, "-B", folder],
                timeout=600)
        return next(folder.glob(pattern))

    @needs_programs
    def test_the_main_job_runs_from_the_tarball(self):
        folder = self.scratch()
        execute(["tar", "-xf", self.pack("TGZ", "*.tar.gz"), "-C", folder])
        self.assert_main_job_runs(next(folder.iterdir()))

    @needs_programs
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is missing")
    def test_the_main_job_runs_from_the_debian_package(self):
        package, root = self.pack("DEB", "*.deb"), self.scratch()
        execute(["dpkg-deb", "--extract", package, root])
        # Debian's own packages, openfoam among them, put nothing in /opt.
        self.assertEqual([str(path.relative_to(root)) for path in root.glob("*/*")], ["opt/halocline"])
        depends = execute(["dpkg-deb", "--field", package, "Depends"]).stdout
        self.assertRegex(depends, "(?s)(?=.*libfmt).*openmpi-bin")
        self.assert_main_job_runs(root / "opt/halocline")


@needs_git
class FromGit(InstallTest):
    """These see the last commit, and not the working tree."""

    def test_fetch_content_builds_pstream_alone(self):
        folder = self.scratch()
        commit = execute(["git", "-C", SOURCE, "rev-parse", "HEAD"]).stdout.strip()
        execute([CMAKE, "-S", SOURCE / "examples/fetch", "-B", folder, f"-DHALOCLINE_URL={SOURCE.as_uri()}",
                 f"-DHALOCLINE_TAG={commit}", "-DCMAKE_CXX_FLAGS_RELEASE=-O0", "-DCMAKE_BUILD_TYPE=Release"])
        self.assertNotRegex((folder / "CMakeCache.txt").read_text().lower(), "scotch|metis|gtest")
        execute([CMAKE, "--build", folder, "--target", "ring", "--parallel", os.cpu_count()], timeout=600)
        self.assertEqual(execute([MPIRUN, "-np", 3, folder / "ring"]).stdout, "3(1 4 0)\n")

    @needs_programs
    @unittest.skipUnless(os.environ.get("HALOCLINE_SLOW_TESTS"), "HALOCLINE_SLOW_TESTS is not set")
    def test_the_main_job_runs_from_a_clone(self):
        clone = self.scratch() / "clone"
        execute(["git", "clone", SOURCE.as_uri(), clone])
        execute([CMAKE, "-S", clone, "-B", clone / "build", "-DHALOCLINE_TESTS=OFF",
                 "-DCMAKE_CXX_FLAGS_RELEASE=-O0"])
        execute([CMAKE, "--build", clone / "build", "--parallel", os.cpu_count(), "--target", "blockMesh",
                 "decomposePar", "icoFoam", "reconstructPar"], timeout=1800)
        self.assert_main_job_runs(clone)


if __name__ == "__main__":
    unittest.main()
