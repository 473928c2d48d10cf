import pytest
from hypothesis import given
from hypothesis import strategies as st

import askonce
from askonce._decide.gist import contradictions, unpack, vectors
from askonce._decide.yardstick import Yardstick
from askonce._learn.calibration import Calibration
from askonce._learn.interval import binomial_interval
from askonce._learn.judge import compare
from askonce._learn.summary import Summariser
from askonce._models.onnx_embedder import OnnxEmbedder
from tests.learning.world import BagEmbedder, World

QUESTION = "what is your refund policy"
ANSWER = "You can return unused items within 30 days for a full refund. Parcels go to our depot in Leeds by courier."


@pytest.fixture(scope="module")
def agree():
    embedder = OnnxEmbedder()
    embedder.load()
    gist = Summariser(embedder).gist

    def agree(fresh, stored, question=QUESTION):
        comparison = compare(unpack(gist(question, fresh)), [unpack(gist(question, stored))], Yardstick())
        return comparison and comparison.agreed

    return agree


@pytest.mark.parametrize(
    "fresh",
    [
        "Unused items are refunded in full if you return them within thirty days. A courier takes parcels to Leeds.",
        f"Hi there, thanks for asking! {ANSWER} Let me know if you have any other questions.",
        f'You asked: "What is your refund policy?" {ANSWER}',
        "1. Return **unused items** within 30 days.\n2. Send the parcel to our depot.\n3. You get a full refund.",
        "You can return unused items within 30 days for a full refund.",
        f"{ANSWER} If you do not have the receipt, tell us.",
    ],
)
def test_sees_through_wording(agree, fresh):
    assert agree(fresh, ANSWER) is True


@pytest.mark.parametrize(
    ("fresh", "stored"),
    [
        (ANSWER.replace("30", "14"), ANSWER),
        (ANSWER.replace("30", "fourteen"), ANSWER),
        (ANSWER.replace("Leeds", "Bristol"), ANSWER),
        (ANSWER.replace("can", "cannot"), ANSWER),
        (ANSWER.replace("can", "can't"), ANSWER),
        (f"No. {ANSWER}", f"Yes. {ANSWER}"),
        ("The fee is $5.", "It costs $7, as a fee."),
        ("Sale items cannot be returned.", "You can return sale items."),
        ("Hello, thanks for asking! Paris.", "Hello, thanks for asking! Bananas."),
        ("What is your refund policy? We ship on Mondays.", "What is your refund policy? Ask the seller."),
        ("退货期限为三十天，请保留收据。", "我们的门店位于上海市中心。"),
    ],
)
def test_catches_a_difference(agree, fresh, stored):
    assert agree(fresh, stored) is False


@pytest.mark.parametrize("empty", ["Answer to: What is your refund policy?", "Thanks for asking!", "Which order?"])
def test_an_answer_with_nothing_of_its_own_is_no_evidence(agree, empty):
    assert agree(empty, empty) is None


def gists(*answers):
    gist = Summariser(BagEmbedder()).gist
    return [unpack(gist(QUESTION, answer)) for answer in answers]


def test_a_figure_is_excused_only_where_it_is_an_aside_that_the_model_varies():
    plain, five, ten, twelve = gists(ANSWER, *(f"{ANSWER} Allow {n} minutes." for n in (5, 10, 12)))
    varying, steady = Calibration(), Calibration()
    for _ in range(5):
        varying.add_repeat(compare(five, [ten, five, plain, plain], Yardstick()))
    for fresh in (ten, *[five] * 9):
        steady.add_repeat(compare(fresh, [five, plain, plain], Yardstick()))
    assert compare(twelve, [five, plain, plain], varying.yardstick()).agreed
    assert not compare(twelve, [five, five, plain], varying.yardstick()).agreed
    assert not compare(twelve, [five, plain, plain], steady.yardstick()).agreed


@pytest.mark.parametrize(("topics", "generic"), [(30, True), (1, False)])
def test_a_reworded_sentence_has_no_weight_once_it_comes_with_many_topics(topics, generic):
    world, gist = World(topics + 2), Summariser(BagEmbedder()).gist
    tip = world.words(16)

    def padded(topic, remember=True):
        answer = f"{world.answer(topic).text} {' '.join(world.rng.sample(tip, 15))}."
        return unpack(gist(QUESTION, answer, remember=remember))

    for turn in range(30):
        padded(turn % topics)
    one, other = vectors([padded(topics, remember=False), padded(topics + 1, remember=False)])
    assert (one @ other < 0.2) == generic


@given(st.text(max_size=60), st.text(st.sampled_from("ab N1.,-$?\n'nt") | st.characters(), max_size=300))
def test_any_answer_gives_a_small_gist_that_does_not_contradict_itself(question, answer):
    data = Summariser(BagEmbedder(1)).gist(question, answer * 20)
    assert len(data) < 2_300
    assert not contradictions(unpack(data), unpack(data))


def test_a_gist_of_another_version_is_blank():
    data = Summariser(BagEmbedder()).gist(QUESTION, ANSWER)
    assert (unpack(data).blank, unpack(b"\xff" + data[1:]).blank, unpack(b"").blank) == (False, True, True)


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
