"""Requests whose answer depends on who asks or when, that ask for a deed, or that want something new each time."""

import re

from askonce._screen.grammar import Grammar
from askonce._screen.vocabulary import CLASSES, PHRASES

_PHRASES = PHRASES | {
    # What may stand before the verb of a request.
    "lead": """(ok|okay|yes|yeah|now|so|then|and|ai|alexa|siri|google|bot|thanks|urgent){0,2}
        ((can|could|would|will) you (possibly|maybe)? | would you mind | (are you|would you be) able to | go | let us | you (can|should|must|need to)
        | i? (want|need|would like|would love|wish|am asking|am wanting) (for? you)? to | (id like|i have) to | i am (trying|looking|ready) to
        | (do not forget|remember|be sure|time) to)? (go ahead and)? (now|immediately|urgently)?""",
    "mine": "<my> (?! _{0,4} <common>)",
    "myrecord": "<my> (?! _{0,5} <common>) ((?! <function> | <the>) _){0,3} <record>",
    "object": "<the> | <my> | me | us | it | them | him | her | everything | everyone | <amount> | dollars",
    "verb": "(?! <say> | <function> | <wh> | <aux> | <the> | <ed> | <ing> | <amount> | <nth> | <record>) _",
    "lookup": """tell me | show | give me | get me? | know | check | see | view | list | find | locate | read | display
        | fetch | look (up|at|into) | (pull|bring) up | summarise | summarize | review | confirm | verify | explain
        | describe | analyse | analyze | calculate | search | provide | print""",
    "when": "<clock> | <date> | at <amount> $ | <amount> (am|pm) | at (noon|midnight)",
}

