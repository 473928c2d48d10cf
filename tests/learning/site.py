"""A small help desk whose right answers are known, and which words each answer afresh."""

import random
from collections import Counter

import askonce

FRAMES = [
    f"{opener} {{}}{place}?"
    for opener in ("How do I", "How can I", "Where do I", "What's the way to", "What are the steps to", "Where can I")
    for place in ("", " in the app", " online", " on your website", " myself")
]
FACTS = {
    "reset my password": (
        "Choose Forgot password on the sign-in page to reset your password.",
        "The link lasts 2 hours.",
    ),
    "export my invoices": ("Open Billing and choose Export to download your invoices.", "They go back 7 years."),
    "close my account": ("Open Settings and press Close account to close your account.", "Refunds take 5 days."),
    "return a parcel": (
        "Print a return label under Orders, and post the parcel back.",
        "You have 30 days to return it.",
    ),
}
TOPICS = list(FACTS)


class Site:
    def __init__(self, seed=0):
        self.rng, self.facts = random.Random(seed), dict(FACTS)

    def question(self, topic):
        return self.rng.choice(FRAMES).format(topic)

    def answer(self, topic):
        text = " ".join(
            [*self.facts[topic], self.rng.choice(("", "Hope that helps.", "Let me know if you get stuck."))]
        )
        return askonce.Answer([topic, *self.facts[topic]], text=text)

    def warm(self, cache, topics=TOPICS, **options):
        for topic in topics:
            for frame in FRAMES[::7]:
                cache.ask(
                    frame.format(topic), lambda _, topic=topic: self.answer(topic), **options | {"max_wrong": 1e-9}
                )

    def play(self, cache, requests, topics=TOPICS, answer=None, **options):
        """Counts each reason, and the hits whose answer is not today's."""
        seen = Counter()
        for _ in range(requests):
            topic = self.rng.choice(topics)
            reply = cache.ask(self.question(topic), lambda _, topic=topic: (answer or self.answer)(topic), **options)
            if not reply.hit:
                cache.stats()  # which waits for the learning
            seen.update({reply.reason: 1, "wrong": reply.hit and reply.answer != [topic, *self.facts[topic]]})
        return seen


def risk(cache, topic=TOPICS[0], **options):
    cache.stats()
    return cache.explain(f"Tell me how to {topic}", **options).risk
