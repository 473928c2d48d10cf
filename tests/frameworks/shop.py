"""A help centre, and a stand-in for a model that answers from whichever of its articles a request holds."""

import re

from tests.support.providers import Say

ARTICLES = {
    "refunds": "How long refunds take: a refund goes back to the original card within 5 business days.",
    "shipping": "Standard shipping costs 4 euros, and parcels leave the warehouse every weekday.",
    "passwords": "To reset a password, choose Forgot password on the login screen and follow the emailed link.",
    "warranty": "Electrical goods carry a warranty of two years against manufacturing faults.",
    "shops": "Our shops in Lisbon and Porto have free parking for bicycles.",
    "newsletter": "The newsletter goes out on Fridays, with recipes and news of the season.",
    "wrapping": "Gift wrapping is offered at checkout, in paper or in cloth.",
}
# As a splitter leaves them: with headings, lists, tables and short paragraphs.
CHUNKS = ARTICLES | {
    "refunds": f"# Refunds\n\n{ARTICLES['refunds']}\n\n## Gift cards\n\n- Refunded as credit\n- Never expires",
    "shipping": f"# Shipping\n\n{ARTICLES['shipping']}\n\n| Zone | Price |\n| --- | --- |\n| World | 12 |",
    "passwords": f"Forgot it?\n\n{ARTICLES['passwords']}\n\nNever share your password with anyone.",
    "newsletter": f"{ARTICLES['newsletter']}\n\nThat's it!",
}
QUESTION, REWORDED = "How long do refunds take?", "How long will refunds take?"
OTHER_QUESTION = "How much does standard shipping cost?"
GREETINGS = {"hi": "Hello! How can I help you today?", "Good morning!": "Good morning! What can I do for you?"}


def answer(days=5):
    return f"Refunds go back to your original card within {days} business days."


class Model:
    """Takes the place of the fake provider's script. `answered` holds the requests that it wrote an answer for."""

    def __init__(self):
        self.calls, self.answered = 0, []

    def __call__(self, received):
        self.calls += 1
        return self.calls, self._say(received.json(), received.body.decode())

    def _say(self, request, text):
        turns = request.get("messages") or request["input"]
        question = next((each for each in (QUESTION, REWORDED, OTHER_QUESTION) if each in text), None)
        if question is None:
            return Say(next(reply for greeting, reply in GREETINGS.items() if greeting in str(turns[-1]["content"])))
        if request.get("tools") and turns[-1].get("role") == "user":
            tool = request["tools"][0].get("function", request["tools"][0])
            return Say(calls=[(tool["name"], dict.fromkeys(tool["parameters"]["properties"], question.rstrip("?")))])
        self.answered.append(text)
        if question == OTHER_QUESTION:
            return Say("Standard shipping costs 4 euros.")
        days = re.search(r"within (\d+) business days", text)
        return Say(answer(days[1] if days else 5))
