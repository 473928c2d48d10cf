"""The word classes that the rules for requests and answers are written in."""

from askonce._screen.names import GIVEN

CLASSES = {
    "person": " ".join(sorted(GIVEN)),
    "my": "my our",
    "be": "is are was were",
    "wh": "what which where when who why how",
    "aux": "is are was were am do does did has have had can could will would should may must shall",
    "the": "the a an this that these those all every some any another both each",
    "function": """i you he she it we they me him her us them my our your his their in on at of for from to with without
        by about as into over under after before during between through per via vs versus and or but so if because since
        while though although unless until than then not no yes yeah ok okay thanks thank sorry there here now like well
        oh maybe is whether whose whom given inside outside within near across among against around behind beyond
        despite regarding re only even still once sometimes often always never""",
    # What an application keeps about one of its users.
    "record": """order+ package+ parcel+ delivery+ shipment+ item+ purchase+ refund+ return+ replacement+ account+
        balance+ payment+ transfer+ transaction+ deposit+ withdrawal+ card+ bill+ invoice+ statement+ receipt+
        subscription+ membership+ plan+ policy+ claim+ application+ booking+ reservation+ appointment+ flight+ trip+
        ticket+ case+ request+ complaint+ dispute+ salary paycheck+ paycheque payslip+ pay payout+ wage+ income bonus
        loan+ mortgage points miles reward+ credit+ cashback limit+ quota+ usage allowance prescription+ refill+ result+
        labs grade+ gpa score+ schedule calendar agenda meeting+ inbox email+ mail message+ reminder+ alarm+ todo to-do
        task+ shopping-list grocery-list playlist+ cart basket wishlist money cash funds cheque+ top-up+ topup+ charge+
        fee+ debit+ tax+ visa licence license permit contract+ lease rent warranty insurance coverage benefits premium+
        deductible trial pto leave vacation holiday+ shift+ timesheet+ payroll upgrade referral portfolio pension
        savings checking wallet history record+ profile driver ride luggage baggage suitcase+ seat+ room repair+
        expense+ reimbursement+ enrolment enrollment registration budget spending tier voucher+ submission+ transcript+
        overdraft investment+ access permission+ team manager department""",
    # Things of the asker's that no application looks up, and what is said of everyone's alike.
    "common": """option+ choice+ alternative+ best rights obligations chances data information info privacy dog+ cat+
        puppy kitten pet+ fish plant+ tomato+ lawn grass leaves baby toddler newborn hair skin eye+ ear+ knee+ teeth
        tooth stomach throat feet body brain muscles cake+ bread dough sourdough starter cookies sauce rice code
        function+ script+ program query regex loop variable+ essay grammar sentence spelling answer understanding
        reasoning proof homework resume cv calculated determined computed stored protected encrypted safe private secure
        secured insured shared sold handled automatically everywhere anywhere abroad work works working compatible
        waterproof mean means affect affects purpose life config directory path file+ terminal browser css html app
        container+ component+ model div button website router wifi printer laptop-so computer-so phone-so screen
        keyboard galaxy planet solar universe age sleep diet heart liver thyroid kidneys hands nose nails""",
    # What some may open and others may not.
    "resource": """folder+ dashboard+ repo repository console database drive workspace project+ admin confidential
        restricted payroll production salary salaries""",
    "staff": "driver courier technician engineer plumber seller landlord doctor dentist recruiter hr agent",
    # What stands in the asker's home, car or workplace.
    "thing": """light+ lamp+ door+ window+ blinds curtains garage gate thermostat heating heat heater ac aircon fan+ tv
        oven stove kettle dishwasher washer washing-machine dryer laundry fridge freezer vacuum sprinkler+ camera+
        speaker+ alarm doorbell battery wifi internet car tire+ tyre+ tank fuel kitchen bedroom bathroom nursery hallway
        living-room porch lounge house upstairs downstairs lawn kids build deploy pipeline backup disk staging prod
        sensor+ monitor site""",
    "occasion": "meeting+ standup interview review appointment party call session demo lesson exam delivery",
    "state": """on off open in out up down home ready done due back over ok okay alright clear empty full late busy
        online offline active through stuck shut asleep awake set paid sent left on-call on-it-is-way
        on-the-way""",
    # Participles that say how things always are.
    "lasting": """included required allowed supported accepted covered encrypted needed permitted recommended used
        related considered called based protected insured taxed guaranteed limited located connected inherited
        closed-on aligned spread conditioned heated furnished cancelling expanding warming rotating""",
    "past": """went came took sent got gave paid ate left said told saw made bought did withdrew fell ran kept put-in
        spent froze""",
    "bygone": """first ancient war wars empire century king queen history historically invented discovered founded built
        born evolve evolved exist existed extinct dinosaurs romans greeks egyptians vikings earth moon mars universe sun
        always real true originally""",
    # What shows that "the card" or "the fridge" is any card or fridge.
    "generic": """best ideal right recommended normal standard typical usual usually typically generally maximum minimum
        should can could would cost costs work works cover covers include includes offer offers mean means free
        available""",
    # What a model can give.
    "words": """recipe+ list table-of plan guide tutorial+ example+ explanation summary overview definition essay letter
        template+ outline itinerary checklist idea+ tip+ advice suggestion+ recommendation+ comparison difference+ steps
        instructions information info help answer reason+ way+ question+ lesson routine workout description rundown
        breakdown introduction basics pros rules meaning""",
    "odd": """strange weird unknown unfamiliar unexpected duplicate duplicated double suspicious odd extra fraudulent
        unauthorized unauthorised unrecognized unrecognised mystery""",
    "dealt": """made placed ordered bought paid sent requested deposited returned submitted applied transferred topped
        booked""",
    "office": """president prime-minister chancellor ceo mayor governor senator pope king queen champion coach richest
        number-one""",
    "machine": """server+ service+ database+ cluster+ container+ pod+ instance+ vm+ job+ script+ test+ build+ pipeline+
        deployment+ release+ migration+ table+ branch+ repo cache queue+ process
        bucket+""",
    "trouble": """declined denied rejected refused removed failed failing pending late delayed overdue stuck missing
        wrong incorrect locked blocked frozen suspended banned disabled deactivated closed cancelled canceled reverted
        reversed returned charged overcharged billed debited deducted on-hold gone disappeared bounced flagged
        restricted twice higher lower so-high so-low negative overdrawn so-long""",
    "arrive": """arrive arrives arrived arriving come coming came received receive got gotten show showing shown showed
        appear appeared appearing delivered shipped dispatched posted cleared credited refunded processed approved paid
        updated gone-through go-through went-through turned-up here there heard""",
    "facet": """status state balance eta update+ news progress location whereabouts date deadline details total amount
        cost price rate apr limit number value size summary breakdown overview expiry expiration tracking left remaining
        due owed owing happened happening going-on pressure level mileage name""",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
    "month": """january february march april june july august september october november december jan feb apr jun jul
        aug sep sept oct nov dec""",
    "period": "morning afternoon evening night week weekend month quarter year season semester summer winter hour",
    "span": "second+ minute+ min+ hour+ day+ week+ month+ year+",
    "count": "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred",
    "currency": """dollar+ usd euro+ eur gbp sterling pound+ yen+ jpy yuan rmb cny rupee+ inr peso+ franc+ chf cad aud
        ruble+ rouble+ lira krona kroner baht rand bitcoin btc eth bucks""",
    "traded": """bitcoin btc ethereum eth solana dogecoin crypto gold silver oil crude gas petrol diesel stock+ share+
        nasdaq dow ftse nikkei s-p market+ aapl tsla nvda msft amzn""",
    "sky": """rain raining rainy snow snowing sunny cloudy windy hot cold warm chilly freezing humid foggy storm stormy
        hail icy dark foggy""",
    # Signs that a request is about code, mathematics or a piece of text, where "today" and "delete" are its subject.
    "technical": """python javascript js typescript java kotlin golang rust ruby php perl scala haskell csharp cpp sql
        mysql postgres postgresql sqlite mongodb bash powershell shell linux unix git regex html css json yaml xml csv
        excel pandas numpy react vue angular django flask nodejs jquery matlab vba vim latex pytorch dataframe+ array+
        string+ substring+ dict dictionary+ tuple+ integer+ boolean variable+ function+ method+ loop+ algorithm+ syntax
        snippet recursion pointer+ struct linked-list binary-tree datetime timestamp+ code goroutine+ ssh iso script
        plugin curl http api cli sdk celery terraform webpack npx gradle maven cmake nginx docker kubernetes npm pip
        cron virtualenv dicts port formula+ equation+ fraction+ polynomial+ matrix vector+ derivative integral theorem
        decimal+ probability sentence+ paragraph+ word+ phrase+ verb+ noun+ tense passive-voice active-voice comma+
        typo+ grammar following alphabetically duplicates numbers quoted circuit resistor voltage ohm+""",
    # Verbs that ask a model for words.
    "say": """explain describe define tell show give list name write draft compose compare contrast summarise summarize
        outline translate rewrite rephrase reword paraphrase proofread edit correct fix debug refactor optimise optimize
        improve simplify solve calculate compute evaluate estimate convert derive prove find identify classify
        categorise categorize analyse analyze review critique discuss suggest recommend say spell count sort rank teach
        walk help guide provide state implement design build create make generate develop produce plan imagine suppose
        assume consider pretend act respond reply-in reply-with complete finish continue expand shorten elaborate
        clarify illustrate demonstrate determine differentiate integrate factor factorise factorize multiply divide
        subtract round balance parse extract format interpret justify argue recite quote read check verify validate note
        let think look see understand learn know remember recall mention include keep avoid choose pick select draw
        sketch plot graph model distinguish highlight break map trace express represent conjugate offer lay go-over
        center centre pronounce repeat output return print get have do be go try forgot forget lost found got left broke
        bought sent took made saw need want love hate meet research explore hear cook bake boil clean""",
    # Verbs that ask for a deed, whatever follows them.
    "do": """cancel undo ban book rebook reserve buy purchase order reorder pay refund reimburse transfer wire withdraw
        deposit sell send resend forward email text message call ring dial phone ping notify inform invite remind
        schedule reschedule postpone snooze subscribe unsubscribe renew freeze unfreeze unblock lock unlock reactivate
        deactivate suspend approve reject escalate refill initiate deploy redeploy rollback restart reboot shutdown play
        pause resume skip shuffle rewind mute unmute dim brighten preheat navigate archive revoke grant assign reassign
        publish tweet submit ship track turn switch wake log-me sign-me check-me put-me rsvp dm take-me connect-me waive
        flush drain silence rerun redial arm disarm onboard offboard drive-me roll-back shut-down top-up hang-up""",
    # Verbs that ask for one when they have an object.
    "alter": """add remove delete erase wipe drop clear empty set reset change update upgrade downgrade modify move put
        open close start stop run execute trigger launch kill terminate enable disable activate block save share upload
        download install uninstall sync pair connect disconnect link unlink merge push post mark rename replace restore
        raise lower increase decrease reduce extend apply redeem register enrol enroll file report dispute confirm
        accept decline charge place arrange request issue log sign scale provision rotate export import copy attach swap
        trade exchange adjust bump cross end""",
    "errand": """ticket+ reservation+ booking+ appointment+ account+ reminder+ payment+ call+ event+ meeting+ invoice+
        user+ issue+ alarm+ timer+ playlist+ order+ transfer+ deposit+ purchase+ claim+ complaint+ note task+ backup+
        folder+ channel+ refund+ donation+ withdrawal+ uber lyft taxi cab ride room+ flight+ hotel+ case+ slot+ seat+
        vm+ instance+ table-for table-at rental manager human agent representative operator supervisor real-person
        screenshot""",
    # What turns a verb into the start of a topic: "refund policy", "order of operations".
    "topic": """policy+ fee+ limit+ time+ timing hours option+ process procedure rule+ method+ cost+ charges price+
        rate+ period window terms condition+ instructions steps guide tips ideas recommendation+ summary review+
        etiquette meaning definition example+ template+ format+ type+ center centre classification editor size
        requirements eligibility address settings support statement signal of vs versus or is are was not does failed
        error+ problem+ issue+ question+ help explained compensation rights command+ shortcut+ ios android""",
    "creative": """joke+ pun+ riddle+ poem+ poetry haiku+ limerick+ sonnet+ story+ tale+ fable rap lyrics song slogan+
        tagline+ fun-fact+ interesting-fact+ cool-fact+ trivia fortune horoscope compliment pickup-line+ tongue-twister+
        quiz puzzle+ brain-teaser+ icebreaker+ affirmation+ nickname+ username+ meme+ one-liner+ writing-prompt+ toast
        baby-names""",
}

PHRASES = {
    "amount": "<number> | <year> | <count>",
    "date": "<weekday> | (<month> | may) (<number> | <nth>) | (<number> | <nth>) of? <month> | the <nth> $",
}
