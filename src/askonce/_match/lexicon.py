"""Words that mean the same, and words that exclude each other. Inflections are found by stemming."""

SAME = """
1 single; 1st first; 2 ii; 3 iii; 3rd third; 4th fourth; 5th fifth; 8 viii; above more_than greater_than;
abroad overseas in_another_country in_a_foreign_country; account acct acc; address addr; admin administrator;
advertisement ad advert; allow permit; alone by_myself by_themselves on_my_own on_their_own unaccompanied;
aluminum aluminium; american us_citizen usa_citizen; anytime any_time;
app application; appointment appt; april apr; argument arg;
array arr; async asynchronous asynchronously; atm cashpoint cash_machine; attribute attr; august aug;
automatic auto automatically; available in_stock; average avg; avoid stay_away_from steer_clear_of; baby infant;
backend back_end; bash bash_shell; before prior_to ahead_of; below less_than fewer_than; big large; bigger larger;
biggest largest; bike bicycle; birthcontrol birth_control contraception contraceptive; bloodpressure blood_pressure bp;
book reserve; booking reservation; boolean bool; breastfeed breast_feed; button btn; buy purchase;
cancel call_off cancelled cancelling canceled; car automobile;
carryon carry_on carry_on_bag carry_on_luggage carry_on_baggage hand_luggage cabin_bag cabin_baggage hand_baggage;
cart basket; catalog catalogue; cause lead_to leads_to result_in results_in; celsius centigrade °c; center centre;
centimeter centimetre cm; change modify alter amend edit; cheap inexpensive; cheapest least_expensive;
checked_bag checked_bags hold_luggage hold_baggage checked_luggage checked_baggage checkedbag; child kid; choose select;
column col; command cmd; compatible work_with works_with; configuration config; consist made_up_of;
contact get_in_touch get_in_touch_with get_hold_of reach_out_to; covid coronavirus covid19; cpp c++; csharp c#;
daily everyday every_day each_day per_day; database db; dataframe data_frame df; december dec; decimal decimal_place;
decline reject; delete erase; deliver ship delivery shipping; diaper nappy; dictionary dict; difference differ;
disable deactivate; discount_code promo_code coupon_code voucher_code coupon; doctor physician gp dr; dollar usd $ buck;
dose dosage; downtown city_center city_centre town_centre; drowsiness sleepiness; drowsy sleepy; during while when;
easiest simplest; easy simple;
effect kick_in kicks_in take_effect takes_effect start_working starts_working start_to_work; eligible entitled qualify;
email e_mail; enable activate; environment env; eu european_union; euro eur €;
everynight nightly every_night each_night; examination exam; excessive too_much to_much; exit get_out_of; fahrenheit °f;
father dad; february feb; fee charge; filename file_name; film movie; fix repair mend; flat apartment; flu influenza;
folder directory dir; foot ft; free free_of_charge; fridge refrigerator; frontend front_end; function func fn;
getpaid get_paid; giftcard gift_card gift_voucher gift_certificate; gigabyte gb; glucose blood_sugar blood_glucose;
golang go_lang in_go; government govt; gram g; gray grey; handle deal_with cope_with; hard difficult; hashmap hash_map;
healthcare health_care; heartattack heart_attack myocardial_infarction; heartburn acid_reflux;
heartrate heart_rate pulse; heatstroke heat_stroke; hereditary heritable run_in_families runs_in_families;
holiday vacation; hour hr hrs h; hours opening_hours opening_times business_hours; hypertension high_blood_pressure;
hypotension low_blood_pressure; ill sick; image img; include come_with; index idx; info information;
installment instalment; instead instead_of rather_than in_place_of; integer int; international intl; intime in_time;
item product;
iterate loop iterate_over iterate_through loop_over loop_through; january jan; javascript js; jetlag jet_lag;
jewelry jewellery; kilobyte kb; kilogram kg kgs kilo; kilometer kilometre km; kubernetes k8s; laptop notebook_computer;
latest most_recent newest; layover stopover; library lib; license licence; liter litre l; login signin logon;
logout signout; lowercase lower_case; luggage baggage bag; macos mac osx; material made_of made_from made_out_of;
math maths mathematics; maximum max; mean meaning definition; medicine medication meds drug; megabyte mb; message msg;
meter metre; mfa 2fa two_factor_authentication multi_factor_authentication 2_factor_authentication; microgram mcg µg μg;
mile mi; milligram mg; milliliter millilitre ml; millimeter millimetre mm; minimum min; minute mins; mongodb mongo;
monthly every_month per_month; mother mom mum; motorway freeway; nauseous nauseated queasy; nearby near_me;
need require necessary; netherlands holland; newline new_line line_break; newzealand new_zealand nz; nodejs node.js;
nonstop non_stop; november nov; now right_now; number num; nyc new_york new_york_city; object obj; october oct;
oneway one_way; online on_line; ontime on_time;
oop object_oriented_programming; otc over_the_counter; ounce oz; package pkg;
painkiller pain_killer pain_reliever; paracetamol acetaminophen; parameter param; password passwd pwd account_password;
percent % per_cent; petrol gasoline; pharmacy chemist drugstore;
phone cellphone smartphone cell_phone mobile_phone telephone; photo picture photograph pic;
pinkeye pink_eye conjunctivitis; plane airplane aeroplane aircraft; postgres postgresql; pound gbp £ lb lbs;
pregnant pregnancy; preorder pre_order; prescription rx; price cost pricing; program programme;
publictransport public_transport public_transit public_transportation; purpose used_for good_for; python py;
quantity qty; quick fast rapid; quicker faster; quickest fastest; quickly rapidly; railway railroad;
react reactjs react.js; receipt proof_of_purchase; refund money_back reimbursement; regex regexp regular_expression;
register signup enrol enroll; remove get_rid_of; rename change_the_name; rent hire rental; repository repo;
request apply_for applying_for; restock back_in_stock available_again in_stock_again; restroom toilet;
roundtrip round_trip return_ticket; rupee inr ₹; secondhand second_hand pre_owned preowned; september sept sep;
several a_few; shop store; sideeffect side_effect adverse_effect adverse_reaction; sightseeing sight_seeing;
sim sim_card; sneaker trainers; sofa couch; soldout sold_out out_of_stock; start begin; stomach tummy;
stroller pushchair pram; substring sub_string; subway metro; sunscreen sunblock sun_cream;
support customer_service customer_support customer_care support_team; sweater jumper; sync synchronous synchronously;
tablespoon tbsp; tablet pill; taxi cab; teaspoon tsp; teenager teen adolescent; terabyte tb; terminal command_line cli;
tire tyre; tired tiredness; together at_the_same_time; track check_the_status_of; travel travelling; traveler traveller;
trousers pants; tv television; typescript ts; uae united_arab_emirates; uk britain great_britain united_kingdom u.k;
university uni; unsubscribe opt_out_of; uppercase upper_case; usa america united_states the_us u.s u.s.a;
username user_name; uti urinary_tract_infection; vaccine vaccination jab immunization immunisation; veterinarian vet;
virtualenv venv virtual_environment; vitamin vit; vomit throw_up; vscode vs_code versus_code; vue vuejs vue.js;
warranty guarantee; waterproof water_proof; website site web_site; week wk wks; weekly every_week per_week;
whitespace white_space; wifi wi_fi; wool woollen woolen; year yr yrs; yearly annual annually; yen jpy ¥;
zipcode zip_code postcode postal_code
"""
"""Groups apart by semicolons; an underscore joins the words of a phrase."""

