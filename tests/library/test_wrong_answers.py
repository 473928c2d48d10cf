"""Ways in which a semantic cache serves the wrong answer."""

import pytest

from askonce import Answer
from tests.support.internals import flush, store_of

PASSAGE = (
    "The harbour museum stands on the old quay, in a warehouse that once held rope and sailcloth. "
    "Its ground floor shows fishing boats, nets and the tools of the coopers who worked there. "
    "Upstairs, a gallery follows the town's trade in timber and salt over three centuries. "
    "Visitors can climb the crane tower, which looks over the estuary and the marshes beyond. "
    "A workshop at the back restores wooden dinghies, and volunteers explain each stage of the work. "
    "The reading room keeps ship registers, charts and letters that families have donated. "
    "Children can follow a trail of brass crabs set into the floor, and collect a badge at the end. "
    "The cafe serves soup and bread, and the shop sells prints of the charts. "
    "Doors open at ten in the morning, and a ticket costs eight pounds."
)


def misses_yet_repeats_hit(cache, model, stored, asked, **options):
    first, second = cache.ask(stored, model), cache.ask(asked, model, **options)
    assert not second.hit
    assert cache.lookup(stored).answer == first.answer
    assert cache.lookup(asked, **options).answer == second.answer
    return second


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Can I cancel after shipping?", "Can I cancel before shipping?"),
        ("Can I cancel after shipping?", "Can I not cancel after shipping?"),
        ("Is 5 mg of melatonin safe?", "Is 50 mg of melatonin safe?"),
        ("How long is the flight from Oslo to Rome?", "How long is the flight from Rome to Oslo?"),
    ],
)
def test_near_miss(real, model, stored, asked):
    assert misses_yet_repeats_hit(real(), model, stored, asked).reason == "guard"


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("What does == do?", "What does === do?"),
        ("C++", "C#"),
        ("grep -r", "grep -R"),
        ("1.5 mg", "15 mg"),
        ("เมืองหลวงของไทยคืออะไร", "อาหารไทยที่อร่อยคืออะไร"),
        ("🍕🍔🌭", "🚗🚕🚙"),
        ("Wie aktiviere ich MFA?", "Wie deaktiviere ich MFA?"),
    ],
)
def test_over_eager_normalisation_and_text_the_embedder_cannot_read(real, model, stored, asked):
    misses_yet_repeats_hit(real(), model, stored, asked)


@pytest.mark.parametrize("joint", [" ", "\n\n"])
def test_truncated_input(real, model, joint):
    lease = " ".join(f"Under clause {n} the tenant keeps the premises in good repair." for n in range(170)) + joint
    misses_yet_repeats_hit(real(), model, lease + "Who pays for water?", lease + "Are pets allowed?")


def test_template_outweighs_question(real, model):
    cache = real()
    misses_yet_repeats_hit(cache, model, f"{PASSAGE} When does it open?", f"{PASSAGE} What does it cost?")
    assert not cache.lookup(f"{PASSAGE.replace('ten in', 'nine in')} When does it open?").hit


def test_a_reworded_question_hits_over_the_same_passages_which_are_not_stored(real, model):
    cache = real()
    first = cache.ask(f"Context:\n{PASSAGE}\n\nQuestion: How do I buy a ticket?", model)
    assert cache.lookup(f"Context:\n{PASSAGE}\n\nQuestion: How can I buy a ticket?").answer == first.answer
    assert all("harbour" not in entry.question for entry in store_of(cache).scan())


@pytest.mark.parametrize("name", ["context", "tenant", "user", "role", "source_version"])
def test_no_answer_leaves_its_scope(plain, embedder, model, name):
    cache = plain()
    embedder.relate("describe tea", "tell me about tea", 0.99)
    misses_yet_repeats_hit(cache, model, "describe tea", "describe tea", **{name: "a"})
    assert not cache.lookup("describe tea", **{name: "b"}).hit
    assert not cache.lookup("tell me about tea", **{name: "b"}).hit
    assert cache.lookup("tell me about tea", **{name: "a"}).answer == "This is answer 2."


def test_the_order_of_keys_does_not_split_a_scope_but_the_order_of_turns_does(plain, model):
    cache = plain()
    cache.ask("how tall is it", model, context={"model": "m", "turns": ["tower", "tree"]})
    assert cache.lookup("how tall is it", context={"turns": ["tower", "tree"], "model": "m"}).hit
    assert not cache.lookup("how tall is it", context={"model": "m", "turns": ["tree", "tower"]}).hit


def test_namespaces_share_nothing(plain, model, tmp_path):
    one, other = plain(tmp_path / "c.db", namespace="one"), plain(tmp_path / "c.db", namespace="other")
    one.ask("what is tea", model)
    assert (other.lookup("what is tea").hit, other.clear(), one.lookup("what is tea").hit) == (False, 0, True)


def test_ambiguous_threshold(plain, embedder, model):
    embedder.relate("Define inflation", "Suggest a soup", 0.2)
    miss = misses_yet_repeats_hit(plain(), model, "Define inflation", "Suggest a soup")
    assert (miss.reason, miss.similarity) == ("dissimilar", pytest.approx(0.2, abs=0.01))


