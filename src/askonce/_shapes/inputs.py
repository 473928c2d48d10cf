"""What a request shows the model outside its scope, and the digests by which an entry refers to that."""

from dataclasses import dataclass
from hashlib import blake2b

from askonce._process.forks import lazy_property
from askonce._shapes.passages import Passage


def key(*parts: str) -> str:
    return blake2b(repr(parts).encode("utf-8", "backslashreplace"), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Inputs:
    """An entry lists the keys that its answer needs, and serves only requests that hold them all."""

    passages: tuple[Passage, ...] = ()
    values: tuple[str, ...] = ()  # of `prompt_variables`
    incidental: str = ""  # greetings, tool calls and scores, which count only if the answer repeats them
    prompt: str = ""  # the text that is scope, whose words an answer may use freely

    def __bool__(self) -> bool:
        return bool(self.passages or self.values or self.incidental)

    @lazy_property
    def passage_keys(self) -> tuple[str, ...]:
        return tuple(key("passage", each.text) for each in self.passages)

    @lazy_property
    def position_keys(self) -> tuple[str, ...]:
        """Each passage where it stands."""
        return tuple(key(str(at), each.label, self.passage_keys[at]) for at, each in enumerate(self.passages))

    @lazy_property
    def value_keys(self) -> tuple[str, ...]:
        return tuple(key("value", str(at), value) for at, value in enumerate(self.values))

    @lazy_property
    def set_key(self) -> str:
        """These passages and no others, in any order."""
        return key("set", *sorted(self.passage_keys))

    @property
    def incidental_key(self) -> str:
        return key("incidental", self.incidental)

    @lazy_property
    def keys(self) -> frozenset[str]:
        return frozenset((*self.passage_keys, *self.position_keys, *self.value_keys, self.set_key, self.incidental_key))

    @property
    def seen(self) -> tuple[str, ...]:
        return (*sorted(set(self.passage_keys)), *self.value_keys)

    @property
    def identity(self) -> str:
        """Equal for two requests that differ at most in order and incidentals. Empty if there is nothing else."""
        return key(self.set_key, *self.value_keys) if self.passages or self.values else ""

    @property
    def fixed(self) -> list[str]:
        """The part that is scope after all."""
        return sorted(each for each, passage in zip(self.passage_keys, self.passages, strict=True) if passage.fixed)