NEAR = """
abroad international foreign; accept support allow; accept take pay; adapter adaptor; add append; add create;
add insert; add put; addictive addicted addicting; affect interfere impact effect; after once; age old; all every each;
allowance limit restriction rule; alone solo; amount allowance limit; amount dose; amount number count quantity;
area neighborhood district; arrive come; arrive reach get; ask request; assemble assembly; attraction sight;
authentication auth; author write; available offer provide; begin commence; benefit advantage pro; best ideal top;
big huge; bill invoice; book buy; bring pack; bring take carry; broken faulty defective; build construct; buy get;
buy order; call invoke; cancel terminate; cancel void; cause give; cause make; cause trigger produce induce;
change adjust; change reschedule; change switch; change update; character char; cheap affordable budget;
cheapest cheaply; check inspect examine; check show; check tell know determine see find; check test; check track;
check verify confirm; citizen national; clean wash; close shut shutdown; clothes clothing; collect pickup collection;
company business firm; complain complaint; configure setup; connect link pair; contact reach; contagious infectious;
contain include; convert cast; convert turn change transform; copy duplicate; cover include; cover pay;
create define declare; create generate; create make build; create setup; cure remove; customary expected normal usual;
customer client; daily day; damaged broken; dangerous harmful risky unsafe bad; deadline cutoff;
deal promotion offer discount; delete remove drop; deliver arrive; deliver send; development dev; die death;
difference compare diff; different another other; dispute challenge contest; distance far; dizzy lightheaded;
document docs; document paperwork; drawback downside disadvantage con; drink consume; duration time length long;
eat consume; effect work; elderly senior; eligible get claim; end finish; enter entry; entire full whole;
error problem issue; exchange change; exchange swap; exercise workout; exit leave; exit quit close;
expensive costly pricey; expire expiry; extend extension; extra additional; extract unpack unzip; fail failure;
fake counterfeit; fee surcharge; find calculate compute; find locate; find see view check access;
fix correct solve resolve; fly flight; food meal; free complimentary; frequency schedule;
get access retrieve fetch grab; get catch develop contract; get earn collect; get find; get include; get obtain receive;
get order; get request claim; get travel go; gift present; grade mark result; guide chart; guide tutorial; happen occur;
harm damage; harm hurt; heal recover; height tall; help assist; hereditary inherited; hide conceal;
high elevated raised rich; home house; illness disease condition; important essential; improve boost enhance;
increase raise boost; information detail; injury injured; install fit; intake consumption; item element;
item purchase something goods; iterate traverse; join combine; keep retain; largest maximum highest; last final latest;
learn study; leave depart; length size; life last; list get show display see view; lock freeze block; lose loss;
lost missing; made consist; make bake; make book; make brew; make cook prepare; make place; make submit file; make turn;
man male; material fabric; maximum limit most; mean indicate signify stand; medicine tablet; merge combine;
minimum least; mix combine; money currency; money funds; monthly month; move transfer; mute silence; nearest closest;
need want; nodejs node; normal typical usual; order purchase; over above; pain ache hurt sore; parcel package;
pee urinate; photo image; pick choose choice selection; place spot location; plug socket outlet; popular famous;
postpone defer; prevent avoid; previous earlier; price charge pay; price fare; price fee; price rate; production prod;
purpose mean point role; purpose treat; purpose use; quick quickly soon; quote quotation; read access; read load;
real genuine authentic; reason cause; recommend suggest; recover restore retrieve; reduce lower decrease cut;
reduce relieve ease soothe; refund reimburse; register join; remove eliminate; remove uninstall;
replace substitute swap; request submit file; restart reboot; risk danger; risk risky; rule policy requirement;
run execute; run start launch; run work operate; safe ok okay fine; safe secure; salary wage; sale discounted;
save store keep; score rating; search find; send mail; send submit; send transfer; set define specify assign; set setup;
setup install; several multiple; severe serious; shoe footwear; sick unwell; size dimension measurement;
small minor mild little tiny; smallest minimum lowest; sort order; speak talk chat; split divide separate;
spread transmit; staff employee worker; start open; startup boot; stay remain; stop halt quit discontinue; street road;
string str; subscription membership plan; suitable good appropriate right; sum total; supplier provider; swap switch;
symptom sign indication; take have; take pack; take use; temperature temp; throw raise; tip gratuity; tired fatigue;
tourist visitor traveler; transfer wire; travel trip journey; treat manage; treat relieve soothe remove;
treatment remedy therapy; under below; undo revert reverse rollback; unique distinct; unlock unfreeze unblock;
use apply redeem; vaccine shot; variable var; visit go travel trip; vomit puke; weather forecast; weekly week;
weight weigh; window period limit deadline; woman female; wrong incorrect; yearly year; account: close delete cancel;
account: login access; account: open create register setup make; appointment: book schedule make arrange;
appointment: change move; bring: flight plane; cache: clear clean empty flush; cancel: fee penalty; color: change set;
coupon: use apply enter; damaged: arrive receive come; deliver: late delayed; doctor: see visit consult go;
dose: miss forget; email: stop unsubscribe; error: get throw occur see; exception: catch handle; fever: reduce treat;
flight: change move; flight: late delayed; flight: switch move; integer: convert parse;
list: merge combine join concatenate; luggage: leave store; mfa: setup enable add; order: late delayed;
order: place make; order: track locate find; passport: apply request; pay: price amount; point: use spend redeem;
port: use listen; process: kill end terminate stop; random: generate get produce create; request: make send;
review: leave write post submit; size: run fit; stain: remove clean; string: combine join concatenate;
subscription: cancel stop end; table: book get; tablet: split cut break; take: flight plane; tip: leave give;
train: late delayed; value: change set; visa: apply request; visa: visit enter travel; weight: lose shed drop;
whitespace: remove strip trim
"""
"""Groups whose members often stand for each other. A word with a colon must be in both questions."""

