"""Answers from a help centre, and forgets them when an article is published. Set ANTHROPIC_API_KEY."""

import os
import re

import anthropic

import askonce

MODEL = os.environ.get("MODEL", "claude-haiku-4-5")
PROMPT = "Answer from the article, in one sentence."


class HelpCentre:
    """Caches around retrieval, so a hit saves the search as well as the model call."""

    def __init__(self, cache: askonce.Cache, client: anthropic.Anthropic) -> None:
        self.cache, self.client = cache, client
        self.articles: dict[str, str] = {}

    def publish(self, slug: str, text: str) -> None:
        self.articles[slug] = text
        # After the write, so that an answer still being made from the old text is not stored either.
        print(f"published {slug}: {self.cache.invalidate(tag=slug)} answers dropped")

    def ask(self, question: str) -> None:
        reply = self.cache.ask(question, self._generate, context={"model": MODEL, "prompt": PROMPT})
        print(f"{question}\n  {reply.answer}\n  [{'hit' if reply.hit else 'miss'}: {reply.reason}]")

    def _generate(self, question: str) -> askonce.Answer:
        slug = max(self.articles, key=lambda slug: len(words(question) & words(self.articles[slug])))
        message = self.client.messages.create(
            model=MODEL,
            max_tokens=300,
            system=PROMPT,
            messages=[{"role": "user", "content": f"<article>{self.articles[slug]}</article>\n\n{question}"}],
        )
        return askonce.Answer(
            "".join(block.text for block in message.content if block.type == "text"),
            tags=[slug],
            store=message.stop_reason == "end_turn",
            usage=message.usage.to_dict(),
        )


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def main() -> None:
    with askonce.Cache("help.db") as cache:
        centre = HelpCentre(cache, anthropic.Anthropic())
        centre.publish("returns", "To return an item, print a label in Orders and post it within 30 days.")
        centre.publish("shipping", "Standard shipping takes three working days.")

        centre.ask("How do I return an item?")
        centre.ask("What is the process for returning an item?")
        centre.ask("How long does standard shipping take?")

        centre.publish("returns", "To return an item, bring it to any shop within 60 days.")
        centre.ask("How do I return an item?")
        centre.ask("How long does standard shipping take?")


if __name__ == "__main__":
    main()
