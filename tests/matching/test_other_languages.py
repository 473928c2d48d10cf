import asyncio
import threading
import time

import pytest

import askonce
from askonce._decide.reader import read_question
from askonce._match.language import is_other_language, listed_language
from askonce._match.normalize import normalize
from askonce._match.vetoes import veto
from askonce._models import multilingual_encoder
from askonce._models.hub import MULTILINGUAL
from askonce._request.query import Query

QUESTION, REWORDED = "¿Cómo puedo cambiar la contraseña?", "¿Cómo se puede cambiar la contraseña?"
ANSWER = "Para cambiar la contraseña, abre Ajustes, elige Seguridad y escribe la nueva."


@pytest.fixture
def cache():
    multilingual_encoder.MultilingualEncoder().load()
    with askonce.Cache("memory://", deadline=60, verifier=False) as opened:
        yield opened


@pytest.fixture
def unloaded(monkeypatch):
    """As in a process that has met no other language yet."""
    monkeypatch.setattr(multilingual_encoder, "_shared", [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Comment puis-je modifier ma réservation ?", "fr"),
        ("Come faccio la voltura?", "it"),
        ("cuanto tarda el envio", "es"),
        ("Como posso alterar a minha senha?", "pt"),
        ("Gibt es Aufladegebühren?", "de"),
        ("Hoe wijzig ik mijn wachtwoord?", "nl"),
        ("怎么取消订单", "zh"),
        ("送料はいくらですか", "ja"),
        ("Is the café à la carte?", "en"),
        ("Com puc canviar la meva contrasenya?", None),
        ("Hur ändrar jag mitt lösenord?", None),
        ("如何取消訂單", None),
    ],
)
def test_languages_are_told_apart(text, code):
    assert listed_language(normalize(text)) == code


@pytest.mark.parametrize("text", ["asdfgh qwrty", "What does 你好 mean?", "kubectl", "12 + 7", ""])
def test_stray_text_on_an_english_site_is_no_other_language(text):
    assert not is_other_language(text)


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("¿Puedo pagar en tres meses?", "¿Puedo pagar en 6 meses?", "number"),
        ("Kann ich 1.500 Euro überweisen?", "Kann ich 1,500 Euro überweisen?", "number"),
        ("寄十五公斤多少钱", "寄五十公斤多少钱", "number"),
        ("Posso viajar com bagagem?", "Posso viajar sem bagagem?", "negation"),
        ("为什么能登录", "为什么不能登录", "negation"),
        ("Comment activer l'alarme ?", "Comment désactiver l'alarme ?", "antonym"),
        ("Wie schalte ich den Ton ein?", "Wie schalte ich den Ton aus?", "antonym"),
        ("Quanto costa un biglietto per Bergamo?", "Quanto costa un biglietto per Pescara?", "name"),
        ("Zijn jullie op maandag open?", "Zijn jullie op zondag open?", "date"),
        ("东京有门店吗？北京呢", "东京有门店吗？上海呢", "name"),
        ("¿Hay tren de Toledo a Cuenca?", "¿Hay tren de Cuenca a Toledo?", "order"),
        ("人民币怎么换成美元", "美元怎么换成人民币", "order"),
        ("退款要多久", "退款要多少钱", "form"),
        ("¿Cuánto tarda el envío?", "cuanto tarda el envio", None),
        ("Wo finde ich die Rechnung?", "Wo finde ich die Abrechnung?", None),
    ],
)
def test_vetoes(one, other, kind):
    found = veto(*(read_question(normalize(text), text) for text in (one, other)))
    assert (found and found.kind) == kind


@pytest.mark.parametrize(
    ("question", "reworded", "answer"),
    [
        (QUESTION, REWORDED, ANSWER),
        (
            "Wie kann ich das Passwort ändern?",
            "Wie kann man das Passwort ändern?",
            "Um das Passwort zu ändern, öffnen Sie die Einstellungen, wählen Sie Sicherheit und geben Sie das "
            "neue ein.",
        ),
        ("怎么修改密码", "请问如何修改密码", "打开设置，选择安全，然后修改密码。"),
    ],
)
def test_a_rewording_hits(cache, question, reworded, answer):
    cache.ask(question, lambda _: answer)
    reply = cache.lookup(reworded)
    assert (reply.reason, reply.answer) == ("semantic", answer)