ACTIONS = frozenset("get make use take come give keep find see put go bring accept include".split())
"""Verbs that say little, though one in the place of another is a change: use a voucher, get a voucher."""

IDLE = ACTIONS | frozenset(
    """need want like know tell help able possible allow way something anything someone anyone somebody anybody here let
    say happen look seem sure right okay ok much many myself yourself explain offer available provide mean purpose
    consider exist involve supposed properly correctly somewhere anywhere together""".split()
)
"""Words that rewordings add and drop freely."""

LIGHT = IDLE | frozenset(
    """thing person people command keyword function method operator statement syntax feature option policy process
    number value level item information detail still yet already now try during expect recommend common main specific
    given existing current material""".split()
)
"""With these, words that more often than not add nothing: the git fetch command, the refund policy."""

DECISIVE = frozenset(
    """only all every each both half other another else again once until since within near up down out off too
    enough around across formerly from become part same different new old free extra multiple window price
    duration frequency distance amount age""".split()
)
"""Common words that narrow a question, which the verifier tends to overlook."""

CATEGORIES = frozenset("city town country state planet river mountain ocean animal element company".split())

IMPLIED = {
    "duration": "time window life period",
    "price": "fee fare",
    "forget": "reset",
    "amount": "dose limit allowance fee",
}
"""A word, and others that already say as much: "how much is the fee" is "what is the fee"."""

