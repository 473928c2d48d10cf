"""Rules for requests whose answer goes out of date. `grammar` explains the notation."""

RULES = {
    "moment": """
        today | tonight | tomorrow | yesterday | right now | at (the|this) (moment|minute) | at present | as of now
        (this|next|coming|upcoming) (<period>|<weekday>) | these days | so far this
        (?<! the) last (<period>|<weekday>)
        (last|past|next) (<amount>|few|couple of?) <span> | <span> (ago|from now) $ | at this time
        (happen|happened) overnight
        ^ (?! <wh> (do|should) i | what now | <function>) _{1,12} now $ | (open|available|on|playing|live) now
    """,
    "live": """
        currently | presently | lately | recently | nowadays | upcoming | trending | viral | headlines | top stories
        (?<! the) (latest|newest) | the (latest|newest) (?! (time|date)? (i|you|we|one) can | $) | most recent
        recent (news|developments|events|updates|changes|results|earthquakes|releases|research|studies|advances)
        (what is|anything|what are) (new|happening|going on) (?! when) | any _? (updates|update|developments)
        (^ | the | your | is | are | <owner> | me) current
            (?! account | accounts | in | through | flowing | of | is | ratio | assets | $)
        (the|any|some|in|breaking|^) _? news (?! editor | anchor | article | app) | news (on|about|from|$)
        (has|is) the new _{1,3} (come out|out|been) | new (releases|movies|episodes) | release date of the next
        # The clock and the calendar.
        what (time|day|date|week|year|month|season|day of the _) (is it|it is|are we) | what the (time|date|day) is
        (what is | me | have | got | know | check) the (exact|correct)? (time|date|day) ($|in|now|there)
        ^ (time|date) (in _{1,2})? $ | what (day|date) (will it|it will) be | what will the (date|day) be | local time
        how (long | many _{1,2} | much (time|longer)) (is it|are there|left|to go|are left){0,2}
            (until|till|til|before christmas) (?! _{1,4} (go|goes|is|are|arrive|arrives|can))
        <span> are? (left|remain|remaining) in (the|this) <period>
        is it (a holiday|daylight|<weekday>|noon|a full moon)
        (when|what|before) .. the next (?! step | number | term | prime | word | letter | line | element | value)
        ^ next _{1,2} (to|from|$) | (holiday|holidays) .. (next|coming) | next _? holiday
        (phase is the moon | moon phase $) | of the day $ | ^ how old is (?! the | a | an | too | old) _{1,3} $
        ^ the (time|date) $ | (what|which) (week|hour|day) .. is it $ | is it (after|before|past) (noon|<amount>)
        # Weather and travel.
        (is it | it is | it <ing> | like) _{0,2} (outside|out|out there) $ | ^ going to <sky> | ^ temp in
        (how|what) (is|are) the (roads|conditions|waves|crowd|crowds|slopes|queue|lines) | a wait | wait at
        how long .. (seated | security at | (have to|expect to) wait (at|for a _? table))
        where is the (hurricane|storm|fire|wildfire|iss|bus|train) $ | the _{1,2} situation ($|in|like)
        (when|what time) (does|will|is) the sun (set|rise|go down|come up) ($|in)
        weather | forecast | (temperature|temp) (outside|out|like|be|in (?! <the>))
        (how is|what is) the (uv|visibility|humidity|wind|pollen|jackpot|tide|surf|temp|temperature|special|outlook)
            (speed|level)?
            ($|in|like)
        (is|are) there (a|an|any) _? (recalls|storms|fires|floods|protests|new
            version|warning|warnings|alert|alerts|disruption|disruptions|earthquake|storm)
            ($|in|for|on)
        (pollen|uv) (count|index) (in|for|$) | air quality (?! index) | <sky> outside | (chance|chances) of <sky>
        (is|will|did|has) it (going to|be|still|supposed to|likely to){0,3} <sky> | how <sky> (is|will) it
        (any|a|the) (storm|storms|rain|snow|hurricane) (coming|expected|warning|warnings|due|on the way)
        (need|bring|take|wear) (an|a|my) (umbrella|jacket|coat|raincoat) $
        (sunset|sunrise|high tide|low tide) (in|at|time|$)
        traffic (?! to | from | light | lights | sign | signs | law | laws)
        (road|snow|surf|ski|driving|trail) (conditions|report) | my commute | how (busy|crowded)
        ^ (is|will) .. (busy|crowded) | (the|any|a) (wait|queue|line) (time|times)? (is|be|like|at|for a table|$)
        how long (will|would) (i|we) (have to)? wait (at|to eat|for a table) | wait (time|times) (are|is|at|for)
        (any|an|a|known|ongoing|there) _?
            (outage|outages|disruptions|delays|closures|incidents|accidents|strikes|cancellations)
        (flight|server|service|system|build|deploy|network|line) status (?! code | codes) | status of flight
        flight <other> (?! .. <topic>)
        (when|what time) .. (board|boarding) $ | how late is it
        (flight (<other>|<number>) | (the|this) flight) ..
            (land|landed|landing|board|boarding|<arrive>|depart|departed|left)
        (cheapest|cheap|available) (flight|flights|fare|fares|tickets|hotels|rooms)
        # Markets.
        (how much is (?! a | an | it) _ | what is (a|the|one) <currency>) worth $ | (rates|prices) like $ | running at $
        ^ how (is|are) .. (performing|trading) $ | ^ what is _{1,2} at $ | cheapest (petrol|gas|fuel|diesel)
        (going|selling|trading) for $ | ^ price of | how (strong|weak|high|low) is the (<currency>|<traded>)
        the (prime|base|fed|fed funds|repo|inflation) rate $ | is there a (sale|promotion|deal) (on|$)
        how many _? <currency> .. (for|is|in) (<amount>|a) _? <currency>
        (price|value|worth|cost) of (a|an|one)? _? <traded>
        <traded> (price|prices|quote|worth|trading|at $|doing|up|down)
        how (much is|is|are|did) (a|an|one|the)? _{0,2} <traded> ($|do|close) | trading at | market cap | net worth
        (exchange|conversion) rate (for|of|between|from|to|$) | rate of exchange
        <currency> (at $ | doing | exchange rate | worth)
        <currency> (to|in|into|vs|for|against|equals in) (the|_){0,2} <currency>
        (how (many|much) | worth | convert | conversion) .. <currency> .. (?! <amount>) _? <currency>
        <currency> .. how many _? <currency>
        how many _? <currency> .. (exchange|get|receive) for <amount> _? <currency>
        (mortgage|interest|inflation|unemployment) (rate|rates) (at|now|like) | ^ (mortgage|interest) rates $
        ^ _{1,2} (stock|shares) $ | inflation at $ | the (outage|incident) | (films|movies|games) are out
        what (is|are) the (mortgage|inflation|unemployment) (rate|rates) ($|in)
        # Sport, charts and offices.
        ^ how (did|are|is) (the _{1,2}|<other>) (do|doing|get on) $ | ^ when (do|does|are|is) _{1,3} (play|playing) $
        the top (song|movie|film|album|story|show) $ | ^ anything (big|interesting|important|good) (in|on|happening)
        (what is|what was|me) the score | ^ score of | (live|final) (score|scores) | ^ _{1,2} scores $
        who is (winning|leading|playing|ahead|top|live|performing|in the lead) | standings | league table | fixtures
        when .. (play|playing|racing|touring) next | (cases|deaths) (in _{1,2})? so far
        who won the _? (game|match|race|election|debate) | what happened (in|at|with) the (election|game|match|debate)
        ^ (did|are|is) (the _{1,2}|_) (win|lose|winning|playing) $
        (lottery|lotto|powerball|winning|election) (numbers|results)
        who is the? _{0,2} <office> | (on|in) the charts | box office
        (who|team) is (first|top|in first|unbeaten|favourite|favorite)
        how many (followers|subscribers|views|likes|streams) | the polls
        (result|score|outcome) of the (match|game|race|election)
        (is|when) (kickoff|kick off) | (time|when) is the (game|match|race) $
        the number one (song|movie|film|album) | (people|users|players) are online
        (best sellers|bestsellers)
        (top|popular|best|new) _? on (netflix|spotify|tiktok|youtube|twitter|reddit|instagram)
        what (is|<other> are|movies are) (showing|playing|on (at|tv|sale|offer|special)|for (lunch|dinner))
        ^ is _{1,2} (injured|in the lead) | what (place|position) is _{1,2} in $ | what did the <office> (say|announce)
        (has|have) _{1,4} (been (released|announced) | come out | launched) $
        (everyone|people) (is|are)? talking about
        (on top of|top of|leads|leading) the (table|league|polls|race|charts) | is number one $ | the odds on _{1,2} $
        (did|has|have) _{1,2} (announce|announced|say anything|resign|resigned|release anything) | the hold time $
        what (inning|quarter|lap|half) is it | who is the (manager|captain|owner|head|leader) of _{1,2} $
        # Whether something is up, open or to be had.
        ^ (is|are) _{1,4} (down|offline|delayed|on time|running late|sold out|on sale|out yet|back up|available to chat
            |having (issues|problems)|broken for _|under maintenance|out|released|ok $|congested|jammed|running
            normally|going on) ($|for|again|or)
        ^ is ((this|that|it) _? (available|taken|free) | the _{1,2} working) $ | what are people saying
        ^ (is|are) (you | the _{1,3} | trains | buses | <other>{1,2}) (open|closed|running|online|up|on) $
        ^ (is|are) _{1,4} still (open|available|on|running|down|closed|alive|valid|<ing>) | ^ <aux> .. yet $
        ^ (is|are) (the _{1,3}|_{1,2}) (available|sold) at _ $
        ^ (got|have you got|are there)? any _{1,2} (free|left|available|overnight) $ | do you have (this|it|these) in
        is there (a|an|any) _? (strike|delay|queue|closure) ($|on|at|in) | the last (bus|train|ferry|tram) ($|to|from)
        how (full|backed up|congested|packed) is | how bad (is|are) the _{1,2} (in|on|at|$)
        how much (snow|rain) is | how much (is|are) (a|the)? (flight|flights|fares) | where is the .. (bus|train) $
        do you have any (slots|tables|rooms|openings|appointments) | when does the (sale|offer|promotion) (end|start)
        ^ (is|are) _{1,2} (coming|rising|falling|dropping|crashing|loading|working) $
        ^ (is|are) there (a|an|any)? (problem|problems|issue|issues|trouble|power cut|blackout) (on|at|in (?! <ing>)|$)
        how many <span> (to|before) _{1,2} $ | ^ what (is|are) _{1,3} doing $
        the ((?! credit | best | highest | maximum | passing) _)? score $
        ^ (who (won|lost|scored)|did) .. on <weekday> $
        status of (?! a | an) _{1,3} $ | who is in the (final|finals|playoffs|semis|squad) | the (air|sea|snow) like
        ^ is there (a|an|any) _{1,2} (running|on|happening|going on) $
        ^ (did|has|have|will) (the (fed|government|senate|court|jury|market|markets) | congress | parliament | rates)
        (planned|scheduled) (maintenance|works|downtime) | ^ any _{1,3} (going|running|around|about) $ | the outlook
        ^ how did _{1,2} (close|open|finish|perform|play) $ | available in (a|size) _ $ | is everyone <ing> $
        ^ who got <ed> | how (high|low) is the (river|tide|water) $ | ^ what (is the _{1,2} up to | happened in _) $
        in stock | do you have .. (available|left|free) $ | (seats|tickets|rooms|tables|spots|slots) (left|available)
        (any|best|good) _? (promotions|deals|offers|sales|specials|vacancies|openings|availability) (running|on|going|$)
    """,
    # A sign that a question about weather, prices or news is not about the present.
    "timeless": """
        ^ <lead> (why | explain | define | describe how | what (causes|makes|affects|determines|drives|is (a|an)))
        how (does|do|is|are) .. (work|works|made|formed|form|affect|calculated|determined|measured|set|predicted|chosen)
        difference between | history of | usually | typically | typical | average | generally | in general | climate
        (in|of|the|during) <year> | <year> _{0,3} (cup|olympics|election|final|series|bowl) | in (<month>|may)
        in (summer|winter|spring|autumn) | on (mars|venus|jupiter) | (mean|meaning|definition) $
    """,
}