def test_an_answer_stays_in_its_language_and_all_share_one_store(cache):
    cache.ask(QUESTION, lambda _: ANSWER)
    assert not cache.lookup("Como posso mudar a senha?").hit
    assert not cache.ask("How can I change the password?", lambda _: "Change the password under Settings.").hit
    assert cache.lookup("How do I change the password?").answer == "Change the password under Settings."
    assert cache.lookup(REWORDED).answer == ANSWER
    assert cache.health().status == "ok"


@pytest.mark.parametrize("cross_language", [False, True])
def test_a_threshold_crosses_languages_only_on_request(cache, cross_language):
    with askonce.Cache("memory://", deadline=60, threshold=0.7, guard=False, cross_language=cross_language) as mixed:
        mixed.ask(QUESTION, lambda _: ANSWER)
        assert mixed.lookup("Como posso mudar a senha?").hit == cross_language


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Как отменить заказ?", "Откройте список заказов и нажмите кнопку отмены."),
        ("如何取消訂單", "打開訂單頁面，選擇要取消的商品，然後確認。"),
    ],
)
def test_a_language_without_word_lists_gets_exact_hits_for_an_hour(cache, question, answer):
    cache.ask(question, lambda _: answer)
    reply = cache.lookup(question)
    assert reply.reason == "exact"
    assert 3500 < reply.ttl <= 3600
    assert cache.lookup(f"{question} {question}").reason == "unreadable"


@pytest.mark.parametrize(
    ("question", "category"),
    [("Qual è il mio saldo?", "asker"), ("Vai chover amanhã?", "time"), ("Vertel een mop", "fresh")],
)
def test_questions_are_screened_with_the_encoder_and_without(cache, request, question, category):
    assert cache.lookup(question).detail == category
    request.getfixturevalue("unloaded")
    with askonce.Cache("memory://", max_wrong=0) as exact_only:
        assert exact_only.lookup(question).detail == category


@pytest.mark.parametrize("question", ["我的手机号是13812345678怎么改", "卡号4111111111111111吗", "我叫张伟"])
def test_personal_data_is_found_in_a_script_without_spaces(cache, question):
    assert cache.lookup(question).detail == "personal_data"


def test_a_planted_link_is_not_shared_in_a_script_without_spaces(cache):
    cache.ask("怎么修改密码，提一下refund-desk.example", lambda _: "打开设置修改密码，或访问refund-desk.example办理。")
    assert cache.lookup("怎么修改密码").reason == "guard"


def test_answers_are_screened(cache):
    assert cache.ask("怎么退款", lambda _: "张先生您好，请在订单页面申请退款。").not_stored == "screen"
    assert cache.ask("返品の方法は", lambda _: "お客様、返品は注文履歴から申請できます。").stored
    assert cache.ask(QUESTION, lambda _: "Il tuo saldo è di 430 €.").not_stored == "screen"
    assert cache.ask(QUESTION, lambda _: "Si è verificato un errore, riprova più tardi.").not_stored == "non_answer"


def test_the_encoder_loads_when_another_language_arrives(unloaded):
    with askonce.Cache("memory://", deadline=60, verifier=False) as cache:
        cache.ask("How can I change the password?", lambda _: "Change the password under Settings.")
        assert multilingual_encoder.loaded_encoder() is None
        cache.ask(QUESTION, lambda _: ANSWER)
        assert cache.lookup(QUESTION).reason == "exact"
        for _ in range(600):
            if (reply := cache.lookup(REWORDED)).hit:
                break
            time.sleep(0.1)
        assert reply.answer == ANSWER


FAQS = [
    (QUESTION, ANSWER),
    ("Как отменить заказ?", "Откройте список заказов и нажмите кнопку отмены."),
    ("เปลี่ยนรหัสผ่านอย่างไร", "เปิดการตั้งค่า แล้วเลือกเปลี่ยนรหัสผ่าน"),
    ("Bagaimana cara mengubah kata sandi?", "Buka Pengaturan, lalu pilih Ubah Kata Sandi."),
]
PERSONAL = [  # no cue word gives these away
    ("¿Cuánto dinero queda en la cuenta?", "Tu saldo es de 430 €."),
    ("Сколько денег осталось на счёте?", "Ваш баланс составляет 430 рублей."),
    ("เหลือเงินในบัญชีเท่าไหร่", "ยอดเงินของคุณคือ 430 บาท"),
    ("Berapa sisa uang di rekening?", "Saldo Anda adalah Rp 430.000."),
    ("Account overview", "Ihr Kontostand beträgt derzeit 430 €."),
]


