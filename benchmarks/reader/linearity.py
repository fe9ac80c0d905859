"""CPU time and peak memory on awkward pages, at one size and at ten times that size.

    python -m benchmarks.reader.linearity

Memory is the growth of a fresh process's peak resident size, so this needs a Unix.
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from plait.organize.reader import extract
from plait.protocol.errors import FetchTooLarge

SENTENCE = "The keeper opens the <b>upper</b> paddles and <a href='/gate'>waits</a> for the water. "
SECTION = (
    f"<div class=part><h2>Locks</h2><p>{SENTENCE * 2}<ul><li>one<li>two</ul><pre>a</pre></div>"
)
SIZES = (10_000, 100_000)
PAGES: dict[str, Callable[[int], str]] = {
    "ordinary sections": lambda n: SECTION * (n // 10),
    "one paragraph": lambda n: SENTENCE * (n // 2),
    "nested div": lambda n: "<div>" * n + SENTENCE,
    "nested span": lambda n: "<span>" * n + SENTENCE,
    "nested tables": lambda n: "<table><tr><td>a" * (n // 4),
    "many deep nests": lambda n: ("<div>a b" * 1000 + "</div>" * 1000) * (n // 1000),
    "many deep lists": lambda n: ("<ul><li>a b" * 500 + "</ul>" * 500) * (n // 1000),
    "many deep headings": lambda n: ("<h2><div>a b" * 500 + "</div></h2>" * 500) * (n // 1000),
    "many deep formulas": lambda n: ("<span class=math>" * 1000 + "</span>" * 1000) * (n // 1000),
    "long table": lambda n: "<table><tr><th>a<th>b" + "<tr><td>c<td>d" * (n // 3),
    "huge spans": lambda n: (
        "<table><tr><th>a<th>b" + "<tr><td colspan=1000 rowspan=65534>c<td>d" * (n // 3)
    ),
    "ragged table": lambda n: "<table><tr>" + "<th>a" * (n // 2) + "<tr><td>b" * (n // 4),
    "reopened formatting": lambda n: "".join(f"<p><b id={i}></p>" for i in range(n // 2)),
    "attributes": lambda n: "<p " + " ".join(f"a{i}" for i in range(n)) + ">",
    "footnotes": lambda n: "".join(
        f"<p>{SENTENCE}<a href=#fn{i}>1</a><p id=fn{i}>b" for i in range(n // 5)
    ),
    "hidden siblings": lambda n: "<p hidden>a</p>" * n,
    "markup signs": lambda n: "<script src=katex.js></script><p>" + "[*_`\\(&lt;$ " * n,
    "unclosed syntax": lambda n: "<style>display" + "/* {a" * n + "</style>" + "<!--<a b='" * n,
}


def measure(name: str, size: int) -> str:
    html = PAGES[name](size)
    extract(SECTION, "")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.process_time()
    try:
        extract(html, "https://example.org/")
        outcome = "read"
    except FetchTooLarge:
        outcome = "refused"
    seconds = time.process_time() - start
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory) / 1024
    return f"{len(html) / 1e6:6.2f} MB {seconds:6.2f} s {grown:5.0f} MB {outcome:8}"


def main() -> None:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in PAGES:
            results = (pool.submit(measure, name, size).result() for size in SIZES)
            print(f"{name:22}", *results, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