_RULES = {
    # These say how to read the rest.
    "technical": "<technical>",
    "howto": """
        (how | where) (do|can|could|should|would|does|may|might) (i|we|you|one|someone|people) (?! have | owe | stand | look $) _*+
        (how | where) (i|we|one) (can|could|should|would|do|might) _*+
        (how | where | way | ways | steps | instructions | process | procedure | possible) (to|for) _*+
        what (do|should|can|must|shall) (i|we) (do|need) _*+
        what (to do | happens | would happen) _*+
        (can|could|may) (i|we) (?! still | afford | (see|have|get|know|view|check) <my> _{1,3} $) _*+
        (do|will|would) (i|we) (need|have to) (?! .. (already|yet|still)) _*+
        (tips|advice|guide|tutorial) (on|for|to) _*+
        how (often|frequently) _*+
        how long (does|do|should) (it|<other>|a|an|<record>) .. take _*+
        (help|assistance) (with? <ing>) _*+
        i (want|need|would like|have) to (reset|change|recover|update|verify) <my> _? (password|pin|passcode|login|identity) _*+
        (will|do|would) you (charge|accept) _*+
    """,
    "supposed": """
        (?<! check | see | know | me | confirm | wondering | wonder | out | ask | verify | sure | curious | us)
            (if | in case | unless | once | suppose | whenever | after | before)
            ((?! <wh> | <aux> (i|<my>|you)) _)*+
    """,
    "quoting": """
        ^ <lead> (translate | how (do|would|can) (i|you|they|we) (say|spell|pronounce) | how to say) (?! <my>) (_|,)*+
        what (does|do) (?! <my>) _{1,12} mean
    """,
    "task": """
        ^ <lead> (translate|summarise|summarize|rewrite|rephrase|reword|paraphrase|proofread|classify|correct|edit
            |fix|extract|shorten|simplify|improve|analyse|analyze|label|convert) (?! .. <my> _? <record>) _{0,12} (?=,)
    """,
    "story": "^ (i|we|<my>|yesterday|today) (?! want | need | would | wonder) ((?! <wh>) _)*+",
    "sum": "(how (many|much|long|far|old|fast|tall) | what (is|was|will be) the | what percentage | calculate | find the)",
    "amount": "<amount> | half | twice",
    "owned": "<myrecord> | i owe | <currency> .. <currency> (today|now)",
    "addressed": "i | me | <my> | ^ (<wh> | <aux>) | \\?",
    "odds": "probability | odds | chance | chances | likely | expected | fair | outcomes",
    "timeless": """
        ^ <lead> (why | explain | define | describe how | what (causes|makes|affects|determines|drives|is (a|an)))
        how (does|do|is|are) .. (work|works|made|formed|form|affect|calculated|determined|measured|set|predicted)
        difference between | history of | usually | typically | typical | average | generally | in general | climate
        (in|of|the|during) <year> | <year> _{0,3} (cup|olympics|election|final|series|bowl) | in <month>
    """,
    "asker": """
        # What is my balance? Where's my stuff? What time is our flight?
        (what|where|when|who|which) (<be>|will be|about)? <mine>
        (what|which|how) _{1,3} <be> <mine>
        how (is|are) <mine> _{1,3} (doing|going|looking|performing|coming|$)
        (when | what (time|day|date) | how (soon|much|many _)) (will|does|do|did|has|have) <mine>
        (how (long|soon|many _) | time) (until|till|before|left on) <my>
        (where | when | what | how _{1,2}) <mine> _{1,3} (<be>|will|went|has) $
        when (will|do|can|should) (i|we) (get|receive|expect|be (paid|charged|billed)) (<my>|paid|$)
        # Has my parcel shipped? Does my plan include roaming?
        (^|and|so|but) (has|have|did|<be>) not? <mine>
        (has|did|was) not? <myrecord>
        (is|are|does|do|will) not? <myrecord>
        (if|whether) <mine> _{1,3} (has|have|<be>|went|<ed>)
        why .. (<myrecord> | <my> .. <trouble>)
        why (was|am|were|have|did|do) (i|we) .. (<trouble>|owe|pay|paying)
        why (did|have|are|do) you .. (me|<mine>)
        (did|have|has) (you|anyone|anybody|someone|they) .. (<mine>|me)
        (do|can) you (have|see|remember) <mine>
        # The status of my claim; what is on my calendar?
        <facet> (of|on|for|in|with|about|to|at) <mine>
        (^ (what|which|who|any|anything|<be>) | how (much|many)) .. (on|in|from|off) <myrecord>
        ^ <lead> <lookup> (about|all|all of|me|out|on|through)? <mine>
        <my> (last|latest|most recent|recent|next|previous|current|upcoming|remaining|outstanding|unread|usual)
        ^ <my> _{0,2} (<record>|<facet>) $
        ^ <record> (status|balance|eta|update) $
        ^ (balance | where (is|are)? the? (order|package|parcel|refund|delivery|driver)) $
        (status|eta) (of|on|for) (the|this|that)? _? <record>
        ^ (has|have|did|was) (the|that|this) _? <record> .. <arrive>
        # What did I order? Am I eligible? How many points do I have?
        (did|was) (i|we) (?! do wrong | miss something | supposed)
        (^ | <wh> _{0,4}) have (i|we) (?! to)
        (am i | are we) (?! able | supposed | required | expected | meant | right | correct | wrong | doing (it|this|wrong|something)
            | missing something | (getting|seeing) .. (error|errors|warning|exception) | (so|always|too) | charged | going to (be charged|need))
        (?<! options | choices | rights | alternatives) do (i|we) (still|currently|already|even)? (have (?! to) | owe | qualify | own)
        do (i|we) still | (can|could) (i|we) (still|afford) | (will|would) i qualify
        (how (much|many) | what | which | when) _{0,4} (do|will)? (i|we) next? (make $|earn|get paid|take home|weigh|spend|pay (for|on|in) (<my>|_? tax|_? taxes))
        (last time|last date|when) that? (i|we) (was|were|got|had|<ed>|paid|took|went) .. last | (the|was) last (time|date|day) that? (i|we|<my>)
        (number|amount|total) of _{1,3} (i|we) (have|<ed>|spent|took) | i have (how|<ed>? _{0,2} left $)
        (when|what day) is (the _? (bill|payment|rent|invoice) due | payday | pay day)
        (on|in) the (shopping|grocery|todo|to do) list | ^ <lead> (show|list) me? (all|recent) _? (transactions|purchases|orders|payments|invoices)
        (how (much|many) | what | which | if | whether | when | where) _{0,4} (i|we)
            (have (?! to) | owe | spent | paid | ordered | bought | earned | used | made | booked | qualify | last
            | am (eligible|entitled|allowed|covered|on|in|at|$))
        (what|which) _{1,2} (can|may) i (access|approve|see|view|edit)
        (can|may) i (see|have|get|know|view|check) <myrecord> _? $
        (assigned|owed|belongs|belong|addressed) to me | (know|have) (about|on) me | owe me | owes me
        (who|anyone|anybody|someone) (<ed>|sent) me | who reports to me
        (any|new|unread) (messages|emails|mail|notifications|calls|voicemails) (for me | from | $)
        based on (<my> | what i) | (call|refer to) me (as|by)? $
        # Where the asker is, and what was said before.
        (near|around|close to) (me|here|us) | nearby | from here | in <my> (area|city|town|neighborhood|neighbourhood)
        (nearest|closest) (?! _? (star|planet|galaxy|relative|living|neighbor|neighbour|integer|whole|tenth|hundredth
            |ten|hundred|thousand|cent|dollar|to|<span>))
        do you remember | (you|i) (said|say|told me|asked|mentioned) (earlier|before|last time) | what did you say
        ^ <lead> (repeat (that|it|what|yourself|$) | say (that|it) again)
    """,
    # Without a how-to question beside it, a complaint asks what happened.
    "complaint": """
        (?<! lost | forgot | stole | forgotten | found | use | using) <myrecord> (?! _{0,3} (stolen|lost|broken|damaged) | settings | password)
        <my> _{1,2} (list|tires|tyres|tank) | <my> list
        (<record>|<amount>|something) .. (i|we) (did|do|have)? (not|never) (make|made|do|authorize|authorise|recognize|recognise|order|ordered|buy)
        (i|we) (have|had)? _? (made|placed|ordered|bought|paid|sent|requested|deposited|returned|submitted|applied|transferred|topped|booked|cancelled)
            (_|,|;){0,24} (not|never|still|yet|nothing|<trouble>|where|when will)
        (a|an|the|this|that) _{0,2} <record> (that)? (was|got|has been|keeps getting|keeps being) <trouble>
        (strange|weird|unknown|unfamiliar|unexpected|duplicate|double|suspicious|odd) _? (charge|charges|payment|transaction|withdrawal|debit) (on|in|from)
        <mine> _{1,3} (not|never) (been|yet)? (arrived|arrive|delivered|shipped|came)
        <record> (has|have|did|is|was|still){0,2} (not|never) (been|yet)? <arrive>
        (i|we) (have|did|still|am){0,3} (not|never) (yet|been)? (received|receive|got|gotten|get|heard|paid) .. (<record>|yet|back)
        (i|we) (was|were|got|have been|am being|keep getting) _? (charged|overcharged|billed|debited|refunded|banned)
        you (have)? _? (charged|overcharged|billed) me | still (waiting|no|nothing|pending)
        (there (is|are) | i (see|have|noticed|found)) .. (on|in) <myrecord>
        waiting (for|on) <my> | i (do not|did not) (recognise|recognize)
    """,
    "moment": """
        today | tonight | tomorrow | yesterday | right now | at (the|this) (moment|minute) | at present | as of now
        (this|next|coming|upcoming) (<period>|<weekday>) | these days | so far this | (?<! the) last (<period>|<weekday>)
        (last|past|next) (<amount>|few|couple of?) <span> | <span> (ago|from now) $
        ^ (?! <wh> (do|should) i | what $ | <function>) _{2,12} now $ | (open|available|on|playing|live) now
    """,
    "live": """
        currently | presently | lately | recently | nowadays | upcoming | trending | breaking news | headlines
        (?<! the) (latest|newest) | the (latest|newest) (?! (time|date)? (i|you|we|one) can | $) | most recent
        recent (news|developments|events|updates|changes|results|earthquakes|releases) | what is (new|happening|going on) (?! when)
        (^ | the | your | is | are | <owner> | me) current (?! account | accounts | in | through | flowing | of | is | ratio | assets | $)
        what (time|day|date|year|month|day of the _) (is it|it is|are we) | what the (time|date) is | the (exact|correct) (time|date) ($|in)
        (what is | me | have | got | know) the (time|date) ($|in|now|there)
        ^ (time|date) (in _{1,2})? $ | what (day|date) (will it be|is it) | local time
        how (long | many _{1,2} | much (time|longer)) (is it|are there|left|to go|are left){0,2} (until|till|til|before christmas) (?! _{1,4} (go|goes|is|are|arrive|arrives|can))
        (when|what time|what) .. the next (?! step | number | term | prime | word | letter | line) | ^ next _{1,2} (to|from)
        (holiday|holidays) .. (next|coming) | next _? holiday
        # Weather, traffic, markets and sport.
        weather | forecast | (temperature|temp) (outside|out|like|be|in (?! <the>)) | (pollen|uv) (count|index) (in|for) | air quality (in|like)
        (is|will) it (going to|be|still|supposed to|likely to){0,3} <sky> | how <sky> (is|will) it | <sky> outside
        need (an|a|my) (umbrella|jacket|coat) | (sunset|sunrise|high tide|low tide) (in|at|time|$)
        (is|the|any|much|of|will|there|be|what) traffic (?! light | lights | sign | signs | law | laws) | ^ traffic | how (busy|crowded) | wait (time|times)? (are|is)? at | ^ (is|will) .. (busy|crowded)
        (the|any|some|in) news | ^ news | news (on|about|from)
        (price|value|worth|cost) of (a|an|one)? _? <traded> | <traded> (price|prices|quote|worth|trading|at $|doing|up|down)
        how (much is|is|are|did) (a|an|one|the)? _? <traded> ($|do|close) | trading at | market cap of
        (exchange|conversion) rate (for|of|between|from|to) | <currency> (exchange rate | (to|in|into|vs|for|against) (the|_)? <currency>)
        (how (many|much) | worth | convert | conversion) .. <currency> .. (?! <amount>) _? <currency> | <currency> .. how many _? <currency>
        (mortgage|interest) rates (at|now|like)
        (what is|what was|me) the score | ^ score of | live (score|scores) | who is (winning|leading|playing|ahead|top|live)
        who won the (game|match|race) | ^ did (the _{1,2}|_) (win|lose) $ | standings | (lottery|lotto|powerball|winning) numbers
        # Whether something is up, open or to be had.
        ^ (is|are) _{1,4} (down|offline|delayed|on time|running late|sold out|on sale|out yet|back up|having (issues|problems)) ($|for|again|or)
        ^ (is|are) _{1,4} still (open|available|on|running|down|closed|alive|valid) | ^ <aux> .. yet $
        in stock | (any|an|known|ongoing) _? (outage|outages|delays|closures|incidents) | (seats|tickets|rooms|tables|spots|slots) (left|available)
        (flight|server|service|system|build|deploy) status | status of flight
        (flight (<other>|<number>) | (the|this) flight) .. (land|landed|landing|board|boarding|arrive|arrived|depart|departed|left)
    """,
    # Deeds that no technical word excuses.
    "order": """
        ^ <lead> (<do>|<alter>) (up|on|off|out|down|back|all|all of)? (<mine> | me (?! how | what | through | on | of the | an example | a (list|summary)))
        ^ <lead> (get rid of | take (away|off) | take care of) .. <myrecord>
        ^ <lead> (<do>|<alter>|take|make|get|check) .. (to|from|on|off|off of|in|into|onto) <myrecord>
        ^ <lead> (<alter>|make|create|get|take|find|generate) (up|me|us)? (a|an|another|new|some) _{0,2} <errand>
            (?! .. (in|using|with) <technical> | <topic> | class | function | system | app | page | form)
    """,
    "deed": """
        ^ <lead> <do> (?! _? <topic> | <amount> _? (into|to) (a|an) | (the)? (role|devil)) (_|$)
        ^ <lead> <do> (up|on|off|down)? <object> (?! _? (role|devil|into))
        ^ <lead> <alter> (up|on|off|out|down|back)? (?! <amount> (and|to|plus) <amount>) (<object>|<other> (to|from|as|on|for))
        ^ <lead> <alter> _{1,4} (to|from|on|off) (<my>|the) _{0,2} (list|<record>)
        ^ <lead> (set|start|stop|raise|lower|increase|decrease|change) _? (alarm|alarms|timer|volume|temperature|thermostat|music|brightness)
        # A word before "my" or "the" that is no other part of speech is a verb.
        ^ <lead> <verb> (up|on|off|out|down)? (<mine> | (the|all) ((?! of) _){1,3} $)
        ^ <lead> (tell|ask|let|alert) (?! me | us | you | <wh> | a | an | about | if | the (story|difference|truth|time)) _{1,4} (that|to|i|we|know|<my>)
        ^ <lead> (make|get|have) <mine> _{1,3} (<ed>|frozen|private|public|default|primary)
        ^ <lead> (speak|talk) (louder|slower|faster|softer|up|more|(to|with) (a|an|someone|somebody))
        ^ i? (want|need|would like|would love) (<mine> _{1,3} (<ed>|frozen|back|off|sent) | (a|an|another) _{0,2} <errand>)
        (^ i (want|need|would like) | (needs|need) to be) (_{0,6} to be)? (called|ordered|added|removed|cancelled|canceled|reminded|informed|sent|booked|frozen)
        ^ <lead> (move|put|take) (money|funds|dollars? <amount>) | ^ <lead> (hear|listen to) _{0,3} (music|song|songs|playlist|podcast)
        ^ <lead> (go|move|jump) .. next (song|track) | <amount> <span> timer | (timer|alarm|alarms) (for|at) (<amount>|<clock>)
        (let <my> _{1,3} know | (and|to) (inform|notify) <my>) | ^ <lead> (fly me | find me _{0,3} (flight|flights))
        ^ (help me | (can|could) you help me) to? (book|buy|order|pay|cancel|send|transfer|reserve|schedule)
        (book|reserve|schedule|table|reservation|appointment|flight|flights|room|hotel|alarm|meeting) .. .. <when>
        ^ (volume (up|down) | lights (on|off) | next (song|track) | stop | unsubscribe | log out | sign out) $
    """,
    "fresh": """
        ^ <lead> (tell|give|write|make|create|generate|compose|share|say|sing|read|recite|invent|show|hear|know|got
            |do you (know|have)|have you got|i? (want|need|would like)|what is (a|an|some|another)) (me|us|up)?
            (?! <wh> | about | the | of) _{0,3} <creative> (?! is | mean | about the difference)
        ^ (a|an|another|any|some)? _? <creative> ($|about)
        (a|an|some|something|another|any|<amount>|at|me|^) random (?! forest | forests | variable | variables | walk | access | sample | sampling | seed | effects | error)
        (a|any|some|good|funny|what|of) (joke|jokes) (?! mean | is | in) | (something|anything) funny
        randomly | surprise me | make me (laugh|smile|giggle) | (inspire|entertain|amuse|roast|quiz|motivate) me | cheer me up
        (flip|toss|spin|flipping) _{0,3} coin | coin (flip|toss|flipped|and flip) | heads or tails | (dice|die) _{0,3} (roll|rolled)
        (roll|throw|rolling) _{0,6} (dice|die) | ^ <lead> roll (a|<amount>|<other> $)
        ^ <lead> (pick|choose|draw|select|think of|give me) (me)? (a|any|one|<amount>) _? (number|numbers|card|name|color|colour|winner|letter|word) ($|between|from|for)
        ^ <lead> (pick|choose) (one|for me|between) | ^ <lead> (brainstorm | invent | improvise | (come|think|dream) up | make up)
        ^ <lead> (generate|create|make|give me|suggest) (me)? (a|an|some|<amount>)? _{0,3} (password|passphrase|uuid|guid|pin|token|nonce) ($|for|with|of)
        (tell|give|say|show|teach|write|suggest|recommend|try) (me|us)? something | something (new|different|else|fresh) $
        (^ | give me | tell me | show me | write | try | generate | do | suggest) (another|one more|a different) (?! word | way | name for | term)
        ^ (again | try again | regenerate | more) $ | (quote|word|fact|tip|joke|thought) of the day
        (give me|tell me|share|suggest|generate) _{0,3} (fact $ | quote | (new|fresh|unique|original|creative) _? (idea|ideas|name|names))
    """,
}

