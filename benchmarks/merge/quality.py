"""Score merged bodies against the labels, cross-validated by site.

python -m benchmarks.merge.quality PATH/TO/wcxb-dev
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.merge.corpus import FOLDS, cut_off, disguised, load
from benchmarks.merge.train import examples, fit
from benchmarks.reader.corpora import load_scorer
from plait.organize.merging import merge
from plait.protocol.errors import ProviderError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    folder = parser.parse_args().corpus
    pages, score = load(folder), load_scorer(folder.resolve().parent)
    tables = [(page.fold, table) for page in pages for table in examples(page)]
    models = [fit([table for f, table in tables if f != fold]) for fold in range(FOLDS)]

    f1: dict[str, list[float]] = defaultdict(list)
    lengths = []
    for page in pages:
        rng, model = random.Random(f"measure {page.id}"), models[page.fold]
        texts = list(page.versions.values())
        versions = disguised(texts, rng)
        merged = merge(versions, page.url, model=model)
        lengths.append((len(merged.markdown), len(merged.body)))
        outputs = {
            "merge": merged.body,
            "select": merge(versions, page.url, mode="select", model=model).body,
            **{f"  {name} alone": text for name, text in page.versions.items()},
        }
        whole, *others = rng.sample(texts, 3)
        for name, line_up in {
            "merge of two at random": rng.sample(texts, 2),
            "merge with the longest given three times": [*texts, *[max(texts, key=len)] * 2],
            "merge of three, two of them cut off": [whole, *(cut_off(t, rng) for t in others)],
        }.items():
            try:
                outputs[name] = merge(disguised(line_up, rng), page.url, model=model).body
            except ProviderError:
                outputs[name] = ""
        outputs["  the one not cut off, alone"] = whole
        for name, text in outputs.items():
            f1[name].append(score.word_score(score.markdown_to_text(text), page.truth).f1)

    for name, values in f1.items():
        print(f"{name:<44}F1 {fmean(values):.3f}")
    ratios = fmean(full / body for full, body in lengths)
    totals = sum(full for full, _ in lengths) / sum(body for _, body in lengths)
    print(f"markdown / body: {ratios:.2f} as the mean of pages, {totals:.2f} in total")


if __name__ == "__main__":
    main()
