"""A process's peak of resident memory, as Linux keeps it."""

import re
from pathlib import Path


def peak_bytes(process: int | str = "self") -> int:
    """Unlike this, the peak that getrusage gives starts at the size of the parent process."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024


def forget_peak(process: int | str = "self") -> None:
    Path(f"/proc/{process}/clear_refs").write_text("5")
