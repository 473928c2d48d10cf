"""A few articles and a keyword search, which stands where a vector store would."""

import re

ARTICLES = {
    "refunds": "Refunds go back to the original card within 5 business days.",
    "shipping": "Standard shipping costs 4 euros, and parcels leave the warehouse every weekday.",
    "warranty": "Electrical goods carry a warranty of two years against manufacturing faults.",
    "passwords": "Choose Forgot password on the login screen, and we will email you a link.",
}


def search(query: str) -> list[str]:
    return sorted(ARTICLES.values(), key=lambda text: -len(words(query) & words(text)))[:3]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
