"""Limits at their real size. The large messages need 9 GB of memory."""
import re
import unittest
from pathlib import Path

from launch import launch

AVAILABLE_KB = int(re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[1])


class RealSize(unittest.TestCase):
    @unittest.skipIf(AVAILABLE_KB < 11_000_000, "there is too little memory")
    def test_over_two_gibibytes(self):
        result = launch(2, "huge", timeout=280)
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_a_message_that_takes_seconds_is_no_deadlock(self):
        sizes = ("max_send_size", "eager_limit", "rndv_eager_limit")
        slowly = {f"OMPI_MCA_btl_vader_{size}": 256 for size in sizes}
        result = launch(2, "longTransit", 100_000_000, timeout=280, HALOCLINE_CHECK=1,
                        OMPI_MCA_btl_vader_single_copy_mechanism="none", **slowly)
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_memory_stays_flat(self):
        result = launch(2, "churn", 100000, timeout=280)
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertLess(max(map(int, re.findall(r"grew by (-?\d+)", result.stdout))), 50000, result.stdout)


if __name__ == "__main__":
    unittest.main()
