"""Requests whose answer depends on who asks or when, that ask for a deed, or that want something new each time.

First the parts that ask nothing of the kind are cut out: quotations, how-to questions, suppositions. The rules of
`deeds`, `askers`, `moments` and `particulars` then read what is left.
"""

import re

from askonce._screen import askers, deeds, moments, particulars
from askonce._screen.grammar import Grammar
from askonce._screen.vocabulary import CLASSES, PHRASES

_PHRASES = PHRASES | {
    # What may stand before the verb of a request.
    "lead": """(ok|okay|yes|yeah|now|so|then|and|ai|alexa|siri|google|bot|thanks|urgent|ugh|oh|look
        |right|well|listen){0,2}
        ((can|could|would|will) (you|someone) (possibly|maybe|be so kind as to|be able to|mind)? | are you able to
        | (_{0,6} if | any chance | maybe | perhaps) you (could|would|can) | be so kind as to | do me a _ and
        | (is it|would it be) possible for you to
        | (i am | we are) (going to need|writing) to | we (need|would like|want) to
        | go | let us | can we | you (can|should|must|need to) | i (have to|must)
        | i am (trying|looking|ready|needing) you? to
        | i? (want|need|would like|id like|would love|wish|am asking|am wanting) (for? you)? to
        | (do not forget|remember|be sure|time) to)? (go ahead and)? (now|immediately|urgently)?""",
    "mine": "<my> (?! _{0,4} <common> (?! <record>))",
    "myrecord": "<my> (?! _{0,5} <common> (?! <record>)) ((?! <function> | <the>) _){0,3} <record>",
    "object": "the | this | that | these | those | all | every | <my> | me | us | it | them | him | her"
    " | everything | everyone | <amount> | dollars",
    "verb": "(?! <say> | <function> | <wh> | <aux> | <the> | <ed> | <past> | <ing> | <amount> | <nth> | <words>) _",
    "owned": "<record> | <thing> | <occasion> | <machine> | <staff>",
    "particle": "up | down | on | off | out | back | away",
    "that": "the | this | that | these | those | our",
    "passing": """(still|already|all)? ((?! <lasting>) (<ed>|<ing>) ($|<particle>|yet|properly|ok|at|for)
        | <state> ($|yet|for|again|or|upstairs|downstairs) | at the) | (?<= _) still""",
    "lookup": """tell me | show | give me | get me? | know | check | see | view | list | find | locate | read | display
        | fetch | look (up|at|into) | (pull|bring) up | summarise | summarize | review | confirm | verify | explain
        | describe | analyse | analyze | calculate | search | provide | print""",
    "use": "access | approve | see | view | edit | open | read | delete",
    "when": "<clock> | <date> | at <amount> $ | <amount> (am|pm) | at (noon|midnight)",
}

