"""An audit finds the tokens that may harm a model or give something away."""