OPPOSED = """
enable | disable block
open reopen reactivate reinstate restore create register | close delete cancel terminate disable shutdown remove
start resume restart continue | stop pause end quit finish suspend
add insert attach include | remove delete detach exclude omit drop
lock freeze block | unlock unfreeze unblock thaw defrost
login | logout
login | register
checkin | checkout
optin subscribe join | unsubscribe leave quit cancel
pickup | dropoff
zoomin | zoomout
increase raise boost more higher extend gain grow | decrease reduce lower less fewer shorten lose shrink cut
upgrade | downgrade
upload | download
import | export
push | pull fetch pop
read | write
encode encrypt compress serialize zip | decode decrypt decompress deserialize unzip extract
show reveal | hide
buy | sell rent
lend | borrow
deposit topup | withdraw withdrawal
send sent outgoing outbound | receive incoming inbound
arrive arrival land | depart departure takeoff
accept approve allow | reject decline deny refuse ban forbid prohibit
win | lose
pass succeed success | fail failure
before prior | after | during
early earlier earliest | late later latest
1st oldest | last latest
next | previous last
above over | below under
inside indoor | outside outdoor
maximum most highest biggest longest | minimum least lowest smallest shortest fewest
best | worst
better | worse
good | bad
high | low
big bigger | small smaller
long longer | short shorter
quick quicker quickest | slow slower slowest
cheap cheaper cheapest | expensive priciest
easy easier easiest | hard harder hardest
hot warm heat | cold cool
wet | dry
light | dark heavy
safe harmless | dangerous harmful risky toxic
advantage benefit pro | disadvantage drawback downside con risk
cause | prevent | treat cure | symptom
true | false
positive | negative
public | private
ascending | descending
left | right
top | bottom
front | rear
north northern | south southern | east eastern | west western
horizontal | vertical
uppercase upper | lowercase lower
local | remote global
domestic | international
credit | debit
physical | virtual
online | offline
acute | chronic
man male boy husband father son brother | woman female girl wife mother daughter sister
he | she
adult | child | baby | teenager | toddler | elderly senior
employer | employee
landlord | tenant
buyer | seller
sender | recipient
gross | net
profit | loss
love | hate
plus | minus
multiply | divide
sunrise | sunset
up | down
carryon | checkedbag
oneway | roundtrip
price | duration | frequency | distance
"""
"""One contrast a line. A word on one side of a bar excludes those on another."""