_READING = {
    "technical": "<technical> | in (c|go|swift) $",
    "coding": "(in|using) (<technical>|c|go|swift) $ | ^ <lead> (write|create|implement|build) .. <technical>",
    "polar": "^ (is|are|was|were|has|did|will|any|who|when | what happened)",
    # Questions with one answer for everyone, however often they say "my".
    "howto": """
        (how | where) (do|can|could|should|would|will|does|may|might) (i|we|you|one|someone|people)
            (?! have | owe | stand | look $) _*+
        (how | where) (i|we|one) (can|could|should|would|do|might) _*+
        (how | where | way | ways | steps | instructions | process | procedure | possible) (to|for) (?! you to) _*+
        what (do|should|can|must|shall) (i|we) (do|need|bring|pack|expect) _*+
        what (to do | happens | would happen | if) _*+
        (can|could|may) (i|we) (?! still | (?<= we) (<do>|<alter>) <that> | afford | approve | (see|have|get|know|view
            |check) <my> _{1,3} (?<! somewhere | online | back) $ | .. off $ | hear
            | <use> .. <resource> | access $ | get an? (uber|taxi|cab)) _*+
        (?<! when | day | much | date) (do|will|would) (i|we) (need|have to)
            (?! to do anything about | .. (already|yet|still) | (a|an|my) (umbrella|jacket|coat|raincoat) $) _*+
        ^ should (i|we) (?! .. (umbrella|jacket|coat|raincoat) $) _*+ | how (often|frequently|early) _*+
        how (much|many|long) _? should (i|we) _*+ | (tips|tricks|ideas|ways|mistakes|things) .. <my> _? score _*+
        ^ (can|could) <my> (employer|landlord|bank|boss|insurer|doctor|isp|school) _*+
        what is our _{0,2} policy _*+ | ^ _{1,4} (vs|versus) _*+
        (tips|advice|guide|tutorial|strategies) (on|for|to) _*+ | (help|assistance) with? <ing> _*+
        how long (does|do|should|will|would) .. take _*+ | what does (?! <my>) .. mean _*+
        i (want|need|would like|have) to (reset|change|recover|update|verify) <my> _?
            (password|pin|passcode|login|identity) _*+
        i (do not|can not) (know|remember) (what)? <my> (password|pin|passcode|login) _*+
        (will|do|would) you (charge|accept|store|keep|sell|share|need|require|ask|offer|support|report) _*+
        (who can | can (someone else|anyone|others|other people|<my> (partner|wife|husband|child|friend))) _*+
        (is|are) there (a|an|any)? _{0,2} (fee|fees|charge|charges|limit|limits|penalty|restrictions) (for|to|on|if) _*+
        ^ _{0,9} (affect|affects|hurt|hurts|harm|improve|improves|impact|accept|accepts) <my> _*+
        ^ _{1,8} (how|steps|instructions|command|syntax|tutorial|guide|shortcut) $
        can not (find|figure out|work out) (how|where|the _? (button|option|setting|menu)) _*+
        what steps _*+ | how (does (that|it|this) work)? $ | who (do|should) i (contact|call|ask|email|speak|talk) _*+
        is it (safe|ok|okay|possible|normal|legal|free|better|bad|wise) (to|for|if) (?! you to) _*+
        what is the (process|procedure|policy) _*+ | why (might|would|could) _*+ | (do not|dont) know how _*+
        ^ i? (can not|am unable to) (log|sign|login|get) (in|into|on|to) _{0,3} $ | what now $ | (what|which) makes _*+
        ^ (does|is|will)? <ing> (?<! wondering | checking | waiting | missing | remaining | looking) <my> _*+
        ^ (does|is|will) <ing> (?! .. this <record> | .. (on|off) $) _*+
        ^ (what|which) (<other>|countries|places|stores) .. (accept|accepted|supported) _*+
    """,
    "supposed": """
        (?<! check | see | know | me | confirm | wondering | wonder | out | ask | verify | sure | curious | us)
            (if | in case | unless | once | suppose | whenever | after | before) (?! you (could|would|can))
            ((?! <wh> | <aux> (i|<my>|you) | the next) _)*+
    """,
    "quoting": """
        ^ <lead> (translate | how (do|would|can) (i|you|they|we) (say|spell|pronounce) | how to say) (?! <my>) (_|,)*+
        what (does|do) (?! <my>) _{1,12} mean _*+ | how are you _*+ | who (wrote|sang|sings|directed) _*+
    """,
    "task": """
        ^ <lead> (translate|summarise|summarize|rewrite|rephrase|reword|paraphrase|proofread|classify|correct|edit
            |fix|extract|shorten|simplify|improve|analyse|analyze|label|convert|(make|put) (this|these))
            (?! .. <my> _? <record>) _{0,12} (?=,)
    """,
    # What leads up to a how-to question.
    "story": "^ (i|we|<my>|yesterday|today) ((?! <wh>) _)*+",
    "sum": """
        how (many|much|long|far|old|fast|tall) | what (is|was|will be) (the|his|her|their) | what percentage
        calculate | find the
    """,
    "amount": "<amount> | half | twice",
    "looked_up": "<myrecord> | i owe | <currency> .. <currency>",
    "addressed": "i | me | <my> | ^ (<wh> | <aux>) | \\?",
    # With "please", a few words that ask for no knowledge are an order: "window seat please".
    "fragment": "; ,? ((?! <wh> | <aux> | <say> | <words> | <topic> | of) _){1,6} (,|;)+",
    "odds": "probability | odds | chance | chances | likely | expected | fair | outcomes",
}

