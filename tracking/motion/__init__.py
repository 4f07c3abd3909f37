"""Following people by their motion: section 2 of McKenna, Gong and Collins (1996)."""