KINDS = {
    "date": """monday tuesday wednesday thursday friday saturday sunday weekend weekday;
        january february march april may june july august september october november december;
        today tomorrow yesterday tonight; morning afternoon evening night; spring summer autumn winter; a.m p.m;
        daily weekly monthly quarterly yearly hourly""",
    "unit": """kilogram gram milligram microgram ounce pound ton stone liter milliliter gallon pint quart cup teaspoon
        tablespoon; kilometer meter centimeter millimeter mile foot inch yard; celsius fahrenheit kelvin;
        gigabyte megabyte terabyte kilobyte byte; millisecond second minute hour day week month year;
        dollar euro pound yen rupee franc peso yuan bitcoin percent""",
    "name": """usa uk eu uae canada mexico brazil argentina france germany spain italy portugal netherlands belgium
        switzerland austria australia newzealand ireland iceland scotland wales sweden norway denmark finland poland
        greece turkey russia ukraine china japan korea india pakistan thailand vietnam indonesia singapore egypt
        morocco kenya nigeria israel iran iraq;
        english french german spanish italian portuguese dutch russian chinese japanese korean arabic hindi;
        python java javascript typescript ruby rust golang kotlin scala swift haskell perl php bash powershell;
        postgres mysql sqlite oracle mongodb redis; windows macos linux ubuntu android ios iphone ipad;
        chrome firefox safari; visa mastercard amex paypal; apple google samsung microsoft amazon""",
}
"""Sets, apart by semicolons, whose members all exclude each other."""

REVERSALS = frozenset("reopen reactivate reinstate undelete resubscribe reenable rejoin uncancel undo".split())
"""Asking to take something back is never asking to do it, however that was put."""

ACRONYMS = frozenset("us it who aids sad add act sat cat led co no un pet arm".split())
"""In capitals, these are other words than in lower case."""

CASED_UNITS = frozenset("mb gb kb tb mbps gbps mw mm mg".split())

CONSTRUCTS = frozenset("loop loops statement statements clause keyword operator".split())
"""A word before one of these is its name, however common: a for loop, the in operator."""

CODE_PARTS = frozenset("module function method library class api json".split())
"""Beside one of these, a word may be an identifier."""

OTHER_IN_PLURAL = frozenset(
    """windows glasses customs goods shorts tights trunks braces spectacles piles shingles hives crabs aids arms spirits
    premises damages futures securities rails pandas teams""".split()
)
"""Plurals that name something else than their singular."""

COMMANDS = frozenset("git npm yarn pip apt apt-get brew docker kubectl systemctl cargo conda helm terraform".split())
SUBCOMMANDS = frozenset(
    """add apply build clean create delete drop edit fetch get install list merge pull remove reset restart restore
    revert run save show start stop switch uninstall update upgrade""".split()
)
"""After a command, no synonym will do for one of these."""

TAKING_BACK = frozenset("restore recover revert reverse rollback back again".split())
