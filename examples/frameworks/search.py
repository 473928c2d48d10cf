"""BM25 search, which stands where a vector store would."""

import re
from dataclasses import dataclass

from rank_bm25 import BM25Okapi


@dataclass
class Result:
    title: str
    text: str
    score: float


def top_results(articles: dict[str, str], query: str) -> list[Result]:
    scores = BM25Okapi([words(text) for text in articles.values()]).get_scores(words(query))
    results = [Result(name, text, float(score)) for (name, text), score in zip(articles.items(), scores, strict=True)]
    return sorted(results, key=lambda result: -result.score)[:3]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
