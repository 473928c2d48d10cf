"""Words that mean the same, and words that exclude each other. Inflections are found by stemming."""

SAME = """
change modify alter amend edit; delete erase; buy purchase; start begin; fix repair mend; choose select;
enable activate; disable deactivate; login signin logon; logout signout; register signup enrol enroll;
remove get_rid_of; quick fast rapid; quickly rapidly; quickest fastest; quicker faster;
easy simple; easiest simplest; big large; bigger larger; biggest largest; cheap inexpensive; cheapest least_expensive;
hard difficult; allow permit; need require necessary; price cost pricing; fee charge; deliver ship delivery shipping;
refund money_back reimbursement; discount_code promo_code coupon_code voucher_code coupon;
shop store; item product; warranty guarantee; receipt proof_of_purchase; hours opening_hours opening_times business_hours;
contact get_in_touch get_in_touch_with get_hold_of; support customer_service customer_support;
book reserve; booking reservation; luggage baggage bag suitcase; carryon carry_on carry_on_bag carry_on_luggage carry_on_baggage hand_luggage cabin_bag cabin_baggage hand_baggage;
plane airplane aeroplane aircraft; taxi cab; rent hire; holiday vacation; abroad overseas; layover stopover;
car automobile; bike bicycle; petrol gasoline; flat apartment; film movie; photo picture photograph pic;
child kid; baby infant; mother mom mum; father dad; doctor physician gp dr; pharmacy chemist drugstore;
medicine medication meds drug; tablet pill; dose dosage; vaccine vaccination jab immunization immunisation;
sideeffect side_effect adverse_effect; pregnant pregnancy; ill sick; stomach tummy; flu influenza;
paracetamol acetaminophen; hypertension high_blood_pressure; hypotension low_blood_pressure; vomit throw_up;
phone cellphone smartphone cell_phone mobile_phone telephone; app application; website site web_site;
email e_mail; wifi wi_fi; tv television; password passwd pwd; username user_name; info information;
mfa 2fa two_factor_authentication multi_factor_authentication 2_factor_authentication; folder directory dir;
dictionary dict; repository repo; database db; configuration config; environment env; argument arg; parameter param;
javascript js; typescript ts; postgres postgresql; kubernetes k8s; golang go_lang; nodejs node.js; regex regexp regular_expression;
iterate loop; macos mac osx; integer int; maximum max; minimum min; difference differ; mean meaning definition;
gray grey; tire tyre; program programme; math maths mathematics; aluminum aluminium;
dollar usd $ buck; euro eur €; pound gbp £ lb lbs; yen jpy ¥; rupee inr ₹; percent % per_cent;
kilogram kg kgs kilo; gram g; milligram mg; microgram mcg µg μg; ounce oz; liter litre l; milliliter millilitre ml;
kilometer kilometre km; meter metre; centimeter centimetre cm; millimeter millimetre mm; mile mi; foot ft;
teaspoon tsp; tablespoon tbsp; celsius centigrade °c; fahrenheit °f; gigabyte gb; megabyte mb; terabyte tb; kilobyte kb;
hour hr hrs h; minute mins; year yr yrs; yearly annual annually; 1st first; 3rd third; 4th fourth; 5th fifth;
usa america united_states the_us u.s u.s.a; uk britain great_britain united_kingdom u.k; eu european_union;
uae united_arab_emirates; netherlands holland; nyc new_york new_york_city; newzealand new_zealand nz;
1 single; 2 ii; 3 iii; 8 viii; oneway one_way; roundtrip round_trip return_ticket; vitamin vit; account acct acc;
appointment appt; prescription rx; address addr; message msg; package pkg; function func fn; string str;
variable var; boolean bool; character char; temperature temp; bloodpressure blood_pressure bp; week wk wks;
international intl; document docs; quantity qty; average avg; favorite favourite; color colour; center centre;
license licence; diarrhea diarrhoea; anemia anaemia; jewelry jewellery; catalog catalogue; behavior behaviour;
travel travelling; traveler traveller; cancel call_off cancelled cancelling canceled; checked_bag checked_bags hold_luggage
hold_baggage checked_luggage checked_baggage checkedbag; during while when; latest most_recent newest; online on_line;
cause lead_to leads_to result_in; request apply_for applying_for; compatible work_with works_with;
sofa couch; teenager teen adolescent; installment instalment; jetlag jet_lag; vscode vs_code versus_code;
rename change_the_name; decline reject; wool woollen woolen; eligible entitled qualify; include come_with; purpose used_for good_for; together at_the_same_time;
alone by_myself by_themselves on_my_own on_their_own unaccompanied; exit get_out_of; before prior_to ahead_of;
above more_than greater_than; below less_than fewer_than; free free_of_charge; nearby near_me; available in_stock;
atm cashpoint cash_machine; giftcard gift_card gift_voucher gift_certificate; breastfeed breast_feed; now right_now;
using by_using; virtualenv venv virtual_environment; decimal decimal_place; dataframe data_frame df;
january jan; february feb; april apr; august aug; september sept sep; october oct; november nov; december dec
"""
"""Groups apart by semicolons; an underscore joins the words of a phrase."""

