"""Why a word is split as it is, and why a step went as it did."""