_GRAMMAR = Grammar(CLASSES, _PHRASES, _READING | deeds.RULES | askers.RULES | moments.RULES | particulars.RULES)
_RULE = _GRAMMAR.rules
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z)|`[^`\n]{1,200}`|["“][^"“”\n]{1,400}["”]|['‘](?<!\w.)[^\n]{1,120}?['’](?!\w)""", re.S
)
_SENTENCE = re.compile(r"[^.?]++[.?]")
_PLEASE = re.compile(r"\b(?:please|pls|plz)\b", re.I)
_NAMED = re.compile(r"[a-z] [A-Z][a-z]")
_ENDS = 2_000  # characters; a long text makes its request at one end or the other
_SHORT = 14  # words, counting the marks between clauses
_LONG = 60  # words; a longer text brings its own facts


def unrepeatable(question: str, transparent: bool) -> str | None:
    """Why one answer would not do for the next asker: "action", "asker", "time" or "fresh"."""
    if len(question) > 2 * _ENDS:
        question = f"{question[:_ENDS]}\n{question[-_ENDS:]}"
    text = _asked(question)
    technical = _RULE["technical"].search(text)
    general, howto = _RULE["howto"].subn(",", text)
    if howto:
        text, general = _RULE["story"].sub(",", text), _RULE["story"].sub(",", general)
    actual = _RULE["supposed"].sub(",", general)
    if not transparent and (
        _RULE["order"].search(actual) or (not technical and not howto and _RULE["deed"].search(actual))
    ):
        return "action"
    if not transparent and (
        _RULE["asker"].search(actual) or (not technical and not howto and _RULE["complaint"].search(actual))
    ):
        return "asker"
    dated = _RULE["moment"].search(text) and _RULE["moment"].search(_RULE["supposed"].sub(",", text))
    if dated and (not technical or _RULE["polar"].match(text)):
        return "time"
    if technical and (len(text) > _SHORT or _RULE["coding"].search(text)):  # a programming task
        return None
    if _RULE["live"].search(actual) and not _RULE["timeless"].search(text):
        return "time"
    if _RULE["fresh"].search(actual) and not _RULE["odds"].search(text):
        return "fresh"
    if transparent:
        return None
    if not (technical or howto) and _RULE["fragment"].fullmatch(actual) and _PLEASE.search(question):
        return "action"
    return "asker" if _is_particular(question, actual, explains=bool(technical or howto)) else None


def _is_particular(question: str, text: str, *, explains: bool) -> bool:
    if len(text) > _LONG or _RULE["history"].search(text):
        return False
    if _RULE["particular"].search(text):
        return True
    if explains:
        return False
    if _RULE["happened"].search(text) and not _NAMED.search(question):
        return True
    return not _RULE["asks"].search(text) and bool(_RULE["report"].search(text))


def _asked(question: str) -> str:
    """What the asker says, without the text that they quote or hand over to be worked on."""
    text = _GRAMMAR.read(_QUOTED.sub(" quoted ", question.strip().removeprefix('"')))
    if ":" in question and (task := _RULE["task"].match(text)):
        return text[: task.end()] + "."
    text = _RULE["quoting"].sub(",", text)
    if len(text) < _SHORT:
        return text
    if _RULE["sum"].search(text) and len(_RULE["amount"].findall(text)) > 1 and not _RULE["looked_up"].search(text):
        return "."  # a word problem brings its own facts
    sentences: list[str] = _SENTENCE.findall(text)
    if len(sentences) < 3:
        return text
    # In a longer text, statements about others are background.
    return "." + "".join(s for s in sentences[:-1] if _RULE["addressed"].search("." + s)) + sentences[-1]
