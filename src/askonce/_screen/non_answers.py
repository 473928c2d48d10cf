"""Replies that do not answer. They agree with each other whatever was asked, so they must not count as evidence."""

import re

from askonce._screen.grammar import Grammar
from askonce._screen.patterns import either

_OPENING = 800  # characters; a reply that declines does so at its start
_BRIEF = 45  # words
_SUBSTANTIAL = 5  # words that make an answer after a disclaimer

_CLASSES = {
    "source": """context document+ documentation docs passage+ text+ source+ excerpt+ article+ material+ snippet+
        knowledge-base knowledge database information results content faq+ records data files resources notes
        training help-center help-centre""",
    "facts": """information info detail+ data answer+ result+ match+ matching record+ mention reference+ knowledge idea
        clue context documentation document+ article+ anything nothing way access ability insight+ visibility specifics
        content guidance source+ entry+ evidence indication means capability opinions""",
    "serve": """find locate answer help assist provide give share say tell determine confirm verify access retrieve
        see know understand comply fulfil fulfill do discuss offer generate create write produce complete process
        respond continue engage support advise comment speak disclose reveal browse look check identify perform
        proceed get follow catch recall pull make handle go come track parse figure recognise recognize seem
        participate diagnose predict view open read work dig turn spot address interpret""",
    "cover": """contain contains mention mentions say says specify specifies include includes provide provides cover
        covers address addresses discuss discusses state states have has answer answers explain explains describe
        describes list lists indicate give gives offer appear seem detail show return returned yield touch go talk""",
    "covered": """mentioned specified included provided covered addressed discussed stated found available present
        listed given described contained answered determined documented explained""",
    "unclear": "unclear ambiguous vague incomplete cut-off too-broad garbled empty blank",
    "aux": "am is are was were do does did have has can could will would should may must shall",
    "wh": "what which where when who why how",
    "soft": """unfortunately sadly regrettably however but sorry afraid currently still simply honestly quite entirely
        totally completely fully exactly specifically explicitly directly clearly yet actually even truly personally""",
    "failure": """error+ exception timeout timed-out unavailable overloaded failed failure bad-gateway went-wrong
        something-broke
        technical-difficulties technical-issue+ technical-problem+ rate-limit too-many-requests high-demand high-traffic
        quota-exceeded unauthorized forbidden not-found at-capacity traceback""",
}

_PHRASES = {
    "cannot": """<aux> <soft>? not <soft>? (be? (able|allowed|permitted|authorized|authorised|equipped|designed
        |programmed|going|qualified|in a position|manage|seem|appear) to | been able to | going to be able to)?
        | <aux>? <soft>? (unable|failed) to""",
    "i": "(i | i _{1,9} (and|but|so)) <soft>?",
    "you": "(can|could|would|will) you (possibly|maybe|perhaps)? | would you mind | (can|may) i (ask|have|get|know)",
    "given": "provided | given | available | supplied | retrieved | current",
}

