"""bbshare: value shared predictions, and plan the rewards and payments for them."""
