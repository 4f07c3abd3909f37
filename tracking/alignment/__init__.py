"""Appearance-based face alignment (Buenaposada, Bekios and Baumela, section 2)."""