_RULES = {
    "supposed": "(if|when|whenever|unless|once|in case|should you|until) _*+",
    "declines": """
        # I could not find that. I do not know. I cannot help with this.
        <i> <cannot> <soft>? (<serve>|assisting|finding|seeing|be of)
            (?! .. enough $ | wait | help but | why not | wrong)
        <i> <cannot> <soft>? (have|hold|possess|been given|been trained) _{0,4} (<facts>|that|this|enough|it)
        <i> (have|had|found|see|got|have got|can find|could find) <soft>? (no _{0,2} <facts> | nothing | insufficient)
        i <soft>? (lack | refuse | decline | would (rather|prefer) not | <cannot> $ | do not feel comfortable)
        i (must|have to|need to|will have to) _? (decline|refuse|pass)
        i am <soft>? not <soft>? (sure|certain|aware|familiar|following|comfortable|trained|clear|the right)
        i am <soft>? (unavailable | unsure | uncertain | unaware | unfamiliar | confused | stumped | at a loss
            | (having|running into) _? (trouble|difficulty|difficulties|issues|problems))
        i (can|am able to) only (help|answer|assist|discuss|provide|respond) | i am only (able|designed|trained|here) to
        i wish i (could|knew|had) | i (do not think|doubt) i (can|have|understand|know)
        we <soft>? (could not|were (unable|not able) to|did not|can not|are unable to)
            (find|locate|understand|process (your|that|this)|answer)
        we do not have _{0,2} (information|answer|details|data) (on|about|for|to|regarding)
        ^ <soft>? (not sure | no (idea|clue|luck) | (do|did) not (know|understand|catch|get that) | dunno | idk
            | beats me
            | hard to say | (can|could) not (find|help|answer|say|tell) (that|this|it|anything|any|an|with|$)
            | unable to <serve>) (?! .. \\? )
        (that|this|it) is not something (i|we) (can|know|have|am|are able) | not something i
        is (off topic|out of scope)
        (outside|beyond|out of|not (in|within|part of)) of? (what i | the scope of (what|my|our|this|the)
            | my _{0,2} (scope|knowledge|expertise|capabilities|abilities|remit|area|training|wheelhouse|domain
            |purview))
        ^ (you (would|will) (have|need) to)? (ask|contact) (our|the)? _{1,2} (about that|for help with (this|that) _?) $
        beyond me | drawing a blank | (stumped|lost) me | you have got me
        (against|violates|violate) (my|our|the) _{0,2} (guidelines|policy|policies|principles|programming)
        (came|come|turned|comes) up (empty|with nothing|nothing|short)
        (search|query|lookup) .. (no <facts> | nothing | not <cover>)
        (let me|i will|i am going to) (connect|transfer|pass|hand|put) you | (connecting|transferring) you (to|with)
        # The context does not say.
        (the|these|those|my|our|this|your|<given>) <source> _{0,4} <soft>? (do|does|did) <soft>? not <soft>? <cover>
        <source> .. (<cover> no | (says|say|contains|contain|has|have) nothing | (is|are) silent | makes no | lacks
            | (is|are) (insufficient|not (enough|sufficient)))
        (not|nothing|nowhere) <soft>? (be|been)? <covered>? _{0,5} (in|within|by|from) (the|my|our|these|any|this|your)
            <given> <source>
        not <soft>? (be|been)? ((<covered>|clear) _{0,3})? (in|within|by|from) (the|my|our|these|any of the) <source>
            ($|i|you|<given>)
        (nothing|none) (in|of) (the|my|our|these|what) _? (<source>|i)
        there (does|do) not (seem|appear) to be (a|an|any)? _? <facts>
        nothing (relevant|about (that|this)|on (that|this)|came up|matched|found|was found)
        (^ <soft>? | there (is|are|was|were|seems to be|appears to be))
            (no|not (enough|any|sufficient|a)|insufficient|zero)
            (relevant|matching|specific|such|available|further|clear|related)?
            (information|info|details|answer|results|result|matches|mention|documents|context|articles|data)
            ($ | <aux>? <covered> | on | about | of | regarding | for | in | to | matched | here | that | could)
        (that|this|the) (information|answer|detail) is <soft>? (not <soft>? <covered> | unavailable | unknown)
        (can|could) not be (answered|determined from) | ^ it <soft>? does not (mention|say|specify)
        (impossible|not possible|no way) to (answer|say|tell|determine) (from|without|based|with|$)
        request (could|can) not be (completed|processed)
        (question|request|message|query) (is|seems|was|looks|appears|got) _{0,3} <unclear>
        it is (unclear|not clear) (what|which|whether) you
    """,
    "clarify": """
        <you> (clarify|rephrase|elaborate|specify|reword|repeat|restate|expand|explain|describe|narrow|confirm|provide
            |give|share|tell|send|add|paste|let|say|ask|be (more|a)|try (again|asking|rephrasing)
            |clarifying|rephrasing|providing|sharing|telling)
        ^ (clarify|rephrase|elaborate|be more specific|try (rephrasing|asking|rewording)|tell me (more|which|what|a))
        ^ (provide|share|give me|specify|paste|send me) (more|some|a|the|your|additional|few|bit){1,3}
            ((details|detail|information|context|question|text|code) (?! to | in | on the) | .. so (i|we|that i) can)
        (what|which _?) (do|did|are) you (mean|referring|asking|talking) | ^ (did|do) you mean
        ^ let me know (which|what)
        i (will|would)? need (_{0,3} (more|additional|further) (information|info|details|detail|context) | to know)
        you (forgot|did not|have not) to? (include|attach|paste|provide|ask|provided|included|specified)
    """,
    # "I am no doctor, but ..." may go on to answer. It does not if it only points elsewhere.
    "disclaimer": """
        i .. (not|no|unable) .. (advice|doctor|lawyer|access|see your|sure (which|what)|know (which|your)|diagnose
            |diagnosis|opinions|browse|experience|feelings|preferences|real time|predict) .. (,? but | ; however
            | ; in general | ; that said)
        (while|although|though) i .. not .. ,
    """,
    "referral": """
        contact | reach | consult | happy | glad | help | assist | recommend | suggest | website | professional
        feel free | i (can|could|hope|am) | (ask|visit|call|check|try) (<other>|a|the|your|our|again)
        see (a|your) doctor | \\?
        you (can|could|may) (check|try|ask|visit|look|search)
    """,
    # Clauses that say nothing, whatever stands around them.
    "courtesy": """
        (thanks|thank you|sorry|apologies|my apologies|i apologize|i apologise|oops|whoops|pardon) _*+
        i am (so|very|terribly)? (sorry|afraid) _*+ | (it|that|the answer) depends _*+ | .. could mean _*+
        (i am|i would be|i will be|we are|i would|we would)? (happy|glad|love|here|like|want) to (help|assist) _*+
        sure | of course | certainly | absolutely | okay | ok | alright | well | there | oh | ah | got it | no problem
        (one|a) moment | unfortunately | good (morning|afternoon|evening)
        (that is)? (a|an)? (good|great|interesting|excellent) question
        i (can|could) (certainly|definitely)? help _{0,4}
        (i understand|i see|i hear you|i appreciate|as an ai|as a language model) _*+ | i want to make sure _*+
        (to|in order to|so i can|so that i can|before i) _{0,2} (help|assist|answer|give|point|make sure) _*+
        (how|what) (can|may) i (help|assist|do for) _*+ | (how are you|is there anything else|for example) _*+
        let me (check|see|look|help) _*+ | (that|this) (will|would) help me _*+ | (once|then) .. i (can|will) _*+
    """,
    # With nothing but courtesies around them, these leave the question open.
    "stalls": "sorry | apologies | apologize | apologise | oops | pardon | let me (check|look) | moment",
    "asks": "^ (<wh>|<aux>|and|or) (_|,){0,40} \\?",
    "you": "you | your | which",
    "failure": """
        ^ (a|an|the|request|api|server|internal|unexpected|unknown|connection|network|service|model|upstream|gateway
            |http|something|system|is|was|has|temporarily|currently|<number>|<other>){0,4} <failure>
        (i|we) (am|are|have)? _? (encountered|experiencing|ran into|hit|had|having) _{0,3}
            (<failure>|problem|issue|snag)
        there (was|has been) (a|an) _? (error|problem|issue|glitch) | try again (later|in a|shortly|soon)
    """,
    "explains": """
        means | mean | indicates | occurs | happens | usually | typically | often | because | caused | refers | defaults
        is (a|an|the|raised|thrown|returned|set) | leads | return | returns | causes | (?<! we) are | handling | fix
        can | comes | will | should | when | if
        check | use
    """,
    "blank": """
        ^ (n a | na | null | undefined | unknown | no (answer|response|comment) | not (applicable|available) | huh
            | sorry ,? what
            | unanswerable) ; ;* (?! _)
    """,
}

