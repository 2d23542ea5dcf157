import subprocess
import sys

REACH = """
import swarmkit
print(swarmkit.files.load.__name__, swarmkit.plots.overview.__name__)
print([name for name in swarmkit.__all__ if not hasattr(swarmkit, name)])
"""


def test_a_plain_import_reaches_every_public_name():
    printed = subprocess.check_output([sys.executable, "-c", REACH], text=True)
    assert printed.splitlines() == ["load overview", "[]"]
