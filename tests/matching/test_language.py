import pytest

from askonce._match.language import is_english, language


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("how do i chnage my pasword", "en"),
        ("lisinopril dosage", "en"),
        ("Is 50 μg of vitamin D too much?", "en"),
        ("Wie aktiviere ich die Anmeldung in zwei Schritten?", "de"),
        ("¿Cómo puedo cambiar mi contraseña?", "es"),
        ("Vorrei ascoltare The Sound of Silence domani mattina in cucina", "it"),
        ("ฉันจะเปลี่ยนรหัสผ่านได้อย่างไร", "th"),
        ("👍👍", None),
    ],
)
def test_language(text, code):
    assert is_english(text) == (code == "en")
    assert language(text) == code
