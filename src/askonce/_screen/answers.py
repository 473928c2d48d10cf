"""Answers that tell their reader's own state, or report a deed done for them."""

from askonce._screen.grammar import Grammar
from askonce._screen.vocabulary import CLASSES, PHRASES

_CLASSES = CLASSES | {
    "outcome": """shipped dispatched delivered arrived approved declined denied rejected cancelled canceled refunded
        processed confirmed booked scheduled rescheduled placed received submitted issued credited debited charged
        paid sent updated changed reset closed deleted removed locked suspended frozen blocked activated deactivated
        renewed upgraded downgraded expired delayed completed created added transferred escalated failed flagged
        posted resolved unlocked saved set moved opened froze turned ordered reserved forwarded emailed applied""",
    # "its" is read as "it is".
    "standing": """out-for-delivery in-transit on-it-is-way on-the-way booked on-hold under-review in-review overdue
        past-due pending active inactive overdrawn ready in-good-standing being-processed being-prepared being-reviewed
        delayed suspended locked frozen confirmed approved positive negative normal elevated""",
    # Words that turn a statement into a rule for everyone.
    "general": """if when whenever once unless after before whether while usually typically normally generally
        often sometimes may might could case means mean example suppose say assuming sure ensure verify check-that
        confirm-that because why provided up-to at-least within always automatically every each depends probably""",
}

_PHRASES = PHRASES | {
    "yours": """your (?! own) _{0,3} (<record>|<facet>|password|address|username|name|role|doctor|interview|test|table)
        (<amount>|<other>)?""",
    "which": "((of|for|on|in|with|from|to|at|this) _{1,4})?",
    "sum": "dollars? <amount> (?! (to|or|and)? <amount> | _? (digits|characters))",
    "day": "(on|for|by|at|until|is|was|due) the? (<date>|<clock>|<year>) | today | tomorrow | yesterday | tonight",
    "lately": "(currently|now|still|already|successfully|recently)",
}

_RULES = {
    "general": "<general> (_|,)*+",
    "state": """
        # Your balance is $52.10. Your order shipped on Monday.
        <yours> <which> <lately>? (is|are|was|were|stands at|comes to|totals|shows|came to|,)
            <lately>? (about|only|at|due)? <sum> (?! (a|per) _ | by default)
        your _{0,3} (balance|refund|payment|bill|invoice|salary|deposit|transfer|order|total) (of|for) dollars <amount>
        <yours> .. (has|have) <lately>? been? <lately>? <outcome>
        ^ the <record> (has|have) <lately>? been <outcome> $ | ^ done ,
        ^ (that|it) (is|has) been <outcome> ($|for you) | your (plan|tier|status|seat) is _ $
        <yours> <which> (was|were|got) <lately>? <outcome>
        <yours> <which> (is|are) (<lately> _ | <standing> (?! once | when | for security | by the | in the app | after
            | until))
        <yours> (shipped|expired|failed|left|went through|came back|arrived (?! damaged | broken | late))
        <yours> .. <day> | your _{1,3} (is|was) <day> | it (shipped|was delivered|was dispatched) <day>
        your (name|username|manager|doctor|advisor|agent|driver|email) is (?! <the> | your | <ed> | <function> | shown)
        your (current|last|latest|most recent|next|remaining|outstanding) _{0,2} (<record>|login) (is|was)
            (?! <ed> | shown | due | on the) _
        (balance|total|amount|status) (on|of|in|for) your _{1,3} is (<sum>|<standing>)
        ^ (current|available|account|remaining|outstanding) balance (is|,) <sum>
        # You have 12 days left. You are on the Pro plan.
        you <lately>? have (got|only)? <sum> (_{0,4} (left|remaining|available|in your|on your|due|outstanding)
            | _? (unread|new|open|pending|upcoming|active|points|<record>))
        you <lately>? have (a|an|no) _? (upcoming|outstanding|pending|overdue|unpaid|unread|balance of
            |(appointment|meeting|booking|reservation) (with|<day>))
        you have? <lately>? (owe|spent|paid|earned|used|accrued|saved|ordered|purchased|bought
            |(were|been) (charged|billed|refunded)) _{0,2} <sum>
        you (last|<lately>) (logged|signed|paid|ordered|visited) | you (ordered|paid|joined|booked|signed up) .. <day>
        you are <lately>? (on|subscribed to|enrolled in) (the|our|a) _{1,2} (plan|tier|package|subscription|trial)
        you are <lately> (eligible|enrolled|subscribed|booked|logged|signed|a _? member) | you joined in <year>
        you are (booked|scheduled|checked in|logged in as|signed in as|all set for|(subscribed|covered) <day>)
        (as|since you are) (a|an) _? (gold|silver|platinum|premium|vip) (member|customer) , you have
        there (is|are) <amount> _{1,2} (in|on) your | you are in (seat|room) <amount>
        the _? <record> (of dollars <amount>)? (<outcome>|went out|was <outcome>) <day>
        ^ (okay ,|ok ,)? (the _? <thing> (is|are) now | (alarm|timer|reminder) set)
        # I looked, and I did it.
        i can see (<amount>|a|an) _? <record> (of|on|from)
        (i|we) can? (see|found|checked|looked|show|have (checked|found|located|looked|pulled)) (that|at|into|up|from)?
            (your | you (have|are|were|<ed>))
        (according to|based on|looking at) your (account|records|profile|order history|purchase history) , (you|your)
        according to our records | our (records|system) (show|shows|indicate|indicates)
        (i|we) have? <lately>? (gone ahead and)? <outcome>
            (your | you | it | that | _{1,3} (to|from) your | (a|an|the) _{0,2} (<errand>|<record>|link|code|lights))
        ^ (<errand>|<record>) <outcome> ($|for (<amount>|<date>|<clock>|tomorrow))
        # The present moment.
        it is <amount> .. right now | today is (<date>|<month>) | (it is|the time is) <lately> (<clock>|<amount>)
        the current (time|date) .. is (<clock>|<date>)
    """,
}

_GRAMMAR = Grammar(_CLASSES, _PHRASES, _RULES)


def tells_state(answer: str) -> bool:
    # The first word of a condition stays, so that what came before it does not seem to end there.
    stated = _GRAMMAR.rules["general"].sub(lambda condition: condition[0][0], _GRAMMAR.read(answer))
    return bool(_GRAMMAR.rules["state"].search(stated))
