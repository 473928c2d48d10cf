"""Rules for requests that want a deed done, or something new each time. `grammar` explains the notation."""

RULES = {
    # Deeds that no technical word excuses.
    "order": """
        ^ <lead> (<do>|<alter>) (up|on|off|out|down|back|all|all of)? <mine>
        ^ <lead> (<do>|<alter>|opt|check) me (?! how | what | through | on | of the | an example | a (list|summary))
        ^ <lead> (get rid of | take (away|off) | take care of) .. <myrecord>
        ^ <lead> (<do>|<alter>|take|make|get|check) .. (to|from|on|off|off of|in|into|onto) <myrecord>
        ^ <lead> (<alter>|make|create|get|give|take|find|generate|grab|spin) (up|me|us)?
            (a|an|another|new|some|<amount>)
            _{0,2} <errand> (?! .. (in|using|with) <technical> | <topic> | class | function | system | app | page
            | form)
        ^ <lead> (<do>|<alter>|roll|back|spin) (up|down|back)? (the|all|this|that) _{0,2} <machine> ($|on|to|for|now)
        ^ <lead> ((create|make|add|open|start) (a|an) new? _{1,2} (called|named) _{1,3} $
            | apply _{0,2} (code|coupon) $ | apply _? code)
        ^ <lead> (resend | (send|text|email|post|tweet|play|reply|forward|order|buy|book) .. quoted)
    """,
    "deed": """
        ^ <lead> <do> (?! ((?! <the>|<my>|<function>) _){0,2} <topic> | me (how|what) | about | tracking $
            | <amount> _? (into|to) (a|an) | the? (role|devil) | \\?)
            (_|$)
        ^ <lead> (<do> _{1,3} for me $ | give _ a (call|ring) | get rid of <object> | do $)
        ^ <lead> <do> (up|on|off|down)? (<object>|a|an) (?! _? (role|devil|into))
        ^ <lead> <alter> (up|on|off|out|down|back)? (?! <amount>{1,2} (and|to|plus) <amount> | .. <words> $ | was | is
            | .. with me $)
            (<object> | _{1,2} (to|from|as|on|for|with) | _? (?! <topic>) <record> $ | to _ | a new | $)
        ^ <lead> <alter> _{1,4} (to|from|on|off) (<my>|the) _{0,2} (list|<record>)
        ^ <lead> (set|start|begin|stop|raise|lower|increase|decrease|change) (a|an)? _{0,3}
            (alarm|alarms|timer|volume|temperature|thermostat|music|brightness)
        # A word before "my" or "the" that is no other part of speech is a verb.
        ^ <lead> <verb> (?! .. (<words>|<aux>|of|<wh>|<creative>))
            (<particle>? (<mine>|the|all|this|these|me|us|it|him|her|them|some|a|an|that _? $|that _{1,3} (in|on|to)
            the) | <person> (a|an|the|to|for)
            | dollars? <amount> (into|from|to <my>))
        # Verbs that do anything are known by what follows them.
        ^ <lead> (take|put|keep|get|make|let|leave|hold|have|clean|check|give|boil)
            (?! .. (<words>|<wh>|account $))
            (_{0,3} (<thing> | <particle> ($|the|<my>|until|for)) | (it|that) _ ($|in here) | the _{1,2} in $
            | on some | a (snapshot|backup|photo|picture|selfie|message|look at <my>))
        ^ <lead> (take _{1,3} off the | (kill|stop|restart) _ <number> | (go ahead|proceed) with | let me (talk|speak))
        ^ <lead> <verb> the _{1,3} (<when>|for <amount> <span>)
        ^ <lead> (<verb>|<alter>) _{1,4} and (<verb>|<do>|<alter>) (it|them) $
        ^ <lead> ((count|get|put|check|sign|log) (me|us) (in|out|on|down) | (?! <wh>
            | <aux>) _{1,2} <mine> _ (over|across) $)
        ^ (do not | never) (<do>|<alter>) | ^ (next|previous|(something|anything) by _{1,2}|i (resign|quit|accept)) $
        ^ <lead> (<do>|<alter>|commit) and (<do>|<alter>) $ | and (redeploy|restart|resend) $
        and (<do>|close|delete|remove) (the|<my>) <record> $
        ^ <lead> (<verb>|<alter>) (the|all) _{1,2} (<machine>|<thing>) $
        # "Enable autopay", but not "reset password", which people type to find out how.
        ^ <lead> <alter> (?! .. (<topic>|<words>|password|pin|passcode|login) | <function> | a | an) _{1,2} $
        ^ <lead> (<alter> (for (a|an|the|<my>) | <particle>? _ <owner>) | (get|have) (someone|somebody)
            | print <amount> copies)
        ^ <lead> ((make|create) (a|an) _? (invite|entry) | reply (yes|no) | (answer|tip) the (call|phone|door|<staff>))
        ^ <lead> (see to it | make sure (the|<my>|that) | (?<= us) go with | announce _)
        ^ (can|could) (the|<my>) _{1,2} be (moved|rescheduled|postponed|cancelled|canceled|resent) (to
            (<amount>|<when>))
        ^ i (want|need|would like) a (new|replacement) <record>
        ^ <lead> ((remember|note|jot|write) down? that | forget (what|that|everything|<my>) | (do not)? let me forget)
        ^ (would|do) you mind (?! explaining|telling|describing|giving|showing|writing|helping|listing|walking) <ing>
        # No verb at all: "kitchen lights off", "two tickets to Boston".
        ^ (all|the)? _? <thing> ((?! <function>) _)?
            ((on|off|up|down|open|closed) (high|low|full)?
            | to _ | (to|at)? <amount> (percent|degrees)?) $
        ^ (<count>|new|another) _{0,2} <errand> ($|to|for|at|from) | ^ (agent|human|operator|same again) $
        ^ (a (bit|little))? (louder|quieter|warmer|cooler|brighter|dimmer) $ | ^ i will (take|have|go with) <the>
        # Wishes, and deeds for or through others.
        (i|we) (hereby | (request|demand|authorize|authorise|instruct) (that|you|a|an|the))
        (i|we) (want|need|would like) (?! to | <words>) _{1,4} (<ed>|sent|set|gone|frozen) ($|to|from|for|out|off)
        (and|so) i? (want|need|would like) to (<do>|<alter>) (it|them|that) | ^ (can|could) (i|we) (get|book) a table
        ^ <lead> (tell|ask|let|alert) (?! me | us | you | <wh> | a | an | about | if | the (story|difference|truth
            |time))
            (_{1,4} (that|to|i|we|know|<my>) | everyone | them | him | her)
        ^ <lead> (make|get|have) <mine> _{1,3} (<ed>|frozen|private|public|default|primary|aware)
        ^ <lead> (give|allow|make) (?! me | us | <the>) _ .. (access|rights|permission|admin|owner|<my> _? location)
        ^ <lead> (speak|talk|chat) (louder|slower|faster|softer|up|more|(to|with) (a|an|someone|somebody))
        ^ <lead> (return|exchange|print|process|check (in|out))
            (it|them|this|these|that|<mine>|the _{1,2} $|$)
        ^ <lead> ((reply|respond) (that|saying|to (him|her|them|<my>)) | stop <ing> | request .. off | (make|leave
            |post) a _{0,2} (note|review|tip|rating|message))
        ^ <lead> (move|put|take) (money|funds|dollars? <amount>)
        ^ <lead> (let me)? (hear|listen to|put on|include|insert) .. (music|song|songs|playlist|podcast)
        ^ can (i|we) hear .. (music|song|songs|playlist) | (to|in|into) _{0,3} playlist $
        ^ <lead> (fly me | find me _{0,3} (flight|flights) | go ahead $ | (apply for|make) the _? (job|<errand>)
            | have (it|them) <ed> | make it _{1,2} instead | trigger | (do|try) it $ | proceed)
        ^ i? (want|need|would like|would love)
            ((<mine>|a|an) _{1,3} (<ed>|frozen|back|off|sent) | (a|an|another) _{0,2} <errand>)
        (^ i (want|need|would like) | (needs|need) to be) (_{0,6} to be)?
            (called|ordered|added|removed|cancelled|canceled|reminded|informed|notified|sent|booked|frozen)
        ^ (help me | (can|could) you help me) to? (book|buy|order|pay|cancel|send|transfer|reserve|schedule)
        (so|and|then) (can|could|will|would)? you? (<do>|add|delete|tell|create|end|close|stop)
            (me|it|them|that|some|more|everyone|an? <errand>)
        (?<! how | do) (can|could|will|would) (you|someone) (<do>|add|delete|remove) (me|it|them|that|this)
        (book|reserve|schedule|table|reservation|appointment|flight|flights|room|hotel|alarm|meeting) .. .. <when>
        (timer|alarm|alarms) (for|at|set)? (<amount>|<clock>) | <amount> <span> timer | next (song|track)
        let (<my>|me) _{1,3} know | (and|to) (inform|notify) <my> | remind me $
        (get|need|call|of|have) an? (uber|taxi|cab)
        ^ (volume (up|down) | lights (on|off) | checkout | log out | sign out | louder | quieter) $
    """,
    "fresh": """
        ^ <lead> (tell|give|write|make|create|generate|compose|share|say|sing|read|recite|invent|show|hear|know|got|ask
            |suggest|hit me with|do you (know|have)|have you got|i? (want|need|would like)|what is (a good|some
            |another)) (me|us|up)?
            (?! <wh> | about | the | of) _{0,3} <creative> (?! is | mean | about the difference)
        ^ (a|an|another|any|some)? _? <creative> ($|about)
        (a|an|some|something|another|any|<amount>|at|me|^) random
            (?! forest | forests | variable | variables | walk | access | sample | sampling | seed | effects | error
            | number generator | _? (charge|payment|transaction))
        (a|any|some|good|funny|what|of|best|funniest) (joke|jokes) (?! mean | is | in)
        (something|anything) (funny|hilarious)
        randomly | randomize | randomise | surprise me | make me (laugh|smile|giggle)
        (inspire|entertain|amuse|roast|quiz|motivate) (me|us)
        cheer me up | (flip|toss|spin|flipping|throw) _{0,3} (coin|quarter) | coin (flip|toss|flipped|and flip)
        heads or tails | (dice|die) _{0,3} (roll|rolled) | (roll|throw|rolling|toss) _{0,6} (dice|die)
        ^ <lead> (deal me | think of (a|an) | roll (a|<amount>|<other> $|them) | brainstorm | invent | improvise | (come
            |think|dream) up | make up)
        ^ <lead> (pick|choose|draw|select|think of|give) me? (a|any|one|<amount>) _?
            (number|numbers|card|name|color|colour|winner|letter|word) ($|between|from|for|under|to guess|<amount>)
        ^ <lead> (create|write|generate|give me|make|compose|suggest) (a|an|some)? (original|unique|creative|fresh)
        ^ <lead> (pick|choose) (one|_{0,3} for me|between)
        ^ <lead> (generate|create|make|give me|suggest) me? (a|an|some|<amount>)? _{0,3}
            (password|passphrase|uuid|guid|pin|token|nonce) ($|for|with|of|that)
        (generate|make|create|give me) _{0,2} (fake|dummy|mock|made up) | what should i (eat|have|cook|watch) (for _)? $
        (tell|give|say|show|teach|write|suggest|recommend|try) (me|us)? something
        something (new|different|else|fresh) $
        (^ | give me | tell me | show me | write | try | generate | do | suggest) (another|one more|a different)
            (?! word | way | name for | term | question)
        ^ (again | try again | regenerate | more) $ | (quote|word|fact|tip|joke|thought) of the day
        (give me|tell me|share|suggest|generate) (?! the) _{0,3} (fact $ | quote | idea | ideas | (name|names) for)
    """,
}
