"""The time of `litrec simulate`, encoding aside, beside that of `asreview simulate`."""

import csv
import gzip
import re
import subprocess
import time

from benchmarks import harness
from benchmarks.screening import starts_of


def timed(*command: object, **options: object) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True, **options
    )
    return time.perf_counter() - start, done.stderr


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("asreview", help="its command, in an environment of its own")
    parser.add_argument("--every", type=int, default=3, help="of the reviews, by size")
    options = parser.parse_args()
    library = harness.Library(options.work, options.data, "simulation")
    paths = sorted(options.data.glob("screening/*.csv.gz"), key=lambda path: -path.stat().st_size)
    for path in paths[:: options.every]:
        (plain := library.folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        with plain.open(encoding="utf-8") as file:
            labels = [row["label_included"] == "1" for row in csv.DictReader(file)]
        first, second = starts_of(labels)[0]
        ours, said = timed(
            harness.LITREC, "simulate", plain, "--priors", f"{first},{second}", env=library.env
        )
        encoding = float(re.search(r"in ([0-9.]+) s", said)[1])
        theirs, _ = timed(
            options.asreview, "simulate", plain, "--prior-idx", first, second, cwd=library.folder
        )
        print(
            f"{plain.stem:30} {len(labels):5} rows {ours - encoding:5.1f} s, peer {theirs:5.1f} s",
            end="",
        )
        print(f"  (encoding {encoding:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
