"""Change one number or negation in one version of each page, and see whether it is reported.

python -m benchmarks.merge.differences PATH/TO/wcxb-dev

A change is made wherever the words around it are also in another version and in the label:
without a second witness there is nothing to differ from. Places are found without the merge's code.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.merge.corpus import Page, disguised, load
from plait.organize.merging import merge

CHANGES: dict[str, tuple[str, Callable[[str], str]]] = {
    "number changed": (r"(?<=[ $(])\d+(?=[ %,.)])", lambda found: str(int(found) + 7)),
    "negation added": (r"(?<= )(?:is|are|was|can|will|should)(?= (?!not))", lambda v: f"{v} not"),
    "negation removed": (r" (?:not|never)(?= )", lambda _: ""),
}


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def mutants(page: Page, pattern: str, rng: random.Random) -> Iterator[tuple[str, re.Match[str]]]:
    """Places to change, in random order: the version's name and the match in it."""
    witnesses = {name: plain(text) for name, text in page.versions.items()}
    truth = plain(page.truth)
    places = [(n, m) for n, text in page.versions.items() for m in re.finditer(pattern, text)]
    for name, match in rng.sample(places, len(places)):
        before = match.string[max(0, match.start() - 30) : match.start()].rpartition("\n")[2]
        after = match.string[match.end() : match.end() + 30].partition("\n")[0]
        context = plain(before + match[0] + after)
        is_witnessed = any(context in text for other, text in witnesses.items() if other != name)
        if len(context) >= 15 and context in truth and is_witnessed:
            yield name, match


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show-misses", action="store_true")
    args = parser.parse_args()
    pages, rng = load(args.corpus), random.Random(args.seed)
    made: Counter[str] = Counter()
    reported: Counter[str] = Counter()
    false = 0
    for page in pages:
        untouched = merge(disguised(list(page.versions.values()), rng), page.url).differences
        false += len(untouched)
        known = {variant.markdown for found in untouched for variant in found.variants}
        for kind, (pattern, change) in CHANGES.items():
            name, match = next(mutants(page, pattern, rng), ("", None))
            if match is None:
                continue
            head, tail = match.string[: match.start()], match.string[match.end() :]
            text = head + change(match[0]) + tail
            versions = disguised(list((page.versions | {name: text}).values()), rng)
            changed = next(source for source in versions if versions[source] is text)
            # The changed words, with one on each side, must be shown as that source's alone.
            middle = plain(change(match[0]))
            wanted = (
                f"{plain(head[-30:]).rpartition(' ')[2]} {middle}".strip(),
                f"{middle} {plain(tail[:30]).partition(' ')[0]}".strip(),
            )
            is_reported = any(
                variant.sources == (changed,)
                and variant.markdown not in known
                and any(words in plain(variant.markdown) for words in wanted)
                for found in merge(versions, page.url).differences
                for variant in found.variants
            )
            made[kind] += 1
            reported[kind] += is_reported
            if args.show_misses and not is_reported:
                print(page.id, name, repr(f"{head[-60:]}<<{change(match[0])}>>{tail[:60]}"))
    made["all"], reported["all"] = made.total(), reported.total()
    for kind, count in made.items():
        print(f"{kind:<18}{reported[kind]:>4} of {count:<4}{reported[kind] / count:.1%}")
    print(f"differences on untouched pages: {false / len(pages):.2f} a page")


if __name__ == "__main__":
    main()