def test_embedder_changed(plain, embedder, model, clock, tmp_path, caplog):
    embedder.relate("what is tea", "define tea", 0.99)
    with plain(tmp_path / "c.db", ttl=60) as before:
        before.ask("what is tea", model)
    embedder.name = "another of equal width"
    after = plain(tmp_path / "c.db")
    backfilling = after._engine.housekeeping.backfilling
    with backfilling.busy:  # it checks once a minute, so must not go early
        assert (after.lookup("define tea").reason, after.lookup("what is tea").reason) == ("no_neighbour", "exact")
        assert "askonce reembed" in after.health().problems["vectors"]
        assert "a threshold belongs to one embedder" in caplog.text
        clock.advance(61)
        flush(after)
        backfilling.run()
    assert after.health().status == "ok"


def test_wrong_hit_cannot_be_corrected(plain, embedder, model, tmp_path):
    embedder.relate("Reset my password", "Reset my router", 0.95).relate("Reset my password", "Reset my passcode", 0.95)
    with plain(tmp_path / "c.db") as cache:
        cache.ask("Reset my password", model)
        wrong = cache.lookup("Reset my router")
        assert wrong.hit
        cache.report_wrong(wrong.id)
        assert cache.lookup("Reset my router").reason == "reported"
    cache = plain(tmp_path / "c.db")
    assert (cache.lookup("Reset my router").hit, cache.lookup("Reset my passcode").hit) == (False, True)
    assert cache.invalidate(id=wrong.id) == 1
    assert (cache.lookup("Reset my password").hit, cache.lookup("Reset my passcode").hit) == (False, False)


def test_reporting_an_exact_hit_removes_its_entry(plain, model):
    cache = plain()
    cache.ask("what is tea", model)
    cache.report_wrong(cache.lookup("what is tea").id)
    assert not cache.lookup("what is tea").hit


def test_exact_hits_only_per_cache_call_and_tenant(real, model):
    stored, asked = "How do I reset my password?", "How can I reset my password?"
    cache = real(tenant_max_wrong={"clinic": 0})
    for target, options in ((real(max_wrong=0), {}), (cache, {"max_wrong": 0}), (cache, {"tenant": "clinic"})):
        target.ask(stored, model, **options)
        assert target.lookup(asked, **options).reason == "exact_only"
        assert all(target.lookup(stored, **options).hit for _ in range(300))
    assert not cache.lookup(asked, tenant="clinic", max_wrong=0.5).hit
    assert cache.lookup(asked).hit


async def _refuses(question, reply):
    return False


@pytest.mark.parametrize("check", [lambda question, reply: False, lambda question, reply: 1 / 0, _refuses])
def test_a_check_that_refuses_or_fails_makes_a_miss(plain, model, check):
    cache = plain(check=check)
    cache.ask("what is tea", model)
    again = cache.ask("what is tea", model)
    assert (again.reason, again.answer, again.stored) == ("check", "This is answer 2.", True)


def test_a_check_sees_both_questions_and_the_answer(plain, embedder, model):
    seen = []
    cache = plain(check=lambda question, reply: not seen.append((question, reply.matched, reply.answer)))
    embedder.relate("what is tea", "define tea", 0.99)
    cache.ask("what is tea", model)
    assert cache.lookup("Define tea").hit
    assert seen == [("Define tea", "what is tea", "This is answer 1.")]


def test_shadow_mode_serves_nothing_and_stores_what_a_live_cache_would(plain, embedder, model):
    cache = plain(shadow=True)
    embedder.relate("what is tea", "define tea", 0.99)
    replies = [cache.ask(question, model) for question in ("what is tea", "what is tea", "define tea")]
    assert [(reply.reason, reply.detail) for reply in replies[1:]] == [("shadow", "exact"), ("shadow", "semantic")]
    assert [reply.answer for reply in replies] == [f"This is answer {n}." for n in (1, 2, 3)]
    assert (cache.stats().hits, cache.stats().entries) == (0, 1)


def test_explain_shows_the_objection_and_counts_nothing(real, model):
    cache = real()
    cache.ask("How do I enable MFA?", model)
    shown = cache.explain("How do I disable MFA?")
    assert (shown.hit, shown.reason) == (False, "guard")
    assert "disable" in shown.neighbours[0].conflict
    assert cache.explain("How can I enable MFA?").answer == "This is answer 1."
    assert (cache.stats().requests, cache.stats().entries) == (1, 1)


def test_an_entry_that_becomes_exact_only_during_the_search_is_not_served(plain, embedder, model):
    cache = plain()
    embedder.relate("what is tea", "define tea", 0.99)
    earlier_miss = cache.lookup("what is tea")
    cache.ask("what is tea", model)
    nearest = store_of(cache).nearest

    def overtaken(*arguments):
        found = nearest(*arguments)
        cache.save(earlier_miss, Answer({"call": "look_up", "word": "tea"}, exact_only=True))
        return found

    store_of(cache).nearest = overtaken
    assert cache.lookup("define tea").answer is None