NEAR = """
change update switch swap adjust; change reschedule move; remove delete clear; remove uninstall; delete close;
remove drop; delete drop; cancel end terminate; cancel stop; cancel unsubscribe; stop quit; exit quit close leave;
create make build generate; create setup open; create add; create write; create define declare; setup configure;
setup install; setup enable; add insert put; add append; make cook prepare bake; make brew; get obtain receive;
get find; get retrieve fetch; get buy; get earn collect; get request claim; get download; get catch;
buy order; order request; apply request; request submit file; make submit file place book; leave write post; find locate; find see view check access; check tell know determine see;
check verify confirm test; check track; show display list see view; show print; view look; find calculate compute;
use apply redeem enter; use spend; bring take carry pack; take have; take use; take accept; accept support allow;
pick choose; collect pickup; send submit; send transfer; send email; send post mail; send make; store keep save;
store leave; read load open; convert turn change cast transform; sort order; join combine; merge combine;
join concatenate; run execute; run start launch; restart reboot; connect link pair; recover restore retrieve;
undo revert reverse; fix solve resolve troubleshoot; copy duplicate; split divide separate; catch handle;
reduce lower decrease cut; increase raise boost; improve boost; prevent avoid; prevent stop; treat cure;
treat relieve ease; treat remove; cause give trigger; contact reach call; talk speak chat; dispute challenge contest;
lock freeze block; unlock unfreeze unblock; mute silence; miss forget; sell stock carry offer; offer provide give;
cover include; cover pay; contain include; mean indicate signify stand; exist contain present; happen occur;
arrive come; arrive reach; leave depart; visit go travel enter; fly flight; travel trip journey; clean wash;
start begin open; close shut; end finish; work function; learn study; help assist; renew extend; postpone defer delay;
price fee fare rate; price amount; price pay; amount number count quantity; amount dose; amount allowance limit;
maximum limit most; minimum least; duration time length long; distance far; weight weigh; age old; height tall;
symptom sign; contagious infectious; dangerous harmful risky unsafe bad; safe ok okay fine; normal typical healthy;
pain ache hurt sore; illness disease condition; medicine tablet; drink consume; eat consume; faulty defective broken;
damaged broken; wrong incorrect; error exception; problem issue trouble; item element; item something goods;
item purchase; order purchase; order parcel; parcel package; document paperwork; document file; photo image;
subscription membership plan; supplier provider; company business firm; job work; street road; home house;
bill invoice; quote quotation; discount offer deal; sale discounted; rule policy; nearest closest; last latest;
previous earlier; best ideal top; benefit advantage pro; drawback downside disadvantage con; under below; over above;
abroad international; whole entire; several multiple; each every; author write; purpose use; purpose mean;
purpose point; get travel go; get arrive reach; get access; get extract; set define assign setup;
largest maximum highest; smallest minimum lowest; high elevated raised rich; small minor mild little; severe serious bad;
real genuine authentic; fake counterfeit; vaccine shot; split cut break; exchange swap; different another other;
food meal; food eat; difference diff; score rating; grade result mark; move transfer; quick quickly soon;
cheapest cheaply; run work; run fit; work run operate; last go; take need; need spend; stay spend; buy book;
pay charge; cost charge; refund reimburse; deliver arrive; deliver send; track trace follow; check look; watch stream see;
remove strip trim; remove clean; delete wipe; replace substitute swap; replace change; search find; filter select;
print output log; import load; save write; initialize create; instantiate create; call invoke; throw raise;
return output; field column attribute property; row record; entry element; length size; size dimension;
bug error; crash fail; enable allow; disable stop; prevent protect; help relieve; help good; treat manage handle deal;
diagnose detect test; spread transmit; recover heal; interact mix combine; take combine mix; take give administer;
normal average usual; risk danger; effect impact affect; reason cause; pregnant expecting; elderly senior; baby newborn;
tired fatigue; dizzy lightheaded; pee urinate; exercise workout; booking order; ticket fare; flight plane;
hotel accommodation; attraction sight; city town; tourist visitor traveler; citizen national; eat dine; visit see;
valid accept; valid work; sick unwell; clothes clothing; shoe footwear; customer client; staff employee worker;
method option form; deadline cutoff; window period limit; hours time; guide tutorial; tip advice; suggest recommend;
hide conceal; share send; invite add; register join; register create; login access; keep retain; difference compare; expire expiry; lose loss; die death; fail failure; live life; choose choice
"""
"""Groups whose members often stand for each other. Whether they do in one question is left to the verifier."""

LIGHT = frozenset(
    """get go make use take need want like know tell help able possible allow way thing something anything someone
    anyone somebody anybody person people still yet already now here come put let try give see say happen
    find look seem sure right okay ok much many own myself yourself explain offer available provide keep during
    mean purpose consider expect exist bring accept involve supposed recommend properly correctly common main specific given
    existing current command keyword function method operator statement syntax feature option policy process number
    value level item information detail somewhere anywhere together""".split()
)
"""Words that rewordings add and drop freely. One of them in the place of another is still a change."""

DECISIVE = frozenset(
    """only all every each both half other another else again until since within near up down out off too enough
    formerly become part same different new old free extra multiple price duration frequency distance amount age""".split()
)
"""Common words that narrow a question, which the verifier tends to overlook."""

OPPOSED = """
enable | disable block
open reopen reactivate reinstate restore recover create register | close delete cancel terminate disable shutdown shut remove
start resume restart continue | stop pause end quit finish suspend
add insert attach include | remove delete detach exclude omit drop
lock freeze block | unlock unfreeze unblock thaw defrost
login | logout
login | register
checkin | checkout
optin subscribe join | optout unsubscribe leave quit cancel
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

COMMANDS = frozenset("git npm yarn pip apt apt-get brew docker kubectl systemctl cargo conda helm terraform".split())
SUBCOMMANDS = frozenset(
    """add apply build clean create delete drop edit fetch get install list merge pull remove reset restart restore
    revert run save show start stop switch uninstall update upgrade""".split()
)
"""After a command, no synonym will do for one of these."""

TAKING_BACK = frozenset("restore recover revert reverse rollback back again".split())