_GRAMMAR = Grammar(_CLASSES, _PHRASES, _RULES)
_RULE = _GRAMMAR.rules
_SENTENCE = re.compile(r"[^.?]++[.?]")
_QUOTED = re.compile(r"(?s)```.*?(?:```|\Z)|(?<=\w )[\"“][^\"“”\n]*[\"”]|[\"“][^\"“”\n]*[\"”](?= \w)")
_FOREIGN = re.compile(
    either(r"""ich wei(?:ß|ss) (?:es |das )?(?:leider )?nicht, keine informationen, nicht verstanden,
        (?:kann|konnte) [\w ]{0,40}(?:nicht|keine \w+) (?:\w+ )?(?:finden|helfen|beantworten),
        je ne (?:sais|peux|trouve|comprends|dispose) pas, je n'ai pas (?:trouvé|pu|compris|d'info|cette info),
        je n'ai trouvé aucun, \bno (?:lo sé|sé\b|encontré|entiendo|tengo (?:esa )?informaci),
        \bno (?:puedo|pude|he podido) (?:ayudar|responder|encontrar), \bnon (?:lo so|so\b|sono riuscit),
        \bnon (?:posso (?:aiutar|rispond)|ho (?:trovato|informazioni|capito)),
        não (?:sei|posso (?:ajudar|responder)|encontrei|consegui|entendi|tenho (?:essa )?informa), ik weet het niet,
        ik kan [\w ]{0,30}niet (?:vinden|helpen), jeg ve[dt] (?:det )?ikke, jag vet inte, bilmiyorum, bulamadım,
        saya tidak (?:tahu|dapat|bisa), я не (?:знаю|могу|наш[её]л), 我不知道, 我无法, 找不到, 没有找到, わかりません,
        分かりません, 見つかりません, お答えできません, 모르겠, 찾을 수 없, لا أعرف, لا أستطيع""")
)


