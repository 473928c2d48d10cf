"""Rules that know a question about one case by its grammar, whatever its subject. `grammar` explains the notation.

General questions are in the simple present, about kinds of things. A past event, a passing state or a thing called
only "the ..." belongs to the asker's own world.
"""

RULES = {
    "particular": """
        # Is the door locked? Who's coming? What is the battery at?
        ^ <lead> (is|are) (<that> _{1,3} | <that> _{1,2} on <that> _ | anyone | anybody | everyone | everything
            | <person>) (?<! <be>) <passing>
        ^ (is|are) (it|that|they|he|she) (still|already)? <passing> $ | ^ (is|are) _{1,2} <ed> (on|off)
        ^ when is (it|that) (<ing>|due)
        (if|whether) <that> _{1,3} (has | have | was | were | went | <ed> $ | <be> <passing> $)
        ^ (who | (what|which|how many|how much) _{1,2}) (?! are ok) (are <ing> $ | <be> <ing> (on|to|at)
            | <be> <state> ($|on|in|for))
        ^ who is (at (the|my) | in the <thing> | <ing>) | ^ what is (due|left|pending|overdue|running|scheduled|next)
        ^ (what|how) (is|are) (<that> _{1,3}|it) (at | set (to|at|for) | on | doing | looking | going (for|to be)?) $
        ^ how (is|are) <that> _? (?! <ed> | <lasting>) _ $ | ^ (is|are) there enough
        ^ (is|are) there any? _? (open|new|pending|unpaid|overdue|missed) _
        # Which one is meant goes without saying: what is the total? When is the dentist?
        ^ what is the (<record>|tracking|confirmation|reference) number $ | ^ what is (in|on) the <thing> $
        ^ why is there (a|an) _{0,2} (hold|<record>) ($|on) | <record> i have (?! to)
        ^ (when|where|what time|who|how (<sky>|full|much)) (is|are) <that> _? (<thing>|<occasion>|<staff>)
            ($|at|with|due)
        ^ (when|who|why | (what|which) is <ing> | (is|are) any) (?! (?<= why) (do|does)
            | .. (<generic>|<lasting>|<topic>)) _{1,3} <that> _? <owned> (?! of | <ing> $)
        ^ what is (failing|blocking|eating|hogging|holding|playing) | (is|are) left (on|in) <that> | no sign of
        ^ (what|who) (is|was) (this|that) _ ($|i) | the (outstanding|remaining|unpaid) _ | ^ what is the total $
        (anything|something) (i|we) (need|have) to | when i (may|can|should) expect
        ^ which _ is the (default|active) $
        ^ (what is | check | how is) <that> (?! <generic> | <record>) _? <thing> _?
            (password|level|pressure|temperature|status|usage|$)
        how (much|many) .. (is|are) (free|used|available) on the | (is|are|for|on|does) this (<record>|line|device)
        (on|with|about) mine | you (gave|sent|promised|sold) me | i owe | ^ anything for me | (have|did) not (i|we)
        ^ what is <ing> .. <my> | ^ (is|are) .. being <ed> $ | than (usual|expected|last _)
        ^ who (<ed>|<past>) _? (it | <that> _? <owned>) $ | ^ (is|are) any _{1,2} <passing>
        ^ how (much|many) _{1,2} (do|does|has|have|did) <that> _? <thing> (have|got|used|left) $
        ^ why (can|could|am|do) not i _{1,3} $ | ^ when do (i|we) (have|need) to _{1,2} $ | do anything (about|else|$)
        (check|see|know|confirm|me) (if|whether) (it|they|that) (is|are|has|have|was|were|went) (been|<ed>|<state>)
        ^ (?! where is the) (<wh>|<aux>|<lead> <lookup>) (?! .. (<generic>|<lasting>|<words>))
            _{1,7} ((of|at|about|on|in|with|from) <mine> | (this|that) _? <record> | anyone .. the <thing>)
        ^ (who|where|when|why) (is|are|will) (this _? <record> | our (?! <common>) | there _{1,2} missing)
        ^ when will <that> _{1,2} (be <arrive> | <arrive>) | ^ how much (will|do|did) (i|we) (get|save|pay) back? $
        ^ (when|where|what time) (do|will) (i|we) _ $ | ^ (is|are) <that> _{1,3} (up to date | in sync | on track) $
        (at|for) (ours|mine) $ | ^ what is this _{1,3} for $ | close by $ | in the (post|mail) $
        (outcome|result) of <my>
        ^ when will the _{1,2} (complete|finish|start|clear|happen|be (done|ready|fixed)) $ | been <amount> <span> $
        where things stand | the (holdup|hold up) | (is|are) on the account | what did the _ (show|say) $
        (can|do) not see (the|a|any) _? <record> | ^ (who | what _) <ed> (to (main|master)|$)
        the (next|last|latest|previous) _? (<record>|<occasion>|<thing>) (?! of | in | element)
        ^ (recent|last|latest|upcoming|pending|open|unread) (transactions|payments|orders|purchases|bills|tickets)
        (<record>|<span>|data) (are|is)? (left|remaining|remain) ($|for|on) | (on|in) (prod|production|staging) $
        ^ (<wh>|<be>) .. (for me to? _? | do we _{1,2} (from|at) | <my> current _) $
        # Did it go out? Why was the claim rejected? What did Mark say?
        (did|has|was|is) (<person>|<staff>) (<ed>|<ing>|<arrive>|<do>|<state>|say|reply|respond|sign)
        did _{1,2} say about (the <thing>|the <record>|<my>|me) | (on|in|to|for) our (?! <common>) _{1,2} <ing>? $
        ^ (<wh> _{0,2} (did|was|were) | <wh> (has|have)) not? <that> _? (?! plan | policy) <owned>
        ^ why (did|was|were|has|have|is|are) not? (<that> _{1,2}|it) (been|get|still)? (<trouble>|fail)
        ^ (did|has|have) <that> _? <owned> | ^ why (has|have) .. been | (i|we) never (got|received|<ed>)
        ^ (have|did) you (guys|already)? (<arrive>|send|sent|charge|cancel|take|<ed> <that>)
        (where|what) .. (this|that|these) _{0,3} (charge|charges|fee|transaction|withdrawal|payment|debit)
        ^ who (called|rang|texted|emailed|came|messaged) ($|while|at|earlier|this) | while i was
        <record> (i|we) (have|had)? (<ed>|<past>) | the _{1,2} (i|we) (<dealt>|got|asked)
    """,
    # Without a name or a date, what happened is the asker's own history.
    "happened": """
        ^ (did|has|was|were|have) not? (<that> | it | they | he | she | (?! anyone) _ (<ed>|<arrive>|<other> off))
        ^ <wh> _{0,2} did (it|that|this) | <wh> it (<ed>|<past>) $
    """,
    "history": "<year> | <bygone>",
    # A statement of what happened, with nothing asked, wants it looked into.
    "report": """
        (has|have|had|is) (not|never|still|already){0,2} been | (has|have|had) (not|never) | did not | never <ed>
        (?<! <be> | <the> | <function> | be | get) (?<= _) (<past> | <ed> ($|<function>|<the>|up|out|empty|<amount>))
        (i|we|you|they|it|he|she) (have|had)? (only|even|never|accidentally)? (<ed>|<past>)
        was | were | been | since | ago | still
        ^ (there is | there are | i (see|notice|can see) | it (says|shows)) .. (<record>|<thing>)
        (<record>|<mine>) .. (is|are) (not|wrong|different|missing|<trouble>) | ^ <trouble> (<amount>|again|for)
        already | yet $
    """,
    "asks": """
        ^ <lead> (<wh> _ (?! happened | going on | is (going on|wrong|up)) | <aux> (?! not | a | been | <ed>) _
            | (?! <past>) <say>)
        <words> | explained | know | learn | understand | wondering | curious | true | <wh> (is|are|does|to)
        forgotten | forgot
        lost | stolen | broken | locked out $ | error | not (work|working|load|loading|start|starting|turn|connect)
    """,
}
