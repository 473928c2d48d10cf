"""Words that mean the same, and words that exclude each other. Inflections are found by stemming."""

SAME = """
change modify alter amend edit; delete erase; buy purchase; start begin; fix repair mend; choose select;
enable activate; disable deactivate; login signin logon; logout signout; register signup enrol enroll;
cancel call_off; remove get_rid_of; quick fast rapid; quickly rapidly; quickest fastest; quicker faster;
easy simple; easiest simplest; big large; bigger larger; biggest largest; cheap inexpensive; cheapest least_expensive;
hard difficult; allow permit; need require; price cost pricing; fee charge; deliver ship; delivery shipping;
postage shipping_cost; refund money_back reimbursement; discount_code promo_code coupon_code voucher_code coupon;
shop store; item product; warranty guarantee; receipt proof_of_purchase; hours opening_hours opening_times business_hours;
contact get_in_touch get_in_touch_with get_hold_of; support customer_service customer_support;
book reserve; booking reservation; luggage baggage; carryon carry_on hand_luggage cabin_bag cabin_baggage hand_baggage;
plane airplane aeroplane aircraft; taxi cab; rent hire; holiday vacation; abroad overseas; layover stopover;
car automobile; bike bicycle; petrol gasoline; flat apartment; film movie; photo picture photograph pic;
child kid; baby infant; mother mom mum; father dad; doctor physician gp; pharmacy chemist drugstore;
medicine medication meds drug; tablet pill; dose dosage; vaccine vaccination jab immunization immunisation;
symptom sign; sideeffect side_effect adverse_effect; pregnant pregnancy; ill sick; stomach tummy; flu influenza;
paracetamol acetaminophen; hypertension high_blood_pressure; hypotension low_blood_pressure; vomit throw_up;
phone cellphone smartphone cell_phone mobile_phone telephone; app application; website site web_site;
email e_mail; wifi wi_fi; tv television; password passwd pwd; username user_name; info information;
mfa 2fa two_factor_authentication multi_factor_authentication 2_factor_authentication; folder directory dir;
dictionary dict; repository repo; database db; configuration config; environment env; argument arg; parameter param;
javascript js; typescript ts; postgres postgresql; kubernetes k8s; golang go_lang; nodejs node.js; regex regexp regular_expression;
iterate loop; macos mac osx; integer int; maximum max; minimum min; difference differ different; mean meaning definition;
gray grey; check cheque; tire tyre; program programme; math maths mathematics; aluminum aluminium;
dollar usd $ buck; euro eur €; pound gbp £ lb lbs; yen jpy ¥; rupee inr ₹; percent % per_cent;
kilogram kg kgs kilo; gram g; milligram mg; microgram mcg µg μg; ounce oz; liter litre l; milliliter millilitre ml;
kilometer kilometre km; meter metre; centimeter centimetre cm; millimeter millimetre mm; mile mi; foot ft;
teaspoon tsp; tablespoon tbsp; celsius centigrade °c; fahrenheit °f; gigabyte gb; megabyte mb; terabyte tb; kilobyte kb;
hour hr hrs h; minute mins; year yr yrs; yearly annual annually; 1st first; 3rd third; 4th fourth; 5th fifth;
usa america united_states the_us u.s u.s.a; uk britain great_britain united_kingdom u.k; eu european_union;
uae united_arab_emirates; netherlands holland; nyc new_york new_york_city; newzealand new_zealand nz;
january jan; february feb; april apr; august aug; september sept sep; october oct; november nov; december dec
"""
"""Groups apart by semicolons; an underscore joins the words of a phrase."""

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
1st oldest | last newest latest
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
"""
"""One contrast a line. A word on one side of a bar excludes those on another."""

KINDS = {
    "date": """monday tuesday wednesday thursday friday saturday sunday weekend weekday;
        january february march april june july august september october november december;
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

CASE_MATTERS = frozenset(
    "us it who aids sad add act sat cat led mb gb kb tb mbps gbps mw mm mg co no un pet arm".split()
)
"""In capitals or partly so, these are other words than in lower case."""

COMMANDS = frozenset("git npm yarn pip apt apt-get brew docker kubectl systemctl cargo conda helm terraform".split())
"""The word after one of these is a subcommand, for which no synonym will do."""

TAKING_BACK = frozenset("restore recover revert reverse rollback back again".split())