def declines(reply: str) -> bool:
    opening = reply.lstrip()[:_OPENING]
    # Quoted words and code are the subject of an answer, unless they are all of it.
    unquoted = _QUOTED.sub(" quoted ", opening)
    if not opening.strip(" \t\r\n\0.…?\"'[]{}-") or _FOREIGN.search(unquoted[:160].lower().replace("’", "'")):
        return True
    if opening.startswith(("Traceback (most recent", '{"error"')):
        return True
    text = _without_disclaimer(_GRAMMAR.read(unquoted))
    sentences = [sentence for sentence in _SENTENCE.findall(text) if not _is_courtesy(sentence)]
    if not sentences:
        return bool(_RULE["stalls"].search(text) or _declining(text))
    start = text[: text.index(sentences[0]) + len(sentences[0])]
    brief = len(text) < _BRIEF
    if _declining(text if brief and len(sentences) < 3 else start) or _RULE["clarify"].search(start):
        return True
    if all(_RULE["asks"].match("." + sentence) for sentence in sentences):
        return bool(_RULE["you"].search(text))
    failed = _RULE["failure"].search(start) and (brief or re.match(r"\W*\w*error\W*:", opening, re.I))
    return bool((failed and not _RULE["explains"].search(start)) or _RULE["blank"].fullmatch(text))


def _without_disclaimer(text: str) -> str:
    if disclaimer := _RULE["disclaimer"].search(text, 0, _BRIEF):
        rest = text[disclaimer.end() :]
        if len(rest) > _SUBSTANTIAL and (len(rest) > _BRIEF or not _RULE["referral"].search(rest)):
            return "." + rest
    return text


def _is_courtesy(sentence: str) -> bool:
    return all(not clause or _RULE["courtesy"].fullmatch(clause) for clause in sentence[:-1].split(","))


def _declining(text: str) -> bool:
    return bool(_RULE["declines"].search(_RULE["supposed"].sub("", text)))
