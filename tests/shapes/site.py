"""A small help centre."""

REFUNDS = "Refunds go back to the original card within 5 business days. Gift cards are refunded as store credit."
SHIPPING = "Standard shipping costs 4 euros, and parcels leave the warehouse every weekday."
PASSWORD = "To reset a password, choose Forgot password on the login screen and follow the emailed link."
WARRANTY = "Electrical goods carry a warranty of two years against manufacturing faults."
STORES = "Our shops in Lisbon and Porto have free parking for bicycles."

QUESTION, REWORDED = "How long do refunds take?", "How long will refunds take?"
ANSWER = "Refunds go back to your original card within 5 business days."
