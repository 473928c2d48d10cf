"""Rules for requests whose answer depends on who asks. `grammar` explains the notation."""

RULES = {
    "asker": """
        # What is my balance? Where's my stuff? What time is our flight?
        (what|where|when|who|which) (<be>|will be|about)? <mine>
        (what|which|how) _{1,3} <be> <mine> | which of <mine>
        (what (is|are) | tell me) <my> _? (<facet>|<record>|password) $
        how (is|are) <mine> _{1,3} (doing|going|looking|performing|coming|$)
        (when | what (time|day|date) | how (soon|much|many _)) (will|does|do|did|has|have|should) <mine>
        (how (long|soon|many _) | time) (until|till|before|left on|since) (<my> | it <arrive>)
        (where | when | what | how _{1,2}) <mine> _{1,3} (<be>|will|went|has) $
        what (do|does|did) <mine> _{1,3} (say|show|look|have|cover|include|contain)
        when (will|do|can|should) (i|we) (get|receive|expect|be (paid|charged|billed)) (<my>|paid|it|$)
        # Has my parcel shipped? Does my plan include roaming?
        (^|and|so|but) (has|have|did|<be>) not? <mine>
        (has|did|was|is|are|does|do|will) not? <myrecord> | did not? <mine>
        (if|whether) <mine> _{1,3} (has|have|<be>|went|<ed>)
        why .. (<myrecord> | for me)
        why (was|am|were|have|did|do) not? (i|we) .. (<trouble>|owe|pay|paying|paid|<arrive>)
        why (did|have|are|do) you .. (me|<mine>)
        (did|have|has) (you|anyone|anybody|someone|they|<staff>|the <staff>) .. (<mine>|me|i (<ed>|sent))
        (do|can) you (have|see|remember|know) <mine> | you have (for|on) me | on file
        # The status of my claim; what is on my calendar?
        <facet> (of|on|for|in|with|about|to|at) <mine>
        (^ (what|which|who|any|anything|<be>) | how (much|many)) .. (on|in|from|off|of) <myrecord>
        how (much|many) .. (is|are) (left|remaining|remains)? in (<mine>|checking|savings)
        ^ <lead> <lookup> (about|all|all of|me|out|on|through)? <mine>
        <my> (last|latest|most recent|recent|next|previous|current|upcoming|remaining|outstanding|unread|usual)
        ^ <my> _{0,2} (<record>|<facet>) $
        <record> i have (set|taken|used|made)
        ^ (<record> (status|balance|eta|update) | balance | (remaining|outstanding|unpaid) _? <record> _?) $
        ^ <lead> (show|list|check|view) me? (all|recent|last|the)? _? (balance|transaction|transactions|purchases|orders
            |payments|shopping list)
        ^ <lead> (pull|bring|look) up <my>
        # The asker's things, without "my".
        where (is|are) the? (order|package|parcel|refund|delivery|replacement|money|<staff>) $
        (status|eta|balance|due date) (of|on|for) (the|this|that)? _{0,2} <record> | what is the (status|eta|balance) $
        ^ (has|have|did|was|is) (the|that|this) _? <record> .. (<arrive>|successful|ready|done|due)
        ^ (has|did) it <arrive>
        (when (is|will|does) | has | did) the <staff> .. (<arrive>|<ed>|pick|get) | what did (the|<my>) <staff> say
        (what|why) (is|are|was) (this|that|these) _{0,3} (charge|charges|transaction|debit|withdrawal)
            (for|on|from|$)
        (when|what day) is (the? _{0,2} <record> due | payday | pay day)
        (on|in|to) the ((shopping|grocery|todo|to do) list | calendar) | (left|remaining) for me
        (been|it) since (i|<my>)
        who <ed> for? the <record> | (the|<my>) last _? (transaction|transactions|payments|purchases|orders)
        (what|which) _{1,2} do i (take|use) $
        # What did I order? Am I eligible? How many points do I have?
        (did|was) (i|we) (?! do wrong | miss something | supposed)
        (^ | <wh> _{0,4}) have (i|we) (?! to)
        (any|have) _{0,2} (days|leave|points|credit|data) (left|remaining)
        (?<! when) (am i | are we) (?! able | supposed | required | expected | meant | right | correct | wrong | so
            | always | too
            | doing (it|this|wrong|something) | missing something | (getting|seeing) .. (error|errors|warning|exception)
            | charged | going to (be charged|need) | being asked | contagious | limited | free to | here
            | allowed to (?! <use>))
        (?<! options | choices | rights | alternatives | why) do (i|we) (still|currently|already|even)?
            (have (?! to) | owe | qualify | own)
        do (i|we) still | (can|could) (i|we) (still (?! _{1,4} (without|with)) | afford) | (will|would) i qualify
        (how (much|many) | what | which | when) _{0,4} (do|will)? (i|we) next?
            (make $ | (need|have) to pay (<my>|$) | fly | board | earn | get paid | take home
            | weigh | spend | pay (for|on|in) (<my>|_? tax
            |_? taxes))
        (how (much|many) | what | which | if | whether | when | where | who) _{0,4} (i|we)
            (have (?! to) | owe | spent | paid | ordered | bought | earned | used | made | booked | qualify | last | got
            | asked | wanted | told | am (eligible|entitled|allowed|covered|on|in|at|$))
        (the|was) last (time|date|day) that? (i|we|<my>) | when .. (i|we|<my>) .. last $
        (number|amount|total) of _{1,3} (i|we) (have|<ed>|spent|took) | i have (how|<ed>? _{0,2} left $)
        <record> (i|we) have? (made|placed|sent|submitted|requested|asked|booked)
        (what|which) _{0,2} (can|may) i (access|approve|see|view|edit) $
        (can|may) i (see|have|get|know|view|check) <myrecord> _? $
        (can|may) not? i <use> .. <resource> | why can not i <use> | (gave|told) you
        (can|may) i ((take|have|get) .. off $ | approve | authorize | authorise | sign off)
        (assigned|owed|belongs|belong|addressed|available) to me | (know|have) (about|on) me | (owe|owes) me
        what did _{1,2} (send|tell|ask|give) me | (when|what day) .. i .. (get|be) paid $ | is it payday
        when (am i|are we) (due|<ing>|booked|scheduled|paid|off|on|next)
        anything that? (i|we) (need to|have to|should) pay
        (who|anyone|anybody|someone) (<ed>|sent) me | who (reports to me | <ed> <mine> | do i report)
        (any|new|unread) (messages|emails|mail|notifications|calls|voicemails) (for me | from | $)
        based on (<my> | what i) | (call|refer to) me (as|by)? $ | in <my> network
        # Where the asker is, and what was said before.
        (near|around|close to|nearest) (me|here|us) | nearby | from here
        in <my> (area|city|town|neighborhood|neighbourhood|region|country|state|timezone|time zone)
        (nearest|closest) (?! _? (star|planet|galaxy|relative|living|neighbor|neighbour|integer|whole|tenth|hundredth
            |ten|hundred|thousand|cent|dollar|to|<span>))
        do you remember | (you|i|we) (said|say|told me|asked|mentioned|discussed) (earlier|before|last time)
        what did you say | ^ <lead> (repeat (that|it|what|yourself|$) | say (that|it) again)
    """,
    # Without a how-to question beside it, a complaint asks what happened.
    "complaint": """
        (?<! lost | forgot | stole | forgotten | found | use | using | of) <myrecord>
            (?! _{0,3} (stolen|lost|broken|damaged) | settings | password)
        why .. <my> .. <trouble> | nothing (has|have)? <arrive> | it (has|is) been .. <span> .. (no|not|nothing|still)
        <record> .. (more than once | twice) $ | <record> (did|is|would) not (work|working|go through|complete)
        (did|has) (that|it) go through
        <my> _{0,2} (list|tires|tyres|tank) | waiting (for|on) <my> (?! _{0,4} <common>)
        (<record>|<amount>|something) .. (i|we) (did|do|have)? (not|never)
            (make|made|do|authorize|authorise|recognize|recognise|order|ordered|buy|remember|know|receive|expect)
        i (did|do|have)? (not|never) (make|made|do|authorize|authorise|recognize|recognise|order|buy)
            (this|that|these|a)
        (^ | i | we) (have|had)? _? <dealt> (_|,|;){0,24} (not|never|still|yet|nothing|no|<trouble>|where|when will)
        (a|an|the|this|that) _{0,2} <record> that? (was|got|has been|keeps getting|keeps being|is still) <trouble>
        ^ the _{0,2} <record> is (<trouble>|taking) | (it|card) (keeps (getting|being) | was | got) (declined|rejected)
        <odd> _{0,2} (charge|charges|payment|payments|transaction|transactions|withdrawal|debit|fee) (on|in|from|for|$)
        there (is|are|was) .. (<odd> _{0,2} <record> | <record> .. (not|twice|mine))
        <mine> _{1,3} (not|never) (been|yet)? (arrived|arrive|delivered|shipped|came)
        <record> (has|have|did|is|was|still){0,2} (not|never) (been|yet)? (<arrive>|mine)
        (i|we) (have|did|still|am){0,3} (not|never) (yet|been)? (received|receive|got|gotten|get|heard|paid)
            .. (<record>|yet|back)
        (^|i|we) (was|were|got|have been|am being|keep getting) _? (charged|overcharged|billed|debited|refunded|banned)
        you have? _? (charged|overcharged|billed) me | still (waiting|no|nothing|pending) | (charged|billed) twice
        i (am missing|see|noticed) (a|an) _? <record> | i (do not|did not) (recognise|recognize)
    """,
}
