"""Converts SVG to PDF and PNG, in child processes, since the converter holds the GIL.

A child runs this file as a script, and so imports nothing else of polaudit.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PNG_SCALE = 2

_CHILDREN = 2


def convert(svgs: Sequence[str], fonts: Path) -> Iterator[dict[str, bytes]]:
    """Start converting at once. The iterator waits for each SVG's files, by extension."""
    pool = ThreadPoolExecutor(_CHILDREN)
    shares = range(min(_CHILDREN, len(svgs)))
    lots = [pool.submit(_in_child, svgs[first::_CHILDREN], fonts) for first in shares]
    pool.shutdown(wait=False)
    return (lots[n % _CHILDREN].result()[n // _CHILDREN] for n in range(len(svgs)))


def _in_child(svgs: Sequence[str], fonts: Path) -> list[dict[str, bytes]]:
    command = [sys.executable, "-P", __file__, str(fonts)]
    child = subprocess.run(command, input=pickle.dumps(svgs), capture_output=True, check=False)
    if child.returncode:
        complaint = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(f"converting the charts: exit {child.returncode}: {complaint}")
    return list(pickle.loads(child.stdout))


def _main(fonts: str) -> None:
    import vl_convert

    vl_convert.register_font_directory(fonts)
    files = [
        {"pdf": vl_convert.svg_to_pdf(svg), "png": vl_convert.svg_to_png(svg, scale=PNG_SCALE)}
        for svg in pickle.load(sys.stdin.buffer)
    ]
    # With PYTHONUNBUFFERED, `sys.stdout.buffer` writes only a part if the process is paused.
    with os.fdopen(sys.stdout.fileno(), "wb") as out:
        pickle.dump(files, out)


if __name__ == "__main__":
    _main(sys.argv[1])
