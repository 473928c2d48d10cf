import pytest

import askonce
from askonce._learn.interval import binomial_interval


def test_intervals_match_published_values():
    assert binomial_interval(0, 300) == pytest.approx((0, 0.01222), abs=1e-5)
    assert binomial_interval(5, 20) == pytest.approx((0.08657, 0.49105), abs=1e-5)


@pytest.mark.parametrize(("reply", "verdict"), [("SAME", True), ("**Different.**", False), ("Not the same", None)])
def test_llm_judge_reads_the_reply(reply, verdict):
    prompts = []
    judge = askonce.LLMJudge(lambda prompt: prompts.append(prompt) or reply)
    assert judge("why {0}", "fresh words", "x" * 100_000) is verdict
    assert "why {0}" in prompts[0]
    assert len(prompts[0]) < 5_000


def test_llm_judge_keeps_to_its_cap_and_survives_failure(clock):
    replies = iter(["same", "same", "same"])
    judge = askonce.LLMJudge(lambda prompt: next(replies), calls_per_day=2, clock=clock)
    assert [judge("q", "a", "b") for _ in range(3)] == [True, True, None]
    clock.advance(86_400)
    assert [judge("q", "a", "b") for _ in range(2)] == [True, None]
    with pytest.raises(askonce.ConfigError, match="calls_per_day"):
        askonce.LLMJudge(str, calls_per_day=0)