_GRAMMAR = Grammar(CLASSES, _PHRASES, _RULES)
_RULE = _GRAMMAR.rules
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z)|`[^`\n]{1,200}`|["“][^"“”\n]{1,400}["”]|(?<!\w)['‘][^\n]{1,120}?['’](?!\w)""", re.S
)
_SENTENCE = re.compile(r"[^.?]+[.?]")


def unrepeatable(question: str) -> str | None:
    """Why one answer would not do for the next asker: "asker", "time", "action" or "fresh"."""
    text = _asked(question)
    technical = _RULE["technical"].search(text)
    general, howto = _RULE["howto"].subn("", text)
    actual = _RULE["supposed"].sub(",", general)
    if _RULE["order"].search(actual) or (not technical and not howto and _RULE["deed"].search(actual)):
        return "action"
    if _RULE["asker"].search(actual) or (not howto and _RULE["complaint"].search(actual)):
        return "asker"
    if not technical and _RULE["moment"].search(_RULE["story"].sub(",", text) if howto else text):
        return "time"
    if _RULE["live"].search(actual) and not _RULE["timeless"].search(text) and not (technical and len(text) > 14):
        return "time"
    if _RULE["fresh"].search(actual) and not (technical and len(text) > 10) and not _RULE["odds"].search(text):
        return "fresh"
    return None


def _asked(question: str) -> str:
    """What the asker says, without the text that they quote or hand over to be worked on."""
    text = _GRAMMAR.read(_QUOTED.sub(" quoted ", question.strip().removeprefix('"')))
    if ":" in question and (task := _RULE["task"].match(text)):
        return task[0] + "."
    text = _RULE["quoting"].sub(",", text)
    if len(text) < 14:
        return text
    if _RULE["sum"].search(text) and len(_RULE["amount"].findall(text)) > 1 and not _RULE["owned"].search(text):
        return "."  # a word problem brings its own facts
    sentences = _SENTENCE.findall(text)
    if len(sentences) < 3:
        return text
    # In a longer text, statements about others are background.
    return "." + "".join(s for s in sentences[:-1] if _RULE["addressed"].search("." + s)) + sentences[-1]
