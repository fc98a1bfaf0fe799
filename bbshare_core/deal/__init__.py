"""From shares and terms to rewards and payments, and the changes that edit a deal. No I/O."""