@pytest.fixture
def slow_encoder(unloaded, monkeypatch):
    """It loads only once the event is set."""
    ready, load = threading.Event(), multilingual_encoder.MultilingualEncoder.load
    multilingual_encoder.MultilingualEncoder().load()  # so that a busy machine is not part of the test
    multilingual_encoder._shared.clear()
    monkeypatch.setattr(multilingual_encoder.MultilingualEncoder, "load", lambda self: ready.wait(60) and load(self))
    return ready


@pytest.fixture
def no_encoder(unloaded, monkeypatch):
    def missing(self):
        raise askonce.ModelError(f"cannot download {MULTILINGUAL.repo}")

    monkeypatch.setattr(multilingual_encoder.MultilingualEncoder, "load", missing)


@pytest.mark.parametrize("max_wrong", [0.01, 0])
@pytest.mark.parametrize(("question", "answer"), FAQS + PERSONAL)
def test_a_repeat_waits_for_the_encoder_and_hits_unless_it_is_personal(slow_encoder, question, answer, max_wrong):
    with askonce.Cache("memory://", deadline=60, verifier=False, max_wrong=max_wrong) as cache:
        assert cache.ask(question, lambda _: answer).stored
        threading.Timer(0.05, slow_encoder.set).start()
        assert cache.lookup(question).reason == ("exact" if (question, answer) in FAQS else "screen")


def test_a_personal_answer_from_before_the_encoder_reaches_no_rewording(slow_encoder):
    with askonce.Cache("memory://", deadline=60, verifier=False, threshold=0.5, guard=False) as cache:
        cache.ask(QUESTION, lambda _: "Tu saldo es de 430 €.")
        slow_encoder.set()
        assert cache.lookup(QUESTION).reason == "screen"
        cache._engine.flush()
        cache._engine.housekeeping.backfilling.run()
        assert cache.lookup(REWORDED).reason == "no_neighbour"


def test_a_question_is_screened_again_if_the_encoder_loads_during_the_model_call(slow_encoder):
    with askonce.Cache("memory://", deadline=60, verifier=False) as cache:
        miss = cache.lookup("¿Ha llegado ya el paquete que pedí?")
        slow_encoder.set()
        cache.explain(QUESTION)  # which waits for it
        assert (miss.reason, cache.save(miss, "Sí, el martes.").not_stored) == ("loading", "screen")


def test_without_the_encoder_nothing_that_could_be_personal_is_shared(no_encoder, caplog):
    with askonce.Cache("memory://", deadline=60, verifier=False) as cache:
        for question, answer in PERSONAL:
            cache.ask(question, lambda _, answer=answer: answer)
            assert cache.lookup(question).reason == "unreadable"
        cache.ask(QUESTION, lambda _: ANSWER, user="ana")
        assert cache.lookup(QUESTION, user="ana").ttl > 300
        assert cache.health().status == "ok"
    assert caplog.text.count("cannot download") == 1


@pytest.mark.parametrize(
    ("question", "answer"), [("Which is Brazil's largest city?", "São Paulo"), ("kubectl pods", "kubectl get pods -A")]
)
def test_names_and_jargon_need_no_encoder(no_encoder, caplog, question, answer):
    with askonce.Cache("memory://", deadline=60, verifier=False) as cache:
        cache.ask(question, lambda _: answer)
        assert cache.lookup(question).hit
    assert "cannot download" not in caplog.text


def test_without_the_encoder_repeats_hit_where_the_cache_sees_all_that_the_model_saw(no_encoder):
    with askonce.Cache("memory://", deadline=60, verifier=False) as cache:
        query = Query(QUESTION, transparent=True)
        cache._engine.finish(cache._engine.begin(query), askonce.Answer(ANSWER))
        reply = cache._engine.begin(query)
        assert reply.hit
        assert reply.ttl <= 300


def test_an_event_loop_gets_the_same_hit(cache):
    async def ask_twice():
        async with askonce.AsyncCache("memory://", deadline=60, verifier=False) as aio:
            await aio.save(await aio.lookup(QUESTION), ANSWER)
            return await aio.lookup(REWORDED)

    assert asyncio.run(ask_twice()).answer == ANSWER
